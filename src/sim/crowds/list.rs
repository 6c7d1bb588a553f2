//! All the crowds of an effect and its instances.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::crowd::{Crowd, Leftover, Member, Membership};
use super::likeness::{KeptPrograms, Programs};
use super::step::MOST_ALIVE;
use crate::kernel::Threads;
use crate::limits::{Budget, Deadline};
use crate::options::Options;
use crate::particles::Pool;
use crate::sim::emitter::state::EmitterState;
use crate::sim::passes::entry::{EntryState, FieldPrograms};

/// Fewer emitters than this with one outline gain nothing by sharing.
const LEAST_MEMBERS: usize = 8;
/// Emitters of one outline may yet all differ, as by a mesh of their own. Past this many crowds with fewer members than
/// that, they get no more: each takes memory, and every newcomer is held against each.
const MOST_SMALL_CROWDS: usize = 32;
/// Below this many members and particles, waking other threads costs more than it saves.
const WORTH_SHARING: usize = 8192;

pub(crate) struct Crowds {
    /// By number. A place that is `None` is used again.
    list: Vec<Option<Box<Crowd>>>,
    /// How many emitters have each outline.
    outline_counts: FxHashMap<u64, usize>,
    /// The same as the effect's, but for one thread: each crowd is one thread's work.
    options: Options,
    budget: Budget,
}

/// The members that the worlds have lent for one step.
pub(crate) struct LentMembers<'a> {
    members: Vec<Option<Member<'a>>>,
    /// Where each crowd's start.
    starts: Vec<usize>,
}

impl<'a> LentMembers<'a> {
    #[inline]
    pub(in crate::sim) fn add(&mut self, member: Member<'a>) {
        let at = self.starts[member.membership.crowd as usize] + usize::from(member.membership.owner);
        self.members[at] = Some(member);
    }
}

impl Crowds {
    pub(in crate::sim) fn new(options: &Options, budget: &Budget) -> Crowds {
        let options = Options { threads: Some(1), ..options.clone() };
        Crowds { list: Vec::new(), outline_counts: FxHashMap::default(), options, budget: budget.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(in crate::sim) fn enrol(&mut self, outline: u64) {
        *self.outline_counts.entry(outline).or_default() += 1;
    }

    pub(in crate::sim) fn withdraw(&mut self, outline: u64) {
        match self.outline_counts.get_mut(&outline) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.outline_counts.remove(&outline),
        }
    }

    /// Whether there are enough like it.
    pub(in crate::sim) fn has_enough_alike(&self, outline: u64) -> bool {
        self.options.sharing && self.outline_counts.get(&outline) >= Some(&LEAST_MEMBERS)
    }

    /// Moves an emitter's particles into a crowd, if it can be in one.
    pub(in crate::sim) fn join(
        &mut self,
        (emitter, outline): (&mut EmitterState, u64),
        programs: &mut Programs<'_>,
        fields: &mut FieldPrograms,
        deadline: &Deadline,
    ) -> Option<Membership> {
        let alive = Some(emitter.alive()).filter(|&alive| alive <= MOST_ALIVE)?;
        let admits = |crowd: &Option<Box<Crowd>>| {
            crowd.as_ref().is_some_and(|crowd| crowd.outline == outline && crowd.admits(emitter, programs))
        };
        let at = match self.list.iter().position(admits) {
            Some(at) => at,
            None if self.small_crowds(outline) >= MOST_SMALL_CROWDS => return None,
            None => {
                let (kept, surroundings) =
                    (KeptPrograms::of(emitter, programs)?, (&self.options, &self.budget, deadline));
                let crowd = Some(Box::new(Crowd::like(emitter, outline, kept, surroundings, fields)));
                let at = self.list.iter().position(Option::is_none).unwrap_or(self.list.len());
                self.list.resize_with(self.list.len().max(at + 1), || None);
                self.list[at] = crowd;
                at
            }
        };
        let owner = self.list[at].as_mut()?.join(emitter, programs, &self.budget);
        self.close_if_empty(at);
        Some(Membership { crowd: at as u32, owner: owner?, is_called_back: false, alive: alive as u32 })
    }

    fn small_crowds(&self, outline: u64) -> usize {
        self.list
            .iter()
            .flatten()
            .filter(|crowd| crowd.outline == outline && crowd.members < LEAST_MEMBERS)
            .count()
    }

    fn close_if_empty(&mut self, at: usize) {
        self.list[at].take_if(|crowd| crowd.members == 0);
        while self.list.pop_if(|crowd| crowd.is_none()).is_some() {}
    }

    fn of(&self, membership: Membership) -> &Crowd {
        self.list[membership.crowd as usize].as_ref().expect("a crowd lasts while it has members")
    }

    fn of_mut(&mut self, membership: Membership) -> &mut Crowd {
        self.list[membership.crowd as usize].as_mut().expect("a crowd lasts while it has members")
    }

    /// Says whether the member's programs are still its crowd's.
    pub(in crate::sim) fn read_inputs(
        &mut self,
        membership: Membership,
        emitter: &EmitterState,
        programs: &mut Programs<'_>,
    ) -> bool {
        self.of_mut(membership).read_inputs(membership.owner.into(), emitter, programs)
    }

    /// Gives an emitter its particles back, in pools that count against `budget`.
    pub(in crate::sim) fn leave(
        &mut self,
        membership: Membership,
        emitter: &mut EmitterState,
        budget: &Budget,
    ) {
        self.of_mut(membership).leave(membership.owner, emitter, budget);
        self.close_if_empty(membership.crowd as usize);
    }

    pub(in crate::sim) fn dismiss(&mut self, membership: Membership) {
        self.of_mut(membership).dismiss(membership.owner);
        self.close_if_empty(membership.crowd as usize);
    }

    pub(in crate::sim) fn take_leftover(&mut self, membership: Membership) -> Leftover {
        let mut own =
            self.of_mut(membership).leftovers.extract_if(.., |leftover| leftover.0 == membership.owner);
        own.next().map(|leftover| leftover.1).unwrap_or_default()
    }

    /// The shared pool of a member's kind, and its rows there.
    pub(in crate::sim) fn rows(&self, membership: Membership, kind: usize) -> (&Pool, Range<usize>) {
        self.of(membership).rows(membership.owner, kind)
    }

    /// What the entries of a member's crowd cost.
    pub(in crate::sim) fn entries(&self, membership: Membership) -> &[EntryState] {
        &self.of(membership).lead.entries
    }

    /// A list that every member must be added to before [`step`](Self::step).
    pub fn member_list<'a>(&mut self) -> LentMembers<'a> {
        let (mut starts, mut count) = (Vec::with_capacity(self.list.len() + 1), 0);
        for crowd in &mut self.list {
            starts.push(count);
            count += crowd.as_mut().map_or(0, |crowd| crowd.owners().count());
        }
        starts.push(count);
        LentMembers { members: std::iter::repeat_with(|| None).take(count).collect(), starts }
    }

    /// The particle limit leaves `room` for their births.
    pub(in crate::sim) fn step(
        &mut self,
        mut lent: LentMembers<'_>,
        room: u64,
        (deadline, is_timed): (&Deadline, bool),
        threads: &Threads,
    ) {
        let (mut rest, mut work, mut members, mut alive) = (&mut lent.members[..], Vec::new(), 0, 0);
        for (crowd, ends) in self.list.iter_mut().zip(lent.starts.windows(2)) {
            if let Some(crowd) = crowd {
                crowd.executor.deadline.clone_from(deadline);
                (members, alive) = (members + crowd.members, alive + crowd.alive());
                work.push((&mut **crowd, rest.split_off_mut(..ends[1] - ends[0]).unwrap_or_default()));
            }
        }
        let most_births = MOST_ALIVE.min(room / members.max(1) as u64);
        let step = |(crowd, members): (&mut Crowd, _)| crowd.step(members, most_births, is_timed);
        if members + alive < WORTH_SHARING {
            work.into_iter().for_each(step)
        } else {
            threads.for_each(work.into_iter(), step)
        }
    }
}
