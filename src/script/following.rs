//! Has `follow.lua` note the poses of moving colliders on each step, and carries them over a reload.

use mlua::{Function, IntoLuaMulti, Lua, ObjectLike, Table};

use super::api::{function, phase};
use super::host::Host;
use super::raw::{Access, Phase, with_running};
use super::state::ExportedPoses;
use crate::error::Result;
use crate::sim::{Scripts, World};

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    function(lua, helpers, "note_followed", |_, host, follower: Table| {
        // A collider that a hook makes is gone by the next step.
        let lasts = phase() != Some(Phase::Hook);
        if lasts {
            let following = &mut host.state().following;
            (following.follower, following.has_new) = (Some(follower), true);
        }
        Ok(lasts)
    })?;
    // So that chance is not taken for movement.
    function(lua, helpers, "repeat_draws", |_, host, ()| {
        with_running(|running| *running.random = host.generator("", 0));
        Ok(())
    })
}

pub(super) fn step(host: &Host, world: &mut World, scripts: &mut dyn Scripts) -> Result<()> {
    let (follower, has_new, inherited) = {
        let following = &mut host.state().following;
        (following.follower.clone(), std::mem::take(&mut following.has_new), following.inherited.take())
    };
    let Some(follower) = follower else { return Ok(()) };
    let (start, now) = (world.clock.now().time, world.clock.next());
    let work = || {
        if has_new {
            call(
                host,
                world,
                scripts,
                start,
                &follower.get("begin")?,
                (now.dt, inherited.unwrap_or_default()),
            )?;
        }
        call(host, world, scripts, now.time, &follower.get("step")?, now.dt)
    };
    host.timed(|costs| &mut costs.handlers, || host.enter(work))
}

fn call(
    host: &Host,
    world: &mut World,
    scripts: &mut dyn Scripts,
    time: f64,
    function: &Function,
    args: impl IntoLuaMulti,
) -> Result<()> {
    let random = &mut host.generator("", 0);
    let mut running = host.running(Phase::Hook, time, random, Access::World(world, scripts));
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
