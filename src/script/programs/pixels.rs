//! Keeps each `pixel`'s shader, and what that reads, current.

use std::sync::Arc;

use mlua::{Function, Lua};
use rustc_hash::FxHashMap;

use super::binding::{Binding, BindingState};
use super::compiler::{Compiler, SharedFamilies, layouts};
use super::reading::{HookFunction, Reader};
use super::shaders::{Linked, Placed, refused};
use super::variant::Subject;
use crate::compile::{Context, Refusal};
use crate::effect::{EmitterSpec, Hook, PixelId, PixelOwner, Place};
use crate::error::{Fault, Result};
use crate::kernel::{Inputs, wgsl};
use crate::lock::lock;
use crate::script::host::Host;
use crate::sim::{Controls, Now, formulas};

/// A `pixel` as it is at one moment.
pub(crate) struct BoundPixel {
    pub binding: wgsl::Binding,
    /// What it means when the shader gives up, by tag.
    pub faults: Arc<[Fault]>,
    /// Where its first function is written.
    pub place: Place,
}

impl BoundPixel {
    /// The fault of a shader that the graphics driver would not build.
    pub fn refusal(&self) -> Fault {
        refused("the graphics driver could not build it; make it shorter", &self.place)
    }
}

/// The last time that a `pixel` could be bound, and why it cannot now, if it cannot.
#[derive(Clone, Default)]
pub(crate) struct PixelState {
    pub bound: Option<Arc<BoundPixel>>,
    pub fault: Option<Fault>,
}

/// One `pixel` with one owner.
#[derive(Default)]
struct Use {
    state: PixelState,
    linked: Option<Arc<Linked>>,
    /// What its tables held when that was linked.
    first: Option<Arc<BoundPixel>>,
    /// `Host::changes` and the step, as of `state`.
    bound_at: Option<(u64, u64)>,
}

/// The moment for which pixels are bound.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub host: &'a Host,
    pub controls: &'a Controls,
    pub now: Now,
}

pub struct Pixels {
    reader: Reader,
    /// The emitters', and then one that stands for every object.
    specs: Vec<Arc<EmitterSpec>>,
    layouts: Vec<usize>,
    compiler: Compiler,
    families: Arc<SharedFamilies>,
    bindings: FxHashMap<(usize, Context), Binding>,
    uses: FxHashMap<(PixelId, PixelOwner), Use>,
}

impl Pixels {
    pub fn new(
        lua: &Lua,
        specs: &[Arc<EmitterSpec>],
        compiler: &Compiler,
        object: EmitterSpec,
        around: Surroundings<'_>,
    ) -> Pixels {
        let families = compiler.families(specs, around.host, around.controls);
        let specs = [specs, &[Arc::new(object)]].concat();
        let (layouts, (bindings, uses)) = (layouts(&specs), Default::default());
        let reader = Reader::new(lua, compiler.builtins.clone(), layouts.clone());
        Pixels { reader, specs, layouts, compiler: compiler.clone(), families, bindings, uses }
    }

    pub fn state(&mut self, pixel: PixelId, owner: PixelOwner, around: Surroundings<'_>) -> PixelState {
        let mut own = self.uses.remove(&(pixel, owner)).unwrap_or_default();
        let moment = (around.host.changes(), around.now.step);
        if own.bound_at != Some(moment) {
            let functions = around.host.state().pixels[pixel.0].clone();
            let bound = self.bind(&mut own, &functions, owner, around);
            own.state.fault = bound.err().map(|fault| around.host.finish(fault));
            own.bound_at = Some(moment);
        }
        self.uses.entry((pixel, owner)).or_insert(own).state.clone()
    }

    fn bind(
        &mut self,
        own: &mut Use,
        functions: &[(Function, Place)],
        owner: PixelOwner,
        around: Surroundings<'_>,
    ) -> Result<()> {
        let has_lua_run = own.bound_at.is_none_or(|(changes, _)| changes != around.host.changes());
        for is_stale in [false, true] {
            let (variants, inputs) = self.read(functions, owner, around, is_stale)?;
            let is_same = |linked: &Arc<Linked>| {
                linked.variants.iter().zip(&variants).all(|(old, new)| Arc::ptr_eq(old, &new.0))
            };
            let linked = match own.linked.take().filter(is_same) {
                Some(linked) => linked,
                None => {
                    own.first = None;
                    lock(&self.compiler.shaders).link(variants, functions, around.host)?
                }
            };
            let linked = own.linked.insert(linked);
            let last = own.state.bound.as_ref().map(|bound| &bound.binding);
            let binding =
                wgsl::Binding::new(&linked.shader, &inputs, last, has_lua_run || own.state.fault.is_some());
            let binding = binding.map_err(|cause| refused(cause, &functions[0].1))?;
            let bound = Arc::new(BoundPixel {
                binding,
                faults: linked.faults.clone(),
                place: functions[0].1.clone(),
            });
            let first = own.first.get_or_insert_with(|| bound.clone());
            if is_stale || !bound.binding.has_more_than(&first.binding) {
                own.state.bound = Some(bound);
                break;
            }
        }
        Ok(())
    }

    /// Each function's variant with where its numbers and resources start, and the inputs of them all.
    fn read(
        &mut self,
        functions: &[(Function, Place)],
        owner: PixelOwner,
        Surroundings { host, controls, now }: Surroundings<'_>,
        is_stale: bool,
    ) -> Result<(Vec<Placed>, Inputs)> {
        let (emitter, kind) = match owner {
            PixelOwner::Kind { emitter, kind } => (emitter, kind),
            PixelOwner::Object(_) => (self.specs.len() - 1, 0),
        };
        let context = Context { hook: Hook::Pixel, level: 0, layout: self.layouts[emitter] };
        let mut inputs = Inputs { numbers: formulas::pixel_inputs(now, kind).into(), resources: Vec::new() };
        let mut variants = Vec::new();
        for ((function, place), position) in functions.iter().zip(0..) {
            let new =
                || Binding { hook: HookFunction::new(function), context, state: BindingState::default() };
            let Binding { hook, state, .. } =
                self.bindings.entry((function.to_pointer().addr(), context)).or_insert_with(new);
            state.stale |= is_stale;
            if !state.is_suspended(now.step) && state.is_out_of_date(host.changes()) {
                let subject = &mut Subject {
                    hook,
                    context,
                    reader: &mut self.reader,
                    specs: &self.specs,
                    host,
                    controls,
                };
                state.refresh(subject, || lock(&self.families.families), &mut Vec::new(), now.step);
            }
            if let Some(Refusal { reason, place: inner }) = state.refusal() {
                return Err(refused(reason, inner.as_ref().unwrap_or(place)));
            }
            let variant = state
                .variant
                .clone()
                .ok_or_else(|| refused("Lua's memory is used up (--max-memory)", place))?;
            variants.push((variant, inputs.numbers.len(), inputs.resources.len()));
            let key = self.specs[emitter].key.with_name("pixel").with(position);
            inputs.numbers.extend(key.halves().map(f64::from).iter().chain(&state.inputs.numbers));
            inputs.resources.extend_from_slice(&state.inputs.resources);
        }
        Ok((variants, inputs))
    }
}
