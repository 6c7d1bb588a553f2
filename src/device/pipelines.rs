//! A device's pipelines by their text, so that a reload or a seek builds only the shaders that have changed.

use std::sync::Arc;

use super::driver::Pipeline;

/// They are counted, as no driver tells their size. Mesa's software driver takes 2.5 MiB for a short hook.
const SPARE: usize = 8;

/// Keeps as many as were ever in use at once, since a reload lets go of them all, and a few more for an undo.
#[derive(Default)]
pub(super) struct Pipelines {
    /// From the one that was in use longest ago.
    kept: Vec<(String, Pipeline)>,
    most_in_use: usize,
}

fn is_in_use((_, pipeline): &(String, Pipeline)) -> bool {
    Arc::strong_count(pipeline) > 1
}

impl Pipelines {
    pub fn take(&mut self, source: &str) -> Option<Pipeline> {
        self.kept.extract_if(.., |(text, _)| text == source).next().map(|(_, pipeline)| pipeline)
    }

    pub fn keep(&mut self, source: String, pipeline: &Pipeline) {
        self.kept.push((source, pipeline.clone()));
        let (in_use, spare): (Vec<_>, Vec<_>) = self.kept.drain(..).partition(is_in_use);
        self.most_in_use = self.most_in_use.max(in_use.len());
        let surplus = (spare.len() + in_use.len()).saturating_sub(self.most_in_use + SPARE);
        self.kept.extend(spare.into_iter().skip(surplus).chain(in_use));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reload_finds_all_its_shaders_and_edits_leave_a_few() {
        let (mut pipelines, mut built) = (Pipelines::default(), 0);
        let mut load = |edit: usize| {
            let sources = [format!("edit {edit}")].into_iter().chain((0..99).map(|kind| kind.to_string()));
            let held = sources.map(|source| {
                let pipeline = pipelines.take(&source).unwrap_or_else(|| {
                    built += 1;
                    Arc::new(())
                });
                pipelines.keep(source, &pipeline);
                pipeline
            });
            drop(Vec::from_iter(held));
        };
        (0..50).for_each(&mut load);
        load(49 - SPARE);
        assert_eq!((built, pipelines.kept.len()), (99 + 50, 100 + SPARE));
    }
}
