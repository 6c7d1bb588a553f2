//! A program as a compute shader over a pool that is on a device.
//!
//! - `shell` is the shader around the program, and `run` dispatches it.
//! - `sources` puts what it fetches and searches into the arena. `particles.wgsl` and `assets.wgsl` answer its queries.
//! - `handed` is what it hands back, which stays on the device unless the CPU has to take over.

mod handed;
mod run;
mod shell;
mod sources;

use std::sync::Mutex;

pub(crate) use self::handed::{Cause, Handed, Records};
pub(crate) use self::run::{PassJob, PassRunner};
pub(crate) use self::sources::KeptTables;
use super::copy::Uncopied;
use super::lower::{Purpose, Unwritable};
use super::shader::Shader;
use crate::device::{Device, Kernel, Pipeline};
use crate::kernel::{Op, Program, Unary, Var};
use crate::particles::Column;

/// Why a pass cannot run on a device.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Unfit {
    #[error(transparent)]
    Program(#[from] Unwritable),
    #[error(transparent)]
    Tables(#[from] Uncopied),
    #[error(
        "the images, grids, meshes, lists and particles that it reads are past this device's limit of {0} MiB"
    )]
    Data(usize),
    #[error("{0}")]
    Driver(String),
}

/// A word that is the same for all particles, and so is not left to the shader.
#[derive(Clone, Copy)]
enum Known {
    Constant(u32),
    Uniform(usize),
}

impl Known {
    fn word(self, uniforms: &[u32]) -> u32 {
        match self {
            Known::Constant(word) => word,
            Known::Uniform(at) => uniforms[at],
        }
    }
}

/// A report or a deposit.
struct Site {
    op: Op,
    is_in_loop: bool,
    /// Its words say only yes or no, so a bit for each row holds them.
    is_flags: bool,
    words: Vec<Option<Known>>,
}

/// The shader for pools in which just those of its columns are dense, or else for any.
struct Variant {
    device: Device,
    dense: Option<Vec<bool>>,
    pipeline: Pipeline,
}

pub(crate) struct Pass {
    shader: Shader,
    sites: Vec<Site>,
    /// The stores of known words, and the others.
    filled: Vec<(Column, Known)>,
    written: Vec<Column>,
    /// For each search within a radius: its source, and that radius if it is known.
    searches: Vec<(usize, Option<Known>)>,
    /// From the oldest.
    variants: Mutex<Vec<Variant>>,
}

fn known(program: &Program, var: Var) -> Option<Known> {
    let node = &program.nodes[var.index()];
    match node.op {
        _ if node.ty.is_double() => None,
        Op::Constant(bits) => Some(Known::Constant(node.ty.to_word(f64::from_bits(bits)))),
        Op::Input(at) => Some(Known::Uniform(at as usize)),
        Op::Unary(Unary::Single) => known(program, node.args[0]),
        _ => None,
    }
}

impl Pass {
    /// `is_flags` says of a report's tag whether its words matter only for being zero or not.
    pub fn new(program: &Program, is_flags: impl Fn(u32) -> bool) -> Result<Pass, Unwritable> {
        let shader = Shader::for_purpose(program, &[], Purpose::Pass)?;
        let program = &shader.lowered.program;
        let (mut sites, mut searches) = (Vec::new(), Vec::new());
        for node in &program.nodes {
            match node.op {
                Op::Report(_) | Op::Deposit(_) => sites.push(Site {
                    op: node.op,
                    is_in_loop: node.depth > 0,
                    is_flags: matches!(node.op, Op::Report(tag) if is_flags(tag)),
                    words: node.args[1..].iter().map(|&word| known(program, word)).collect(),
                }),
                Op::NextNeighbour(source) => searches.push((source as usize, known(program, node.args[5]))),
                _ => {}
            }
        }
        if shader.columns().len() + shader.uniforms().div_ceil(4) + sites.len() > Kernel::TABLE_ITEMS {
            return Err(Unwritable::TooManyUniforms);
        }
        let stores = || program.stores.iter().map(|&(column, value)| (column, known(program, value)));
        let filled = stores().filter_map(|(column, word)| Some((column, word?))).collect();
        let written = stores().filter_map(|(column, word)| word.is_none().then_some(column)).collect();
        Ok(Pass { shader, sites, filled, written, searches, variants: Mutex::default() })
    }

    /// Whether a particle's time has no bound but the count of its turns.
    fn is_open_ended(&self) -> bool {
        self.shader.has_loops || self.shader.lowered.program.searches()
    }
}
