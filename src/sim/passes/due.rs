//! The particles that `finish` has reported: those whose leg is over, and those whose position is lost.

use crate::error::Result;
use crate::particles::{Column, Pool, RowSet};

#[derive(Clone, Copy)]
pub(crate) struct Due {
    pub row: u32,
    pub is_killed: bool,
    /// Its position is not finite.
    pub is_lost: bool,
}

impl Due {
    pub fn read(row: usize, words: &[f32]) -> Due {
        Due { row: row as u32, is_killed: words[0] != 0.0, is_lost: words[1] != 0.0 }
    }
}

#[derive(Default)]
pub(crate) struct DueRows {
    pub all: RowSet,
    pub killed: RowSet,
    pub lost: RowSet,
}

impl DueRows {
    /// From a list that ascends.
    pub fn fill(&mut self, list: &[Due]) {
        self.all.start_again().extend(list.iter().map(|due| due.row));
        self.killed.start_again().extend(list.iter().filter(|due| due.is_killed).map(|due| due.row));
        self.lost.start_again().extend(list.iter().filter(|due| due.is_lost).map(|due| due.row));
    }

    /// A pass reports its kills without storing them. After a fault they are stored, for the next step.
    pub fn keep_kills(&self, pool: &mut Pool) {
        let _ = pool.fill_rows(Column::KILLED, &self.killed, 1f32.to_bits());
    }
}

/// Those of one sequence, as the CPU or else a device reported them.
#[derive(Default)]
pub(crate) struct Dues {
    pub list: Vec<Due>,
    pub there: Option<Box<DueRows>>,
}

impl Dues {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.there.is_none()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.there = None;
    }

    /// Moves them into `rows`.
    pub fn take(&mut self, rows: &mut DueRows) {
        match self.there.take() {
            Some(there) => *rows = *there,
            None => rows.fill(&self.list),
        }
        self.list.clear();
    }

    pub fn keep_kills(&self, pool: &mut Pool) {
        self.there.iter().for_each(|rows| rows.keep_kills(pool));
        let mut killed = self.list.iter().filter(|due| due.is_killed);
        let _: Result<()> = killed.try_for_each(|due| pool.set(Column::KILLED, due.row as usize, 1.0));
    }
}
