//! The examples with long loops are compiled, are right, and take an edit while they run.

use ennead::glam::Vec3;
use ennead::{Effect, Source, Value};

use crate::common::Folder;
use crate::common::patient;
use crate::modes::{assert_compiles, assert_modes_agree, milder_on_wgsl};

const NBODY: &str = include_str!("../../examples/nbody.lua");
const MANDELBROT: &str = include_str!("../../examples/mandelbrot.lua");

fn vectors(effect: &Effect, attribute: &str) -> Vec<Vec3> {
    let emitter = effect.emitters().next().unwrap();
    let pool = emitter.pools().next().unwrap();
    let parts = pool.attribute(attribute).unwrap();
    (0..pool.len())
        .map(|at| Vec3::from_slice(&parts.iter().map(|part| part.get(at)).collect::<Vec<_>>()))
        .collect()
}

#[test]
fn both_are_compiled_and_mean_the_same() {
    let mandelbrot =
        MANDELBROT.replace("{ 200,", "{ 20,").replace("{ 3000,", milder_on_wgsl("{ 3000,", "{ 100,"));
    for script in [NBODY.replace("{ 3000,", "{ 70,"), mandelbrot] {
        assert_compiles(&script, 0.1);
        assert!(assert_modes_agree(&script, 4, 1e-4));
    }
}

/// Pulls come in equal and opposite pairs, but for the step that each star moves before it is pulled.
#[test]
fn the_stars_keep_their_momentum() {
    let mut effect =
        Effect::load_with(Source::text("nbody.lua", NBODY), patient(), &[("stars", Value::Number(300.0))])
            .unwrap();
    effect.step().unwrap();
    let before = vectors(&effect, "velocity");
    effect.advance(0.5).unwrap();
    let changes: Vec<Vec3> =
        vectors(&effect, "velocity").iter().zip(before).map(|(now, before)| now - before).collect();
    let (net, gross) =
        (changes.iter().sum::<Vec3>().length(), changes.iter().map(|change| change.length()).sum::<f32>());
    assert!(gross > 100.0 && net < 0.02 * gross, "{net} of {gross}");
}

#[test]
fn an_edit_inside_a_loop_shows_in_the_same_particles() {
    let script = MANDELBROT.replace("{ 200,", "{ 20,");
    let folder = Folder::with_script(&script);
    let mut effect = Effect::load(Source::file(folder.path("main.lua")), patient()).unwrap();
    effect.advance(0.05).unwrap();
    let places = vectors(&effect, "position");
    assert!(vectors(&effect, "color").iter().any(|color| *color != Vec3::ZERO));

    // No point escapes from z = 0.
    folder.write("main.lua", script.replace("x * x - y * y + cx, 2 * x * y + cy", "0, 0"));
    effect.reload().unwrap();
    effect.step().unwrap();
    assert_eq!((vectors(&effect, "position"), vectors(&effect, "color")), (places, vec![Vec3::ZERO; 400]));
}
