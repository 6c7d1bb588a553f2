//! Runs the script's functions for the simulation: compiled where they can be, else in Lua's loop.

use std::sync::Arc;

use mlua::{Function, Lua};

use super::compile::{Builtins, Compiler, Refusal};
use super::host::Host;
use super::state::Arguments;
use crate::effect::{EmitterSpec, ScriptId};
use crate::error::Result;
use crate::kernel::Inputs;
use crate::sim::{Call, Code, Controls, Scripts};

pub(super) struct Hooks {
    functions: Vec<Function>,
    arguments: Vec<Arguments>,
    /// `None` when every hook is to be interpreted.
    compiler: Option<Compiler>,
}

impl Hooks {
    pub fn new(lua: &Lua, host: &Host, builtins: Builtins, specs: &[Arc<EmitterSpec>]) -> Hooks {
        let declarations = std::mem::take(&mut host.state().declarations);
        let compiler =
            (!host.options.interpret).then(|| Compiler::new(lua, specs, builtins, &declarations.functions));
        Hooks { functions: declarations.functions, arguments: declarations.arguments, compiler }
    }

    /// Why a function is interpreted; `None` if it is compiled.
    pub fn refusal(&mut self, host: &Host, controls: &Controls, function: ScriptId) -> Option<Refusal> {
        match &mut self.compiler {
            Some(compiler) => compiler.refusal(host, controls, function),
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
        self.hooks.compiler.as_mut()?.compiled(self.host, controls, function, step)
    }

    fn prefetch(&self, function: ScriptId, inputs: bool) {
        self.hooks.compiler.as_ref().inspect(|compiler| compiler.prefetch(function, inputs));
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

    fn refused(&mut self, function: ScriptId, tag: u32, step: u64) {
        if let Some(compiler) = &mut self.hooks.compiler {
            compiler.refused(function, tag, step);
        }
    }

    fn arguments(&mut self, arguments: ScriptId, step: u64, controls: &mut Controls) -> Result<&[f64]> {
        self.hooks.arguments[arguments.0].present(self.host, step, controls)
    }
}
