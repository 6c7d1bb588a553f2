//! What a script may use, and the means of holding it to that.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use crate::error::{Fault, FaultKind, Result};
use crate::lock::lock;

pub(crate) const MIB: usize = 1 << 20;
/// Steps a second.
pub(crate) const HZ: RangeInclusive<f64> = 1.0..=10_000.0;

/// Bounds on what a script may use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Live and queued particles of all emitters. Births past it are skipped and counted.
    pub particles: usize,
    /// Lua memory, in MiB.
    pub memory_mib: usize,
    /// Particles, trails, meshes, images, frames and draw lists, in MiB.
    pub data_mib: usize,
    /// Wall-clock seconds for one load, or one whole step.
    pub seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { particles: 16_000_000, memory_mib: 512, data_mib: 4096, seconds: 10.0 }
    }
}

/// The bytes that particles, trails, meshes, images and frames may take together. The default has no limit.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    used: Arc<AtomicUsize>,
    limit: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl Budget {
    pub fn new(mib: usize) -> Self {
        Self { used: Arc::default(), limit: mib.saturating_mul(MIB) }
    }

    pub fn limit_mib(&self) -> usize {
        self.limit / MIB
    }

    pub fn empty_lease(&self) -> Lease {
        Lease { budget: self.clone(), bytes: 0 }
    }

    /// Counts bytes that exist already, even past the limit: a reload must not lose particles.
    pub fn adopt(&self, bytes: usize) -> Lease {
        self.used.fetch_add(bytes, Relaxed);
        Lease { budget: self.clone(), bytes }
    }

    /// Claims `bytes` for `what` ("a mesh of 100 vertices"). Call it before allocating.
    pub fn lease(&self, bytes: usize, what: &str) -> Result<Lease> {
        let mut lease = self.empty_lease();
        lease.resize(bytes, what)?;
        Ok(lease)
    }
}

/// A share of a [`Budget`], returned when dropped.
#[derive(Debug, Default)]
pub(crate) struct Lease {
    budget: Budget,
    bytes: usize,
}

impl Lease {
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn grow(&mut self, bytes: usize, what: &str) -> Result<()> {
        self.resize(self.bytes + bytes, what)
    }

    pub fn resize(&mut self, bytes: usize, what: &str) -> Result<()> {
        let Budget { used, limit } = &self.budget;
        let total = |used: usize| (used - self.bytes).saturating_add(bytes);
        let fits = |used| Some(total(used)).filter(|&total| total <= *limit || bytes <= self.bytes);
        if let Err(used) = used.fetch_update(Relaxed, Relaxed, fits) {
            let (total, limit) = (total(used).div_ceil(MIB), limit / MIB);
            let message = format!(
                "{what} would bring the effect's data to {total} MiB, past the limit of {limit} MiB (--max-data)"
            );
            return Err(Fault::over_budget(message));
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Lets another thread stop a script's load or step, which then fails as `Cancelled`, and tell how long that has run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancel(Arc<(AtomicBool, Mutex<Excused>)>);

/// Time that is not the script's.
#[derive(Debug, Default)]
struct Excused {
    so_far: Duration,
    since: Option<Duration>,
}

impl Cancel {
    pub fn set(&self, cancelled: bool) {
        self.0.0.store(cancelled, Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.0.load(Relaxed)
    }

    /// The clock of its script's time limit.
    pub fn time(&self) -> Duration {
        let excused = lock(&self.0.1);
        excused.since.unwrap_or_else(time_awake).saturating_sub(excused.so_far)
    }
}

struct AwakeClock {
    /// The time awake at the last tick.
    awake: Duration,
    ticked: Instant,
    /// How many [`Heartbeat`]s there are. With none, a gap between ticks says nothing.
    heartbeats: usize,
}

static CLOCK: LazyLock<Mutex<AwakeClock>> =
    LazyLock::new(|| Mutex::new(AwakeClock { awake: Duration::ZERO, ticked: Instant::now(), heartbeats: 0 }));

impl AwakeClock {
    fn at(&self, now: Instant) -> Duration {
        const LONGEST_GAP: Duration = Duration::from_millis(250);
        let gap = now - self.ticked;
        self.awake + if self.heartbeats > 0 { gap.min(LONGEST_GAP) } else { gap }
    }

    fn tick(&mut self) -> &mut Self {
        let now = Instant::now();
        (self.awake, self.ticked) = (self.at(now), now);
        self
    }
}

/// The clock of time limits. It stands still while the process is suspended, as by Ctrl-Z, which it
/// knows by a [`Heartbeat`] missing its ticks.
pub(crate) fn time_awake() -> Duration {
    lock(&CLOCK).at(Instant::now())
}

/// A promise to tick many times a second, for as long as this lives.
pub(crate) struct Heartbeat(());

impl Heartbeat {
    pub fn new() -> Self {
        lock(&CLOCK).tick().heartbeats += 1;
        Self(())
    }

    pub fn tick(&self) {
        lock(&CLOCK).tick();
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        lock(&CLOCK).tick().heartbeats -= 1;
    }
}

/// The time by which one load, or one step, must end.
#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    end: Option<Duration>,
    seconds: f64,
    cancel: Cancel,
}

impl Deadline {
    pub fn new(seconds: f64, cancel: &Cancel) -> Self {
        let end = Duration::try_from_secs_f64(seconds).ok().and_then(|span| cancel.time().checked_add(span));
        Self { end, seconds, cancel: cancel.clone() }
    }

    /// This deadline, or `seconds` from now if that is sooner.
    pub fn within(&self, seconds: f64) -> Self {
        let own = Self::new(seconds, &self.cancel);
        if self.end.is_some_and(|end| Some(end) < own.end) { self.clone() } else { own }
    }

    /// Stops the clock for work whose length is bounded, but is the graphics driver's affair.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let (excused, since) = (&self.cancel.0.1, time_awake());
        lock(excused).since = Some(since);
        let result = work();
        let mut excused = lock(excused);
        *excused = Excused { so_far: excused.so_far + time_awake().saturating_sub(since), since: None };
        result
    }

    pub fn check(&self) -> Result<()> {
        if self.cancel.is_set() {
            return Err(Fault::new(FaultKind::Cancelled, "the script was stopped"));
        }
        if self.end.is_some_and(|end| self.cancel.time() > end) {
            let message = format!(
                "the script ran past the time limit of {} seconds for one load or step (--max-seconds)",
                self.seconds
            );
            return Err(Fault::new(FaultKind::Limit, message));
        }
        Ok(())
    }
}
