//! `fx.params`. While the script loads, its table notes each read, because a change to such a
//! parameter needs a reload. Afterwards it is a plain table, which compiled hooks read like any other.

use mlua::{Lua, Table, Value};

use super::frozen::{reveal, set_frozen, to_lua};
use super::{
    MAX_TEXT_BYTES, Record, as_number, as_vector, check_limit, finite, function, key_name, list, positive,
    require_loading, strict, table, text, wrong,
};
use crate::effect::{self, Parameter};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::math::color::parse_hex;
use crate::script::host::Host;
use crate::script::state::Parameters;

const MAX_PARAMETERS: usize = 1024;
const MAX_CHOICES: usize = 256;
/// Every table of parameters has this one function as its `__index`, so that the compiler knows it.
const READ: &str = "read_parameter";

fn read(lua: &Lua, record: &Record<'_>, name: &str, value: &Value) -> Result<Parameter> {
    let details = record.nested(name, value.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?);
    let known = ["min", "max", "step", "choices", "doc"];
    for pair in details.table.pairs::<Value, Value>() {
        let key = pair?.0;
        let field = key_name(&key);
        if key.is_string() && !known.contains(&field.as_str()) {
            let message = match field.as_str() {
                "default" | "value" => {
                    format!(
                        "unknown parameter field '{field}'; the default comes first, as in {{ 1, min = 0 }}"
                    )
                }
                _ => unknown_name("parameter field", &field, known),
            };
            return Err(details.blame(&field, Fault::script(message)));
        } else if !key.is_string() && as_number(&key) != Some(1.0) {
            return Err(Fault::script(format!(
                "parameter '{name}' has one default, then named fields, as in {{ 1, min = 0, max = 2 }}"
            )));
        }
    }
    let given = if value.is_table() { details.table.raw_get(1)? } else { value.clone() };
    let choices = details.get("choices", |name, value| {
        let choices = list(name, value)?;
        check_limit("choices", choices.len(), MAX_CHOICES)?;
        choices.iter().map(|choice| text("a choice", choice)).collect::<Result<Vec<_>>>()
    })?;
    let default = match (&given, &choices) {
        (Value::String(_), Some(_)) => effect::Value::Text(text(name, &given)?),
        (_, Some(_)) => return Err(wrong(&format!("the default of '{name}'"), "one of its choices", &given)),
        (Value::Boolean(flag), _) => effect::Value::Bool(*flag),
        (Value::String(text), _) if let Some(color) = parse_hex(&text.to_string_lossy()) => {
            effect::Value::Color(color)
        }
        _ => as_number(&given)
            .map(effect::Value::Number)
            .or(as_vector(&given).map(effect::Value::Vector))
            .ok_or_else(|| {
                wrong(
                    &format!("the default of '{name}'"),
                    "a number, a boolean, a vec3, a hex colour or a string with choices",
                    &given,
                )
            })?,
    };
    let parameter = Parameter {
        name: name.to_owned(),
        value: default.clone(),
        default,
        min: details.get("min", finite)?,
        max: details.get("max", finite)?,
        step: details.get("step", positive)?,
        choices: choices.unwrap_or_default(),
        doc: details.get("doc", text)?.unwrap_or_default(),
        read_at_load: false,
    };
    parameter.accept(&parameter.default).map_err(|fault| Fault::script(fault.message()))?;
    match parameter.min.zip(parameter.max) {
        Some((min, max)) if min > max => {
            Err(Fault::script(format!("parameter '{name}' has a min of {min}, above its max of {max}")))
        }
        _ => Ok(parameter),
    }
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, helpers, READ, |lua, host, (_, key): (Table, Value)| {
        let parameters = &mut host.state().parameters;
        let (parameter, _) = parameters.find(&text("a parameter's name", &key)?, FaultKind::Script)?;
        parameter.read_at_load = true;
        to_lua(lua, &parameter.value)
    })?;
    lua.set_named_registry_value(READ, helpers.get::<Value>(READ)?)?;
    function(lua, fx, "params", declare)
}

fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<Table> {
    require_loading("fx.params")?;
    reveal(host, &fields)?;
    let record = Record::unchecked(host, host.caller(lua), table("what fx.params is given", &fields)?);
    let (names, shown) = (record.fields_in_order(), lua.create_table()?);
    if record.table.pairs::<Value, Value>().count() > names.len() {
        return Err(Fault::script("each parameter needs a name, as in fx.params { speed = 8 }"));
    }
    for name in names {
        check_limit("bytes in a parameter's name", name.len(), MAX_TEXT_BYTES)?;
        let parameter = record.require(&name, |name, value| read(lua, &record, name, value))?;
        let declared = &mut host.state().parameters.declared;
        if declared.iter().any(|declared| declared.0.name == name) {
            return Err(Fault::script(format!("parameter '{name}' is declared twice")));
        }
        check_limit("parameters", declared.len() + 1, MAX_PARAMETERS)?;
        declared.push((parameter, shown.clone()));
    }
    let Parameters { settings, declared } = &mut host.state().parameters;
    for (parameter, _) in declared {
        for setting in settings.iter().filter(|setting| setting.name == parameter.name) {
            match (&setting.over_default, parameter.accept(&setting.value)) {
                (None, accepted) => parameter.value = accepted?,
                (Some(default), Ok(value)) if *default == parameter.default => parameter.value = value,
                _ => {}
            }
        }
    }

    let metatable = lua.create_table_from([("__metatable", "parameters")])?;
    metatable.raw_set("__index", lua.named_registry_value::<Value>(READ)?)?;
    function(lua, &metatable, "__iter", |_, host, shown: Value| {
        reveal(host, &shown)?;
        Ok((host.prelude().globals.raw_get::<Value>("next")?, shown))
    })?;
    shown.set_metatable(Some(metatable))?;
    shown.set_readonly(true);
    Ok(shown)
}

/// Once the script has loaded: fills the tables in, and checks that every setting found its parameter.
pub fn finish_parameters(lua: &Lua, host: &Host) -> Result<()> {
    host.prelude().end_loading.call::<()>(())?;
    let parameters = &mut host.state().parameters;
    for setting in
        std::mem::take(&mut parameters.settings).iter().filter(|setting| setting.over_default.is_none())
    {
        parameters.find(&setting.name, FaultKind::Argument)?;
    }
    for (parameter, table) in &parameters.declared {
        table.set_readonly(false);
        strict(lua, table, "parameter".to_owned())?;
        set_frozen(table, &parameter.name, to_lua(lua, &parameter.value)?)?;
    }
    Ok(())
}

pub fn set_parameter(lua: &Lua, host: &Host, name: &str, value: &effect::Value) -> Result<()> {
    let parameters = &mut host.state().parameters;
    let (parameter, table) = parameters.find(name, FaultKind::Argument)?;
    parameter.value = parameter.accept(value)?;
    host.note_change();
    set_frozen(table, name, to_lua(lua, &parameter.value)?)
}
