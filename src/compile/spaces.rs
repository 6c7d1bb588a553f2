//! An emitter's `to_world` and `to_local`.

use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::library::Shape;
use crate::math::space::Space;

impl Tracer<'_> {
    pub fn convert_space(&mut self, emitter: Value, point: Value, to_world: bool) -> Traced<Value> {
        let mut words = self.shaped(point, Shape::Vector)?;
        for field in ["position", "rotation", "scale"] {
            words.extend_from_slice(self.index(emitter.clone(), Value::Text(field.into()))?.parts());
        }
        let words = words.try_into().expect("a point and a pose");
        Ok(Value::Vector(self.b.trace(words, |[x, y, z, px, py, pz, i, j, k, w, sx, sy, sz]| {
            let space = Space { position: [px, py, pz], rotation: [i, j, k, w], scale: [sx, sy, sz] };
            if to_world { space.to_world([x, y, z]) } else { space.to_local([x, y, z]) }
        })))
    }
}
