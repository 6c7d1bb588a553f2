//! Has `follow.lua` note the poses of moving colliders on each step, and carries them over a reload.

use mlua::{Function, IntoLuaMulti, Lua, ObjectLike, Table};

use super::api::{function, phase};
use super::host::Host;
use super::raw::{Access, Phase, with_running};
use super::state::ExportedPoses;
use crate::error::Result;
use crate::sim::{Scripts, Simulator, World};

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    function(lua, helpers, "follower", |_, host, new_follower: Function| {
        // A collider that a hook makes is gone by the next step.
        if phase() == Some(Phase::Hook) {
            return Ok(None);
        }
        let known = host.state().following.follower.clone();
        let follower: Table = known.map_or_else(|| new_follower.call(()), Ok)?;
        let following = &mut host.state().following;
        (following.follower, following.has_new) = (Some(follower.clone()), true);
        Ok(Some(follower))
    })?;
    // So that chance is not taken for movement.
    function(lua, helpers, "repeat_draws", |_, host, ()| {
        with_running(|running| *running.random = host.generator("", 0));
        Ok(())
    })
}

pub(super) fn step(
    host: &Host,
    (world, simulator): (&mut World, &mut Simulator),
    scripts: &mut dyn Scripts,
) -> Result<()> {
    let (follower, has_new, inherited) = {
        let following = &mut host.state().following;
        (following.follower.clone(), std::mem::take(&mut following.has_new), following.inherited.take())
    };
    let Some(follower) = follower else { return Ok(()) };
    let (start, now) = (world.clock.now().time, world.clock.next());
    let work = || {
        if has_new {
            let arguments = (now.dt, inherited.unwrap_or_default());
            call(host, (world, simulator, scripts), start, &follower.get("begin")?, arguments)?;
        }
        call(host, (world, simulator, scripts), now.time, &follower.get("step")?, now.dt)
    };
    host.timed(|costs| &mut costs.handlers, || host.enter(work))
}

fn call(
    host: &Host,
    (world, simulator, scripts): (&mut World, &mut Simulator, &mut dyn Scripts),
    time: f64,
    function: &Function,
    args: impl IntoLuaMulti,
) -> Result<()> {
    let random = &mut host.generator("", 0);
    let mut running = host.running(Phase::Hook, time, random, Access::World(world, simulator, scripts));
    host.call(&mut running, function, args).map(drop)
}

pub(super) fn inherit(host: &Host, old: &Host) {
    let (follower, unused) = {
        let following = &mut old.state().following;
        (following.follower.clone(), following.inherited.take())
    };
    // Should the old script be out of memory, its colliders only seem still for a step.
    let export = || old.enter(|| follower?.call_function::<ExportedPoses>("export", ()).ok());
    host.state().following.inherited = unused.or_else(export);
}
