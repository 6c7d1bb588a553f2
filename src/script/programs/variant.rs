//! The programs of one script. Hooks that look the same share one.

use std::num::NonZeroUsize;
use std::sync::Arc;

use mlua::Table;
use rustc_hash::FxHashMap;

use super::observer::{Guard, Recorder};
use super::reading::{HookFunction, Reader, Reading};
use super::watch::{Sight, sights};
use crate::compile::{Compilation, Context, Hints, compile};
use crate::effect::EmitterSpec;
use crate::kernel::Inputs;
use crate::script::heap::Object;
use crate::script::host::Host;
use crate::sim::Controls;

/// Programs kept for one function's source, in one context.
const MAX_VARIANTS: usize = 16;
/// After this many, programs no longer build in the lengths of lists and loops.
const SPECIALISED_VARIANTS: usize = 4;

/// One compilation, and what it read.
pub(super) struct Variant {
    pub compilation: Compilation,
    guards: Vec<Guard>,
    /// Keeps alive the objects whose addresses are in `guards`.
    _witnesses: Table,
}

/// A hook, and all that is needed to look at it.
pub(super) struct Subject<'a> {
    pub hook: &'a HookFunction,
    pub context: Context,
    pub reader: &'a mut Reader,
    pub specs: &'a [Arc<EmitterSpec>],
    pub host: &'a Host,
    pub controls: &'a Controls,
}

impl Variant {
    /// Reads the present inputs, if the hook still looks as it did, and then gives the reading to `accept`.
    #[inline]
    pub fn fits(
        &self,
        subject: &mut Subject<'_>,
        inputs: &mut Inputs,
        accept: impl FnOnce(&Reading<'_>) -> bool,
    ) -> bool {
        let mut reading =
            Reading::new(subject.reader, subject.controls, subject.hook, inputs, self.guards.len());
        let alike = self.guards.iter().all(|guard| {
            // SAFETY: the witnesses keep each operand.
            let operand = guard.operand.and_then(|operand| unsafe { reading.object(operand) });
            reading.read(&guard.route, operand) == guard.print
        });
        let holds =
            |&(input, value): &(usize, f64)| reading.inputs.numbers[input].to_bits() == value.to_bits();
        alike && self.compilation.pins.iter().all(holds) && accept(&reading)
    }

    /// For a hook that it fits: what could change its inputs, or make it fit no longer.
    pub fn sights(&self, subject: &mut Subject<'_>) -> Option<Vec<Sight>> {
        let mut found = None;
        self.fits(subject, &mut Inputs::default(), |reading| {
            found = sights(&self.guards, reading);
            true
        });
        found
    }
}

/// The variants of one function's source, in one context, oldest first.
#[derive(Default)]
pub(super) struct Family {
    pub variants: Vec<Arc<Variant>>,
    pub hints: Hints,
    compiled: usize,
}

impl Family {
    /// `None` if Lua's memory is used up.
    pub fn compile(&mut self, subject: &mut Subject<'_>) -> Option<Arc<Variant>> {
        self.hints.changeable = self.compiled >= SPECIALISED_VARIANTS;
        self.compiled += 1;
        let inputs = &mut Inputs::default();
        let reading = Reading::new(subject.reader, subject.controls, subject.hook, inputs, 0);
        let mut recorder =
            Recorder { reading, host: subject.host, guards: Vec::new(), input_counts: Vec::new() };
        let compilation = compile(&mut recorder, &mut self.hints, subject.specs, subject.context);
        let variant = Arc::new(Variant {
            compilation,
            _witnesses: recorder.keep_witnesses()?,
            guards: recorder.guards,
        });
        self.variants.drain(..self.variants.len().saturating_sub(MAX_VARIANTS - 1));
        self.variants.push(variant.clone());
        Some(variant)
    }
}

/// By the prototype of the function, if it is written in Lua, and where it is used.
#[derive(Default)]
pub(super) struct Families(FxHashMap<(Option<NonZeroUsize>, Context), Family>);

impl Families {
    pub fn of(&mut self, subject: &Subject<'_>) -> &mut Family {
        // SAFETY: the object is dropped at once.
        let prototype = unsafe { subject.hook.object() }.and_then(Object::prototype);
        self.0.entry((prototype, subject.context)).or_default()
    }
}
