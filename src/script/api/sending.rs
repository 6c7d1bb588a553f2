//! `fx.send`, and the values that pass between a script and its host or its instances.

use glam::Quat;
use mlua::{Lua, Value};

use super::curves::read_curve;
use super::parameter::read_range;
use super::{MAX_TEXT_BYTES, as_number, as_vector, check_limit, only_names, reveal, table, text, wrong};
use crate::effect;
use crate::error::{Fault, FaultKind, Result};
use crate::script::host::Host;
use crate::script::raw::rotation_of;
use crate::script::state::Order;

pub const MAX_VALUES: usize = 1024;

fn check_name(name: &str) -> Result<()> {
    check_limit("bytes in a value's name", name.len(), MAX_TEXT_BYTES)
}

fn host_value(lua: &Lua, name: &str, value: &Value) -> Result<effect::Value> {
    check_name(name)?;
    Ok(match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::String(_) => text(name, value)?.into(),
        _ if let Some(number) = as_number(value) => number.into(),
        _ if let Some(vector) = as_vector(value) => vector.into(),
        _ if let Some(rotation) = rotation_of(lua, value) => Quat::from_array(rotation).into(),
        _ => {
            return Err(wrong(
                &format!("'{name}'"),
                "a number, a boolean, a string, a vec3 or a quat",
                value,
            ));
        }
    })
}

/// For the parameter of an instance, which may also be a curve or a range.
pub fn parameter_value(lua: &Lua, name: &str, value: &Value) -> Result<effect::Value> {
    check_name(name)?;
    match value {
        Value::Function(function) => read_curve(lua, name, function).map(effect::Value::Curve),
        Value::Table(_) => read_range(name, value).map_err(|_| {
            let wanted = "a number, a boolean, a string, a vec3, a quat, a curve or a range such as { 1, 2 }";
            wrong(&format!("'{name}'"), wanted, value)
        }),
        _ => host_value(lua, name, value),
    }
}

/// In order of name.
pub fn event_values(lua: &Lua, host: &Host, values: &Value) -> Result<Vec<(String, effect::Value)>> {
    if values.is_nil() {
        return Ok(Vec::new());
    }
    reveal(host, values)?;
    let values = table("an event's values", values)?;
    let unnamed = "each of an event's values needs a name, as in { at = p.position }";
    let names = only_names(&values, "values in an event", MAX_VALUES, unnamed)?;
    let read =
        |name: String| host_value(lua, &name, &values.raw_get(name.as_str())?).map(|value| (name, value));
    names.into_iter().map(read).collect()
}

/// For an event that is sent to a script.
pub fn require_event_name(name: &str, kind: FaultKind) -> Result<()> {
    match name {
        "step" | "key" | "click" => {
            Err(Fault::new(kind, format!("'{name}' is one of Ennead's own events; choose another name")))
        }
        _ => Ok(()),
    }
}

pub(super) fn send(lua: &Lua, host: &Host, (name, values): (Value, Value)) -> Result<()> {
    let order = Order::ToHost(text("an event's name", &name)?, event_values(lua, host, &values)?);
    host.state().outbox.push(order)
}
