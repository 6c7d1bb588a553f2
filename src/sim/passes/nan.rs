//! Notices when an interpreted entry makes a particle's motion NaN or infinite. Unlike a program, it
//! cannot be run again later to find that out, and beside the interpreter a look at the columns is free.

use super::context::PassContext;
use super::entry::NanWrite;
use crate::particles::{AttributeId, Column, Pool, Slot, Words};

/// The attributes through which a position is lost.
pub(super) const MOTION: [AttributeId; 2] = [AttributeId::POSITION, AttributeId::VELOCITY];

/// The columns of an attribute that hooks write.
pub(super) fn written(slot: Slot) -> impl Iterator<Item = Column> {
    slot.value().chain(slot.target())
}

fn first_row_not_finite(pool: &Pool, column: Column) -> Option<usize> {
    let is_bad = |word: &u32| !f32::from_bits(*word).is_finite();
    match pool.words(column) {
        Words::Same(word) => is_bad(&word).then_some(0),
        // A sweep with no early exit is vectorised.
        Words::Each(words) if words.iter().fold(false, |any, word| any | is_bad(word)) => {
            words.iter().position(is_bad)
        }
        Words::Each(_) => None,
    }
}

/// The first particle of a pool, which is not empty, whose motion is not finite.
fn find(pool: &Pool, step: u64) -> Option<NanWrite> {
    MOTION.into_iter().find_map(|attribute| {
        let row = written(attribute.slot()).filter_map(|column| first_row_not_finite(pool, column)).min()?;
        Some(NanWrite { step, particle: pool.id(row), attribute })
    })
}

/// Runs an entry, and notes it if that spoils a pool in which all was finite.
pub(super) fn watch<R>(
    entry: u32,
    pool: &mut Pool,
    context: &mut PassContext<'_>,
    run: impl FnOnce(&mut Pool, &mut PassContext<'_>) -> R,
) -> R {
    let was_finite = find(pool, context.now.step).is_none();
    let outcome = run(pool, context);
    if was_finite && let Some(write) = find(pool, context.now.step) {
        context.entries[entry as usize].last_nan = Some(write);
    }
    outcome
}
