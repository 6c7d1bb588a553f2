//! A mesh's `closest` and `cast`.

use super::outside::{Route, Seen};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Query, Var};
use crate::library::Shape;
use crate::particles::AttributeType;

impl Tracer<'_> {
    /// `mesh` is its read, and `args` are those after it.
    pub fn search_mesh(&mut self, query: Query, mesh: usize, args: &[Value]) -> Traced<Vec<Value>> {
        let arg = |at: usize| args.get(at).cloned().unwrap_or(Value::Nil);
        let mut words = self.shaped(arg(0), Shape::Vector)?;
        if query == Query::Cast {
            words.extend(self.shaped(arg(1), Shape::Vector)?);
        } else {
            let within = self.case(arg(1), &mut |this, within| match within {
                Value::Nil => Ok(this.constant(f64::INFINITY)),
                within => Ok(within),
            })?;
            words.push(self.strict_number(within)?);
        }
        let scale = self.case(arg(2), &mut |this, scale| {
            let all = if let Value::Nil = scale { Some(this.b.constant(1.0)) } else { scale.as_number() };
            Ok(all.map_or(scale, |all| this.vector(|_, _| all)))
        })?;
        words.extend(self.shaped(scale, Shape::Vector)?);

        let tree = self.look(Route::MeshTree(mesh));
        if tree.seen == Seen::Other {
            return self.refuse("there is no room or time to sort its mesh's triangles for searching");
        }
        let answer: Vec<Var> = self.b.query(tree.resource, query, self.active, &words);
        let found = self.b.nonzero(answer[0]);
        let mut results: Vec<Value> =
            answer[1..7].chunks(3).map(|parts| Value::plain(AttributeType::Vector, parts)).collect();
        results.extend(answer.get(7).map(|&distance| Value::Single(distance)));
        let missed = self.b.not(found);
        self.survivors(vec![(found, results), (missed, vec![Value::Nil])])
    }
}
