//! Chooses how to trace a loop. A short one is unrolled, and any other is a real loop. One that cannot be, as when
//! it fills a table of the hook's own, is unrolled after all if it ends.

use super::tracer::{Left, Stop, Traced, Tracer};
use crate::kernel::Var;

/// A short loop has at most this many turns, and they come to at most this many operations.
const SHORT_TURNS: usize = 256;
const SHORT_OPERATIONS: usize = 3000;
/// It has fewer if some particles may leave early, or if each turn adds guards on an item of a list.
const FEW_TURNS: usize = 32;
/// The same bounds for a hook that is specialised.
const SPECIALISED_TURNS: usize = 2000;
const SPECIALISED_OPERATIONS: usize = 20_000;

/// What is known of a loop's length.
#[derive(Clone, Copy)]
pub(super) enum Length {
    /// It rests on nothing that the script can change.
    Fixed(f64),
    /// It is this at present.
    Present(f64),
    /// It goes through an outside table that has this many items at present.
    Listed(f64),
    /// A condition ends it.
    Open,
    /// It differs among particles, or with time.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    Unrolled {
        most_turns: usize,
        /// The same, once some particles may have left.
        most_uneven_turns: usize,
        /// Whether a condition may be taken as it is at present.
        pins: bool,
    },
    Real,
}

impl Tracer<'_> {
    /// How to unroll the loop, if that is worth trying first.
    fn first_try(&self, length: Length) -> Option<Strategy> {
        let pins = self.specialised || !self.hints.changeable;
        let (longest, most_turns, most_uneven_turns) = match length {
            Length::Unknown => return None,
            Length::Present(_) | Length::Listed(_) if !pins => return None,
            Length::Open => (0, SHORT_TURNS, if self.specialised { SHORT_TURNS } else { 0 }),
            _ if self.specialised => (SPECIALISED_TURNS, usize::MAX, usize::MAX),
            Length::Listed(_) => (FEW_TURNS, usize::MAX, FEW_TURNS),
            _ => (SHORT_TURNS, usize::MAX, FEW_TURNS),
        };
        let fits = match length {
            Length::Fixed(count) | Length::Present(count) | Length::Listed(count) => count <= longest as f64,
            _ => true,
        };
        fits.then_some(Strategy::Unrolled { most_turns, most_uneven_turns, pins })
    }

    /// Traces the loop in the best way that works.
    pub fn best_loop(
        &mut self,
        length: Length,
        trace: &mut dyn FnMut(&mut Self, Strategy) -> Traced<()>,
    ) -> Traced<()> {
        let (start, site, outer_limit) = (self.checkpoint(), self.site, self.unroll_limit);
        if let Some(strategy) = self.first_try(length).filter(|_| !self.long_loops.contains(&site)) {
            let share = if self.specialised { SPECIALISED_OPERATIONS } else { SHORT_OPERATIONS };
            self.unroll_limit = outer_limit.min(self.bulk() + share);
            let unrolled = trace(self, strategy);
            self.unroll_limit = outer_limit;
            if !matches!(unrolled, Err(Stop::TooLong)) || self.bulk() > outer_limit {
                return unrolled;
            }
            self.long_loops.insert(site);
            self.roll_back(&start);
            self.forget_reads(&start);
        }
        self.could_specialise = true;
        let refusal = match trace(self, Strategy::Real) {
            Err(Stop::Refused(refusal)) => refusal,
            real => return real,
        };
        self.roll_back(&start);
        let most_turns = if let Length::Open | Length::Unknown = length { SHORT_TURNS } else { usize::MAX };
        match trace(self, Strategy::Unrolled { most_turns, most_uneven_turns: most_turns, pins: true }) {
            Err(Stop::TooLong) if self.bulk() > outer_limit => Err(Stop::TooLong),
            Err(Stop::Refused(_) | Stop::TooLong) => Err(Stop::Refused(refusal)),
            unrolled => unrolled,
        }
    }

    /// Runs `turn` until no particle is left in the loop. `counter` is a cell that changes in every turn.
    pub fn run_loop(
        &mut self,
        strategy: Strategy,
        counter: Option<usize>,
        turn: &mut dyn FnMut(&mut Self) -> Traced<()>,
    ) -> Traced<()> {
        let Strategy::Unrolled { most_turns, most_uneven_turns, .. } = strategy else {
            return self.real_loop(counter, turn);
        };
        let (entering, outer) = (self.active, self.frame().left);
        self.frame().left = Left { returned: outer.returned, ..Left::NONE };
        for turns in 0.. {
            self.spend(1);
            self.frame().left.continued = Var::NEVER;
            self.active = self.staying(entering);
            if self.active == Var::NEVER {
                break;
            } else if turns > if self.active == entering { most_turns } else { most_uneven_turns } {
                return Err(Stop::TooLong);
            } else if self.branch(Var::ALWAYS, &mut *turn)?.is_none() {
                break;
            }
        }
        self.frame().left = Left { returned: self.frame().left.returned, ..outer };
        self.active = self.staying(entering);
        Ok(())
    }
}
