//! Words the warning for a particle whose position is lost, and finds the hook at fault.
//!
//! A pass keeps no record of which stage wrote what, since that would slow every step. So when a
//! position is found to be lost, each compiled entry is tried on a copy of the particle that has been
//! made finite again.

use super::context::{Life, PassContext};
use super::executor::Executor;
use super::nan::{MOTION, written};
use crate::effect::{Body, Entry, Hook};
use crate::error::Result;
use crate::particles::{Attribute, AttributeId, Column, Pool};
use crate::sim::controls::state::Controls;
use crate::sim::scripts::Code;

/// In place of values that are not finite: nothing that a formula is likely to single out.
const STAND_IN: [f32; 4] = [0.31, 0.53, 0.71, 0.35];
/// The time that an entry may take on the copy, whose values could keep a loop from ending.
const REHEARSAL_SECONDS: f64 = 1.0;
/// The most hooks that a warning lists.
const MAX_SUSPECTS: usize = 4;

pub(crate) fn warning(
    pool: &Pool,
    row: u32,
    executor: &mut Executor,
    context: &mut PassContext<'_>,
) -> String {
    let cause = interpreted_cause(context)
        // A search that runs out of time or memory only finds nothing.
        .or_else(|| compiled_cause(pool, row, executor, context).ok().flatten())
        .unwrap_or_else(|| suspects(pool, row as usize, &executor.controls, context));
    format!(
        "emitter '{}' has particles whose position is NaN or infinite; they are removed. {cause}. \
         Attributes and compiled hooks hold f32, whose range ends near 3.4e38",
        context.spec.name
    )
}

fn describe(entry: &Entry) -> String {
    format!("the {} hook at {}:{}", entry.hook.name(), entry.place.file, entry.place.line)
}

fn blame(entry: &Entry, particle: u64, attribute: &Attribute) -> String {
    format!("It began with the {} that particle {particle} got from {}", attribute.name, describe(entry))
}

/// What spoils a velocity, or a new leg, loses the position in the step after.
fn interpreted_cause(context: &PassContext<'_>) -> Option<String> {
    let entries = context.spec.entries.iter().zip(&*context.entries);
    let writes = entries.filter_map(|(entry, state)| Some((entry, state.last_nan?)));
    let (entry, write) =
        writes.filter(|(_, write)| write.step + 1 >= context.now.step).min_by_key(|(_, write)| write.step)?;
    Some(blame(entry, write.particle, &context.spec.schema[write.attribute]))
}

/// The entries that may have written to a particle of this kind, in the order of its life.
fn writers<'a>(context: &PassContext<'a>) -> impl Iterator<Item = (usize, &'a Entry)> + use<'a> {
    let (spec, kind) = (context.spec, context.kind);
    let owners = [Hook::Init, Hook::Target, Hook::Process, Hook::Complete]
        .into_iter()
        .flat_map(move |hook| [(hook, None), (hook, Some(kind))]);
    owners.flat_map(move |(hook, owner)| {
        let entries = spec.entries.iter().enumerate();
        entries.filter(move |(_, entry)| entry.hook == hook && entry.kind == owner)
    })
}

fn holds(pool: &Pool, row: usize, attribute: &Attribute, test: fn(f32) -> bool) -> bool {
    written(attribute.slot).any(|column| test(pool.number(column, row)))
}

fn is_spoilt(pool: &Pool, row: usize, attribute: &Attribute) -> bool {
    // Elsewhere an infinity may be meant, as a lifetime's is.
    holds(pool, row, attribute, if MOTION.contains(&attribute.id) { |x| !x.is_finite() } else { f32::is_nan })
}

/// The first entry whose program spoils, in the copy, an attribute that is spoilt in the particle.
fn compiled_cause(
    pool: &Pool,
    row: u32,
    executor: &mut Executor,
    context: &mut PassContext<'_>,
) -> Result<Option<String>> {
    let (schema, id) = (&context.spec.schema, pool.id(row as usize));
    let mut copy = context.spare_pools.take();
    let mut cause = None;
    for (at, entry) in writers(context).filter(|(_, entry)| !matches!(entry.body, Body::Spawn(_))) {
        copy.gather(pool, &[row])?;
        copy.set_all(Column::KILLED, 0);
        make_finite(&mut copy, Column::PREVIOUS);
        for attribute in schema.all().iter().filter(|attribute| attribute.id != AttributeId::LIFETIME) {
            let slot = attribute.slot;
            make_finite(&mut copy, slot.value());
            make_finite(&mut copy, slot.start());
            make_finite(&mut copy, slot.target());
        }
        let is_at_birth =
            entry.hook == Hook::Init || (entry.hook == Hook::Target && copy.number(Column::LEG, 0) == 1.0);
        let life = if is_at_birth { Life::Birth { given: false } } else { context.life };
        let present = std::mem::replace(&mut context.life, life);
        let shorter = executor.deadline.within(REHEARSAL_SECONDS);
        let deadline = std::mem::replace(&mut executor.deadline, shorter);
        let rehearsed = executor.rehearse(at as u32, &mut copy, context);
        (context.life, executor.deadline) = (present, deadline);
        rehearsed?;
        let mut spoilt = schema.visible().filter(|attribute| is_spoilt(&copy, 0, attribute));
        if let Some(attribute) = spoilt.find(|attribute| is_spoilt(pool, row as usize, attribute)) {
            cause = Some(blame(entry, id, attribute));
            break;
        }
    }
    context.spare_pools.put_back(copy);
    Ok(cause)
}

fn make_finite(copy: &mut Pool, columns: impl IntoIterator<Item = Column>) {
    for (column, stand_in) in columns.into_iter().zip(STAND_IN) {
        if !copy.number(column, 0).is_finite() {
            copy.set_all(column, stand_in.to_bits());
        }
    }
}

/// Where the cause went with the values that were lost, names the programs that set them.
fn suspects(pool: &Pool, row: usize, controls: &Controls, context: &mut PassContext<'_>) -> String {
    let (schema, step) = (&context.spec.schema, context.now.step);
    // A velocity that is spoilt explains the position.
    let velocity = &schema[AttributeId::VELOCITY];
    let attribute = if is_spoilt(pool, row, velocity) { velocity } else { &schema[AttributeId::POSITION] };
    let sets_it = |code: &Code| written(attribute.slot).any(|column| code.program.stores_to(column));
    let suspects = writers(context).filter(|(_, entry)| match entry.body {
        Body::Function(function) => {
            context.scripts.compiled(function, step, controls).is_some_and(|(code, _)| sets_it(code))
        }
        Body::SphereFlow(_) => attribute.id == AttributeId::POSITION,
        Body::Fields(_) | Body::Spawn(_) => false,
    });
    let mut suspects: Vec<String> = suspects.map(|(_, entry)| describe(entry)).collect();
    // One line may hold several entries.
    suspects.dedup();
    suspects.truncate(MAX_SUSPECTS);
    let first = format!("It began with the {} of particle {}", attribute.name, pool.id(row));
    if suspects.is_empty() {
        format!("{first}, through its motion, `emit` or `each`")
    } else {
        format!("{first}, which is set by {}", suspects.join(", "))
    }
}
