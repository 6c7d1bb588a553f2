//! The `radius` of a cube sphere: a function of a direction, which must do nothing but return a number.

use super::outside::Route;
use super::tracer::{Traced, Tracer};
use crate::particles::{AttributeId, AttributeType};

impl Tracer<'_> {
    /// The direction is a particle's own, and the result its size.
    pub fn run_radius(&mut self) -> Traced<()> {
        // A mesh is made once, so it can afford the interpreter's precision.
        self.require_precision()?;
        let (stream, function) = (self.stream, self.read(Route::Hook)?);
        let direction = self.load(AttributeType::Vector, AttributeId::DIRECTION.slot().value());
        let results = self.call(function, vec![direction])?;
        if self.stream != stream {
            return self.refuse("it draws random numbers, which are to come one after another");
        }
        let result = self.first(results);
        self.each_case(result, &mut |this, result| match result.as_number() {
            Some(radius) => this.store(AttributeId::SIZE.slot().value(), &[radius]),
            None => this.raise("it does not return a number"),
        })
    }
}
