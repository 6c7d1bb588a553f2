//! Texture coordinates for a mesh that lists none, worked out from its shape.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

#[derive(Clone, Copy, Debug)]
pub(super) enum Mapping {
    /// The image covers the mesh as seen from +z.
    Bounds,
    /// Each flat face shows the unit square about the origin, upright as seen from outside.
    Faces,
    /// Longitude and latitude. The middle of the image faces +z.
    Globe,
    /// Round the y axis and up it, with flat ends.
    Drum,
    /// Round the y axis, and round the tube from the inside.
    Torus,
}

pub(super) fn bounds(vertices: &[Vec3]) -> [Vec2; 2] {
    let widen = |[low, high]: [Vec2; 2], vertex: &Vec3| [low.min(vertex.xy()), high.max(vertex.xy())];
    vertices.iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], widen)
}

pub(super) fn across([low, high]: [Vec2; 2], vertex: Vec3) -> Vec2 {
    (vertex.xy() - low) / (high - low).max(Vec2::splat(f32::MIN_POSITIVE))
}

fn on_face(position: Vec3, normal: Vec3) -> Vec2 {
    let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
    vec2(position.dot(right), position.dot(normal.cross(right))) + 0.5
}

/// NaN on the axis.
fn longitude(way: Vec3) -> f32 {
    if way.xz() == Vec2::ZERO { f32::NAN } else { way.x.atan2(way.z) / TAU + 0.5 }
}

/// Mends the coordinates of a triangle that lies across the seam, or has a corner at a pole.
fn unwrapped(corners: [f32; 3]) -> [f32; 3] {
    let most = corners.into_iter().fold(0.0, f32::max);
    let corners = corners.map(|turns| if most - turns > 0.5 { turns + 1.0 } else { turns });
    let known = corners.into_iter().filter(|turns| !turns.is_nan());
    let mean = known.clone().sum::<f32>() / known.count().max(1) as f32;
    corners.map(|turns| if turns.is_nan() { mean } else { turns } - mean.floor())
}

impl Mapping {
    /// For the position and normal of each of a triangle's corners.
    pub fn of(self, corners: [(Vec3, Vec3); 3], bounds: [Vec2; 2]) -> [Vec2; 3] {
        let each = |coordinate: fn(Vec3, Vec3) -> f32| {
            corners.map(|(position, normal)| coordinate(position, normal))
        };
        let [u, v] = match self {
            Mapping::Bounds => return corners.map(|(position, _)| across(bounds, position)),
            Mapping::Drum if corners[0].1.y.abs() < 0.99 => {
                [each(|_, normal| longitude(normal)), each(|at, _| at.y + 0.5)]
            }
            Mapping::Faces | Mapping::Drum => {
                return corners.map(|(position, normal)| on_face(position, normal));
            }
            Mapping::Globe => {
                [each(|at, _| longitude(at)), each(|at, _| at.y.atan2(at.xz().length()) / PI + 0.5)]
            }
            Mapping::Torus => {
                let round_tube =
                    |at: Vec3, normal: Vec3| normal.y.atan2(normal.xz().dot(at.xz().normalize())) / TAU + 0.5;
                [each(|at, _| longitude(at)), unwrapped(each(round_tube))]
            }
        };
        let u = unwrapped(u);
        [0, 1, 2].map(|corner| vec2(u[corner], v[corner]))
    }
}
