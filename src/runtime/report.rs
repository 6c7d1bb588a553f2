//! What a running effect tells of itself.

/// An emitter's totals. Always `born == alive + ended + removed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Particles born, without those skipped.
    pub born: u64,
    /// Births that `select`, a full pool or the particle limit turned away.
    pub skipped: u64,
    /// Particles that completed, were cleared, or went in a reload.
    pub ended: u64,
    /// Particles removed because their position was NaN or infinite.
    pub removed: u64,
    /// Particles alive now.
    pub alive: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Native,
    Compiled,
    Interpreted,
}

/// How one hook entry runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HookReport {
    pub emitter: String,
    /// `None` for the emitter's own hooks.
    pub kind: Option<String>,
    /// `select`, `init`, `target`, `process`, `complete` or `ease`.
    pub hook: &'static str,
    pub mode: Mode,
    /// Why it is interpreted, and what to change.
    pub reason: Option<String>,
    pub file: String,
    /// The line that `reason` speaks of, or else where the entry is defined.
    pub line: u32,
    /// Its recent cost in nanoseconds for each particle, once it has run.
    /// Entries fused into one pass share its time by their size.
    pub ns_per_particle: Option<f64>,
}

/// The first particle seen with a NaN attribute, as it was then.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NanReport {
    pub emitter: String,
    pub kind: String,
    pub id: u64,
    pub age: f32,
    pub leg: u32,
    pub attributes: Vec<(String, Vec<f32>)>,
}
