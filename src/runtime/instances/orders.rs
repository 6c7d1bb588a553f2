//! Takes on the instances that scripts and hosts play, and carries out what they ask of them.

use std::sync::atomic::Ordering::Relaxed;

use super::frame::Frame;
use super::instance::{Instance, Origin, State};
use super::list::{Instances, MAIN};
use crate::effect::{Pose, Steering, Value, bytes_of_values};
use crate::error::{FaultKind, Result};
use crate::runtime::events::{Event, InstanceId};
use crate::runtime::player::Player;
use crate::script::{Command, Cue, EffectName, LoadedScript, NewInstance, Order, Remote};
use crate::sim::{Clock, Simulator};

impl Instances {
    /// `main`, or else the instance of that number, which is in the list.
    pub(super) fn player<'a>(&'a mut self, number: u64, main: &'a mut Player) -> &'a mut Player {
        match self.list.binary_search_by_key(&number, |&(number, _)| number) {
            Ok(at) => &mut self.list[at].1.player,
            Err(_) => main,
        }
    }

    pub(super) fn top_level_plays(&mut self, parent: u64) -> &mut Vec<EffectName> {
        match self.find(parent) {
            Some(at) => &mut self.list[at].1.top_level_plays,
            None => &mut self.top_level_plays,
        }
    }

    /// Takes all that a script has played, asked for and sent since this was last called.
    pub fn hear(&mut self, number: u64, main: &mut Player, simulator: &mut Simulator) {
        for new in self.player(number, main).script.take_played() {
            let plays = self.top_level_plays(number);
            let slot = new.moment.is_none().then(|| {
                plays.push(new.cue.template.name.clone());
                plays.len() - 1
            });
            self.adopt(new, number, (slot, None), main, simulator);
        }
        self.hear_orders(number, main, simulator);
    }

    pub(super) fn hear_orders(&mut self, number: u64, main: &mut Player, simulator: &mut Simulator) {
        for order in self.player(number, main).script.take_orders() {
            let sender = self.find(number).map(|at| &*self.list[at].1);
            match order {
                Order::ToHost(name, values) => {
                    let space = sender.map_or(Pose::default(), |sender| (&sender.frame.anchor).into());
                    self.events.push(Event::Sent {
                        instance: sender.map(|sender| sender.id),
                        name,
                        values,
                        space,
                    });
                }
                Order::ToInstance(remote, command) => {
                    if let Some(at) = self.find(remote.number.load(Relaxed)) {
                        self.command(at, command, simulator);
                    }
                }
                Order::Failure(fault) => {
                    let (_, id) = self.new_number(number);
                    self.tell(id, fault, &*main.script.options().on_message);
                }
            }
        }
    }

    /// For one that `parent` plays, and the id by which the host knows that.
    fn new_number(&mut self, parent: u64) -> (u64, InstanceId) {
        let (number, parent) = (self.next_number, self.find(parent).filter(|_| self.is_hosted));
        self.next_number += 1;
        (number, parent.map_or(InstanceId(number), |at| self.list[at].1.id))
    }

    /// The number of the instance, among `parent` and those around it, whose script made that function.
    pub(super) fn declarer(&self, name: &EffectName, mut parent: u64, main: &Player) -> Option<u64> {
        let &EffectName::Function { declarer, .. } = name else { return None };
        while let Some(instance) = self.find(parent).map(|at| &self.list[at].1) {
            if instance.player.script.id() == declarer {
                return Some(parent);
            }
            parent = instance.parent;
        }
        (main.script.id() == declarer).then_some(MAIN)
    }

    /// `slot` is its place among the plays of its parent's top level, and `effect` the host's number for its effect.
    pub(super) fn adopt(
        &mut self,
        NewInstance { script, cue, remote, moment }: NewInstance,
        parent: u64,
        (slot, effect): (Option<usize>, Option<u64>),
        main: &mut Player,
        simulator: &mut Simulator,
    ) -> InstanceId {
        let (number, id) = self.new_number(parent);
        // It starts at whichever end of the step under way is the nearer.
        let outer = &self.player(parent, main).world;
        let (now, closes_at) = (outer.clock.next(), outer.controls().closes_at);
        let is_late = moment.is_some_and(|moment| now.time - moment < now.dt / 2.0);
        let (starts_at, steering) = (if is_late { now.time } else { now.time - now.dt }, remote.steering());

        let mut player = self.new_player(script, Clock::new(self.hz, 0.0), simulator);
        if closes_at.is_finite() {
            player.world.controls_mut().closes_at = (closes_at - starts_at) * steering.speed;
        }
        remote.number.store(number, Relaxed);
        let declarer = self.declarer(&cue.template.name, parent, main);
        let mut instance = Box::new(Instance {
            state: if is_late { State::Waiting } else { State::Playing },
            is_stepping: false,
            is_stirred: true,
            needs_declaring: false,
            has_moved: false,
            children: Default::default(),
            parent,
            lull: None,
            speed: 1.0,
            player,
            id,
            frame: Frame::WORLD,
            moved_from: (Frame::WORLD, u64::MAX),
            steering,
            cue,
            remote,
            origin: Origin { top_level: slot.map(|slot| (slot, steering)), declarer, effect },
            top_level_plays: Vec::new(),
            inbox: Default::default(),
        });
        instance.place(self.surroundings(parent), self.hz, simulator);
        if let Some(parent) = self.find(parent) {
            self.list[parent].1.children.insert(number);
        }
        self.list.push((number, instance));
        self.hear(number, main, simulator);
        id
    }

    pub(super) fn new_player(
        &self,
        mut script: LoadedScript,
        clock: Clock,
        simulator: &mut Simulator,
    ) -> Player {
        if self.past_costs.is_some() {
            script.script.time_calls();
        }
        Player::new(script, clock, simulator)
    }

    /// For a host, which numbers its effects.
    pub fn play(
        &mut self,
        (script, cue, steering): (LoadedScript, Cue, Steering),
        effect: u64,
        main: &mut Player,
        simulator: &mut Simulator,
    ) -> InstanceId {
        let new = NewInstance { script, cue, remote: Remote::new(steering), moment: None };
        self.adopt(new, MAIN, (None, Some(effect)), main, simulator)
    }

    pub fn steer(&mut self, at: usize, change: impl FnOnce(&mut Steering)) -> Result<()> {
        let instance = &mut *self.list[at].1;
        let mut steering = instance.steering;
        change(&mut steering);
        (instance.steering, instance.is_stirred) = (steering.checked(FaultKind::Argument)?, true);
        Ok(())
    }

    /// `value` in the type of one of the instance's parameters.
    pub fn accept(&self, at: usize, name: &str, value: Value) -> Result<Value> {
        self.list[at].1.cue.template.accept(name, value, FaultKind::Argument)
    }

    pub fn command(&mut self, at: usize, command: Command, simulator: &mut Simulator) {
        let instance = &mut *self.list[at].1;
        match command {
            Command::Steer => {
                (instance.steering, instance.is_stirred) = (instance.remote.take_steering(), true)
            }
            Command::Set(name, value) => {
                if let Err(fault) = instance.set(name, value) {
                    self.fail(at, fault, simulator);
                }
            }
            Command::Send(name, values) => {
                if let Err(fault) = instance.receive(name, values) {
                    self.fail(at, fault, simulator);
                }
            }
            Command::Stop => {
                for at in self.family(at) {
                    self.list[at].1.player.world.controls_mut().stop();
                }
                // Its particles would never live out.
                if self.list[at].1.state == State::Failed {
                    self.kill(at, simulator);
                }
            }
            Command::Kill => self.kill(at, simulator),
        }
    }
}

impl Instance {
    fn set(&mut self, name: String, value: Value) -> Result<()> {
        let (script, values) = (&self.player.script, &mut self.cue.values);
        let given = values.iter().find(|(other, _)| *other == name).map(|(_, value)| value.clone());
        let default = || {
            self.cue.template.parameters()?.iter().find(|own| own.name == name).map(|own| own.default.clone())
        };
        let count = values.len() + usize::from(given.is_none());
        if given.or_else(default).as_ref() == Some(&value) {
            return Ok(());
        }
        script.check_parameter_count(count).map_err(|fault| script.finish(fault))?;
        // The old value may be what made it fail.
        let set = match script.reads_at_load(&name) || self.state == State::Failed {
            true => Ok(true),
            false => {
                script.set_parameter(&name, &value).map(|()| false).map_err(|fault| script.finish(fault))
            }
        };
        values.retain(|(other, _)| *other != name);
        values.push((name, value));
        self.needs_declaring |= set?;
        self.is_stirred |= self.needs_declaring;
        Ok(())
    }

    /// One that stands still keeps only the latest.
    fn receive(&mut self, name: String, values: Vec<(String, Value)>) -> Result<()> {
        const MOST_WHILE_STILL: usize = 256;
        if self.is_still() && self.inbox.len() >= MOST_WHILE_STILL {
            self.inbox.pop_front();
        }
        let (script, bytes) = (&self.player.script, name.len() + bytes_of_values(&values));
        let lease = script.budget().lease(bytes, "the events that wait for instances");
        self.inbox.push_back((name, values, lease.map_err(|fault| script.finish(fault))?));
        self.lull = None;
        Ok(())
    }
}
