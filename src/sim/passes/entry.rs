//! What an entry keeps between steps, and the programs of named fields.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::effect::{Body, Entry, Field, Hook, Spread};
use crate::kernel::{Builder, Type, Var};
use crate::particles::{AttributeId, Schema, Slot};
use crate::sim::formulas::{self, FIRST_OWN_INPUT};
use crate::sim::scripts::Code;

#[derive(Default)]
pub(crate) struct EntryState {
    pub(in crate::sim) fields: Option<BoundFields>,
    /// Recent time, and the particles that it was spent on. Both fade.
    nanoseconds: f64,
    particles: f64,
    /// All the time that has been measured, in nanoseconds.
    pub spent: f64,
    /// The last time that it made a value NaN or infinite while it was interpreted.
    pub(super) last_nan: Option<NanWrite>,
}

/// A table of named fields, as a program and its inputs.
pub(crate) struct BoundFields {
    pub code: Arc<Code>,
    pub numbers: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct NanWrite {
    pub step: u64,
    pub particle: u64,
    pub attribute: AttributeId,
}

impl EntryState {
    pub(super) fn charge(&mut self, nanoseconds: f64, particles: usize) {
        const FADE: f64 = 0.95;
        self.nanoseconds = self.nanoseconds * FADE + nanoseconds;
        self.spent += nanoseconds;
        self.particles = self.particles * FADE + particles as f64;
    }

    pub fn ns_per_particle(&self) -> Option<f64> {
        (self.particles > 0.0).then(|| self.nanoseconds / self.particles)
    }
}

/// All that the program of a table depends on.
#[derive(PartialEq, Eq, Hash)]
struct TableShape {
    hook: Hook,
    level: usize,
    fields: Vec<FieldShape>,
}

#[derive(PartialEq, Eq, Hash)]
struct FieldShape {
    slot: Slot,
    label: u32,
    spread: Spread,
}

/// Tables that name the same attributes share a program; their values are its inputs.
#[derive(Default)]
pub(crate) struct FieldPrograms(FxHashMap<TableShape, Arc<Code>>);

impl FieldPrograms {
    pub fn entry_state(&mut self, entry: &Entry, schema: &Schema) -> EntryState {
        let Body::Fields(fields) = &entry.body else { return EntryState::default() };
        let shapes = fields.iter().map(|field| {
            let attribute = &schema[field.attribute];
            FieldShape { slot: attribute.slot, label: attribute.label, spread: field.spread }
        });
        let shape = TableShape { hook: entry.hook, level: entry.level(), fields: shapes.collect() };
        let code = self.0.entry(shape).or_insert_with(|| program(entry, fields, schema)).clone();
        let numbers = fields.iter().flat_map(|field| {
            let width = schema[field.attribute].slot.ty.width();
            field.low[..width].iter().chain(&field.high[..width]).map(|&value| f64::from(value))
        });
        EntryState { fields: Some(BoundFields { code, numbers: numbers.collect() }), ..EntryState::default() }
    }
}

fn program(entry: &Entry, fields: &[Field], schema: &Schema) -> Arc<Code> {
    let mut b = Builder::default();
    let stream = formulas::stream(&mut b);
    let mut inputs = FIRST_OWN_INPUT..;
    for field in fields {
        let attribute = &schema[field.attribute];
        let [low, high]: [Vec<Var>; 2] = std::array::from_fn(|_| {
            inputs.by_ref().take(attribute.slot.ty.width()).map(|at| b.input(at, Type::Real)).collect()
        });
        let value = formulas::draw_range(&mut b, attribute, field.spread, [&low, &high], stream);
        let given = b.load(attribute.slot.given());
        let mask = if entry.hook == Hook::Init { b.equals(given, 0.0) } else { Var::ALWAYS };
        formulas::apply_field(&mut b, entry.hook, entry.level(), attribute.slot, &value, mask);
    }
    Code::plain(b.finish())
}
