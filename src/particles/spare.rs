//! Pools for work in progress, whose memory is kept from one use to the next.

use super::pool::Pool;
use crate::limits::Budget;

pub(crate) struct SparePools {
    pools: Vec<Pool>,
    budget: Budget,
}

impl SparePools {
    pub fn new(budget: &Budget) -> SparePools {
        SparePools { pools: Vec::new(), budget: budget.clone() }
    }

    /// It holds whatever it last held. If it is not put back, its memory is freed.
    pub fn take(&mut self) -> Pool {
        self.pools.pop().unwrap_or_else(|| Pool::new(&[], None, &self.budget))
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn put_back(&mut self, pool: Pool) {
        self.pools.push(pool);
    }
}
