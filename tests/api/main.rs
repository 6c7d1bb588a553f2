//! A host program can do all that the command line and the viewer do, and faults reach it typed.

#[path = "../common/mod.rs"]
mod common;

mod draw_lists;
mod driving;
mod hosting;
mod keeping;
#[cfg(feature = "viewer")]
mod layer;
mod parameters;
mod properties;
mod reloading;

use ennead::{Effect, Options, Source};

#[track_caller]
fn load(script: &str) -> Effect {
    Effect::load(Source::text("main.lua", script), Options::default()).unwrap()
}

#[track_caller]
fn reload(effect: &mut Effect, script: &str) {
    effect.reload_from(Source::text("main.lua", script)).unwrap();
}

/// An attribute of each particle of the emitter `e`, in order of id.
#[track_caller]
fn column(effect: &Effect, name: &str) -> Vec<Vec<f32>> {
    let mut rows = Vec::new();
    for pool in effect.emitter("e").unwrap().pools() {
        let components = pool.attribute(name).unwrap();
        let value = |index| components.iter().map(|values| values.get(index)).collect::<Vec<_>>();
        rows.extend((0..pool.len()).map(|index| (pool.id(index), value(index))));
    }
    rows.sort_by_key(|(id, _)| *id);
    rows.into_iter().map(|(_, value)| value).collect()
}

#[track_caller]
fn numbers(effect: &Effect, name: &str) -> Vec<f32> {
    column(effect, name).concat()
}

/// Every particle's emitter, id, kind, leg and the bits of its age and attributes.
fn fingerprint(effect: &Effect) -> Vec<(String, u64, String, u32, Vec<u32>)> {
    let mut rows = Vec::new();
    for emitter in effect.emitters() {
        for pool in emitter.pools() {
            let mut names: Vec<_> = emitter.attributes().map(|(name, _)| name).collect();
            names.sort_unstable();
            let columns: Vec<_> = names.iter().flat_map(|name| pool.attribute(name).unwrap()).collect();
            rows.extend((0..pool.len()).map(|index| {
                let bits =
                    columns.iter().map(|values| values.get(index)).chain([pool.age(index)]).map(f32::to_bits);
                (emitter.name().into(), pool.id(index), pool.kind().into(), pool.leg(index), bits.collect())
            }));
        }
    }
    rows.sort();
    rows
}
