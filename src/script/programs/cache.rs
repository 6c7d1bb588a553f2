//! The bindings of one script's hooks.

use std::sync::Arc;

use mlua::{Function, Lua, Table};
use rustc_hash::FxHashMap;

use super::binding::{Binding, BindingState};
use super::compiler::{Compiler, SharedFamilies, layouts};
use super::reading::{HookFunction, Reader};
use super::variant::{Families, Subject};
use super::watch::Watch;
use crate::compile::{Context, Refusal};
use crate::effect::{Body, EmitterSpec, Place, ScriptId};
use crate::kernel::Inputs;
use crate::lock::lock;
use crate::particles::prefetch_all;
use crate::script::host::Host;
use crate::sim::{Code, Controls};

/// Bindings are watched once they have stayed the same while Lua has run this many times. New ones wait less.
const CALM_ROUNDS: u32 = 16;
const FIRST_ROUNDS: u32 = 2;

pub struct Programs {
    /// `Host::changes` when all the bindings were last found to be quiet.
    quiet_at: Option<u64>,
    /// While they are: it held then, and these are the bindings that it leaves out.
    watch: Watch,
    unwatched: Vec<usize>,
    /// Until more may join it.
    rounds_left: u32,
    /// Grows whenever a binding gets another program or other inputs.
    revision: u64,
    bindings: Vec<Binding>,
    /// For each function id, its binding. One closure used by many emitters has one.
    places: Vec<usize>,
    reader: Reader,
    specs: Vec<Arc<EmitterSpec>>,
    compiler: Compiler,
    families: Option<Arc<SharedFamilies>>,
    /// Those compiled only to say why a hook that has not run would be interpreted.
    previews: Families,
    /// The keepers of roots that were replaced during step `retired_at`.
    retired: Vec<Table>,
    retired_at: u64,
    earlier_inputs: Inputs,
}

impl Programs {
    pub fn new(
        lua: &Lua,
        specs: &[Arc<EmitterSpec>],
        compiler: &Compiler,
        functions: &[Function],
    ) -> Programs {
        let layouts = layouts(specs);
        let (mut bindings, mut places, mut shared) =
            (Vec::with_capacity(functions.len()), vec![0; functions.len()], FxHashMap::default());
        for (spec, &layout) in specs.iter().zip(&layouts) {
            for entry in &spec.entries {
                let Body::Function(ScriptId(id)) = entry.body else { continue };
                let (hook, context) =
                    (&functions[id], Context { hook: entry.hook, level: entry.level(), layout });
                places[id] = *shared.entry((hook.to_pointer(), context)).or_insert_with(|| {
                    bindings.push(Binding {
                        hook: HookFunction::new(hook),
                        context,
                        state: BindingState::default(),
                    });
                    bindings.len() - 1
                });
            }
        }
        Programs {
            quiet_at: None,
            watch: Watch::default(),
            unwatched: Vec::new(),
            rounds_left: FIRST_ROUNDS,
            revision: 0,
            bindings,
            places,
            reader: Reader::new(lua, compiler.builtins.clone(), layouts),
            specs: specs.to_vec(),
            compiler: compiler.clone(),
            families: None,
            previews: Families::default(),
            retired: Vec::new(),
            retired_at: 0,
            earlier_inputs: Inputs::default(),
        }
    }

    pub fn compiled(
        &mut self,
        host: &Host,
        controls: &Controls,
        function: ScriptId,
        step: u64,
    ) -> Option<(&Arc<Code>, &Inputs)> {
        let at = self.places[function.0];
        if self.bindings[at].state.is_suspended(step) {
            None
        } else {
            self.current(host, controls, at, step).code()
        }
    }

    #[inline]
    fn current(&mut self, host: &Host, controls: &Controls, at: usize, step: u64) -> &BindingState {
        let (state, changes) = (&self.bindings[at].state, host.changes());
        if !(state.is_watched && self.quiet_at == Some(changes)) && state.is_out_of_date(changes) {
            self.refresh(host, controls, at, step);
        }
        &self.bindings[at].state
    }

    fn refresh(&mut self, host: &Host, controls: &Controls, at: usize, step: u64) {
        let Programs { bindings, reader, specs, compiler, families, retired, earlier_inputs, .. } = self;
        if std::mem::replace(&mut self.retired_at, step) != step {
            retired.clear();
        }
        let Binding { hook, context, state } = &mut bindings[at];
        let variant = state.variant.clone();
        earlier_inputs.clone_from(&state.inputs);
        let shared = families.get_or_insert_with(|| compiler.families(specs, host, controls));
        let subject = &mut Subject { hook, context: *context, reader, specs, host, controls };
        state.refresh(subject, || lock(&shared.families), retired, step);
        let is_same_program = variant.as_ref().map(Arc::as_ptr) == state.variant.as_ref().map(Arc::as_ptr);
        if !(is_same_program && earlier_inputs.is_same(&state.inputs)) {
            state.has_changed = variant.is_some();
            self.revision += 1;
            self.quiet_at.take_if(|_| state.is_watched);
        }
    }

    /// See [`Scripts::quiet_revision`](crate::sim::Scripts::quiet_revision).
    #[inline]
    pub fn quiet_revision(&mut self, host: &Host, controls: &Controls, step: u64) -> Option<u64> {
        if self.quiet_at != Some(host.changes()) {
            self.catch_up(host, controls, step)?;
        }
        Some(self.revision)
    }

    /// Brings every binding up to date, or stops at one that is not quiet.
    fn catch_up(&mut self, host: &Host, controls: &Controls, step: u64) -> Option<()> {
        // SAFETY: the reader keeps the state alive, and it is this thread's to run.
        if self.quiet_at.take().is_none() || !unsafe { self.watch.holds() } {
            if self.bindings.iter().any(|binding| binding.state.is_watched) {
                self.bindings.iter_mut().for_each(|binding| binding.state.is_watched = false);
                (self.watch, self.rounds_left) = (Watch::default(), CALM_ROUNDS);
            }
            self.unwatched.clear();
            self.unwatched.extend(0..self.bindings.len());
        }
        for at in 0..self.unwatched.len() {
            let at = self.unwatched[at];
            if self.bindings[at].state.is_churning(step) || !self.current(host, controls, at, step).is_quiet()
            {
                return None;
            }
        }
        self.rounds_left -= 1;
        if self.rounds_left == 0 {
            self.rounds_left = CALM_ROUNDS;
            self.watch_the_calm(host, controls);
        }
        self.quiet_at = Some(host.changes());
        Some(())
    }

    fn watch_the_calm(&mut self, host: &Host, controls: &Controls) {
        let Programs { bindings, reader, specs, unwatched, watch, .. } = self;
        let (mut calm, mut sights) = (Vec::new(), Vec::new());
        for &at in &*unwatched {
            let Binding { hook, context, state } = &mut bindings[at];
            let subject = &mut Subject { hook, context: *context, reader, specs, host, controls };
            let variant = state.variant.as_ref().filter(|_| !std::mem::take(&mut state.has_changed));
            if let Some(own) = variant.and_then(|variant| variant.sights(subject)) {
                calm.push(at);
                sights.extend(own);
            }
        }
        // SAFETY: they have just been taken.
        if let Some(wider) = unsafe { watch.with(sights, reader) } {
            *watch = wider;
            calm.into_iter().for_each(|at| bindings[at].state.is_watched = true);
            unwatched.retain(|&at| !bindings[at].state.is_watched);
        }
    }

    /// The watch, if it holds and leaves nothing out.
    pub fn whole_watch(&self, host: &Host) -> Option<&Watch> {
        (self.quiet_at == Some(host.changes()) && self.unwatched.is_empty()).then_some(&self.watch)
    }

    pub fn prefetch(&self, host: &Host, function: ScriptId, inputs: bool) {
        let binding = &self.bindings[self.places[function.0]];
        if inputs {
            binding.state.prefetch(host.changes())
        } else {
            prefetch_all(std::slice::from_ref(binding))
        }
    }

    /// Asking changes nothing, so that a run is the same whether or not anyone looks.
    pub fn refusal(&mut self, host: &Host, controls: &Controls, function: ScriptId) -> Option<Refusal> {
        let Binding { hook, context, state } = &self.bindings[self.places[function.0]];
        if state.variant.is_some() {
            return state.refusal();
        }
        let subject = &mut Subject {
            hook,
            context: *context,
            reader: &mut self.reader,
            specs: &self.specs,
            host,
            controls,
        };
        let mut preview = BindingState::default();
        preview.refresh(subject, || &mut self.previews, &mut Vec::new(), 0);
        preview.refusal()
    }

    pub fn bailed_out(&mut self, function: ScriptId, tags: &[u32], rows: usize, step: u64) -> bool {
        let state = &mut self.bindings[self.places[function.0]].state;
        let is_surprised = state.bailed_out(tags, rows, step);
        self.quiet_at.take_if(|_| is_surprised || !state.is_quiet());
        is_surprised
    }

    pub fn place_of(&self, function: ScriptId, tag: u32) -> Option<Place> {
        let variant = self.bindings[self.places[function.0]].state.variant.as_ref()?;
        variant.compilation.bailouts.get(tag as usize)?.why.place.clone()
    }
}
