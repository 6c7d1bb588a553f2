//! What a frame's `pixel`s read: their words, their images, grids and tables, and their particles' columns.

use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::slots::Slots;
use crate::error::{Fault, FaultKind};
use crate::frame::{Frame, particle_columns};
use crate::kernel::wgsl::Data;
use crate::render::gpu::Gpu;
use crate::sim::formulas::PIXEL_TIMED;

/// The length of `pixel_words` in `pixel.wgsl`. A program's own take at most half.
const BOUND_BYTES: usize = 16 << 10;
const ALIGNMENT: usize = 256;

pub(in crate::render) struct PixelData {
    words: wgpu::Buffer,
    /// Where each material's words start, in bytes.
    pub offsets: Vec<u32>,
    data: wgpu::Buffer,
    /// By address: what lies in `data`, and where it starts.
    placed: FxHashMap<usize, (Data, usize)>,
    /// The starts and lengths of what has gone. A grid or a table that changes takes its own place again.
    gaps: Vec<(usize, usize)>,
    end: usize,
    columns: wgpu::Buffer,
    uploaded: Option<u64>,
}

impl PixelData {
    pub fn new(gpu: &Gpu) -> Self {
        let [data, columns] = [(); 2].map(|()| gpu.buffer(4, BufferUsages::STORAGE));
        let (offsets, placed, gaps, uploaded) = Default::default();
        PixelData {
            words: gpu.buffer(BOUND_BYTES, BufferUsages::UNIFORM),
            offsets,
            data,
            placed,
            gaps,
            end: 0,
            columns,
            uploaded,
        }
    }

    pub fn bindings(&self) -> [wgpu::BindingResource<'_>; 3] {
        let words = wgpu::BufferBinding {
            buffer: &self.words,
            offset: 0,
            size: wgpu::BufferSize::new(BOUND_BYTES as u64),
        };
        [
            wgpu::BindingResource::Buffer(words),
            self.data.as_entire_binding(),
            self.columns.as_entire_binding(),
        ]
    }

    /// `lag` is the seconds from the picture to the step's end.
    pub fn upload(&mut self, gpu: &Gpu, frame: &Frame, slots: &mut Slots, lag: f64) {
        let active = slots.active.iter().flatten();
        let needed =
            active.flat_map(|active| &active.bound.binding.data).map(|data| (data.address(), data.clone()));
        let needed: FxHashMap<usize, Data> = needed.collect();
        let resident = frame.pixels.resident.iter().map(|(array, _)| array);
        let (words, columns) = (needed.values().map(|data| data.len()).sum::<usize>(), &frame.pixels.columns);
        if 4 * words.max(columns.len() + resident.clone().map(|array| array.len()).sum::<usize>())
            > gpu.largest_binding()
        {
            let most = gpu.largest_binding() >> 20;
            let message = format!(
                "the images, grids and lists that pixels read, or their attributes, are past this graphics device's limit of {most} MiB"
            );
            slots.fault = frame
                .pixels
                .materials
                .first()
                .map(|first| first.bound.place.blame(Fault::new(FaultKind::Limit, message)));
            return slots.active.fill(None);
        }
        self.place(gpu, needed, words);
        if slots.active.iter().any(Option::is_some)
            && self.uploaded.replace(frame.serial) != Some(frame.serial)
        {
            gpu.fill(&mut self.columns, columns, resident);
        }

        let mut all: Vec<u32> = Vec::new();
        self.offsets.clear();
        for ((material, active), number) in frame.pixels.materials.iter().zip(&slots.active).zip(0..) {
            self.offsets.push(4 * all.len() as u32);
            let Some(binding) =
                active.as_ref().filter(|_| !material.is_empty).map(|active| &active.bound.binding)
            else {
                continue;
            };
            let starts: Vec<u32> =
                binding.data.iter().map(|data| self.placed[&data.address()].1 as u32).collect();
            all.extend(binding.words(
                &starts,
                &PIXEL_TIMED.map(|input| (input, if material.interpolates { -lag } else { 0.0 })),
            ));
            all.push(number);
            for column in particle_columns(&binding.shader) {
                all.extend(material.columns.iter().find(|own| own.0 == column).map_or([0; 2], |own| own.1));
            }
            all.resize(all.len().next_multiple_of(ALIGNMENT / 4), 0);
        }
        gpu.fit(&mut self.words, 4 * all.len() + BOUND_BYTES);
        gpu.write(&self.words, 0, &all);
    }

    /// Has `data` hold all that is `needed`, which comes to so many `words`.
    fn place(&mut self, gpu: &Gpu, needed: FxHashMap<usize, Data>, words: usize) {
        let gone = self.placed.extract_if(|address, _| !needed.contains_key(address));
        self.gaps.extend(gone.map(|(_, (data, start))| (start, data.len())));
        let mut waiting: Vec<&Data> =
            needed.values().filter(|data| !self.placed.contains_key(&data.address())).collect();
        let mut must_start_again = gpu.fit(&mut self.data, 4 * words);
        while must_start_again || !waiting.is_empty() {
            if std::mem::take(&mut must_start_again) {
                (self.placed, self.gaps, self.end, waiting) =
                    (FxHashMap::default(), Vec::new(), 0, needed.values().collect());
            }
            let Some(data) = waiting.pop() else { break };
            let length = data.len();
            let start = match self.gaps.iter().position(|gap| gap.1 == length) {
                Some(gap) => self.gaps.swap_remove(gap).0,
                None if 4 * (self.end + length) > self.data.size() as usize => {
                    must_start_again = true;
                    continue;
                }
                None => self.end,
            };
            self.end = self.end.max(start + length);
            match data.array() {
                Some(array) => gpu.copy(array, &self.data, 4 * start),
                None => gpu.write(&self.data, 4 * start, data.words()),
            }
            self.placed.insert(data.address(), (data.clone(), start));
        }
    }
}
