//! Some of a pool's rows, wherever the pool is. The rules of a step are written in these, and so hold on a device too.

use std::borrow::Cow;

use super::{Column, Pool};
use crate::device::{Device, List, Marks};
use crate::error::Result;

/// What a row's word is picked for.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    NonZero,
    /// As a number.
    Positive,
    Is(u32),
    /// As a count that wraps, it is at least `by` less than `now`.
    Behind {
        now: u32,
        by: u32,
    },
}

impl Test {
    #[inline]
    fn holds(self, word: u32) -> bool {
        match self {
            Test::NonZero => word != 0,
            Test::Positive => f32::from_bits(word) > 0.0,
            Test::Is(wanted) => word == wanted,
            Test::Behind { now, by } => now.wrapping_sub(word) >= by,
        }
    }

    /// The words for which it holds, which may run round past the greatest.
    fn first_and_last(self) -> [u32; 2] {
        match self {
            Test::NonZero => [1, u32::MAX],
            Test::Positive => [1, f32::INFINITY.to_bits()],
            Test::Is(wanted) => [wanted; 2],
            Test::Behind { now, by } => [now.wrapping_add(1), now.wrapping_sub(by)],
        }
    }
}

/// They ascend. Its memory at home is kept from one use to the next.
#[derive(Default)]
pub(crate) struct RowSet {
    home: Vec<u32>,
    there: Option<List>,
}

impl From<List> for RowSet {
    fn from(list: List) -> RowSet {
        RowSet { home: Vec::new(), there: Some(list) }
    }
}

impl From<Vec<u32>> for RowSet {
    fn from(home: Vec<u32>) -> RowSet {
        RowSet { home, there: None }
    }
}

impl RowSet {
    #[inline]
    pub fn len(&self) -> usize {
        self.there.as_ref().map_or(self.home.len(), List::len)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Empties it, and lends the list that it then is.
    #[inline]
    pub fn start_again(&mut self) -> &mut Vec<u32> {
        self.there = None;
        self.home.clear();
        &mut self.home
    }

    pub fn copy(&mut self, other: &RowSet) {
        self.start_again().extend_from_slice(&other.home);
        self.there.clone_from(&other.there);
    }

    pub fn truncate(&mut self, len: usize) {
        self.home.truncate(len);
        self.there.iter_mut().for_each(|list| list.truncate(len));
    }

    pub fn first(&self) -> Option<u32> {
        match &self.there {
            Some(list) => list.array().read(0..list.len().min(1)).pop(),
            None => self.home.first().copied(),
        }
    }

    #[inline]
    pub fn at_home(&self) -> Cow<'_, [u32]> {
        self.there.as_ref().map_or(Cow::Borrowed(&self.home), |list| Cow::Owned(list.read()))
    }

    pub fn on(&self, device: &Device) -> Result<List> {
        self.there.clone().map_or_else(|| List::upload(device, &self.home), Ok)
    }

    /// Both on a device, if either is.
    fn both_there(&self, other: &RowSet) -> Result<Option<[List; 2]>> {
        let Some(list) = self.there.as_ref().or(other.there.as_ref()) else { return Ok(None) };
        Ok(Some([self.on(list.device())?, other.on(list.device())?]))
    }

    /// The rows whose word in that column passes the test.
    pub fn picked(pool: &Pool, column: Column, test: Test) -> Result<RowSet> {
        if pool.same(column).is_some_and(|word| !test.holds(word)) || pool.is_empty() {
            return Ok(RowSet::default());
        }
        let Some(device) = pool.device() else {
            return Ok(Vec::from_iter(
                (0..pool.len() as u32).filter(|&row| test.holds(pool.word(column, row as usize))),
            )
            .into());
        };
        let [first, last] = test.first_and_last();
        let kernel =
            device.kernel("if word_at(0u, i) - given.least <= given.span { mark(given.first_row + i); }");
        let kernel = kernel.word("least", first).word("span", last.wrapping_sub(first));
        Marks::select(device, pool.len(), |marking| pool.read_rows(&[column], marking(kernel)))
            .map(RowSet::from)
    }

    /// Gives each of `sets` the rows whose number in that column is its own, from 1.
    pub fn share_out<'a>(
        pool: &Pool,
        column: Column,
        sets: impl Iterator<Item = &'a mut RowSet>,
    ) -> Result<()> {
        if pool.device().is_some() {
            let own = |number: u16| RowSet::picked(pool, column, Test::Is(f32::from(number).to_bits()));
            return sets.zip(1..).try_for_each(|(set, number)| own(number).map(|rows| *set = rows));
        }
        let mut lists = Vec::from_iter(sets.map(RowSet::start_again));
        for row in 0..pool.len() {
            let list = lists.get_mut((pool.number(column, row) as usize).wrapping_sub(1));
            list.into_iter().for_each(|list| list.push(row as u32));
        }
        Ok(())
    }

    #[inline]
    pub fn subtract(&mut self, other: &RowSet) -> Result<()> {
        if other.is_empty() {
            return Ok(());
        }
        match self.both_there(other)? {
            Some([own, other]) => *self = List::new(own.places(&other, false)?.pick(own.array())?).into(),
            None => {
                let mut taken = other.home.iter().peekable();
                self.home.retain(|row| {
                    while taken.next_if(|taken| *taken < row).is_some() {}
                    taken.peek() != Some(&row)
                });
            }
        }
        Ok(())
    }

    /// The places in `all` of the rows that are in both.
    pub fn places_in(&self, all: &RowSet) -> Result<RowSet> {
        if self.is_empty() {
            return Ok(RowSet::default());
        }
        Ok(match self.both_there(all)? {
            Some([own, all]) => all.places(&own, true)?.into(),
            None => Vec::from_iter(
                self.home.iter().filter_map(|row| Some(all.home.binary_search(row).ok()? as u32)),
            )
            .into(),
        })
    }

    /// Keeps the rows whose word in that column passes the test.
    pub fn retain(&mut self, pool: &Pool, column: Column, test: Test) -> Result<()> {
        let Some(device) = pool.device() else {
            self.home.extend(self.there.take().iter().flat_map(List::read));
            self.home.retain(|&row| test.holds(pool.word(column, row as usize)));
            return Ok(());
        };
        let mut own = Pool::default();
        own.gather_there(pool, Some(&self.on(device)?), Some(&[column]))?;
        let mut kept = RowSet::picked(&own, column, test)?;
        kept.look_up(self).map(|()| *self = kept)
    }

    /// From places in `all`, becomes the rows there.
    pub fn look_up(&mut self, all: &RowSet) -> Result<()> {
        match self.both_there(all)? {
            Some([own, all]) => *self = List::new(own.pick(all.array())?).into(),
            None => self.home.iter_mut().for_each(|at| *at = all.home[*at as usize]),
        }
        Ok(())
    }
}

impl Pool {
    /// Whether every particle holds zero.
    pub fn is_zero(&self, column: Column) -> Result<bool> {
        match self.device() {
            Some(_) => RowSet::picked(self, column, Test::NonZero).map(|rows| rows.is_empty()),
            None => Ok((0..self.len()).all(|row| self.word(column, row) == 0)),
        }
    }

    pub fn fill_rows(&mut self, column: Column, rows: &RowSet, word: u32) -> Result<()> {
        match self.device() {
            _ if rows.is_empty() => Ok(()),
            Some(device) => self.fill_there(column, &rows.on(device)?, word),
            None => rows
                .at_home()
                .iter()
                .try_for_each(|&row| self.fill(column, row as usize..row as usize + 1, word)),
        }
    }

    /// As [`remove`](Self::remove), wherever it is.
    #[inline]
    pub fn remove_set(&mut self, rows: &RowSet) -> Result<()> {
        match self.device() {
            _ if rows.is_empty() => {}
            Some(device) => self.remove_there(&rows.on(device)?)?,
            None => self.remove(&rows.at_home()),
        }
        Ok(())
    }

    /// As [`gather`](Self::gather), wherever `source` is.
    #[inline]
    pub fn gather_set(&mut self, source: &Pool, rows: &RowSet) -> Result<()> {
        match source.device() {
            Some(device) => self.gather_there(source, Some(&rows.on(device)?), None),
            None => self.gather(source, &rows.at_home()),
        }
    }

    /// As [`scatter`](Self::scatter), wherever they are.
    pub fn scatter_set(&mut self, source: &mut Pool, rows: &RowSet) -> Result<()> {
        if let Some(device) = self.device() {
            return self.scatter_there(source, &rows.on(device)?);
        }
        source.bring_home();
        self.scatter(source, &rows.at_home())
    }
}
