//! How particles look at a moment within their step, for kernels that read a pool on its device.

use crate::device::{Array, Device, Kernel};
use crate::error::Result;
use crate::particles::{AttributeId as Id, Column};
use crate::runtime::Particles;
use crate::sim::earlier_columns;

const LOOKS: &str = include_str!("looks_there.wgsl");

/// In the order in which `looks_there.wgsl` numbers them.
pub(super) fn columns(pool: &Particles) -> Vec<Column> {
    let of = |id: Id| id.slot().value();
    let motion = of(Id::POSITION)
        .chain(pool.previous_columns())
        .chain(of(Id::VELOCITY))
        .chain(of(Id::SPIN))
        .chain(of(Id::ROLL));
    let life = [Column::ID[0], Column::LEG, Column::LEG_STEP, Column::LEG_AGE, Column::ENDED_AT];
    motion
        .chain(life)
        .chain(earlier_columns().map(|pair| pair.0))
        .chain(earlier_columns().map(|pair| pair.1))
        .collect()
}

/// With what `looks_there.wgsl` needs. `lag` is how far its looks go back through the step.
pub(super) fn kernel(device: &Device, body: &'static str, pool: &Particles, lag: f32) -> Kernel {
    let is_used =
        |id: Id| id.slot().value().any(|column| pool.resident().is_some_and(|pool| pool.uses(column)));
    let kernel = device
        .kernel(body)
        .library(LOOKS)
        .number("lag", lag)
        .number("dt", pool.dt())
        .word("step", pool.step() as u32);
    kernel
        .number("stretch", pool.look().stretch)
        .word("rolls", is_used(Id::ROLL).into())
        .word("spins", is_used(Id::SPIN).into())
}

/// A column as a `pixel` reads it, if that is on a device.
pub(super) fn pixel_column(pool: &Particles, column: Column, lag: f32) -> Option<Result<Array>> {
    let (there, all) = (pool.resident()?, columns(pool));
    let (device, blended) =
        (there.device()?, earlier_columns().position(|pair| pair.0 == column).filter(|_| lag > 0.0));
    if column != Column::LEG_AGE && blended.is_none() {
        return there.same(column).is_none().then(|| there.array(column, device));
    }
    const READ: &str = "words[given.first_row + i] = bitcast<u32>(select(age(i), look(LOOKS + given.look, i), given.is_look != 0u));";
    let kernel = kernel(device, READ, pool, lag)
        .size("look", blended.unwrap_or(0))
        .word("is_look", blended.is_some().into());
    Some(
        device
            .array(there.len())
            .and_then(|words| there.read_rows(&all, kernel.write("words", &words)).map(|()| words)),
    )
}
