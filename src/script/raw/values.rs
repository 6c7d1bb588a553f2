//! Reads attributes' values from Lua, for assignments, returned tables, declarations and `emit`.

use std::ffi::c_int;

use mlua::{Lua, Table, Value};

use super::stack::{Item, Stack};
use crate::effect::{EmitterSpec, Field, Spread};
use crate::error::{Fault, Result, unknown_attribute, unknown_name};
use crate::math::color::parse_hex;
use crate::particles::{Attribute, AttributeId, AttributeType, Member, Schema};

#[inline]
pub(super) fn value(stack: &Stack, at: c_int, attribute: &Attribute) -> Result<[f32; 4]> {
    match (attribute.slot.ty, stack.get(at)) {
        (AttributeType::Number, Item::Number(x))
            if !(x.is_nan() && attribute.id == AttributeId::LIFETIME) =>
        {
            Ok([x as f32, 0.0, 0.0, 0.0])
        }
        (AttributeType::Vector, Item::Vector([x, y, z])) => Ok([x, y, z, 0.0]),
        (AttributeType::Rotation, Item::Rotation(q)) => Ok(q),
        (AttributeType::Bool, Item::Bool(flag)) => Ok([u8::from(flag).into(), 0.0, 0.0, 0.0]),
        (_, Item::Number(x)) if attribute.id == AttributeId::SCALE => Ok([x as f32; 4]),
        (_, Item::Text(text)) if attribute.accepts_hex() => {
            let color = str::from_utf8(text).ok().and_then(parse_hex);
            color.map(|color| color.extend(0.0).to_array()).ok_or_else(|| wrong_value(stack, at, attribute))
        }
        _ => Err(wrong_value(stack, at, attribute)),
    }
}

#[cold]
fn wrong_value(stack: &Stack, at: c_int, attribute: &Attribute) -> Fault {
    let wanted = match (attribute.id, attribute.slot.ty) {
        (AttributeId::LIFETIME, _) => "a number of seconds",
        (AttributeId::COLOR, _) => "a vec3 or a hex colour such as \"#ff8800\"",
        (AttributeId::SCALE, _) => "a vec3 or a number",
        (_, AttributeType::Number) => "a number",
        (_, AttributeType::Vector) => "a vec3",
        (_, AttributeType::Rotation) => "a quat",
        (_, AttributeType::Bool) => "true or false",
    };
    Fault::script(format!("'{}' must be {wanted}, not {}", attribute.name, stack.describe(at)))
}

/// A value, or a pair of them.
fn field(stack: &mut Stack, at: c_int, attribute: &Attribute) -> Result<Field> {
    if !matches!(stack.get(at), Item::Table) {
        let low = value(stack, at, attribute)?;
        return Ok(Field { attribute: attribute.id, spread: Spread::Fixed, low, high: low });
    }
    let not_a_pair = || {
        Fault::script(format!(
            "a range for '{}' must be a pair such as {{ 1, 2 }}; for a vector write vec3(x, y, z)",
            attribute.name
        ))
    };
    let (mut ends, mut vectors) = ([None, None], 0);
    stack.each_pair(at, |stack, key, end| {
        let Item::Number(place @ (1.0 | 2.0)) = stack.get(key) else { return Err(not_a_pair()) };
        vectors += usize::from(matches!(stack.get(end), Item::Vector(_)));
        ends[place as usize - 1] = Some(value(stack, end, attribute));
        Ok(())
    })?;
    let [Some(low), Some(high)] = ends else { return Err(not_a_pair()) };
    let spread = if vectors == 2 && attribute.id != AttributeId::COLOR {
        Spread::ByComponent
    } else {
        Spread::AlongLine
    };
    let (low, high) = (low?, high?);
    // A draw between such ends could be NaN, which no leg would ever reach.
    if attribute.id == AttributeId::LIFETIME && !(high[0] - low[0]).is_finite() {
        return Err(Fault::script("a range for 'lifetime' must have finite ends"));
    }
    Ok(Field { attribute: attribute.id, spread, low, high })
}

pub(super) fn attribute_named<'a>(stack: &Stack, at: c_int, schema: &'a Schema) -> Option<&'a Attribute> {
    let Item::Text(name) = stack.get(at) else { return None };
    schema.visible().find(|attribute| attribute.name.as_bytes() == name)
}

#[cold]
pub(super) fn not_writable(name: &str, schema: &Schema) -> Fault {
    Fault::script(match Member::reserves(name) {
        true => format!("'{name}' is read-only"),
        false => unknown_attribute(name, schema.visible().map(|attribute| attribute.name.as_str())),
    })
}

pub(super) fn named_field(stack: &mut Stack, key: c_int, at: c_int, schema: &Schema) -> Result<Field> {
    match attribute_named(stack, key, schema) {
        Some(attribute) => field(stack, at, attribute),
        None if matches!(stack.get(key), Item::Text(_)) => Err(not_writable(&stack.name(key), schema)),
        None => Err(Fault::script("a table of attributes has only named fields, such as { size = 2 }")),
    }
}

/// A kind, its name or its index, as an index from 1.
pub(super) fn kind(stack: &Stack, at: c_int, spec: &EmitterSpec) -> Result<u16> {
    match stack.get(at) {
        Item::Number(index) if index >= 1.0 && index <= spec.kinds.len() as f64 && index.fract() == 0.0 => {
            Ok(index as u16)
        }
        Item::Number(index) => Err(Fault::script(format!(
            "there is no kind {index}: emitter '{}' has kinds 1 to {}",
            spec.name,
            spec.kinds.len()
        ))),
        Item::Text(name) => {
            let found = spec.kinds.iter().position(|kind| kind.name.as_bytes() == name);
            let unknown = || {
                Fault::script(unknown_name("kind", &stack.name(at), spec.kinds.iter().map(|kind| &kind.name)))
            };
            found.map(|found| found as u16 + 1).ok_or_else(unknown)
        }
        Item::Table
            if stack.push(Item::Text(b"name")) == 1
                && stack.push_field(at, stack.len())
                && matches!(stack.get(stack.len()), Item::Text(_)) =>
        {
            kind(stack, stack.len(), spec)
        }
        _ => {
            Err(Fault::script(format!("expected a kind, its name or its index, not {}", stack.describe(at))))
        }
    }
}

/// The `values` of an `emit`.
#[derive(Default)]
pub struct Given {
    pub fields: Vec<Field>,
    /// From 1, or 0.
    pub kind: u16,
}

pub(super) fn given(stack: &mut Stack, at: c_int, spec: &EmitterSpec) -> Result<Given> {
    let mut given = Given::default();
    match stack.get(at) {
        Item::Nil => {}
        Item::Table => stack.each_pair(at, |stack, key, value| {
            match stack.get(key) {
                Item::Text(b"kind") => given.kind = kind(stack, value, spec)?,
                _ => given.fields.push(named_field(stack, key, value, &spec.schema)?),
            }
            Ok(())
        })?,
        _ => {
            return Err(Fault::script(format!(
                "values must be a table of attributes, not {}",
                stack.describe(at)
            )));
        }
    }
    Ok(given)
}

pub fn read_given(lua: &Lua, values: &Value, spec: &EmitterSpec) -> Result<Given> {
    Stack::with(lua, values, |stack| given(stack, 1, spec))
}

/// What a table that is given as a hook holds.
#[derive(Default)]
pub struct HookTable {
    pub fields: Vec<Field>,
    /// The keys that are numbers.
    pub listed: Vec<f64>,
    pub refused: Option<Refused>,
}

/// The first named field that is at fault.
pub struct Refused {
    pub name: String,
    pub is_function: bool,
    /// `None` if the table may have no named fields.
    pub cause: Option<Fault>,
}

/// With a `schema`, it may have named fields. It lists no more than one past the `most`.
pub fn read_hook_table(lua: &Lua, table: &Table, schema: Option<&Schema>, most: usize) -> Result<HookTable> {
    let mut read = HookTable::default();
    Stack::with(lua, table, |stack| {
        stack.each_pair(1, |stack, key, value| {
            match stack.get(key) {
                Item::Number(index) => read.listed.extend((read.listed.len() <= most).then_some(index)),
                _ if read.refused.is_some() => {}
                _ => match schema.map(|schema| named_field(stack, key, value, schema)) {
                    Some(Ok(field)) => read.fields.push(field),
                    outcome => {
                        let (name, is_function) = (stack.name(key), stack.is_function(value));
                        read.refused =
                            Some(Refused { name, is_function, cause: outcome.and_then(Result::err) });
                    }
                },
            }
            Ok(())
        })
    })?;
    Ok(read)
}

/// `mlua` would make a protected call for each item.
pub fn list_of_numbers(lua: &Lua, numbers: &[f32]) -> mlua::Result<mlua::Table> {
    // SAFETY: `exec_raw` makes a protected call, with room for the two values that are on the stack at once.
    unsafe {
        lua.exec_raw((), |state| {
            mlua::ffi::lua_createtable(state, numbers.len() as i32, 0);
            for (&number, index) in numbers.iter().zip(1..) {
                mlua::ffi::lua_pushnumber(state, number.into());
                mlua::ffi::lua_rawseti(state, -2, index);
            }
        })
    }
}
