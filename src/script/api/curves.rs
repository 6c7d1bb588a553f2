//! Curves as values: from the functions that `curve` makes, and back to them.

use glam::{DVec3, Vec3};
use mlua::{Function, Lua, ObjectLike, Table, Value};

use super::{as_number, as_vector, check_limit, vector_value};
use crate::effect::{Curve, CurveKey, MAX_CURVE_KEYS};
use crate::error::{Fault, Result};

/// The table to which `curve.lua` adds its functions.
const HELPERS: &str = "helpers of curves";

fn helpers(lua: &Lua) -> mlua::Result<Table> {
    lua.named_registry_value(HELPERS)
}

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let keys_of = lua.create_table()?;
    keys_of.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    helpers.set("keys_of", keys_of)?;
    lua.set_named_registry_value(HELPERS, helpers)
}

pub(super) fn read_curve(lua: &Lua, name: &str, function: &Function) -> Result<Curve> {
    let Some(keys) = helpers(lua)?.get::<Table>("keys_of")?.raw_get::<Option<Table>>(function)? else {
        return Err(Fault::script(format!(
            "'{name}' may be a function only if that is a curve of plain keys, such as curve {{ 0, 1, 0 }}"
        )));
    };
    // If it is a parameter's, this counts as a read.
    function.call::<()>(0)?;
    let (times, values): (Table, Table) = (keys.get("times")?, keys.get("values")?);
    check_limit(format_args!("keys in the curve '{name}'"), times.raw_len(), MAX_CURVE_KEYS)?;
    let key = |(time, value): (mlua::Result<f64>, mlua::Result<Value>)| {
        let value = value?;
        let value = as_vector(&value).map(Vec3::as_dvec3).or(as_number(&value).map(DVec3::splat));
        Ok(CurveKey { time: time?, value: value.unwrap_or_default() })
    };
    Ok(Curve {
        keys: times.sequence_values().zip(values.sequence_values()).map(key).collect::<Result<_>>()?,
        is_color: values.raw_get::<Value>(1)?.is_vector(),
        is_smooth: keys.get("smooth")?,
    })
}

pub(super) fn curve_function(lua: &Lua, curve: &Curve) -> Result<Function> {
    let value = |key: &CurveKey| match curve.is_color {
        true => vector_value(key.value.as_vec3()),
        false => Value::Number(key.value.x),
    };
    let keys = lua.create_table_from([
        ("times", lua.create_sequence_from(curve.keys.iter().map(|key| key.time))?),
        ("values", lua.create_sequence_from(curve.keys.iter().map(value))?),
    ])?;
    keys.raw_set("smooth", curve.is_smooth)?;
    Ok(helpers(lua)?.call_function("curve_over", keys)?)
}

/// A function that stands for the curve `first`, and one that gives it another to stand for. Until then it calls `wrapper`.
pub(super) fn lasting_function(
    lua: &Lua,
    wrapper: Function,
    first: Function,
) -> Result<(Function, Function)> {
    Ok(helpers(lua)?.call_function("lasting_curve", (wrapper, first))?)
}
