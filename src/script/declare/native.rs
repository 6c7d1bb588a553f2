//! The hooks that stand for native loops: `flow.sphere` and `spawn`.

use mlua::{Lua, MetaMethod, UserData, UserDataFields, Value};

use crate::effect::{Body, Entry, Hook, ScriptId, Spawn, SpawnValues};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::particles::{AttributeType, Schema};
use crate::script::api::register;
use crate::script::api::{EmitterHandle, Record, amount, finite, text, wrong};
use crate::script::host::Host;
use crate::script::raw::{self, Access, Phase};
use crate::script::state::{Arguments, Check, PendingSpawn};
use crate::sim::{Controls, FLOW_ARGUMENTS};

impl Arguments {
    fn read(record: &Record<'_>, defaults: &[(&'static str, f64)], check: Check) -> Result<Arguments> {
        let mut arguments = Arguments {
            place: record.place.clone(),
            values: Vec::new(),
            functions: Vec::new(),
            check,
            step: None,
        };
        for (at, &(name, default)) in defaults.iter().enumerate() {
            let value = record.get(name, |_, value| match value {
                Value::Function(function) => {
                    arguments.functions.push((at, name, function.clone()));
                    Ok(default)
                }
                value => check(name, value),
            })?;
            arguments.values.push(value.unwrap_or(default));
        }
        Ok(arguments)
    }

    /// Their values in this step.
    pub fn present(&mut self, host: &Host, step: u64, controls: &mut Controls) -> Result<&[f64]> {
        if !self.functions.is_empty() && self.step != Some(step) {
            let (time, mut random) = (controls.now.time, host.generator("arguments", step));
            for (at, name, function) in &self.functions {
                let mut running = host.running(Phase::Hook, time, &mut random, Access::Controls(controls));
                let value = host.call(&mut running, function, ());
                self.values[*at] = value
                    .and_then(|value| (self.check)(name, &value))
                    .map_err(|fault| self.place.blame(fault))?;
            }
            self.step = Some(step);
        }
        Ok(&self.values)
    }
}

#[derive(Clone)]
pub(super) struct NativeHook {
    pub arguments: Arguments,
    /// For `spawn`, its `emitter` and `values`.
    pub spawn: Option<(Value, Value)>,
}

impl UserData for NativeHook {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "native hook");
    }
}

impl NativeHook {
    pub fn body(&self, host: &Host, schema: &mut Schema) -> Result<Body> {
        let state = &mut *host.state();
        let arguments = ScriptId(state.declarations.arguments.len());
        state.declarations.arguments.push(self.arguments.clone());
        if self.spawn.is_none() {
            return Ok(Body::SphereFlow(arguments));
        }
        if schema.all().len() + 2 > Schema::MAX_ATTRIBUTES {
            return Err(Fault::new(FaultKind::Limit, "the emitter has too many attributes and spawns"));
        }
        let owed = std::array::from_fn(|_| {
            let name =
                format!("owed births {}", schema.all().iter().filter(|attribute| attribute.hidden).count());
            schema.add(&name, AttributeType::Number, [0.0; 4], true)
        });
        // `resolve_spawns` fills in the emitter and the values.
        Ok(Body::Spawn(Spawn { emitter: 0, arguments, owed, values: SpawnValues::Fixed(Vec::new(), 0) }))
    }
}

pub(super) fn sphere_flow(lua: &Lua, host: &Host, fields: Value) -> Result<NativeHook> {
    let record =
        Record::options(lua, host, "flow.sphere", fields, &FLOW_ARGUMENTS.map(|argument| argument.0))?;
    Ok(NativeHook { arguments: Arguments::read(&record, &FLOW_ARGUMENTS, finite)?, spawn: None })
}

pub(super) fn spawn(lua: &Lua, host: &Host, fields: Value) -> Result<NativeHook> {
    let record = Record::new(
        host,
        host.caller(lua),
        "spawn",
        &fields,
        &["emitter", "rate", "per_distance", "values"],
    )?;
    let missing = || Fault::script("spawn needs an emitter: one declared earlier, or the name of any");
    let target = record.get("emitter", |_, value| Ok(value.clone()))?.ok_or_else(missing)?;
    let arguments = Arguments::read(&record, &[("rate", 0.0), ("per_distance", 0.0)], amount)?;
    Ok(NativeHook { arguments, spawn: Some((target, record.table.raw_get("values")?)) })
}

pub fn resolve_spawns(lua: &Lua, host: &Host) -> Result<()> {
    while let Some(pending) = { host.state().declarations.spawns.pop() } {
        let entry = host.state().declarations.emitters[pending.emitter].entries[pending.entry].clone();
        resolve(lua, host, &pending, &entry).map_err(|fault| entry.place.blame(fault))?;
    }
    Ok(())
}

fn resolve(lua: &Lua, host: &Host, pending: &PendingSpawn, entry: &Entry) -> Result<()> {
    let target = match &pending.target {
        Value::Function(function) => {
            let random = &mut host.generator("spawn", 0);
            host.call(&mut host.running(Phase::Hook, 0.0, random, Access::Declarations), function, ())?
        }
        target => target.clone(),
    };
    let function = pending.values.as_function().map(|function| register(lua, host, function, &entry.place));
    let emitters = &mut host.state().declarations.emitters;
    let target = match EmitterHandle::of(&target) {
        Some(handle) => handle?.0,
        None => {
            let name =
                text("", &target).map_err(|_| wrong("spawn's emitter", "an emitter or its name", &target))?;
            let names = emitters.iter().map(|spec| &spec.name);
            names
                .clone()
                .position(|other| *other == name)
                .ok_or_else(|| Fault::script(unknown_name("emitter", &name, names)))?
        }
    };
    let values = match function {
        Some((id, place)) => {
            let entries = &mut emitters[pending.emitter].entries;
            entries.push(Entry {
                hook: Hook::Values(target),
                place,
                body: Body::Function(id),
                ..entry.clone()
            });
            SpawnValues::Entry(entries.len() - 1)
        }
        None => {
            let given = raw::read_given(lua, &pending.values, &emitters[target])?;
            SpawnValues::Fixed(given.fields, given.kind)
        }
    };
    if let Body::Spawn(spawn) = &mut emitters[pending.emitter].entries[pending.entry].body {
        (spawn.emitter, spawn.values) = (target, values);
    }
    Ok(())
}
