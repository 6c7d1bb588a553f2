//! What a host does with the instances that it plays.

use std::sync::Arc;

use super::events::InstanceId;
use super::running::Runtime;
use crate::effect::{Steering, Value};
use crate::error::{Fault, FaultKind, Result};
use crate::script::{Command, Cue, LoadedScript, Script, Template, require_event_name};

impl Runtime {
    /// One whose main script is blank, and whose instances are numbered from `first`.
    pub fn hosted(blank: LoadedScript, first: u64) -> Runtime {
        let mut runtime = Runtime::start(blank);
        runtime.instances.host(first);
        runtime
    }

    /// `effect` is the host's number for the effect that `script` has loaded.
    pub fn play(
        &mut self,
        script: &mut Script,
        effect: u64,
        cue: Cue,
        steering: Steering,
    ) -> Result<InstanceId> {
        // Those that have been killed count against the limit until they are dropped.
        self.instances.sweep();
        let played = (script.declare(&cue, None, &script.new_deadline())?, cue, steering);
        Ok(self.instances.play(played, effect, &mut self.main, &mut self.simulator))
    }

    pub fn follow_effect(&mut self, effect: u64, script: &mut Script, template: &Arc<Template>) {
        self.instances.follow_effect(effect, (script, template), &mut self.main, &mut self.simulator);
    }

    /// Each live instance that the host has played, with the host's number for its effect.
    pub fn hosted_instances(&self) -> impl Iterator<Item = (InstanceId, u64)> {
        self.instances.hosted()
    }

    pub fn is_playing(&self, id: InstanceId) -> bool {
        self.instances.find_hosted(id).is_some()
    }

    fn find(&self, id: InstanceId) -> Result<usize> {
        let message =
            || format!("there is no instance {:#x}: it has finished, or is not of this stage", id.0);
        self.instances.find_hosted(id).ok_or_else(|| Fault::new(FaultKind::Argument, message()))
    }

    pub fn steer(&mut self, id: InstanceId, change: impl FnOnce(&mut Steering)) -> Result<()> {
        self.instances.steer(self.find(id)?, change)
    }

    pub fn command(&mut self, id: InstanceId, command: Command) -> Result<()> {
        let at = self.find(id)?;
        let command = match command {
            Command::Set(name, value) => {
                let value: Value = self.instances.accept(at, &name, value)?;
                Command::Set(name, value)
            }
            Command::Send(name, values) => {
                require_event_name(&name, FaultKind::Argument).map(|()| Command::Send(name, values))?
            }
            command => command,
        };
        self.instances.command(at, command, &mut self.simulator);
        Ok(())
    }

    /// Drops the instances that have been killed.
    pub fn sweep(&mut self) {
        self.instances.sweep();
    }
}
