//! One playing of an effect.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::frame::Frame;
use crate::effect::{Placement, Steering, Value};
use crate::limits::Lease;
use crate::runtime::events::InstanceId;
use crate::runtime::player::Player;
use crate::script::{Cue, EffectName, Lull, Remote};
use crate::sim::Simulator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// It was played late in the step under way, and starts with the next.
    Waiting,
    Playing,
    /// It keeps its particles until a reload.
    Failed,
    /// It has finished, and is soon to be dropped.
    Gone,
}

/// What an instance takes from the one that played it.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    pub placed: Placement,
    pub speed: f64,
}

impl Surroundings {
    pub const WORLD: Surroundings = Surroundings { placed: Placement::IDENTITY, speed: 1.0 };
}

/// What a step reads of one that is at rest comes first.
#[repr(C)]
pub(in crate::runtime) struct Instance {
    pub(super) state: State,
    /// It takes part in the step under way.
    pub(super) is_stepping: bool,
    /// It has been steered or given a parameter since its last turn.
    pub(super) is_stirred: bool,
    pub(super) needs_declaring: bool,
    /// Its frame or its speed has changed in this step.
    pub(super) has_moved: bool,
    /// The numbers of those that it has played, and that are still live.
    pub(super) children: BTreeSet<u64>,
    pub(super) parent: u64,
    /// While its script has nothing to do.
    pub(super) lull: Option<Lull>,
    /// With that of those around it.
    pub(super) speed: f64,
    pub player: Player,
    /// As the host knows it.
    pub id: InstanceId,
    pub frame: Frame,
    /// The frame that it last moved from, and the count of its steps after that move.
    pub(super) moved_from: (Frame, u64),
    pub(super) steering: Steering,
    pub(super) cue: Cue,
    pub(super) remote: Arc<Remote>,
    pub(super) origin: Origin,
    /// The effects that its top level played, in order.
    pub(super) top_level_plays: Vec<EffectName>,
    /// Events for its handlers, in the next step.
    pub(super) inbox: VecDeque<WaitingEvent>,
}

/// Its name, its values, and the memory that they take.
type WaitingEvent = (String, Vec<(String, Value)>, Lease);

/// How an instance is found again after a save.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// If its parent's top level played it: its place among those, and how it was steered then.
    pub top_level: Option<(usize, Steering)>,
    /// If its effect is a function: the number of the instance that declared that.
    pub declarer: Option<u64>,
    /// If a host played it: the host's number for its effect.
    pub effect: Option<u64>,
}

impl Instance {
    /// Whether its particles stand still, so that a frame must not show them part of the way through a step.
    pub fn is_still(&self) -> bool {
        self.state == State::Failed || self.speed == 0.0
    }

    /// At the start of the last step.
    pub fn earlier_frame(&self) -> Frame {
        if self.moved_from.1 == self.player.world.clock.steps { self.moved_from.0 } else { self.frame }
    }

    pub fn is_gone(&self) -> bool {
        self.state == State::Gone
    }

    pub(super) fn surroundings(&self) -> Surroundings {
        Surroundings { placed: self.frame.placed, speed: self.speed }
    }

    /// Follows its steering, within `outer`. Before its first step, that is where it has always been.
    pub(super) fn place(&mut self, outer: Surroundings, hz: f64, simulator: &mut Simulator) {
        let (world, placed) = (&mut self.player.world, outer.placed.around(&self.steering.placement));
        if world.clock.steps == 0 {
            self.frame = Frame::at(placed);
        } else {
            (self.moved_from, self.frame) =
                ((self.frame, world.clock.steps + 1), self.frame.moved_to(placed));
        }
        world.controls_mut().set_offset(self.frame.offset());
        // Its `pixel`s may read where its emitters are.
        self.player.script.note_change();
        (self.speed, self.has_moved) = (outer.speed * self.steering.speed, true);
        if self.speed > 0.0 {
            world.set_hz(hz / self.speed, simulator);
        }
    }
}
