//! The built-in shapes. Each is one unit across, centred on the origin, with its axis along y.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec2, Vec3, vec2, vec3};

use super::mapping::Mapping;
use super::mesh::{Geometry, Mesh, Primitive, reserve};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::Budget;

/// Building a mesh cannot be interrupted, so a polygon's size is bounded by more than memory.
const MAX_SIDES: usize = 1_000_000;

/// Steps around the axis of a round shape.
const SEGMENTS: u32 = 32;
const COARSE_SEGMENTS: u32 = 10;
/// A ring is often large in the picture, and a texture on it shows the corners.
const RING_SEGMENTS: u32 = 192;
const TORUS_TUBE_RADIUS: f32 = 0.15;

impl Mesh {
    pub fn primitive(primitive: Primitive, budget: &Budget) -> Result<Mesh> {
        Mesh::with_segments(primitive, SEGMENTS, budget)
    }

    /// A primitive with far fewer faces, to be drawn in its place when time is short.
    pub fn coarse(&self) -> Option<Mesh> {
        Mesh::with_segments(self.primitive?, COARSE_SEGMENTS, &Budget::new(1)).ok()
    }

    fn with_segments(primitive: Primitive, segments: u32, budget: &Budget) -> Result<Mesh> {
        let (mut shape, rings) = (Geometry::default(), segments / 2);
        match primitive {
            Primitive::Cube => shape.add_cube(),
            Primitive::Quad => shape.add_flat_face(
                &[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| vec3(x, y, 0.0)),
            ),
            Primitive::Octahedron => shape.add_octahedron(),
            Primitive::Sphere => shape.add_revolved(
                segments,
                (0..=rings).map(|ring| {
                    let latitude = on_circle(PI * (f64::from(ring) / f64::from(rings) - 0.5));
                    (latitude * 0.5, latitude)
                }),
            ),
            Primitive::Torus => shape.add_revolved(
                segments,
                (0..=rings).map(|ring| {
                    let outward = on_circle(TAU * f64::from(ring) / f64::from(rings));
                    (vec2(0.5 - TORUS_TUBE_RADIUS, 0.0) + outward * TORUS_TUBE_RADIUS, outward)
                }),
            ),
            Primitive::Cone => {
                shape.add_revolved_edges(segments, &[vec2(0.0, -0.5), vec2(0.5, -0.5), vec2(0.0, 0.5)])
            }
            Primitive::Cylinder => shape.add_revolved_edges(
                segments,
                &[vec2(0.0, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(0.0, 0.5)],
            ),
        }
        let lease = reserve(shape.vertices.len(), shape.triangles.len(), budget)?;
        let mut mesh = Mesh::from_geometry(shape, lease);
        mesh.primitive = Some(primitive);
        Ok(mesh.mapped(match primitive {
            Primitive::Cube | Primitive::Quad => Mapping::Faces,
            Primitive::Sphere | Primitive::Octahedron => Mapping::Globe,
            Primitive::Cone | Primitive::Cylinder => Mapping::Drum,
            Primitive::Torus => Mapping::Torus,
        }))
    }

    /// A flat band that faces +z, and runs anticlockwise from +x. `inner` is a share of the outer radius.
    pub fn ring(inner: f32, arc: f64, budget: &Budget) -> Result<Mesh> {
        let steps = (arc / TAU * f64::from(RING_SEGMENTS)).ceil().max(1.0) as u32;
        let lease = reserve(2 * steps as usize + 2, 2 * steps as usize, budget)?;
        let uv = |step: u32| [0.0, 1.0].map(|outward| vec2(step as f32 / steps as f32, outward));
        let spoke = |step| {
            [inner, 1.0]
                .map(|share| on_circle(arc * f64::from(step) / f64::from(steps)).extend(0.0) * share / 2.0)
        };
        let geometry = Geometry {
            vertices: (0..=steps).flat_map(spoke).collect(),
            normals: vec![Vec3::Z; 2 * steps as usize + 2],
            triangles: (0..2 * steps)
                .step_by(2)
                .flat_map(|at| [[at, at + 1, at + 3], [at, at + 3, at + 2]])
                .collect(),
            guessed_normals: false,
        };
        let mut ring = Mesh::from_geometry(geometry, lease);
        ring.paint_vertices(None, Some(&(0..=steps).flat_map(uv).collect::<Vec<_>>()), budget)?;
        Ok(ring)
    }

    /// A regular polygon that faces +z, with a corner at the top.
    pub fn polygon(sides: usize, budget: &Budget) -> Result<Mesh> {
        if sides < 3 {
            return Err(Fault::script(format!("a polygon needs at least 3 sides, not {sides}")));
        }
        let lease = reserve(sides, sides - 2, budget)?;
        if sides > MAX_SIDES {
            let message = format!("a polygon may have at most {MAX_SIDES} sides, not {sides}");
            return Err(Fault::new(FaultKind::Limit, message));
        }
        let corner = |index| on_circle(TAU * (index as f64 / sides as f64 + 0.25)).extend(0.0) * 0.5;
        let geometry = Geometry {
            vertices: (0..sides).map(corner).collect(),
            normals: vec![Vec3::Z; sides],
            triangles: (2..sides as u32).map(|last| [0, last - 1, last]).collect(),
            guessed_normals: false,
        };
        Ok(Mesh::from_geometry(geometry, lease).mapped(Mapping::Faces))
    }
}

/// Exact at the quarter turns, so that poles close and rings meet.
fn on_circle(angle: f64) -> Vec2 {
    DVec2::from_angle(angle).map(|c| if c.abs() < 1e-12 { 0.0 } else { c }).as_vec2()
}

impl Geometry {
    fn add_flat_face(&mut self, corners: &[Vec3]) {
        let first = self.vertices.len() as u32;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        self.vertices.extend(corners);
        self.normals.resize(self.vertices.len(), normal);
        self.triangles.extend((first + 2..self.vertices.len() as u32).map(|last| [first, last - 1, last]));
    }

    fn add_cube(&mut self) {
        for out in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let a = vec3(out.y, out.z, out.x);
            let b = out.cross(a);
            self.add_flat_face(&[out - a - b, out + a - b, out + a + b, out - a + b].map(|c| c * 0.5));
        }
    }

    fn add_octahedron(&mut self) {
        for octant in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| Vec3::AXES[axis] * (0.5 - (octant >> axis & 1) as f32));
            self.add_flat_face(&if x.cross(y).dot(z) > 0.0 { [x, y, z] } else { [x, z, y] });
        }
    }

    /// Revolves an outline whose corners stay sharp.
    fn add_revolved_edges(&mut self, segments: u32, outline: &[Vec2]) {
        for edge in outline.windows(2) {
            let normal = -(edge[1] - edge[0]).perp().normalize();
            self.add_revolved(segments, edge.iter().map(|&point| (point, normal)));
        }
    }

    /// Turns a profile about y. Its points and normals are (distance from the axis, height), and
    /// it runs anticlockwise.
    fn add_revolved(&mut self, segments: u32, profile: impl Iterator<Item = (Vec2, Vec2)>) {
        let mut lower_radius = None;
        for (point, normal) in profile {
            let upper = self.vertices.len() as u32;
            for segment in 0..segments {
                let around = on_circle(TAU * f64::from(segment) / f64::from(segments));
                let turn = |v: Vec2| vec3(v.x * around.y, v.y, v.x * around.x);
                self.vertices.push(turn(point));
                self.normals.push(turn(normal));
            }
            let Some(lower_radius) = lower_radius.replace(point.x) else { continue };
            let lower = upper - segments;
            for this in 0..segments {
                let next = (this + 1) % segments;
                if lower_radius > 0.0 {
                    self.triangles.push([lower + this, lower + next, upper + next]);
                }
                if point.x > 0.0 {
                    self.triangles.push([lower + this, upper + next, upper + this]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::FaultKind;

    #[test]
    fn each_primitive_is_one_unit_across_faces_outward_and_has_its_volume() {
        let volumes = [
            (Primitive::Cube, 1.0),
            (Primitive::Sphere, PI / 6.0),
            (Primitive::Cone, PI / 12.0),
            (Primitive::Cylinder, PI / 4.0),
            (Primitive::Torus, 2.0 * PI * PI * 0.35 * 0.15 * 0.15),
            (Primitive::Octahedron, 1.0 / 6.0),
        ];
        for (primitive, volume) in volumes {
            let mesh = Mesh::primitive(primitive, &Budget::new(1)).unwrap();
            let reach = mesh.vertices().iter().fold(Vec3::ZERO, |reach, vertex| reach.max(vertex.abs()));
            assert_eq!((reach.x, reach.max_element()), (0.5, 0.5), "{primitive:?}");
            assert!((mesh.volume() / volume - 1.0).abs() < 0.04, "{primitive:?}: {}", mesh.volume());
            assert!(mesh.normals_follow_winding(), "{primitive:?}");
            assert!(mesh.normals().iter().all(|normal| normal.is_normalized()), "{primitive:?}");
        }
    }

    #[test]
    fn a_polygon_faces_z_and_has_the_area_of_its_formula() {
        for sides in [3, 4, 7, 64] {
            let mesh = Mesh::polygon(sides, &Budget::new(1)).unwrap();
            let area = sides as f64 / 8.0 * (TAU / sides as f64).sin();
            assert!((mesh.area() - area).abs() < 1e-6);
            assert!(mesh.normals_follow_winding() && mesh.normals()[0] == Vec3::Z);
        }
    }

    #[test]
    fn a_polygon_of_too_few_or_too_many_sides_is_refused() {
        let fault = |sides, mib| Mesh::polygon(sides, &Budget::new(mib)).unwrap_err();
        assert_eq!(fault(2, 1).message(), "a polygon needs at least 3 sides, not 2");
        assert!(fault(1_000_000_000, 4096).message().contains("--max-data"));
        assert_eq!(fault(usize::MAX, usize::MAX).kind(), FaultKind::Limit);
    }
}
