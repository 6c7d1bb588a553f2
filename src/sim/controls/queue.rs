//! Births that have been asked for and not yet made.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};

use crate::device::Runs;
use crate::effect::{EmitterSpec, Field, Pose};
use crate::error::Result;
use crate::limits::{Budget, Lease};
use crate::particles::Pool;

/// Where and when a particle starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Start {
    pub position: Vec3,
    pub rotation: [f32; 4],
    /// The time from its birth to the step's end.
    pub rest: f32,
}

impl Start {
    pub fn new(pose: &Pose, local: bool, rest: f64) -> Start {
        let (position, rotation) =
            if local { (Vec3::ZERO, Quat::IDENTITY) } else { (pose.position, pose.rotation) };
        Start { position, rotation: rotation.to_array(), rest: rest as f32 }
    }
}

/// Spreads a run's births evenly over part of the way from its `start` to `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub end: Start,
    /// The share of the way at which the first birth falls, and from each to the next.
    pub first: f64,
    pub spacing: f64,
}

/// What asked for a run. It decides what becomes of the run if the step fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The top level, a schedule, a timeline or a handler of `step`, which all ask again.
    #[default]
    Script,
    /// A handler of a key, a click or a host's event, which comes only once.
    Input,
    Spawn,
    Hook,
    /// A hook, in an attempt at this step that failed. It may or may not ask again.
    InterruptedHook,
}

/// The particle that asked for a run, and when. The births of hooks are ordered by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Asker {
    pub step: u32,
    pub emitter: u32,
    pub particle: u64,
}

/// Runs of births that are on a device. `batch` has their layout.
pub(crate) struct Batch {
    pub table: Pool,
    pub spec: Arc<EmitterSpec>,
    /// `emit` or `spawn` gave values to some of them.
    pub given: bool,
    pub runs: OnceLock<Runs>,
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} runs on a device", self.table.len())
    }
}

/// Births that belong together: one `emit`, one burst, or a step's worth of a rate.
#[derive(Clone, Debug)]
pub(crate) struct BirthRun {
    pub emitter: u32,
    pub cause: Cause,
    pub asker: Asker,
    pub count: u64,
    /// The size of the `emit` or burst that `index` counts through; 1 for a rate.
    pub group: u64,
    pub start: Start,
    pub sweep: Option<u32>,
    /// From 1, or 0 to leave it to `select`.
    pub kind: u16,
    pub fields: Range<u32>,
    /// It stands for these runs, which are on a device, and its count is their sum.
    pub batch: Option<Arc<Batch>>,
}

impl BirthRun {
    pub fn new(emitter: usize, count: u64, start: Start) -> BirthRun {
        BirthRun {
            emitter: emitter as u32,
            cause: Cause::Script,
            asker: Asker::default(),
            count,
            group: count,
            start,
            sweep: None,
            kind: 0,
            fields: 0..0,
            batch: None,
        }
    }
}

pub(crate) struct Queue {
    pub runs: Vec<BirthRun>,
    pub sweeps: Vec<Sweep>,
    pub fields: Vec<Field>,
    pub lease: Lease,
    pub leased: usize,
}

impl Queue {
    pub fn new(budget: &Budget) -> Queue {
        Queue {
            runs: Vec::new(),
            sweeps: Vec::new(),
            fields: Vec::new(),
            lease: budget.empty_lease(),
            leased: 0,
        }
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.sweeps.clear();
        self.fields.clear();
    }

    pub fn fields_of(&self, run: &BirthRun) -> &[Field] {
        &self.fields[run.fields.start as usize..run.fields.end as usize]
    }

    pub fn sweep_of(&self, run: &BirthRun) -> Option<Sweep> {
        run.sweep.map(|at| self.sweeps[at as usize])
    }

    pub fn push(&mut self, mut run: BirthRun, sweep: Option<Sweep>, fields: &[Field]) -> Result<()> {
        let bytes =
            size_of_val(&self.runs[..]) + size_of_val(&self.sweeps[..]) + size_of_val(&self.fields[..]);
        if bytes > self.leased {
            self.lease.resize(bytes + bytes / 2, "queued births")?;
            self.leased = bytes + bytes / 2;
        }
        run.fields = self.fields.len() as u32..(self.fields.len() + fields.len()) as u32;
        run.sweep = sweep.map(|_| self.sweeps.len() as u32);
        self.fields.extend_from_slice(fields);
        self.sweeps.extend(sweep);
        self.runs.push(run);
        Ok(())
    }
}
