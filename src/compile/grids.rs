//! A grid's methods. Its layout is built into the program, and its values are a resource.

use super::outside::Route;
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::Var;
use crate::library::Shape;
use crate::particles::{AttributeType, Column};
use crate::sim::grids::label;

impl Tracer<'_> {
    /// `args` are those after the grid. Gives `None` for a method that does not compile.
    pub fn grid_method(
        &mut self,
        method: &str,
        grid: usize,
        resource: usize,
        args: &[Value],
    ) -> Traced<Option<Vec<Value>>> {
        let layout = self.observer.grid(grid);
        let (ty, shape) = match layout.width {
            1 => (AttributeType::Number, Shape::Number),
            _ => (AttributeType::Vector, Shape::Vector),
        };
        Ok(Some(match method {
            "at" => {
                let position = self.three_parts(args.first(), Shape::Vector)?;
                vec![Value::plain(
                    ty,
                    &self.b.trace(position, |at| layout.at(at, |word| word.fetch(resource))),
                )]
            }
            "gradient" if layout.width > 1 => self.raise("a grid of vectors has no gradient")?,
            "gradient" => {
                let position = self.three_parts(args.first(), Shape::Vector)?;
                vec![Value::Vector(
                    self.b.trace(position, |at| layout.gradient(at, |word| word.fetch(resource))),
                )]
            }
            "add" => {
                let [x, y, z] = self.three_parts(args.first(), Shape::Vector)?;
                let value @ [a, b, c] = self.three_parts(args.get(1), shape)?;
                let [counts, cell] = self.b.trace([x, y, z, a, b, c], |[x, y, z, a, b, c]| {
                    layout.target([x, y, z], [a, b, c]).into()
                });
                let (adding, particle) = (self.b.and(self.active, counts), self.b.load(Column::ID[0]));
                let words = [&[cell, particle], &value[..layout.width]].concat();
                self.b.deposit(adding, label(grid, self.context.hook), &words);
                Vec::new()
            }
            "sum" => {
                self.volatile = true;
                vec![self.read(Route::GridSum(grid))?]
            }
            "clear" => self.raise("a hook cannot clear a grid")?,
            _ => return Ok(None),
        }))
    }

    /// A number stands for all three.
    fn three_parts(&mut self, value: Option<&Value>, shape: Shape) -> Traced<[Var; 3]> {
        let parts = self.shaped(value.cloned().unwrap_or(Value::Nil), shape)?;
        Ok(std::array::from_fn(|at| parts[at % parts.len()]))
    }
}
