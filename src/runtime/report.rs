//! How each hook entry runs, for `check` and the viewer.

use std::sync::Arc;
use std::time::Duration;

use super::player::Player;
use crate::effect::{Body, EmitterSpec, Hook, PixelOwner};
use crate::script::{Script, pixel_uses};
use crate::sim::{Crowds, Obstacle, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Native,
    Compiled,
    Interpreted,
    /// A `pixel`.
    Shader,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Native => "native",
            Mode::Compiled | Mode::Shader => "compiled",
            Mode::Interpreted => "interpreted",
        }
    }
}

/// How one hook entry runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HookReport {
    pub emitter: String,
    /// `None` for the emitter's own hooks.
    pub kind: Option<String>,
    /// `select`, `init`, `target`, `process`, `complete`, `ease` or `pixel`.
    pub hook: &'static str,
    pub mode: Mode,
    pub is_on_gpu: bool,
    /// Why it is interpreted, and what to change.
    pub reason: Option<String>,
    pub file: String,
    /// The line that `reason` speaks of, or else where the entry is defined.
    pub line: u32,
    /// Its recent cost in nanoseconds for each particle, once it has run.
    /// Entries fused into one pass share its time by their size.
    pub ns_per_particle: Option<f64>,
    /// All the time that has been measured. Both costs include compiling it and reading its inputs.
    pub spent: Duration,
}

impl HookReport {
    /// What runs it.
    pub fn backend(&self, has_machine_code: bool) -> &'static str {
        match self.mode {
            Mode::Interpreted => "interpreter",
            _ if self.is_on_gpu => "gpu",
            _ if has_machine_code => "machine",
            _ => "tape",
        }
    }
}

/// Where the emitters of an effect that has a graphics device run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GpuReport {
    pub adapter: String,
    /// Each by its name, with what keeps it on the CPU. The instances of one effect have one between them.
    pub emitters: Vec<(String, Option<Obstacle>)>,
}

pub(super) fn of(Player { world, script, description, .. }: &mut Player, crowds: &Crowds) -> Vec<HookReport> {
    let mut reports = hooks(world, script, crowds);
    reports.extend(pixels(&description.emitters, script));
    reports
}

/// Every listed entry; a table's named fields are not code, and are left out.
fn hooks(world: &World, script: &mut Script, crowds: &Crowds) -> Vec<HookReport> {
    let mut reports = Vec::new();
    for (index, emitter) in world.emitters.iter().enumerate() {
        let states = emitter.entries.iter().zip(world.timed_entries(index, crowds));
        for (entry, (state, timed)) in emitter.spec.entries.iter().zip(states) {
            let (mode, refusal) = match entry.body {
                Body::Fields(_) => continue,
                Body::SphereFlow(_) | Body::Spawn(_) => (Mode::Native, None),
                Body::Function(function) => match script.refusal(world.controls(), function) {
                    None => (Mode::Compiled, None),
                    refusal => (Mode::Interpreted, refusal),
                },
            };
            let place = refusal.as_ref().and_then(|refusal| refusal.place.as_ref()).unwrap_or(&entry.place);
            reports.push(HookReport {
                emitter: emitter.spec.name.clone(),
                kind: entry.kind.map(|kind| emitter.spec.kinds[kind].name.clone()),
                hook: entry.hook.name(),
                mode,
                is_on_gpu: emitter.affinity.device().is_some(),
                file: place.file.to_string(),
                line: place.line,
                reason: refusal.map(|refusal| refusal.reason),
                ns_per_particle: timed.ns_per_particle(),
                spent: Duration::from_nanos(state.spent as u64),
            });
        }
    }
    reports
}

/// Each `pixel` once for each emitter or object that has it.
fn pixels(specs: &[Arc<EmitterSpec>], script: &Script) -> Vec<HookReport> {
    let objects = script.objects();
    let report = |(pixel, owner)| {
        let (name, kind) = match owner {
            PixelOwner::Kind { emitter, kind } => {
                let EmitterSpec { name, kinds, .. } = &*specs[emitter];
                let is_shared = kinds.iter().all(|kind| kind.look.pixels().any(|(_, own)| own == pixel));
                if is_shared && kind > 0 {
                    return None;
                }
                (name, (!is_shared).then(|| kinds[kind].name.clone()))
            }
            PixelOwner::Object(at) => (&objects[at].name, None),
        };
        let place = script.pixel_place(pixel);
        Some(HookReport {
            emitter: name.clone(),
            kind,
            hook: Hook::Pixel.name(),
            mode: Mode::Shader,
            is_on_gpu: true,
            reason: None,
            file: place.file.to_string(),
            line: place.line,
            ns_per_particle: None,
            spent: Duration::ZERO,
        })
    };
    pixel_uses(specs, &objects).into_iter().filter_map(report).collect()
}
