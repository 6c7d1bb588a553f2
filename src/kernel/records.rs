//! What a loop reads of each neighbour, side by side in memory. One load then serves for several fetches.

use super::Resource;
use crate::limits::{Budget, Lease};

/// The most words in a record.
pub(super) const RECORD_WORDS: usize = 8;
/// Making them does not pay if there are more than this many for each particle that looks.
const MOST_FOR_A_ROW: usize = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Record(pub [[u32; 4]; RECORD_WORDS / 4]);

/// Their memory is kept from run to run.
#[derive(Default)]
pub(super) struct Records {
    /// Empty if the fetches are to be made one by one.
    pub list: Vec<Record>,
    lease: Option<Lease>,
}

impl Records {
    /// Record `n` gets what a fetch at `n` would from each of `fields`, for a pool of `rows`.
    pub fn fill(&mut self, fields: &[u32], resources: &[Resource], rows: usize, budget: Option<&Budget>) {
        let words = |field: &u32| resources[*field as usize].fetchable();
        let len = fields.iter().map(|field| words(field).len()).max().unwrap_or(0);
        let mut fits = |budget: &Budget| {
            let bytes = len.max(self.list.capacity()) * size_of::<Record>();
            self.lease.get_or_insert_with(|| budget.empty_lease()).resize(bytes, "records").is_ok()
        };
        if len > rows * MOST_FOR_A_ROW || !budget.is_none_or(&mut fits) {
            return self.list.clear();
        }
        self.list.reserve_exact(len.saturating_sub(self.list.len()));
        self.list.resize(len, Record::default());
        let fields: [&[u32]; RECORD_WORDS] = std::array::from_fn(|at| fields.get(at).map_or(&[0][..], words));
        for (row, record) in self.list.iter_mut().enumerate() {
            for (word, field) in record.0.as_flattened_mut().iter_mut().zip(fields) {
                *word = field[row.min(field.len() - 1)];
            }
        }
    }
}
