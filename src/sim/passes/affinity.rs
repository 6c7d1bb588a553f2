//! Where an emitter runs: on the graphics device if the effect has one, unless something keeps it on the CPU.

use rustc_hash::FxHashMap;

use crate::device::Device;
use crate::effect::{Body, EmitterSpec, Entry, Place};
use crate::kernel::wgsl::{KeptTables, Pass};
use crate::sim::controls::state::Controls;
use crate::sim::scripts::Scripts;

/// An emitter with an interpreted hook is looked at again after this many steps.
const REVIEW_EVERY: u64 = 16;
/// Each bailout takes a pool home and back. An emitter stays there once it has had them in this many steps, each within
/// the second number of steps of the last.
const MOST_BAILING_STEPS: u32 = 4;
const BAILOUTS_FORGOTTEN_AFTER: u64 = 30;

/// Why an emitter is on the CPU, though the effect has a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Obstacle {
    pub reason: String,
    pub place: Place,
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.place.file, self.place.line, self.reason)
    }
}

#[derive(Default)]
pub(crate) struct Affinity {
    device: Option<Device>,
    obstacle: Option<Obstacle>,
    /// The step from which its hooks are to be looked at, if they are.
    review_due: Option<u64>,
    /// How many steps have had bailouts of late, and the last of them.
    bailing: (u32, u64),
    pub(super) tables: KeptTables,
}

/// For each program that has been looked at, why it cannot be a shader.
#[derive(Default)]
pub(crate) struct Verdicts(FxHashMap<u64, Option<String>>);

impl Affinity {
    pub(in crate::sim) fn on(device: &Device) -> Affinity {
        Affinity { device: Some(device.clone()), review_due: Some(0), ..Affinity::default() }
    }

    /// The device, if it runs there.
    #[inline]
    pub fn device(&self) -> Option<&Device> {
        self.device.as_ref().filter(|_| self.obstacle.is_none())
    }

    pub fn obstacle(&self) -> Option<&Obstacle> {
        self.obstacle.as_ref()
    }

    /// Has it run on the CPU until the next load.
    pub(in crate::sim) fn leave(&mut self, reason: String, place: &Place) {
        (self.obstacle, self.review_due) = (Some(Obstacle { reason, place: place.clone() }), None);
        self.tables = KeptTables::default();
    }

    /// Has it run on the CPU for as long as that entry is interpreted.
    pub(super) fn make_way_for(&mut self, entry: &Entry, step: u64) {
        if self.device().is_some() {
            self.leave(format!("its {} hook is interpreted", entry.hook.name()), &entry.place);
            self.review_due = Some(step + REVIEW_EVERY);
        }
    }

    pub(super) fn note_bailout(&mut self, step: u64, place: &Place) {
        let (steps, last) = self.bailing;
        self.bailing =
            (if step - last > BAILOUTS_FORGOTTEN_AFTER { 1 } else { steps + u32::from(step != last) }, step);
        if self.bailing.0 >= MOST_BAILING_STEPS {
            self.leave(
                "a hook keeps handing particles to the interpreter, as `print` does".to_owned(),
                place,
            );
        }
    }

    /// Looks for an obstacle among its hooks, those that have yet to run too.
    #[inline]
    pub(in crate::sim) fn review(
        &mut self,
        spec: &EmitterSpec,
        scripts: &mut dyn Scripts,
        controls: &Controls,
        verdicts: &mut Verdicts,
    ) {
        let step = controls.now.step;
        if self.review_due.take_if(|due| *due <= step).is_none() {
            return;
        }
        self.obstacle = None;
        for entry in &spec.entries {
            let Body::Function(function) = entry.body else { continue };
            let Some((code, _)) = scripts.compiled(function, step, controls) else {
                return self.make_way_for(entry, step);
            };
            let judge = || Pass::new(&code.program, |_| false).err().map(|cause| cause.to_string());
            if let Some(cause) = verdicts.0.entry(code.program.id).or_insert_with(judge) {
                return self.leave(
                    format!("its {} hook cannot be a shader: {cause}", entry.hook.name()),
                    &entry.place,
                );
            }
        }
    }
}
