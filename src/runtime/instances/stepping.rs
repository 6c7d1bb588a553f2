//! Takes the instances through a step. One whose script has nothing to do, and whose emitters are all in crowds,
//! needs no turn of its own.

use super::instance::{Instance, State};
use super::list::{Instances, MAIN};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::Deadline;
use crate::particles::prefetch;
use crate::runtime::player::{Player, Stimulus};
use crate::sim::{LentMembers, Simulator};

/// How many instances ahead their memory is asked for.
const AHEAD: usize = 12;

/// What the main script's part of a step has left.
pub(in crate::runtime) struct Turns<'a> {
    pub main: &'a mut Player,
    pub simulator: &'a mut Simulator,
    pub deadline: &'a Deadline,
    /// The keys and buttons that have just gone down.
    pub presses: &'a [String],
}

impl Instance {
    #[inline]
    fn prefetch(&self) {
        (0..6).for_each(|line| prefetch(std::ptr::from_ref(self).cast::<[u8; 64]>().wrapping_add(line)));
    }

    #[inline]
    fn is_at_rest(&mut self, simulator: &Simulator) -> bool {
        let (world, now) = (&self.player.world, self.player.world.clock.next());
        world.needs_no_turn(simulator)
            && self.lull.as_mut().is_some_and(|lull| lull.outlasts(now.time + now.tolerance()))
    }

    fn take_turn(
        &mut self,
        presses: &[String],
        simulator: &mut Simulator,
        deadline: &Deadline,
    ) -> Result<()> {
        let Instance { player, frame, inbox, .. } = self;
        player.begin_step(simulator, deadline);
        let presses = presses.iter().map(|button| Stimulus::Press(button, &frame.anchor));
        let events = inbox.iter().map(|(name, values, _)| Stimulus::Event(name, values));
        let input = presses.chain(events).try_for_each(|stimulus| player.handle(stimulus, simulator));
        inbox.clear();
        player.step_alone(input, simulator)?;
        self.lull = player.world.is_all_in_crowds().then(|| player.script.lull()).flatten();
        Ok(())
    }
}

impl Instances {
    #[inline]
    fn look_ahead(&self, at: usize) {
        self.list.get(at + AHEAD).inspect(|(_, instance)| instance.prefetch());
        self.list.get(at + AHEAD / 2).inspect(|(_, instance)| instance.player.world.prefetch_memberships());
    }

    /// Hears the main script, and gives each instance its turn. It fails only if the whole step is cancelled.
    pub fn step_alone(&mut self, Turns { main, simulator, deadline, presses }: Turns<'_>) -> Result<()> {
        // What a press has played does not hear that press.
        let (hearing, mut any_moved, mut overrun, mut at) = (self.list.len(), false, None, 0);
        self.hear(MAIN, main, simulator);
        while let Some((_, instance)) = self.list.get(at) {
            self.look_ahead(at);
            for (ahead, is_second_round) in [(AHEAD / 2, false), (AHEAD / 4, true)] {
                let lull = self.list.get(at + ahead).and_then(|(_, instance)| instance.lull.as_ref());
                lull.inspect(|lull| lull.prefetch(is_second_round));
            }
            let parent_moved =
                || self.find(instance.parent).is_some_and(|parent| self.list[parent].1.has_moved);
            if !instance.is_gone()
                && (instance.is_stirred || (any_moved && instance.parent != MAIN && parent_moved()))
            {
                self.follow_orders(at, deadline, main, simulator);
                any_moved = true;
            }
            let (number, instance) = (self.list[at].0, &mut *self.list[at].1);
            let presses = if at < hearing { presses } else { &[] };
            instance.is_stepping =
                instance.state == State::Playing && instance.speed > 0.0 && overrun.is_none();
            if !instance.is_stepping {
                instance.player.world.leave_crowds(simulator);
                instance.state =
                    if instance.state == State::Waiting { State::Playing } else { instance.state };
            } else if !(presses.is_empty() && instance.is_at_rest(simulator)) {
                match instance.take_turn(presses, simulator, deadline) {
                    Ok(()) if instance.player.script.has_news() => self.hear(number, main, simulator),
                    Ok(()) => {}
                    Err(fault) if deadline.check().is_err() => overrun = Some((at, fault)),
                    Err(fault) => self.fail(at, fault, simulator),
                }
            }
            at += 1;
        }
        overrun.map_or(Ok(()), |(at, fault)| self.blame_overrun(at, fault, simulator))
    }

    fn follow_orders(
        &mut self,
        at: usize,
        deadline: &Deadline,
        main: &mut Player,
        simulator: &mut Simulator,
    ) {
        if std::mem::take(&mut self.list[at].1.needs_declaring) {
            self.declare_again(at, deadline, main, simulator);
        }
        let outer = self.surroundings(self.list[at].1.parent);
        self.list[at].1.is_stirred = false;
        self.list[at].1.place(outer, self.hz, simulator);
    }

    /// Those after the one that ran out of time have missed this step. The others of its effect would each take as
    /// long, so they fail with it.
    fn blame_overrun(&mut self, at: usize, fault: Fault, simulator: &mut Simulator) -> Result<()> {
        let template = self.list[at].1.cue.template.clone();
        let is_alike = |instance: &Instance| {
            instance.state == State::Playing && instance.cue.template.name == template.name
        };
        if fault.kind() == FaultKind::Cancelled {
            self.list[at].1.is_stepping = false;
            return Err(fault);
        }
        for at in at..self.list.len() {
            if is_alike(&self.list[at].1) {
                self.fail(at, fault.clone(), simulator);
            }
        }
        Ok(())
    }

    /// Lends the emitters that are in crowds.
    pub fn lend_members<'a>(&'a mut self, members: &mut LentMembers<'a>) {
        let mut rest = &mut self.list[..];
        while let Some((_, instance)) = rest.split_off_first_mut() {
            rest.get(AHEAD).inspect(|(_, instance)| instance.prefetch());
            rest.get(AHEAD / 2).inspect(|(_, instance)| instance.player.world.prefetch_memberships());
            instance.player.world.lend_members(members);
        }
    }

    /// Call it once the crowds have taken their step. It frees those that have finished.
    pub fn end_step(&mut self, simulator: &mut Simulator, deadline: &Deadline) {
        for at in 0..self.list.len() {
            self.look_ahead(at);
            let instance = &mut *self.list[at].1;
            instance.has_moved = false;
            if !std::mem::take(&mut instance.is_stepping) {
                continue;
            } else if let Err(fault) = instance.player.end_step(simulator, deadline) {
                self.fail(at, fault, simulator);
            } else if instance.children.is_empty()
                && instance.player.has_ended()
                && !instance.player.world.is_draining()
            {
                self.kill(at, simulator);
            }
        }
        self.sweep();
    }
}
