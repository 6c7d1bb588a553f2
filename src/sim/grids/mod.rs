//! Fields of numbers or vectors that particles read and add to. Within a step they do not change, unless
//! a script clears one; at its end they spread, fade and take in what was added.
//!
//! - `layout` has the formulas for reading a grid and finding a cell, in both modes.
//! - `additions` holds those of the step under way, through any faults.
//! - `grid` has the values, and `diffusion` spreads them. A grid that a graphics device uses is stepped `on_device`.

mod additions;
mod diffusion;
mod grid;
mod layout;
mod on_device;

use glam::Vec3;

pub(crate) use self::additions::{Adder, label};
use self::additions::{Addition, Additions};
pub(crate) use self::grid::Grid;
pub(crate) use self::layout::Layout;
use crate::error::Result;
use crate::kernel::wgsl::Records;
use crate::kernel::{Outcome, Threads};
use crate::limits::Budget;

/// All those of an effect, in order of declaration.
#[derive(Default)]
pub(crate) struct Grids {
    pub list: Vec<Grid>,
    additions: Additions,
}

impl Grids {
    /// With no `adder` the script is loading, and the addition shows at once.
    pub fn add(
        &mut self,
        grid: usize,
        position: Vec3,
        value: [f32; 3],
        adder: Option<Adder>,
        budget: &Budget,
    ) -> Result<()> {
        match (self.list[grid].layout.target(position.to_array(), value), adder) {
            ((false, _), _) => {}
            ((true, cell), None) => self.list[grid].add_to_cell(cell as usize, value),
            ((true, cell), Some(adder)) => {
                self.additions.push(Addition { grid: grid as u32, cell, value, adder }, budget)?
            }
        }
        Ok(())
    }

    pub fn clear(&mut self, grid: usize) {
        self.list[grid].clear();
        self.additions.forget(grid as u32);
    }

    /// Takes what a pass over an emitter's particles has added.
    #[inline]
    pub(super) fn collect(&mut self, emitter: usize, outcome: &mut Outcome) {
        if !self.list.is_empty() {
            self.additions.collect(emitter, outcome);
        }
    }

    /// The same, from a pass on a device.
    pub(super) fn collect_there(&mut self, emitter: usize, deposits: Vec<Records>) {
        self.additions.collect_there(emitter, deposits);
    }

    /// Ends a step. It cannot fail, so it comes last.
    pub(super) fn advance(&mut self, dt: f64, threads: &Threads) {
        self.additions.drop_repeated();
        for (grid, index) in self.list.iter_mut().zip(0..) {
            // Where the device has no room for the work, the CPU does it.
            if !grid.advance_there(index, dt, &self.additions, threads).unwrap_or(false) {
                self.additions.bring_home(|grid| grid == index);
                grid.advance(index, dt, &self.additions, self.additions.count(), threads);
            }
        }
        self.additions.clear();
    }

    /// Ends a step that has failed, once its births are taken back. `births` counts an emitter's.
    pub(super) fn roll_back(&mut self, births: impl Fn(usize) -> u64, budget: &Budget) {
        self.additions.interrupt(births, budget);
    }

    /// Takes over from those before a reload. `emitters` has the new index of each old emitter.
    pub(super) fn inherit(&mut self, old: &mut Grids, emitters: &[Option<usize>], budget: &Budget) {
        let successor = |old: &mut Grid| self.list.iter_mut().position(|grid| grid.inherit(old));
        let successors: Vec<_> = old.list.iter_mut().map(successor).collect();
        self.additions = old.additions.carried(&successors, emitters, budget);
    }
}
