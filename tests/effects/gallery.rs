//! Every shipped effect runs, in both modes, does what its page says, and has its picture there.

use std::path::Path;

use ennead::glam::{Vec2, Vec3};
use ennead::{Effect, Value};

use crate::harness::*;

/// Parameters that make the large effects quick in an unoptimised build.
pub const SMALL: [(&str, &str, f64); 13] = [
    ("planet", "winds", 50.0),
    ("fireworks", "stars", 12.0),
    ("campfire", "flames", 60.0),
    ("galaxy", "stars", 1000.0),
    ("nebula", "rate", 100.0),
    ("rain", "drops", 100.0),
    ("word", "sparks", 1000.0),
    ("morph", "points", 200.0),
    ("lorenz", "paths", 60.0),
    ("slime", "spores", 1000.0),
    ("murmuration", "birds", 300.0),
    ("life", "particles", 500.0),
    ("pulse", "points", 200.0),
];

fn small(setup: Setup, name: &str) -> Effect {
    let settings = SMALL.iter().filter(|small| small.0 == name);
    setup.builtin(name, &settings.map(|&(_, name, value)| (name, Value::from(value))).collect::<Vec<_>>())
}

#[test]
fn every_emitter_gives_births_and_loses_none_to_nan() {
    for setup in setups(&[15.0]) {
        for name in ennead::builtin_names() {
            let mut effect = small(setup, name);
            effect.advance(4.0).unwrap();
            for emitter in effect.emitters() {
                let counts = emitter.counts();
                assert!(counts.born > 0 && counts.removed == 0, "{name}, {}: {counts:?}", emitter.name());
            }
        }
    }
}

#[test]
fn the_nebula_follows_the_pointer() {
    let mut effect = small(USUAL, "nebula");
    effect.set_mouse(Vec2::new(0.9, 0.2), Some(Vec3::new(8.0, -3.0, 0.0))).unwrap();
    effect.advance(2.0).unwrap();
    assert_close(effect.emitter("gas").unwrap().pose().position.into(), [8.0, -3.0, 0.0], 1e-2);
}

#[test]
fn below_the_onset_of_chaos_lorenz_paths_end_at_the_fixed_points() {
    let (rho, beta) = (10.0, 8.0_f64 / 3.0);
    let mut effect = Setup { hz: 30.0, ..USUAL }
        .builtin("lorenz", &[("rho", rho.into()), ("speed", 1.into()), ("paths", 30.into())]);
    effect.advance(6.0).unwrap();
    let (oldest, side) = (&particles(&effect, "paths")[0], (beta * (rho - 1.0)).sqrt());
    assert_close(oldest.position().abs(), [side, side, rho - 1.0], 1e-2);
}

#[test]
fn the_gallery_page_shows_every_effect() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let page = std::fs::read_to_string(docs.join("gallery.md")).unwrap();
    for name in ennead::builtin_names() {
        let picture = format!("images/{name}.png");
        assert!(page.contains(&picture) && docs.join(&picture).is_file(), "{picture}");
    }
}
