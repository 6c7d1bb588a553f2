//! One grid's values, and what a step does to them.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::Vec3;

use super::additions::Additions;
use super::diffusion::{Scratch, band_length, diffuse, sweeps};
use super::layout::{LARGEST, Layout, SMALLEST};
use super::on_device;
use crate::device::Mirrored;
use crate::error::Result;
use crate::kernel::{Resource, Threads};
use crate::limits::{Budget, Lease};
use crate::math::double;

/// With fewer additions than one for this many cells, it is quicker to visit only theirs.
const SPARSE: usize = 16;

fn bounded(value: f64) -> f32 {
    let value = (value as f32).clamp(-LARGEST, LARGEST);
    if value.abs() < SMALLEST { 0.0 } else { value }
}

pub(crate) struct Grid {
    pub name: String,
    pub layout: Layout,
    decay: f64,
    diffusion: f64,
    /// Programs hold these from step to step, so they are changed in place.
    values: Arc<Mirrored>,
    /// For each value, a step's additions, and otherwise zero. In f64 their order hardly ever matters.
    added: Vec<f64>,
    scratch: Scratch,
    sum: OnceCell<[f64; 3]>,
    _lease: Lease,
}

impl Grid {
    /// It starts at zero, and takes all the memory that its steps will need.
    pub fn new(name: String, layout: Layout, decay: f64, diffusion: f64, budget: &Budget) -> Result<Grid> {
        let numbers = layout.cells() * layout.width;
        let scratch = if diffusion > 0.0 { Scratch::bytes(&layout) } else { 0 };
        let bytes = numbers * (size_of::<f32>() + size_of::<f64>()) + scratch;
        Ok(Grid {
            _lease: budget.lease(bytes, &format!("a grid of {} cells", layout.cells()))?,
            name,
            layout,
            decay,
            diffusion,
            values: Arc::new(Mirrored::on_host(vec![0.0; numbers])),
            added: vec![0.0; numbers],
            scratch: if diffusion > 0.0 { Scratch::new(&layout) } else { Scratch::default() },
            sum: OnceCell::new(),
        })
    }

    fn words(&self) -> &[u32] {
        self.values.words()
    }

    /// Its values, to be changed, and the memory for doing so.
    fn open(&mut self) -> (&mut Vec<f32>, &mut [f64], &mut Scratch) {
        self.sum.take();
        // SAFETY: only their grid changes them, through `&mut self`. Other threads read them only inside a pass, and the
        // `Executor` that waits for it owns the grid. A program keeps the slice for one instruction.
        (unsafe { self.values.open() }, &mut self.added, &mut self.scratch)
    }

    /// What a program's fetches read.
    pub fn resource(&self) -> Resource {
        Resource::Mirrored(self.values.clone())
    }

    /// The first `layout.width` parts count, here and below.
    pub fn at(&self, position: Vec3) -> [f32; 3] {
        self.layout.at(position.to_array(), |offset| self.words()[offset as usize])
    }

    pub fn gradient(&self, position: Vec3) -> [f32; 3] {
        self.layout.gradient(position.to_array(), |offset| self.words()[offset as usize])
    }

    pub fn sum(&self) -> [f64; 3] {
        *self.sum.get_or_init(|| {
            let part = |part| self.words().iter().skip(part).step_by(self.layout.width);
            let sum = |at| part(at).fold(0.0, |sum, &word| sum + f64::from(f32::from_bits(word)));
            std::array::from_fn(|at| if at < self.layout.width { sum(at) } else { 0.0 })
        })
    }

    /// Adds at once, as the top level does.
    pub fn add_to_cell(&mut self, cell: usize, value: [f32; 3]) {
        let width = self.layout.width;
        for (held, part) in self.open().0[cell * width..][..width].iter_mut().zip(value) {
            *held = bounded(f64::from(*held) + f64::from(part));
        }
    }

    pub(super) fn clear(&mut self) {
        self.open().0.fill(0.0);
    }

    /// Takes the values of a grid from before a reload, if they mean the same here.
    pub(super) fn inherit(&mut self, old: &mut Grid) -> bool {
        let shape = |Layout { counts, axes, width, size, .. }| (counts, axes, width, size);
        let is_alike = self.name == old.name && shape(self.layout) == shape(old.layout);
        if is_alike {
            std::mem::swap(self.open().0, old.open().0);
        }
        is_alike
    }

    /// As `advance`, on the device that has its values or some of its additions. It says whether there is one.
    pub(super) fn advance_there(
        &mut self,
        index: u32,
        dt: f64,
        additions: &Additions,
        threads: &Threads,
    ) -> Result<bool> {
        let (array, mut added) = (self.values.array(), Vec::from_iter(additions.there(index)));
        let Some(device) =
            added.first().and_then(|pool| pool.device()).or(array.as_ref().map(|array| array.device()))
        else {
            return Ok(false);
        };
        device.check()?;
        let (layout, kept, area) = (self.layout, double::exp(-self.decay * dt), self.diffusion * dt);
        let sent = additions.send(index, &layout, device)?;
        added.extend(Some(&sent).filter(|sent| !sent.is_empty()));
        if kept == 1.0 && area == 0.0 && added.is_empty() {
            return Ok(true);
        }
        let spread = if sweeps(&layout, area).all(|(_, _, sweeps, _)| sweeps.is_some()) {
            on_device::diffuse(self.values.array_on(device)?, &layout, area)?
        } else {
            let mut values = bytemuck::cast_slice(self.words()).to_vec();
            diffuse(&mut values, &layout, area, &mut self.scratch, threads);
            Arc::new(device.upload(bytemuck::cast_slice(&values))?)
        };
        let settled = on_device::settle(&spread, layout.width, kept, &added)?;
        self.sum.take();
        // SAFETY: as in `open`.
        unsafe { self.values.replace(settled) };
        Ok(true)
    }

    /// Spreads and fades what it held, and then takes in the step's additions, of which there are at most `count`.
    pub(super) fn advance(
        &mut self,
        index: u32,
        dt: f64,
        additions: &Additions,
        count: usize,
        threads: &Threads,
    ) {
        let (layout, kept, area) = (self.layout, double::exp(-self.decay * dt), self.diffusion * dt);
        let changes_itself = kept < 1.0 || area > 0.0;
        if !changes_itself && count == 0 {
            return;
        }
        let (values, added, scratch) = self.open();
        if area > 0.0 {
            diffuse(values, &layout, area, scratch, threads);
        }
        let is_sparse = count < layout.cells() / SPARSE;
        let band = band_length(values.len(), layout.width, threads);
        let bands = values.chunks_mut(band).zip(added.chunks_mut(band)).enumerate();
        threads.for_each(bands, |(at, (values, added))| {
            if changes_itself {
                values.iter_mut().for_each(|value| *value = bounded(f64::from(*value) * kept));
            }
            let take_in = if layout.width == 1 { take_in::<1> } else { take_in::<3> };
            take_in(additions, index, (at * band / layout.width) as u32, values, added, is_sparse);
        });
    }
}

/// Applies the additions to a band of cells, which starts at `first`.
fn take_in<const WIDTH: usize>(
    additions: &Additions,
    grid: u32,
    first: u32,
    values: &mut [f32],
    added: &mut [f64],
    is_sparse: bool,
) {
    let (sums, mut is_touched) = (added.as_chunks_mut::<WIDTH>().0, false);
    additions.each(grid, first, sums, |_, sum, value: [f32; WIDTH]| {
        sum.iter_mut().zip(value).for_each(|(sum, part)| *sum += f64::from(part));
        is_touched = true;
    });
    let settle = |values: &mut [f32], added: &mut [f64]| {
        for (value, sum) in values.iter_mut().zip(added) {
            *value = bounded(f64::from(*value) + std::mem::take(sum));
        }
    };
    if is_touched && is_sparse {
        additions
            .each(grid, first, sums, |cell, sum, _: [f32; WIDTH]| settle(&mut values[cell * WIDTH..], sum));
    } else if is_touched {
        settle(values, added);
    }
}
