//! Particles that light others.

use glam::Vec3;

use super::shown::Shown;
use crate::device::SortKey;
use crate::effect::Lamp;
use crate::error::{Fault, Result};
use crate::particles::{AttributeId as Id, Column, Pool};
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

/// A copy of as many of the strongest as could shine, and one more to show that some do not.
fn strongest(pool: &Pool) -> Result<Pool> {
    const FAINTNESS: &str = "
        let power = bitcast<u32>(dot(max(vector_at(0u, i), vec3f(0.0)), vec3f(saturate(number_at(3u, i)))));
        keys[given.first_row + i] = ~select(0u, power, power < 0x7f800000u);";
    let (device, mut copy) = (pool.device().expect("it is resident"), Pool::default());
    let mut rows = device.count_up(pool.len())?;
    if pool.len() > MAX_LIGHTS {
        let (keys, columns) = (device.array(pool.len())?, [Id::COLOR, Id::ALPHA].map(|id| id.slot().value()));
        pool.read_rows(
            &Vec::from_iter(columns.into_iter().flatten()),
            device.kernel(FAINTNESS).write("keys", &keys),
        )?;
        rows = rows
            .sorted_by(SortKey::whole(&pool.array(Column::ID[0], device)?))?
            .sorted_by(SortKey::whole(&keys))?;
        rows.truncate(MAX_LIGHTS + 1);
    }
    copy.gather_there(pool, Some(&rows), None).map(|()| copy)
}

impl Lights {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.has_dropped_some = false;
    }

    pub(super) fn add_pool(&mut self, shown: &Shown) {
        let Shown { mut pool, style, .. } = *shown;
        let Some(Lamp { radius, strength }) = pool.look().light else { return };
        let few = pool.resident().filter(|_| shown.stays).and_then(|there| strongest(there).ok());
        few.iter().for_each(|few| pool = pool.sampled(few));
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
