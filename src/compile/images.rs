//! An image's methods, and a mesh's colours.

use super::outside::Route;
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Compare, Function, Query, Symbol};
use crate::math::texels::{Side, Texels};
use crate::particles::AttributeType;

impl Tracer<'_> {
    pub fn image_at(&mut self, image: usize, resource: usize, u: Value, v: Value) -> Traced<Vec<Value>> {
        let (u, v) = (self.strict_number(u)?, self.strict_number(v)?);
        let blends = matches!(self.read(Route::Member(image, "filter".into()))?, Value::Text(filter) if &*filter == "linear");
        let mut member = |name: &str| Ok(self.read(Route::Member(image, name.into()))?.parts()[0]);
        let args = [u, v, member("width")?, member("height")?, member("wrap")?];
        let [r, g, b, alpha] = self.b.trace(args, |[u, v, width, height, repeats]| {
            let [across, up] = [width, height].map(|pixels| Side { pixels, repeats });
            Texels { across, up, fetch: |index| Symbol::fetch(index, resource) }.at(u, v, blends)
        });
        Ok(vec![Value::Vector([r, g, b]), Value::plain(AttributeType::Number, &[alpha])])
    }

    pub fn image_sample(&mut self, image: usize, resource: usize) -> Traced<Vec<Value>> {
        let coverage = self.read(Route::Member(image, "coverage".into()))?;
        let (coverage, zero) = (self.number(coverage)?, self.b.constant(0.0));
        let is_clear = self.b.compare(Compare::Equal, coverage, zero);
        self.raise_where(is_clear, "the image is wholly clear")?;
        let draws = [(); 4].map(|()| self.draw(Function::Draw)[0]);
        let words = self.b.query(resource, Query::SampleImage, self.active, &draws);
        Ok(words.chunks(3).map(|parts| Value::plain(AttributeType::Vector, parts)).collect())
    }

    pub fn mesh_sample_color(&mut self, resource: usize) -> Vec<Value> {
        let draws = [(); 3].map(|()| self.draw(Function::Draw)[0]);
        let words = [Query::Sample, Query::SampleColor]
            .map(|query| self.b.query(resource, query, self.active, &draws));
        words.concat().chunks(3).map(|parts| Value::plain(AttributeType::Vector, parts)).collect()
    }
}
