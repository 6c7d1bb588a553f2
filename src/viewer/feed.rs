//! Snapshots of the effect, made on its thread and handed to the window's.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::assets::{Files, Track};
use crate::effect::{Camera, Parameter, ReloadMode};
use crate::error::{Fault, FaultKind};
use crate::frame::Frame;
use crate::live::Effect;
use crate::live::session::Observer;
use crate::lock::lock;
use crate::runtime::{Counts, GpuReport, HookReport};
use crate::viewer::inspect::{Inspected, Selection};
use crate::viewer::mixing::Mix;

/// Costs that changed every frame could not be read.
const HOOKS_REFRESH: Duration = Duration::from_millis(500);
/// A picture that persists needs every step drawn. With fewer frames a second than this, it runs slow.
const LEAST_PERSISTING_RATE: f64 = 15.0;
const MOST_STROKES: usize = 32;

/// All that the window shows of one step.
#[derive(Default)]
pub(super) struct Snapshot {
    pub frame: Frame,
    /// How far through the step its sizes and colours were taken.
    pub fraction: f32,
    /// While the picture persists: each step since the last snapshot that was shown.
    pub strokes: Vec<Frame>,
    /// How many steps had been taken.
    pub step: u64,
    pub capture_time: Duration,
    pub hz: f64,
    pub hears_clicks: bool,
    pub declared_camera: Camera,
    pub script_mode: Option<ReloadMode>,
    pub parameters: Vec<Parameter>,
    /// Those of the load that declared the parameters.
    pub files: Option<Files>,
    pub tracks: Arc<[Track]>,
    pub emitters: Vec<EmitterRow>,
    /// What the frame leaves out.
    pub mix: Mix,
    pub hooks: Arc<[HookReport]>,
    pub gpu: Option<GpuReport>,
    pub inspected: Option<Inspected>,
}

pub(super) struct EmitterRow {
    pub name: String,
    /// How many instances' emitters it sums, or 0 for one of the main script.
    pub instances: usize,
    pub counts: Counts,
}

pub(super) struct Feed {
    exchange: Mutex<Exchange>,
    report: fn(&Fault),
}

#[derive(Default)]
pub(super) struct Exchange {
    /// The newest snapshot, and one to fill next: frames reuse their memory.
    ready: Option<Snapshot>,
    spare: Option<Snapshot>,
    strokes: Vec<Frame>,
    spare_strokes: Vec<Frame>,
    stepped_at: Option<Instant>,
    /// In slow motion: the step that is shown, and how far through it.
    pub slow_motion: Option<(u64, f32)>,
    hooks: Option<(Instant, Arc<[HookReport]>)>,
    pub selection: Selection,
    pub mix: Mix,
    pub has_reloaded: bool,
    /// An emitter whose particles the last reload could not change.
    pub left_unchanged: Option<String>,
}

impl Feed {
    pub fn new(report: fn(&Fault)) -> Self {
        Self { exchange: Mutex::default(), report }
    }

    pub fn exchange(&self) -> MutexGuard<'_, Exchange> {
        lock(&self.exchange)
    }

    /// Swaps `shown` for a newer snapshot if `is_due`, which is told the step of the one that waits.
    /// Returns whether it did.
    pub fn update(&self, shown: &mut Snapshot, is_due: impl FnOnce(Option<u64>) -> bool) -> bool {
        let mut exchange = self.exchange();
        let is_due = is_due(exchange.ready.as_ref().map(|ready| ready.step));
        let Some(ready) = exchange.ready.take_if(|_| is_due) else { return false };
        exchange.spare = Some(std::mem::replace(shown, ready));
        true
    }
}

/// The emitters of the main script, and then the sums of those with each name among the instances.
fn totals(effect: &Effect) -> Vec<EmitterRow> {
    let (mut rows, mut sums) = (Vec::new(), BTreeMap::<&str, (usize, Counts)>::new());
    for emitter in effect.emitters() {
        if emitter.instance().is_none() {
            rows.push(EmitterRow { name: emitter.name().into(), instances: 0, counts: emitter.counts() });
        } else {
            let (count, sum) = sums.entry(emitter.name()).or_default();
            (*count, *sum) = (*count + 1, sum.plus(emitter.counts()));
        }
    }
    rows.extend(sums.into_iter().map(|(name, (instances, counts))| EmitterRow {
        name: name.into(),
        instances,
        counts,
    }));
    rows
}

impl Observer for Feed {
    fn stepped(&self, effect: &Effect) -> bool {
        self.exchange().stepped_at = Some(Instant::now());
        if effect.runtime.scene().persist > 0.0 && effect.steps() > 0 {
            let mut stroke = self.exchange().spare_strokes.pop().unwrap_or_default();
            (stroke.threads, stroke.shares_device) = (effect.recipe.options.threads, true);
            let mix = self.exchange().mix.clone();
            stroke.capture(&[&effect.runtime], mix.selection(1.0));
            self.exchange().strokes.push(stroke);
        }
        true
    }

    fn is_keeping_up(&self, effect: &Effect) -> bool {
        let exchange = self.exchange();
        let waiting = exchange.strokes.len() + exchange.ready.as_ref().map_or(0, |ready| ready.strokes.len());
        waiting < ((effect.hz() / LEAST_PERSISTING_RATE) as usize).clamp(2, MOST_STROKES)
    }

    fn show(&self, effect: &mut Effect) {
        // The lock is not held while capturing, which can take as long as a step.
        let (spare, hooks, asked, stepped_at) = {
            let mut exchange = self.exchange();
            (exchange.spare.take(), exchange.hooks.take(), exchange.selection.clone(), exchange.stepped_at)
        };
        let is_playing = stepped_at.is_some_and(|at| at.elapsed() < HOOKS_REFRESH / 10);
        let hooks = hooks.filter(|(at, _)| is_playing && at.elapsed() < HOOKS_REFRESH);
        let hooks = hooks.unwrap_or_else(|| (Instant::now(), effect.runtime.hooks().into()));
        let began = Instant::now();
        let Snapshot { mut frame, strokes: spare_strokes, .. } = spare.unwrap_or_default();
        let slow_motion = self.exchange().slow_motion;
        let fraction =
            slow_motion.map_or(1.0, |(step, fraction)| if step == effect.steps() { fraction } else { 0.0 });
        (frame.threads, frame.shares_device, frame.is_surveyed) = (effect.recipe.options.threads, true, true);
        let mix = self.exchange().mix.clone();
        frame.capture(&[&effect.runtime], mix.selection(fraction));
        let (selection, scene) = (asked.resolve(effect, &mix), effect.runtime.scene());
        let mut snapshot = Snapshot {
            frame,
            fraction,
            strokes: Vec::new(),
            step: effect.steps(),
            capture_time: began.elapsed(),
            hz: scene.hz,
            hears_clicks: effect.runtime.hears_clicks(),
            declared_camera: effect.runtime.declared_camera(),
            script_mode: Some(scene.reload),
            parameters: effect.described_parameters(),
            files: Some(effect.recipe.files.clone()),
            tracks: effect.runtime.tracks().into(),
            emitters: totals(effect),
            mix,
            hooks: hooks.1.clone(),
            gpu: effect.runtime.gpu_report(),
            inspected: selection.inspect(effect),
        };

        let mut exchange = self.exchange();
        if exchange.selection == asked {
            exchange.selection = selection;
        }
        exchange.hooks = Some(hooks);
        snapshot.strokes.extend(exchange.ready.iter_mut().flat_map(|unshown| unshown.strokes.drain(..)));
        snapshot.strokes.append(&mut exchange.strokes);
        exchange.spare_strokes.extend(spare_strokes);
        exchange.spare_strokes.truncate(if scene.persist > 0.0 { MOST_STROKES } else { 0 });
        exchange.spare = exchange.ready.replace(snapshot).or(exchange.spare.take());
    }

    fn reloaded(&self) {
        let mut exchange = self.exchange();
        (exchange.has_reloaded, exchange.hooks) = (true, None);
    }

    fn left_unchanged(&self, emitter: &str) {
        self.exchange().left_unchanged = Some(emitter.into());
    }

    fn failed(&self, fault: &Fault) {
        // A wrong --set is reported once, on the way out.
        if fault.kind() != FaultKind::Argument {
            (self.report)(fault);
        }
    }
}
