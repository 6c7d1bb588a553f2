//! Seeded fuzzers of what reads a user's declarations and `--set` values. Whatever they are given,
//! the answer is an effect that runs and can be drawn, or a fault that says where and why; never a panic or a hang.
//! It is the same answer compiled and interpreted.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ennead::draw::Geometry;
use ennead::glam::{Affine3A, Vec3};
use ennead::{DrawList, Effect, Event, Fault, FaultKind, MemoryFiles, Options, Source, Value, View};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::common::seeds::seeds;
use crate::grammar::expand;
use crate::{listen, modes, text};

const MOST_PARTICLES: usize = 300;

/// The locals that the grammar's rules use.
const OPENING: &str =
    "local e, o, m, params, cycle = fx.emitter { name = 'first' }, fx.object {}, mesh.cone(), {}, {}
    cycle[1], cycle.size = cycle, cycle\n";
const RESOURCES: &str =
    "local g, picture = fx.grid { name = 'g', cells = { 4, 4 } }, fx.text('a', { height = 8 })\n";
const FILES: &str = "local rows, sound = fx.data('a.csv'), fx.audio('a.wav')\n";
const PARTS: &str = "local kept, effect = fx.keep('first', function() return {} end), fx.effect('part.lua')
    local instance = effect:play()\n";

const PART: &str = "local params = fx.params { size = 1, a = curve { 0, 1 }, b = { range = { 0.05, 1 } }, heat = '#f80' }
    local e = fx.emitter { rate = params.size * 60, init = { lifetime = params.b }, process = over_life { size = params.a } }
    fx.on('first', function(values) e:emit(2, { color = params.heat }) fx.send('a', values) end)";

/// A tenth of a second of a saw wave, in eight bits at 8,000 Hz.
fn wav() -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let format = words(&[16, 1 | 1 << 16, 8000, 8000, 1 | 8 << 16]);
    let samples: Vec<u8> = (0..800).map(|at| (at % 16 * 16) as u8).collect();
    [&b"RIFF"[..], &words(&[836]), b"WAVEfmt ", &format, b"data", &words(&[800]), &samples].concat()
}

/// The script, beside one file of each sort.
fn source(script: &str) -> Source {
    let files = MemoryFiles::new();
    files.insert("main.lua", script);
    files.insert("part.lua", PART);
    files.insert("a.csv", "a,b,size\n1,x,0.5\n,y,2\n3,z,1e39\n");
    files.insert("a.json", r#"[{ "a": 1, "size": 2 }, { "size": null }, [3]]"#);
    files.insert("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    files.insert("a.ply", include_bytes!("../../docs/data/corners.ply"));
    files.insert("a.png", include_bytes!("../../docs/data/checker.png"));
    files.insert("a.wav", wav());
    Source::memory("main.lua", &files)
}

/// Runs `trial`, which tells whether its input was accepted, on at least `least` inputs.
fn fuzz(least: u64, make: impl Fn(&mut Random) -> String, trial: impl Fn(&str) -> bool) {
    let (mut tried, mut accepted) = (0, 0);
    for seed in seeds(least) {
        let input = make(&mut Random::seed_from_u64(seed));
        let is_accepted = catch_unwind(AssertUnwindSafe(|| trial(&input)))
            .unwrap_or_else(|_| panic!("that was seed {seed}:\n{input}"));
        (tried, accepted) = (tried + 1, accepted + u64::from(is_accepted));
    }
    println!("{tried} inputs, of which {accepted} were accepted");
    assert!(accepted > tried / 50 && accepted < tried, "the inputs should be a mix of good and bad");
}

/// A host that follows the batches reads nothing outside the list's arrays, and draws all that is in them.
fn check_draw_list(effect: &Effect, list: &mut DrawList) {
    effect.draw(&View::perspective(Affine3A::from_translation(Vec3::NEG_Z * 16.0), 0.8, 720), list);
    let (mut indices, mut sprites) = (0, 0);
    for batch in list.batches() {
        assert!(batch.texture.image < list.images().len());
        assert!(batch.pixel.is_none_or(|pixel| !list.pixels()[pixel].wgsl().is_empty()));
        match batch.geometry.clone() {
            Geometry::Triangles(range) => {
                let corners = if batch.pixel.is_some() { list.pixel_vertices().len() } else { usize::MAX };
                indices += range.len();
                assert!(
                    list.indices()[range]
                        .iter()
                        .all(|&at| (at as usize) < list.vertices().len().min(corners))
                );
            }
            Geometry::Sprites(range) => sprites += list.sprites()[range].len(),
            Geometry::Meshes { mesh, indices, instances, .. } => {
                let mesh = &list.meshes()[mesh];
                assert!(mesh.indices()[indices].iter().all(|&at| (at as usize) < mesh.vertices().len()));
                assert!(!list.mesh_instances()[instances].is_empty());
            }
        }
    }
    assert_eq!((indices, sprites), (list.vertices().len() / 4 * 6, list.sprites().len()));
    let colors = list.vertices().iter().map(|vertex| vertex.color);
    let colors = colors.chain(list.sprites().iter().map(|sprite| sprite.color));
    let colors = colors.chain(list.mesh_instances().iter().map(|instance| instance.color));
    assert!(colors.flatten().all(f32::is_finite), "a colour would spoil all that is blended with it");
}

fn check_particles(effect: &Effect) {
    assert!(effect.emitters().map(|emitter| emitter.counts().alive).sum::<u64>() <= MOST_PARTICLES as u64);
    for emitter in effect.emitters() {
        let counts = emitter.counts();
        assert_eq!(counts.born, counts.alive + counts.ended + counts.removed);
        for pool in emitter.pools() {
            let lifetimes = pool.attribute("lifetime").unwrap()[0];
            assert!((0..pool.len()).all(|at| pool.age(at).is_finite() && !lifetimes.get(at).is_nan()));
            assert!((0..pool.len()).all(|at| pool.positions().iter().all(|axis| axis.get(at).is_finite())));
        }
    }
}

fn check_wording(fault: &Fault) {
    let is_in_data = fault.file().is_some_and(|file| !file.ends_with(".lua"));
    assert!(is_in_data || fault.line().is_some() && fault.source_line().is_some(), "no line: {fault}");
    let leaks = ["[ennead]", "bad argument #", "error converting", "traceback", "--max-seconds"];
    assert!(
        fault.message().len() < 400 && !leaks.iter().any(|leak| fault.message().contains(leak)),
        "{fault}"
    );
}

/// Gives what does not depend on rounding: each event without its values, and each emitter's counts.
fn run_and_reload(script: &str, options: Options) -> Result<Vec<String>, Fault> {
    let mut effect = Effect::load(source(script), options)?;
    let (mut lists, mut outcome) = ([DrawList::default(), DrawList::with_sprite_instances()], Vec::new());
    for step in 0..8 {
        effect.step()?;
        #[cfg(feature = "viewer")]
        ennead::Layer::default().update(&effect);
        check_draw_list(&effect, &mut lists[step % 2]);
        outcome.extend(std::iter::from_fn(|| effect.poll_event()).map(|event| match event {
            Event::Sent { instance, name, .. } => format!("{instance:?} sent {name}"),
            Event::Failed { fault, .. } => {
                check_wording(&fault);
                fault.to_string()
            }
            other => format!("{other:?}"),
        }));
        match step {
            1 => effect.set_button("mouse_left", true)?,
            2 => effect
                .parameters()
                .into_iter()
                .try_for_each(|(name, value)| effect.set_parameter(&name, value))?,
            4 => effect.reload_from(source(script))?,
            _ => {}
        }
    }
    check_particles(&effect);
    outcome.extend(effect.emitters().map(|emitter| format!("{}: {:?}", emitter.name(), emitter.counts())));
    Ok(outcome)
}

#[test]
fn declarations() {
    fuzz_scripts(&[OPENING], "statement");
}

#[test]
fn queries_grids_meshes_and_images() {
    fuzz_scripts(&[OPENING, RESOURCES], "sight");
}

#[test]
fn looks_pixels_and_the_camera() {
    fuzz_scripts(&[OPENING, RESOURCES], "drawing");
}

#[test]
fn data_text_and_sounds() {
    fuzz_scripts(&[OPENING, RESOURCES, FILES], "reading");
}

#[test]
fn parameters_and_what_is_kept() {
    fuzz_scripts(&[OPENING, PARTS], "tuning");
}

#[test]
fn instances_and_events() {
    fuzz_scripts(&[OPENING, RESOURCES, PARTS], "playing");
}

/// Each script is `opening`, and a few statements by `rule`.
fn fuzz_scripts(opening: &[&str], rule: &str) {
    let make = |random: &mut Random| {
        let statements = (0..random.random_range(1..5)).map(|_| expand(rule, random, 0) + ";\n");
        opening.concat() + &statements.collect::<String>()
    };
    fuzz(200, make, |script| {
        let [mut compiled, interpreted] = modes().map(|mut options| {
            options.keep_previous = true;
            let limits = &mut options.limits;
            (limits.particles, limits.memory_mib, limits.data_mib, limits.seconds) =
                (MOST_PARTICLES, 32, 16, 60.0);
            options
        });
        let heard = listen(&mut compiled);
        let mut outcome = run_and_reload(script, compiled.clone());
        // In the step that meets the limit, emitters that share pools give birth after the others.
        if heard.lock().unwrap().iter().any(|message| format!("{message:?}").contains("--max-particles")) {
            compiled.share_no_pools();
            outcome = run_and_reload(script, compiled);
        }
        assert_eq!(outcome, run_and_reload(script, interpreted));
        outcome.inspect_err(check_wording).is_ok()
    });
}

#[test]
fn set_values() {
    const SCRIPT: &str = "local params = fx.params { n = 1, on = true, v = vec3(0, 0, 0), c = '#fff', s = { 'a', choices = { 'a', '1' } } }
        fx.emitter { rate = 60, init = function(p) p.size, p.position, p.color = params.n, params.v, params.c end }";
    const PIECES: &str = "0|1|25|1.5|.|-|+|e|e39|e308|e-400|,|,|,2,3| |\t|#|f|F80|#102030|true|False|nan|inf|a|_|x|=|'|\0|é|１|−|\u{feff}";
    let make = |random: &mut Random| {
        let pieces: Vec<&str> = PIECES.split('|').collect();
        (0..random.random_range(0..5)).map(|_| *pieces.choose(random).unwrap()).collect()
    };
    let load = |name: &str, value: &str| {
        Effect::load_with(text(SCRIPT), modes()[0].clone(), &[(name, value.into())])
    };
    fuzz(100, make, |given| {
        let accepted = ["n", "on", "v", "c", "s", given].into_iter().filter(|name| match load(name, given) {
            Err(fault) => {
                assert!(fault.kind() == FaultKind::Argument && fault.message().contains(name), "{fault:?}");
                false
            }
            Ok(mut effect) => {
                effect.step().unwrap();
                let value = effect.parameters().into_iter().find(|parameter| parameter.0 == *name).unwrap().1;
                assert!(!matches!(value, Value::Number(number) if !number.is_finite()));
                assert_eq!(load(name, &value.to_string()).unwrap().parameters(), effect.parameters());
                true
            }
        });
        accepted.count() > 0
    });
}
