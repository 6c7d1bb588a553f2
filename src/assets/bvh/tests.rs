//! Searches agree with testing every triangle by other formulas, and casts find no crack.

use glam::{DMat3, vec3};

use super::*;
use crate::assets::{Mesh, Primitive};
use crate::limits::Cancel;
use crate::math::random::Stream;

fn deadline(seconds: f64) -> Deadline {
    Deadline::new(seconds, &Cancel::default())
}

fn tree(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Bvh {
    Bvh::new(vertices, triangles, &Budget::new(100), &deadline(100.0)).unwrap()
}

/// In the cube from -1 to 1.
fn point(stream: &mut Stream) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| stream.draw())) * 2.0 - 1.0
}

/// Triangles of many sizes, strewn at random.
fn soup(count: u32, stream: &mut Stream) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let triangle = |_| {
        let (centre, size) = (point(stream), point(stream).x.powi(4) + 0.01);
        [(); 3].map(|()| centre + point(stream) * size)
    };
    ((0..count).flat_map(triangle).collect(), (0..count).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect())
}

/// Solves `from + path * t = a + (b - a) * u + (c - a) * v`, for a point within the triangle.
fn meeting(from: DVec3, path: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let [u, v, t] = (DMat3::from_cols(b - a, c - a, -path).inverse() * (from - a)).to_array();
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(t)
}

fn distance(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let to_edge = |(a, b): (DVec3, DVec3)| {
        point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
    };
    let to_face = meeting(point, (b - a).cross(c - a).normalize(), [a, b, c]).map_or(f64::INFINITY, f64::abs);
    [(a, b), (b, c), (c, a)].map(to_edge).into_iter().fold(to_face, f64::min)
}

#[test]
fn searches_agree_with_brute_force() {
    let (stream, mut hits) = (&mut Stream(7), 0);
    for count in [1, 3, 4, 5, 16, 17, 63, 65, 257, 1500] {
        let (vertices, triangles) = soup(count, stream);
        let tree = tree(&vertices, &triangles);
        for turn in 0..200 {
            let scale = if turn % 2 == 0 { Vec3::ONE } else { point(stream) * 3.0 };
            let all: Vec<_> = triangles
                .iter()
                .map(|triangle| triangle.map(|at| vertices[at as usize].as_dvec3() * scale.as_dvec3()))
                .collect();
            let (from, to) = (point(stream) * 1.5, point(stream) * 1.5);
            let (start, path) = (from.as_dvec3(), to.as_dvec3() - from.as_dvec3());

            let least = all.iter().map(|&corners| distance(start, corners)).fold(f64::INFINITY, f64::min);
            let closest = |within: f64| tree.search(Closest::new(&tree, from, within as f32, scale));
            let found = closest(f64::INFINITY).unwrap();
            assert!((f64::from(found.distance) - least).abs() < 1e-6, "{found:?}, not {least}");
            assert!((found.point.distance(from) - found.distance).abs() < 1e-5);
            assert!(all.iter().any(|&corners| distance(found.point.as_dvec3(), corners) < 1e-6));
            assert_eq!((closest(least * 1.001), closest(least * 0.999)), (Some(found), None));

            let met = all.iter().filter_map(|&corners| Some((meeting(start, path, corners)?, corners)));
            let first = met.filter(|(t, _)| (0.0..=1.0).contains(t)).min_by(|a, b| a.0.total_cmp(&b.0));
            let found = tree.search(Cast::new(&tree, from, to, scale));
            assert_eq!(found.is_some(), first.is_some());
            if let Some((found, (t, [a, b, c]))) = found.zip(first) {
                let normal = (b - a).cross(c - a).normalize() * f64::from(scale.element_product().signum());
                assert!(found.point.as_dvec3().distance(start + path * t) < 1e-6);
                assert!(found.normal.as_dvec3().distance(normal) < 1e-6);
                hits += 1;
            }
        }
    }
    assert!(hits > 300, "{hits}");
}

#[test]
fn searches_that_take_turns_give_the_same_answers() {
    let stream = &mut Stream(1);
    let (vertices, triangles) = soup(20_000, stream);
    let tree = tree(&vertices, &triangles);
    assert!(tree.nodes.len() > CACHED_NODES && tree.nodes.len() <= Bvh::counts(20_000).0);
    let points: Vec<Vec3> = (0..100).map(|_| point(stream)).collect();
    let ask = |at: usize| Closest::new(&tree, points[at], 1.0, Vec3::ONE);
    let mut answers = vec![None; 100];
    let note = |at: usize, hit, _| {
        answers[at] = hit;
        Ok(())
    };
    tree.search_each((0..100).map(|at| (at, ask(at).unwrap())), note).unwrap();
    assert!((0..100).all(|at| answers[at].is_some() && answers[at] == tree.search(ask(at))));
}

#[test]
fn no_cast_slips_through_an_edge_or_a_corner() {
    let stream = &mut Stream(3);
    for primitive in
        [Primitive::Cube, Primitive::Octahedron, Primitive::Sphere, Primitive::Cone, Primitive::Cylinder]
    {
        let mesh = Mesh::primitive(primitive, &Budget::new(1)).unwrap();
        let tree = tree(mesh.vertices(), mesh.triangles());
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|at| mesh.vertices()[at as usize]);
            for aim in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a), a.lerp(b, stream.draw())] {
                for (from, factor) in [(Vec3::ZERO, 2.0), (Vec3::ZERO, 1e20), (point(stream) * 0.1, 1.5)] {
                    let (to, scale) = (from + (aim - from) * factor, vec3(1.0, 4.0, 0.5));
                    let hit = tree.search(Cast::new(&tree, from * scale, to * scale, scale));
                    assert!(
                        hit.is_some_and(|hit| hit.point.distance(aim * scale) < 1e-5),
                        "{primitive:?} {aim}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_closest_normal_tells_inside_from_outside_at_a_sharp_edge() {
    // A blade along z, whose edge is at the origin.
    let vertices = [Vec3::Z, -Vec3::Z, vec3(-1.0, 0.1, 0.0), vec3(-1.0, -0.1, 0.0)];
    let tree = tree(&vertices, &[[0, 1, 2], [1, 0, 3]]);
    for outside in [vec3(1.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0)] {
        let hit = tree.search(Closest::new(&tree, outside, f32::INFINITY, Vec3::ONE)).unwrap();
        assert!(hit.point == Vec3::ZERO && hit.normal.dot(outside) > 0.0, "{hit:?}");
    }
}

#[test]
fn odd_questions_and_degenerate_triangles_get_sane_answers() {
    let vertices = [Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Y * 5.0];
    let flat = tree(&vertices, &[[0, 1, 2], [3, 3, 3], [0, 0, 1]]);
    let closest = |tree: &Bvh, point| tree.search(Closest::new(tree, point, f32::INFINITY, Vec3::ONE));
    let cast = |tree: &Bvh, from, to| tree.search(Cast::new(tree, from, to, Vec3::ONE));
    let hit = |point, normal, distance| Some(Hit { point, normal, distance });
    assert_eq!(closest(&flat, vec3(1.5, 0.0, 2.0)), hit(Vec3::X * 1.5, Vec3::Z, 2.0));
    assert_eq!(closest(&flat, Vec3::Y * 5.0), hit(Vec3::Y * 5.0, Vec3::Y, 0.0));
    assert_eq!(cast(&flat, vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0)), None);

    let face = tree(&vertices, &[[0, 0, 1], [0, 1, 3]]);
    for odd in [Vec3::NAN, Vec3::INFINITY, vec3(0.0, f32::NEG_INFINITY, 0.0)] {
        assert_eq!(
            [closest(&face, odd), cast(&face, odd, Vec3::ZERO), cast(&face, Vec3::ZERO, odd)],
            [None; 3]
        );
    }
    let on = vec3(0.25, 1.0, 0.0);
    assert_eq!(cast(&face, on, on), None);
    assert_eq!(cast(&face, on, on + Vec3::Z), hit(on, Vec3::Z, 0.0));
    assert_eq!(cast(&face, on + Vec3::Z, on), hit(on, Vec3::Z, 1.0));
    assert_eq!(cast(&face, on + Vec3::Z * 3e38, on - Vec3::Z * 3e38), hit(on, Vec3::Z, 3e38));
    assert_eq!(closest(&face, on + Vec3::Z * 3e38), hit(on, Vec3::Z, 3e38));
    assert_eq!(closest(&face, vec3(0.5, -1.0, 0.0)), hit(Vec3::X * 0.5, Vec3::Z, 1.0));
}

#[test]
fn building_keeps_to_the_budget_and_the_deadline() {
    let (vertices, triangles) = soup(15_000, &mut Stream(0));
    let budget = Budget::new(1);
    let build = |seconds| Bvh::new(&vertices, &triangles, &budget, &deadline(seconds));
    assert!(build(0.0).unwrap_err().message().contains("time limit"));
    let first = build(100.0).unwrap();
    assert!(build(100.0).unwrap_err().message().contains("searching a mesh of 15000 triangles"));
    drop(first);
    assert!(build(100.0).is_ok());
}
