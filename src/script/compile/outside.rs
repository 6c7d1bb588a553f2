//! Reads the Lua state that a hook can see, without running any of the script's code.

use std::sync::Arc;

use mlua::{Function, Lua, ObjectLike, Table, Value};
use rustc_hash::FxHashMap;

use crate::kernel::{Inputs, Resource};
use crate::particles::AttributeType;
use crate::script::api::{EmitterHandle, MeshHandle, ObjectHandle, as_number};
use crate::script::raw::{self, Prototype};
use crate::sim::Controls;

/// The most keys of a table that are read one by one.
pub(super) const MAX_KEYS: usize = 256;
const MAX_REMEMBERED_FUNCTIONS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Text(Arc<str>),
    /// The bits of an f64 that is neither NaN nor minus zero.
    Number(u64),
    Bool(bool),
}

impl Key {
    pub fn number(number: f64) -> Key {
        Key::Number((number + 0.0).to_bits())
    }

    fn of(value: &Value) -> Option<Key> {
        match value {
            Value::String(text) => Some(Key::Text((*text.to_str().ok()?).into())),
            Value::Boolean(flag) => Some(Key::Bool(*flag)),
            _ => as_number(value).map(Key::number),
        }
    }

    fn get(&self, table: &Table) -> Option<Value> {
        match self {
            Key::Text(text) => table.raw_get(&**text).ok(),
            Key::Number(bits) => table.raw_get(f64::from_bits(*bits)).ok(),
            Key::Bool(flag) => table.raw_get(*flag).ok(),
        }
    }
}

/// How to reach a value. Each number is the place of an earlier read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Route {
    Hook,
    Upvalue(usize, usize),
    Globals(usize),
    Field(usize, Key),
    /// A field of an emitter, an object or a mesh.
    Member(usize, Arc<str>),
    Metatable(usize),
    Length(usize),
    Keys(usize),
    /// What these keys lead to in each item of a list.
    Items(usize, Vec<Key>),
    /// One of a mesh's nine lists: x, y and z of vertices and of normals, and triangles' corners.
    MeshPart(usize, u8),
    Same(usize, usize),
}

/// All that a program assumes of a value. Numbers are not part of it: they go to the inputs.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Seen {
    Nil,
    /// One input for each component.
    Plain(AttributeType),
    Text(Arc<str>),
    Table,
    Closure(Arc<Prototype>),
    /// A function written in C or Rust, by its name if it has one.
    Builtin(Arc<str>),
    /// Its layout; its index is an input.
    Emitter(usize),
    Object,
    /// It is a resource.
    Mesh,
    Keys(Vec<Key>),
    /// The list's length is an input, and each component a resource. `None` is a list of tables.
    Items(Option<AttributeType>),
    Truth(bool),
    /// Something that the compiler cannot use.
    Other,
}

/// The functions that the sandbox starts with, by address.
pub struct Builtins(FxHashMap<usize, (Function, Seen)>);

impl Builtins {
    pub fn new(lua: &Lua, methods: &[Table; 2], particle: &Table, helpers: &Table) -> mlua::Result<Builtins> {
        let mut found = FxHashMap::default();
        let mut tables = vec![(String::new(), lua.globals()), ("vec3:".to_owned(), methods[0].clone())];
        tables.extend(
            [("quat:", &methods[1]), ("p:", particle), ("host.", helpers)]
                .map(|(name, table)| (name.to_owned(), table.clone())),
        );
        tables.extend([
            ("emitter:".to_owned(), helpers.get("emitter")?),
            ("mesh:".to_owned(), helpers.get("mesh")?),
        ]);
        while let Some((prefix, table)) = tables.pop() {
            for pair in table.pairs::<String, Value>() {
                match pair? {
                    (name, Value::Function(function)) => {
                        found.insert(
                            function.to_pointer() as usize,
                            (function, Seen::Builtin(format!("{prefix}{name}").into())),
                        );
                    }
                    (name, Value::Table(table)) if prefix.is_empty() && name != "_G" => {
                        tables.push((format!("{name}."), table))
                    }
                    _ => {}
                }
            }
        }
        Ok(Builtins(found))
    }
}

pub(super) struct Observer {
    pub lua: Lua,
    builtins: Builtins,
    /// Closures seen before. Holding each keeps its address from being reused.
    closures: FxHashMap<usize, (Function, Seen)>,
    /// For each emitter, the first that has the same attributes and kinds.
    pub layouts: Vec<usize>,
}

/// What has been read so far on behalf of one hook.
pub(super) struct Reading<'a> {
    pub values: Vec<Value>,
    pub inputs: Inputs,
    hook: Function,
    controls: &'a Controls,
}

impl<'a> Reading<'a> {
    pub fn new(hook: &Function, controls: &'a Controls) -> Self {
        Reading { values: Vec::new(), inputs: Inputs::default(), hook: hook.clone(), controls }
    }
}

impl Observer {
    pub fn new(lua: &Lua, builtins: Builtins, layouts: Vec<usize>) -> Observer {
        Observer { lua: lua.clone(), builtins, closures: FxHashMap::default(), layouts }
    }

    pub fn read(&mut self, route: &Route, reading: &mut Reading<'_>) -> Seen {
        let (seen, value) = self.follow(route, reading).unwrap_or((Seen::Other, Value::Nil));
        reading.values.push(value);
        seen
    }

    fn follow(&mut self, route: &Route, reading: &mut Reading<'_>) -> Option<(Seen, Value)> {
        let Reading { values, inputs, hook, controls } = reading;
        let value = match route {
            Route::Hook => Value::Function(hook.clone()),
            Route::Upvalue(of, index) => raw::upvalue(&self.lua, values[*of].as_function()?, *index, None)?,
            Route::Globals(of) => Value::Table(values[*of].as_function()?.environment()?),
            Route::Field(of, key) => key.get(values[*of].as_table()?)?,
            Route::Member(of, name) => match EmitterHandle::of(&values[*of]) {
                Some(emitter) => emitter.get(&self.lua, Some(controls), name).ok()?,
                None => values[*of].as_userdata()?.get(&**name).ok()?,
            },
            Route::Metatable(of) => values[*of].as_table()?.metatable().map_or(Value::Nil, Value::Table),
            Route::Length(of) => Value::Number(values[*of].as_table()?.raw_len() as f64),
            Route::Keys(of) => {
                let keys = values[*of]
                    .as_table()?
                    .pairs::<Value, Value>()
                    .take(MAX_KEYS + 1)
                    .map(|pair| Key::of(&pair.ok()?.0));
                return Some((
                    Seen::Keys(keys.collect::<Option<Vec<Key>>>().filter(|keys| keys.len() <= MAX_KEYS)?),
                    Value::Nil,
                ));
            }
            Route::Items(of, keys) => {
                return Some((self.items(values[*of].as_table()?, keys, inputs)?, Value::Nil));
            }
            Route::MeshPart(of, part) => {
                let mesh = values[*of].as_userdata()?.borrow::<MeshHandle>().ok()?.0.clone();
                inputs.resources.push(Resource::MeshPart(mesh, *part));
                return Some((Seen::Mesh, Value::Nil));
            }
            Route::Same(a, b) => {
                return Some((Seen::Truth(values[*a].to_pointer() == values[*b].to_pointer()), Value::Nil));
            }
        };
        Some((self.classify(&value, inputs)?, value))
    }

    fn plain(&self, value: &Value) -> Option<(AttributeType, [f64; 4])> {
        match value {
            Value::Boolean(flag) => Some((AttributeType::Bool, [u8::from(*flag).into(); 4])),
            Value::Vector(v) => Some((AttributeType::Vector, [v.x(), v.y(), v.z(), 0.0].map(f64::from))),
            Value::UserData(_) => {
                Some((AttributeType::Rotation, raw::rotation_of(&self.lua, value)?.map(f64::from)))
            }
            _ => Some((AttributeType::Number, [as_number(value)?; 4])),
        }
    }

    fn classify(&mut self, value: &Value, inputs: &mut Inputs) -> Option<Seen> {
        if let Some((ty, components)) = self.plain(value) {
            inputs.numbers.extend_from_slice(&components[..ty.width()]);
            return Some(Seen::Plain(ty));
        }
        Some(match value {
            Value::Nil => Seen::Nil,
            Value::String(text) if text.as_bytes().len() <= 1024 => Seen::Text((*text.to_str().ok()?).into()),
            Value::Table(_) => Seen::Table,
            Value::Function(function) => self.function(function),
            Value::UserData(data) if data.is::<ObjectHandle>() => Seen::Object,
            Value::UserData(data) if data.is::<MeshHandle>() => {
                inputs.resources.push(Resource::Mesh(data.borrow::<MeshHandle>().ok()?.0.clone()));
                Seen::Mesh
            }
            _ => {
                let index = EmitterHandle::of(value)?.0;
                inputs.numbers.push(index as f64);
                Seen::Emitter(self.layouts[index])
            }
        })
    }

    pub fn function(&mut self, function: &Function) -> Seen {
        let address = function.to_pointer() as usize;
        if let Some((_, seen)) = self.builtins.0.get(&address).or_else(|| self.closures.get(&address)) {
            return seen.clone();
        }
        if self.closures.len() == MAX_REMEMBERED_FUNCTIONS {
            self.closures.clear();
        }
        let seen = raw::prototype(&self.lua, function)
            .map_or_else(|| Seen::Builtin("".into()), |code| Seen::Closure(Arc::new(code)));
        self.closures.insert(address, (function.clone(), seen.clone()));
        seen
    }

    /// `None` unless the list's only numeric keys are 1 to n, and all its items are alike.
    fn items(&self, list: &Table, keys: &[Key], inputs: &mut Inputs) -> Option<Seen> {
        let length = list.raw_len();
        let (mut columns, mut count) = (Vec::<Vec<f64>>::new(), 0);
        let mut shared_type = None;
        for pair in list.pairs::<Value, Value>() {
            let (index, item) = pair.ok()?;
            let Some(index) = as_number(&index) else { continue };
            let item = keys.iter().try_fold(item, |item, key| key.get(item.as_table()?))?;
            let plain = if item.is_table() { None } else { Some(self.plain(&item)?) };
            let ty = plain.map(|plain| plain.0);
            if *shared_type.get_or_insert(ty) != ty
                || !(1.0..=length as f64).contains(&index)
                || index.fract() != 0.0
            {
                return None;
            }
            if let Some((ty, components)) = plain {
                columns.resize_with(ty.width(), || vec![0.0; length]);
                columns
                    .iter_mut()
                    .zip(components)
                    .for_each(|(column, component)| column[index as usize - 1] = component);
            }
            count += 1;
        }
        let ty = shared_type.filter(|_| count == length)?;
        inputs.numbers.push(length as f64);
        inputs.resources.extend(columns.into_iter().map(|column| Resource::List(column.into())));
        Some(Seen::Items(ty))
    }
}
