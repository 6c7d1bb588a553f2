//! Lends one emitter to be changed, and the rest to be seen.

use super::state::EmitterState;
use crate::sim::clock::Now;
use crate::sim::snapshots::current::Emitters;
use crate::sim::snapshots::original::Original;

/// The part of a step that is under way, which decides how far each emitter has got.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    /// No emitter has advanced past this.
    Between(Now),
    /// Those declared earlier have advanced, from the one time to the other.
    Advancing { from: Now, to: Now },
    /// All have advanced. This step's births are not seen.
    Births(Now),
}

pub(crate) struct Others<'a> {
    pub earlier: &'a [EmitterState],
    pub later: &'a [EmitterState],
    pub moment: Moment,
}

pub(crate) fn lend(
    emitters: &mut [EmitterState],
    at: usize,
    moment: Moment,
) -> (&mut EmitterState, Others<'_>) {
    let (earlier, rest) = emitters.split_at_mut(at);
    let (lent, later) = rest.split_first_mut().expect("the emitter exists");
    (lent, Others { earlier, later, moment })
}

impl Emitters for Others<'_> {
    fn original(&self, emitter: usize) -> Option<Original<'_>> {
        let earlier = self.earlier.get(emitter);
        let state = earlier.or_else(|| self.later.get(emitter.checked_sub(self.earlier.len() + 1)?))?;
        Some(match self.moment {
            Moment::Between(now) => state.original(now, false),
            Moment::Advancing { from, to } => {
                state.original(if earlier.is_some() { to } else { from }, false)
            }
            Moment::Births(now) => state.original(now, true),
        })
    }
}
