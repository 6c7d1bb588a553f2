//! Mesh particles and objects, as instances.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::columns::{halves, rotation, unpack_four};
use super::pixels::PixelPlace;
use super::quads::{LONG, QuadMaterial, QuadWriter};
use super::ranks::Ranks;
use super::shown::{Motion, Shown};
use crate::assets::{Mesh, Sampling, Texture};
use crate::effect::{Align, Blend, Look, Object};
use crate::particles::AttributeId as Id;
use crate::runtime::vector_at;

/// The alpha that tells `painted.wgsl` that an instance's opaque parts are among the solids.
const TRANSLUCENT_PARTS_ONLY: f32 = 2.0;

/// `Instance` in `mesh.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub position: Vec3,
    pub style: u32,
    /// Its particle's, for a `pixel`.
    pub row: u32,
    rotation: [f32; 4],
    scale: Vec3,
    /// In halves: colour and alpha, the way back to the last position, and the step's turn.
    packed: [u32; 5],
}

impl Instance {
    /// From the mesh's space to its style's, as it was `lag` of a step ago.
    pub fn transform(&self, lag: f32) -> Affine3A {
        let [_, _, back_xy, back_z_turn_x, turn_yz] = self.packed;
        let (back, turn) = (unpack_four([back_xy, back_z_turn_x]), unpack_four([turn_yz, 0]));
        let undo = Quat::from_scaled_axis(Vec3::new(back.w, turn.x, turn.y) * -lag);
        let (rotation, position) =
            (Quat::from_array(self.rotation) * undo, self.position + back.truncate() * lag);
        Affine3A::from_scale_rotation_translation(self.scale, rotation, position)
    }

    pub fn color(&self) -> Vec4 {
        unpack_four([self.packed[0], self.packed[1]])
    }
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
    row: usize,
}

impl State {
    fn pack(&self, style: u32) -> Instance {
        let Self { position, rotation, scale, color, alpha, back, turn, row } = *self;
        let pairs =
            [(color.x, color.y), (color.z, alpha), (back.x, back.y), (back.z, turn.x), (turn.y, turn.z)];
        Instance {
            position,
            style,
            row: row as u32,
            rotation: rotation.into(),
            scale,
            packed: pairs.map(|(a, b)| halves(a, b)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Surface {
    Solid,
    Translucent,
    Wireframe,
    /// It changes what is behind it, and is drawn among the quads.
    Overlay(Blend),
}

/// What instances must share to be drawn in one call.
#[derive(Clone)]
pub(crate) struct MeshMaterial {
    pub mesh: Arc<Mesh>,
    pub surface: Surface,
    /// In place of the mesh's own.
    pub texture: Option<Texture>,
    /// Its place among the frame's pixels.
    pub pixel: Option<usize>,
    /// Only its texture or its `pixel` can tell where it is opaque.
    pub(super) is_patchy: bool,
    pub order: i8,
}

impl PartialEq for MeshMaterial {
    fn eq(&self, other: &Self) -> bool {
        let rest = |one: &Self| (Arc::as_ptr(&one.mesh), one.surface, one.pixel, one.order);
        rest(self) == rest(other) && self.texture == other.texture
    }
}

impl MeshMaterial {
    /// Whether some of an opaque instance is still to be blended.
    pub(super) fn is_partly_translucent(&self) -> bool {
        self.is_patchy || self.mesh.paint().is_some_and(|paint| paint.blends)
    }

    pub(super) fn new(mesh: &Arc<Mesh>, look: &Look, pixel: Option<PixelPlace>) -> Self {
        let texture = look.texture.as_ref().map(|Texture { image, sampling }| Texture {
            image: image.clone(),
            sampling: Sampling { filter: look.filter.unwrap_or(sampling.filter), ..*sampling },
        });
        let is_patchy = texture.as_ref().is_some_and(|texture| !texture.image.is_opaque())
            || pixel.is_some_and(|pixel| pixel.sets_alpha);
        let surface = if Meshes::go_among_quads(look.blend) {
            Surface::Overlay(look.blend)
        } else {
            Surface::Translucent
        };
        let pixel = pixel.map(|pixel| pixel.material);
        MeshMaterial { mesh: mesh.clone(), surface, texture, pixel, is_patchy, order: look.order }
    }
}

pub(crate) struct MeshBatch {
    pub material: MeshMaterial,
    pub instances: Range<usize>,
}

#[derive(Default)]
pub(crate) struct InstanceList {
    pub instances: Vec<Instance>,
    pub batches: Vec<MeshBatch>,
}

#[derive(Default)]
pub(crate) struct Meshes {
    pub solid: InstanceList,
    /// Those that must be sorted, with a rank for each.
    pub blended: InstanceList,
    pub ranks: Vec<u32>,
    pub overlaid: InstanceList,
}

impl InstanceList {
    /// Gives a material to the instances since the last batch.
    fn close_batch(&mut self, material: MeshMaterial) {
        let (start, end) = (self.batches.last().map_or(0, |batch| batch.instances.end), self.instances.len());
        match self.batches.last_mut() {
            Some(last) if last.material == material => last.instances.end = end,
            _ if start < end => self.batches.push(MeshBatch { material, instances: start..end }),
            _ => {}
        }
    }
}

impl Meshes {
    /// Of instances.
    pub fn count(&self) -> usize {
        self.solid.instances.len() + self.blended.instances.len() + self.overlaid.instances.len()
    }

    pub(super) fn go_among_quads(blend: Blend) -> bool {
        matches!(blend, Blend::Multiply | Blend::Distort)
    }

    pub(super) fn clear(&mut self) {
        for list in [&mut self.solid, &mut self.blended, &mut self.overlaid] {
            list.instances.clear();
            list.batches.clear();
        }
        self.ranks.clear();
    }

    pub(super) fn end(&mut self) {
        for list in [&mut self.solid, &mut self.blended, &mut self.overlaid] {
            list.instances.shrink_to(4 * list.instances.len());
        }
        self.ranks.shrink_to(4 * self.ranks.len());
    }

    pub(super) fn add_pool(
        &mut self,
        quads: &mut QuadWriter,
        shown: &Shown,
        pixel: Option<PixelPlace>,
        ranks: &Ranks,
    ) {
        let Shown { pool, style, dt, .. } = *shown;
        let look = pool.look();
        let Some(mesh) = &look.mesh else { return };
        let (material, motion) = (MeshMaterial::new(mesh, look, pixel), Motion::of(&pool, dt));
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
                row: index,
            };
            if look.align == Align::Heading {
                let heading = motion.velocity(index).normalize_or(Vec3::Y);
                state.rotation = Quat::from_rotation_arc(Vec3::Y, heading) * state.rotation;
            }
            if angle != 0.0 && angle.is_finite() {
                let about_z = Quat::from_rotation_z(angle);
                (state.rotation, state.turn) = (state.rotation * about_z, about_z.conjugate() * state.turn);
            }
            state.turn.z += rolls.get(index) * dt;
            self.add(quads, state, style, &material, look.blend == Blend::Alpha, || ranks.of(&pool, index));
        }
        self.close_batches(quads, material, look);
    }

    /// The object's pose is its style's space.
    pub(super) fn add_object(
        &mut self,
        quads: &mut QuadWriter,
        object: &Object,
        style: usize,
        pixel: Option<PixelPlace>,
        rank: u32,
    ) {
        let (zero, color, alpha) = (Vec3::ZERO, object.color, object.alpha);
        let state = State {
            position: zero,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            color,
            alpha,
            back: zero,
            turn: zero,
            row: 0,
        };
        let mut material = MeshMaterial::new(&object.mesh, &object.look, pixel);
        if object.wireframe {
            (material.surface, material.texture, material.pixel) = (Surface::Wireframe, None, None);
        }
        self.add(
            quads,
            state,
            style,
            &material,
            object.look.blend == Blend::Alpha && !object.wireframe,
            || rank,
        );
        self.close_batches(quads, material, &object.look);
    }

    fn close_batches(&mut self, quads: &mut QuadWriter, material: MeshMaterial, look: &Look) {
        if let Surface::Overlay(_) = material.surface {
            self.overlaid.close_batch(material);
            quads.close_batch(QuadMaterial {
                mesh: self.overlaid.batches.len().checked_sub(1),
                ..QuadMaterial::of(look)
            });
        } else {
            self.solid.close_batch(MeshMaterial { surface: Surface::Solid, order: 0, ..material.clone() });
            self.blended.close_batch(material);
        }
    }

    fn add(
        &mut self,
        quads: &mut QuadWriter,
        state: State,
        style: usize,
        material: &MeshMaterial,
        can_be_solid: bool,
        rank: impl FnOnce() -> u32,
    ) {
        if !(state.scale.is_finite() && (state.alpha > 0.0 || material.pixel.is_some())) {
            return;
        }
        let mut alpha = state.alpha.min(1.0);
        if can_be_solid && state.alpha >= 1.0 {
            self.solid.instances.push(state.pack(style as u32));
            if !material.is_partly_translucent() {
                return;
            }
            alpha = TRANSLUCENT_PARTS_ONLY;
        }
        let instance = State { alpha, ..state }.pack(style as u32);
        if let Surface::Overlay(_) = material.surface {
            let mut record = [0; LONG];
            record[..3].copy_from_slice(&state.position.to_array().map(f32::to_bits));
            (record[3], record[4]) =
                (self.overlaid.instances.len() as u32, (style.min(u16::MAX.into()) as u32) << 16);
            quads.push(record, rank);
            self.overlaid.instances.push(instance);
        } else {
            self.blended.instances.push(instance);
            self.ranks.push(rank());
        }
    }
}
