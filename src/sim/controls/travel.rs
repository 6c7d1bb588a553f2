//! An emitter's velocity, which follows from how it is moved, and the share of it that births inherit.

use glam::Vec3;

use crate::effect::{EmitterSpec, Pose};
use crate::kernel::{Builder, Type, Var};
use crate::particles::AttributeId;
use crate::sim::formulas::COMMON_INPUTS;

#[derive(Clone, Copy)]
pub(crate) struct Travel {
    /// Where the step began, moved along by each teleport since.
    start: Vec3,
    /// The velocity in the last step.
    last: Vec3,
    /// Where it was until a reload put it back as declared. The way from there is no movement, so the
    /// last velocity stands for one more step, unless a host's pose returns it.
    before_reload: Option<Vec3>,
}

impl Travel {
    pub fn new(start: Vec3) -> Travel {
        Travel { start, last: Vec3::ZERO, before_reload: None }
    }

    /// Goes on from the emitter that a reload has replaced.
    pub fn resume(&mut self, old: &Travel) {
        (self.last, self.before_reload) = (old.last, old.before_reload.or(Some(old.start)));
    }

    pub fn teleport(&mut self, from: Vec3, to: Vec3) {
        self.start = to - (from - self.start);
        self.before_reload.take_if(|before| *before == self.start);
    }

    /// The velocity over a step that ends at `position`. While the step's timelines and handlers
    /// `may_yet_move` an emitter that they have not moved, it is that of the last step.
    pub fn velocity(&self, position: Vec3, dt: f64, may_yet_move: bool) -> Vec3 {
        let is_unknown = if position == self.start { may_yet_move } else { self.before_reload.is_some() };
        if is_unknown { self.last } else { (position - self.start) / dt as f32 }
    }

    pub fn end_step(&mut self, position: Vec3, dt: f64) {
        *self = Travel { start: position, last: self.velocity(position, dt, false), before_reload: None };
    }
}

/// What a birth gains of its emitter's `velocity`, in the particles' own space.
pub(crate) fn inherited(spec: &EmitterSpec, pose: &Pose, velocity: Vec3) -> [f32; 3] {
    let share = (velocity * spec.inherit).to_array();
    if spec.local { pose.space().way_to_local(share) } else { share }
}

/// Adds the stage's own inputs to the velocity.
pub(crate) fn inherit(b: &mut Builder) {
    for (column, at) in AttributeId::VELOCITY.slot().value().zip(COMMON_INPUTS..) {
        let (own, gain) = (b.load(column), b.input(at, Type::Real));
        let sum = b.add(own, gain);
        b.store(column, sum, Var::ALWAYS);
    }
}
