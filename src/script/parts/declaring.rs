//! Runs the top level of an instance, as a script of its own in the Lua state of its player.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use mlua::Lua;

use crate::assets::Files;
use crate::effect::{Description, Setting};
use crate::error::{Fault, FaultKind, Result};
use crate::lock::lock;
use crate::script::api::{check_limit, given_parameters};
use crate::script::host::{Cue, Host};
use crate::script::pixels::ScriptPixels;
use crate::script::programs::Compiler;
use crate::script::state::{KindScope, Parameters};
use crate::script::template::{Body, EffectName, Lineage, Template, Trial};
use crate::script::{top_level, warnings};

/// Of one main script, or of one effect that a host has loaded.
const MAX_INSTANCES: usize = 20_000;
/// The most effects that an instance may lie within.
const MAX_DEPTH: usize = 8;
/// About what an instance takes outside Lua, before it declares anything.
const INSTANCE_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::script) enum Occasion {
    Trial,
    Play,
    /// It takes the place of a live one, whose parameters the script may no longer have.
    Again,
    /// The same, when what stands as its player is that live one.
    Itself,
}

fn require_room(outer: &Lineage, name: &EffectName) -> Result<()> {
    if outer.names().any(|outer| outer == name) {
        let what = match name {
            EffectName::Path(path) => path.display().to_string(),
            EffectName::Function { .. } => "this effect".to_owned(),
        };
        return Err(Fault::script(format!("{what} plays itself, which would never end")));
    }
    check_limit("effects within effects", outer.names().count(), MAX_DEPTH)
}

/// The effect in a file. The first time, it is run once on trial, so that its mistakes show before it is played.
pub(in crate::script) fn file_effect(
    lua: &Lua,
    player: &Host,
    compiler: &Compiler,
    path: &Path,
    files: impl FnOnce() -> Files,
) -> Result<Arc<Template>> {
    let name = EffectName::Path(path.to_owned());
    require_room(&player.lineage, &name)?;
    if let Some(known) = lock(&player.engine.file_effects).get(path) {
        return Ok(known.clone());
    }
    let body = Body::File { files: Arc::new(files()), trial: OnceLock::new() };
    let template = Arc::new(Template { name, body, is_checked: AtomicBool::new(false) });
    let cue = Cue { template: template.clone(), seed: player.options.seed, values: Vec::new() };
    let (trial, description) = declare(lua, player, compiler, &cue, 0.0, Occasion::Trial)?;
    top_level::require_contents(&trial, &description).map_err(|fault| trial.finish(fault))?;
    if let Body::File { trial: shown, .. } = &template.body {
        let is_named = |word| trial.user_sources().iter().any(|source| source.has_word(word));
        let has_modules = ["require", "package", "module", "_G", "getfenv"].into_iter().any(is_named);
        shown.get_or_init(|| Trial { parameters: trial.state().parameters.list(), has_modules });
    }
    lock(&player.engine.file_effects).insert(path.to_owned(), template.clone());
    Ok(template)
}

/// Its top level sees `time` as `fx.time`.
pub(in crate::script) fn declare(
    lua: &Lua,
    player: &Host,
    compiler: &Compiler,
    cue: &Cue,
    time: f64,
    occasion: Occasion,
) -> Result<(Host, Description)> {
    let (engine, template) = (&player.engine, &*cue.template);
    let outer =
        player.lineage.outer.as_ref().filter(|_| occasion == Occasion::Itself).unwrap_or(&player.lineage);
    require_room(outer, &template.name)?;
    if occasion == Occasion::Play && engine.instances.load(Relaxed) >= MAX_INSTANCES {
        let message = format!("too many instances at once: the limit is {MAX_INSTANCES}");
        return Err(Fault::new(FaultKind::Limit, message));
    }
    let realm = match &template.body {
        Body::Function { realm, .. } => realm.clone(),
        Body::File { files, trial } => {
            let realm = player.realm.beside(files.clone());
            let globals =
                player.prelude().new_globals.call(trial.get().is_none_or(|trial| trial.has_modules))?;
            realm.globals.get_or_init(|| globals);
            Arc::new(realm)
        }
    };
    let lineage = Lineage { name: template.name.clone(), outer: Some(outer.clone()) };
    let mut host = Host::new(engine, realm, lineage, cue.seed, player.deadline().clone());
    host.is_trial = player.is_trial || occasion == Occasion::Trial;
    if let Body::Function { kinds, .. } = &template.body {
        host.kinds = Arc::new(KindScope::within(kinds));
    }
    host.claim(INSTANCE_BYTES)?;
    let description = host.enter(|| {
        let description = run(lua, &host, cue, time, occasion)?;
        if !template.is_checked.load(Relaxed) {
            warnings::warn_of_mistakes(lua, &host, &description.emitters)?;
            ScriptPixels::new(compiler, &description.emitters).check(lua, &host, &description, time)?;
            template.is_checked.store(true, Relaxed);
        }
        Ok(description)
    });
    match description {
        Ok(description) => Ok((host, description)),
        // The script that named a file which cannot be read has the line for it.
        Err(fault) if Fault::file(&fault).is_none() && Fault::kind(&fault) == FaultKind::File => Err(fault),
        Err(fault) => Err(host.finish(fault)),
    }
}

fn run(lua: &Lua, host: &Host, cue: &Cue, time: f64, occasion: Occasion) -> Result<Description> {
    let setting = |(name, value): &(String, _)| Setting {
        name: name.clone(),
        value: Clone::clone(value),
        over_default: None,
    };
    let settings = cue.values.iter().map(setting).collect();
    match &cue.template.body {
        Body::File { files, .. } => {
            let parameters = Parameters {
                settings,
                is_lenient: matches!(occasion, Occasion::Again | Occasion::Itself),
                ..Parameters::default()
            };
            top_level::run(lua, host, (&host.load_file(lua, files.main_path())?, ()), parameters, time)
        }
        Body::Function { function, .. } => {
            let given = given_parameters(lua, cue.values.clone())?;
            let table = given.table.clone();
            let parameters = Parameters { settings, given: Some(given), ..Parameters::default() };
            top_level::run(lua, host, (function, table), parameters, time)
        }
    }
}
