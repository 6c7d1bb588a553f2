//! The one way in which Rust calls Lua, and the faults that come of it.

use std::sync::atomic::Ordering::Relaxed;

use mlua::{Function, IntoLuaMulti, Value};
use rand::rngs::Xoshiro256PlusPlus;

use super::host::Host;
use super::raw::{Access, Cursor, Phase, Running, require_running};
use super::{errors, hints};
use crate::effect::Place;
use crate::error::{Fault, Result};
use crate::sim::Call;

/// One within another. Each takes about 10 KB of the thread's stack, and Luau's own limit lets them take more than
/// some threads have.
const MAX_CALLBACKS: usize = 16;

impl Host {
    /// Interprets `function` for each of the call's particles.
    pub fn call_for_each(
        &self,
        function: &Function,
        call: Call<'_>,
        time: f64,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<()> {
        let needs = self.realm.needs();
        let mut running =
            self.running(Phase::Hook, time, random, Access::Particle(Cursor::new(call, &needs)));
        self.call(&mut running, &self.prelude().each_particle, function).map(drop)
    }

    /// Calls a Lua function, and gives its first result.
    pub fn call(
        &self,
        running: &mut Running<'_>,
        function: &Function,
        args: impl IntoLuaMulti,
    ) -> Result<Value> {
        let outcome = running.during(|| self.prelude().protect.call((function, args)));
        self.conclude(running, outcome)
    }

    /// The same from a Rust function that Lua has called. A fault gets its line inside `function`.
    pub fn call_back(&self, function: &Function, args: impl IntoLuaMulti) -> Result<Value> {
        let depth = self.engine.callbacks.load(Relaxed);
        if depth == MAX_CALLBACKS {
            return Err(errors::stack_overflow());
        }
        self.engine.callbacks.store(depth + 1, Relaxed);
        let outcome = self.prelude().protect.call((function, args));
        self.engine.callbacks.store(depth, Relaxed);
        require_running(|running| self.conclude(running, outcome))?
    }

    /// Makes sense of what `protect` returned.
    pub fn conclude(&self, running: &mut Running<'_>, outcome: mlua::Result<(bool, Value)>) -> Result<Value> {
        self.note_change();
        let cause = match outcome {
            Ok((true, value)) => return Ok(value),
            Ok((false, cause)) => cause,
            Err(error) => Value::Error(Box::new(error)),
        };
        let [place, caller] =
            std::mem::take(&mut running.failed_at).map(|at| at.map(|(chunk, line)| self.place(&chunk, line)));
        // A script that catches the time limit's error and raises another is still out of time.
        let fault = running
            .deadline
            .check()
            .err()
            .unwrap_or_else(|| errors::fault_from(self, &cause, running.raised.take()));
        let fault = place.iter().fold(fault, |fault, place| place.blame(fault));
        let is_there = |place: Place| fault.file() == Some(&place.file) && fault.line() == Some(place.line);
        match caller {
            Some(caller) if place.is_some_and(is_there) => Err(self.noting_caller(fault, &caller)),
            _ => Err(fault),
        }
    }

    /// A fault in a module's function is often the doing of the file that called it.
    fn noting_caller(&self, fault: Fault, Place { file, line }: &Place) -> Fault {
        let hint = self.missing_name(file, *line, fault.message()).map(|hint| format!(": {hint}"));
        errors::explain(self, fault).noting(format!("called from {file}:{line}{}", hint.unwrap_or_default()))
    }

    fn missing_name(&self, file: &str, line: u32, message: &str) -> Option<String> {
        hints::missing_name(&*self.source_named(file)?, self.realm.globals.get()?, line, message)
    }

    /// Completes a fault on its way out, with a file, the text of its line and any name that is missing.
    pub fn finish(&self, fault: Fault) -> Fault {
        let fault = errors::explain(self, fault).at(&self.files.main_path().display().to_string(), None);
        let Some((source, line)) = fault.file().and_then(|file| self.source_named(file)).zip(fault.line())
        else {
            return fault;
        };
        let fault = match self.missing_name(&source.name, line, fault.message()) {
            Some(hint) => fault.noting(hint),
            None => fault,
        };
        fault.with_source_line(source.line(line))
    }
}
