//! The stages that a kind's particles pass through.

use std::iter::once;
use std::sync::Arc;

use glam::Vec3;

use super::context::Life;
use super::linked::LinkedPass;
use crate::effect::{Body, EmitterSpec, Hook};
use crate::math::ease::Ease;
use crate::particles::prefetch_all;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// By its index in the emitter's entries.
    Entry(u32),
    /// Works out where and when each newborn starts, and draws from `emit`'s ranges.
    Place,
    /// Settles each newborn's kind: by weight, or as `select` chose.
    Choose,
    /// Adds a share of the emitter's velocity to a newborn's.
    Inherit,
    Advance {
        /// A later stage needs the path that each particle took.
        has_spawn: bool,
    },
    /// With the emitter's ease and the kind's, where they are not functions.
    Tween([Option<Ease>; 2]),
    /// Brings particles back into the emitter's box.
    Wrap,
    /// Finds the particles whose position is lost and, if `legs_end`, those whose leg is over.
    Finish { legs_end: bool },
    /// Records how long ago the leg ended, before `complete` can change its lifetime.
    Overtime,
    /// Begins a new leg.
    Restart,
    /// Sets to zero what is about to become subnormal.
    Flush,
}

pub(crate) struct PlannedStage {
    pub stage: Stage,
    /// The pass that last began at this stage.
    pub linked: Option<Arc<LinkedPass>>,
}

impl PlannedStage {
    pub fn new(stage: Stage) -> PlannedStage {
        PlannedStage { stage, linked: None }
    }
}

/// A list of stages that is run as a whole. With `given`, `emit` supplied values to some newborns.
#[derive(Clone, Copy)]
pub(crate) enum Sequence {
    Step,
    /// The rest of the step of birth.
    FirstStep,
    /// `init`, then `target`.
    Birth {
        given: bool,
    },
    /// What comes before newborns have a kind. It is in the first kind's plan, and is empty if
    /// there is nothing to choose.
    Select {
        given: bool,
    },
    /// In place of `FirstStep`, for births at the step's end.
    Check,
    Complete,
    /// It is apart from `Target`, so that the leg begins even if that fails.
    Restart,
    Target,
    Flush,
}

const SEQUENCES: usize = 9;

impl Sequence {
    fn index(self) -> usize {
        match self {
            Sequence::Step => 0,
            Sequence::FirstStep => 1,
            Sequence::Birth { .. } => 2,
            Sequence::Select { .. } => 3,
            Sequence::Check => 4,
            Sequence::Complete => 5,
            Sequence::Restart => 6,
            Sequence::Target => 7,
            Sequence::Flush => 8,
        }
    }

    pub fn life(self) -> Life {
        match self {
            Sequence::Birth { given } | Sequence::Select { given } => Life::Birth { given },
            Sequence::FirstStep | Sequence::Check => Life::Newborn,
            _ => Life::Grown,
        }
    }
}

/// A kind's sequences, one after the other in memory.
pub(crate) struct Plan {
    stages: Vec<PlannedStage>,
    /// Where each sequence starts, and where the last ends.
    starts: [u32; SEQUENCES + 1],
}

impl Plan {
    pub fn new(spec: &EmitterSpec, kind: usize) -> Plan {
        let of = |hook: Hook, owner: Option<usize>| {
            let entries = spec.entries.iter().zip(0..);
            entries.filter(move |(entry, _)| entry.hook == hook && entry.kind == owner).map(|(_, at)| at)
        };
        let hook = |hook| of(hook, None).chain(of(hook, Some(kind))).map(Stage::Entry);
        let named_ease = |owner, ease| of(Hook::Ease, owner).next().is_none().then_some(ease);
        let eases = [named_ease(None, spec.ease), named_ease(Some(kind), spec.kinds[kind].ease)];
        let has = |name| hook(name).next().is_some();
        let has_spawn = hook(Hook::Process).any(|stage| {
            matches!(stage, Stage::Entry(at) if matches!(spec.entries[at as usize].body, Body::Spawn(_)))
        });
        let chooses = spec.kinds.len() > 1 || has(Hook::Select);
        // It follows `process`, so that colliders and `spawn` have the whole of a step's path.
        let wrap = (spec.wrap != Vec3::ZERO).then_some(Stage::Wrap);
        let step = |tweens: bool| {
            let tween = hook(Hook::Ease).chain([Stage::Tween(eases)]).filter(move |_| tweens);
            let moves = once(Stage::Advance { has_spawn }).chain(tween).chain(hook(Hook::Process));
            moves.chain(wrap).chain([Stage::Finish { legs_end: true }])
        };
        let init = hook(Hook::Init).chain((spec.inherit != 0.0).then_some(Stage::Inherit));
        let select = once(Stage::Place).chain(hook(Hook::Select)).chain([Stage::Choose]);

        let sequences: [&mut dyn Iterator<Item = Stage>; SEQUENCES] = [
            &mut step(true),
            // Grown particles may have targets from before a reload, but newborns cannot.
            &mut step(has(Hook::Target)),
            &mut once(Stage::Place).filter(|_| !chooses).chain(init).chain(hook(Hook::Target)).chain(wrap),
            &mut select.filter(|_| chooses && kind == 0),
            &mut once(Stage::Finish { legs_end: false }),
            &mut once(Stage::Overtime).filter(|_| has(Hook::Complete)).chain(hook(Hook::Complete)),
            &mut once(Stage::Restart),
            &mut hook(Hook::Target).chain(wrap),
            &mut once(Stage::Flush),
        ];
        let mut plan = Plan { stages: Vec::with_capacity(12 + 2 * spec.entries.len()), starts: [0; _] };
        for (at, sequence) in sequences.into_iter().enumerate() {
            plan.stages.extend(sequence.map(PlannedStage::new));
            plan.starts[at + 1] = plan.stages.len() as u32;
        }
        plan.stages.shrink_to_fit();
        plan
    }

    fn range(&self, sequence: Sequence) -> std::ops::Range<usize> {
        self.starts[sequence.index()] as usize..self.starts[sequence.index() + 1] as usize
    }

    pub fn has(&self, sequence: Sequence) -> bool {
        !self.range(sequence).is_empty()
    }

    pub fn stages(&mut self, sequence: Sequence) -> &mut [PlannedStage] {
        let range = self.range(sequence);
        &mut self.stages[range]
    }

    /// Asks for a sequence to be brought into the cache.
    pub fn prefetch(&self, sequence: Sequence) {
        prefetch_all(&self.stages[self.range(sequence)]);
    }
}
