//! What all the particles of a pool share: their space and their look.

use glam::{Affine3A, Mat4, Vec4};

use super::columns::unit;
use crate::effect::{Align, Blend, Object, Pose, SpriteSource};
use crate::render::smoke;
use crate::runtime::Particles;

/// These numbers are also in `scene.wgsl`.
#[derive(Clone, Copy)]
enum Shape {
    Glow = 0,
    Disc = 1,
    Star = 2,
    Streak = 3,
    Image = 4,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) struct Style {
    pub space: Pose,
    previous_space: Pose,
    look: GpuLook,
}

/// `Style` in `scene.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::render) struct GpuStyle {
    /// The rows of the transform from the pool's space to the eye's.
    pub to_eye: [Vec4; 3],
    look: GpuLook,
}

#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GpuLook {
    shape: u32,
    align: u32,
    columns: u32,
    rows: u32,
    /// 1 if it hides what is behind it, 0 if it only adds light.
    covers: f32,
    lit: f32,
    trail_width: f32,
    /// The space's mean scale, for what faces the camera and so has no axes in it.
    scale: f32,
}

impl Style {
    pub(super) fn of_pool(pool: &Particles) -> Style {
        let look = pool.look();
        let mut packed = GpuLook {
            covers: f32::from(look.blend == Blend::Alpha),
            lit: f32::from(look.lit),
            trail_width: look.trail.map_or(0.0, |trail| trail.width),
            ..GpuLook::default()
        };
        if let Some(sprite) = &look.sprite {
            (packed.columns, packed.rows) = cells(sprite);
            packed.shape = match sprite.source {
                SpriteSource::Glow => Shape::Glow,
                SpriteSource::Disc => Shape::Disc,
                SpriteSource::Spark if sprite.align == Align::Velocity => Shape::Streak,
                SpriteSource::Spark => Shape::Star,
                SpriteSource::Smoke | SpriteSource::Image(..) => Shape::Image,
            } as u32;
            packed.align = match sprite.align {
                Align::Camera => 0,
                Align::Velocity => 1,
                Align::Rotation => 2,
            };
        }
        Style { space: pool.space(), previous_space: pool.previous_space(), look: packed }
    }

    pub(super) fn of_object(object: &Object) -> Style {
        let look = GpuLook { covers: 1.0, lit: 1.0, ..GpuLook::default() };
        Style { space: object.pose, previous_space: object.previous, look }
    }

    /// The style as it is at `fraction` of the way through the step.
    pub fn for_gpu(&self, to_eye: Affine3A, fraction: f32) -> GpuStyle {
        let (from, to, back) = (self.previous_space, self.space, 1.0 - fraction);
        let space = if back <= 0.0 {
            Pose { rotation: unit(to.rotation), ..to }
        } else {
            Pose {
                position: to.position + (from.position - to.position) * back,
                rotation: unit(to.rotation).slerp(unit(from.rotation), back),
                scale: to.scale + (from.scale - to.scale) * back,
            }
        };
        let matrix = Mat4::from(to_eye * space.to_affine());
        let look = GpuLook { scale: space.scale.abs().element_sum() / 3.0, ..self.look };
        GpuStyle { to_eye: [0, 1, 2].map(|row| matrix.row(row)), look }
    }
}

/// The columns and rows of a sprite's texture.
pub(super) fn cells(sprite: &crate::effect::Sprite) -> (u32, u32) {
    match sprite.source {
        SpriteSource::Smoke => (smoke::PUFFS_ACROSS, smoke::PUFFS_ACROSS),
        SpriteSource::Image(..) => (sprite.columns.max(1), sprite.rows.max(1)),
        _ => (1, 1),
    }
}
