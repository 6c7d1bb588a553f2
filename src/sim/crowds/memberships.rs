//! Which of a world's emitters are in crowds.

use super::crowd::Membership;
use super::likeness::{Programs, outline};
use super::list::Crowds;
use crate::effect::Body;
use crate::limits::{Budget, Deadline};
use crate::sim::controls::state::Controls;
use crate::sim::emitter::state::EmitterState;
use crate::sim::passes::entry::FieldPrograms;
use crate::sim::scripts::Scripts;

/// An emitter that is alone tries again to join after this many steps.
const REVIEW_EVERY: u64 = 16;

pub(crate) struct Memberships {
    pub by_emitter: Vec<Option<Membership>>,
    pub count: usize,
    /// That of the script, when its members' inputs were read.
    revision: u64,
    next_review: u64,
    /// `None` for those that can never share.
    outlines: Vec<Option<u64>>,
}

/// What a review needs of the world and its surroundings.
pub(crate) struct Review<'a> {
    pub emitters: &'a mut [EmitterState],
    pub controls: &'a Controls,
    pub scripts: &'a mut dyn Scripts,
    pub crowds: &'a mut Crowds,
    pub fields: &'a mut FieldPrograms,
    pub budget: &'a Budget,
    pub deadline: &'a Deadline,
}

impl Memberships {
    pub fn new(emitters: &[EmitterState], crowds: &mut Crowds) -> Memberships {
        let mut outlines = Vec::from_iter(emitters.iter().map(|emitter| outline(&emitter.spec)));
        for entry in emitters.iter().flat_map(|emitter| &emitter.spec.entries) {
            if let Body::Spawn(spawn) = &entry.body {
                outlines[spawn.emitter] = None;
            }
        }
        outlines.iter().flatten().for_each(|&outline| crowds.enrol(outline));
        Memberships {
            by_emitter: vec![None; emitters.len()],
            count: 0,
            revision: 0,
            next_review: 0,
            outlines,
        }
    }

    /// For a world that is about to be dropped, with any particles that it has in crowds.
    pub fn withdraw(&mut self, crowds: &mut Crowds) {
        self.by_emitter.iter_mut().filter_map(Option::take).for_each(|membership| crowds.dismiss(membership));
        self.outlines.iter_mut().filter_map(Option::take).for_each(|outline| crowds.withdraw(outline));
        self.count = 0;
    }

    pub fn is_full(&self) -> bool {
        self.count == self.by_emitter.len()
    }

    /// Gives an emitter its particles back, and says whether it was in a crowd.
    pub fn recall(&mut self, emitter: &mut EmitterState, crowds: &mut Crowds, budget: &Budget) -> bool {
        let Some(membership) = self.by_emitter[emitter.index].take() else { return false };
        crowds.leave(membership, emitter, budget);
        self.count -= 1;
        true
    }

    pub fn recall_all(&mut self, emitters: &mut [EmitterState], crowds: &mut Crowds, budget: &Budget) {
        if self.count > 0 {
            emitters.iter_mut().for_each(|emitter| _ = self.recall(emitter, crowds, budget));
        }
    }

    /// Call it once the step's timelines and handlers have run. Unless the world `may_share`, all are recalled.
    pub fn review(&mut self, may_share: bool, review: Review<'_>) {
        let Review { emitters, controls, scripts, crowds, fields, budget, deadline } = review;
        let step = controls.now.step;
        let mut candidates = Vec::new();
        if !self.is_full() && step >= self.next_review {
            self.next_review = step + REVIEW_EVERY;
            let alone = (0..self.by_emitter.len()).filter(|&at| self.by_emitter[at].is_none());
            let outlines = alone.filter_map(|at| Some((at, self.outlines[at]?)));
            candidates
                .extend(outlines.filter(|&(at, outline)| {
                    !emitters[at].needs.queries && crowds.has_enough_alike(outline)
                }));
        }
        if self.count == 0 && candidates.is_empty() {
            return;
        }
        let Some(revision) = may_share.then(|| scripts.quiet_revision(step, controls)).flatten() else {
            return self.recall_all(emitters, crowds, budget);
        };

        let programs = &mut Programs { scripts, controls, step };
        if std::mem::replace(&mut self.revision, revision) != revision && self.count > 0 {
            for emitter in emitters.iter_mut() {
                if self.by_emitter[emitter.index]
                    .is_some_and(|membership| !crowds.read_inputs(membership, emitter, programs))
                {
                    self.recall(emitter, crowds, budget);
                }
            }
        }
        // Births that are asked for are made alone, and so are those that a `clear` may have overtaken.
        let mut asked = Vec::from_iter(controls.timed.runs.iter().map(|run| run.emitter as usize));
        asked.sort_unstable();
        asked.dedup();
        asked.iter().for_each(|&at| _ = self.recall(&mut emitters[at], crowds, budget));
        for (at, outline) in candidates {
            let control = &controls.emitters[at];
            if asked.binary_search(&at).is_err() && control.last_clear.is_none() && control.turned_away == 0 {
                self.by_emitter[at] = crowds.join((&mut emitters[at], outline), programs, fields, deadline);
                self.count += usize::from(self.by_emitter[at].is_some());
            }
        }
    }
}
