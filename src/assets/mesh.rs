//! A triangle mesh, and points drawn evenly from its surface.

use std::sync::OnceLock;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::bvh::Bvh;
use super::id::new_id;
use super::mapping::Mapping;
use super::paint::{Material, Paint, PaintedFace, Swatch};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Deadline, Lease};

/// A position and a normal.
const VERTEX_BYTES: usize = 24;
/// Three indices, and an entry in each of the sampler's tables.
const TRIANGLE_BYTES: usize = 20;

/// At least one triangle, with finite vertices and unit normals.
#[derive(Debug)]
pub(crate) struct Mesh {
    id: u64,
    geometry: Geometry,
    pub(super) paint: Option<Paint>,
    pub(super) mapping: Mapping,
    pub(super) primitive: Option<Primitive>,
    /// Built on the first sample, since most meshes are only drawn. Its memory is claimed from the start.
    areas: OnceLock<AreaTable>,
    /// Built, and its memory claimed, for the first search.
    tree: OnceLock<Bvh>,
    reach: f32,
    _lease: Lease,
}

/// A mesh in the making. Triangles wind anticlockwise as seen from outside.
#[derive(Clone, Debug, Default)]
pub(super) struct Geometry {
    pub vertices: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The normals are averages of faces, since nobody said which edges are sharp.
    pub guessed_normals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    Cube,
    Sphere,
    Cone,
    Cylinder,
    Torus,
    Octahedron,
    Quad,
}

impl Mesh {
    /// A mesh from a script's own lists. Indices count from 0, and messages from 1.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, budget: &Budget) -> Result<Mesh> {
        let lease = reserve(vertices.len(), triangles.len(), budget)?;
        if triangles.is_empty() {
            return Err(Fault::script("a mesh needs at least one triangle"));
        }
        validate(&vertices, &triangles).map_err(Fault::script)?;
        let normals = average_normals(&vertices, &triangles);
        Ok(Mesh::from_geometry(Geometry { vertices, normals, triangles, guessed_normals: true }, lease))
    }

    /// Gives each vertex a colour, texture coordinates or both. Each list has one item for each vertex.
    pub fn paint_vertices(
        &mut self,
        colors: Option<&[Vec3]>,
        uvs: Option<&[Vec2]>,
        budget: &Budget,
    ) -> Result<()> {
        let (mut paint, bounds) = (Paint::new(budget), super::mapping::bounds(self.vertices()));
        paint.reserve(self.vertices().len(), self.triangles().len())?;
        for (at, &vertex) in self.vertices().iter().enumerate() {
            let color = colors.map_or(Vec4::ONE, |colors| colors[at].extend(1.0));
            let uv = uvs.map_or_else(|| super::mapping::across(bounds, vertex), |uvs| uvs[at]);
            paint.add_swatch(&Material::PLAIN, color, uv);
        }
        paint.faces.extend(self.triangles().iter().map(|&swatches| PaintedFace { swatches, texture: None }));
        self.paint = Some(paint);
        Ok(())
    }

    pub(super) fn mapped(self, mapping: Mapping) -> Mesh {
        Mesh { mapping, ..self }
    }

    /// Gives the paint at each corner of a triangle. A mesh that has none is white.
    pub fn swatches(&self) -> impl Fn(usize) -> [Swatch; 3] {
        let bounds = super::mapping::bounds(self.vertices());
        move |triangle| match self.paint() {
            Some(paint) => paint.faces[triangle].swatches.map(|at| paint.swatches[at as usize]),
            None => {
                let corners = self.triangles()[triangle]
                    .map(|at| (self.vertices()[at as usize], self.normals()[at as usize]));
                let swatch =
                    if matches!(self.mapping, Mapping::Globe) { Swatch::of_globe } else { Swatch::white };
                self.mapping.of(corners, bounds).map(swatch)
            }
        }
    }

    pub(super) fn from_geometry(geometry: Geometry, lease: Lease) -> Mesh {
        Mesh {
            id: new_id(),
            paint: None,
            mapping: Mapping::Bounds,
            primitive: None,
            areas: OnceLock::new(),
            tree: OnceLock::new(),
            reach: geometry.vertices.iter().map(|vertex| vertex.length()).fold(0.0, f32::max),
            geometry,
            _lease: lease,
        }
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn vertices(&self) -> &[Vec3] {
        &self.geometry.vertices
    }

    pub fn normals(&self) -> &[Vec3] {
        &self.geometry.normals
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.geometry.triangles
    }

    /// How far the farthest vertex is from the origin.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// Whether the normals were averaged from the faces, and so smooth over sharp edges too.
    pub fn has_guessed_normals(&self) -> bool {
        self.geometry.guessed_normals
    }

    pub fn bytes(&self) -> usize {
        bytes_for(self.vertices().len(), self.triangles().len())
            + self.paint().map_or(0, Paint::bytes)
            + self.tree().map_or(0, |_| Bvh::bytes_for(self.triangles().len()))
    }

    pub fn tree(&self) -> Option<&Bvh> {
        self.tree.get()
    }

    pub fn build_tree(&self, budget: &Budget, deadline: &Deadline) -> Result<&Bvh> {
        let tree = Bvh::new(self.vertices(), self.triangles(), budget, deadline)?;
        Ok(self.tree.get_or_init(|| tree))
    }

    pub fn paint(&self) -> Option<&Paint> {
        self.paint.as_ref()
    }

    /// The share of the whole area up to and including each triangle.
    pub(super) fn area_shares(&self) -> &[f32] {
        &self.areas.get_or_init(|| AreaTable::new(&self.geometry)).shares
    }

    /// A triangle, and the shares of its second and third corners.
    #[inline(always)]
    fn pick(&self, u: [f32; 3]) -> (usize, f32, f32) {
        let areas = self.areas.get_or_init(|| AreaTable::new(&self.geometry));
        // Folding the unit square along its diagonal keeps the density even.
        let (s, t) = if u[1] + u[2] > 1.0 { (1.0 - u[1], 1.0 - u[2]) } else { (u[1], u[2]) };
        (areas.pick(u[0]), s, t)
    }

    /// The linear colour at the point that [`sample`](Self::sample) gives for these draws.
    pub fn sample_color(&self, u: [f32; 3]) -> Vec3 {
        let (triangle, s, t) = self.pick(u);
        self.paint().map_or(Vec3::ONE, |paint| paint.color(triangle, s, t))
    }

    /// A point of the surface, uniform by area, and its unit normal, from three draws in [0, 1).
    pub fn sample(&self, u: [f32; 3]) -> (Vec3, Vec3) {
        let (triangle, s, t) = self.pick(u);
        let corners = self.triangles()[triangle].map(|index| index as usize);
        let mix = |[a, b, c]: [Vec3; 3]| a + (b - a) * s + (c - a) * t;
        let points = corners.map(|index| self.vertices()[index]);
        let normal = mix(corners.map(|index| self.normals()[index]))
            .try_normalize()
            .unwrap_or_else(|| area_vector(points).normalize_or(DVec3::Y).as_vec3());
        (mix(points), normal)
    }
}

fn bytes_for(vertices: usize, triangles: usize) -> usize {
    vertices.saturating_mul(VERTEX_BYTES).saturating_add(triangles.saturating_mul(TRIANGLE_BYTES))
}

/// Claims room for a mesh before any of it is built.
pub(super) fn reserve(vertices: usize, triangles: usize, budget: &Budget) -> Result<Lease> {
    let what = format!("a mesh of {vertices} vertices and {triangles} triangles");
    let lease = budget.lease(bytes_for(vertices, triangles), &what)?;
    if vertices.max(triangles.saturating_mul(3)) > u32::MAX as usize {
        return Err(Fault::new(FaultKind::Limit, format!("{what} is too large to index with 32 bits")));
    }
    Ok(lease)
}

pub(super) fn validate(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), String> {
    if let Some(index) = vertices.iter().position(|vertex| !vertex.is_finite()) {
        return Err(format!("vertex {} is not finite", index + 1));
    }
    for (index, triangle) in triangles.iter().enumerate() {
        if let Some(&corner) = triangle.iter().find(|&&corner| corner as usize >= vertices.len()) {
            let (triangle, corner, count) = (index + 1, u64::from(corner) + 1, vertices.len());
            return Err(format!(
                "triangle {triangle} uses vertex {corner}, but the mesh has {count} vertices"
            ));
        }
    }
    Ok(())
}

/// The normal, twice as long as the area. In f64 it neither overflows nor vanishes.
fn area_vector(corners: [Vec3; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a)
}

/// Each vertex's normal as the mean of its faces', weighted by their angles there, so that it
/// does not depend on how a face was cut into triangles.
pub(super) fn average_normals(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; vertices.len()];
    for triangle in triangles {
        let corners = triangle.map(|index| vertices[index as usize]);
        let Some(normal) = area_vector(corners).try_normalize() else { continue };
        for (at, &index) in triangle.iter().enumerate() {
            let edge = |to: usize| corners[(at + to) % 3].as_dvec3() - corners[at].as_dvec3();
            sums[index as usize] += (normal * edge(1).angle_between(edge(2))).as_vec3();
        }
    }
    sums.iter().map(|sum| sum.normalize_or(Vec3::Y)).collect()
}

/// Picks a triangle by area in constant time, on average.
#[derive(Debug)]
struct AreaTable {
    /// The share of the whole area up to and including each triangle.
    shares: Vec<f32>,
    /// For each of as many equal slices of [0, 1), the first triangle that reaches into it.
    starts: Vec<u32>,
}

impl AreaTable {
    fn new(Geometry { vertices, triangles, .. }: &Geometry) -> Self {
        let mut total = 0.0;
        let running = triangles.iter().map(|&[a, b, c]| {
            total += area_vector([vertices[a as usize], vertices[b as usize], vertices[c as usize]]).length();
            total
        });
        let running: Vec<f64> = running.collect();
        let count = triangles.len();
        let share = |(index, sum): (usize, &f64)| {
            // With no area at all, each triangle is as good as another.
            (if total > 0.0 { sum / total } else { (index + 1) as f64 / count as f64 }) as f32
        };
        let shares: Vec<f32> = running.iter().enumerate().map(share).collect();
        let mut starts = Vec::with_capacity(count);
        for (index, &share) in shares.iter().enumerate() {
            let slices = ((f64::from(share) * count as f64).ceil() as usize).min(count);
            starts.resize(slices.max(starts.len()), index as u32);
        }
        Self { shares, starts }
    }

    fn pick(&self, u: f32) -> usize {
        let last = self.shares.len() - 1;
        let slice = ((f64::from(u) * self.shares.len() as f64) as usize).min(last);
        let start = self.starts[slice] as usize;
        let end = self.starts.get(slice + 1).map_or(last, |&next| next as usize);
        start + self.shares[start..end].partition_point(|&share| share <= u)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    impl Mesh {
        pub(in crate::assets) fn area(&self) -> f64 {
            self.corners().map(|corners| area_vector(corners).length() / 2.0).sum()
        }

        /// Positive if the triangles face outward.
        pub(in crate::assets) fn volume(&self) -> f64 {
            self.corners().map(|corners| area_vector(corners).dot(corners[0].as_dvec3()) / 6.0).sum()
        }

        pub(in crate::assets) fn normals_follow_winding(&self) -> bool {
            self.triangles().iter().zip(self.corners()).all(|(triangle, corners)| {
                triangle
                    .iter()
                    .all(|&i| self.normals()[i as usize].as_dvec3().dot(area_vector(corners)) > 0.0)
            })
        }

        fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
            self.triangles().iter().map(|triangle| triangle.map(|index| self.vertices()[index as usize]))
        }
    }

    fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Mesh> {
        Mesh::new(vertices.to_vec(), triangles.to_vec(), &Budget::new(1))
    }

    #[test]
    fn samples_fall_by_area_and_evenly_within_a_triangle() {
        // Areas of 0.5, 0 and 4.5, told apart by z.
        let small = [Vec3::ZERO, Vec3::X, Vec3::Y];
        let large = small.map(|corner| corner * 3.0 + Vec3::Z);
        let mesh = mesh(&[small, large].concat(), &[[0, 1, 2], [0, 0, 3], [3, 4, 5]]).unwrap();
        let grid = |i: usize| (i % 40) as f32 / 40.0 + 0.0125;
        let samples: Vec<_> =
            (0..64_000).map(|i| mesh.sample([grid(i), grid(i / 40), grid(i / 1600)])).collect();
        assert!(samples.iter().all(|(_, normal)| normal.abs_diff_eq(Vec3::Z, 1e-6)));
        let on_small: Vec<Vec3> = samples.iter().map(|s| s.0).filter(|point| point.z == 0.0).collect();
        assert_eq!(on_small.len(), 6400);
        let centroid = on_small.iter().sum::<Vec3>() / 6400.0;
        assert!(centroid.abs_diff_eq(vec3(1.0, 1.0, 0.0) / 3.0, 1e-3), "{centroid}");
    }

    #[test]
    fn the_table_picks_what_a_plain_search_would() {
        let mesh = Mesh::primitive(crate::assets::Primitive::Sphere, &Budget::new(1)).unwrap();
        let areas = AreaTable::new(&mesh.geometry);
        let shares = &areas.shares;
        for u in (0..10_000).map(|i| i as f32 / 10_000.0).chain(shares.iter().copied().filter(|&s| s < 1.0)) {
            assert_eq!(areas.pick(u), shares.partition_point(|&share| share <= u), "{u}");
        }
    }

    #[test]
    fn a_mesh_with_no_area_still_gives_a_point_and_a_unit_normal() {
        let mesh = mesh(&[Vec3::ONE], &[[0, 0, 0], [0, 0, 0]]).unwrap();
        for u in [0.0, 0.7, 1.0, f32::NAN] {
            assert_eq!(mesh.sample([u, 0.3, 0.3]), (Vec3::ONE, Vec3::Y));
        }
    }

    #[test]
    fn bad_lists_are_refused_counting_from_one() {
        let message = |vertices: &[Vec3], triangles| mesh(vertices, triangles).unwrap_err().to_string();
        assert_eq!(message(&[Vec3::X], &[]), "a mesh needs at least one triangle");
        assert_eq!(message(&[Vec3::X, Vec3::NAN], &[[0, 0, 0]]), "vertex 2 is not finite");
        assert_eq!(
            message(&[Vec3::X, Vec3::Y], &[[0, 0, 0], [0, 1, 2]]),
            "triangle 2 uses vertex 3, but the mesh has 2 vertices"
        );
    }

    #[test]
    fn a_mesh_holds_its_share_of_the_budget_until_dropped() {
        let budget = Budget::new(1);
        let first = Mesh::polygon(20_000, &budget).unwrap();
        assert_eq!(Mesh::polygon(20_000, &budget).unwrap_err().kind(), FaultKind::Limit);
        drop(first);
        assert!(Mesh::polygon(20_000, &budget).is_ok());
        assert_eq!(Mesh::polygon(2_000_000, &Budget::new(4096)).unwrap_err().kind(), FaultKind::Limit);
    }
}
