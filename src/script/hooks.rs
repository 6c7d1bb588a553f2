//! Runs the script's functions for the simulation: compiled where they can be, else in Lua's loop.

use std::sync::Arc;

use mlua::{Function, Lua};
use rand::rngs::Xoshiro256PlusPlus;

use super::compile::{Builtins, Compiler, Refusal};
use super::declare::Arguments;
use super::host::Host;
use super::raw::{Cursor, Phase, with_running};
use crate::effect::ScriptId;
use crate::error::Result;
use crate::kernel::Inputs;
use crate::sim::{Call, Code, Scripts};

pub(crate) struct Hooks {
    host: Arc<Host>,
    functions: Vec<Function>,
    arguments: Vec<Arguments>,
    /// `None` when every hook is to be interpreted.
    compiler: Option<Compiler>,
}

impl Hooks {
    pub(super) fn new(lua: &Lua, host: &Arc<Host>, builtins: Builtins) -> Hooks {
        let declarations = std::mem::take(&mut host.state().declarations);
        let compiler =
            (!host.options.interpret).then(|| Compiler::new(lua, host, builtins, &declarations.functions));
        Hooks {
            host: host.clone(),
            functions: declarations.functions,
            arguments: declarations.arguments,
            compiler,
        }
    }

    fn run(
        &self,
        function: &Function,
        call: Call<'_>,
        time: f64,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<()> {
        let needs = self.host.state().needs.clone();
        let mut running = self.host.running(Phase::Hook, time, random);
        running.cursor = Some(Cursor::new(call, &needs, &self.host.controls));
        self.host.call(&mut running, &self.host.prelude().each_particle, function).map(drop)
    }

    /// Runs an `each`, with the clock and the random numbers of whoever called it.
    pub(super) fn visit(&self, function: &Function, call: Call<'_>) -> Result<()> {
        let Some((time, mut random)) = with_running(|caller| (caller.time, caller.random.clone())) else {
            return Ok(());
        };
        let result = self.run(function, call, time, &mut random);
        with_running(|caller| *caller.random = random);
        result
    }

    /// Why a function is interpreted; `None` if it is compiled.
    pub fn refusal(&mut self, function: ScriptId) -> Option<Refusal> {
        match &mut self.compiler {
            Some(compiler) => compiler.refusal(function),
            None => Some(Refusal { reason: "compiling is turned off (--interpret)".to_owned(), place: None }),
        }
    }
}

impl Scripts for Hooks {
    fn compiled(&mut self, function: ScriptId, step: u64) -> Option<(&Arc<Code>, &Inputs)> {
        self.compiler.as_mut()?.compiled(function, step)
    }

    fn prefetch(&self, function: ScriptId, inputs: bool) {
        self.compiler.as_ref().inspect(|compiler| compiler.prefetch(function, inputs));
    }

    fn interpret(&mut self, function: ScriptId, call: Call<'_>) -> Result<()> {
        let time = call.now.time;
        self.run(&self.functions[function.0], call, time, &mut self.host.generator("", 0))
    }

    fn refused(&mut self, function: ScriptId, tag: u32, step: u64) {
        if let Some(compiler) = &mut self.compiler {
            compiler.refused(function, tag, step);
        }
    }

    fn arguments(&mut self, arguments: ScriptId, step: u64) -> Result<&[f64]> {
        self.arguments[arguments.0].present(&self.host, step)
    }
}
