//! Runs a script's top level, or the function of an effect, and gives what it declared.

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, Lua};

use super::host::Host;
use super::raw::{Access, Phase};
use super::state::Parameters;
use super::{api, declare};
use crate::effect::Description;
use crate::error::{Fault, Result};
use crate::lock::lock;

/// It sees `time` as `fx.time`. The host is [entered](Host::enter).
pub(super) fn run(
    lua: &Lua,
    host: &Host,
    (body, arguments): (&Function, impl IntoLuaMulti),
    parameters: Parameters,
    time: f64,
) -> Result<Description> {
    let has_begun: bool = host.prelude().begin_loading.call(host.globals())?;
    lock(&host.engine.loading).push(parameters);
    let random = &mut host.generator("top level", 0);
    let ran = host.call(&mut host.running(Phase::Load, time, random, Access::Declarations), body, arguments);
    host.state().parameters = lock(&host.engine.loading).pop().unwrap_or_default();
    let ended = if has_begun { host.prelude().end_loading.call(host.globals()) } else { Ok(()) };
    ran.and(Ok(ended?))?;
    api::finish_parameters(lua, host)?;
    declare::resolve_spawns(lua, host)?;

    let state = &mut *host.state();
    let emitters = std::mem::take(&mut state.declarations.emitters).into_iter().map(Arc::new).collect();
    state.scene.hz = host.options.hz.unwrap_or(state.scene.hz);
    state.scene.prewarm = host.options.lap.map_or(state.scene.prewarm, |_| 0.0);
    Ok(Description { scene: state.scene, emitters })
}

/// A file that declares nothing is more likely a module, or cut short, than an effect.
pub(super) fn require_contents(host: &Host, description: &Description) -> Result<()> {
    let state = host.state();
    let has_others = !state.objects.is_empty() || !state.grids.list.is_empty() || state.has_effects;
    if description.emitters.is_empty() && !has_others {
        let fault = Fault::script("the script declares no emitter or object; add fx.emitter { rate = 10 }");
        return Err(fault.at(&host.files.main_path().display().to_string(), Some(1)));
    }
    Ok(())
}
