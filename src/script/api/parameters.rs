//! `fx.params`. While the script loads, its table notes each read, because a change to such a
//! parameter needs a reload. Afterwards it is a plain table, which compiled hooks read like any other.

use mlua::{Lua, Table, Value};

use super::frozen::{reveal, set_frozen, to_lua};
use super::{
    MAX_TEXT_BYTES, Record, as_number, as_vector, check_limit, finite, function, key_name, list, positive,
    require_loading, strict_metatable, table, text, wrong,
};
use crate::effect::{self, Parameter};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::lock::lock;
use crate::math::color::parse_hex;
use crate::script::host::Host;
use crate::script::state::{GivenParameters, Parameters};

const MAX_PARAMETERS: usize = 1024;
const MAX_CHOICES: usize = 256;
/// Every table of parameters has this one function as its `__index`, so that the compiler knows it.
const READ: &str = "read_parameter";
/// The metatables of those tables.
const WHILE_LOADING: &str = "parameters while loading";
const ONCE_LOADED: &str = "parameters once loaded";
const ONCE_GIVEN: &str = "given parameters, once loaded";

fn read(lua: &Lua, record: &Record<'_>, name: &str, value: &Value) -> Result<Parameter> {
    let details = record.nested(name, value.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?);
    let known = ["min", "max", "step", "choices", "doc"];
    let mut listed = Vec::new();
    for pair in details.table.pairs::<Value, Value>() {
        let (key, detail) = pair?;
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
        listed.push((field, detail));
    }
    let details = details.with_only(listed);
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
    function(lua, helpers, READ, |lua, host, (table, key): (Table, Value)| {
        let name = text("a parameter's name", &key)?;
        // A function's top level may read the parameters of the script around it.
        for parameters in lock(&host.engine.loading).iter_mut().rev() {
            if let Some(given) = parameters.given.as_mut().filter(|given| given.table == table) {
                let value = given.values.iter().find(|value| value.0 == name);
                given.read.iter_mut().for_each(|read| _ = read.insert(name.clone()));
                return value.map_or(Ok(Value::Nil), |(_, value)| to_lua(lua, value));
            } else if parameters.declared.iter().any(|declared| declared.1 == table) {
                let (parameter, _) = parameters.find(&name, FaultKind::Script)?;
                parameter.read_at_load = true;
                return to_lua(lua, &parameter.value);
            }
        }
        Err(Fault::script(unknown_name("parameter", &name, [""; 0])))
    })?;
    let metatable = lua.create_table_from([("__metatable", "parameters")])?;
    metatable.raw_set("__index", helpers.get::<Value>(READ)?)?;
    function(lua, &metatable, "__iter", |_, host, shown: Value| {
        reveal(host, &shown)?;
        Ok((host.globals().raw_get::<Value>("next")?, shown))
    })?;
    lua.set_named_registry_value(WHILE_LOADING, metatable)?;
    let metatable = strict_metatable(lua, "parameter".to_owned())?;
    metatable.set_readonly(true);
    lua.set_named_registry_value(ONCE_LOADED, metatable)?;
    let metatable = lua.create_table()?;
    metatable.set_readonly(true);
    lua.set_named_registry_value(ONCE_GIVEN, metatable)?;
    function(lua, fx, "params", declare)
}

/// An empty table that notes each read.
fn new_table(lua: &Lua) -> Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.named_registry_value(WHILE_LOADING)?))?;
    table.set_readonly(true);
    Ok(table)
}

pub fn given_parameters(lua: &Lua, values: Vec<(String, effect::Value)>) -> Result<GivenParameters> {
    Ok(GivenParameters { table: new_table(lua)?, values, read: Some(Default::default()) })
}

fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<Table> {
    require_loading("fx.params")?;
    reveal(host, &fields)?;
    let record = Record::unchecked(host, host.caller(lua), table("what fx.params is given", &fields)?);
    let (names, shown) = (record.fields_in_order(), new_table(lua)?);
    if record.table.pairs::<Value, Value>().count() > names.len() {
        return Err(Fault::script("each parameter needs a name, as in fx.params { speed = 8 }"));
    }
    let mut parameters = Vec::new();
    for name in names {
        check_limit("bytes in a parameter's name", name.len(), MAX_TEXT_BYTES)?;
        check_limit("parameters", parameters.len() + 1, MAX_PARAMETERS)?;
        parameters.push(record.require(&name, |name, value| read(lua, &record, name, value))?);
    }
    host.claim(parameters.iter().map(Parameter::bytes).sum())?;
    let loading = &mut *lock(&host.engine.loading);
    let Some(Parameters { settings, declared, is_lenient, .. }) = loading.last_mut() else {
        return Ok(shown);
    };
    for mut parameter in parameters {
        if declared.iter().any(|declared| declared.0.name == parameter.name) {
            return Err(Fault::script(format!("parameter '{}' is declared twice", parameter.name)));
        }
        check_limit("parameters", declared.len() + 1, MAX_PARAMETERS)?;
        for setting in settings.iter().filter(|setting| setting.name == parameter.name) {
            match (&setting.over_default, parameter.accept(&setting.value)) {
                (None, Err(_)) if *is_lenient => {}
                (None, accepted) => parameter.value = accepted?,
                (Some(default), Ok(value)) if *default == parameter.default => parameter.value = value,
                _ => {}
            }
        }
        declared.push((parameter, shown.clone()));
    }
    Ok(shown)
}

/// Once the script has loaded: fills the tables in, and checks that every setting found its parameter.
pub fn finish_parameters(lua: &Lua, host: &Host) -> Result<()> {
    let parameters = &mut host.state().parameters;
    let must_apply = !parameters.is_lenient && parameters.given.is_none();
    for setting in std::mem::take(&mut parameters.settings) {
        if must_apply && setting.over_default.is_none() {
            parameters.find(&setting.name, FaultKind::Argument)?;
        }
    }
    for (parameter, table) in &parameters.declared {
        table.set_readonly(false);
        table.set_metatable(Some(lua.named_registry_value(ONCE_LOADED)?))?;
        set_frozen(table, &parameter.name, to_lua(lua, &parameter.value)?)?;
    }
    if let Some(GivenParameters { table, values, .. }) = &parameters.given {
        table.set_readonly(false);
        table.set_metatable(Some(lua.named_registry_value(ONCE_GIVEN)?))?;
        table.set_readonly(true);
        values.iter().try_for_each(|(name, value)| set_frozen(table, name, to_lua(lua, value)?))?;
    }
    host.note_change();
    Ok(())
}

pub fn set_parameter(lua: &Lua, host: &Host, name: &str, value: &effect::Value) -> Result<()> {
    let parameters = &mut host.state().parameters;
    host.note_change();
    if let Some(given) = &parameters.given {
        set_frozen(&given.table, name, to_lua(lua, value)?)?;
        if parameters.declared.iter().all(|declared| declared.0.name != name) {
            return Ok(());
        }
    }
    let (parameter, table) = parameters.find(name, FaultKind::Argument)?;
    parameter.value = parameter.accept(value)?;
    set_frozen(table, name, to_lua(lua, &parameter.value)?)
}
