//! Joins the programs of a `pixel`'s functions into a shader.

use std::sync::Arc;

use mlua::Function;
use rustc_hash::FxHashMap;

use super::variant::Variant;
use crate::compile::{BailoutCause, RAISES};
use crate::effect::Place;
use crate::error::{Fault, Result};
use crate::kernel::wgsl::{MAX_TURNS, Shader};
use crate::kernel::{Builder, Var};
use crate::script::hints::{PIXEL_FAILED, PIXEL_FAILS};
use crate::script::host::Host;
use crate::sim::formulas::{self, COMMON_INPUTS};

const MAX_SHADERS: usize = 500;

/// A variant, and where its numbers and its resources start.
pub(super) type Placed = (Arc<Variant>, usize, usize);

/// The variants of a list of functions, joined.
pub(super) struct Linked {
    pub variants: Vec<Arc<Variant>>,
    pub shader: Arc<Shader>,
    pub faults: Arc<[Fault]>,
}

#[derive(Default)]
pub(super) struct Shaders {
    /// By the address of each variant, and the line of its function.
    links: FxHashMap<Vec<(usize, Place)>, Arc<Linked>>,
    by_program: FxHashMap<u64, Arc<Shader>>,
}

pub(super) fn refused(reason: impl std::fmt::Display, place: &Place) -> Fault {
    let reason = reason.to_string();
    place.blame(Fault::script(match reason.strip_prefix(RAISES) {
        Some(error) => format!("{PIXEL_FAILS}{error}"),
        None if reason.starts_with("unknown ") => reason,
        None => format!("this pixel cannot run on the GPU: {reason}"),
    }))
}

impl Shaders {
    pub fn link(
        &mut self,
        variants: Vec<Placed>,
        functions: &[(Function, Place)],
        host: &Host,
    ) -> Result<Arc<Linked>> {
        let addresses = variants.iter().map(|placed| Arc::as_ptr(&placed.0).addr());
        let key: Vec<_> = addresses.zip(functions.iter().map(|(_, place)| place.clone())).collect();
        if let Some(linked) = self.links.get(&key) {
            return Ok(linked.clone());
        }
        if self.links.len().is_multiple_of(MAX_SHADERS) || self.by_program.len() == MAX_SHADERS {
            self.links.retain(|_, linked| Arc::strong_count(linked) > 1);
        }
        let linked = Arc::new(self.join(variants, functions, host)?);
        Ok(self.links.entry(key).or_insert(linked).clone())
    }

    fn join(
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
                let fault = Fault::script(format!("{PIXEL_FAILED}{reason}"));
                host.finish(site.why.place.as_ref().unwrap_or(place).blame(fault))
            }));
        }
        let (program, place) = (b.finish(), &functions[0].1);
        if !self.by_program.contains_key(&program.id) {
            if self.by_program.len() == MAX_SHADERS {
                self.by_program.retain(|_, shader| Arc::strong_count(shader) > 1);
            }
            if self.by_program.len() == MAX_SHADERS {
                return Err(refused(format!("an effect may have {MAX_SHADERS} that differ"), place));
            }
            let shader =
                Shader::new(&program, &formulas::PIXEL_TIMED).map_err(|cause| refused(cause, place))?;
            self.by_program.insert(program.id, Arc::new(shader));
        }
        let variants = variants.into_iter().map(|placed| placed.0).collect();
        Ok(Linked { variants, shader: self.by_program[&program.id].clone(), faults: faults.into() })
    }
}
