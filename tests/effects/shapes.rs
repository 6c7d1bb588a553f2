//! Shapes are sampled evenly, face the right way, and add to what a particle already has.

use std::f64::consts::FRAC_PI_3;

use ennead::glam::DVec3;

use crate::harness::*;

/// Particles as `init` left them, in each mode.
fn samples(init: &str, fields: &str) -> impl Iterator<Item = Vec<Particle>> {
    setups(&[60.0]).map(move |setup| {
        let still = "function(p) p.launch, p.velocity = p.velocity, vec3(0, 0, 0) end";
        let fields = format!("attributes = {{ launch = vec3(0, 0, 0) }}, {fields}");
        let mut effect = setup.burst(3000, &format!("{init}, {still}"), &fields);
        effect.step().unwrap();
        particles(&effect, "e")
    })
}

#[test]
fn an_eighth_of_a_ball_lies_within_half_its_radius() {
    for all in samples("shape.sphere { radius = 4, speed = 3 }", "") {
        assert_share(&all, 1.0 / 8.0, |p| p.position().length() < 2.0);
        for p in &all {
            assert!(p.position().length() <= 4.0001);
            assert_close(p.vector("launch"), p.position().normalize() * 3.0, 1e-4);
        }
    }
}

#[test]
fn equal_slices_of_a_spheres_surface_get_equal_shares() {
    for all in samples("shape.sphere { radius = 2, surface = true }", "") {
        all.iter().for_each(|p| assert_near(p.position().length(), 2.0, 1e-4));
        (0..3).for_each(|axis| assert_share(&all, 0.25, |p| p.position()[axis] > 1.0));
    }
}

#[test]
fn a_quarter_of_a_disc_lies_within_half_its_radius() {
    for all in samples("shape.disc { radius = 2 }", "") {
        assert_share(&all, 0.25, |p| p.position().length() < 1.0);
        assert_share(&all, 0.25, |p| p.position().x > 0.0 && p.position().z > 0.0);
        all.iter().for_each(|p| assert_near(p.position().y, 0.0, 1e-5));
    }
}

#[test]
fn a_ring_faces_any_axis_and_sends_particles_outward() {
    for axis in [DVec3::Z, DVec3::NEG_Z, DVec3::new(1.0, 2.0, -3.0)] {
        let init = format!("shape.ring {{ radius = 3, axis = vec3({}, {}, {}) }}", axis.x, axis.y, axis.z);
        for all in samples(&init, "") {
            let side = axis.normalize().any_orthonormal_vector();
            assert_share(&all, 1.0 / 3.0, |p| p.position().dot(side) > 1.5);
            for p in &all {
                assert_near(p.position().dot(axis), 0.0, 1e-4);
                assert_close(p.position(), p.vector("direction") * 3.0, 1e-4);
            }
        }
    }
}

#[test]
fn a_cone_fills_its_solid_angle_about_the_emitters_up() {
    let init = "shape.cone { angle = math.pi / 3, radius = 2, speed = { 2, 6 } }";
    for all in samples(init, "rotation = quat.euler(0, 0, -math.pi / 2)") {
        let lean = |p: &Particle| p.vector("direction").angle_between(DVec3::X);
        let inner = (1.0 - (FRAC_PI_3 / 2.0).cos()) / (1.0 - FRAC_PI_3.cos());
        assert_share(&all, inner, |p| lean(p) < FRAC_PI_3 / 2.0);
        assert_share(&all, 0.25, |p| p.position().length() < 1.0);
        assert_share(&all, 0.25, |p| p.vector("launch").length() < 3.0);
        for p in &all {
            assert!(lean(p) < FRAC_PI_3 + 1e-4);
            assert_near(p.vector("direction").length(), 1.0, 1e-5);
            assert_near(p.position().x, 0.0, 1e-5);
        }
    }
}

#[test]
fn a_box_is_filled_evenly_and_turned_by_the_rotation() {
    for all in samples("shape.box { size = vec3(2, 4, 8) }", "rotation = quat.euler(0, 0, math.pi / 2)") {
        let reach = |p: &Particle| (p.position() / DVec3::new(2.0, 1.0, 4.0)).abs().max_element();
        assert_share(&all, 1.0 / 8.0, |p| reach(p) < 0.5);
        assert!(all.iter().all(|p| reach(p) < 1.0001));
        assert_close(all[0].vector("direction"), DVec3::NEG_X, 1e-5);
    }
}

#[test]
fn shapes_add_to_position_and_velocity() {
    let init = "velocity = vec3(1, 0, 0), shape.line { from = vec3(0, 0, 1), to = vec3(0, 0, 5), speed = 2 }";
    for all in samples(init, "position = vec3(7, 0, 0)") {
        assert_share(&all, 0.25, |p| p.position().z < 2.0);
        for p in &all {
            assert_close(p.position(), [7.0, 0.0, p.position().z.clamp(1.0, 5.0)], 1e-5);
            assert_close(p.vector("launch"), [1.0, 2.0, 0.0], 1e-5);
        }
    }
}

#[test]
fn a_mesh_is_sampled_by_area() {
    // The second triangle has nine times the area of the first.
    let init = "shape.mesh { scale = 2, mesh = mesh.new {
        vertices = { vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(3, 0, 1), vec3(0, 3, 1) },
        triangles = { { 1, 2, 3 }, { 4, 5, 6 } } } }";
    for all in samples(init, "") {
        assert_share(&all, 0.1, |p| p.position().z < 1.0);
        assert_share(&all, 0.9 / 4.0, |p| p.position().z > 1.0 && p.position().x + p.position().y < 3.0);
        all.iter().for_each(|p| assert_close(p.vector("direction"), DVec3::Z, 1e-5));
    }
}

#[test]
fn a_zero_axis_or_direction_means_up() {
    let zero = "vec3(0, 0, 0)";
    for init in [
        format!("shape.cone {{ angle = 0, axis = {zero} }}"),
        format!("direction = {zero}, shape.cone {{ angle = 0 }}"),
    ] {
        for all in samples(&init, "") {
            assert_close(all[0].vector("direction"), DVec3::Y, 1e-6);
        }
    }
}
