//! Passes that are ready to run. They are kept by their content for the whole process, so kinds that are
//! alike share one, and a reload or a seek compiles only what has changed.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::context::Life;
use super::key::{PassKey, Work};
use super::link::{Tag, link};
use crate::error::Result;
use crate::kernel::wgsl::{Pass, Unwritable};
use crate::kernel::{Backend, Executable, Spread};
use crate::limits::Deadline;
use crate::lock::lock;
use crate::particles::Column;

/// Passes that no effect holds are kept up to this many operations in all: a few MiB.
const SPARE_OPERATIONS: usize = 20_000;
/// The forms of one pass that are kept for shared pools.
const MOST_SHARED: usize = 32;

pub(crate) struct LinkedPass {
    pub key: PassKey,
    /// `None` if no stage has anything to do.
    pub executable: Option<Executable>,
    /// The columns that it writes, if one of its entries speculates.
    pub to_back_up: Option<Vec<Column>>,
    /// The inputs that it reads.
    pub inputs: Vec<u32>,
    /// From the oldest.
    for_owners: Mutex<Vec<(Variation, Arc<SharedPass>)>>,
    for_device: OnceLock<Result<Pass, Unwritable>>,
    operations: usize,
}

/// The inputs that differ among the owners of a shared pool, and how many resources they have in common.
type Variation = (Vec<u32>, usize);

/// A pass for the many owners of a shared pool, unless they must take turns.
pub(crate) type SharedPass = Option<(Spread, Executable)>;

struct Cached {
    pass: Arc<LinkedPass>,
    /// `Cache::uses` when it was last asked for.
    used_at: u64,
}

impl Cached {
    fn is_spare(&self) -> bool {
        Arc::strong_count(&self.pass) == 1
    }
}

#[derive(Default)]
struct Cache {
    /// By the name of their back end.
    passes: FxHashMap<(&'static str, PassKey), Cached>,
    uses: u64,
    /// The operations added since the last sweep.
    added: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

impl Cache {
    fn find(&mut self, key: &(&'static str, PassKey)) -> Option<Arc<LinkedPass>> {
        self.uses += 1;
        let cached = self.passes.get_mut(key)?;
        cached.used_at = self.uses;
        Some(cached.pass.clone())
    }

    fn add(&mut self, key: (&'static str, PassKey), pass: &Arc<LinkedPass>) {
        self.added += pass.operations;
        self.uses += 1;
        self.passes.insert(key, Cached { pass: pass.clone(), used_at: self.uses });
        if self.added > SPARE_OPERATIONS / 2 {
            self.added = 0;
            self.sweep();
        }
    }

    /// Their pipelines are far larger than their operations, so the device decides how many of those to keep.
    fn drop_spare_shaders(&mut self) {
        self.passes.retain(|_, cached| !cached.is_spare() || cached.pass.for_device.get().is_none());
    }

    /// Drops the spare passes that were asked for longest ago.
    fn sweep(&mut self) {
        let mut spare: Vec<&Cached> = self.passes.values().filter(|cached| cached.is_spare()).collect();
        spare.sort_unstable_by_key(|cached| std::cmp::Reverse(cached.used_at));
        let mut kept = 0;
        let first_dropped = spare.iter().find(|cached| {
            kept += cached.pass.operations;
            kept > SPARE_OPERATIONS
        });
        if let Some(cutoff) = first_dropped.map(|cached| cached.used_at) {
            self.passes.retain(|_, cached| cached.used_at > cutoff || !cached.is_spare());
        }
    }
}

impl LinkedPass {
    pub fn of(key: PassKey, backend: &dyn Backend, deadline: &Deadline) -> Result<Arc<LinkedPass>> {
        let key = (backend.name(), key);
        if let Some(pass) = lock(&CACHE).find(&key) {
            return Ok(pass);
        }
        deadline.check()?;
        let (program, mut works) = (link(&key.1), key.1.stages.iter().map(|stage| &stage.work));
        let has_work = works.clone().any(|work| *work != Work::Idle);
        let speculates = works.any(|work| matches!(work, Work::Entry { code, .. } if code.0.speculates));
        let pass = Arc::new(LinkedPass {
            key: key.1.clone(),
            executable: has_work.then(|| backend.compile(&program)),
            to_back_up: speculates.then(|| program.stored().collect()),
            inputs: program.inputs().collect(),
            for_owners: Mutex::default(),
            for_device: OnceLock::new(),
            operations: program.operations() + key.1.stages.len(),
        });
        lock(&CACHE).add(key, &pass);
        Ok(pass)
    }

    pub fn for_device(&self) -> &Result<Pass, Unwritable> {
        let is_finish = |tag| matches!(self.key.stages[Tag::unpack(tag).stage].work, Work::Finish { .. });
        self.for_device.get_or_init(|| {
            lock(&CACHE).drop_spare_shaders();
            Pass::new(&link(&self.key), is_finish)
        })
    }

    /// For owners that differ in those inputs, and have so many resources in common.
    pub fn shared(&self, varying: &[u32], resources: usize, backend: &dyn Backend) -> Arc<SharedPass> {
        let known = &mut *lock(&self.for_owners);
        if let Some((_, pass)) =
            known.iter().find(|((inputs, count), _)| inputs == varying && *count == resources)
        {
            return pass.clone();
        }
        // Newborns are staged with none.
        let has_gaps = self.key.shape.life == Life::Grown;
        let spread = Spread::new(&link(&self.key), varying, resources, has_gaps);
        let pass = Arc::new(spread.map(|(spread, program)| (spread, backend.compile(&program))));
        known.drain(..known.len().saturating_sub(MOST_SHARED - 1));
        known.push(((varying.to_vec(), resources), pass.clone()));
        pass
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Builder, Runner, Var};
    use crate::limits::Cancel;
    use crate::sim::passes::key::{CodeKey, InputOffsets, Shape, StageKey};
    use crate::sim::scripts::Code;

    /// A pass that adds `by` to a column a hundred times, written anew on each call.
    fn pass(by: f64) -> Arc<LinkedPass> {
        let mut b = Builder::default();
        let (start, by) = (b.load(Column::INDEX), b.constant(by));
        let sum = (0..100).fold(start, |sum, _| b.add(sum, by));
        b.store(Column::INDEX, sum, Var::ALWAYS);
        let work = Work::Entry { code: CodeKey(Code::plain(b.finish())), skipped_by: None };
        let key = PassKey {
            shape: Shape {
                life: Life::Grown,
                keep_previous: false,
                has_killed: false,
                jumps: Default::default(),
            },
            clear_flags: Vec::new(),
            stages: vec![StageKey { work, inputs: InputOffsets { numbers: 0, resources: 0 } }],
        };
        LinkedPass::of(key, &Runner::new(&Default::default()), &Deadline::new(60.0, &Cancel::default()))
            .unwrap()
    }

    #[test]
    fn equal_programs_share_a_pass_and_spare_ones_are_dropped() {
        let (held, spare) = (pass(0.5), Arc::downgrade(&pass(1.5)));
        assert!(Arc::ptr_eq(&held, &pass(0.5)) && !Arc::ptr_eq(&held, &pass(1.5)));
        (0..2 * SPARE_OPERATIONS / 100).for_each(|by| drop(pass(by as f64 + 2.0)));
        assert!(Arc::ptr_eq(&held, &pass(0.5)) && spare.upgrade().is_none());

        let shaded = Arc::downgrade(&pass(-1.0));
        assert!(shaded.upgrade().unwrap().for_device().is_ok());
        assert!(held.for_device().is_ok() && shaded.strong_count() == 0);
    }
}
