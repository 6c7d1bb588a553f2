//! One Lua state, with what must last exactly as long.

use std::sync::Arc;

use mlua::Lua;

use super::engine::Engine;
use super::host::Host;
use super::programs::Compiler;
use super::raw::Interrupter;
use super::realm::Realm;
use super::sandbox;
use super::template::{EffectName, Lineage};
use crate::assets::{Files, ReadPolicy};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Cancel, Deadline, HZ};
use crate::options::Options;

/// It lives while any script of it does.
pub(super) struct LuaState {
    pub lua: Lua,
    pub compiler: Compiler,
    _interrupter: Interrupter,
}

impl LuaState {
    /// With the host of its first script, which has that name.
    pub fn new(
        files: &Files,
        name: EffectName,
        options: &Options,
        cancel: &Cancel,
    ) -> Result<(Arc<LuaState>, Host)> {
        if options.hz.is_some_and(|hz| !HZ.contains(&hz)) {
            return Err(Fault::new(FaultKind::Argument, "hz must be from 1 to 10,000"));
        }
        let files = files.with_policy(ReadPolicy { allow: options.allow.clone(), confine: options.confine });
        let host = Host::new(
            &Arc::new(Engine::new(options, cancel)),
            Arc::new(Realm::new(Arc::new(files), Arc::default())),
            Lineage { name, outer: None },
            options.seed,
            Deadline::new(options.limits.seconds, cancel),
        );
        let (lua, compiler) = host.enter(|| sandbox::new_state(&host)).map_err(|fault| host.finish(fault))?;
        Ok((Arc::new(LuaState { _interrupter: Interrupter::new(&lua), lua, compiler }), host))
    }
}
