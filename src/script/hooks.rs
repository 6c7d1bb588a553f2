//! Runs the script's functions for the simulation: compiled where they can be, else in Lua's loop.

use std::sync::Arc;

use mlua::{Function, Lua};

use super::host::Host;
use super::programs::{Compiler, Programs, Watch};
use super::state::Arguments;
use crate::compile::Refusal;
use crate::effect::{EmitterSpec, Place, ScriptId};
use crate::error::Result;
use crate::kernel::Inputs;
use crate::sim::{Call, Code, Controls, Scripts};

pub(super) struct Hooks {
    functions: Vec<Function>,
    arguments: Vec<Arguments>,
    /// `None` when every hook is to be interpreted.
    programs: Option<Programs>,
    /// Some of those arguments are functions.
    calls_lua: bool,
}

impl Hooks {
    pub fn new(lua: &Lua, host: &Host, compiler: &Compiler, specs: &[Arc<EmitterSpec>]) -> Hooks {
        let declarations = std::mem::take(&mut host.state().declarations);
        let programs =
            (!host.options.interpret).then(|| Programs::new(lua, specs, compiler, &declarations.functions));
        let calls_lua = declarations.arguments.iter().any(|arguments| !arguments.functions.is_empty());
        Hooks { functions: declarations.functions, arguments: declarations.arguments, programs, calls_lua }
    }

    /// One over all that the hooks read, if there is one.
    pub fn watch(&self, host: &Host) -> Option<Watch> {
        self.programs.as_ref()?.whole_watch(host).cloned()
    }

    /// Why a function is interpreted; `None` if it is compiled.
    pub fn refusal(&mut self, host: &Host, controls: &Controls, function: ScriptId) -> Option<Refusal> {
        match &mut self.programs {
            Some(programs) => programs.refusal(host, controls, function),
            None => Some(Refusal { reason: "compiling is turned off (--interpret)".to_owned(), place: None }),
        }
    }
}

/// The hooks, while their host is [entered](Host::enter).
pub(super) struct HookRunner<'a> {
    pub hooks: &'a mut Hooks,
    pub host: &'a Host,
}

impl Scripts for HookRunner<'_> {
    fn compiled(
        &mut self,
        function: ScriptId,
        step: u64,
        controls: &Controls,
    ) -> Option<(&Arc<Code>, &Inputs)> {
        self.hooks.programs.as_mut()?.compiled(self.host, controls, function, step)
    }

    fn quiet_revision(&mut self, step: u64, controls: &Controls) -> Option<u64> {
        let programs = self.hooks.programs.as_mut().filter(|_| !self.hooks.calls_lua)?;
        programs.quiet_revision(self.host, controls, step)
    }

    fn heap_revision(&self) -> u64 {
        self.host.changes()
    }

    fn prefetch(&self, function: ScriptId, inputs: bool) {
        self.hooks.programs.as_ref().inspect(|programs| programs.prefetch(self.host, function, inputs));
    }

    fn interpret(&mut self, function: ScriptId, call: Call<'_>) -> Result<()> {
        let time = call.now.time;
        self.host.call_for_each(
            &self.hooks.functions[function.0],
            call,
            time,
            &mut self.host.generator("", 0),
        )
    }

    fn bailed_out(&mut self, function: ScriptId, tags: &[u32], rows: usize, step: u64) -> bool {
        self.hooks.programs.as_mut().is_some_and(|programs| programs.bailed_out(function, tags, rows, step))
    }

    fn place_of(&self, function: ScriptId, tag: u32) -> Option<Place> {
        self.hooks.programs.as_ref()?.place_of(function, tag)
    }

    fn arguments(&mut self, arguments: ScriptId, step: u64, controls: &mut Controls) -> Result<&[f64]> {
        self.hooks.arguments[arguments.0].present(self.host, step, controls)
    }
}
