//! Time from step counts, so that nothing drifts however long an effect runs.

use crate::math::leg;
use crate::particles::{AttributeId, Column, Pool};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub steps: u64,
    pub hz: f64,
    /// The step and time at which `hz` took effect.
    since: (u64, f64),
}

impl Clock {
    pub fn new(hz: f64, time: f64) -> Clock {
        Clock { steps: 0, hz, since: (0, time) }
    }

    pub fn set_hz(&mut self, hz: f64) {
        self.since = (self.steps, self.now().time);
        self.hz = hz;
    }

    fn at(&self, step: u64) -> Now {
        Now { step, time: self.since.1 + (step - self.since.0) as f64 / self.hz, dt: 1.0 / self.hz }
    }

    /// The end of the last step.
    pub fn now(&self) -> Now {
        self.at(self.steps)
    }

    /// The end of the step to come, or under way.
    pub fn next(&self) -> Now {
        self.at(self.steps + 1)
    }
}

/// The end of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Now {
    pub step: u64,
    pub time: f64,
    pub dt: f64,
}

impl Now {
    /// How far past a step's end a moment may be and still fall in it.
    pub fn tolerance(&self) -> f64 {
        self.dt * 1e-7 + self.time * 1e-15
    }

    /// The same for a leg, whose length is an f32.
    pub fn leg_slack(&self) -> f32 {
        (self.dt * 1e-4) as f32
    }

    /// `dt` as the sum of two f32s.
    pub fn dt_parts(&self) -> [f32; 2] {
        [self.dt as f32, (self.dt - f64::from(self.dt as f32)) as f32]
    }

    pub fn age(&self, pool: &Pool, row: usize) -> f32 {
        let [leg_step, leg_age] = pool.numbers([Column::LEG_STEP, Column::LEG_AGE], row);
        self.age_from(leg_step.to_bits(), leg_age)
    }

    /// From the age at the end of an earlier step.
    pub fn age_from(&self, leg_step: u32, leg_age: f32) -> f32 {
        leg::age(self.step as u32, leg_step, leg_age, self.dt_parts())
    }

    pub fn progress(&self, pool: &Pool, row: usize) -> f32 {
        let lifetime = pool.number(AttributeId::LIFETIME.slot().first(), row);
        leg::progress(self.age(pool, row), lifetime, self.leg_slack())
    }
}
