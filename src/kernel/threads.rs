//! The threads that share a run.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::ThreadPool;

use crate::error::Result;
use crate::lock::lock;

/// The caller's thread and its helpers, for work that is not a program.
pub(crate) struct Threads(pub(super) Option<Arc<ThreadPool>>);

impl Threads {
    /// `None` is one for each core.
    pub fn new(threads: Option<usize>) -> Threads {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Threads(if threads > 1 { thread_pool(threads.min(256) - 1) } else { None })
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |helpers| helpers.current_num_threads() + 1)
    }

    pub fn for_each<T: Send>(&self, queue: impl ExactSizeIterator<Item = T> + Send, task: impl Fn(T) + Sync) {
        let infallible = |item| {
            task(item);
            Ok(())
        };
        match &self.0 {
            Some(helpers) if queue.len() > 1 => _ = share(helpers, queue, infallible),
            _ => queue.for_each(task),
        }
    }
}

/// Effects share their threads, so that reloads and seeks start none.
fn thread_pool(threads: usize) -> Option<Arc<ThreadPool>> {
    static POOLS: LazyLock<Mutex<HashMap<usize, Option<Arc<ThreadPool>>>>> = LazyLock::new(Mutex::default);
    let build = || {
        rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("ennead-{at}")).build()
    };
    let mut pools = lock(&POOLS);
    pools.entry(threads).or_insert_with(|| build().ok().map(Arc::new)).clone()
}

/// Works through `queue` on this thread, joined by the helpers as they wake. Each thread takes
/// several neighbouring tasks at once, and fewer toward the end, so that all finish together.
pub(super) fn share<T: Send>(
    helpers: &ThreadPool,
    queue: impl ExactSizeIterator<Item = T> + Send,
    task: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    const MOST_AT_ONCE: usize = 8;
    let (threads, queue, outcome) =
        (helpers.current_num_threads() + 1, Mutex::new(queue), Mutex::new(Ok(())));
    let work = || loop {
        let taken: [Option<T>; MOST_AT_ONCE] = {
            let mut queue = lock(&queue);
            let count = queue.len().div_ceil(4 * threads);
            std::array::from_fn(|at| if at < count { queue.next() } else { None })
        };
        if taken[0].is_none() {
            return;
        } else if let Err(fault) = taken.into_iter().flatten().try_for_each(&task) {
            *lock(&outcome) = Err(fault);
            return;
        }
    };
    helpers.in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
}
