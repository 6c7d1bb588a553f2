//! A turn of a loop costs the tape as much for one particle as for a block of them, so a few that go on for
//! long are better left to the interpreter. This judges by estimates, never by a clock, so runs repeat.

use crate::kernel::tape::Loop;

/// What handing a particle over costs, in the units of `Repeat::fallback_cost`.
const HANDOVER: usize = 1500;

/// The loops of one batch, so far.
#[derive(Default)]
pub(super) struct Ledger {
    /// How much more the latest turns have cost than they would have interpreted.
    loss: usize,
    /// What the interpreter would spend to take a particle through all the turns again.
    catching_up: usize,
}

impl Ledger {
    /// Enters a turn that `live` particles took.
    #[inline(always)]
    pub fn favours_bailing_out(&mut self, frame: &Loop, live: usize) -> bool {
        self.catching_up += frame.fallback_cost;
        self.loss = (self.loss + frame.cost).saturating_sub(live * frame.fallback_cost);
        let favours = self.loss > HANDOVER + live * self.catching_up / 8;
        self.loss *= usize::from(!favours);
        favours
    }
}
