//! Calls the sandbox's functions, and has those that are Ennead's own.

use super::outside::{Asset, Route};
use super::pixel::why_not_in_pixel;
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Function, Kind, Query, Type, Var};
use crate::library::{NATIVES, Native, Shape};
use crate::math::color::parse_hex;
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
        if let Some(reason) = self.is_pixel().then(|| why_not_in_pixel(name)).flatten() {
            return self.refuse(reason);
        }
        // A built-in function can tell a missing argument from nil.
        if let [before @ .., last] = args
            && last.may_be_absent()
        {
            let missing = self.mask_of(last, |value| matches!(value, Value::Absent));
            let given = self.b.not(missing);
            let shorter = self.branch(missing, |this| this.nested(|this| this.call_builtin(name, before)))?;
            let whole = self.branch(given, |this| {
                let present = |arg: &Value| {
                    let arg = this.narrow(arg.clone());
                    this.or_nil(arg)
                };
                let args: Vec<Value> = args.iter().map(present).collect();
                this.call_builtin(name, &args)
            })?;
            let arms = [(missing, shorter), (given, whole)].into_iter();
            return self.survivors(arms.filter_map(|(mask, results)| Some((mask, results?))).collect());
        }
        let one = |result: Option<Value>| result.map(|result| vec![result]);
        let results = match name.split_once('.') {
            _ if let Some(native) = native_named(name) => Some(vec![self.native(native, args)?]),
            Some(("math", name)) => self.math_function(name, args)?,
            Some(("vector", name)) => one(self.vector_function(name, args)?),
            Some(("bit32", name)) => one(self.bit_function(name, args)?),
            Some(("buffer", name)) => one(self.buffer_function(name, args)?),
            _ if let Some(results) = self.own_function(name, args)? => Some(results),
            _ => self.basic_function(name, args)?,
        };
        results.map_or_else(|| self.refuse(why_not(name)), Ok)
    }

    fn own_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        let arg = |at: usize| args.get(at).cloned().unwrap_or(Value::Nil);
        let result = match name {
            "vec3" => {
                let parts =
                    [self.strict_number(arg(0))?, self.strict_number(arg(1))?, self.strict_number(arg(2))?];
                self.vector(|_, axis| parts[axis])
            }
            "rgb" => self.case(arg(0), &mut |this, red| {
                if red.is_text() {
                    return this.hex(&red);
                }
                let parts =
                    [this.strict_number(red)?, this.strict_number(arg(1))?, this.strict_number(arg(2))?];
                Ok(Value::plain(AttributeType::Vector, &this.b.call(Function::Rgb, &parts)))
            })?,
            "random.between" => {
                self.both(arg(0), arg(1), &mut |this, low, high| this.between(&low, &high))?
            }
            "os.clock" | "os.time" => {
                let time = self.b.input(formulas::TIME, Type::Real);
                self.plain_number(time)
            }
            "host.read_parameter" if let (Value::Outside(table), Value::Text(name)) = (arg(0), arg(1)) => {
                self.read(Route::Member(table, name))?
            }
            "host.spectrum" => self.typed(arg(0), &|this, sound| {
                let Value::Asset { asset: Asset::Sound, read, .. } = sound else { return Ok(None) };
                this.volatile = true;
                this.read(Route::Spectrum(read)).map(Some)
            })?,
            "host.index_fx" if matches!(arg(1), Value::Text(field) if &*field == "time") => {
                return self.own_function("os.clock", &[]);
            }
            "host.index_fx" if let Value::Text(_) = arg(1) => self.raise("fx has no such field")?,
            _ if let Some(results) = self.query_method(name, args)? => return Ok(Some(results)),
            _ if name.contains(':') => return self.method(name, args),
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// A method of `p`, an emitter or a mesh.
    fn method(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        let arg = |at: usize| args.get(at).cloned().unwrap_or(Value::Nil);
        match (name, arg(0)) {
            ("p:kill", Value::Particle) => self.kill()?,
            ("p:restart", Value::Particle) => self.restart(arg(1))?,
            ("p:teleport", Value::Particle) => self.teleport(arg(1))?,
            ("emitter:to_world" | "emitter:to_local", emitter @ Value::Emitter { .. }) => {
                return Ok(Some(vec![self.convert_space(emitter, arg(1), name == "emitter:to_world")?]));
            }
            ("image:at", Value::Asset { asset: Asset::Image, read, resource }) => {
                return self.image_at(read, resource, arg(1), arg(2)).map(Some);
            }
            ("image:sample", Value::Asset { asset: Asset::Image, read, resource }) => {
                return self.image_sample(read, resource).map(Some);
            }
            ("mesh:sample_color", Value::Asset { asset: Asset::Mesh, resource, .. }) => {
                return Ok(Some(self.mesh_sample_color(resource)));
            }
            ("emitter:emit", Value::Emitter { input, layout, .. }) => {
                let index = self.b.input(input, Type::Real);
                self.emit(index, layout, arg(1), arg(2))?;
            }
            (_, Value::Asset { asset: Asset::Grid(grid), resource, .. })
                if let Some(method) = name.strip_prefix("grid:") =>
            {
                return self.grid_method(method, grid, resource, &args[1..]);
            }
            ("mesh:closest", Value::Asset { asset: Asset::Mesh, read, .. }) => {
                return self.search_mesh(Query::Closest, read, &args[1..]).map(Some);
            }
            ("mesh:cast", Value::Asset { asset: Asset::Mesh, read, .. }) => {
                return self.search_mesh(Query::Cast, read, &args[1..]).map(Some);
            }
            (_, Value::Asset { asset: Asset::Mesh, read, resource })
                if let Some(method) = name.strip_prefix("mesh:") =>
            {
                return self.mesh_method(method, read, resource, arg(1)).map(Some);
            }
            _ => return Ok(None),
        }
        Ok(Some(Vec::new()))
    }

    /// A string as a hex colour.
    pub fn hex(&mut self, text: &Value) -> Traced<Value> {
        match text {
            Value::Text(text) => match parse_hex(text) {
                Some(color) => Ok(self.vector(|this, axis| this.b.constant(color[axis].into()))),
                None => self.raise(&format!("\"{text}\" is not a hex colour")),
            },
            &Value::Gathered { kind: Kind::Text, handle, .. } => self.gather_color(handle),
            _ => self.refuse("it builds a string to use as a colour; use rgb or hsv with numbers"),
        }
    }

    /// An argument of a function of ours, which take no strings for numbers. `accept` gives `None` for the wrong type.
    fn typed(
        &mut self,
        value: Value,
        accept: &dyn Fn(&mut Self, Value) -> Traced<Option<Value>>,
    ) -> Traced<Value> {
        self.case(value, &mut |this, value| match value {
            Value::Other => this.refuse("it passes on something that the compiler cannot follow"),
            value => accept(this, value)?.map_or_else(|| this.raise("an argument is of the wrong type"), Ok),
        })
    }

    pub fn strict_number(&mut self, value: Value) -> Traced<Var> {
        Ok(self.shaped(value, Shape::Number)?[0])
    }

    pub fn shaped(&mut self, value: Value, shape: Shape) -> Traced<Vec<Var>> {
        let value = self.typed(value, &|this, value| {
            Ok(match (shape, &value) {
                (Shape::Up, Value::Nil) => {
                    Some(this.vector(|this, axis| this.b.constant(u8::from(axis == 1).into())))
                }
                (Shape::Number, Value::Number(_) | Value::Single(_))
                | (Shape::Vector | Shape::Up, Value::Vector(_))
                | (Shape::Rotation, Value::Rotation(_)) => Some(value),
                _ => None,
            })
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
                    .query(resource, Query::Sample, self.active, &draws)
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
        Ok(if method == "triangle" {
            parts.map(|part| self.plain_number(part)).to_vec()
        } else {
            vec![Value::Vector(parts)]
        })
    }
}
