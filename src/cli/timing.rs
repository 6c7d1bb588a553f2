//! Times whole steps, in the same way for `bench` and `check`.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::live::Effect;

const MOST_STEPS: usize = 121;
const FEWEST_STEPS: usize = 5;
/// A slow effect is timed over fewer steps.
const PATIENCE: Duration = Duration::from_secs(2);

/// For each step, what it took and how many particles it left.
#[derive(Default)]
pub(super) struct Timing {
    times: Vec<Duration>,
    counts: Vec<u64>,
}

impl Timing {
    /// After a fault it has the steps that came before.
    pub fn take_steps(&mut self, effect: &mut Effect) -> Result<()> {
        let began = Instant::now();
        while self.steps() < FEWEST_STEPS || (self.steps() < MOST_STEPS && began.elapsed() < PATIENCE) {
            let step_began = Instant::now();
            effect.step()?;
            self.times.push(step_began.elapsed());
            self.counts.push(effect.emitters().map(|emitter| emitter.counts().alive).sum());
        }
        Ok(())
    }

    pub fn steps(&self) -> usize {
        self.times.len()
    }

    pub fn median(&self) -> Duration {
        median(&self.times)
    }

    pub fn sum(&self) -> Duration {
        self.times.iter().sum()
    }

    pub fn slowest(&self) -> Duration {
        self.times.iter().copied().max().unwrap_or_default()
    }

    pub fn median_alive(&self) -> u64 {
        median(&self.counts)
    }

    /// Whether each step of the last quarter left a tenth more particles than any of the first quarter.
    pub fn is_growing(&self) -> bool {
        let quarter = self.steps() / 4;
        let (early, late) = (&self.counts[..quarter], &self.counts[self.steps() - quarter..]);
        early.iter().max().zip(late.iter().min()).is_some_and(|(early, late)| *late > early + early / 10)
    }
}

fn median<T: Ord + Copy + Default>(samples: &[T]) -> T {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable();
    sorted.get(samples.len() / 2).copied().unwrap_or_default()
}
