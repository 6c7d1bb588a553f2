//! When an effect that runs unattended starts again after an error.

use std::time::{Duration, Instant};

use crate::effect::Setting;

const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A run that lasts so long shows that the errors before it are past.
const GOOD_RUN: Duration = Duration::from_secs(60);

pub(super) struct Recovery {
    /// The values that it was started with.
    pub first_settings: Vec<Setting>,
    /// In a row.
    failures: u32,
    started: Instant,
    due: Option<Instant>,
}

impl Recovery {
    pub fn new(first_settings: Vec<Setting>, now: Instant) -> Self {
        Self { first_settings, failures: 0, started: now, due: None }
    }

    /// Notes that the effect has stopped. If that is news, gives the wait before it starts again.
    pub fn note_failure(&mut self, now: Instant) -> Option<Duration> {
        if self.due.is_some() {
            return None;
        }
        self.failures = if now - self.started > GOOD_RUN { 1 } else { self.failures.saturating_add(1) };
        let wait = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(self.failures - 1)).min(LONGEST_WAIT);
        self.due = Some(now + wait);
        Some(wait)
    }

    /// A save has mended it.
    pub fn call_off(&mut self) {
        self.due = None;
    }

    /// True once, when the wait is over.
    pub fn take_due(&mut self, now: Instant) -> bool {
        self.due.take_if(|due| now >= *due).inspect(|_| self.started = now).is_some()
    }

    /// Whether starting again with the same values has failed too.
    pub fn has_failed_again(&self) -> bool {
        self.failures > 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_a_limit_and_a_good_run_resets_it() {
        let mut now = Instant::now();
        let mut recovery = Recovery::new(Vec::new(), now);
        let waits = [0, 0, 0, 0, 0, 0, 0, 61, 5].map(|run| {
            now += Duration::from_secs(run);
            let wait = recovery.note_failure(now).unwrap();
            assert!(recovery.note_failure(now).is_none() && !recovery.take_due(now + wait / 2));
            now += wait;
            assert!(recovery.take_due(now));
            wait.as_secs()
        });
        assert_eq!(waits, [1, 2, 4, 8, 16, 30, 30, 1, 2]);
    }
}
