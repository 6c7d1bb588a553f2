//! What goes into a compilation besides the hook, and what comes out.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::outside::{Kinds, Selector};
use crate::effect::{Hook, Place};
use crate::sim::Code;

/// Where a function is used, which its program depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub hook: Hook,
    pub level: usize,
    /// The first emitter with the same attributes and kinds.
    pub layout: usize,
}

/// What earlier compilations of one function have shown. It only grows, so its programs settle.
#[derive(Clone, Default)]
pub(crate) struct Hints {
    /// Something that a program had built in, such as a list's length, has changed. So build in no more
    /// than is needed.
    pub changeable: bool,
    /// Its lists keep getting new functions or tables, which guards follow better than gathers do.
    pub keeps_going_stale: bool,
    /// What gathers have been seen to find, by the address of their expression.
    pub(super) kinds: FxHashMap<(usize, Selector), Kinds>,
}

/// Why an entry is interpreted, for all particles or for some.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub reason: String,
    pub place: Option<Place>,
}

/// What one of a program's tags means.
pub(crate) struct BailoutSite {
    pub why: Refusal,
    pub cause: BailoutCause,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BailoutCause {
    /// The particle prints, or fails.
    Branch,
    /// The back end hands a loop over, since few particles are in it or it emits very often.
    Loop,
    /// A gather found something that the program has no code for, so it must be compiled again.
    Stale,
    /// The particle goes on in a way that cannot be traced.
    Untraced,
}

pub(crate) struct Compilation {
    pub outcome: Result<Arc<Code>, Refusal>,
    /// The inputs whose values the program has built in, and those values.
    pub pins: Vec<(usize, f64)>,
    pub bailouts: Vec<BailoutSite>,
    /// It reads an emitter's fields or a sound, which change without any Lua running.
    pub volatile: bool,
    /// All of it was traced, and it can neither change what other hooks read, nor see what they have done.
    pub is_quiet: bool,
    /// How long it took, as a share of the most that one trace may.
    pub effort: f64,
}
