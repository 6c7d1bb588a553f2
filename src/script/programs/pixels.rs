//! Keeps each `pixel`'s shader, and what that reads, current.

use std::sync::Arc;

use mlua::{Function, Lua};
use rustc_hash::FxHashMap;

use super::binding::{Binding, BindingState};
use super::builtins::Builtins;
use super::cache::layouts;
use super::reading::{HookFunction, Reader};
use super::variant::{Families, Subject, Variant};
use crate::compile::{BailoutCause, Context, RAISES, Refusal};
use crate::effect::{EmitterSpec, Hook, PixelId, PixelOwner, Place};
use crate::error::{Fault, Result};
use crate::kernel::wgsl::{self, MAX_TURNS, Shader};
use crate::kernel::{Builder, Inputs, Var};
use crate::script::host::Host;
use crate::sim::formulas::{self, COMMON_INPUTS};
use crate::sim::{Controls, Now};

const MAX_SHADERS: usize = 500;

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

/// The variants of a list of functions, joined.
struct Linked {
    variants: Vec<Arc<Variant>>,
    shader: Arc<Shader>,
    faults: Arc<[Fault]>,
    /// What its tables held when the variants were last compiled.
    first: Option<Arc<BoundPixel>>,
}

/// One `pixel` with one owner.
#[derive(Default)]
struct Use {
    state: PixelState,
    linked: Option<Linked>,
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
    families: Families,
    bindings: FxHashMap<(usize, Context), Binding>,
    uses: FxHashMap<(PixelId, PixelOwner), Use>,
    shaders: FxHashMap<u64, Arc<Shader>>,
}

fn refused(reason: impl std::fmt::Display, place: &Place) -> Fault {
    let reason = reason.to_string();
    place.blame(Fault::script(match reason.strip_prefix(RAISES) {
        Some(error) => format!("this pixel fails: {error}"),
        None if reason.starts_with("unknown ") => reason,
        None => format!("this pixel cannot run on the GPU: {reason}"),
    }))
}

impl Pixels {
    pub fn new(
        lua: &Lua,
        specs: &[Arc<EmitterSpec>],
        builtins: Builtins,
        object: EmitterSpec,
    ) -> mlua::Result<Pixels> {
        let specs = [specs, &[Arc::new(object)]].concat();
        let layouts = layouts(&specs);
        let (families, bindings, uses, shaders) = Default::default();
        let reader = Reader::new(lua, builtins, layouts.clone())?;
        Ok(Pixels { reader, specs, layouts, families, bindings, uses, shaders })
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
            let is_same = |linked: &Linked| {
                linked.variants.iter().zip(&variants).all(|(old, new)| Arc::ptr_eq(old, &new.0))
            };
            let linked = match own.linked.take().filter(is_same) {
                Some(linked) => linked,
                None => self.link(variants, functions, around.host)?,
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
            let first = linked.first.get_or_insert_with(|| bound.clone());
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
                state.refresh(subject, &mut self.families, &mut Vec::new(), now.step);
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

    fn link(
        &mut self,
        variants: Vec<Placed>,
        functions: &[(Function, Place)],
        host: &Host,
    ) -> Result<Linked> {
        let (mut b, mut faults) = (Builder::default(), Vec::new());
        for ((variant, numbers, resources), (_, place)) in variants.iter().zip(functions) {
            let Ok(code) = &variant.compilation.outcome else { continue };
            let input = |at| if at < COMMON_INPUTS { at } else { at - COMMON_INPUTS + numbers };
            b.append(&code.program, Var::ALWAYS, input, *resources, faults.len() as u32);
            faults.extend(variant.compilation.bailouts.iter().map(|site| {
                let reason = match site.cause {
                    BailoutCause::Loop => {
                        format!("its loops take more than {MAX_TURNS} turns, which is the limit")
                    }
                    _ => site.why.reason.trim_start_matches(RAISES).to_owned(),
                };
                let fault = Fault::script(format!("this pixel failed: {reason}"));
                host.finish(site.why.place.as_ref().unwrap_or(place).blame(fault))
            }));
        }
        let (program, place) = (b.finish(), &functions[0].1);
        if !self.shaders.contains_key(&program.id) {
            if self.shaders.len() == MAX_SHADERS {
                self.shaders.retain(|_, shader| Arc::strong_count(shader) > 1);
            }
            if self.shaders.len() == MAX_SHADERS {
                return Err(refused(format!("an effect may have {MAX_SHADERS} that differ"), place));
            }
            let shader =
                Shader::new(&program, &formulas::PIXEL_TIMED).map_err(|cause| refused(cause, place))?;
            self.shaders.insert(program.id, Arc::new(shader));
        }
        let variants = variants.into_iter().map(|placed| placed.0).collect();
        Ok(Linked { variants, shader: self.shaders[&program.id].clone(), faults: faults.into(), first: None })
    }
}

/// A variant, and where its numbers and its resources start.
type Placed = (Arc<Variant>, usize, usize);
