//! Carries instances over a save. Each is declared again, and keeps its particles and its clock. They have one time
//! limit between them, or an endless loop would cost that limit for every instance.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::instance::State;
use super::list::{Instances, MAIN};
use crate::error::Result;
use crate::limits::Deadline;
use crate::runtime::player::Player;
use crate::script::{Cue, EffectName, LoadedScript, NewInstance, Script, Template};
use crate::sim::{Clock, Simulator};

/// By the number of each script that has been replaced: what its new top level has played, until that takes
/// over an old instance.
type Replaced = FxHashMap<u64, Vec<Option<NewInstance>>>;

/// Each load numbers its scripts anew.
fn is_same_effect(old: &EffectName, new: &EffectName) -> bool {
    match (old, new) {
        (EffectName::Function { ordinal: old, .. }, EffectName::Function { ordinal: new, .. }) => old == new,
        _ => old == new,
    }
}

fn played(player: &mut Player) -> Vec<Option<NewInstance>> {
    player.script.take_played().into_iter().map(Some).collect()
}

impl Instances {
    /// Before the simulator is replaced.
    pub fn leave(&mut self, simulator: &mut Simulator) {
        self.iter_mut().for_each(|instance| instance.player.leave(simulator));
    }

    /// After the main script has been replaced, with steps of that rate.
    pub fn follow_main(&mut self, hz: f64, main: &mut Player, simulator: &mut Simulator) {
        (self.hz, self.fault, self.last_told) = (hz, None, None);
        self.iter_mut().for_each(|instance| instance.is_stirred = true);
        let replaced = Replaced::from_iter([(MAIN, played(main))]);
        self.follow(replaced, 0..self.list.len(), &main.script.new_deadline(), main, simulator);
        self.sweep();
    }

    /// After a host has loaded its effect of that number again, as `template` of `script`.
    pub fn follow_effect(
        &mut self,
        effect: u64,
        (script, template): (&mut Script, &Arc<Template>),
        main: &mut Player,
        simulator: &mut Simulator,
    ) {
        let (mut replaced, deadline) = (Replaced::default(), script.new_deadline());
        for at in 0..self.list.len() {
            let instance = &*self.list[at].1;
            if instance.origin.effect == Some(effect) && !instance.is_gone() {
                let cue = Cue { template: template.clone(), ..instance.cue.clone() };
                let declared = script.declare(&cue, Some(instance.player.world.clock.now().time), &deadline);
                self.replace(at, declared, cue, &mut replaced, simulator);
            }
        }
        self.follow(replaced, 0..self.list.len(), &deadline, main, simulator);
        self.sweep();
    }

    /// For one whose top level has read a parameter that has changed since.
    pub(super) fn declare_again(
        &mut self,
        at: usize,
        deadline: &Deadline,
        main: &mut Player,
        simulator: &mut Simulator,
    ) {
        let (family, mut replaced, instance) = (self.family(at), Replaced::default(), &mut *self.list[at].1);
        let (cue, time) = (instance.cue.clone(), instance.player.world.clock.now().time);
        let declared = instance.player.script.declare_again(&cue, time, deadline);
        self.replace(at, declared, cue, &mut replaced, simulator);
        self.follow(replaced, family.into_iter().skip(1), deadline, main, simulator);
    }

    /// Carries over those of the instances at these places whose parents have been replaced.
    fn follow(
        &mut self,
        mut replaced: Replaced,
        places: impl Iterator<Item = usize>,
        deadline: &Deadline,
        main: &mut Player,
        simulator: &mut Simulator,
    ) {
        for at in places {
            let instance = &*self.list[at].1;
            let Some(plays) = replaced.get_mut(&instance.parent).filter(|_| !instance.is_gone()) else {
                continue;
            };
            let successor = match instance.origin.top_level {
                Some((slot, _)) => {
                    let is_same = |new: &mut NewInstance| {
                        is_same_effect(&instance.cue.template.name, &new.cue.template.name)
                    };
                    plays
                        .get_mut(slot)
                        .and_then(|play| play.take_if(is_same))
                        .map(|new| self.take_over(at, new, main))
                }
                None => self.declare_orphan(at, deadline, main),
            };
            match successor {
                Some((declared, cue)) => self.replace(at, declared, cue, &mut replaced, simulator),
                None => self.kill(at, simulator),
            }
        }
        let mut replaced = Vec::from_iter(replaced);
        replaced.sort_unstable_by_key(|&(number, _)| number);
        for (number, plays) in replaced {
            self.start_the_rest(number, plays, main, simulator);
        }
    }

    /// Gives the handle and the steering of a top level's new `play` to the instance that its old one started.
    fn take_over(&mut self, at: usize, new: NewInstance, main: &Player) -> (Result<LoadedScript>, Cue) {
        let parent = self.list[at].1.parent;
        let (outer, declarer) =
            (self.surroundings(parent), self.declarer(&new.cue.template.name, parent, main));
        let ((number, instance), steering) = (&mut self.list[at], new.remote.steering());
        new.remote.number.store(*number, Relaxed);
        if let Some((_, declared)) = &mut instance.origin.top_level {
            // An edit of where it is played shows at once, in all of it.
            if std::mem::replace(declared, steering).placement != steering.placement {
                instance.frame = Frame::at(outer.placed.around(&steering.placement));
                instance.moved_from.0 = instance.frame;
            }
        }
        (instance.remote, instance.steering, instance.is_stirred) = (new.remote, steering, true);
        instance.origin.declarer = declarer;
        (Ok(new.script), new.cue)
    }

    /// For one that a timeline or a handler played. It is `None` if its effect is no longer declared.
    fn declare_orphan(
        &mut self,
        at: usize,
        deadline: &Deadline,
        main: &mut Player,
    ) -> Option<(Result<LoadedScript>, Cue)> {
        let instance = &*self.list[at].1;
        let (cue, parent, declarer) = (instance.cue.clone(), instance.parent, instance.origin.declarer);
        let time = instance.player.world.clock.now().time;
        let template = match &cue.template.name {
            EffectName::Path(path) => self.player(parent, main).script.file_effect(path),
            EffectName::Function { ordinal, .. } => {
                self.player(declarer?, main).script.function_effect(*ordinal)
            }
        };
        let cue = Cue { template: template?, ..cue };
        Some((self.player(parent, main).script.declare(&cue, Some(time), deadline), cue))
    }

    /// After a fault, its old script runs on.
    fn replace(
        &mut self,
        at: usize,
        declared: Result<LoadedScript>,
        cue: Cue,
        replaced: &mut Replaced,
        simulator: &mut Simulator,
    ) {
        let script = match declared {
            Ok(script) => script,
            Err(fault) => return self.report(at, fault),
        };
        let old = &mut self.list[at].1.player;
        old.leave(simulator);
        let clock = Clock::new(old.world.clock.hz, old.world.clock.now().time);
        let player = self.new_player(script, clock, simulator);
        let (number, instance) = &mut self.list[at];
        let old = std::mem::replace(&mut instance.player, player);
        instance.player.inherit(old);
        instance.player.world.count(simulator);
        instance.player.world.controls_mut().set_offset(instance.frame.offset());
        instance.player.carry_poses();
        (instance.cue, instance.lull) = (cue, None);
        instance.state = if instance.state == State::Failed { State::Playing } else { instance.state };
        replaced.insert(*number, played(&mut instance.player));
    }

    /// Starts what a new top level has played that the old one did not. What both played has finished, and stays so.
    fn start_the_rest(
        &mut self,
        parent: u64,
        plays: Vec<Option<NewInstance>>,
        main: &mut Player,
        simulator: &mut Simulator,
    ) {
        if parent != MAIN && self.find(parent).is_none() {
            return;
        }
        let is_stopped = self.player(parent, main).world.controls().is_stopped;
        self.top_level_plays(parent).truncate(plays.len());
        for (slot, new) in plays.into_iter().enumerate().filter_map(|(slot, new)| Some((slot, new?))) {
            let (earlier, name) = (self.top_level_plays(parent), new.cue.template.name.clone());
            let was_played = earlier.get(slot).is_some_and(|earlier| is_same_effect(earlier, &name));
            earlier.resize(earlier.len().max(slot + 1), name.clone());
            earlier[slot] = name;
            if was_played || is_stopped {
                new.remote.is_finished.store(true, Relaxed);
            } else {
                self.adopt(new, parent, (Some(slot), None), main, simulator);
            }
        }
        self.hear_orders(parent, main, simulator);
    }
}
