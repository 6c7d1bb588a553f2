//! Where a sprite lies in the world, by the rules of `sprite.wgsl`.

use glam::{Affine3A, Vec2, Vec3A, Vec4, Vec4Swizzles, vec2};

use super::atlas::{Area, SMOKE};
use super::vertex::Tint;
use super::view::Eye;
use crate::effect::Align;
use crate::frame::{GpuStyle, Record, Shape};

/// The least radius, in pixels, at which a soft shape gives the same light wherever it falls on the grid.
const LEAST_SOFT_RADIUS: f32 = 2.5;
/// The same for a disc or an image, which fill their square.
const LEAST_FULL_RADIUS: f32 = 1.0;
/// `NEAR` in `scene.wgsl`.
const NEAR: f32 = 0.01;

pub(super) struct Placed {
    pub center: Vec3A,
    pub right: Vec3A,
    pub up: Vec3A,
    pub region: Vec4,
    /// Not premultiplied.
    pub color: Vec4,
}

/// A style, with all that is the same for its records worked out.
pub(super) struct Placing {
    pub to_world: Affine3A,
    pub lag: f32,
    pub scale: f32,
    pub trail_width: f32,
    pub tint: Tint,
    align: Align,
    /// Half the axes of a sprite of size 1 that faces the camera.
    facing: [Vec3A; 2],
    /// From -1 to 1, unless it is the middle.
    pivot: Option<Vec2>,
    least_radius: f32,
    cells: [u32; 2],
    /// For a sprite with one cell.
    region: Vec4,
}

impl Placing {
    pub fn new(style: &GpuStyle, eye: &Eye) -> Placing {
        let (shape, scale) = (style.shape(), style.scale());
        let is_full = matches!(shape, Shape::Disc | Shape::Image);
        Placing {
            to_world: style.transform(),
            lag: style.look.lag,
            scale,
            trail_width: style.look.trail_width,
            tint: Tint::of(style),
            align: style.align(),
            facing: [eye.right, eye.up].map(|axis| axis * (scale / 2.0)),
            pivot: Some(2.0 * style.look.pivot.truncate()).filter(|&pivot| pivot != Vec2::ZERO),
            least_radius: if is_full { LEAST_FULL_RADIUS } else { LEAST_SOFT_RADIUS },
            cells: style.look.cells,
            region: Area::of(shape).map_or(Vec4::new(0.0, 0.0, 1.0, 1.0), Area::region),
        }
    }

    /// `inset` is given if the sprite has an image of the script's.
    #[inline(always)]
    pub fn place(&self, record: Record, eye: &Eye, inset: Option<Vec2>) -> Placed {
        let mut center = self.to_world.transform_point3a(record.position() + record.way() * self.lag);
        let (size, mut color) = (record.pair(), self.tint.tame(record.color()));
        let (mut axes, mut lengths) = (self.facing, Vec2::splat(self.scale / 2.0));
        if record.may_turn() {
            (axes, lengths) = self.turned(record, eye, center);
        }
        let (mut right, mut up) = (axes[0] * size.x, axes[1] * size.y);
        if let Some(pivot) = self.pivot {
            center -= right * pivot.x + up * pivot.y;
        }

        let (radii, least) = (lengths * size.abs(), self.least_radius * eye.pixel_at(center));
        if (radii.x < least || radii.y < least) && radii.element_product() > 0.0 {
            let growth = (least / radii).max(Vec2::ONE);
            (right, up) = (right * growth.x, up * growth.y);
            color = color.with_w(color.w / growth.element_product());
        }
        let has_cells = record.may_turn() && self.cells != [1, 1];
        let region = if has_cells { self.cell(record.cell(), inset) } else { self.region };
        Placed { center, right, up, region, color }
    }

    fn cell(&self, number: u32, inset: Option<Vec2>) -> Vec4 {
        let [columns, rows] = self.cells;
        let size = vec2(columns as f32, rows as f32).recip();
        let from = vec2((number % columns) as f32, (number / columns) as f32) * size;
        let [from, to] = match inset.map(|inset| inset.min(size / 2.0)) {
            Some(inset) => [from + inset, from + size - inset],
            None => [SMOKE.at(from), SMOKE.at(from + size)],
        };
        Vec4::new(from.x, from.y, to.x, to.y)
    }

    /// Half the axes of a sprite of size 1, and their lengths.
    #[inline(always)]
    fn turned(&self, record: Record, eye: &Eye, center: Vec3A) -> ([Vec3A; 2], Vec2) {
        let [x, y] =
            if self.align == Align::Camera { self.facing } else { self.aligned(record, eye, center) };
        let angle = record.angle(self.lag);
        let (sin, cos) = if angle == 0.0 { (0.0, 1.0) } else { angle.sin_cos() };
        let [x, y] = [x * cos + y * sin, y * cos - x * sin];
        ([x, y], vec2(x.length(), y.length()))
    }

    fn aligned(&self, record: Record, eye: &Eye, center: Vec3A) -> [Vec3A; 2] {
        let (axis, half) = (record.axis(), self.scale / 2.0);
        match self.align {
            Align::Camera => self.facing,
            Align::Rotation => {
                let rotation = glam::Quat::from_vec4(axis.normalize_or(Vec4::W));
                [Vec3A::X, Vec3A::Y].map(|own| self.to_world.transform_vector3a(rotation * own) / 2.0)
            }
            Align::Upright => {
                [Vec3A::Y.cross(eye.seen_from(center)).normalize_or(eye.right) * half, Vec3A::Y * half]
            }
            Align::Velocity | Align::Heading => {
                let heading = self.to_world.transform_vector3a(axis.xyz().into()).normalize_or(eye.up);
                let across = |way: Vec3A| vec2(way.dot(eye.right), way.dot(eye.up));
                let mut seen = across(heading);
                if eye.is_perspective {
                    seen +=
                        across(center - eye.position) * (heading.dot(eye.back) / eye.depth(center).max(NEAR));
                }
                // Seen end on, a streak shortens, but not to less than its width.
                let (up, size) = (seen.normalize_or(Vec2::Y), record.pair().abs());
                let shortest = (size.x / size.y.max(1e-9)).min(1.0);
                let length = shortest + (1.0 - shortest) * seen.length().min(1.0);
                let [right, upward] = self.facing;
                [right * up.y - upward * up.x, (right * up.x + upward * up.y) * length]
            }
        }
    }
}
