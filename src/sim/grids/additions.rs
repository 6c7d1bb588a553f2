//! The additions of the step under way. Each says who made it, so that after a failed step those
//! that will be made again are dropped, and those that will not are kept.

use rustc_hash::FxHashSet;

use crate::device::Device;
use crate::effect::Hook;
use crate::error::Result;
use crate::kernel::wgsl::Records;
use crate::kernel::{Deposits, NOWHERE, Outcome};
use crate::limits::{Budget, Lease};
use crate::particles::{Column, LANES, Pool, prefetch};

/// A label is a grid's index, and then this many bits for the hook.
const HOOK_BITS: u32 = 3;

/// What a hook's additions to a grid are deposited under. A deposit's place is the cell, and its words
/// are the low half of the particle's id and then the value.
pub(crate) fn label(grid: usize, hook: Hook) -> u32 {
    (grid as u32) << HOOK_BITS | u32::from(hook_number(hook))
}

fn grid_of(label: u32) -> u32 {
    label >> HOOK_BITS
}

fn hook_number(hook: Hook) -> u8 {
    match hook {
        Hook::Select => 0,
        Hook::Init => 1,
        Hook::Target => 2,
        Hook::Ease => 3,
        Hook::Process => 4,
        Hook::Values(_) => 5,
        Hook::Complete => 6,
        Hook::Each | Hook::Pixel | Hook::Radius => 7,
    }
}

/// Who made an addition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Adder {
    /// A timeline or a handler of `step`, which runs again.
    Script,
    /// A handler of a key, a click or a host's event, which comes only once.
    Input,
    /// It may or may not run again.
    Hook { hook: u8, emitter: u32, particle: u32 },
}

impl Adder {
    pub fn hook(hook: Hook, emitter: usize, particle: u64) -> Adder {
        Adder::Hook { hook: hook_number(hook), emitter: emitter as u32, particle: particle as u32 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Addition {
    pub grid: u32,
    pub cell: u32,
    pub value: [f32; 3],
    pub adder: Adder,
}

#[derive(Default)]
pub(super) struct Additions {
    /// From attempts at this step that failed.
    interrupted: Vec<Addition>,
    interpreted: Vec<Addition>,
    /// Those of programs, each with its emitter. The ones past `used` are kept for their memory.
    deposits: Vec<(u32, Deposits)>,
    used: usize,
    /// Those that are still on a device.
    there: Vec<(u32, Records)>,
    lease: Option<Lease>,
}

impl Additions {
    pub fn push(&mut self, addition: Addition, budget: &Budget) -> Result<()> {
        let listed = &mut self.interpreted;
        if listed.len() == listed.capacity() {
            let room = (2 * listed.len()).max(64);
            let bytes = (room + self.interrupted.len()) * size_of::<Addition>();
            self.lease
                .get_or_insert_with(|| budget.empty_lease())
                .resize(bytes, "a step's additions to grids")?;
            listed.reserve_exact(room - listed.len());
        }
        listed.push(addition);
        Ok(())
    }

    /// Takes what a pass over an emitter's particles has deposited.
    pub fn collect(&mut self, emitter: usize, outcome: &mut Outcome) {
        for made in outcome.deposits().filter(|made| !made.is_empty()) {
            std::mem::swap(self.add_deposits(emitter as u32), made);
        }
    }

    /// They are empty.
    fn add_deposits(&mut self, emitter: u32) -> &mut Deposits {
        if self.used == self.deposits.len() {
            self.deposits.push(Default::default());
        }
        let (owner, spare) = &mut self.deposits[self.used];
        (*owner, self.used) = (emitter, self.used + 1);
        spare.clear();
        spare
    }

    pub fn collect_there(&mut self, emitter: usize, deposits: Vec<Records>) {
        self.there.extend(deposits.into_iter().map(|records| (emitter as u32, records)));
    }

    /// Those to one grid that are on a device, as pools with a deposit's words.
    pub fn there(&self, grid: u32) -> impl Iterator<Item = &Pool> {
        self.there
            .iter()
            .filter(move |(_, records)| grid_of(records.tag) == grid)
            .map(|(_, records)| &records.pool)
    }

    /// Sends a copy of the others to a device, as one more such pool.
    pub fn send(&self, grid: u32, layout: &super::Layout, device: &Device) -> Result<Pool> {
        let mut rows = Vec::new();
        let (cells, mut add) = (&mut vec![(); layout.cells()], |cell: usize, [x, y, z]: [f32; 3]| {
            rows.push([cell as u32, 0, x.to_bits(), y.to_bits(), z.to_bits()])
        });
        match layout.width {
            1 => self.each(grid, 0, cells, |cell, (), [value]: [f32; 1]| add(cell, [value, 0.0, 0.0])),
            _ => self.each(grid, 0, cells, |cell, (), value| add(cell, value)),
        }
        let mut pool = Pool::on_device(device, &[0; 5], rows.len())?;
        let by_column = Vec::from_iter((0..5).flat_map(|word| rows.iter().map(move |row| row[word])));
        pool.load(
            &device.upload(&by_column)?,
            None,
            &[0, 2, 3, 4].map(|word| (Column(word as u16), word * rows.len())),
        )?;
        Ok(pool)
    }

    /// Reads back those to the grids that are `picked`.
    pub fn bring_home(&mut self, picked: impl Fn(u32) -> bool) {
        for (emitter, records) in
            Vec::from_iter(self.there.extract_if(.., |(_, records)| picked(grid_of(records.tag))))
        {
            records.read_deposits(self.add_deposits(emitter));
        }
    }

    /// The most that there can be at home, to all grids.
    pub fn count(&self) -> usize {
        let deposited = self.deposits[..self.used].iter().map(|(_, deposits)| deposits.count());
        self.interrupted.len() + self.interpreted.len() + deposited.sum::<usize>()
    }

    /// Calls `visit` with each addition to a band of a grid's cells, which starts at `first`: with the cell's
    /// place in the band, its item there, and the value. The order does not depend on the band.
    #[inline]
    pub fn each<T, const WIDTH: usize>(
        &self,
        grid: u32,
        first: u32,
        band: &mut [T],
        mut visit: impl FnMut(usize, &mut T, [f32; WIDTH]),
    ) {
        let place = |cell: u32| cell.wrapping_sub(first) as usize;
        for addition in
            self.interrupted.iter().chain(&self.interpreted).filter(|addition| addition.grid == grid)
        {
            if let Some(item) = band.get_mut(place(addition.cell)) {
                visit(place(addition.cell), item, std::array::from_fn(|part| addition.value[part]));
            }
        }
        let runs = self.deposits[..self.used].iter().flat_map(|(_, deposits)| deposits.runs());
        for (_, groups) in runs.filter(|(label, _)| grid_of(*label) == grid) {
            let mut groups = groups.peekable();
            while let Some(group) = groups.next() {
                let (cells, values, len) = (&group[0], &group[2..2 + WIDTH], band.len());
                if let Some(next) = groups.peek() {
                    next[0]
                        .iter()
                        .for_each(|&cell| prefetch(band.as_ptr().wrapping_add(place(cell).min(len))));
                }
                let mut visit_lane = |lane: usize| {
                    let (at, value) =
                        (place(cells[lane]), std::array::from_fn(|part| f32::from_bits(values[part][lane])));
                    visit(at, &mut band[at], value);
                };
                // A branch for each lane would be mispredicted when the band is one thread's share.
                let mut lanes = 0_u32;
                (0..LANES).for_each(|lane| {
                    lanes |= u32::from(cells[lane].wrapping_sub(first) < len as u32) << lane
                });
                if lanes == (1 << LANES) - 1 {
                    (0..LANES).for_each(visit_lane);
                    continue;
                }
                while lanes != 0 {
                    visit_lane(lanes.trailing_zeros() as usize % LANES);
                    lanes &= lanes - 1;
                }
            }
        }
    }

    /// Those of this attempt at the step.
    fn fresh(&self) -> impl Iterator<Item = Addition> {
        let deposited = self.deposits[..self.used].iter().flat_map(|&(emitter, ref deposits)| {
            let groups = deposits.runs().flat_map(|(label, groups)| groups.map(move |group| (label, group)));
            groups.flat_map(move |(label, group)| {
                let hook = (label % (1 << HOOK_BITS)) as u8;
                (0..LANES).filter(move |&lane| group[0][lane] != NOWHERE).map(move |lane| Addition {
                    grid: grid_of(label),
                    cell: group[0][lane],
                    value: [2, 3, 4].map(|at| group.get(at).map_or(0.0, |words| f32::from_bits(words[lane]))),
                    adder: Adder::Hook { hook, emitter, particle: group[1][lane] },
                })
            })
        });
        deposited.chain(self.interpreted.iter().copied())
    }

    /// Where a hook has added again for a particle that it ran for in a failed attempt, keeps only the later.
    pub fn drop_repeated(&mut self) {
        if !self.interrupted.is_empty() {
            self.bring_home(|_| true);
            let fresh = self.fresh().filter(|addition| addition.adder != Adder::Input);
            let fresh: FxHashSet<_> = fresh.map(|addition| (addition.grid, addition.adder)).collect();
            self.interrupted.retain(|addition| !fresh.contains(&(addition.grid, addition.adder)));
        }
    }

    /// Ends an attempt that has failed. `births` says how many an emitter has had, now that those of the
    /// attempt are taken back.
    pub fn interrupt(&mut self, births: impl Fn(usize) -> u64, budget: &Budget) {
        self.bring_home(|_| true);
        self.drop_repeated();
        let mut kept = std::mem::take(&mut self.interrupted);
        kept.extend(self.fresh().filter(|addition| match addition.adder {
            Adder::Script => false,
            Adder::Input => true,
            Adder::Hook { emitter, particle, .. } => {
                particle.wrapping_sub(births(emitter as usize) as u32).cast_signed() <= 0
            }
        }));
        *self = Additions::interrupted(kept, budget);
    }

    fn interrupted(interrupted: Vec<Addition>, budget: &Budget) -> Additions {
        let lease = Some(budget.adopt(size_of_val(&interrupted[..])));
        Additions { interrupted, lease, ..Additions::default() }
    }

    /// What waits for the mended step, under the indices that a reload has given grids and emitters.
    pub fn carried(&self, grids: &[Option<usize>], emitters: &[Option<usize>], budget: &Budget) -> Additions {
        let carry = |&(mut addition): &Addition| {
            addition.grid = grids[addition.grid as usize]? as u32;
            if let Adder::Hook { emitter, .. } = &mut addition.adder {
                *emitter =
                    emitters.get(*emitter as usize).copied().flatten().map_or(u32::MAX, |new| new as u32);
            }
            Some(addition)
        };
        Additions::interrupted(self.interrupted.iter().filter_map(carry).collect(), budget)
    }

    /// Forgets what has been added to a grid so far. What hooks added in a failed attempt came later in the step.
    pub fn forget(&mut self, grid: u32) {
        self.interrupted.retain(|addition| addition.grid != grid || addition.adder != Adder::Input);
        self.interpreted.retain(|addition| addition.grid != grid);
        self.there.retain(|(_, records)| grid_of(records.tag) != grid);
        for (_, deposits) in &mut self.deposits[..self.used] {
            deposits.retain(|label| grid_of(label) != grid);
        }
    }

    pub fn clear(&mut self) {
        (self.interrupted, self.used) = (Vec::new(), 0);
        self.interpreted.clear();
        self.there.clear();
    }
}
