//! `fx.keep`. A load runs beside the old script, from a copy of what that had kept. When it takes over, it is given
//! whatever the old script has changed since, so that neither's changes are lost.

use mlua::{Lua, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    as_number, as_vector, check_limit, describe, for_each_pair, require_loading, text, vector_value, wrong,
};
use crate::error::{Fault, Result};
use crate::limits::MIB;
use crate::script::host::Host;
use crate::script::raw::{new_rotation, rotation_of};
use crate::script::state::{Contents, Keeping, Kept, Plain};

const MAX_NAMES: usize = 1024;
const MAX_VALUES: usize = 4_000_000;
const MAX_BYTES: usize = 256 * MIB;
const MAX_DEPTH: usize = 100;

/// Copies values out of a Lua state.
struct Copier<'a> {
    lua: &'a Lua,
    kept: Kept,
    /// The addresses of the objects, in the order that they were met.
    met: Vec<usize>,
    values: usize,
    bytes: usize,
}

impl Copier<'_> {
    fn new(lua: &Lua) -> Copier<'_> {
        Copier { lua, kept: Kept::default(), met: Vec::new(), values: 0, bytes: 0 }
    }

    fn count_bytes(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        check_limit("bytes of kept strings and buffers", self.bytes, MAX_BYTES)
    }

    /// After a fault nothing of it is left, for another name to find half copied.
    fn copy_whole(&mut self, value: &Value) -> Result<Plain> {
        let (met, counts) = (self.met.len(), (self.values, self.bytes));
        self.copy(value, 0).inspect_err(|_| {
            self.met.drain(met..).for_each(|address| drop(self.kept.objects.remove(&address)));
            (self.values, self.bytes) = counts;
        })
    }

    fn copy(&mut self, value: &Value, depth: usize) -> Result<Plain> {
        self.values += 1;
        check_limit("kept keys and values", self.values, MAX_VALUES)?;
        check_limit("kept tables within tables", depth, MAX_DEPTH)?;
        Ok(match value {
            Value::Nil => Plain::Nil,
            Value::Boolean(flag) => Plain::Bool(*flag),
            Value::String(text) => {
                self.count_bytes(text.as_bytes().len())?;
                Plain::Text(text.as_bytes()[..].into())
            }
            Value::Table(_) | Value::Buffer(_) => self.copy_object(value, depth)?,
            _ if let Some(number) = as_number(value) => Plain::Number(number.to_bits()),
            _ if let Some(vector) = as_vector(value) => Plain::Vector(vector.to_array().map(f32::to_bits)),
            _ if let Some(rotation) = rotation_of(self.lua, value) => {
                Plain::Rotation(rotation.map(f32::to_bits))
            }
            _ => return Err(not_plain(&describe(value))),
        })
    }

    fn copy_object(&mut self, object: &Value, depth: usize) -> Result<Plain> {
        let address = object.to_pointer() as usize;
        if self.kept.objects.contains_key(&address) {
            return Ok(Plain::Object(address));
        }
        self.met.push(address);
        // A table may lead back to itself.
        self.kept.objects.insert(address, Contents::Table(Vec::new()));
        let contents = match object {
            Value::Buffer(buffer) => {
                self.count_bytes(buffer.len()).map(|()| Contents::Buffer(buffer.to_vec()))?
            }
            Value::Table(table) if table.metatable().is_none() => {
                let mut pairs = Vec::new();
                for_each_pair(table, |key, value| {
                    pairs.push((self.copy(&key, depth + 1)?, self.copy(&value, depth + 1)?));
                    Ok(())
                })?;
                Contents::Table(pairs)
            }
            _ => return Err(not_plain("a table with a metatable")),
        };
        self.kept.objects.insert(address, contents);
        Ok(Plain::Object(address))
    }
}

fn not_plain(what: &str) -> Fault {
    Fault::script(format!(
        "only numbers, booleans, strings, vec3s, quats, buffers and plain tables can be kept, not {what}"
    ))
}

/// Brings a Lua state's objects from one copy to a later one.
struct Updater<'a> {
    lua: &'a Lua,
    made: Table,
    before: &'a Kept,
    now: &'a Kept,
    visited: FxHashSet<usize>,
}

impl Updater<'_> {
    fn value(&mut self, plain: &Plain) -> Result<Value> {
        Ok(match plain {
            Plain::Nil => Value::Nil,
            Plain::Bool(flag) => Value::Boolean(*flag),
            Plain::Number(bits) => Value::Number(f64::from_bits(*bits)),
            Plain::Vector(bits) => vector_value(bits.map(f32::from_bits).into()),
            Plain::Rotation(bits) => new_rotation(self.lua, bits.map(f32::from_bits))?,
            Plain::Text(bytes) => Value::String(self.lua.create_string(bytes)?),
            Plain::Object(address) => self.object(*address)?,
        })
    }

    fn object(&mut self, address: usize) -> Result<Value> {
        let existing: Value = self.made.raw_get(address as f64)?;
        let Some(now) = self.now.objects.get(&address).filter(|_| self.visited.insert(address)) else {
            return Ok(existing);
        };
        let before = self.before.objects.get(&address);
        let (object, before) = match (existing, now) {
            (table @ Value::Table(_), Contents::Table(_)) => (table, before),
            (Value::Buffer(buffer), Contents::Buffer(bytes)) if buffer.len() == bytes.len() => {
                (Value::Buffer(buffer), before)
            }
            (_, Contents::Table(_)) => (Value::Table(self.lua.create_table()?), None),
            (_, Contents::Buffer(bytes)) => {
                (Value::Buffer(self.lua.create_buffer_with_capacity(bytes.len())?), None)
            }
        };
        self.made.raw_set(address as f64, &object)?;
        match (&object, now, before) {
            (_, Contents::Buffer(bytes), Some(Contents::Buffer(before))) if bytes == before => {}
            (Value::Buffer(buffer), Contents::Buffer(bytes), _) => buffer.write_bytes(0, bytes),
            (Value::Table(table), Contents::Table(pairs), Some(Contents::Table(before))) => {
                self.update_table(table, before, pairs)?
            }
            (Value::Table(table), Contents::Table(pairs), _) => self.update_table(table, &[], pairs)?,
            _ => {}
        }
        Ok(object)
    }

    fn update_table(
        &mut self,
        table: &Table,
        before: &[(Plain, Plain)],
        now: &[(Plain, Plain)],
    ) -> Result<()> {
        let alike = before.iter().zip(now).take_while(|(before, now)| before == now).count();
        let mut gone: FxHashMap<_, _> = before[alike..].iter().map(|(key, value)| (key, value)).collect();
        for (at, (key, value)) in now.iter().enumerate() {
            if at >= alike && gone.remove(key) != Some(value) {
                table.raw_set(self.value(key)?, self.value(value)?)?;
            } else if let Plain::Object(address) = value {
                self.object(*address)?;
            }
        }
        gone.into_keys().try_for_each(|key| Ok(table.raw_set(self.value(key)?, Value::Nil)?))
    }
}

fn updater<'a>(lua: &'a Lua, host: &Host, before: &'a Kept, now: &'a Kept) -> Result<Updater<'a>> {
    let made = &mut host.state().keeping.made;
    let table = made.clone().map_or_else(|| lua.create_table(), Ok)?;
    Ok(Updater { lua, made: made.insert(table).clone(), before, now, visited: FxHashSet::default() })
}

pub(super) fn keep(lua: &Lua, host: &Host, (name, make): (Value, Value)) -> Result<Value> {
    require_loading("fx.keep")?;
    let name = text("the name given to fx.keep", &name)?;
    let make = make
        .as_function()
        .ok_or_else(|| wrong("fx.keep's make", "a function that gives the first value", &make))?;
    if let Some((value, _)) = host.state().keeping.values.get(&name) {
        return Ok(value.clone());
    }
    check_limit("kept names", host.state().keeping.values.len() + 1, MAX_NAMES)?;
    let offered = host.state().keeping.offered.clone();
    let value = match offered.roots.get(&name) {
        Some(root) => updater(lua, host, &offered, &offered)?.value(root)?,
        None => host.call_back(make, ()).and_then(|made| Copier::new(lua).copy_whole(&made).map(|_| made))?,
    };
    let place = host.caller(lua);
    host.state().keeping.values.insert(name, (value.clone(), place));
    Ok(value)
}

/// What has stopped being plain data is left out, with a warning.
pub fn copy_kept(lua: &Lua, host: &Host) -> Kept {
    let (values, mut copier) = (host.state().keeping.values.clone(), Copier::new(lua));
    for (name, (value, place)) in values {
        match copier.copy_whole(&value) {
            Ok(root) => _ = copier.kept.roots.insert(name, root),
            Err(fault) => host.warn(|| Some(place.blame(fault.noting(format!("so '{name}' starts again"))))),
        }
    }
    copier.kept
}

/// As the script takes over from one that has `latest` now.
pub fn inherit_kept(lua: &Lua, host: &Host, latest: &Kept) -> Result<()> {
    let offered = std::mem::take(&mut host.state().keeping.offered);
    let mut updater = updater(lua, host, &offered, latest)?;
    let Keeping { values, made, .. } = &mut host.state().keeping;
    *made = None;
    for (name, (value, _)) in values {
        let Some(&Plain::Object(address)) = latest.roots.get(name) else { continue };
        // An instance is declared with no copy to start from.
        if !offered.roots.contains_key(name) {
            value.as_table().map_or(Ok(()), Table::clear)?;
            updater.made.raw_set(address as f64, &*value)?;
        }
        updater.object(address)?;
    }
    Ok(())
}
