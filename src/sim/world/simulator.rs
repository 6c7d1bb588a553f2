//! What the worlds of an effect and its instances share: the means of running passes, and the crowds.

use crate::device::Device;
use crate::kernel::Threads;
use crate::kernel::wgsl::PassRunner;
use crate::limits::{Budget, Deadline};
use crate::options::Options;
use crate::sim::crowds::{Crowds, LentMembers};
use crate::sim::emitter::step::Buffers;
use crate::sim::passes::affinity::Verdicts;
use crate::sim::passes::entry::FieldPrograms;
use crate::sim::passes::executor::Executor;

/// Reading the clock on every pass would be a large share of a small pool's step.
const TIME_EVERY: u64 = 16;

pub(crate) struct Simulator {
    pub crowds: Crowds,
    /// The live and queued particles of all worlds, and their limit.
    pub(in crate::sim) population: u64,
    pub(in crate::sim) limit: u64,
    pub has_warned_of_limit: bool,
    /// A world puts its controls in it for as long as it uses it.
    pub(in crate::sim) executor: Executor,
    pub(in crate::sim) buffers: Buffers,
    pub(in crate::sim) fields: FieldPrograms,
    pub(in crate::sim) threads: Threads,
    pub(in crate::sim) verdicts: Verdicts,
    steps: u64,
}

impl Simulator {
    pub fn new(options: &Options, budget: &Budget, deadline: Deadline, device: Option<Device>) -> Simulator {
        let mut executor = Executor::new(options, &[], budget, deadline);
        executor.on_device = device.map(PassRunner::new);
        Simulator {
            crowds: Crowds::new(options, budget),
            verdicts: Verdicts::default(),
            population: 0,
            limit: executor.controls.limit,
            has_warned_of_limit: false,
            executor,
            buffers: Buffers::new(budget),
            fields: FieldPrograms::default(),
            threads: Threads::new(options.threads),
            steps: 0,
        }
    }

    pub fn why_no_machine_code(&self) -> Option<&'static str> {
        self.executor.why_no_machine_code()
    }

    pub fn device(&self) -> Option<&Device> {
        self.executor.on_device.as_ref().map(|runner| &runner.device)
    }

    /// From now on every pass is timed, and each emitter runs alone. Otherwise small passes are timed only now and then.
    pub fn start_profiling(&mut self) {
        self.executor.is_profiling = true;
    }

    pub fn begin_step(&mut self, deadline: &Deadline) {
        self.steps += 1;
        self.executor.deadline.clone_from(deadline);
    }

    pub(in crate::sim) fn is_timed(&self) -> bool {
        self.executor.is_profiling || self.steps % TIME_EVERY == 1
    }

    /// Near the particle limit, the order of the emitters decides whose births are skipped.
    #[inline]
    pub(in crate::sim) fn may_share(&self) -> bool {
        !self.executor.is_profiling && self.executor.on_device.is_none() && self.population <= self.limit / 2
    }

    /// Call it between the two halves of the worlds' steps.
    pub fn step_crowds(&mut self, members: LentMembers<'_>) {
        let (room, is_timed) = (self.limit.saturating_sub(self.population), self.is_timed());
        self.crowds.step(members, room, (&self.executor.deadline, is_timed), &self.threads);
    }
}
