//! The live instances, in the order in which they were played. So each comes after the one that played it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::costs::Costs;
use super::instance::{Instance, State, Surroundings};
use crate::error::Fault;
use crate::options::Message;
use crate::runtime::events::{Event, Events, InstanceId};
use crate::runtime::report::HookReport;
use crate::script::{EffectName, ScriptCosts};
use crate::sim::{Crowds, Simulator};

/// The number that stands for the main script, or the host, as a parent.
pub(in crate::runtime) const MAIN: u64 = 0;
/// Any more that fail are killed, so that an effect which is played often and always fails cannot pile up.
const MOST_FAILED: usize = 100;

pub(in crate::runtime) struct Instances {
    /// Each with its number.
    pub(super) list: Vec<(u64, Box<Instance>)>,
    pub(super) next_number: u64,
    /// Steps a second, at a speed of 1.
    pub(super) hz: f64,
    /// A host plays them, and hears of their faults only as events.
    pub(super) is_hosted: bool,
    /// The places of those that are gone, until they are dropped.
    gone: BTreeSet<usize>,
    /// The numbers of those that have failed. Some may have been mended or killed since.
    failed: FxHashSet<u64>,
    /// The effects that the main script's top level played, in order.
    pub(super) top_level_plays: Vec<EffectName>,
    /// The first since the last load.
    pub fault: Option<Fault>,
    /// Many often fail alike, and one warning does for them.
    pub(super) last_told: Option<Fault>,
    pub events: Events,
    /// While it is profiled: those of the instances that have gone.
    pub(super) past_costs: Option<Costs>,
}

impl Instances {
    pub fn new(hz: f64) -> Instances {
        Instances {
            list: Vec::new(),
            next_number: 1,
            hz,
            is_hosted: false,
            gone: BTreeSet::new(),
            failed: FxHashSet::default(),
            top_level_plays: Vec::new(),
            fault: None,
            last_told: None,
            events: Events::default(),
            past_costs: None,
        }
    }

    /// From now on a host plays them, and they are numbered from `first`.
    pub fn host(&mut self, first: u64) {
        (self.is_hosted, self.next_number) = (true, first);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Instance> {
        self.list.iter().map(|(_, instance)| &**instance).filter(|instance| !instance.is_gone())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Instance> {
        self.list.iter_mut().map(|(_, instance)| &mut **instance).filter(|instance| !instance.is_gone())
    }

    /// Those that the host played, each with the host's number for its effect.
    pub fn hosted(&self) -> impl Iterator<Item = (InstanceId, u64)> {
        self.iter().filter_map(|instance| Some((instance.id, instance.origin.effect?)))
    }

    /// Its place in the list, if it is live.
    pub fn find(&self, number: u64) -> Option<usize> {
        let at = self.list.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        (!self.list[at].1.is_gone()).then_some(at)
    }

    /// The same, if the host played it.
    pub fn find_hosted(&self, id: InstanceId) -> Option<usize> {
        self.find(id.0).filter(|&at| self.list[at].1.origin.effect.is_some())
    }

    pub(super) fn surroundings(&self, parent: u64) -> Surroundings {
        self.find(parent).map_or(Surroundings::WORLD, |at| self.list[at].1.surroundings())
    }

    /// Its place, and those of all that it has played, and that they have.
    pub(super) fn family(&self, at: usize) -> Vec<usize> {
        let (mut family, mut next) = (vec![at], 0);
        while let Some(&member) = family.get(next) {
            family.extend(self.list[member].1.children.iter().filter_map(|&child| self.find(child)));
            next += 1;
        }
        family.sort_unstable();
        family
    }

    /// Ends it and its family at once.
    pub(super) fn kill(&mut self, at: usize, simulator: &mut Simulator) {
        if let Some(parent) = self.find(self.list[at].1.parent) {
            let number = self.list[at].0;
            self.list[parent].1.children.remove(&number);
        }
        for at in self.family(at) {
            let instance = &mut *self.list[at].1;
            (instance.state, instance.is_stepping) = (State::Gone, false);
            self.gone.insert(at);
            instance.remote.is_finished.store(true, Relaxed);
            if let Some(costs) = &mut self.past_costs {
                costs.add(&mut instance.player, &simulator.crowds);
            }
            instance.player.world.withdraw(simulator);
            if instance.origin.effect.is_some() {
                self.events.push(Event::Finished { instance: instance.id });
            }
        }
    }

    /// Drops those that are gone.
    pub fn sweep(&mut self) {
        // A host may kill and play by turns, and a look at every instance costs as much as closing this many gaps.
        const FEW: usize = 32;
        let gone = std::mem::take(&mut self.gone);
        if gone.len() <= FEW {
            gone.into_iter().rev().for_each(|at| drop(self.list.remove(at)));
        } else {
            self.list.retain(|(_, instance)| !instance.is_gone());
        }
    }

    pub fn start_profiling(&mut self) {
        self.past_costs.get_or_insert_default();
        self.iter_mut().for_each(|instance| instance.player.script.time_calls());
    }

    pub fn past_costs(&self) -> ScriptCosts {
        self.past_costs.as_ref().map_or_else(ScriptCosts::default, |costs| costs.scripts)
    }

    /// Unless it is profiled, the oldest instance of each effect stands for them all.
    pub fn reports(&mut self, crowds: &Crowds) -> Vec<HookReport> {
        let (is_profiled, mut effects) = (self.past_costs.is_some(), FxHashSet::default());
        let mut costs = self.past_costs.clone().unwrap_or_default();
        for instance in self.iter_mut() {
            if is_profiled || effects.insert(Arc::as_ptr(&instance.cue.template)) {
                costs.add(&mut instance.player, crowds);
            }
        }
        costs.into_reports()
    }

    /// Tells of a fault in the script of the instance at `at`, or in one that it tried to play.
    pub(super) fn report(&mut self, at: usize, fault: Fault) {
        let Instance { id, player, .. } = &*self.list[at].1;
        let (id, on_message) = (*id, player.script.options().on_message.clone());
        self.tell(id, fault, &*on_message);
    }

    pub(super) fn tell(&mut self, instance: InstanceId, fault: Fault, on_message: &dyn Fn(Message)) {
        if !self.is_hosted && [&self.fault, &self.last_told].iter().all(|told| told.as_ref() != Some(&fault))
        {
            on_message(Message::Warning(format!("instance {} has stopped: {fault}", instance.0)));
            self.fault.get_or_insert_with(|| fault.clone());
            self.last_told = Some(fault.clone());
        }
        self.events.push(Event::Failed { instance, fault });
    }

    /// Pauses it until a reload.
    pub(super) fn fail(&mut self, at: usize, fault: Fault, simulator: &mut Simulator) {
        self.report(at, fault);
        let mut failed = std::mem::take(&mut self.failed);
        failed.retain(|&number| self.find(number).is_some_and(|at| self.list[at].1.state == State::Failed));
        let has_room = failed.len() < MOST_FAILED;
        failed.insert(self.list[at].0);
        self.failed = failed;
        let instance = &mut *self.list[at].1;
        (instance.state, instance.is_stepping) = (State::Failed, false);
        instance.player.world.leave_crowds(simulator);
        if !has_room {
            self.kill(at, simulator);
        }
    }
}
