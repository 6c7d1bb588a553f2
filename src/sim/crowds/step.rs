//! Takes a crowd through a step. The passes are those of an emitter alone, and so is each member's schedule. What is
//! here is the counting, which goes by owner.

use super::crowd::{Crowd, Leftover, Member};
use super::extents::Extents;
use crate::error::Result;
use crate::particles::{Column, Pool, prefetch_all};
use crate::sim::births::staging::Unstaged;
use crate::sim::controls::queue::{BirthRun, Queue};
use crate::sim::controls::travel;
use crate::sim::emitter::others::{Moment, Others};
use crate::sim::emitter::state::EmitterState;
use crate::sim::emitter::step::StepContext;
use crate::sim::passes::due::Due;
use crate::sim::passes::executor::Executor;
use crate::sim::passes::plan::Sequence;
use crate::sim::stages::subnormals;

/// A member with more particles than this is quicker in pools of its own.
pub(crate) const MOST_ALIVE: u64 = 1024;

/// By owner. The first, and those that are not in use, are `None`.
pub(super) type Members<'a, 'b> = &'a mut [Option<Member<'b>>];

/// A crowd at work.
struct Work<'a, 'b> {
    members: Members<'a, 'b>,
    lead: &'a mut EmitterState,
    extents: &'a mut [Extents],
    executor: &'a mut Executor,
    queue: &'a mut Queue,
    leftovers: &'a mut Vec<(u16, Leftover)>,
}

impl Crowd {
    /// No member has more than `most_births` here.
    pub fn step(&mut self, members: Members<'_, '_>, most_births: u64, is_timed: bool) {
        let Some(now) = members.iter().flatten().map(|member| member.now).next() else { return };
        let (inherits, owners) = (self.lead.spec.inherit != 0.0, self.owners());
        (owners.clocks_differ, owners.steps_differ) = (false, false);
        for (owner, member) in
            members.iter().enumerate().filter_map(|(at, member)| Some((at, member.as_ref()?)))
        {
            owners.clocks[owner] = member.now;
            owners.clocks_differ |= (member.now.step, member.now.time) != (now.step, now.time);
            owners.steps_differ |= member.now.dt != now.dt;
            if inherits {
                let Member { control, now, .. } = member;
                let velocity = control.travel.velocity(control.pose.position, now.dt, false);
                owners.inherited[owner] = travel::inherited(&control.spec, &control.pose, velocity);
            }
        }

        let Crowd { lead, extents, programs, executor, buffers, queue, leftovers, .. } = self;
        let step = &mut StepContext {
            scripts: programs,
            now,
            ends: now,
            is_timed,
            lost: &mut None,
            buffers,
            others: &Others { earlier: &[], later: &[], moment: Moment::Between(now) },
        };
        let mut work = Work { members, lead, extents, executor, queue, leftovers };
        if let Err(fault) = work.advance(step).and_then(|()| work.give_births(most_births, step)) {
            let owners =
                Vec::from_iter((0..work.members.len()).filter(|&owner| work.members[owner].is_some()));
            owners.into_iter().for_each(|owner| work.leftover(owner).fault = Some(fault.clone()));
        }
        work.count();
    }
}

fn owner_of(pool: &Pool, row: usize) -> usize {
    pool.word(Column::OWNER, row) as usize
}

impl<'b> Work<'_, 'b> {
    #[inline]
    fn member(&mut self, owner: usize) -> &mut Member<'b> {
        self.members[owner].as_mut().expect("every owner is lent for the step")
    }

    fn leftover(&mut self, owner: usize) -> &mut Leftover {
        self.member(owner).membership.is_called_back = true;
        let at = self.leftovers.iter().position(|leftover| usize::from(leftover.0) == owner).unwrap_or_else(
            || {
                self.leftovers.push((owner as u16, Leftover::default()));
                self.leftovers.len() - 1
            },
        );
        &mut self.leftovers[at].1
    }

    fn with_pool(
        &mut self,
        kind: usize,
        work: impl FnOnce(&mut Self, &mut Pool) -> Result<()>,
    ) -> Result<()> {
        let mut pool = std::mem::take(&mut self.lead.kinds[kind].pool);
        let result = work(self, &mut pool);
        self.lead.kinds[kind].pool = pool;
        result
    }

    fn advance(&mut self, step: &mut StepContext<'_>) -> Result<()> {
        if self.executor.most_blended.is_some() {
            self.lead.keep_looks(usize::MAX)?;
        }
        (0..self.extents.len()).try_for_each(|kind| {
            self.with_pool(kind, |work, pool| {
                work.extents[kind].pack(pool)?;
                if work.extents[kind].alive() == 0 {
                    return Ok(());
                }
                let is_due = |member: &Member<'_>| member.now.step.is_multiple_of(subnormals::PERIOD);
                let owners =
                    (0..work.members.len()).filter(|&owner| work.members[owner].as_ref().is_some_and(is_due));
                subnormals::flush_rows(
                    &work.lead.spec.schema,
                    pool,
                    owners.map(|owner| work.extents[kind].rows(owner)),
                )?;
                work.lead.run(kind, Sequence::Step, pool, work.executor, step)?;
                work.settle(kind, pool, step)
            })
        })
    }

    /// Completes the particles that the executor has found due, and removes those that are not restarted.
    fn settle(&mut self, kind: usize, pool: &mut Pool, step: &mut StepContext<'_>) -> Result<()> {
        if self.executor.due.is_empty() {
            return Ok(());
        }
        let mut due = std::mem::take(&mut self.executor.due.list);
        if self.lead.kinds[kind].plan.has(Sequence::Complete) {
            let mut rows = std::mem::take(&mut step.buffers.due);
            rows.fill(&due);
            rows.all.subtract(&rows.lost)?;
            let restarted = self.lead.complete(kind, pool, &rows.all, &rows.killed, self.executor, step)?;
            let restarted = restarted.at_home();
            due.retain(|due| restarted.binary_search(&due.row).is_err());
            step.buffers.due = rows;
        }
        step.buffers.leaving.clear();
        for &Due { row, is_lost, .. } in &due {
            let owner = owner_of(pool, row as usize);
            step.buffers.leaving.push(row);
            if is_lost {
                self.member(owner).emitter.counts.removed += 1;
                let (rows, budget) = (row as usize..row as usize + 1, step.buffers.pools.budget());
                self.leftover(owner).lost.get_or_insert_with(|| (kind, pool.part(rows, None, budget)));
            } else {
                self.member(owner).emitter.counts.ended += 1;
            }
        }
        self.executor.due.list = due;
        pool.set_all(Column::KILLED, 0);
        self.extents[kind].remove(pool, &step.buffers.leaving)
    }

    fn give_births(&mut self, most: u64, step: &mut StepContext<'_>) -> Result<()> {
        let mut runs = std::mem::take(&mut step.buffers.runs);
        self.schedule(&mut runs, most, step);
        let mut staged = step.buffers.pools.take();
        let born = self.stage(&runs, &mut staged).and_then(|()| self.sort_into_kinds(&mut staged, step));
        step.buffers.pools.put_back(staged);
        step.buffers.runs = runs;
        born
    }

    /// Lists the members' births. Each run has its owner in place of an emitter.
    fn schedule(&mut self, runs: &mut Vec<BirthRun>, most: u64, step: &mut StepContext<'_>) {
        runs.clear();
        self.queue.clear();
        for owner in 0..self.members.len() {
            if let Some(Some(upcoming)) = self.members.get(owner + 6) {
                upcoming.emitter.prefetch_schedule();
                prefetch_all(std::slice::from_ref(&*upcoming.control));
            }
            if let Some(Some(upcoming)) = self.members.get(owner + 3) {
                upcoming.control.spec.prefetch_schedule();
            }
            let Some(Member { emitter, control, now, closes_at, is_stopped, .. }) = &mut self.members[owner]
            else {
                continue;
            };
            let (first, series) = (runs.len(), &mut step.buffers.series);
            emitter.list_series(control, *now, *closes_at, series);
            emitter.made_initial_births = true;
            if series.is_empty() || *is_stopped {
                continue;
            }
            emitter.merge_series(series, 0..0, self.queue, *now, runs, Some);
            if runs[first..].iter().fold(0, |total: u64, run| total.saturating_add(run.count)) > most {
                let queue =
                    Queue { sweeps: self.queue.sweeps.clone(), ..Queue::new(step.buffers.pools.budget()) };
                self.leftover(owner).births = Some((runs.split_off(first), queue));
            }
            runs[first..].iter_mut().for_each(|run| run.emitter = owner as u32);
        }
    }

    fn stage(&mut self, runs: &[BirthRun], staged: &mut Pool) -> Result<()> {
        let (spec, count) = (self.lead.spec.clone(), runs.iter().map(|run| run.count).sum());
        if count == 0 {
            return staged.reset(spec.schema.defaults(), 0);
        }
        Unstaged { runs, queue: self.queue, done: 0 }.stage(staged, &spec.schema, 0..count, None)?;
        let mut row = 0;
        for run in runs {
            let Member { emitter, now, .. } = self.member(run.emitter as usize);
            let rows = row..row + run.count as usize;
            for (row, id) in rows.clone().zip(emitter.births + 1..) {
                staged.fill(Column::ID[0], row..row + 1, id as u32)?;
                staged.fill(Column::ID[1], row..row + 1, (id >> 32) as u32)?;
            }
            if row == 0 {
                staged.set_all(Column::LEG_STEP, now.step as u32);
            }
            staged.fill(Column::LEG_STEP, rows.clone(), now.step as u32)?;
            staged.fill(Column::OWNER, rows.clone(), run.emitter)?;
            // Each counts as skipped until it has its row.
            (emitter.births, emitter.counts.skipped) =
                (emitter.births + run.count, emitter.counts.skipped.saturating_add(run.count));
            row = rows.end;
        }
        Ok(())
    }

    fn sort_into_kinds(&mut self, staged: &mut Pool, step: &mut StepContext<'_>) -> Result<()> {
        let select = Sequence::Select { given: false };
        let chooses = self.lead.kinds[0].plan.has(select);
        self.lead.run(0, select, staged, self.executor, step)?;
        let mut lists = Vec::from_iter(self.lead.kinds.iter_mut().map(|kind| kind.chosen.start_again()));
        for row in 0..staged.len() {
            let kind =
                if chooses { (staged.number(Column::CHOICE, row) as usize).wrapping_sub(1) } else { 0 };
            let Some(extents) = self.extents.get(kind) else { continue };
            let (owner, chosen) = (owner_of(staged, row), &mut *lists[kind]);
            let own = self.members[owner].as_ref().filter(|member| member.emitter.has_capacity);
            let has_room =
                own.and_then(|member| member.emitter.kinds[kind].capacity).is_none_or(|capacity| {
                    let earlier = chosen.partition_point(|&row| owner_of(staged, row as usize) < owner);
                    extents.rows(owner).len() + chosen.len() - earlier < capacity
                });
            chosen.extend(has_room.then_some(row as u32));
        }
        if !chooses && self.lead.kinds[0].chosen.len() == staged.len() {
            return self.start_lives(0, staged, step);
        } else if chooses {
            staged.clear_columns(Column::STAGING);
        }
        let mut chosen = step.buffers.pools.take();
        for kind in 0..self.extents.len() {
            chosen.gather_set(staged, &self.lead.kinds[kind].chosen)?;
            self.start_lives(kind, &mut chosen, step)?;
        }
        step.buffers.pools.put_back(chosen);
        Ok(())
    }

    /// Those that end in their first step are removed once they have joined the pool, which leaves the same order.
    fn start_lives(&mut self, kind: usize, staged: &mut Pool, step: &mut StepContext<'_>) -> Result<()> {
        if staged.is_empty() {
            return Ok(());
        }
        self.lead.begin_lives(kind, staged, false, self.executor, step)?;
        self.lead.run(kind, Sequence::FirstStep, staged, self.executor, step)?;
        [Column::REST, Column::KILLED].into_iter().for_each(|column| staged.set_all(column, 0));
        self.with_pool(kind, |work, pool| {
            let rows = work.extents[kind].add(pool, staged)?;
            work.executor.due.list.iter_mut().for_each(|due| due.row = rows[due.row as usize]);
            work.executor.due.list.sort_unstable_by_key(|due| due.row);
            for row in 0..staged.len() {
                let counts = &mut work.member(owner_of(staged, row)).emitter.counts;
                (counts.born, counts.skipped) = (counts.born + 1, counts.skipped - 1);
            }
            work.settle(kind, pool, step)
        })
    }

    fn count(&mut self) {
        for (owner, member) in self.members.iter_mut().enumerate() {
            if let Some(Member { control, membership, now, .. }) = member {
                control.alive = self.extents.iter().map(|extents| extents.rows(owner).len() as u64).sum();
                membership.alive = control.alive as u32;
                membership.is_called_back |= control.alive > 2 * MOST_ALIVE;
                // One that is called back ends its step alone.
                if !membership.is_called_back {
                    control.travel.end_step(control.pose.position, now.dt);
                }
            }
        }
    }
}
