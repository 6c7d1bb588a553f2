//! Keeps each hook's program current, and shares programs among hooks that look the same.

use std::sync::Arc;

use mlua::{Function, Lua};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::outside::{Builtins, Observer, Reading, Route, Seen};
use super::tracer::{Context, Tracer};
use crate::effect::{Body, EmitterSpec, ScriptId};
use crate::kernel::Inputs;
use crate::particles::prefetch_all;
use crate::script::host::Host;
use crate::script::raw::Prototype;
use crate::sim::{Code, Controls};

/// Programs kept for one function's source, in one context.
const MAX_VARIANTS: usize = 16;
/// A hook whose program changes on about every other step is interpreted for a while instead.
const CHURN_DECAY: f64 = 0.98;
const MAX_CHURN: f64 = 20.0;
const REST_STEPS: u64 = 600;

/// A number that a program has built in, such as a loop's bound.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pin {
    Input(usize, f64),
    /// A resource, an index, and the element there.
    Element(usize, f64, f64),
}

/// One compilation: what it read, and what came of it.
pub(super) struct Variant {
    pub reads: Vec<(Route, Seen)>,
    pub pins: Vec<Pin>,
    pub outcome: Result<Arc<Code>, Refusal>,
    /// What each of the program's refusals means, by tag.
    pub hazards: Vec<Refusal>,
    /// It reads an emitter's fields, which change without any Lua running.
    pub volatile: bool,
}

impl Variant {
    /// The present inputs, if `hook` still looks as it did.
    fn inputs_for(&self, hook: &Function, observer: &mut Observer, controls: &Controls) -> Option<Inputs> {
        let mut reading = Reading::new(hook, controls);
        let alike = self.reads.iter().all(|(route, seen)| observer.read(route, &mut reading) == *seen);
        let holds = |pin: &Pin| match *pin {
            Pin::Input(at, value) => reading.inputs.numbers[at].to_bits() == value.to_bits(),
            Pin::Element(list, index, value) => {
                reading.inputs.resources[list].element(index).to_bits() == value.to_bits()
            }
        };
        (alike && self.pins.iter().all(holds)).then_some(reading.inputs)
    }
}

struct Binding {
    hook: Function,
    context: Context,
    variant: Option<Arc<Variant>>,
    inputs: Inputs,
    /// `Host::changes` when the inputs were read.
    read_at: u64,
    /// Why it is interpreted in spite of its program, and until which step.
    suspended: Option<(Refusal, u64)>,
    /// How often its program has changed of late, and the step of the last change.
    churn: (f64, u64),
}

/// A function's source, if it is written in Lua, and where it is used.
type Usage = (Option<Arc<Prototype>>, Context);

struct Variants {
    observer: Observer,
    specs: Vec<Arc<EmitterSpec>>,
    known: FxHashMap<Usage, Vec<Arc<Variant>>>,
}

impl Variants {
    fn find(
        &mut self,
        host: &Host,
        controls: &Controls,
        hook: &Function,
        context: Context,
    ) -> (Arc<Variant>, Inputs) {
        let code = if let Seen::Closure(code) = self.observer.function(hook) { Some(code) } else { None };
        let known = self.known.entry((code, context)).or_default();
        if let Some(found) = known.iter().rev().find_map(|variant| {
            Some((variant.clone(), variant.inputs_for(hook, &mut self.observer, controls)?))
        }) {
            return found;
        }
        let (variant, inputs) =
            Tracer::compile(host, controls, &mut self.observer, &self.specs, hook, context);
        known.drain(..known.len().saturating_sub(MAX_VARIANTS - 1));
        known.push(Arc::new(variant));
        (known[known.len() - 1].clone(), inputs)
    }
}

pub struct Compiler {
    variants: Variants,
    bindings: Vec<Binding>,
    /// For each function id, its binding. One closure used by many emitters has one.
    places: Vec<usize>,
}

impl Compiler {
    pub fn new(
        lua: &Lua,
        specs: &[Arc<EmitterSpec>],
        builtins: Builtins,
        functions: &[Function],
    ) -> Compiler {
        let mut firsts = FxHashMap::default();
        let layout = |(at, spec): (usize, &Arc<EmitterSpec>)| {
            let kinds: Vec<String> = spec.kinds.iter().map(|kind| kind.name.clone()).collect();
            *firsts.entry((Arc::as_ptr(&spec.schema), kinds)).or_insert(at)
        };
        let layouts: Vec<usize> = specs.iter().enumerate().map(layout).collect();

        let (mut bindings, mut places, mut shared) =
            (Vec::new(), vec![0; functions.len()], FxHashMap::default());
        for (spec, &layout) in specs.iter().zip(&layouts) {
            for entry in &spec.entries {
                let Body::Function(ScriptId(id)) = entry.body else { continue };
                let (hook, context) =
                    (&functions[id], Context { hook: entry.hook, level: entry.level(), layout });
                places[id] = *shared.entry((hook.to_pointer(), context)).or_insert_with(|| {
                    let (hook, inputs) = (hook.clone(), Inputs::default());
                    bindings.push(Binding {
                        hook,
                        context,
                        variant: None,
                        inputs,
                        read_at: 0,
                        suspended: None,
                        churn: (0.0, 0),
                    });
                    bindings.len() - 1
                });
            }
        }
        let observer = Observer::new(lua, builtins, layouts);
        Compiler {
            variants: Variants { observer, specs: specs.to_vec(), known: FxHashMap::default() },
            bindings,
            places,
        }
    }

    pub fn compiled(
        &mut self,
        host: &Host,
        controls: &Controls,
        function: ScriptId,
        step: u64,
    ) -> Option<(&Arc<Code>, &Inputs)> {
        let binding = &mut self.bindings[self.places[function.0]];
        binding.suspended.take_if(|(_, until)| step >= *until);
        if binding.suspended.is_some() {
            return None;
        }
        let changes = host.changes();
        if binding.variant.as_ref().is_none_or(|variant| variant.volatile || binding.read_at != changes) {
            binding.read_at = changes;
            binding.refresh(&mut self.variants, host, controls, step);
        }
        Some((binding.variant.as_ref()?.outcome.as_ref().ok()?, &binding.inputs))
    }

    pub fn prefetch(&self, function: ScriptId, inputs: bool) {
        let binding = &self.bindings[self.places[function.0]];
        if inputs {
            prefetch_all(&binding.inputs.numbers)
        } else {
            prefetch_all(std::slice::from_ref(binding))
        }
    }

    /// Asking changes nothing, so that a run is the same whether or not anyone looks.
    pub fn refusal(&mut self, host: &Host, controls: &Controls, function: ScriptId) -> Option<Refusal> {
        let binding = &self.bindings[self.places[function.0]];
        let variant = binding
            .variant
            .clone()
            .unwrap_or_else(|| self.variants.find(host, controls, &binding.hook, binding.context).0);
        variant.outcome.clone().err().or_else(|| Some(binding.suspended.clone()?.0))
    }

    pub fn refused(&mut self, function: ScriptId, tag: u32, step: u64) {
        let binding = &mut self.bindings[self.places[function.0]];
        let hazard = binding.variant.as_ref().and_then(|variant| variant.hazards.get(tag as usize));
        binding.suspended = hazard.map(|hazard| (hazard.clone(), step + REST_STEPS));
    }
}

impl Binding {
    fn refresh(&mut self, variants: &mut Variants, host: &Host, controls: &Controls, step: u64) {
        if let Some(inputs) = self
            .variant
            .as_ref()
            .and_then(|variant| variant.inputs_for(&self.hook, &mut variants.observer, controls))
        {
            self.inputs = inputs;
            return;
        }
        let (variant, inputs) = variants.find(host, controls, &self.hook, self.context);
        (self.variant, self.inputs) = (Some(variant), inputs);
        self.churn = (
            self.churn.0 * CHURN_DECAY.powi(step.saturating_sub(self.churn.1).min(10_000) as i32) + 1.0,
            step,
        );
        if self.churn.0 > MAX_CHURN {
            let reason = "a function, string, nil or loop length that it reads changes on most steps; change numbers or booleans instead";
            self.suspended = Some((Refusal { reason: reason.to_owned(), place: None }, step + REST_STEPS));
        }
    }
}
