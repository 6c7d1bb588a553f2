//! Dropping the last effect ends every thread of ours, so that a host can unload the library.
//!
//! Threads are counted for the whole process, so this file holds one test.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ennead::glam::Affine3A;
use ennead::{DrawList, Effect, FaultKind, MemoryFiles, Options, Play, Source, Stage, View};

const SCRIPT: &str = "
    fx.emitter { bursts = { { count = 50000 } }, init = { lifetime = 100 }, process = force.gravity(9) }";

/// The ids of the process's threads. A thread that has been joined is listed for a moment longer, while the
/// kernel clears it away, and its flags then say that it is exiting.
fn threads() -> BTreeSet<String> {
    const EXITING: u64 = 4;
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().map(Result::unwrap);
    let living = tasks.filter_map(|task| {
        let stat = std::fs::read_to_string(task.path().join("stat")).ok()?;
        let flags: u64 = stat.rsplit_once(") ")?.1.split(' ').nth(6)?.parse().unwrap();
        (flags & EXITING == 0).then(|| task.file_name().into_string().unwrap())
    });
    living.collect()
}

fn options(threads: usize, watch: bool) -> Options {
    let mut options = Options::default();
    (options.threads, options.watch) = (Some(threads), watch);
    options
}

fn run(source: Source, options: Options) -> Effect {
    let mut effect = Effect::load(source, options).unwrap();
    effect.advance(0.05).unwrap();
    effect.reload_if_saved().unwrap();
    effect
}

#[test]
fn threads_last_as_long_as_the_effects_that_share_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    std::fs::write(&path, SCRIPT).unwrap();
    let own = threads();
    let started = || threads().len() - own.len();
    let (ticker, watchers) = (1, 2);

    for count in [1, 4, 2].repeat(5) {
        let helpers = count - 1;
        let mut first = run(Source::file(&path), options(count, false));
        assert_eq!(started(), ticker + helpers);

        let shared = threads();
        first.seek(0.0).unwrap();
        first.restart().unwrap();
        first.reload_from(Source::text("other.lua", SCRIPT)).unwrap();
        let files = MemoryFiles::new();
        files.insert("main.lua", SCRIPT);
        let second = run(Source::memory("main.lua", &files), options(count, true));
        drop(first);
        assert_eq!(threads(), shared, "seeks, reloads and further effects start none");

        let watching = run(Source::file(&path), options(count, true));
        assert_eq!(started(), ticker + helpers + watchers);
        drop(watching);
        assert_eq!(threads(), shared);
        drop(second);
        assert_eq!(threads(), own);
    }

    // A stage's effects share one watcher, and a list that outlives the stage keeps no thread.
    let (mut stage, mut list) = (Stage::new(options(3, true)).unwrap(), DrawList::default());
    for _ in 0..3 {
        let effect = stage.load(Source::file(&path)).unwrap();
        stage.play(effect, &Play::default()).unwrap();
        stage.advance(0.05).unwrap();
        stage.reload_if_saved().unwrap();
        stage.draw(&View::orthographic(Affine3A::IDENTITY, 10.0, 100), &mut list);
        assert_eq!(started(), ticker + 2 + watchers);
    }
    drop(stage);
    assert_eq!(threads(), own);

    // The time limit rests on the ticker, which by now has stopped and must start again.
    std::thread::sleep(Duration::from_millis(300));
    let (mut hasty, began) = (options(2, false), Instant::now());
    hasty.limits.seconds = 0.4;
    let fault = Effect::load(Source::text("main.lua", "while true do end"), hasty).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::Limit);
    assert!(began.elapsed().as_secs_f64() >= 0.4);
    assert_eq!(threads(), own, "a load that fails leaves none");
}
