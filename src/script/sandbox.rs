//! Makes the Lua state in which one script runs: no files, no processes, no network.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, ObjectLike, StdLib, Table, Value};
use rustc_hash::FxHashMap;

use super::api::{self, function, strict};
use super::declare;
use super::engine::Prelude;
use super::errors::fault_from;
use super::following;
use super::hints::left_out;
use super::host::Host;
use super::parts;
use super::programs::{Builtins, Compiler};
use super::raw::{self, with_running};
use super::source::{BUILT_IN, LuaFile};
use super::warnings;
use crate::assets::{MAX_SCRIPT_BYTES, plain_path};
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::limits::MIB;
use crate::lock::lock;
use crate::options::Message;

macro_rules! built_in_sources {
    ($($file:literal),*) => {
        LazyLock::new(|| {
            let parse = |name: &str, text: &str| LuaFile::new(Path::new(&format!("{BUILT_IN}{name}")), text.as_bytes()).map(Arc::new);
            [$(parse($file, include_str!(concat!("lua/", $file)))),*].into_iter().collect()
        })
    };
}

/// The prelude, then the library of behaviours, which is parsed once for the process.
static SOURCES: LazyLock<Result<Vec<Arc<LuaFile>>>> = built_in_sources!(
    "prelude.lua",
    "arguments.lua",
    "shape.lua",
    "force.lua",
    "follow.lua",
    "contact.lua",
    "interactions.lua",
    "collide.lua",
    "shell.lua",
    "collide_mesh.lua",
    "curve.lua",
    "look.lua",
    "sound.lua"
);

/// The library's tables of functions that make hooks.
const BEHAVIOURS: [&str; 3] = ["shape", "force", "collide"];
/// The longest line that `print` passes on.
const MAX_PRINTED: usize = 1 << 16;

pub(super) fn new_state(host: &Host) -> Result<(Lua, Compiler)> {
    let libraries = StdLib::MATH
        | StdLib::STRING
        | StdLib::TABLE
        | StdLib::BIT
        | StdLib::UTF8
        | StdLib::COROUTINE
        | StdLib::VECTOR
        | StdLib::BUFFER;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    let globals = lua.globals();
    globals.raw_remove("loadstring")?;
    host.realm.globals.get_or_init(|| globals.clone());

    let methods = raw::install_natives(&lua)?;
    let (advance, members) = raw::particle_functions(&lua)?;

    let helpers = helpers(&lua)?;
    helpers.set("advance", advance)?;
    api::install(&lua, &helpers, &members)?;
    declare::install(&lua, &globals.get("fx")?, &helpers)?;
    warnings::install(&lua, &helpers)?;
    following::install(&lua, &helpers)?;
    let builtins = Builtins::new(&lua, &methods, &members, &helpers)?;
    super::terrain::install(&lua, builtins.clone())?;
    let compiler = Compiler::new(builtins);
    parts::install(&lua, &globals.get("fx")?, &helpers, &compiler)?;

    let mut sources = SOURCES.clone()?.into_iter();
    let prelude: Table = host.load(&lua, sources.next().expect("the prelude is listed"))?.call(&helpers)?;
    host.engine
        .prelude
        .set(Prelude {
            protect: prelude.get("protect")?,
            each_particle: prelude.get("each_particle")?,
            begin_loading: prelude.get("begin_loading")?,
            end_loading: prelude.get("end_loading")?,
            new_globals: prelude.get("new_globals")?,
            own_libraries: prelude.get("own_libraries")?,
        })
        .ok();
    helpers.set("protect", &host.prelude().protect)?;
    for source in sources {
        host.load(&lua, source)?.call::<()>(&helpers)?;
    }
    let located: Function = prelude.get("located")?;
    let looks: Table = globals.get::<Table>("fx")?.get("look")?;
    for table in BEHAVIOURS.into_iter().map(|name| globals.get(name)).chain([Ok(looks.clone())]) {
        let table: Table = table?;
        for (name, make) in table.pairs::<Value, Function>().collect::<mlua::Result<Vec<_>>>()? {
            table.set(name, located.call::<Function>(make)?)?;
        }
    }
    for name in BEHAVIOURS.into_iter().chain(["quat", "noise", "random", "ease", "mesh", "flow"]) {
        if let Some(table) = globals.get::<Option<Table>>(name)? {
            strict(&lua, &table, format!("{name} function"))?;
        }
    }
    strict(&lua, &looks, "fx.look function".to_owned())?;
    lua.set_named_registry_value(api::CURVE, globals.get::<Function>("curve")?)?;
    note_makers(host, &globals, looks)?;
    globals.get::<Table>("fx")?.set_readonly(true);
    host.engine.libraries.set(prelude.call_function("keep_globals", ())?).ok();
    lua.set_memory_limit(host.options.limits.memory_mib.saturating_mul(MIB).clamp(1, isize::MAX as usize))?;
    Ok((lua, compiler))
}

fn note_makers(host: &Host, globals: &Table, looks: Table) -> mlua::Result<()> {
    let mut makers = FxHashMap::default();
    let mut note = |make: Function, name| makers.insert(make.to_pointer() as usize, (make, name));
    for name in ["over_life", "spawn"] {
        note(globals.get(name)?, name.to_owned());
    }
    let tables = BEHAVIOURS.into_iter().chain(["flow"]).map(|name| (name, globals.get::<Table>(name)));
    for (table, makers) in tables.chain([("fx.look", Ok(looks))]) {
        for pair in makers?.pairs::<String, Function>() {
            let (name, make) = pair?;
            note(make, format!("{table}.{name}"));
        }
    }
    host.engine.makers.set(makers).ok();
    Ok(())
}

/// The Rust halves of the functions in `lua/`.
fn helpers(lua: &Lua) -> mlua::Result<Table> {
    let helpers = lua.create_table()?;
    helpers.set("on_error", raw::error_handler(lua)?)?;
    function(lua, &helpers, "print", |_, host, text: LuaString| {
        let bytes = text.as_bytes();
        if host.is_trial {
            return Ok(());
        }
        (host.options.on_message)(Message::Print(
            String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_PRINTED)]).into_owned(),
        ));
        Ok(())
    })?;
    function(lua, &helpers, "shortest", |_, _, part: f32| Ok(part.to_string().parse::<f64>().ok()))?;
    function(lua, &helpers, "error_text", |lua, _, cause: Value| match cause {
        Value::Error(error) => Ok(Value::String(lua.create_string(Fault::from(*error).to_string())?)),
        // A line of Ennead's own Lua would mean nothing to the script.
        Value::String(text) if text.as_bytes().starts_with(BUILT_IN.as_bytes()) => {
            let text = text.to_string_lossy();
            Ok(Value::String(lua.create_string(text.split_once(": ").map_or(&*text, |(_, cause)| cause))?))
        }
        cause => Ok(cause),
    })?;
    function(lua, &helpers, "placed", |lua, host, cause: Value| {
        let fault = fault_from(host, &cause, with_running(|running| running.raised.take()).flatten());
        Ok(Value::Error(Box::new(host.caller(lua).blame(fault).into())))
    })?;
    function(lua, &helpers, "too_long", |_, _, name: String| -> Result<()> {
        let message = format!("{name} was given more than it could do within the time limit (--max-seconds)");
        Err(Fault::new(FaultKind::Limit, message))
    })?;
    function(lua, &helpers, "find", |lua, _, (text, part, start): (LuaString, LuaString, Option<f64>)| {
        let (text, part, start) = (text.as_bytes(), part.as_bytes(), start.unwrap_or(1.0));
        let skipped = if start < 0.0 { text.len() as f64 + start } else { start - 1.0 } as usize;
        Ok(match text.get(skipped..).and_then(|rest| memchr::memmem::find(rest, &part)) {
            Some(at) => (skipped + at + 1, skipped + at + part.len()).into_lua_multi(lua)?,
            None => Value::Nil.into_lua_multi(lua)?,
        })
    })?;
    function(lua, &helpers, "unknown_name", |_, _, (what, name, known): (String, String, Vec<String>)| {
        Ok(unknown_name(&what, &name, known))
    })?;
    function(lua, &helpers, "reveal", |_, host, value: Value| api::reveal(host, &value))?;
    function(lua, &helpers, "keep_previous", |_, host, ()| {
        host.realm.need(|needs| needs.previous = true);
        Ok(())
    })?;
    function(lua, &helpers, "allow_queries", |_, host, ()| {
        host.realm.need(|needs| needs.queries = true);
        Ok(())
    })?;
    function(lua, &helpers, "keep_start", |_, host, attribute: String| {
        host.realm.need(|needs| _ = needs.starts.insert(attribute));
        Ok(())
    })?;
    function(lua, &helpers, "find_module", |lua, host, name: Value| {
        let path = find_module(lua, host, &api::text("the name given to require", &name)?)?;
        let shown = path.display().to_string();
        lock(&host.realm.modules).insert(shown.clone(), path);
        Ok(shown)
    })?;
    function(lua, &helpers, "load_module", |lua, host, shown: String| {
        let path = lock(&host.realm.modules)[&shown].clone();
        host.load_file(lua, &path)
    })?;
    Ok(helpers)
}

fn find_module(lua: &Lua, host: &Host, name: &str) -> Result<PathBuf> {
    let bare = name.strip_suffix(".lua").or_else(|| name.strip_suffix(".luau")).unwrap_or(name);
    let base = if name.starts_with("./") || name.starts_with("../") {
        let caller = host.source_named(&host.caller(lua).file).map(|source| source.path.clone());
        let module = caller.filter(|path| path != host.files.main_path());
        module.map_or_else(|| host.files.resolve(bare), |module| module.with_file_name(bare))
    } else {
        host.files.resolve(bare.replace('.', "/").trim_start_matches('/'))
    };
    // One file reached by two routes must be one module.
    let base = plain_path(&base);
    let file = |extension| PathBuf::from([base.as_os_str(), OsStr::new(extension)].join(OsStr::new(".")));
    let candidates = [file("lua"), file("luau"), base.join("init.lua"), base.join("init.luau"), file("LUA")];
    if let Some(path) = host.files.first_readable(&candidates, MAX_SCRIPT_BYTES)? {
        return Ok(path.clone());
    }
    let missing = format!("cannot find module '{name}': there is no readable {}", candidates[0].display());
    Err(left_out(name).into_iter().fold(Fault::new(FaultKind::File, missing), Fault::noting))
}
