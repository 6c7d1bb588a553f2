//! Emitters that share their pools, and how one joins and leaves.

use std::ops::Range;

use super::extents::Extents;
use super::likeness::{KeptPrograms, Programs, has_same_plan};
use crate::error::Fault;
use crate::limits::{Budget, Deadline};
use crate::options::Options;
use crate::particles::{Column, Pool};
use crate::sim::clock::{Clock, Now};
use crate::sim::controls::queue::{BirthRun, Queue};
use crate::sim::controls::state::Control;
use crate::sim::emitter::state::EmitterState;
use crate::sim::emitter::step::Buffers;
use crate::sim::passes::entry::FieldPrograms;
use crate::sim::passes::executor::Executor;
use crate::sim::passes::owners::Owners;
use crate::sim::stages::choice;

/// Within these, a crowd's columns stay in the cache from one pass to the next, and threads get even shares.
const MOST_MEMBERS: usize = 256;
const MOST_ROWS: usize = 16_384;

/// An emitter's place in a crowd.
#[derive(Clone, Copy)]
pub(crate) struct Membership {
    pub(super) crowd: u32,
    /// From 1, as in `Column::OWNER`.
    pub(super) owner: u16,
    /// The last step has left it something to do alone.
    pub(in crate::sim) is_called_back: bool,
    pub(in crate::sim) alive: u32,
}

/// What a crowd's step leaves to one of its members.
#[derive(Default)]
pub(crate) struct Leftover {
    /// More births than it may have in the crowd.
    pub births: Option<(Vec<BirthRun>, Queue)>,
    /// The kind of its first particle whose position was lost, and a copy of that.
    pub lost: Option<(usize, Pool)>,
    pub fault: Option<Fault>,
}

/// A member, as its world lends it for one step.
pub(crate) struct Member<'a> {
    pub emitter: &'a mut EmitterState,
    pub control: &'a mut Control,
    pub membership: &'a mut Membership,
    pub now: Now,
    pub closes_at: f64,
    pub is_stopped: bool,
}

pub(super) struct Crowd {
    pub outline: u64,
    /// It stands for them all: it has the shared pools, and the plans that take those through a step.
    pub lead: EmitterState,
    /// For each kind.
    pub extents: Vec<Extents>,
    pub programs: KeptPrograms,
    pub executor: Executor,
    pub buffers: Buffers,
    pub queue: Queue,
    pub leftovers: Vec<(u16, Leftover)>,
    free_owners: Vec<u16>,
    pub members: usize,
}

impl Crowd {
    pub fn like(
        emitter: &EmitterState,
        outline: u64,
        programs: KeptPrograms,
        (options, budget, deadline): (&Options, &Budget, &Deadline),
        fields: &mut FieldPrograms,
    ) -> Crowd {
        let mut executor =
            Executor::new(options, std::slice::from_ref(&emitter.spec), budget, deadline.clone());
        let clock = Clock::new(1.0, 0.0);
        let mut lead = EmitterState::new(0, &executor.controls.emitters[0], clock, budget, fields);
        lead.needs = emitter.needs.clone();
        for kind in &mut lead.kinds {
            kind.pool = Pool::new(emitter.spec.schema.defaults(), None, budget);
        }
        executor.owners = Some(Owners::new(programs.numbers()));
        Crowd {
            outline,
            extents: lead.kinds.iter().map(|_| Extents::default()).collect(),
            lead,
            programs,
            executor,
            buffers: Buffers::new(budget),
            queue: Queue::new(budget),
            leftovers: Vec::new(),
            free_owners: Vec::new(),
            members: 0,
        }
    }

    pub fn owners(&mut self) -> &mut Owners {
        self.executor.owners.as_mut().expect("a crowd's executor has its owners")
    }

    pub fn alive(&self) -> usize {
        self.extents.iter().map(Extents::alive).sum()
    }

    pub fn admits(&self, emitter: &EmitterState, programs: &mut Programs<'_>) -> bool {
        let fits = |at| programs.of(emitter, at).is_some_and(|code| self.programs.fits(at, code));
        self.members < MOST_MEMBERS
            && self.alive() < MOST_ROWS
            && has_same_plan(&self.lead, emitter)
            && (0..emitter.entries.len()).all(fits)
    }

    /// Takes note of a member's inputs, and says whether its programs are still the crowd's.
    pub fn read_inputs(&mut self, owner: usize, emitter: &EmitterState, programs: &mut Programs<'_>) -> bool {
        (0..emitter.entries.len()).all(|at| {
            let code = programs.of(emitter, at).filter(|&code| self.programs.fits(at, code));
            code.map(|(_, numbers, _)| self.owners().set_numbers(owner, at, numbers)).is_some()
        })
    }

    /// Takes the particles of one that it admits, and gives its number as their owner. Without the memory for
    /// that, nothing has changed.
    pub fn join(
        &mut self,
        emitter: &mut EmitterState,
        programs: &mut Programs<'_>,
        budget: &Budget,
    ) -> Option<u16> {
        let owner = self.free_owners.pop().unwrap_or(self.members as u16 + 1);
        let (at, now) = (usize::from(owner), programs.controls.now);
        let count = self.owners().count().max(at + 1);
        self.owners().resize(count, now);
        self.extents.iter_mut().for_each(|extents| extents.resize(count));
        self.members += 1;

        let mut kinds = emitter.kinds.iter_mut().zip(&mut self.lead.kinds).zip(&mut self.extents);
        let added = kinds.try_for_each(|((own, shared), extents)| {
            own.pool.set_all(Column::OWNER, owner.into());
            let added = extents.add(&mut shared.pool, &own.pool).map(drop);
            own.pool.set_all(Column::OWNER, 0);
            added
        });
        if added.is_err() || !self.read_inputs(at, emitter, programs) {
            self.dismiss(owner);
            return None;
        }
        let (spec, keeps_looks) = (&emitter.spec, self.executor.most_blended.is_some());
        self.owners().set_keys(at, spec.entries.iter().map(|entry| entry.key).chain([choice::key(spec)]));
        for kind in &mut emitter.kinds {
            kind.keeps_looks = keeps_looks;
            if kind.pool.bytes() > 0 || !kind.pool.is_empty() {
                kind.pool = Pool::new(spec.schema.defaults(), kind.capacity, budget);
            }
        }
        Some(owner)
    }

    /// Gives a member its particles back.
    pub fn leave(&mut self, owner: u16, emitter: &mut EmitterState, budget: &Budget) {
        for (kind, own) in emitter.kinds.iter_mut().enumerate() {
            let (pool, rows) = self.rows(owner, kind);
            own.before_births = rows.len();
            if !rows.is_empty() {
                own.pool = pool.part(rows, own.capacity, budget);
                own.pool.set_all(Column::OWNER, 0);
            }
        }
        self.dismiss(owner);
    }

    /// Drops a member and its particles.
    pub fn dismiss(&mut self, owner: u16) {
        for (extents, shared) in self.extents.iter_mut().zip(&mut self.lead.kinds) {
            extents.remove_owner(&mut shared.pool, owner.into());
        }
        self.leftovers.retain(|leftover| leftover.0 != owner);
        self.free_owners.push(owner);
        self.members -= 1;
    }

    pub fn rows(&self, owner: u16, kind: usize) -> (&Pool, Range<usize>) {
        (&self.lead.kinds[kind].pool, self.extents[kind].rows(owner.into()))
    }
}
