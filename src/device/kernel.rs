//! Runs some WGSL once for each of many items.
//!
//! The body sees the item's number as `i`, and the number of its `layer`. Arrays have the names that they were given,
//! and words are fields of `given`, beside `given.count` and `given.table`.

use std::fmt::Write;

use super::array::Signature;
use super::driver::{Buffer, Pipeline, UNIFORM_WORDS};
use super::{Array, Device, traffic};
use crate::error::{Fault, FaultKind, Result};
use crate::lock::lock;

const GROUP: usize = 256;
const GUARD: &str = "i < given.count";
/// Any device takes this many groups along an axis.
const GROUPS_IN_A_ROW: usize = 1 << 15;
/// The rest of the uniforms are for the named words.
const TABLE_WORDS: usize = UNIFORM_WORDS - 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Body,
    Guard,
    Library,
    Word,
    Number,
    Read,
    Written,
    Atomic,
}

#[derive(Clone)]
#[must_use]
pub(crate) struct Kernel {
    device: Device,
    parts: Vec<(Role, &'static str)>,
    words: Vec<u32>,
    table: Vec<u32>,
    buffers: Vec<Buffer>,
    layers: usize,
    touched: Option<usize>,
}

impl Device {
    pub fn kernel(&self, body: &'static str) -> Kernel {
        Kernel {
            device: self.clone(),
            parts: vec![(Role::Guard, GUARD), (Role::Body, body), (Role::Word, "count")],
            words: vec![0],
            table: Vec::new(),
            buffers: Vec::new(),
            layers: 1,
            touched: None,
        }
    }
}

impl Kernel {
    /// The most items of `given.table`, each of which is four words.
    pub const TABLE_ITEMS: usize = TABLE_WORDS / 4;

    fn part(mut self, role: Role, text: &'static str) -> Kernel {
        self.parts.push((role, text));
        self
    }

    /// Unless it is guarded, its body also runs for the items past `given.count` that fill the last group.
    pub fn guarded(mut self, is_guarded: bool) -> Kernel {
        self.parts[0].1 = if is_guarded { GUARD } else { "true" };
        self
    }

    /// Declarations that the body uses.
    pub fn library(self, source: &'static str) -> Kernel {
        self.part(Role::Library, source)
    }

    pub fn word(mut self, name: &'static str, word: u32) -> Kernel {
        self.words.push(word);
        self.part(Role::Word, name)
    }

    /// A count, or a place in an array.
    pub fn size(self, name: &'static str, size: usize) -> Kernel {
        self.word(name, size as u32)
    }

    pub fn number(mut self, name: &'static str, number: f32) -> Kernel {
        self.words.push(number.to_bits());
        self.part(Role::Number, name)
    }

    /// Adds to `given.table`.
    pub fn table(mut self, words: impl IntoIterator<Item = u32>) -> Kernel {
        self.table.extend(words);
        self
    }

    fn array(mut self, role: Role, name: &'static str, array: &Array) -> Kernel {
        self.buffers.push(array.buffer.clone());
        self.part(role, name)
    }

    pub fn read(self, name: &'static str, array: &Array) -> Kernel {
        self.array(Role::Read, name, array)
    }

    /// An array that is written has no second name.
    pub fn write(self, name: &'static str, array: &Array) -> Kernel {
        self.array(Role::Written, name, array)
    }

    pub fn atomic(self, name: &'static str, array: &Array) -> Kernel {
        self.array(Role::Atomic, name, array)
    }

    /// It runs for each item in each of so many layers.
    pub fn layers(self, layers: usize) -> Kernel {
        Kernel { layers, ..self }
    }

    /// The words that it reads and writes each time, if that is not one of each array.
    pub fn touching(self, words: usize) -> Kernel {
        Kernel { touched: Some(words), ..self }
    }

    pub fn run(self, count: usize) -> Result<()> {
        let address = |&(role, text): &(Role, &str)| (role as u8, text.as_ptr().addr(), text.len());
        let signature: Signature = self.parts.iter().map(address).collect();
        let known = lock(&self.device.shared.kernels).get(&signature).cloned();
        let pipeline = match known {
            Some(pipeline) => pipeline,
            None if count == 0 => return Ok(()),
            None => {
                let pipeline = self.build("").map_err(|cause| Fault::new(FaultKind::Limit, cause))?;
                lock(&self.device.shared.kernels).insert(signature, pipeline.clone());
                pipeline
            }
        };
        self.run_as(&pipeline, count);
        Ok(())
    }

    /// Its pipeline with some more declarations, for the caller to keep.
    pub fn build(&self, more: &str) -> Result<Pipeline, String> {
        let (mut fields, mut source, mut written) = (String::new(), String::new(), Vec::new());
        for &(role, text) in &self.parts {
            let mut bind = |access: &str, item: &str| {
                written.push(role != Role::Read);
                let binding = written.len();
                writeln!(
                    source,
                    "@group(0) @binding({binding}) var<storage, {access}> {text}: array<{item}>;"
                )
            };
            let _ = match role {
                Role::Read => bind("read", "u32"),
                Role::Written => bind("read_write", "u32"),
                Role::Atomic => bind("read_write", "atomic<u32>"),
                Role::Word => write!(fields, "{text}: u32, "),
                Role::Number => write!(fields, "{text}: f32, "),
                Role::Guard => writeln!(source, "fn is_taken(i: u32) -> bool {{ return {text}; }}"),
                Role::Library => writeln!(source, "{text}"),
                Role::Body => writeln!(source, "fn each(i: u32, layer: u32) {{\n{text}\n}}"),
            };
        }
        let source = format!(
            "struct Given {{ {fields}table: array<vec4u, {}> }}
@group(0) @binding(0) var<uniform> given: Given;
const NONE = 0xffffffffu;
{source}{more}
@compute @workgroup_size({GROUP})
fn main(@builtin(global_invocation_id) id: vec3u) {{
    let i = id.x + id.y * {}u;
    if is_taken(i) {{ each(i, id.z); }}
}}",
            Kernel::TABLE_ITEMS,
            GROUP * GROUPS_IN_A_ROW
        );
        let pipelines = &self.device.shared.pipelines;
        let known = lock(pipelines).take(&source);
        let built = known.map_or_else(|| self.device.driver().pipeline(&source, &written), Ok);
        let pipeline =
            built.map_err(|cause| format!("{} could not build a shader: {cause}", self.device.name()))?;
        lock(pipelines).keep(source, &pipeline);
        Ok(pipeline)
    }

    /// Runs a pipeline that a kernel with the same names has built.
    pub fn run_as(mut self, pipeline: &Pipeline, count: usize) {
        assert!(self.table.len() <= TABLE_WORDS);
        if count == 0 || self.layers == 0 {
            return;
        }
        let touched = 4 * count * self.layers * self.touched.unwrap_or(self.buffers.len());
        traffic::count(|traffic| {
            traffic.touched += touched as u64;
            traffic.dispatches += 1;
        });
        self.words[0] = count as u32;
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        self.words.append(&mut self.table);
        let groups = count.div_ceil(GROUP);
        let groups = [groups.min(GROUPS_IN_A_ROW), groups.div_ceil(GROUPS_IN_A_ROW), self.layers];
        self.device.driver().dispatch(pipeline, &self.words, &self.buffers, groups.map(|along| along as u32));
    }
}
