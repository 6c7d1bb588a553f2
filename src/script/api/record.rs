//! Reads a script's tables, and finds where each field was written.

use std::collections::BTreeSet;

use mlua::{Lua, Table, Value};

use super::{POSE_FIELDS, describe, for_each_pair, key_name, names_in, reveal, set_pose, table};
use crate::effect::{Place, Pose};
use crate::error::{Fault, Result, unknown_name};
use crate::particles::BUILT_IN_NAMES;
use crate::script::host::Host;
use crate::script::source::LuaFile;
use crate::syntax::TableKeys;

/// A table of named fields, whose errors are placed at the line of the field at fault.
pub struct Record<'a> {
    pub host: &'a Host,
    pub table: Table,
    /// The call that was given the outermost table.
    pub place: Place,
    /// The table that holds this one, and its name or number there.
    outer: Option<(&'a Record<'a>, String)>,
    /// All its named fields, once they have been checked. Most that are asked for are absent, and Lua is slow to say so.
    listed: Option<Vec<(String, Value)>>,
}

impl<'a> Record<'a> {
    /// `what` is the function that takes the table, and `known` its fields.
    pub fn new(host: &'a Host, place: Place, what: &str, value: &Value, known: &[&str]) -> Result<Self> {
        reveal(host, value)?;
        Record::unchecked(host, place, table(format_args!("what {what} is given"), value)?)
            .checked(what, known)
            .map_err(|fault| {
                let holder =
                    what.split_once('.').and_then(|(holder, _)| host.globals().raw_get::<Value>(holder).ok());
                match holder.as_ref() == Some(value) {
                    true => Fault::script(format!("{what} is not a method: call it with a dot")),
                    false => fault,
                }
            })
    }

    /// The last argument of the function being called, which may be left out.
    pub fn options(lua: &Lua, host: &'a Host, what: &str, given: Value, known: &[&str]) -> Result<Self> {
        let given = if given.is_nil() { Value::Table(lua.create_table()?) } else { given };
        Record::new(host, host.caller(lua), what, &given, known)
    }

    /// A table that may have any fields.
    pub fn unchecked(host: &'a Host, place: Place, table: Table) -> Self {
        Record { host, table, place, outer: None, listed: None }
    }

    /// The table that this one has under `key`, with any fields.
    pub fn nested(&self, key: impl ToString, table: Table) -> Record<'_> {
        Record {
            outer: Some((self, key.to_string())),
            ..Record::unchecked(self.host, self.place.clone(), table)
        }
    }

    /// The table that this one has under `key`, which is a `what` with the `known` fields.
    pub fn inner(&self, key: impl ToString, what: &str, value: &Value, known: &[&str]) -> Result<Record<'_>> {
        reveal(self.host, value)?;
        self.nested(key, table(format_args!("what {what} is given"), value)?).checked(what, known)
    }

    fn checked(self, what: &str, known: &[&str]) -> Result<Self> {
        let mut listed = Vec::new();
        for_each_pair(&self.table, |key, value| {
            let name = key_name(&key);
            if !key.is_string() {
                return Err(Fault::script(format!(
                    "{what} takes only named fields, such as {}; {} has no name",
                    known[0],
                    describe(&value)
                )));
            } else if !known.contains(&name.as_str()) {
                let message = match known.contains(&"init") && BUILT_IN_NAMES.contains(&name.as_str()) {
                    true => format!(
                        "unknown {what} field '{name}'; it is a particle's, so write init = {{ {name} = ... }}"
                    ),
                    false => unknown_name(&format!("{what} field"), &name, known),
                };
                return Err(self.blame(&name, Fault::script(message)));
            }
            listed.push((name, value));
            Ok(())
        })?;
        Ok(self.with_only(listed))
    }

    /// For one whose named fields the caller has gone through.
    pub fn with_only(self, listed: Vec<(String, Value)>) -> Self {
        Record { listed: Some(listed), ..self }
    }

    fn constructors<'s>(&self, source: &'s LuaFile) -> Vec<&'s TableKeys> {
        let line = self.place.line;
        let field =
            self.outer.as_ref().and_then(|(outer, key)| outer.constructor(source)?.field(key, line, None));
        source.constructors(&names_in(&self.table), line, field)
    }

    /// Where the table is written, if there is no doubt.
    fn constructor<'s>(&self, source: &'s LuaFile) -> Option<&'s TableKeys> {
        <[_; 1]>::try_from(self.constructors(source)).ok().map(|[only]| only)
    }

    /// Puts the names of its fields in the order that they were written, where that can be found.
    pub fn in_source_order(&self, mut names: Vec<String>) -> Vec<String> {
        let source = (names.len() > 1).then(|| self.host.source_named(&self.place.file)).flatten();
        if let Some(written) = source.as_ref().and_then(|source| self.constructors(source).first().copied()) {
            // A name may be written twice, or have been nil.
            let mut left: BTreeSet<_> = std::mem::take(&mut names).into_iter().collect();
            names.extend(
                written.named.iter().chain(&written.assigned).filter_map(|field| left.take(&*field.key)),
            );
        }
        names
    }

    /// Places a fault at the field's line or, if there is no such field, at the table's.
    pub fn blame(&self, name: &str, fault: Fault) -> Fault {
        let source = self.host.source_named(&self.place.file);
        let written = source.as_ref().and_then(|source| self.constructor(source));
        let value = self.table.raw_get::<Value>(name).unwrap_or(Value::Nil);
        let number = value.as_number().or(value.as_integer().map(|whole| whole as f64));
        let line = written.and_then(|table| match table.field(name, self.place.line, number) {
            Some(field) => Some(field.line),
            None => value.is_nil().then_some(table.line),
        });
        match (line, &self.outer) {
            (Some(line), _) => fault.at(&self.place.file, Some(line)),
            (None, Some((outer, key))) => outer.blame(key, fault),
            (None, None) => self.place.blame(fault),
        }
    }

    pub fn get<T>(&self, name: &str, read: impl FnOnce(&str, &Value) -> Result<T>) -> Result<Option<T>> {
        let read = |value: &Value| read(name, value).map_err(|fault| self.blame(name, fault));
        match &self.listed {
            Some(listed) => listed.iter().find(|field| field.0 == name).map(|field| read(&field.1)),
            None => Some(&self.table.raw_get::<Value>(name)?).filter(|value| !value.is_nil()).map(read),
        }
        .transpose()
    }

    pub fn require<T>(&self, name: &str, read: impl FnOnce(&str, &Value) -> Result<T>) -> Result<T> {
        let missing = || self.blame(name, Fault::script(format!("the field '{name}' is missing")));
        self.get(name, read)?.ok_or_else(missing)
    }

    pub fn pose(&self, lua: &Lua) -> Result<Pose> {
        let mut pose = Pose::default();
        for name in POSE_FIELDS {
            self.get(name, |name, value| set_pose(lua, &mut pose, name, value))?;
        }
        Ok(pose)
    }
}
