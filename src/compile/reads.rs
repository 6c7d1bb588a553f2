//! Reads what lies outside the hook by fixed routes, and builds some of its numbers into the program.

use std::rc::Rc;

use super::outside::{Route, Seen};
use super::tracer::{Found, Traced, Tracer};
use super::value::{Captured, Closure, Value};
use crate::kernel::{Type, Var};
use crate::particles::AttributeType;
use crate::sim::formulas::FIRST_OWN_INPUT;

impl Tracer<'_> {
    /// The present value of a uniform number, if it rests only on what the hook has read, with those inputs.
    pub fn resolve(&mut self, number: Var) -> Option<(f64, Vec<(usize, f64)>)> {
        if self.b.as_constant(number).is_none() && self.b.is_uniform(number) {
            self.spend(self.b.size() / 64);
        }
        let (inputs, mut used) = (self.observer.inputs(), Vec::new());
        // A slider must not make a new shader with each value.
        let only_lengths = self.is_pixel() && !self.specialised;
        let value = self.b.resolve(number, &mut |at| {
            let at =
                at.checked_sub(FIRST_OWN_INPUT).filter(|_| !only_lengths || self.lengths.contains(&at))?;
            used.push((at, inputs.numbers[at]));
            Some(inputs.numbers[at])
        })?;
        Some((value, used))
    }

    /// That value, which the program then holds to.
    pub fn pin(&mut self, number: Var) -> Option<f64> {
        let (value, mut used) = self.resolve(number)?;
        used.retain(|(input, _)| self.pins.iter().all(|pin| pin.0 != *input));
        self.pins.extend(used);
        Some(value)
    }

    pub fn look(&mut self, route: Route) -> Found {
        if let Some(found) = self.found.get(&route) {
            return found.clone();
        }
        let inputs = self.observer.inputs();
        let (number, resource) = (FIRST_OWN_INPUT + inputs.numbers.len(), inputs.resources.len());
        let found = Found { read: self.found.len(), seen: self.observer.read(&route), number, resource };
        if let Route::Length(_) = route {
            self.lengths.insert(number);
        }
        self.found.insert(route, found.clone());
        found
    }

    pub fn read(&mut self, route: Route) -> Traced<Value> {
        let is_member = matches!(route, Route::Member(..));
        let Found { mut read, seen, number, resource } = self.look(route);
        // An object has one read, by whatever routes it is reached, for as long as those lead to the same.
        if let (Seen::Table | Seen::Closure, Some(handle)) = (&seen, self.observer.handle(read)) {
            let first = *self.first_reads.entry(handle).or_insert(read);
            if first != read {
                self.look(Route::Same(first, read));
                read = first;
            }
        }
        Ok(match seen {
            Seen::Nil => Value::Nil,
            Seen::Plain(AttributeType::Number) => {
                let input = self.b.input(number, Type::Real);
                self.plain_number(input)
            }
            Seen::Plain(AttributeType::Bool) => Value::Bool(self.b.input(number, Type::Mask)),
            Seen::Plain(ty) => Value::plain(
                ty,
                &(0..ty.width()).map(|at| self.b.input(number + at, Type::Real)).collect::<Vec<_>>(),
            ),
            Seen::Text(text) => Value::Text(text),
            Seen::Table => Value::Outside(read),
            Seen::Buffer => Value::Buffer(read),
            Seen::Closure => {
                let Some(origin) = self.observer.origin(read) else {
                    return self.refuse(
                        "its file has syntax that the compiler cannot read; move the hook to a simpler file",
                    );
                };
                let captured =
                    origin.upvalues.iter().zip(0..).map(|(&local, at)| (local, Captured::Shared(read, at)));
                let (source, definition, captured) = (origin.source, origin.definition, captured.collect());
                Value::Closure(Rc::new(Closure { source, definition, captured, home: read, ordinal: None }))
            }
            Seen::Builtin(name) => Value::Builtin(name),
            Seen::Emitter(layout) => Value::Emitter { read, input: number, layout },
            Seen::Object => Value::Object(read),
            Seen::Asset(asset) => Value::Asset { asset, read, resource },
            Seen::Other if is_member => return self.raise("it reads a field that does not exist"),
            Seen::Keys(_) | Seen::Truth(_) | Seen::Other => Value::Other,
        })
    }
}
