//! `fx.effect`, and the handle that it returns.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use mlua::{Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::declaring::{Occasion, declare, file_effect};
use super::instances::{self, InstanceHandle, STEERING_FIELDS, forbid_in_hook, steer};
use crate::assets::plain_path;
use crate::effect::Steering;
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::script::api::{
    MAX_VALUES, Record, as_handle, check_limit, function, key_name, number_where, only_names,
    parameter_value, require_loading, reveal, table, text, wrong,
};
use crate::script::host::{Cue, Host, Played};
use crate::script::programs::Compiler;
use crate::script::raw::with_running;
use crate::script::state::{Order, Remote};
use crate::script::template::{Body, EffectName, Template};

const METHODS: &str = "effect methods";
const MAX_FUNCTION_EFFECTS: usize = 10_000;
const TEMPLATE_BYTES: usize = 256;

/// Its script keeps the effect. If Lua did, a function that names its own handle could never be collected.
struct EffectHandle(Weak<Template>);

impl UserData for EffectHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "effect");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| match key_name(&key).as_str() {
            "play" => lua.named_registry_value::<Table>(METHODS)?.raw_get::<Value>("play"),
            name => Err(Fault::script(unknown_name("effect method", name, ["play"])).into()),
        });
    }
}

fn effect(lua: &Lua, host: &Host, compiler: &Compiler, source: &Value) -> Result<EffectHandle> {
    require_loading("fx.effect")?;
    let template = match source {
        Value::String(_) => {
            let path = plain_path(&host.files.resolve(text("the path given to fx.effect", source)?));
            // Any other file would be quoted in its syntax error.
            if !path
                .extension()
                .is_some_and(|own| ["lua", "luau"].iter().any(|known| own.eq_ignore_ascii_case(known)))
            {
                return Err(wrong("the path given to fx.effect", "that of a .lua or .luau file", source));
            }
            file_effect(lua, host, compiler, &path, || host.files.for_part(&path))?
        }
        Value::Function(function) => {
            let effects = &mut *host.function_effects.borrow_mut();
            check_limit("effects made of functions", effects.len() + 1, MAX_FUNCTION_EFFECTS)?;
            host.claim(TEMPLATE_BYTES)?;
            let name = EffectName::Function { declarer: host.id, ordinal: effects.len() };
            let body = Body::Function {
                function: function.clone(),
                realm: host.realm.clone(),
                kinds: host.kinds.clone(),
            };
            effects.push(Arc::new(Template { name, body, is_checked: AtomicBool::new(false) }));
            effects[effects.len() - 1].clone()
        }
        _ => return Err(wrong("what fx.effect is given", "the path of a script, or a function", source)),
    };
    host.state().has_effects = true;
    Ok(EffectHandle(Arc::downgrade(&template)))
}

fn read_cue(lua: &Lua, record: &Record<'_>, template: Arc<Template>, seed: u64) -> Result<Cue> {
    let whole = |name: &str, value: &Value| {
        let is_seed = |seed: f64| seed.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(&seed);
        number_where(name, value, "a whole number from 0 to 2^53", is_seed)
    };
    let values = record.get("params", |name, value| {
        reveal(record.host, value)?;
        let given = record.nested(name, table(name, value)?);
        let unnamed = "each of params needs a name, as in params = { tint = \"#4f8\" }";
        let names = only_names(&given.table, "params", MAX_VALUES, unnamed)?;
        let read = |name: &str, value: &Value| {
            template.accept(name, parameter_value(lua, name, value)?, FaultKind::Script)
        };
        names.into_iter().map(|name| given.require(&name, read).map(|value| (name, value))).collect()
    })?;
    let seed = record.get("seed", whole)?.map_or(seed, |seed| seed as u64);
    Ok(Cue { template, seed, values: values.unwrap_or_default() })
}

fn play(
    lua: &Lua,
    host: &Host,
    compiler: &Compiler,
    (effect, fields): (Value, Value),
) -> Result<InstanceHandle> {
    let handle = as_handle::<EffectHandle>(&effect);
    let template =
        handle.ok_or_else(|| Fault::script("play is a method: write effect:play { ... }, with a colon"))?;
    let template = template
        .0
        .upgrade()
        .ok_or_else(|| Fault::script("the instance that declared this effect has finished"))?;
    forbid_in_hook("play")?;
    let known = [&STEERING_FIELDS[..], &["seed", "params"]].concat();
    let record = Record::options(lua, host, "play", fields, &known)?;
    let mut steering = Steering::NEUTRAL;
    for name in STEERING_FIELDS {
        steering = record.get(name, |name, value| steer(lua, steering, name, value))?.unwrap_or(steering);
    }

    let controls =
        with_running(|running| running.controls().map(|controls| (controls.moment, controls.is_stopped)));
    let (moment, is_stopped) =
        controls.flatten().map_or((None, false), |(moment, stopped)| (Some(moment), stopped));
    host.state().plays += 1;
    // The count starts again at a reload, and the moment does not.
    let key = host.key.with_name("instance").with(host.state().plays).with(moment.map_or(0, f64::to_bits));
    let (cue, remote) = (read_cue(lua, &record, template, key.0)?, Remote::new(steering));
    let handle = InstanceHandle { remote: remote.clone(), template: Arc::downgrade(&cue.template) };
    if is_stopped {
        remote.is_finished.store(true, Relaxed);
        return Ok(handle);
    }
    match declare(lua, host, compiler, &cue, 0.0, Occasion::Play) {
        Ok((instance, description)) => {
            host.played.borrow_mut().push(Played { host: instance, description, cue, remote, moment })
        }
        // A script that is running goes on past an instance's own mistake, and a load does not.
        Err(fault) if moment.is_some() && fault.file().is_some() && fault.kind() != FaultKind::Limit => {
            remote.is_finished.store(true, Relaxed);
            host.state().outbox.push(Order::Failure(fault))?;
        }
        Err(fault) => return Err(fault),
    }
    Ok(handle)
}

pub(in crate::script) fn install(
    lua: &Lua,
    fx: &Table,
    helpers: &Table,
    compiler: &Compiler,
) -> mlua::Result<()> {
    let (methods, for_effect, for_play) = (lua.create_table()?, compiler.clone(), compiler.clone());
    function(lua, fx, "effect", move |lua, host, source: Value| effect(lua, host, &for_effect, &source))?;
    function(lua, &methods, "play", move |lua, host, arguments| play(lua, host, &for_play, arguments))?;
    lua.set_named_registry_value(METHODS, methods)?;
    instances::install(lua, helpers)
}
