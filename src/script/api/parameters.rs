//! `fx.params`. While the script loads, its table notes each read, because a change to such a
//! parameter needs a reload. Afterwards it is a plain table, which compiled hooks read like any other.

use mlua::{Function, Lua, Table, Value};

use super::curves::{curve_function, lasting_function};
use super::frozen::{reveal, set_frozen, to_lua};
use super::{
    MAX_TEXT_BYTES, Record, check_limit, function, only_names, parameter, require_loading, strict_metatable,
    table, text,
};
use crate::effect::{self, Declaration, Parameter};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::lock::lock;
use crate::script::host::Host;
use crate::script::state::{Declared, GivenParameters, Parameters};

const MAX_PARAMETERS: usize = 1024;
/// Every table of parameters has this one function as its `__index`, so that the compiler knows it.
const READ: &str = "read_parameter";
/// The metatables of those tables.
const WHILE_LOADING: &str = "parameters while loading";
const ONCE_LOADED: &str = "parameters once loaded";
const ONCE_GIVEN: &str = "given parameters, once loaded";

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, helpers, READ, |lua, host, (table, key): (Table, Value)| {
        let name = text("a parameter's name", &key)?;
        // A function's top level may read the parameters of the script around it.
        for parameters in lock(&host.engine.loading).iter_mut().rev() {
            if let Some(given) = parameters.given.as_mut().filter(|given| given.table == table) {
                let value = given.values.iter().find(|value| value.0 == name);
                given.read.iter_mut().for_each(|read| _ = read.insert(name.clone()));
                return value.map_or(Ok(Value::Nil), |(_, value)| to_lua(lua, value));
            } else if parameters.declared.iter().any(|declared| declared.table == table) {
                let declared = parameters.find(&name, FaultKind::Script)?;
                let curve = declared.read_while_loading().map(Value::Function);
                return curve.map_or_else(|| to_lua(lua, &declared.parameter.value), Ok);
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
    let unnamed = "each parameter needs a name, as in fx.params { speed = 8 }";
    let names = record.in_source_order(only_names(&record.table, "parameters", MAX_PARAMETERS, unnamed)?);
    let shown = new_table(lua)?;
    let file = host.source_named(&record.place.file);
    let file = file.as_ref().map_or(host.files.main_path(), |source| &source.path).into();
    let (declaration, mut parameters) = (Declaration { file, line: record.place.line }, Vec::new());
    for name in names {
        check_limit("bytes in a parameter's name", name.len(), MAX_TEXT_BYTES)?;

        parameters.push(
            record
                .require(&name, |name, value| parameter::read(lua, &record, (name, value), &declaration))?,
        );
    }
    host.claim(parameters.iter().map(Parameter::bytes).sum())?;
    let loading = &mut *lock(&host.engine.loading);
    let Some(Parameters { settings, declared, is_lenient, .. }) = loading.last_mut() else {
        return Ok(shown);
    };
    for mut parameter in parameters {
        if declared.iter().any(|declared| declared.parameter.name == parameter.name) {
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
        let lasting = match &parameter.value {
            effect::Value::Curve(curve) => {
                let first = curve_function(lua, curve)?;
                Some(lasting_function(
                    lua,
                    noting_calls(lua, first.clone(), &parameter.name, &shown)?,
                    first,
                )?)
            }
            _ => None,
        };
        declared.push(Declared { parameter, table: shown.clone(), lasting });
    }
    Ok(shown)
}

/// A curve that the top level calls, as a trail's `width` does, has gone into a declaration like any value.
fn noting_calls(lua: &Lua, curve: Function, name: &str, table: &Table) -> mlua::Result<Function> {
    let (name, table) = (name.to_owned(), table.clone());
    lua.create_function(move |_, t: Value| {
        Host::with_current(|host| {
            let loading = &mut *lock(&host.engine.loading);
            let all = loading.iter_mut().flat_map(|parameters| &mut parameters.declared);
            all.filter(|declared| declared.table == table && declared.parameter.name == name)
                .for_each(|declared| declared.parameter.read_at_load = true);
        });
        curve.call::<Value>(t)
    })
}

/// Has the script see the parameter's present value.
fn show(lua: &Lua, Declared { parameter, table, lasting }: &Declared) -> Result<()> {
    let value = to_lua(lua, &parameter.value)?;
    match lasting {
        Some((shown, replace)) => {
            replace.call::<()>(value)?;
            set_frozen(table, &parameter.name, shown)
        }
        None => set_frozen(table, &parameter.name, value),
    }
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
    for declared in &parameters.declared {
        declared.table.set_readonly(false);
        declared.table.set_metatable(Some(lua.named_registry_value(ONCE_LOADED)?))?;
        show(lua, declared)?;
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
        if parameters.declared.iter().all(|declared| declared.parameter.name != name) {
            return Ok(());
        }
    }
    let declared = parameters.find(name, FaultKind::Argument)?;
    declared.parameter.value = declared.parameter.accept(value)?;
    show(lua, declared)
}
