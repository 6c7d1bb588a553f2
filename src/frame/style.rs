//! What all the particles of a pool share: their space and their look.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::columns::unit;
use crate::effect::{Align, Blend, Look, Object, Pose, Sprite, SpriteSource, Width};
use crate::runtime::Particles;

/// Puffs along each side of the smoke's sheet. A particle's id picks one, so no pattern repeats nearby.
pub(crate) const PUFFS_ACROSS: u32 = 4;

// These flags, and the numbers of the shapes, are also in `scene.wgsl`.
const SHADED: u32 = 1;
const TEXTURED: u32 = 2;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Glow = 0,
    Disc = 1,
    Star = 2,
    Streak = 3,
    Image = 4,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Style {
    space: Pose,
    previous_space: Pose,
    look: GpuLook,
}

/// `Style` in `scene.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct GpuStyle {
    /// The rows of the transform from the pool's space to the eye's.
    pub to_eye: [Vec4; 3],
    pub look: GpuLook,
}

#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct GpuLook {
    shape: u32,
    align: u32,
    pub cells: [u32; 2],
    /// 1 if it hides what is behind it, 0 if it only adds light.
    pub covers: f32,
    pub lit: f32,
    pub trail_width: f32,
    /// The space's mean scale, for what faces the camera and so has no axes in it.
    scale: f32,
    pub pivot: Vec3,
    /// The depth over which it fades into a solid. If negative, that is left to its size.
    soft: f32,
    /// How much of the step to go back: 0 draws its end.
    pub lag: f32,
    flags: u32,
    blend: u32,
    order: i32,
}

impl GpuLook {
    fn of(look: &Look) -> GpuLook {
        let trail_width = match look.trail.as_ref().map(|trail| &trail.strand.width) {
            Some(&Width::Number(width)) => width,
            _ => 0.0,
        };
        let shape = look.sprite.as_ref().map_or(Shape::Glow, |sprite| match sprite.source {
            SpriteSource::Glow => Shape::Glow,
            SpriteSource::Disc => Shape::Disc,
            SpriteSource::Spark if matches!(look.align, Align::Velocity | Align::Heading) => Shape::Streak,
            SpriteSource::Spark => Shape::Star,
            SpriteSource::Smoke | SpriteSource::Image(..) => Shape::Image,
        });
        GpuLook {
            shape: shape as u32,
            align: look.align as u32,
            cells: look.sprite.as_ref().map_or([1, 1], cells),
            covers: f32::from(look.blend != Blend::Add),
            lit: f32::from(look.lit && look.blend != Blend::Distort),
            trail_width,
            scale: 1.0,
            pivot: look.pivot,
            soft: look.soft.unwrap_or(-1.0),
            lag: f32::from(look.interpolate),
            flags: (u32::from(look.shade) * SHADED) | (u32::from(look.texture.is_some()) * TEXTURED),
            blend: look.blend as u32,
            order: look.order.into(),
        }
    }
}

impl GpuStyle {
    pub(super) fn order(&self) -> i32 {
        self.look.order
    }

    /// In the eye's space, for a particle that has come to `position` from `position + back`.
    pub fn place(&self, position: Vec3, back: Vec3) -> Vec3 {
        self.to_eye.map(|row| row.dot((position + back * self.look.lag).extend(1.0))).into()
    }

    pub fn scale(&self) -> f32 {
        self.look.scale
    }

    /// `to_eye`, whole.
    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.to_eye;
        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }

    pub fn shape(&self) -> Shape {
        [Shape::Glow, Shape::Disc, Shape::Star, Shape::Streak, Shape::Image][self.look.shape as usize]
    }

    pub fn align(&self) -> Align {
        align_of(self.look.align)
    }

    pub fn is_added(&self) -> bool {
        self.look.blend == Blend::Add as u32
    }

    pub fn is_distortion(&self) -> bool {
        self.look.blend == Blend::Distort as u32
    }
}

impl Style {
    pub(super) fn of_pool(pool: &Particles) -> Style {
        let look = GpuLook { lag: pool.interpolates().into(), ..GpuLook::of(pool.look()) };
        Style { space: pool.space(), previous_space: pool.previous_space(), look }
    }

    pub(super) fn of_object(object: &Object) -> Style {
        Style { space: object.pose, previous_space: object.previous, look: GpuLook::of(&object.look) }
    }

    /// The style as it is at `fraction` of the way through the step.
    pub fn for_gpu(&self, to_eye: Affine3A, fraction: f32) -> GpuStyle {
        let (from, to, lag) = (self.previous_space, self.space, (1.0 - fraction) * self.look.lag);
        let space = if lag <= 0.0 {
            Pose { rotation: unit(to.rotation), ..to }
        } else {
            Pose {
                position: to.position + (from.position - to.position) * lag,
                rotation: unit(to.rotation).slerp(unit(from.rotation), lag),
                scale: to.scale + (from.scale - to.scale) * lag,
            }
        };
        let matrix = Mat4::from(to_eye * space.to_affine());
        let look = GpuLook { scale: space.scale.abs().element_sum() / 3.0, lag, ..self.look };
        GpuStyle { to_eye: [0, 1, 2].map(|row| matrix.row(row)), look }
    }
}

pub(super) fn align_of(number: u32) -> Align {
    [Align::Camera, Align::Velocity, Align::Rotation, Align::Upright, Align::Heading][number as usize]
}

/// The columns and rows of a sprite's texture.
pub(super) fn cells(sprite: &Sprite) -> [u32; 2] {
    match sprite.source {
        SpriteSource::Smoke => [PUFFS_ACROSS; 2],
        _ => [sprite.flipbook.columns, sprite.flipbook.rows],
    }
}
