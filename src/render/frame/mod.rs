//! Everything to draw of one step, packed as the GPU will read it.

mod bounds;
mod columns;
mod meshes;
mod quads;
mod ranks;
mod ribbons;
mod sprites;
mod style;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use bounds::Bounds;

pub(super) use columns::LARGEST_HALF;
pub(super) use meshes::{Instance, MeshBatch, Surface};
pub(super) use quads::{Features, Quads, Texture};
use ranks::Ranks;
pub(super) use style::{GpuStyle, Style};

use crate::effect::Scene;
use crate::runtime::{Emitter, Particles, Runtime};

/// A step's particles and objects, ready to draw. The default is an empty scene.
#[derive(Default)]
pub(crate) struct Frame {
    /// Different for each capture, so that a painter can tell what it has uploaded.
    pub(super) serial: u64,
    pub(super) scene: Scene,
    pub(super) styles: Vec<Style>,
    pub(super) quads: Quads,
    pub(super) meshes: meshes::Meshes,
    /// With many particles, judged from a sample.
    pub bounds: Bounds,
}

impl Frame {
    /// Replaces the contents with the runtime's present state.
    pub fn capture(&mut self, runtime: &Runtime) {
        static CAPTURES: AtomicU64 = AtomicU64::new(1);
        self.serial = CAPTURES.fetch_add(1, Relaxed);
        self.scene = runtime.scene();
        let dt = self.scene.hz.recip() as f32;
        let pools: Vec<_> = runtime.emitters().flat_map(occupied_pools).collect();
        let mut objects = runtime.objects();
        objects.retain(|object| object.visible);
        self.bounds = Bounds::of(&pools, &objects);
        self.styles.clear();
        self.meshes.clear();
        let trail_stride = ribbons::stride(&pools);
        let mut first_rank = 0;
        let records = |pool: &Particles| {
            ribbons::most_segments(pool, trail_stride) + pool.look().sprite.as_ref().map_or(0, |_| pool.len())
        };
        let long = pools.iter().any(|pool| pool.look().trail.is_some() || sprites::need_long_records(pool));
        self.quads.fill(&pools, records, long, |quads| {
            for emitter in runtime.emitters() {
                let ranks = Ranks::new(emitter, first_rank);
                for pool in occupied_pools(emitter) {
                    let style = Style::of_pool(&pool);
                    if self.styles.last() != Some(&style) {
                        self.styles.push(style);
                    }
                    let style = self.styles.len() - 1;
                    self.meshes.add_pool(&pool, style as u32, dt, &ranks);
                    if let Ok(style) = u16::try_from(style) {
                        ribbons::add_pool(quads, &pool, style, dt, trail_stride, &ranks);
                        sprites::add_pool(quads, &pool, style, dt, &ranks);
                    }
                }
                first_rank = ranks.end();
            }
        });
        for (object, rank) in objects.iter().zip(0..) {
            self.meshes.add_object(object, self.styles.len() as u32, first_rank.wrapping_add(rank));
            self.styles.push(Style::of_object(object));
        }
        self.meshes.end();
    }
}

fn occupied_pools(emitter: Emitter<'_>) -> impl Iterator<Item = Particles<'_>> {
    emitter.pools().filter(|pool| !pool.is_empty())
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::live::{Effect, Source};

    fn captured(script: &str) -> Frame {
        let options = crate::Options { keep_previous: true, ..Default::default() };
        let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
        effect.advance(0.5).unwrap();
        let mut frame = Frame::default();
        frame.capture(&effect.runtime);
        frame
    }

    #[test]
    fn bounds_hold_sprites_meshes_and_visible_objects_in_the_world() {
        assert_eq!(captured("fx.emitter {}").bounds.everything, None);
        let frame = captured(
            "fx.emitter { space = 'local', position = vec3(10, 0, 0), scale = 2 }:emit(1, { position = vec3(1, 0, 0) })
            fx.emitter { mesh = mesh.octahedron() }:emit(1, { position = vec3(0, -5, 0), size = 4 })
            fx.object { mesh = mesh.octahedron(), position = vec3(0, 0, 7) }
            fx.object { mesh = mesh.cube(), scale = 100, visible = false }",
        );
        assert_eq!(frame.bounds.everything, Some((vec3(-2.0, -7.0, -2.0), vec3(13.0, 1.0, 7.5))));
    }

    #[test]
    fn bounds_fit_a_rod_and_leave_out_what_cannot_be_seen() {
        let frame = captured(
            "fx.emitter {}:emit(1, { position = vec3(0, -500, 0), alpha = 0 })
            fx.object { mesh = mesh.octahedron(), scale = vec3(40, 1, 2) }",
        );
        assert_eq!(frame.bounds.everything, Some((vec3(-20.0, -0.5, -1.0), vec3(20.0, 0.5, 1.0))));
    }

    #[test]
    fn the_action_leaves_out_a_sky_a_floor_and_a_wide_glow() {
        let backdrop = "fx.emitter {}:emit(1, { position = vec3(0, 90, 0), lifetime = math.huge })
            fx.object { mesh = mesh.cube(), scale = 100 }
            fx.emitter {}:emit(1, { size = 50 })";
        assert_eq!(captured(backdrop).bounds.action, None);
        let frame = captured(&format!(
            "{backdrop} fx.emitter {{}}:emit(1, {{ position = vec3(-3, 0, 0) }})
            fx.emitter {{ process = function(p) p.position = vec3(fx.time * 4, 0, 0) end }}:emit(1, {{ lifetime = math.huge }})"
        ));
        assert_eq!(frame.bounds.action, Some((vec3(-3.0, -0.5, -0.5), vec3(2.5, 0.5, 0.5))));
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
            let records = frame.quads.words().chunks(frame.quads.layout.stride());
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
}
