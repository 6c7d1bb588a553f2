//! Where the particles of each owner lie in a shared pool. They are together and in the order that a pool of their
//! own would have, so they can be lent as slices. After them is some room, whose rows have no owner.

use std::ops::Range;

use crate::error::Result;
use crate::particles::{Column, Pool};

#[derive(Clone, Copy, Default)]
struct Extent {
    start: u32,
    len: u32,
    room: u32,
}

fn room_for(len: u32) -> u32 {
    if len == 0 { 0 } else { len + len / 8 + 2 }
}

/// By owner.
#[derive(Default)]
pub(super) struct Extents {
    extents: Vec<Extent>,
    alive: usize,
    /// Memory for lists of rows, and of pairs of them.
    rows: Vec<u32>,
    moves: Vec<[u32; 2]>,
}

impl Extents {
    pub fn resize(&mut self, owners: usize) {
        self.extents.resize(owners, Extent::default());
    }

    pub fn alive(&self) -> usize {
        self.alive
    }

    #[inline]
    pub fn rows(&self, owner: usize) -> Range<usize> {
        let Extent { start, len, .. } = self.extents[owner];
        if len == 0 { 0..0 } else { start as usize..(start + len) as usize }
    }

    /// Adds the particles of `source`, whose owners ascend, and gives the row of each: all of them or, on a
    /// fault, none.
    pub fn add(&mut self, pool: &mut Pool, source: &Pool) -> Result<&[u32]> {
        self.rows.clear();
        if source.is_empty() {
            return Ok(&self.rows);
        } else if self.alive == 0 {
            self.extents.fill(Extent::default());
            pool.reset_like(source);
            pool.set_all(Column::OWNER, 0);
        }
        let owner_of = |row: usize| source.word(Column::OWNER, row) as usize;
        while self.rows.len() < source.len() {
            let (first, owner) = (self.rows.len(), owner_of(self.rows.len()));
            let count = (first..source.len()).take_while(|&row| owner_of(row) == owner).count() as u32;
            let Extent { start, len, .. } = self.make_room(pool, owner, count)?;
            self.rows.extend(start + len..start + len + count);
        }
        pool.scatter(source, &self.rows)?;
        (0..source.len()).for_each(|row| self.extents[owner_of(row)].len += 1);
        self.alive += source.len();
        Ok(&self.rows)
    }

    /// An extent that is too small moves to the pool's end.
    fn make_room(&mut self, pool: &mut Pool, owner: usize, more: u32) -> Result<Extent> {
        let old = self.extents[owner];
        if old.len + more > old.room {
            let (start, room) = (pool.len(), room_for(old.len + more));
            pool.words_mut(Column::OWNER)?;
            pool.extend(room as usize)?;
            pool.copy_rows(self.rows(owner), start);
            pool.fill(Column::OWNER, self.rows(owner), 0)?;
            self.extents[owner] = Extent { start: start as u32, room, ..old };
        }
        Ok(self.extents[owner])
    }

    /// Removes `rows`, which ascend, as [`Pool::remove`] would from each owner's pool.
    pub fn remove(&mut self, pool: &mut Pool, rows: &[u32]) -> Result<()> {
        let owners = pool.words_mut(Column::OWNER)?;
        self.moves.clear();
        for &row in rows.iter().rev() {
            let extent = &mut self.extents[owners[row as usize] as usize];
            extent.len -= 1;
            self.moves.push([extent.start + extent.len, row]);
        }
        pool.move_rows(&self.moves);
        let owners = pool.words_mut(Column::OWNER)?;
        self.moves.iter().for_each(|&[last, _]| owners[last as usize] = 0);
        self.alive -= rows.len();
        Ok(())
    }

    pub fn remove_owner(&mut self, pool: &mut Pool, owner: usize) {
        let rows = self.rows(owner);
        self.alive -= rows.len();
        self.extents[owner] = Extent::default();
        if !rows.is_empty() {
            // The column is dense already, so this takes no memory.
            let _ = pool.fill(Column::OWNER, rows, 0);
        }
    }

    /// Closes up the gaps, once passes spend a fair share of their time on them.
    pub fn pack(&mut self, pool: &mut Pool) -> Result<()> {
        let needed: usize = self.extents.iter().map(|extent| room_for(extent.len) as usize).sum();
        if pool.len() <= needed + needed / 8 + 64 {
            return Ok(());
        }
        self.rows.clear();
        self.rows
            .extend((0..self.extents.len() as u32).filter(|&owner| self.extents[owner as usize].room > 0));
        self.rows.sort_unstable_by_key(|&owner| self.extents[owner as usize].start);
        let mut end = 0;
        for owner in self.rows.iter().map(|&owner| owner as usize) {
            // No extent gains room, so none is written over before it has moved.
            let (Extent { len, room, .. }, rows) = (self.extents[owner], self.rows(owner));
            let room = room.min(room_for(len));
            pool.copy_rows(rows, end as usize);
            pool.fill(Column::OWNER, (end + len) as usize..(end + room) as usize, 0)?;
            self.extents[owner] = Extent { start: end, len, room };
            end += room;
        }
        pool.truncate(end as usize);
        Ok(())
    }
}
