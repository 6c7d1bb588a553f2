//! Runs passes as compute shaders, one at a time, and reads every result back. It is far slower than the
//! tape, and is for the tests. A program that cannot be a shader runs on the tape.

use std::sync::Arc;

use super::binding::Binding;
use super::shader::Shader;
use crate::error::{Fault, Result};
use crate::kernel::backend::Bailout;
use crate::kernel::{Backend, Executable, Job, Op, Outcome, Program, Runner};
use crate::options::Compute;

/// Each particle's slots are followed by the result of `run`.
const AROUND: &str = "
@group(0) @binding(0) var<storage> uniforms: array<u32>;
@group(0) @binding(1) var<storage> data: array<u32>;
@group(0) @binding(2) var<storage, read_write> rows: array<u32>;
fn uniform_word(at: u32) -> u32 { return uniforms[at]; }
fn data_word(at: u32) -> u32 { return data[at]; }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let start = id.x * (SLOTS + 1u);
    if start >= arrayLength(&rows) { return; }
    var slots: array<u32, SLOTS>;
    for (var at = 0u; at < SLOTS; at++) { slots[at] = rows[start + at]; }
    rows[start + SLOTS] = run(&slots);
    for (var at = 0u; at < SLOTS; at++) { rows[start + at] = slots[at]; }
}";

pub(crate) struct WgslBackend {
    compute: Compute,
    tape: Runner,
}

struct Compiled {
    shader: Option<Arc<Shader>>,
    tape: Executable,
}

impl WgslBackend {
    pub fn new(compute: Compute, tape: Runner) -> Self {
        WgslBackend { compute, tape }
    }

    fn dispatch(&self, binding: &Binding, job: Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let (shader, pool) = (&binding.shader, job.pool);
        let reports = shader.lowered.program.nodes.iter().filter_map(|node| match node.op {
            Op::Report(tag) => Some((tag, node.args.len())),
            _ => None,
        });
        let columns = shader.columns();
        let stride = (columns.len() + reports.clone().map(|(_, words)| words).sum::<usize>()).max(1) + 1;
        let rows: Vec<usize> = job.rows.numbers(pool.len()).collect();
        let mut slots = vec![0; rows.len() * stride];
        for (slots, &row) in slots.chunks_mut(stride).zip(&rows) {
            slots.iter_mut().zip(columns).for_each(|(slot, &column)| *slot = pool.word(column, row));
        }
        let (mut data, mut starts) = (vec![0], Vec::new());
        for source in &binding.data {
            starts.push(data.len() as u32);
            data.extend(source.words());
        }
        let source = format!("{}{AROUND}", shader.source);
        if !rows.is_empty() {
            slots = (self.compute)(&source, [&binding.words(&starts, &[]), &data, &slots], rows.len())
                .map_err(Fault::script)?;
        }

        let events = &mut outcome.begin(1)[0];
        for (slots, &row) in slots.chunks(stride).zip(&rows) {
            if let Some(tag) = slots[stride - 1].checked_sub(1) {
                events.bailouts.push(Bailout { row: row as u32, tag });
                continue;
            }
            for (&column, &word) in columns.iter().zip(slots).filter(|(column, _)| shader.stores_to(**column))
            {
                pool.fill(column, row..row + 1, word)?;
            }
            let mut rest = &slots[columns.len()..];
            for (tag, words) in reports.clone() {
                if let Some([1, words @ ..]) = rest.split_off(..words) {
                    events.report(tag, row, words.iter().map(|&word| f32::from_bits(word)));
                }
            }
        }
        Ok(())
    }
}

impl Backend for WgslBackend {
    fn name(&self) -> &'static str {
        "wgsl"
    }

    fn why_no_machine_code(&self) -> Option<&'static str> {
        self.tape.why_no_machine_code()
    }

    fn compile(&self, program: &Program) -> Executable {
        Arc::new(Compiled {
            shader: Shader::new(program, &[]).ok().map(Arc::new),
            tape: self.tape.compile(program),
        })
    }

    fn run(&mut self, executable: &Executable, job: Job<'_>, outcome: &mut Outcome) -> Result<()> {
        let Compiled { shader, tape } = executable.downcast_ref().expect("this back end compiled it");
        job.deadline.check()?;
        match shader.as_ref().and_then(|shader| Binding::new(shader, job.inputs, None, true).ok()) {
            Some(binding) => self.dispatch(&binding, job, outcome),
            None => self.tape.run(tape, job, outcome),
        }
    }
}
