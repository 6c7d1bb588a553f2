//! The pipelines that unit tests have asked of any device, for `render::translations` to read.

use std::sync::Mutex;

#[derive(Default, PartialEq)]
pub(crate) struct Entry {
    pub source: String,
    /// One for computing; or a vertex's and a fragment's.
    pub entry_points: Vec<&'static str>,
    pub constants: Vec<(&'static str, f64)>,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    /// An emitter would just move to the CPU.
    pub refusal: Option<String>,
}

pub(crate) static JOURNAL: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

impl Entry {
    pub fn record(self) {
        let journal = &mut *crate::lock::lock(&JOURNAL);
        if !journal.contains(&self) {
            journal.push(self);
        }
    }
}
