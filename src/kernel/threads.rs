//! The threads that share a run.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;

use rayon::ThreadPool;

use crate::error::Result;
use crate::lock::lock;

/// The caller's thread and its helpers, for work that is not a program. Clones share the helpers, and
/// dropping the last waits for them to end.
#[derive(Clone)]
pub(crate) struct Threads(Option<Arc<ThreadPool>>, Joiner);

impl Threads {
    /// `None` is one for each core.
    pub fn new(threads: Option<usize>) -> Threads {
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Threads(if threads > 1 { thread_pool(threads.min(256) - 1) } else { None }, Joiner)
    }

    pub(super) fn helpers(&self) -> Option<&ThreadPool> {
        self.0.as_deref()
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

/// A pool and its threads, which rayon would stop and not wait for.
struct Started {
    pool: Weak<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

static STARTED: Mutex<Vec<Started>> = Mutex::new(Vec::new());

/// When dropped, it joins the threads of every pool that nothing holds any more.
#[derive(Clone)]
struct Joiner;

impl Drop for Joiner {
    fn drop(&mut self) {
        let ended: Vec<_> =
            lock(&STARTED).extract_if(.., |started| started.pool.strong_count() == 0).collect();
        let threads = ended.into_iter().flat_map(|started| started.threads);
        threads
            .filter(|thread| thread.thread().id() != std::thread::current().id())
            .for_each(|thread| _ = thread.join());
    }
}

/// Living effects share their threads, so that reloads and seeks start none.
fn thread_pool(count: usize) -> Option<Arc<ThreadPool>> {
    let mut started = lock(&STARTED);
    let mut alike = started.iter().filter(|started| started.threads.len() == count);
    if let Some(pool) = alike.find_map(|started| started.pool.upgrade()) {
        return Some(pool);
    }
    let mut threads = Vec::new();
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|helper| {
        let name = format!("ennead-{}", helper.index());
        threads.push(std::thread::Builder::new().name(name).spawn(|| helper.run())?);
        Ok(())
    });
    // A pool that could not start all its threads has told the others to stop.
    let pool = builder.build().ok().map(Arc::new);
    started.push(Started { pool: pool.as_ref().map_or_else(Weak::new, Arc::downgrade), threads });
    pool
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
