//! Builds the pipelines of `pixel`s on threads of its own, and keeps them for as long as their shaders live.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::device::adapters::catch_refusal;
use crate::frame::pixel_source;
use crate::kernel::wgsl::Shader;
use crate::lock::lock;
use crate::render::gpu::Gpu;
use crate::render::layouts::Layouts;
use crate::render::programs::Program;
use crate::render::recipes::build;

/// A build cannot be stopped, so a slow one must leave another thread for the next save's.
const THREADS: usize = 3;

/// A shader's id, and what it is drawn in.
type Key = (u64, Program);

#[derive(Clone)]
pub(super) enum Build {
    Pending,
    Ready(wgpu::RenderPipeline),
    /// The driver would not take it, for this reason.
    Refused(Arc<str>),
}

pub(super) struct PipelineBuilder {
    /// Each with the last shader that asked for it.
    builds: FxHashMap<Key, (Weak<Shader>, Build)>,
    orders: Option<Sender<(Key, Weak<Shader>)>>,
    /// A shader that has gone before its turn is passed over, and stays `Pending`.
    results: Receiver<(Key, Build)>,
    threads: Vec<JoinHandle<()>>,
    /// How many have been asked for, in all.
    pub count: usize,
}

fn build_checked(gpu: &Gpu, layouts: &Layouts, program: Program, shader: &Shader) -> Build {
    let built = catch_refusal(&gpu.device, || build(gpu, layouts, program, Some(&pixel_source(shader))));
    built.map_or_else(|cause| Build::Refused(cause.into()), Build::Ready)
}

impl PipelineBuilder {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let ((orders, inbox), (outbox, results)) = (channel::<(Key, Weak<Shader>)>(), channel());
        let (gpu, layouts, inbox) = (gpu.clone(), layouts.clone(), Arc::new(Mutex::new(inbox)));
        let work = move || {
            let next_order = || lock(&inbox).recv().ok();
            for (key, shader) in std::iter::from_fn(next_order) {
                let built = shader
                    .upgrade()
                    .map_or(Build::Pending, |shader| build_checked(&gpu, &layouts, key.1, &shader));
                let _ = outbox.send((key, built));
            }
        };
        // A driver's compiler may recurse deeply over a long shader.
        let spawn = |_| {
            std::thread::Builder::new()
                .name("ennead-shaders".into())
                .stack_size(64 << 20)
                .spawn(work.clone())
                .ok()
        };
        let threads = (0..THREADS).filter_map(spawn).collect();
        PipelineBuilder { builds: FxHashMap::default(), orders: Some(orders), results, threads, count: 0 }
    }

    /// Asks for it if need be, and waits for it until the deadline, or for good.
    pub fn get(&mut self, shader: &Arc<Shader>, program: Program, until: Option<Instant>) -> Build {
        let key = (shader.id, program);
        loop {
            let (user, build) = self.builds.entry(key).or_insert_with(|| {
                self.count += 1;
                self.orders.iter().for_each(|orders| _ = orders.send((key, Arc::downgrade(shader))));
                (Weak::new(), Build::Pending)
            });
            *user = Arc::downgrade(shader);
            if !matches!(build, Build::Pending) {
                return build.clone();
            }
            match self.results.recv_timeout(
                until.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now())),
            ) {
                Ok((key, Build::Pending)) => _ = self.builds.remove(&key),
                Ok((key, built)) => {
                    self.builds.get_mut(&key).into_iter().for_each(|known| known.1 = built.clone())
                }
                Err(std::sync::mpsc::RecvTimeoutError::Timeout) => return Build::Pending,
                Err(_) => return Build::Refused("no thread could be started".into()),
            }
        }
    }

    pub fn forget_dropped(&mut self) {
        self.builds.retain(|_, (shader, _)| shader.strong_count() > 0);
    }
}

impl Drop for PipelineBuilder {
    /// The threads hold the device, which must not outlive its window.
    fn drop(&mut self) {
        self.orders = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
