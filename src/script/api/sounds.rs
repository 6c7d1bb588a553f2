//! `fx.audio`. A sound's methods are in `sound.lua`, so that hooks which call them compile like any Lua.

use std::path::Path;
use std::sync::{Arc, Mutex};

use mlua::{Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::assets::decoded;
use super::{Record, amount, as_handle, check_limit, flag, function, key_name, require_loading, text, wrong};
use crate::assets::{Analyser, Files, Sound, Spectrum, Track};
use crate::error::{Fault, Result, unknown_name};
use crate::lock::lock;
use crate::script::host::Host;
use crate::script::raw::{list_of_numbers, with_running};

const METHODS: &str = "sound methods";
const MEMBERS: [&str; 3] = ["duration", "level", "band"];
const MAX_SOUNDS: usize = 32;

pub struct SoundHandle {
    analyser: Analyser,
    /// The script that loaded it, whose clock it keeps in any other.
    owner: (u64, Arc<Mutex<f64>>),
    /// The last spectrum that was asked for, and its time.
    latest: Mutex<Option<(f64, Table)>>,
}

impl SoundHandle {
    /// For the script that is running, whose `fx.time` is `time`. Each time has a table of its own, which never changes.
    pub fn spectrum(&self, lua: &Lua, time: f64) -> mlua::Result<Table> {
        let time =
            if Host::with_current(|host| host.id == self.owner.0) { time } else { *lock(&self.owner.1) };
        if let Some((_, table)) = lock(&self.latest).as_ref().filter(|latest| latest.0 == time) {
            return Ok(table.clone());
        }
        let Spectrum { level, bins_per_hz, sums } = self.analyser.spectrum(time);
        let named = [("level", level), ("bins_per_hz", bins_per_hz), ("bins", sums.len() as f64 - 2.0)];
        let table = lua.create_table_from(named)?;
        table.raw_set("sums", list_of_numbers(lua, &sums)?)?;
        // It may lie where an earlier one did, of which a shader has a copy.
        Host::with_current(Host::note_change);
        *lock(&self.latest) = Some((time, table.clone()));
        Ok(table)
    }
}

impl UserData for SoundHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "sound");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| match key_name(&key).as_str() {
            "duration" => Ok(Value::Number(this.analyser.track().sound.duration())),
            name if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name),
            name => Err(Fault::script(unknown_name("sound field or method", name, MEMBERS)).into()),
        });
        methods.add_meta_function(MetaMethod::NewIndex, |_, _: (Value, Value, Value)| {
            Err::<(), _>(Fault::script("a sound is read-only").into())
        });
    }
}

fn load(lua: &Lua, host: &Host, (path, options): (Value, Value)) -> Result<SoundHandle> {
    require_loading("fx.audio")?;
    let path = text("the path given to fx.audio", &path)?;
    let record = Record::options(lua, host, "fx.audio", options, &["loop", "volume"])?;
    let loops = record.get("loop", flag)?.unwrap_or(false);
    let volume = record.get("volume", amount)?.unwrap_or(1.0).min(1e6) as f32;
    check_limit("sounds in one script", host.state().tracks.len() + 1, MAX_SOUNDS)?;
    let decode = |files: &Files, path: &Path| Sound::load(files, path, &host.budget, host.deadline());
    let track = Track { sound: decoded(host, (&path, 0), decode, Sound::bytes)?, loops, volume };
    host.state().tracks.push(track.clone());
    let now = with_running(|running| running.time).unwrap_or_default();
    let owner = (host.id, host.state().sound_clock.get_or_insert_with(|| Arc::new(Mutex::new(now))).clone());
    Ok(SoundHandle { analyser: Analyser::new(track), owner, latest: Mutex::default() })
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "audio", load)?;
    function(lua, helpers, "spectrum", |lua, _, sound: Value| {
        let handle = as_handle::<SoundHandle>(&sound);
        let handle = handle.ok_or_else(|| wrong("what comes before the colon", "a sound", &sound))?;
        Ok(handle.spectrum(lua, with_running(|running| running.time).unwrap_or_default())?)
    })?;
    let methods = lua.create_table()?;
    helpers.set("sound", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
