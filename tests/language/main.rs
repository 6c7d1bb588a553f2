//! Scripts mean what the manual says, compiled or interpreted, and none can harm its host.

#[path = "../common/mod.rs"]
mod common;

mod annotations;
mod decay;
mod docs;
mod driving;
mod files;
mod fuzz;
mod grammar;
mod grids;
mod history;
mod limits;
mod lost;
mod mending;
mod properties;
mod read_policy;
mod reloading;
mod scripts;
mod warnings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ennead::{Effect, Fault, Message, Options, Source};

/// The options of a compiled run and of an interpreted one.
fn modes() -> [Options; 2] {
    [false, true].map(|interpret| {
        let mut options = common::patient();
        (options.interpret, options.on_message) = (interpret, Arc::new(drop));
        options
    })
}

/// Collects what a run prints, and its warnings.
fn listen(options: &mut Options) -> Arc<Mutex<Vec<Message>>> {
    let heard = Arc::<Mutex<Vec<Message>>>::default();
    let shared = heard.clone();
    options.on_message = Arc::new(move |message| shared.lock().unwrap().push(message));
    heard
}

fn text(script: &str) -> Source {
    Source::text("main.lua", script)
}

fn try_run(source: Source, options: &Options, seconds: f64) -> Result<Effect, Fault> {
    let mut effect = Effect::load(source, options.clone())?;
    effect.advance(seconds)?;
    Ok(effect)
}

#[track_caller]
fn run(script: &str, options: &Options, seconds: f64) -> Effect {
    try_run(text(script), options, seconds).unwrap()
}

/// Each particle's id, and the numbers of one attribute, in order of id.
#[track_caller]
fn column(effect: &Effect, emitter: &str, attribute: &str) -> Vec<(u64, Vec<f32>)> {
    let mut rows = Vec::new();
    for pool in effect.emitter(emitter).unwrap().pools() {
        let parts = pool.attribute(attribute).unwrap();
        rows.extend((0..pool.len()).map(|at| (pool.id(at), parts.iter().map(|part| part.get(at)).collect())));
    }
    rows.sort_by_key(|row| row.0);
    rows
}

#[track_caller]
fn numbers(effect: &Effect, emitter: &str, attribute: &str) -> Vec<f32> {
    column(effect, emitter, attribute).into_iter().flat_map(|row| row.1).collect()
}

/// A hash of every particle's id, leg, age and attributes, in the order that they are stored.
fn digest(effect: &Effect) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |word: u64| hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29);
    for emitter in effect.emitters() {
        for pool in emitter.pools() {
            for at in 0..pool.len() {
                [pool.id(at), pool.leg(at).into(), pool.age(at).to_bits().into()]
                    .into_iter()
                    .for_each(&mut add);
            }
            for part in emitter.attributes().flat_map(|(name, _)| pool.attribute(name).unwrap()) {
                (0..pool.len()).for_each(|at| add(part.get(at).to_bits().into()));
            }
        }
    }
    hash
}

/// The entries of a folder of the project, in order.
fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let listed = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = listed.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Tries every case, and then reports all that failed.
#[track_caller]
fn try_all<T>(cases: impl IntoIterator<Item = T>, attempt: impl Fn(T) -> Result<(), String>) {
    let outcomes: Vec<_> = cases.into_iter().map(attempt).collect();
    assert!(!outcomes.is_empty(), "there are no cases");
    let failures: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
