//! What a pass on a device hands back.

use crate::device::List;
use crate::error::Result;
use crate::kernel::backend::Events;
use crate::kernel::{Deposits, NOWHERE, Outcome};
use crate::particles::{Column, LANES, Pool};

/// Why some particles were left untouched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// With the tag of the bailout, the loop or the report.
    Bailout(u32),
    Loop(u32),
    Search,
    /// A loop made more reports, or else deposits, than a particle has room for.
    Overflow(Option<u32>),
    Deadline,
}

/// The reports or deposits of one site, a row for each, in the order of their particles' rows. Their words are the
/// first columns.
pub(crate) struct Records {
    /// Or a deposit's label.
    pub tag: u32,
    pub is_in_loop: bool,
    pub words: usize,
    pub pool: Pool,
}

#[derive(Default)]
pub(crate) struct Handed {
    /// For each site of flags: its tag, the rows that reported, and for each word those where it is not zero.
    pub flags: Vec<(u32, Vec<Option<List>>)>,
    /// Those of the sites that made any, in the program's order.
    pub reports: Vec<Records>,
    pub deposits: Vec<Records>,
    /// The rows that the CPU must take, which ascend. Their pool has come home.
    pub left: Option<(Cause, Vec<u32>)>,
}

impl Records {
    pub fn word(at: usize) -> Column {
        Column(at as u16)
    }

    fn row_column(&self) -> Column {
        Records::word(self.words)
    }

    /// The row of each report's particle.
    pub fn rows(&self) -> Result<List> {
        let device = self.pool.device().expect("records stay on their device");
        self.pool.array(self.row_column(), device).map(List::new)
    }

    /// Adds them to those of the CPU's passes.
    pub fn read_deposits(&self, deposits: &mut Deposits) {
        let (start, len) = (deposits.blocks.len(), self.pool.len());
        for first in (0..len).step_by(LANES) {
            deposits.blocks.extend((0..self.words).map(|word| {
                std::array::from_fn(|lane| {
                    if first + lane < len {
                        self.pool.word(Records::word(word), first + lane)
                    } else {
                        NOWHERE
                    }
                })
            }));
        }
        deposits.end_run(self.tag, self.words, start);
    }
}

impl Handed {
    /// Reads back its flags and its reports, as a pass on the CPU would have made them.
    pub fn read_into(&mut self, outcome: &mut Outcome) {
        let events: &mut Events = &mut outcome.begin(1)[0];
        for (tag, lists) in self.flags.drain(..) {
            let lists = Vec::from_iter(lists.iter().map(|list| list.as_ref().map_or(Vec::new(), List::read)));
            for row in &lists[0] {
                events.report(
                    tag,
                    *row as usize,
                    lists[1..].iter().map(|set| f32::from(set.binary_search(row).is_ok())),
                );
            }
        }
        let mut all = Vec::new();
        for records in &self.reports {
            let place = |at| [0, 1].map(|after| records.pool.word(Records::word(records.words + after), at));
            all.extend((0..records.pool.len()).map(|at| (place(at), at, records)));
        }
        all.sort_by_key(|&(row_and_turn, ..)| row_and_turn);
        for ([row, _], at, Records { tag, words, pool, .. }) in all {
            events.report(*tag, row as usize, (0..*words).map(|word| pool.number(Records::word(word), at)));
        }
        self.reports.clear();
    }
}
