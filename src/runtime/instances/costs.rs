//! What the instances' hooks and scripts cost, by effect.

use rustc_hash::FxHashMap;

use crate::runtime::player::Player;
use crate::runtime::report::{self, HookReport};
use crate::script::ScriptCosts;
use crate::sim::Crowds;

/// By an entry's file and line, its emitter, its kind and its hook, and its place among those that share all that.
type Key = (String, u32, String, Option<String>, &'static str, usize);

/// One report for each entry, whatever the number of instances that have it.
#[derive(Clone, Default)]
pub(super) struct Costs {
    reports: Vec<HookReport>,
    places: FxHashMap<Key, usize>,
    pub scripts: ScriptCosts,
}

impl Costs {
    pub fn add(&mut self, player: &mut Player, crowds: &Crowds) {
        self.scripts = self.scripts + player.script.costs();
        let mut seen = FxHashMap::<Key, usize>::default();
        for report in report::of(player, crowds) {
            let key = (
                report.file.clone(),
                report.line,
                report.emitter.clone(),
                report.kind.clone(),
                report.hook,
                0,
            );
            let earlier = seen.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            let key = (key.0, key.1, key.2, key.3, key.4, *earlier);
            match self.places.get(&key).map(|&at| &mut self.reports[at]) {
                Some(known) => {
                    known.spent += report.spent;
                    known.ns_per_particle = report.ns_per_particle.or(known.ns_per_particle);
                }
                None => {
                    self.places.insert(key, self.reports.len());
                    self.reports.push(report);
                }
            }
        }
    }

    pub fn into_reports(self) -> Vec<HookReport> {
        self.reports
    }
}
