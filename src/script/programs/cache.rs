//! The bindings of one script's hooks.

use std::sync::Arc;

use mlua::{Function, Lua, Table};
use rustc_hash::FxHashMap;

use super::binding::{Binding, BindingState};
use super::builtins::Builtins;
use super::reading::{HookFunction, Reader};
use super::variant::{Families, Subject};
use crate::compile::{Context, Refusal};
use crate::effect::{Body, EmitterSpec, Place, ScriptId};
use crate::kernel::Inputs;
use crate::particles::prefetch_all;
use crate::script::host::Host;
use crate::sim::{Code, Controls};

pub struct Programs {
    reader: Reader,
    specs: Vec<Arc<EmitterSpec>>,
    bindings: Vec<Binding>,
    /// For each function id, its binding. One closure used by many emitters has one.
    places: Vec<usize>,
    families: Families,
    /// Those compiled only to say why a hook that has not run would be interpreted.
    previews: Families,
    /// The keepers of roots that were replaced during step `retired_at`.
    retired: Vec<Table>,
    retired_at: u64,
}

/// For each emitter, the first that has the same attributes and kinds.
pub(super) fn layouts(specs: &[Arc<EmitterSpec>]) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    let layout = |(at, spec): (usize, &Arc<EmitterSpec>)| {
        let kinds: Vec<String> = spec.kinds.iter().map(|kind| kind.name.clone()).collect();
        *firsts.entry((Arc::as_ptr(&spec.schema), kinds)).or_insert(at)
    };
    specs.iter().enumerate().map(layout).collect()
}

impl Programs {
    pub fn new(
        lua: &Lua,
        specs: &[Arc<EmitterSpec>],
        builtins: Builtins,
        functions: &[Function],
    ) -> mlua::Result<Programs> {
        let layouts = layouts(specs);
        let (mut bindings, mut places, mut shared) =
            (Vec::new(), vec![0; functions.len()], FxHashMap::default());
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
        Ok(Programs {
            reader: Reader::new(lua, builtins, layouts)?,
            specs: specs.to_vec(),
            bindings,
            places,
            families: Families::default(),
            previews: Families::default(),
            retired: Vec::new(),
            retired_at: 0,
        })
    }

    pub fn compiled(
        &mut self,
        host: &Host,
        controls: &Controls,
        function: ScriptId,
        step: u64,
    ) -> Option<(&Arc<Code>, &Inputs)> {
        let Binding { hook, context, state } = &mut self.bindings[self.places[function.0]];
        if state.is_suspended(step) {
            return None;
        }
        if state.is_out_of_date(host.changes()) {
            if std::mem::replace(&mut self.retired_at, step) != step {
                self.retired.clear();
            }
            let subject = &mut Subject {
                hook,
                context: *context,
                reader: &mut self.reader,
                specs: &self.specs,
                host,
                controls,
            };
            state.refresh(subject, &mut self.families, &mut self.retired, step);
        }
        state.code()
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
        preview.refresh(subject, &mut self.previews, &mut Vec::new(), 0);
        preview.refusal()
    }

    pub fn bailed_out(&mut self, function: ScriptId, tags: &[u32], rows: usize, step: u64) -> bool {
        self.bindings[self.places[function.0]].state.bailed_out(tags, rows, step)
    }

    pub fn place_of(&self, function: ScriptId, tag: u32) -> Option<Place> {
        let variant = self.bindings[self.places[function.0]].state.variant.as_ref()?;
        variant.compilation.bailouts.get(tag as usize)?.why.place.clone()
    }
}
