//! The inner workings of an [`Effect`]: beginning a run, and recording and replaying changes.

use crate::effect::{Parameter, Setting};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::time_awake;
use crate::live::effect::ROUNDING;
use crate::live::history::Change;
use crate::live::recipe::applicable;
use crate::live::{Effect, Monitor, Recipe};
use crate::runtime::{Input, LoadedScript, Runtime};

/// No machine steps faster, so a prewarm that would need to is refused without trying.
const MOST_STEPS_A_SECOND: f64 = 1e7;

impl Effect {
    pub(crate) fn start(recipe: Recipe, monitor: &Monitor) -> Result<Effect> {
        let recipe = recipe.restarted();
        Effect::begin(recipe.load_afresh(monitor)?, recipe, monitor)
    }

    /// Starts `script` at time 0 and runs its prewarm.
    pub(super) fn begin(script: LoadedScript, recipe: Recipe, monitor: &Monitor) -> Result<Effect> {
        let mut effect = Effect::around(Runtime::start(script), recipe, monitor.clone());
        effect.prewarm()?;
        effect.recipe.origin = effect.runtime.time();
        effect.replay_due_changes()?;
        Ok(effect)
    }

    pub(super) fn around(mut runtime: Runtime, mut recipe: Recipe, monitor: Monitor) -> Effect {
        let (scene, parameters) = (runtime.scene(), runtime.parameters());
        recipe.script_mode = scene.reload;
        recipe.first.reconcile(&parameters);
        recipe.present.reconcile(&parameters);
        recipe.present.inputs.retain(|input| runtime.input(input.clone()).is_ok());
        Effect {
            runtime,
            recipe,
            monitor,
            hz: scene.hz,
            owed: 0.0,
            fault: None,
            straight: true,
            saves: Default::default(),
        }
    }

    /// The prewarm is part of the load, so all its steps share one time limit.
    fn prewarm(&mut self) -> Result<()> {
        let (seconds, limit) = (self.runtime.scene().prewarm, self.recipe.options.limits.seconds);
        let (steps, began) = (self.steps_in(seconds), time_awake());
        for _ in 0..steps {
            if steps as f64 > limit * MOST_STEPS_A_SECOND
                || time_awake().saturating_sub(began).as_secs_f64() > limit
            {
                let message = format!(
                    "a prewarm of {seconds} s takes longer than the time limit of {limit} s (--max-seconds)"
                );
                return Err(Fault::new(FaultKind::Limit, message).at(&self.recipe.script_name(), None));
            }
            self.monitor.timed(|| self.runtime.step())?;
            self.runtime.forget_events();
        }
        Ok(())
    }

    /// The whole number of steps nearest to `seconds`.
    pub(crate) fn steps_in(&self, seconds: f64) -> u64 {
        (seconds * self.hz).round() as u64
    }

    /// The time since the end of the prewarm, in steps. A change of `hz` may have left it half way
    /// between two, and it must then round the same way at every step.
    pub(crate) fn steps(&self) -> u64 {
        self.steps_in(self.runtime.time() - self.recipe.origin + ROUNDING / self.hz)
    }

    pub(super) fn take_step(&mut self) -> Result<()> {
        self.monitor.timed(|| self.runtime.step())?;
        // Taking away the prewarm leaves crumbs, which a whole number of steps does not have.
        let (time, whole) = (self.runtime.time() - self.recipe.origin, self.steps() as f64 / self.hz);
        self.recipe.time = if (time - whole).abs() * self.hz < ROUNDING { whole } else { time };
        self.replay_due_changes()
    }

    /// Steps on to the step nearest `time`, if that is still ahead.
    pub(crate) fn run_to(&mut self, time: f64) -> Result<()> {
        let from = self.time();
        // A replayed parameter may change `hz` on the way.
        while self.steps() < self.steps_in(time) {
            self.monitor.set_progress(((self.time() - from) / (time - from)) as f32);
            self.step()?;
        }
        Ok(())
    }

    pub(crate) fn input(&mut self, input: Input) -> Result<()> {
        self.runtime.input(input.clone())?;
        self.recipe.present.note(&input);
        self.recipe.record(Change::Input(input));
        Ok(())
    }

    /// The script's parameters, with the values that the next step will see.
    pub(crate) fn described_parameters(&self) -> Vec<Parameter> {
        let mut parameters = self.runtime.parameters();
        for parameter in &mut parameters {
            let setting = self.recipe.present.settings.iter().find(|setting| setting.name == parameter.name);
            parameter.value = setting.map_or(&parameter.default, |setting| &setting.value).clone();
        }
        parameters
    }

    pub(super) fn replay_due_changes(&mut self) -> Result<()> {
        // Half a step of slack puts a change recorded at another `hz` on its nearest step.
        while let Some(change) = self.recipe.history.next_due(self.recipe.time + 0.5 / self.hz) {
            match change {
                // An edit may have taken away the emitter that this input names.
                Change::Input(input) if self.runtime.input(input.clone()).is_ok() => {
                    self.recipe.present.note(&input);
                }
                Change::Parameter { setting, reloaded_at } => self.replay_setting(&setting, reloaded_at)?,
                Change::Input(_) | Change::Nothing => {}
            }
        }
        Ok(())
    }

    fn replay_setting(&mut self, setting: &Setting, reloaded_at: Option<f64>) -> Result<()> {
        let parameters = self.described_parameters();
        let Some(setting) = applicable(setting, &parameters) else { return Ok(()) };
        let changed =
            |parameter: &&Parameter| parameter.name == setting.name && parameter.value != setting.value;
        let Some(parameter) = parameters.iter().find(changed) else { return Ok(()) };
        self.recipe.present.set(setting.clone());
        if parameter.read_at_load {
            let clock = reloaded_at.unwrap_or(self.recipe.clock());
            let script = self.recipe.load(clock, self.runtime.kept().into(), &self.monitor)?;
            self.swap(script);
            Ok(())
        } else {
            self.runtime.input(Input::Parameter { name: setting.name, value: setting.value })
        }
    }

    pub(super) fn swap(&mut self, script: LoadedScript) {
        self.runtime.swap(script);
        let scene = self.runtime.scene();
        (self.hz, self.recipe.script_mode) = (scene.hz, scene.reload);
        self.recipe.present.reconcile(&self.runtime.parameters());
    }

    /// Whether stepping on gives what a run from 0 to `time` would.
    pub(crate) fn can_step_to(&self, time: f64) -> bool {
        self.straight && self.fault.is_none() && self.steps_in(time) >= self.steps()
    }
}
