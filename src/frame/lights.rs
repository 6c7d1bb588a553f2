//! Particles that light others.

use glam::Vec3;

use super::shown::Shown;
use crate::effect::Lamp;
use crate::error::Fault;
use crate::particles::AttributeId as Id;
use crate::runtime::{Runtime, vector_at};

/// Also in `scene.wgsl`.
pub(crate) const MAX_LIGHTS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Light {
    pub style: usize,
    pub position: Vec3,
    /// The way back to its last position.
    pub back: Vec3,
    pub color: Vec3,
    pub radius: f32,
    id: u64,
}

#[derive(Default)]
pub(crate) struct Lights {
    pub list: Vec<Light>,
    has_dropped_some: bool,
}

impl Lights {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.has_dropped_some = false;
    }

    pub(super) fn add_pool(&mut self, &Shown { pool, style, .. }: &Shown) {
        let Some(Lamp { radius, strength }) = pool.look().light else { return };
        let (positions, previous) = (pool.positions(), pool.previous_positions());
        let (colors, [alphas]) = (pool.components(Id::COLOR), pool.components(Id::ALPHA));
        for index in 0..pool.len() {
            let color =
                vector_at(&colors, index).max(Vec3::ZERO) * alphas.get(index).clamp(0.0, 1.0) * strength;
            let (position, id) = (vector_at(&positions, index), pool.id(index));
            if color.is_finite() && color != Vec3::ZERO {
                self.list.push(Light {
                    style,
                    position,
                    back: vector_at(&previous, index) - position,
                    color,
                    radius,
                    id,
                });
            }
            if self.list.len() == 8 * MAX_LIGHTS {
                self.drop_faintest();
            }
        }
    }

    fn drop_faintest(&mut self) {
        let power = |light: &Light| light.color.element_sum() * light.radius * light.radius;
        if self.list.len() > MAX_LIGHTS {
            self.list.select_nth_unstable_by(MAX_LIGHTS, |a, b| {
                power(b).total_cmp(&power(a)).then(a.id.cmp(&b.id))
            });
            self.list.truncate(MAX_LIGHTS);
            self.has_dropped_some = true;
        }
    }

    pub(super) fn keep_brightest(&mut self, runtime: &Runtime) {
        self.drop_faintest();
        let mut pools = runtime.emitters().flat_map(|emitter| emitter.pools());
        if self.has_dropped_some
            && let Some(pool) = pools.find(|pool| pool.look().light.is_some())
        {
            let message = format!(
                "more than {MAX_LIGHTS} particles have a light, so only the strongest {MAX_LIGHTS} shine"
            );
            runtime.warn(pool.emitter().place().blame(Fault::script(message)));
        }
    }
}
