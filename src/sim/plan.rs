//! The stages that a kind's particles pass through, and the programs of named fields.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Code;
use super::formulas::{self, FIRST_OWN_INPUT};
use crate::effect::{Body, EmitterSpec, Entry, Field, Hook, Spread};
use crate::kernel::{Builder, Type, Var};
use crate::math::ease::Ease;
use crate::particles::{Schema, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// By its index in the emitter's entries.
    Entry(usize),
    Advance,
    Tween,
    /// Finds the particles whose leg is over, or whose position is lost.
    Finish,
    /// Finds only the latter.
    Check,
}

pub(super) struct Plan {
    /// The `init` entries, then from `targets_from` the `target` ones.
    pub birth: Vec<Stage>,
    pub targets_from: usize,
    pub step: Vec<Stage>,
    pub complete: Vec<Stage>,
    /// The emitter's ease and the kind's, where they are not functions.
    pub eases: [Option<Ease>; 2],
}

pub(super) fn stages(spec: &EmitterSpec, hook: Hook, kind: Option<usize>) -> impl Iterator<Item = Stage> {
    let entries = spec.entries.iter().enumerate();
    entries.filter(move |(_, entry)| entry.hook == hook && entry.kind == kind).map(|(at, _)| Stage::Entry(at))
}

impl Plan {
    pub fn new(spec: &EmitterSpec, kind: usize) -> Plan {
        let both = |hook| stages(spec, hook, None).chain(stages(spec, hook, Some(kind)));
        let named = |owner, ease| stages(spec, Hook::Ease, owner).next().is_none().then_some(ease);
        let moved = [Stage::Advance].into_iter().chain(both(Hook::Ease)).chain([Stage::Tween]);
        Plan {
            birth: both(Hook::Init).chain(both(Hook::Target)).collect(),
            targets_from: both(Hook::Init).count(),
            step: moved.chain(both(Hook::Process)).chain([Stage::Finish]).collect(),
            complete: both(Hook::Complete).collect(),
            eases: [named(None, spec.ease), named(Some(kind), spec.kinds[kind].ease)],
        }
    }
}

/// What an entry keeps between steps.
#[derive(Default)]
pub(crate) struct EntryState {
    /// For named fields: their program, and its inputs.
    pub(super) fields: Option<(Arc<Code>, Vec<f64>)>,
    /// Recent nanoseconds and particles, each fading with time.
    pub(super) cost: (f64, f64),
}

impl EntryState {
    pub(super) fn charge(&mut self, nanoseconds: f64, particles: usize) {
        self.cost = (self.cost.0 * 0.95 + nanoseconds, self.cost.1 * 0.95 + particles as f64);
    }

    pub fn ns_per_particle(&self) -> Option<f64> {
        (self.cost.1 > 0.0).then(|| self.cost.0 / self.cost.1)
    }
}

type FieldsShape = (Hook, usize, Vec<(Slot, u32, Spread)>);

/// Tables that name the same attributes share a program; their values are its inputs.
#[derive(Default)]
pub(super) struct FieldPrograms(FxHashMap<FieldsShape, Arc<Code>>);

impl FieldPrograms {
    pub fn entry_state(&mut self, entry: &Entry, schema: &Schema) -> EntryState {
        let Body::Fields(fields) = &entry.body else { return EntryState::default() };
        let shape = fields
            .iter()
            .map(|field| (schema[field.attribute].slot, schema[field.attribute].label, field.spread));
        let code = self
            .0
            .entry((entry.hook, entry.level(), shape.collect()))
            .or_insert_with(|| program(entry, fields, schema));
        let inputs = fields.iter().flat_map(|field| {
            let width = schema[field.attribute].slot.ty.width();
            field.low[..width].iter().chain(&field.high[..width]).map(|&value| f64::from(value))
        });
        EntryState { fields: Some((code.clone(), inputs.collect())), ..EntryState::default() }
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
    Arc::new(Code { program: b.finish(), emits: Vec::new() })
}
