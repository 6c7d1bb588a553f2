//! Boxes around what is drawn, for framing it.

use glam::{Mat3, Vec3};

use super::shown::Shown;
use crate::device::List;
use crate::effect::{Object, Pose};
use crate::error::Result;
use crate::particles::{AttributeId as Id, Column, Pool};
use crate::runtime::{Particles, Values, vector_at};

/// About how many points are looked at. Reading them all would double the cost of a capture.
const SAMPLES: usize = 2048;
/// A fainter particle is taken to be hidden.
const FAINTEST: f32 = 1e-4;
const TRAIL_STRIDE: usize = 4;

/// The lowest and highest corners of two boxes, where there is anything to put one around.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub everything: Option<(Vec3, Vec3)>,
    /// Without the backdrop: objects at rest, particles at rest that never end, such as a sky, and
    /// the width of other particles at rest, such as a wide glow.
    pub action: Option<(Vec3, Vec3)>,
}

/// What the bounds are taken from. That of a pool on a device is read back only if they are asked for.
#[derive(Default)]
pub(super) struct Survey {
    known: Bounds,
    there: Vec<(Setting, Pool)>,
}

/// What the particles of a pool have in common.
struct Setting {
    space: Pose,
    is_still: bool,
    reach: Vec3,
    previous: [Column; 3],
    trail: Vec<[Column; 3]>,
}

impl Setting {
    fn of(pool: &Particles) -> Setting {
        let (space, history) = (pool.space(), pool.trail_ring().map_or(Vec::new(), |ring| ring.history));
        Setting {
            space,
            is_still: space == pool.previous_space(),
            reach: half_widths(&space) * pool.look().mesh.as_ref().map_or(0.5, |mesh| mesh.reach()),
            previous: pool.previous_columns(),
            trail: history.into_iter().step_by(TRAIL_STRIDE).map(|sample| sample.1).collect(),
        }
    }
}

/// A copy of one row in every `stride` of a pool on a device.
fn sample(pool: &Pool, stride: usize) -> Result<Pool> {
    let (device, mut copy) = (pool.device().expect("it is resident"), Pool::default());
    let rows = device.array(pool.len().div_ceil(stride))?;
    device
        .kernel("rows[i] = i * given.stride;")
        .write("rows", &rows)
        .size("stride", stride)
        .run(rows.len())?;
    copy.gather_there(pool, Some(&List::new(rows)), None).map(|()| copy)
}

impl Survey {
    pub fn of<'a>(pools: &[Shown], objects: impl Iterator<Item = &'a Object>) -> Survey {
        let (mut bounds, mut there) = (Bounds::default(), Vec::new());
        let samples = |pool: &Particles| pool.trail_ring().map_or(0, |ring| ring.history.len());
        let points: usize =
            pools.iter().map(|Shown { pool, .. }| pool.len() * (1 + samples(pool) / TRAIL_STRIDE)).sum();
        let stride = points.div_ceil(SAMPLES).max(1);
        for Shown { pool, stays, .. } in pools {
            match pool.resident().filter(|_| *stays) {
                Some(resident) => {
                    there.extend(sample(resident, stride).map(|copy| (Setting::of(pool), copy)))
                }
                None => bounds.add_pool(
                    &Setting::of(pool),
                    |column| pool.values(column),
                    (0..pool.len()).step_by(stride),
                ),
            }
        }
        for object in objects {
            let radius = half_widths(&object.pose) * object.mesh.reach();
            bounds.add(&object.pose, Vec3::ZERO, radius, (object.pose != object.previous).then_some(radius));
        }
        Survey { known: bounds, there }
    }

    pub fn bounds(&self) -> Bounds {
        let mut bounds = self.known;
        for (setting, copy) in &self.there {
            bounds.add_pool(setting, |column| Values::of(copy.words(column)), 0..copy.len());
        }
        bounds.action.take_if(|(low, high)| low == high);
        bounds
    }
}

impl Bounds {
    fn add_pool<'a>(
        &mut self,
        setting: &Setting,
        values: impl Fn(Column) -> Values<'a>,
        rows: impl Iterator<Item = usize>,
    ) {
        let [positions, previous, scales] =
            [Id::POSITION.slot().columns(), setting.previous, Id::SCALE.slot().columns()]
                .map(|columns| columns.map(&values));
        let [sizes, alphas, lifetimes] =
            [Id::SIZE, Id::ALPHA, Id::LIFETIME].map(|id| values(id.slot().first()));
        let trail = Vec::from_iter(setting.trail.iter().map(|columns| columns.map(&values)));
        for index in rows.filter(|&index| alphas.get(index) >= FAINTEST) {
            let position = vector_at(&positions, index);
            let radius =
                setting.reach * sizes.get(index).abs() * vector_at(&scales, index).abs().max_element();
            let in_action = match setting.is_still && position == vector_at(&previous, index) {
                true => lifetimes.get(index).is_finite().then_some(Vec3::ZERO),
                false => Some(radius),
            };
            self.add(&setting.space, position, radius, in_action);
            for past in &trail {
                self.add(&setting.space, vector_at(past, index), Vec3::ZERO, in_action.and(Some(Vec3::ZERO)));
            }
        }
    }

    /// `in_action` is as much of `radius` as is not backdrop.
    fn add(&mut self, space: &Pose, center: Vec3, radius: Vec3, in_action: Option<Vec3>) {
        let center = space.position + space.rotation * (space.scale * center);
        for (corners, radius) in [(&mut self.everything, Some(radius)), (&mut self.action, in_action)] {
            if let Some(radius) = radius.filter(|radius| (center + radius).is_finite()) {
                let (low, high) = (center - radius, center + radius);
                *corners = Some(corners.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
            }
        }
    }
}

/// Of the box around a ball of radius 1 in this space.
fn half_widths(space: &Pose) -> Vec3 {
    let axes = Mat3::from_quat(space.rotation) * Mat3::from_diagonal(space.scale);
    [0, 1, 2].map(|axis| axes.row(axis).length()).into()
}
