//! What a capture holds, with no graphics driver.

use glam::vec3;

use super::quads::QuadMaterial;
use super::*;
use crate::kernel::Threads;
use crate::live::{Effect, Source};

fn captured(script: &str) -> Frame {
    let options = crate::Options { keep_previous: true, ..Default::default() };
    let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
    effect.advance(0.5).unwrap();
    let mut frame = Frame::default();
    frame.is_surveyed = true;
    frame.capture(&[&effect.runtime], Selection::STEP);
    frame
}

#[test]
fn bounds_hold_sprites_meshes_and_visible_objects_in_the_world() {
    assert_eq!(captured("fx.emitter {}").bounds().everything, None);
    let frame = captured(
        "fx.emitter { space = 'local', position = vec3(10, 0, 0), scale = 2 }:emit(1, { position = vec3(1, 0, 0) })
        fx.emitter { mesh = mesh.octahedron() }:emit(1, { position = vec3(0, -5, 0), size = 4 })
        fx.object { mesh = mesh.octahedron(), position = vec3(0, 0, 7) }
        fx.object { mesh = mesh.cube(), scale = 100, visible = false }",
    );
    assert_eq!(frame.bounds().everything, Some((vec3(-2.0, -7.0, -2.0), vec3(13.0, 1.0, 7.5))));
}

#[test]
fn bounds_fit_a_rod_and_leave_out_what_cannot_be_seen() {
    let frame = captured(
        "fx.emitter {}:emit(1, { position = vec3(0, -500, 0), alpha = 0 })
        fx.object { mesh = mesh.octahedron(), scale = vec3(40, 1, 2) }",
    );
    assert_eq!(frame.bounds().everything, Some((vec3(-20.0, -0.5, -1.0), vec3(20.0, 0.5, 1.0))));
}

#[test]
fn the_action_leaves_out_a_sky_a_floor_and_a_wide_glow() {
    let backdrop = "fx.emitter {}:emit(1, { position = vec3(0, 90, 0), lifetime = math.huge })
        fx.object { mesh = mesh.cube(), scale = 100 }
        fx.emitter {}:emit(1, { size = 50 })";
    assert_eq!(captured(backdrop).bounds().action, None);
    let frame = captured(&format!(
        "{backdrop} fx.emitter {{}}:emit(1, {{ position = vec3(-3, 0, 0) }})
        fx.emitter {{ process = function(p) p.position = vec3(fx.time * 4, 0, 0) end }}:emit(1, {{ lifetime = math.huge }})"
    ));
    assert_eq!(frame.bounds().action, Some((vec3(-3.0, -0.5, -0.5), vec3(2.5, 0.5, 0.5))));
}

#[test]
fn no_trail_crosses_a_jump_and_what_is_behind_one_stays() {
    // At 20 units a second, the particle has jumped from 3 to -3 twice, the last time 0.05 seconds ago.
    let jump =
        "process = function(p) if p.position.x > 3 then p:teleport(p.position - vec3(6, 0, 0)) end end";
    for (how, seconds) in [("wrap = vec3(6, 0, 0)", 0.2), (jump, 0.2), ("wrap = vec3(6, 0, 0)", 2.0)] {
        let frame = captured(&format!(
            "fx.emitter {{ {how}, sprite = false, trail = {{ seconds = {seconds} }} }}
              :emit(1, {{ velocity = vec3(20, 0, 0), position = vec3(0.1, 0, 0) }})"
        ));
        let records = frame.quads.words().chunks(frame.quads.layout.stride);
        let segments: Vec<_> = records.map(|words| (f32::from_bits(words[0]), words[3] as u16)).collect();
        let leads_back_along_x = |half: u16| half >> 15 == 1;
        assert!(segments.iter().all(|segment| leads_back_along_x(segment.1)), "{how}: {segments:?}");
        assert!(segments.iter().any(|segment| segment.0 < -1.5), "{how}: {segments:?}");
        assert!(segments.iter().any(|segment| segment.0 > 2.0), "{how}: {segments:?}");
    }
}

#[test]
fn a_sprite_takes_32_bytes_or_48_if_it_turns() {
    let bytes = |script| captured(script).quads.bytes();
    assert_eq!(bytes("fx.emitter {}:emit(100)"), 100 * 32);
    assert_eq!(
        bytes("fx.emitter { sprite = 'smoke', align = 'rotation' }:emit(100, { angle = 1 })"),
        100 * 48
    );
}

fn draws(script: &str) -> (Frame, Arrangement, Vec<Draw<QuadMaterial>>) {
    let (frame, mut arrangement) = (captured(script), Arrangement::default());
    let styles: Vec<_> =
        frame.styles.iter().map(|style| style.for_gpu(frame.camera(1.0).to_eye(), 1.0)).collect();
    let draws = arrangement.quads(&frame.quads, &styles, &Threads::new(None));
    (frame, arrangement, draws)
}

#[test]
fn draws_change_only_with_the_material() {
    let (_, _, draws) = draws(
        "local plain, smoke, ink = fx.emitter {}, fx.emitter { sprite = 'smoke' }, fx.emitter { blend = 'multiply' }
        for z, e in { plain, smoke, plain, ink, ink, plain } do e:emit(1, { position = vec3(0, 0, z) }) end",
    );
    let draws: Vec<_> = draws.into_iter().map(|draw| (draw.items, draw.material.texture.is_some())).collect();
    assert_eq!(draws, [(0..3, true), (3..5, false), (5..6, false)]);
}

#[test]
fn finely_mixed_materials_take_a_bounded_number_of_draws() {
    let (_, arrangement, draws) = draws(
        "for _, blend in { 'alpha', 'multiply' } do
          fx.emitter { blend = blend, init = shape.box { size = 9 } }:emit(100000)
        end",
    );
    assert!(draws.len() <= 16_384);
    assert_eq!(draws.iter().map(|draw| draw.items.len()).sum::<usize>(), 200_000);
    for Draw { items, material } in draws {
        let is_second = material.blend == crate::effect::Blend::Multiply;
        assert!(arrangement.order()[items].iter().all(|&index| (index >= 100_000) == is_second));
    }
}

#[test]
fn only_particles_that_have_a_link_become_points() {
    let frame = captured(
        "local e = fx.emitter { links = { within = 1 }, sprite = false }
        for _, x in { 0, 10, 10.5, 20, 30, 30.5, 31.25, 40 } do e:emit(1, { position = vec3(x, 0, 0) }) end",
    );
    let places = Vec::from_iter((0..frame.points.0.len()).map(|at| frame.points.get(at).position.x));
    assert_eq!((places, frame.quads.layout.count), (vec![10.0, 10.5, 30.0, 30.5, 31.25], 3));
}

/// They have 5,000,000,000 pairs.
#[test]
fn a_heap_of_particles_has_as_many_links_as_a_frame_may() {
    let frame = captured("fx.emitter { links = { within = 1 }, sprite = false, blend = 'add' }:emit(100000)");
    assert_eq!(frame.quads.layout.count, 2_000_000);
}
