//! The places and ids of an emitter's particles at one moment, and the indexes over them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::NO_ROW;
use super::cells::{CLASSES, Cells, Found, Listed, Resume, Scale};
use super::cloud::{Cloud, Copied, Probe};
use super::shortlist::Shortlist;
use super::spread::Spread;
use super::tree::Tree;
use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::math::offset::Periods;
use crate::math::simd::Simd;
use crate::math::vector::{self, Vector};

enum Ids {
    /// The row of each id from `first` on.
    Dense {
        first: u64,
        rows: Vec<u32>,
    },
    Sparse(FxHashMap<u64, u32>),
}

impl Ids {
    const BYTES_FOR_EACH: usize = 32;
}

/// It is built on first use, unless the budget has no room for it then.
type Index<T> = OnceLock<Box<Result<(T, Lease)>>>;

pub(crate) struct Points {
    cloud: Cloud,
    scale: OnceLock<Scale>,
    cells: [Index<Cells>; CLASSES],
    tree: Index<Tree>,
    ids: Index<Ids>,
    budget: Budget,
    searched: AtomicBool,
}

impl Points {
    pub fn new(
        len: usize,
        place: [Arc<Copied>; 3],
        id: [Arc<Copied>; 2],
        periods: Periods,
        budget: &Budget,
    ) -> Points {
        Points {
            cloud: Cloud { len, periods, place, id },
            scale: OnceLock::new(),
            cells: [const { OnceLock::new() }; CLASSES],
            tree: OnceLock::new(),
            ids: OnceLock::new(),
            budget: budget.clone(),
            searched: AtomicBool::new(false),
        }
    }

    #[inline(always)]
    fn index<'a, T>(
        &self,
        index: &'a Index<T>,
        bytes_for_each: usize,
        build: impl FnOnce() -> T,
    ) -> Result<&'a T> {
        let claim = || self.budget.lease(self.cloud.len * bytes_for_each, "the index that queries search");
        match &**index.get_or_init(|| Box::new(claim().map(|lease| (build(), lease)))) {
            Ok((built, _)) => Ok(built),
            Err(fault) => Err(fault.clone()),
        }
    }

    /// Whether it has been searched by place since this was last asked.
    pub fn take_searched(&self) -> bool {
        self.searched.swap(false, Relaxed)
    }

    #[inline(always)]
    fn begin(&self, probe: &Probe) -> bool {
        // Threads would fight over a line that all of them write.
        if !self.searched.load(Relaxed) {
            self.searched.store(true, Relaxed);
        }
        self.cloud.len > 0 && probe.can_find()
    }

    /// Lists more of the rows within the probe's radius. `work` grows by the number of particles tested or indexed.
    #[inline(always)]
    pub fn within(
        &self,
        simd: impl Simd,
        probe: &Probe,
        resume: &mut Resume,
        found: &mut Found,
        work: &mut usize,
    ) -> Result<Listed> {
        if !self.begin(probe) {
            return Ok(Listed::default());
        }
        let cells = self.cells(self.scale().class_of(probe.radius), work)?;
        Ok(simd.vectorize(
            #[inline(always)]
            || cells.within(simd, &self.cloud, probe, resume, found, work),
        ))
    }

    /// Fills `shortlist` for some probes, and says whether it could: they must be alike, and close together.
    #[inline(always)]
    pub fn shortlist(
        &self,
        simd: impl Simd,
        probes: &[Probe],
        shortlist: &mut Shortlist,
        work: &mut usize,
    ) -> bool {
        let class = |probe: &Probe| self.scale().class_of(probe.radius);
        let is_alike = |probe: &Probe| {
            self.begin(probe) && (probe.radius == probes[0].radius || class(probe) == class(&probes[0]))
        };
        if probes.iter().all(is_alike)
            && let Ok(cells) = self.cells(class(&probes[0]), work)
        {
            return simd.vectorize(
                #[inline(always)]
                || shortlist.fill(simd, cells, self.cloud.periods, probes, work),
            );
        }
        false
    }

    #[inline(always)]
    fn scale(&self) -> &Scale {
        self.scale.get_or_init(|| Scale::new(Spread::of_cloud(&self.cloud), self.cloud.periods))
    }

    #[inline(always)]
    fn cells(&self, class: usize, work: &mut usize) -> Result<&Cells> {
        self.index(&self.cells[class], Cells::BYTES_FOR_EACH, || {
            *work += self.cloud.len;
            Cells::new(&self.cloud, self.scale(), class)
        })
    }

    /// The row of the nearest within the probe's radius or, of equals, the oldest.
    pub fn nearest(&self, probe: &Probe) -> Result<u32> {
        if !self.begin(probe) {
            return Ok(NO_ROW);
        }
        let tree = self.index(&self.tree, Tree::BYTES_FOR_EACH, || Tree::new(&self.cloud))?;
        Ok(tree.nearest(self.cloud.periods, probe))
    }

    /// The way from `centre` to a particle, and its length.
    pub fn offset(&self, centre: Vector<f32>, row: u32) -> (Vector<f32>, f32) {
        let periods = self.cloud.periods;
        let offset = periods.offset(periods.wraps(), centre, self.cloud.place(row as usize));
        (offset, vector::length(offset))
    }

    pub fn id(&self, row: u32) -> u64 {
        self.cloud.id(row as usize)
    }

    fn ids(&self) -> Result<&Ids> {
        self.index(&self.ids, Ids::BYTES_FOR_EACH, || {
            let len = self.cloud.len as u64;
            let pairs = || (0..len as u32).map(|row| (self.id(row), row));
            let (first, last) =
                pairs().fold((u64::MAX, 0), |(low, high), (id, _)| (low.min(id), high.max(id)));
            if len == 0 || last - first >= 8 * len {
                return Ids::Sparse(pairs().collect());
            }
            let mut rows = vec![NO_ROW; (last - first + 1) as usize];
            pairs().for_each(|(id, row)| rows[(id - first) as usize] = row);
            Ids::Dense { first, rows }
        })
    }

    pub fn row_of(&self, id: u64) -> Result<u32> {
        let row = match self.ids()? {
            Ids::Dense { first, rows } => {
                usize::try_from(id.wrapping_sub(*first)).ok().and_then(|at| rows.get(at))
            }
            Ids::Sparse(rows) => rows.get(&id),
        };
        Ok(row.map_or(NO_ROW, |&row| row))
    }

    pub fn rows_by_id(&self) -> Result<Arc<Copied>> {
        let ids = self.ids()?;
        Copied::new(self.cloud.len, &self.budget, |sorted| match ids {
            Ids::Dense { rows, .. } => sorted.extend(rows.iter().filter(|&&row| row != NO_ROW)),
            Ids::Sparse(_) => {
                sorted.extend(0..self.cloud.len as u32);
                sorted.sort_unstable_by_key(|&row| self.id(row));
            }
        })
    }
}
