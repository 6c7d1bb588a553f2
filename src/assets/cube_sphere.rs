//! A cube's six grids blown up into a sphere, with optional terrain.

use std::collections::HashMap;

use glam::{IVec3, Vec3, ivec3};

use super::mapping::Mapping;
use super::mesh::{Geometry, Mesh, reserve};
use crate::error::{Fault, Result};
use crate::limits::Budget;

const FACES: [IVec3; 6] = [IVec3::Y, IVec3::NEG_Y, IVec3::NEG_X, IVec3::X, IVec3::Z, IVec3::NEG_Z];
const RESOLUTIONS: std::ops::RangeInclusive<usize> = 2..=256;

impl Mesh {
    /// `resolution` vertices along each face's side. `radii` gets each direction once,
    /// so the faces meet even if its answers are random.
    pub fn cube_sphere(
        resolution: usize,
        radii: impl FnOnce(&[Vec3]) -> Result<Vec<f32>>,
        budget: &Budget,
    ) -> Result<Mesh> {
        if !RESOLUTIONS.contains(&resolution) {
            let (least, most) = RESOLUTIONS.into_inner();
            let message =
                format!("a cube sphere's resolution must be from {least} to {most}, not {resolution}");
            return Err(Fault::script(message));
        }
        let lease = reserve(6 * resolution.pow(2), 12 * (resolution - 1).pow(2), budget)?;
        let (directions, owners) = directions(resolution as i32);
        let is_own = |index: usize| owners[index] as usize == index;
        let distinct: Vec<Vec3> =
            (0..directions.len()).filter(|&index| is_own(index)).map(|index| directions[index]).collect();
        let (mut answers, mut radii) = (radii(&distinct)?.into_iter(), Vec::with_capacity(directions.len()));
        for (index, &owner) in owners.iter().enumerate() {
            let radius: f32 =
                if is_own(index) { answers.next().unwrap_or(f32::NAN) } else { radii[owner as usize] };
            if !radius.is_finite() {
                return Err(Fault::script(format!("a cube sphere's radius must be finite, not {radius}")));
            }
            radii.push(radius);
        }
        let vertices: Vec<Vec3> = directions.iter().zip(&radii).map(|(&d, &radius)| d * radius).collect();
        let triangles = triangles(resolution as u32);
        let is_round = radii.iter().all(|&radius| radius == radii[0] && radius >= 0.0);
        let normals =
            if is_round { directions } else { terrain_normals(&vertices, &triangles, &owners, directions) };
        Ok(Mesh::from_geometry(Geometry { vertices, normals, triangles, guessed_normals: false }, lease)
            .mapped(Mapping::Globe))
    }
}

/// Each vertex's direction, and the first vertex with that direction: faces share their borders.
fn directions(resolution: i32) -> (Vec<Vec3>, Vec<u32>) {
    let last = resolution - 1;
    let count = 6 * resolution.pow(2) as usize;
    let (mut directions, mut owners) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let mut borders = HashMap::new();
    for up in FACES {
        let a = ivec3(up.y, up.z, up.x);
        let b = up.cross(a);
        for y in 0..resolution {
            for x in 0..resolution {
                // Whole numbers, so that two faces agree on a border to the bit.
                let point = up * last + a * (2 * x - last) + b * (2 * y - last);
                let index = directions.len() as u32;
                let on_border = x == 0 || y == 0 || x == last || y == last;
                owners.push(if on_border { *borders.entry(point).or_insert(index) } else { index });
                directions.push(point.as_vec3().normalize());
            }
        }
    }
    (directions, owners)
}

fn triangles(r: u32) -> Vec<[u32; 3]> {
    let mut triangles = Vec::with_capacity(12 * (r as usize - 1).pow(2));
    for row in (0..6 * r).filter(|row| row % r != r - 1) {
        for i in row * r..(row + 1) * r - 1 {
            triangles.extend([[i, i + r + 1, i + r], [i, i + 1, i + r + 1]]);
        }
    }
    triangles
}

fn terrain_normals(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    owners: &[u32],
    directions: Vec<Vec3>,
) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; vertices.len()];
    for triangle in triangles {
        let corner = |at: usize| vertices[triangle[at] as usize];
        let normal = (corner(1) - corner(0)).cross(corner(2) - corner(0));
        for &index in triangle {
            sums[owners[index as usize] as usize] += normal;
        }
    }
    directions.into_iter().zip(owners).map(|(up, &owner)| sums[owner as usize].normalize_or(up)).collect()
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn planet(resolution: usize, radius: impl FnMut(Vec3) -> f32) -> Result<Mesh> {
        Mesh::cube_sphere(
            resolution,
            |directions| Ok(directions.iter().copied().map(radius).collect()),
            &Budget::new(64),
        )
    }

    #[test]
    fn counts_and_winding_hold_at_any_resolution() {
        for r in [2, 3, 10, 256] {
            let mesh = planet(r, |_| 2.0).unwrap();
            assert_eq!((mesh.vertices().len(), mesh.triangles().len()), (6 * r * r, 12 * (r - 1) * (r - 1)));
            assert!(mesh.normals_follow_winding());
            assert!(
                mesh.vertices().iter().zip(mesh.normals()).all(|(&v, &n)| v == n * 2.0 && n.is_normalized())
            );
        }
    }

    #[test]
    fn vertices_and_triangles_come_in_the_stated_order() {
        let mesh = planet(5, |_| 1.0).unwrap();
        // On the third face, up is -x, A is -z and B is -y; x = 1 and y = 4 give -0.5 and 1.
        assert!(mesh.vertices()[50 + 1 + 4 * 5].abs_diff_eq(vec3(-1.0, -1.0, 0.5) / 1.5, 1e-6));
        assert_eq!(mesh.triangles()[..2], [[0, 6, 5], [0, 1, 6]]);
        assert_eq!(mesh.triangles()[32], [25, 31, 30]);
    }

    #[test]
    fn faces_meet_with_equal_normals_even_on_random_terrain() {
        let mut calls = 0;
        let mesh = planet(9, |_| {
            calls += 1;
            1.0 + (calls * 7919 % 13) as f32 / 200.0
        });
        let mesh = mesh.unwrap();
        let mut seen = HashMap::new();
        for (vertex, &normal) in mesh.vertices().iter().zip(mesh.normals()) {
            assert_eq!(*seen.entry(vertex.to_array().map(f32::to_bits)).or_insert(normal), normal);
        }
        // Euler's formula for a closed surface of 6 * 8 * 8 quads.
        assert_eq!((seen.len(), calls), (386, 386));
    }

    #[test]
    fn terrain_normals_are_those_of_the_surface() {
        let axes = vec3(1.0, 2.0, 1.5);
        let ellipsoid = planet(64, |direction| (direction / axes).length_recip()).unwrap();
        for (&vertex, normal) in ellipsoid.vertices().iter().zip(ellipsoid.normals()) {
            assert!(normal.dot((vertex / (axes * axes)).normalize()) > 0.999);
        }
    }

    #[test]
    fn bad_resolutions_and_radii_are_refused() {
        for resolution in [0, 1, 257, usize::MAX] {
            assert!(planet(resolution, |_| 1.0).unwrap_err().message().contains("from 2 to 256"));
        }
        assert!(planet(2, |_| f32::NAN).unwrap_err().message().contains("finite"));
    }
}
