//! Fills in the tables that scripts may read but not set.

use mlua::{IntoLua, Lua, Table, Value};

use super::curves::curve_function;
use super::{require_loading, vector_value};
use crate::effect;
use crate::error::Result;
use crate::lock::lock;
use crate::script::host::Host;
use crate::script::raw::new_rotation;
use crate::script::state::Parameters;

pub(super) fn to_lua(lua: &Lua, value: &effect::Value) -> Result<Value> {
    Ok(match value {
        effect::Value::Number(number) => Value::Number(*number),
        effect::Value::Bool(flag) => Value::Boolean(*flag),
        effect::Value::Vector(v) | effect::Value::Color(v) => vector_value(*v),
        effect::Value::Rotation(q) => new_rotation(lua, q.to_array())?,
        effect::Value::Text(text) => Value::String(lua.create_string(text)?),
        effect::Value::Bright(color, intensity) => vector_value(*color * *intensity),
        effect::Value::Curve(curve) => Value::Function(curve_function(lua, curve)?),
        effect::Value::Range(low, high) => {
            let ends = lua.create_sequence_from([*low, *high])?;
            ends.set_readonly(true);
            Value::Table(ends)
        }
    })
}

/// If the loading script is about to go through a whole table of parameters, fills that table in.
pub fn reveal(host: &Host, value: &Value) -> Result<()> {
    let Some(table) = value.as_table().filter(|table| table.is_readonly() && require_loading("").is_ok())
    else {
        return Ok(());
    };
    for Parameters { declared, given, .. } in lock(&host.engine.loading).iter_mut() {
        for declared in declared.iter_mut().filter(|declared| declared.table == *table) {
            match declared.read_while_loading() {
                Some(curve) => set_frozen(table, &declared.parameter.name, curve)?,
                None => set_frozen(table, &declared.parameter.name, Shown(&declared.parameter.value))?,
            }
        }
        if let Some(given) = given.as_mut().filter(|given| given.table == *table) {
            given.read = None;
            given.values.iter().try_for_each(|(name, value)| set_frozen(table, name, Shown(value)))?;
        }
    }
    Ok(())
}

struct Shown<'a>(&'a effect::Value);

impl IntoLua for Shown<'_> {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        Ok(to_lua(lua, self.0)?)
    }
}

/// Sets a field of a table that scripts may only read. One with no metatable is taken never to change.
pub(super) fn set_frozen(table: &Table, name: &str, value: impl IntoLua) -> Result<()> {
    debug_assert!(table.metatable().is_some());
    table.set_readonly(false);
    let result = table.raw_set(name, value);
    table.set_readonly(true);
    Ok(result?)
}
