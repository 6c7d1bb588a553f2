//! The seeds of every fuzzer, the library's own included.

use std::time::Instant;

/// At least so many. `ENNEAD_FUZZ_SECONDS=600` goes on for that long, and `ENNEAD_FUZZ_SEED` sets the first.
pub fn seeds(least: u64) -> impl Iterator<Item = u64> {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let (first, seconds, started) =
        (setting("ENNEAD_FUZZ_SEED"), setting("ENNEAD_FUZZ_SECONDS"), Instant::now());
    (first..).take_while(move |seed| seed - first < least || started.elapsed().as_secs() < seconds)
}
