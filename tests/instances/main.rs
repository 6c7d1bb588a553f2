//! An instance is its effect as that would run alone, wherever it is played, whatever else is playing, and
//! whether or not its emitters share their pools.

#[path = "../common/mod.rs"]
mod common;

mod alone;
mod controls;
mod events;
mod faults;
mod limits;
mod output;
mod placing;
mod reloading;
mod sharing;
mod stage;

use std::sync::{Arc, Mutex};

use common::patient;
use ennead::glam::Vec3;
use ennead::{Effect, Emitter, MemoryFiles, Message, Options, Source};

/// `main.lua`, among the other files.
fn source(main: &str, others: &[(&str, &str)]) -> Source {
    let files = MemoryFiles::default();
    files.insert("pulse.ogg", include_bytes!("../../scripts/pulse.ogg"));
    [("main.lua", main)]
        .iter()
        .chain(others)
        .for_each(|(name, text)| files.insert(*name, text.as_bytes().to_vec()));
    Source::memory("main.lua", &files)
}

#[track_caller]
fn load(main: &str, others: &[(&str, &str)]) -> Effect {
    Effect::load(source(main, others), patient()).unwrap()
}

/// Options that keep what is printed and warned of.
fn listening() -> (Options, Arc<Mutex<Vec<String>>>) {
    let (mut options, heard) = (Options::default(), Arc::<Mutex<Vec<String>>>::default());
    let list = heard.clone();
    options.on_message = Arc::new(move |message| {
        if let Message::Print(text) | Message::Warning(text) = message {
            list.lock().unwrap().push(text);
        }
    });
    (options, heard)
}

/// What the script prints in that many steps.
#[track_caller]
fn printed(main: &str, others: &[(&str, &str)], count: usize) -> Vec<String> {
    let (options, heard) = listening();
    steps(&mut Effect::load(source(main, others), options).unwrap(), count);
    heard.lock().unwrap().clone()
}

#[track_caller]
fn steps(effect: &mut Effect, count: usize) {
    (0..count).for_each(|_| effect.step().unwrap());
}

fn of_instance(effect: &Effect, number: u64) -> impl Iterator<Item = Emitter<'_>> {
    effect.emitters().filter(move |emitter| emitter.instance().is_some_and(|id| id.to_bits() == number))
}

fn alive<'a>(emitters: impl Iterator<Item = Emitter<'a>>) -> u64 {
    emitters.map(|emitter| emitter.counts().alive).sum()
}

/// An emitter's totals, and every particle's id, leg, age and attributes, in the order of its pools.
fn contents(emitter: Emitter<'_>) -> (String, ennead::Counts, Vec<Vec<u32>>) {
    let mut rows = Vec::new();
    for (pool, kind) in emitter.pools().zip(0..) {
        let columns: Vec<_> =
            emitter.attributes().flat_map(|(name, _)| pool.attribute(name).unwrap()).collect();
        let columns = [&columns[..], &pool.previous_positions()].concat();
        rows.extend((0..pool.len()).map(|index| {
            let numbers = columns.iter().map(|values| values.get(index)).chain([pool.age(index)]);
            // Adding zero makes one value of both zeros.
            let bits =
                numbers.map(|number| if number.is_nan() { u32::MAX } else { (number + 0.0).to_bits() });
            bits.chain([kind, pool.id(index) as u32, pool.leg(index)]).collect()
        }));
    }
    (emitter.name().to_owned(), emitter.counts(), rows)
}

/// In the world, in order of id.
fn places(emitter: Emitter<'_>) -> Vec<Vec3> {
    let mut places = Vec::new();
    for pool in emitter.pools() {
        let own = |index| Vec3::from(pool.positions().map(|values| values.get(index)));
        places.extend(
            (0..pool.len()).map(|at| (pool.id(at), pool.space().to_affine().transform_point3(own(at)))),
        );
    }
    places.sort_by_key(|&(id, _)| id);
    places.into_iter().map(|(_, place)| place).collect()
}

#[track_caller]
fn assert_near(got: Vec3, wanted: Vec3) {
    assert!(got.abs_diff_eq(wanted, 1e-4), "{got} is not {wanted}");
}
