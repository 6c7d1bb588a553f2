//! The functions of the sandbox that compile, apart from `math` and `vector`.

use super::outside::{Key, Route};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Function, Type, Var};
use crate::library::{NATIVES, Native, Shape};
use crate::particles::AttributeType;
use crate::sim::formulas;

fn native_named(name: &str) -> Option<&'static Native> {
    let (table, name) = match name.split_once([':', '.']) {
        Some(("quat", method)) if name.contains(':') => ("rotation", method),
        parts => parts.unwrap_or(("", name)),
    };
    NATIVES.iter().find(|native| native.table == table && native.name == name)
}

fn why_not(name: &str) -> String {
    match name {
        "host.print" | "tostring" => {
            "it prints or builds a string; do that in a timeline or a handler".to_owned()
        }
        "pcall" | "xpcall" => "it catches errors with pcall; test for the case with if instead".to_owned(),
        "host.find_module" => "it calls require; do that once, at the top of the script".to_owned(),
        "" => "it calls a function that the compiler cannot follow".to_owned(),
        _ if name.starts_with("string.") || name == "table.concat" => {
            format!("it calls {name}; keep text out of hooks that run for each particle")
        }
        _ if name.starts_with("emitter:") || name.starts_with("fx.") => {
            format!("it calls {name}; do that in a timeline or a handler")
        }
        _ => format!(
            "it calls {}, which does not compile; work it out beforehand, or with arithmetic",
            name.trim_start_matches("host.")
        ),
    }
}

impl Tracer<'_> {
    pub fn call_builtin(&mut self, name: &str, args: &[Value]) -> Traced<Vec<Value>> {
        let arg = |at: usize| args.get(at).cloned().unwrap_or(Value::Nil);
        let one = |value: Value| Ok(vec![value]);
        match name {
            _ if let Some(native) = native_named(name) => one(self.native(native, args)?),
            _ if name.starts_with("math.") || name.starts_with("vector.") => match self.maths(name, args)? {
                Some(results) => Ok(results),
                None => self.refuse(why_not(name)),
            },
            "vec3" => {
                let parts =
                    [self.strict_number(arg(0))?, self.strict_number(arg(1))?, self.strict_number(arg(2))?];
                one(self.vector(|_, axis| parts[axis]))
            }
            "rgb" => one(self.case(arg(0), &mut |this, red| match red {
                Value::Text(text) => this.hex(&text),
                red => {
                    let parts =
                        [this.strict_number(red)?, this.strict_number(arg(1))?, this.strict_number(arg(2))?];
                    Ok(Value::plain(AttributeType::Vector, &this.b.call(Function::Rgb, &parts)))
                }
            })?),
            "random.between" => {
                one(self.both(arg(0), arg(1), &mut |this, low, high| this.between(&low, &high))?)
            }
            "os.clock" | "os.time" => one(Value::Number(self.b.input(formulas::TIME, Type::Real))),
            "host.index_fx" if matches!(arg(1), Value::Text(field) if &*field == "time") => {
                self.call_builtin("os.clock", &[])
            }
            "host.index_fx" => self.raise("fx has no such field"),
            "p:kill" if matches!(arg(0), Value::Particle) => self.kill().map(|()| Vec::new()),
            "p:restart" if matches!(arg(0), Value::Particle) => self.restart(arg(1)).map(|()| Vec::new()),
            "emitter:emit" if let Value::Emitter { index, layout, .. } = arg(0) => {
                self.emit(index, layout, arg(1), arg(2)).map(|()| Vec::new())
            }
            _ if let (Some(method), Value::Mesh { read, resource }) =
                (name.strip_prefix("mesh:"), arg(0)) =>
            {
                self.mesh_method(method, read, resource, arg(1))
            }
            _ if args.is_empty() => self.refuse(why_not(name)),
            _ => self.language_function(name, args),
        }
    }

    /// Lua's basic functions. `args` is not empty.
    fn language_function(&mut self, name: &str, args: &[Value]) -> Traced<Vec<Value>> {
        match (name, args) {
            ("error", _) => self.raise("it calls error"),
            ("assert", [condition, ..]) => {
                let truthy = self.truthy(condition);
                let fails = self.b.not(truthy);
                self.raise_where(fails, "an assertion fails").map(|()| args.to_vec())
            }
            ("type" | "typeof", [value, ..]) => {
                self.cases(value.clone(), &mut |this, value| match if name == "type" {
                    value.type_name()
                } else {
                    value.own_type_name()
                } {
                    Some(found) => Ok(vec![Value::Text(found.into())]),
                    None => this.refuse("it asks the type of something that the compiler cannot follow"),
                })
            }
            ("tonumber", [number]) if number.as_number().is_some() => Ok(args.to_vec()),
            ("ipairs" | "pairs", [table, ..]) => {
                Ok(vec![Value::Iterator { ordered: name == "ipairs" }, table.clone()])
            }
            ("select", [Value::Text(sign), rest @ ..])
                if &**sign == "#" && !rest.last().is_some_and(Value::may_be_nil) =>
            {
                Ok(vec![Value::Number(self.b.constant(rest.len() as f64))])
            }
            ("select", [start, rest @ ..])
                if let Some(start @ 1.0..) = start.as_number().and_then(|start| self.pin(start)) =>
            {
                Ok(rest.iter().skip(start as usize - 1).cloned().collect())
            }
            ("unpack" | "table.unpack", [table @ (Value::Table(_) | Value::Outside(_))]) => {
                let length = if let Value::Outside(read) = table {
                    self.read(Route::Length(*read))?
                } else {
                    self.length(table.clone())?
                };
                match self.pin(length.parts()[0]) {
                    Some(length @ ..=256.0) => (1..=length as u32)
                        .map(|index| self.raw_field(table, &Key::number(index.into())))
                        .collect(),
                    _ => self.refuse("it unpacks a long list"),
                }
            }
            ("table.insert", [Value::Table(table), item]) => {
                let end = self.own_length(*table)? + 1;
                let end = Value::Number(self.b.constant(end as f64));
                self.assign_field(args[0].clone(), end, item.clone()).map(|()| Vec::new())
            }
            ("table.insert" | "table.remove", [Value::Outside(_), ..]) => {
                self.assign_field(args[0].clone(), Value::Nil, Value::Nil).map(|()| Vec::new())
            }
            _ => self.refuse(why_not(name)),
        }
    }

    /// A value of one type, for a function of ours: those take no strings for numbers.
    fn typed(&mut self, value: Value, accept: &dyn Fn(&mut Self, Value) -> Option<Value>) -> Traced<Value> {
        self.case(value, &mut |this, value| match value {
            Value::Other => this.refuse("it passes on something that the compiler cannot follow"),
            value => accept(this, value).map_or_else(|| this.raise("an argument is of the wrong type"), Ok),
        })
    }

    pub fn strict_number(&mut self, value: Value) -> Traced<Var> {
        Ok(self.shaped(value, Shape::Number)?[0])
    }

    pub fn shaped(&mut self, value: Value, shape: Shape) -> Traced<Vec<Var>> {
        let value = self.typed(value, &|this, value| match (shape, &value) {
            (Shape::Up, Value::Nil) => {
                Some(this.vector(|this, axis| this.b.constant(u8::from(axis == 1).into())))
            }
            (Shape::Number, Value::Number(_) | Value::Single(_))
            | (Shape::Vector | Shape::Up, Value::Vector(_))
            | (Shape::Rotation, Value::Rotation(_)) => Some(value),
            _ => None,
        })?;
        Ok(value.parts().to_vec())
    }

    fn native(&mut self, native: &Native, args: &[Value]) -> Traced<Value> {
        let mut words = Vec::new();
        for (at, &shape) in native.arguments.iter().enumerate() {
            words.extend(self.shaped(args.get(at).cloned().unwrap_or(Value::Nil), shape)?);
        }
        let results = if native.function.draws() {
            self.draw(native.function)
        } else {
            self.b.call(native.function, &words)
        };
        let ty = match native.result {
            Shape::Number => AttributeType::Number,
            Shape::Vector | Shape::Up => AttributeType::Vector,
            Shape::Rotation => AttributeType::Rotation,
        };
        Ok(Value::plain(ty, &results))
    }

    /// Only the running particles use up draws.
    pub fn draw(&mut self, function: Function) -> Vec<Var> {
        let stream = self.b.assuming(self.stream, self.active, true);
        let mut results = self.b.call(function, &[stream]);
        self.stream = self.b.select(self.active, results.remove(0), self.stream);
        results
    }

    fn between(&mut self, low: &Value, high: &Value) -> Traced<Value> {
        let (ty, shape) = if let Value::Vector(_) = low {
            (AttributeType::Vector, Shape::Vector)
        } else {
            (AttributeType::Number, Shape::Number)
        };
        let ends = self.shaped(low.clone(), shape)?.into_iter().zip(self.shaped(high.clone(), shape)?);
        let mix = |(low, high)| {
            let share = self.draw(Function::Draw)[0];
            self.b.call(Function::Mix, &[low, high, share])[0]
        };
        Ok(Value::plain(ty, &ends.map(mix).collect::<Vec<_>>()))
    }

    fn mesh_method(
        &mut self,
        method: &str,
        mesh: usize,
        resource: usize,
        index: Value,
    ) -> Traced<Vec<Value>> {
        let (count, first_part) = match method {
            "vertex" => ("vertex_count", 0),
            "normal" => ("vertex_count", 3),
            "triangle" => ("triangle_count", 6),
            _ => {
                let draws = [(); 3].map(|()| self.draw(Function::Draw)[0]);
                return Ok(self
                    .b
                    .sample(resource, &draws)
                    .chunks(3)
                    .map(|parts| Value::plain(AttributeType::Vector, parts))
                    .collect());
            }
        };
        let (index, count) = (self.strict_number(index)?, self.read(Route::Member(mesh, count.into()))?);
        let count = self.number(count)?;
        let (inside, index) = self.within(index, count);
        let outside = self.b.not(inside);
        self.raise_where(outside, "an index is outside the mesh")?;
        let parts = [0, 1, 2].map(|part| {
            let list = self.look(Route::MeshPart(mesh, first_part + part)).resource;
            self.b.element(list, index)
        });
        Ok(if method == "triangle" { parts.map(Value::Number).to_vec() } else { vec![Value::Vector(parts)] })
    }
}
