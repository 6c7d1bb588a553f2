//! `fx.data`.

use std::collections::BTreeMap;

use mlua::{Lua, Value};

use super::{Record, as_number, list, table, text, wrong};
use crate::assets::{ColumnType, Contents, Data, DataOptions, Decimal, Header, Resources};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::MIB;
use crate::script::heap::{pace_collector, size_in_lua, to_lua};
use crate::script::host::Host;

pub(super) fn load(lua: &Lua, host: &Host, (path, options): (Value, Value)) -> Result<Value> {
    let path = host.files.resolve(text("the path given to fx.data", &path)?);
    let options = match options {
        Value::Nil => DataOptions::default(),
        given => read_options(&Record::new(host, host.caller(lua), "fx.data", &given, &DataOptions::NAMES)?)?,
    };
    // One file may be read in several ways.
    let key = (path.join(format!("{options:?}")), 0);
    if let Some((value, _)) = host.assets().data.get(&key.0) {
        return Ok(value.clone());
    }

    let threads = host.options.threads.or_else(|| std::thread::available_parallelism().ok().map(usize::from));
    let resources =
        Resources { budget: &host.budget, deadline: host.deadline(), threads: threads.unwrap_or(1) };
    let (data, is_reused) = host.files.decode(&key, |files| Data::load(files, &path, &options, resources))?;
    let name = path.display().to_string();
    let lease = is_reused.then(|| host.budget.lease(data.bytes(), &name)).transpose()?;

    let limit = host.options.limits.memory_mib.saturating_mul(MIB);
    check_room(lua, &data.contents, &name, limit)?;
    let value = to_lua(lua, &data.contents, host.deadline())?;
    pace_collector(lua, limit)?;
    data.warnings.iter().for_each(|warning| host.warn(|| Some(warning.clone())));
    let assets = &mut host.assets();
    assets.reused.extend(lease);
    assets.data.insert(key.0, (value.clone(), data));
    Ok(value)
}

/// Refuses records that cannot fit, before any is made.
fn check_room(lua: &Lua, contents: &Contents, name: &str, limit: usize) -> Result<()> {
    let Contents::Records(records) = contents else { return Ok(()) };
    let total = || lua.used_memory() + size_in_lua(records);
    if total() > limit {
        lua.gc_collect()?;
    }
    if total() <= limit {
        return Ok(());
    }
    let (count, total, limit) = (records.count, total().div_ceil(MIB), limit / MIB);
    let message = format!(
        "the {count} records of {name} would bring Lua's memory to {total} MiB, past the limit of {limit} MiB \
         (--max-memory); fewer fields take less, as with {{ columns = {{ {:?} }} }}",
        records.names[0]
    );
    Err(Fault::new(FaultKind::Limit, message))
}

fn read_options(given: &Record) -> Result<DataOptions> {
    Ok(DataOptions {
        columns: given.get("columns", columns)?,
        types: given.get("types", types)?.unwrap_or_default(),
        decimal: given.get("decimal", |name, value| match text(name, value).as_deref() {
            Ok(".") => Ok(Decimal::Point),
            Ok(",") => Ok(Decimal::Comma),
            _ => Err(wrong(name, "\".\" or \",\"", value)),
        })?,
        separator: given.get("separator", |name, value| match *text(name, value)?.as_bytes() {
            [mark] if !b"\"\r\n".contains(&mark) => Ok(mark),
            _ => Err(wrong(name, "one ASCII character, such as \";\"", value)),
        })?,
        header: given.get("header", |name, value| match (value, as_number(value)) {
            (Value::Boolean(false), _) => Ok(Header::Absent),
            (Value::Boolean(true), _) => Ok(Header::Line(1)),
            (_, Some(line)) if line >= 1.0 && line.fract() == 0.0 => Ok(Header::Line(line as usize)),
            _ => Err(wrong(name, "a line's number from 1, or false", value)),
        })?,
        encoding: given.get("encoding", |name, value| {
            encoding_rs::Encoding::for_label_no_replacement(text(name, value)?.as_bytes())
                .ok_or_else(|| wrong(name, "an encoding, such as \"windows-1252\" or \"shift_jis\"", value))
        })?,
    })
}

fn columns(name: &str, value: &Value) -> Result<Vec<String>> {
    match &list(name, value)?[..] {
        [] => Err(Fault::script("columns must list at least one name")),
        names => names.iter().map(|name| text("a column's name", name)).collect(),
    }
}

fn types(name: &str, value: &Value) -> Result<BTreeMap<String, ColumnType>> {
    let entry = |pair: mlua::Result<(Value, Value)>| {
        let (column, of_type) = pair?;
        let column = text("a column's name in types", &column)?;
        match text("", &of_type).as_deref() {
            Ok("number") => Ok((column, ColumnType::Number)),
            Ok("text") => Ok((column, ColumnType::Text)),
            _ => Err(wrong(&format!("the type of '{column}'"), "\"number\" or \"text\"", &of_type)),
        }
    };
    table(name, value)?.pairs().map(entry).collect()
}
