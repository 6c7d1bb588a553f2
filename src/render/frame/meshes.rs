//! Mesh particles and objects, as instances.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::columns::{halves, rotation};
use super::ranks::Ranks;
use crate::assets::Mesh;
use crate::effect::{Blend, Object};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, vector_at};

/// The alpha that tells `painted.wgsl` that an instance's other faces are among the solids.
const TRANSLUCENT_FACES_ONLY: f32 = 2.0;

/// `Instance` in `mesh.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::render) struct Instance {
    pub position: Vec3,
    pub style: u32,
    rotation: [f32; 4],
    scale: Vec3,
    /// In halves: colour and alpha, the way back to the last position, and the step's turn.
    packed: [u32; 5],
}

/// What an instance looks like at the end of the step, and how it came there.
struct State {
    position: Vec3,
    rotation: Quat,
    scale: Vec3,
    color: Vec3,
    alpha: f32,
    back: Vec3,
    turn: Vec3,
}

impl State {
    fn pack(&self, style: u32) -> Instance {
        let Self { position, rotation, scale, color, alpha, back, turn } = *self;
        let pairs =
            [(color.x, color.y), (color.z, alpha), (back.x, back.y), (back.z, turn.x), (turn.y, turn.z)];
        Instance {
            position,
            style,
            rotation: rotation.into(),
            scale,
            packed: pairs.map(|(a, b)| halves(a, b)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::render) enum Surface {
    Solid,
    Translucent,
    Wireframe,
}

pub(in crate::render) struct MeshBatch {
    pub mesh: Arc<Mesh>,
    pub surface: Surface,
    pub instances: Range<usize>,
}

#[derive(Default)]
pub(in crate::render) struct InstanceList {
    pub instances: Vec<Instance>,
    pub batches: Vec<MeshBatch>,
}

#[derive(Default)]
pub(in crate::render) struct Meshes {
    pub solid: InstanceList,
    /// Those that must be sorted, with a rank for each.
    pub blended: InstanceList,
    pub ranks: Vec<u32>,
}

impl InstanceList {
    /// Gives a mesh to the instances since the last batch.
    fn close_batch(&mut self, mesh: &Arc<Mesh>, surface: Surface) {
        let (start, end) = (self.batches.last().map_or(0, |batch| batch.instances.end), self.instances.len());
        match self.batches.last_mut() {
            Some(last) if Arc::ptr_eq(&last.mesh, mesh) && last.surface == surface => {
                last.instances.end = end
            }
            _ if start < end => {
                self.batches.push(MeshBatch { mesh: mesh.clone(), surface, instances: start..end })
            }
            _ => {}
        }
    }
}

impl Meshes {
    pub(super) fn clear(&mut self) {
        for list in [&mut self.solid, &mut self.blended] {
            list.instances.clear();
            list.batches.clear();
        }
        self.ranks.clear();
    }

    pub(super) fn end(&mut self) {
        for list in [&mut self.solid, &mut self.blended] {
            list.instances.shrink_to(4 * list.instances.len());
        }
        self.ranks.shrink_to(4 * self.ranks.len());
    }

    pub(super) fn add_pool(&mut self, pool: &Particles, style: u32, dt: f32, ranks: &Ranks) {
        let look = pool.look();
        let Some(mesh) = &look.mesh else { return };
        let (positions, previous) = (pool.positions(), pool.previous_positions());
        let rotations = pool.components(Id::ROTATION);
        let [scales, colors, spins] = [Id::SCALE, Id::COLOR, Id::SPIN].map(|id| pool.components(id));
        let [[sizes], [alphas], [angles], [rolls]] =
            [Id::SIZE, Id::ALPHA, Id::ANGLE, Id::ROLL].map(|id| pool.components(id));
        for index in 0..pool.len() {
            let (position, angle) = (vector_at(&positions, index), angles.get(index));
            let mut state = State {
                position,
                rotation: rotation(&rotations, index),
                scale: vector_at(&scales, index) * sizes.get(index),
                color: vector_at(&colors, index),
                alpha: alphas.get(index),
                back: vector_at(&previous, index) - position,
                turn: vector_at(&spins, index) * dt,
            };
            if angle != 0.0 && angle.is_finite() {
                let about_z = Quat::from_rotation_z(angle);
                (state.rotation, state.turn) = (state.rotation * about_z, about_z.conjugate() * state.turn);
            }
            state.turn.z += rolls.get(index) * dt;
            self.add(state, style, mesh, look.blend == Blend::Alpha, || ranks.of(pool.id(index)));
        }
        self.solid.close_batch(mesh, Surface::Solid);
        self.blended.close_batch(mesh, Surface::Translucent);
    }

    /// The object's pose is its style's space.
    pub(super) fn add_object(&mut self, object: &Object, style: u32, rank: u32) {
        let (zero, color, alpha) = (Vec3::ZERO, object.color, object.alpha);
        let state = State {
            position: zero,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            color,
            alpha,
            back: zero,
            turn: zero,
        };
        self.add(state, style, &object.mesh, !object.wireframe, || rank);
        self.solid.close_batch(&object.mesh, Surface::Solid);
        let surface = if object.wireframe { Surface::Wireframe } else { Surface::Translucent };
        self.blended.close_batch(&object.mesh, surface);
    }

    fn add(&mut self, state: State, style: u32, mesh: &Mesh, can_be_solid: bool, rank: impl FnOnce() -> u32) {
        if !state.scale.is_finite() {
            return;
        }
        if can_be_solid && state.alpha >= 1.0 {
            self.solid.instances.push(state.pack(style));
            if mesh.paint().is_some_and(|paint| paint.blends) {
                self.blended.instances.push(State { alpha: TRANSLUCENT_FACES_ONLY, ..state }.pack(style));
                self.ranks.push(rank());
            }
        } else if state.alpha > 0.0 {
            self.blended.instances.push(State { alpha: state.alpha.min(1.0), ..state }.pack(style));
            self.ranks.push(rank());
        }
    }
}
