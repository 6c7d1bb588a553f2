//! The program that gives newborns their starting state. `staging` has copied what each run of
//! births has in common to its rows; this works out what differs within a run.

use crate::effect::{EmitterSpec, Spread};
use crate::kernel::{Binary, Builder, Compare, Function, Inputs, Var};
use crate::particles::{AttributeId, AttributeType, Column, Pool, Schema, Slot};
use crate::sim::formulas;

/// The direction of a particle that is not turned.
pub(crate) const UP: [f32; 3] = [0.0, 1.0, 0.0];

/// While a newborn's attribute is a range from `emit`, its value and target are the two ends, and
/// its aim holds this.
pub(crate) fn range_mark(spread: Spread) -> f32 {
    match spread {
        Spread::Fixed => 0.0,
        Spread::ByComponent => 1.0,
        Spread::AlongLine => 2.0,
    }
}

pub(crate) fn spread_of(mark: f32) -> Spread {
    [Spread::ByComponent, Spread::AlongLine]
        .into_iter()
        .find(|&spread| range_mark(spread) == mark)
        .unwrap_or(Spread::Fixed)
}

/// What some of the staged newborns need.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Placement {
    /// They are spread over time and, with that, over a path or a turn.
    sweeps: bool,
    moves: bool,
    turns: bool,
    /// `index` counts through them.
    counts: bool,
    ranges: Vec<RangedAttribute>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RangedAttribute {
    slot: Slot,
    label: u32,
}

impl Placement {
    pub fn of(pool: &Pool, schema: &Schema, given: bool) -> Placement {
        let uses = |columns: &[Column]| columns.iter().any(|&column| pool.uses(column));
        let sweeps = uses(&Column::FIRST_SHARE) || uses(&Column::SHARE_SPACING);
        let mut ends = AttributeId::POSITION.slot().value().zip(Column::END_POSITION);
        let mut ranges = Vec::new();
        if given {
            let ranged = schema.all().iter().filter(|attribute| pool.uses(attribute.slot.aim()));
            ranges.extend(ranged.map(|ranged| RangedAttribute { slot: ranged.slot, label: ranged.label }));
        }
        Placement {
            sweeps,
            moves: sweeps
                && ends.any(|(start, end)| pool.same(start).is_none_or(|at| pool.same(end) != Some(at))),
            turns: uses(&Column::END_ROTATION),
            counts: pool.same(Column::COUNT) != Some(1f32.to_bits()),
            ranges,
        }
    }

    pub fn is_idle(&self) -> bool {
        !(self.sweeps || self.turns || self.counts) && self.ranges.is_empty()
    }

    pub fn push_inputs(&self, spec: &EmitterSpec, inputs: &mut Inputs) {
        if !self.ranges.is_empty() {
            inputs.numbers.extend(spec.key.with_name("emit").halves().map(f64::from));
        }
    }
}

pub(crate) fn place(b: &mut Builder, placement: &Placement, keep_previous: bool) {
    let (position, share) = (AttributeId::POSITION.slot(), share(b));
    if placement.sweeps {
        let (rest, end) = (b.load(Column::REST), b.load(Column::END_REST));
        let rest = formulas::between(b, AttributeType::Number, &[rest], &[end], share);
        b.store(Column::REST, rest[0], Var::ALWAYS);
    }
    if placement.moves {
        let (start, end) = (b.load_all(position.value()), b.load_all(Column::END_POSITION));
        let (place, given) =
            (formulas::between(b, position.ty, &start, &end, share), b.load(position.given()));
        let is_free = b.equals(given, 0.0);
        b.store_all(position.value(), &place, is_free);
    }
    if placement.turns {
        turn(b, share);
    }
    if placement.counts {
        count(b);
    }
    placement.ranges.iter().for_each(|range| draw(b, range));
    if keep_previous {
        let place = b.load_all(position.value());
        b.store_all(Column::PREVIOUS, &place, Var::ALWAYS);
    }
}

/// The share of its run's sweep at which each birth falls. The coarse parts sum exactly, so the
/// result is rounded only once.
fn share(b: &mut Builder) -> Var {
    let (ordinal, one) = (b.load(Column::ORDINAL), b.constant(1.0));
    let [coarse, fine] = [0, 1].map(|part| {
        let (first, spacing) = (b.load(Column::FIRST_SHARE[part]), b.load(Column::SHARE_SPACING[part]));
        let offset = b.multiply(spacing, ordinal);
        b.add(first, offset)
    });
    let share = b.add(coarse, fine);
    b.binary(Binary::Min, share, one)
}

fn turn(b: &mut Builder, share: Var) {
    let rotation = AttributeId::ROTATION.slot();
    let (start, end) = (b.load_all(rotation.value()), b.load_all(Column::END_ROTATION));
    let turns = end.iter().fold(Var::NEVER, |any, &part| {
        let is_set = b.nonzero(part);
        b.or(any, is_set)
    });
    let turned = formulas::between(b, rotation.ty, &start, &end, share);
    let up = UP.map(|part| b.constant(part.into()));
    let direction = b.call(Function::Rotate, &[&turned[..], &up].concat());
    b.store_all(rotation.value(), &turned, turns);
    b.store_all(AttributeId::DIRECTION.slot().value(), &direction, turns);
}

/// Counts `index` on from that of the run's first birth, starting again after each `count`.
fn count(b: &mut Builder) {
    let [first, ordinal, count] =
        [Column::INDEX, Column::ORDINAL, Column::COUNT].map(|column| b.load(column));
    let (one, exact_below) = (b.constant(1.0), b.constant((1 << f32::MANTISSA_DIGITS).into()));
    let index = b.add(first, ordinal);
    // In a larger group, only rounding could carry an index past the end.
    let (is_past, is_exact) =
        (b.compare(Compare::Less, count, index), b.compare(Compare::Less, count, exact_below));
    let (wraps, capped) = (b.and(is_past, is_exact), b.binary(Binary::Min, index, count));
    let before = b.subtract(index, one);
    let before = b.binary(Binary::Modulo, before, count);
    let wrapped = b.add(before, one);
    let index = b.select(wraps, wrapped, capped);
    b.store(Column::INDEX, index, Var::ALWAYS);
}

fn draw(b: &mut Builder, &RangedAttribute { slot, label }: &RangedAttribute) {
    let (stream, mark) = (formulas::stream(b), b.load(slot.aim()));
    let (low, high) = (b.load_all(slot.value()), b.load_all(slot.target()));
    for spread in [Spread::ByComponent, Spread::AlongLine] {
        let applies = b.equals(mark, range_mark(spread).into());
        let value = formulas::draw_between(b, slot.ty, label, spread, [&low, &high], stream);
        b.store_all(slot.value(), &value, applies);
    }
    let zero = b.constant(0.0);
    slot.target().chain([slot.aim()]).for_each(|column| b.store(column, zero, Var::ALWAYS));
}
