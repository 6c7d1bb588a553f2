//! The record of what reached an effect from outside, and when.

use std::sync::Arc;

use crate::effect::{Setting, bytes_of_message, bytes_of_values};
use crate::limits::MIB;
use crate::runtime::Input;

/// Changes kept exactly: over an hour of ceaseless mouse movement at 60 steps a second.
pub(crate) const HISTORY_CAP: usize = 250_000;
/// The most that their values may take.
const HISTORY_BYTES: usize = 64 * MIB;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Input(Input),
    /// `reloaded_at` is the `fx.time` that the top level saw, if the change reloaded the script.
    Parameter {
        setting: Setting,
        reloaded_at: Option<f64>,
    },
    /// Holds the place of a forgotten change, so that copies of a history keep the same indices.
    Nothing,
}

impl Change {
    /// Whether both set the same thing, so that the later one says all about its present state.
    fn supersedes(&self, other: &Change) -> bool {
        match (self, other) {
            (Change::Input(a), Change::Input(b)) => same_control(a, b),
            (Change::Parameter { setting: a, .. }, Change::Parameter { setting: b, .. }) => a.name == b.name,
            _ => false,
        }
    }

    fn is_event(&self) -> bool {
        matches!(self, Change::Input(Input::Event { .. } | Input::Message { .. }))
    }

    fn bytes(&self) -> usize {
        match self {
            Change::Input(Input::Event { name, values }) => name.len() + bytes_of_values(values),
            Change::Input(Input::Message { name, values }) => bytes_of_message(name, values),
            Change::Parameter { setting, .. } => setting.name.len() + setting.value.bytes(),
            _ => 0,
        }
    }

    /// Whether it only stores a value, so that it can be repeated, or replaced within a step.
    fn is_plain(&self) -> bool {
        matches!(self, Change::Input(Input::Mouse { .. }) | Change::Parameter { reloaded_at: None, .. })
    }
}

pub(super) fn same_control(a: &Input, b: &Input) -> bool {
    match (a, b) {
        (Input::Mouse { .. }, Input::Mouse { .. }) => true,
        (Input::Button { name: a, .. }, Input::Button { name: b, .. }) => a == b,
        (Input::Pose { emitter: a, .. }, Input::Pose { emitter: b, .. }) => a == b,
        _ => false,
    }
}

/// Changes in order of time, with a cursor between those that have happened and those that a seek
/// has put in the future. Copies share their entries.
#[derive(Clone, Default)]
pub(crate) struct History {
    entries: Arc<Vec<(f64, Change)>>,
    cursor: usize,
    /// What the entries' values take, until it has overflowed.
    bytes: usize,
    /// When the record filled up, and how many entries it had then.
    overflow: Option<(f64, usize)>,
}

impl History {
    /// Notes a change that has just happened, in place of any recorded future.
    pub fn record(&mut self, time: f64, change: Change) {
        let entries = Arc::make_mut(&mut self.entries);
        let exact = self.overflow.map_or(entries.len(), |(_, count)| count);
        let dropped = entries.get(self.cursor..exact).unwrap_or_default().iter().map(|entry| entry.1.bytes());
        self.bytes -= dropped.sum::<usize>();
        self.overflow.take_if(|_| self.cursor < exact);
        entries.truncate(self.cursor);
        if self.overflow.is_none() && entries.len() < HISTORY_CAP && self.bytes < HISTORY_BYTES {
            let replaced = |(at, last): &mut (f64, Change)| {
                *at == time && change.is_plain() && last.is_plain() && change.supersedes(last)
            };
            self.bytes =
                self.bytes + change.bytes() - entries.pop_if(replaced).map_or(0, |last| last.1.bytes());
            entries.push((time, change));
        } else {
            // Past the cap only the last state of each control is kept, so that none is lost.
            let (_, exact) = *self.overflow.get_or_insert((time, entries.len()));
            let stale =
                |(_, other): &mut (f64, Change)| *other == Change::Nothing || change.supersedes(other);
            entries.extract_if(exact.., stale).for_each(drop);
            if !change.is_event() {
                entries.reserve_exact(1);
                entries.push((time, change));
            }
        }
        self.cursor = entries.len();
    }

    /// Takes the next recorded change, if it came no later than `time`.
    pub fn next_due(&mut self, time: f64) -> Option<Change> {
        let (_, change) = self.entries.get(self.cursor).filter(|(at, _)| *at <= time)?;
        self.cursor += 1;
        Some(change.clone())
    }

    pub fn rewind(&mut self) {
        self.cursor = 0;
    }

    pub fn has_future(&self) -> bool {
        self.cursor < self.entries.len()
    }

    /// The changes of parameters that lie ahead, in order.
    pub fn future_settings(&self) -> impl Iterator<Item = &Setting> {
        self.entries[self.cursor..].iter().filter_map(|(_, change)| match change {
            Change::Parameter { setting, .. } => Some(setting),
            _ => None,
        })
    }

    /// The time past which a replay is no longer exact.
    pub fn overflowed_at(&self) -> Option<f64> {
        self.overflow.map(|(time, _)| time)
    }

    /// Takes on what `newer`, a copy that ran on meanwhile, has recorded since.
    pub fn follow(&mut self, newer: &History) {
        let cursor = self.cursor.min(newer.entries.len());
        // The last change applied here may have been replaced there.
        let repeat = cursor > 0 && newer.entries[cursor - 1].1.is_plain();
        *self = History { cursor: cursor - usize::from(repeat), ..newer.clone() };
    }

    pub fn forget_settings(&mut self, chosen: impl Fn(&Setting) -> bool) {
        self.forget_settings_from(0, chosen);
    }

    pub fn forget_future_settings(&mut self, name: &str) {
        self.forget_settings_from(self.cursor, |setting| setting.name == name);
    }

    fn forget_settings_from(&mut self, start: usize, chosen: impl Fn(&Setting) -> bool) {
        let matches =
            |change: &Change| matches!(change, Change::Parameter { setting, .. } if chosen(setting));
        if self.entries[start..].iter().any(|(_, change)| matches(change)) {
            let entries = Arc::make_mut(&mut self.entries)[start..].iter_mut();
            entries.filter(|(_, change)| matches(change)).for_each(|entry| entry.1 = Change::Nothing);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    fn mouse(x: f32) -> Change {
        Change::Input(Input::Mouse { mouse: Vec2::splat(x), pointer: None })
    }

    fn replay(history: &History) -> Vec<Change> {
        let mut history = history.clone();
        history.rewind();
        std::iter::from_fn(|| history.next_due(f64::INFINITY)).collect()
    }

    #[test]
    fn mouse_moves_within_a_step_take_one_entry() {
        let mut history = History::default();
        for (time, x) in [(0.0, 0.1), (0.0, 0.2), (1.0, 0.3)] {
            history.record(time, mouse(x));
        }
        assert_eq!(replay(&history), [mouse(0.2), mouse(0.3)]);
    }

    #[test]
    fn a_new_change_replaces_the_future() {
        let mut history = History::default();
        history.record(1.0, mouse(0.1));
        history.record(2.0, mouse(0.2));
        history.rewind();
        history.next_due(1.0);
        history.record(1.5, mouse(0.9));
        assert_eq!(replay(&history), [mouse(0.1), mouse(0.9)]);
    }

    #[test]
    fn large_events_fill_it_sooner_and_going_back_makes_room() {
        let mut history = History::default();
        let event =
            Change::Input(Input::Message { name: String::new(), values: vec!["x".repeat(MIB).into()] });
        (0..100).for_each(|step| history.record(step.into(), event.clone()));
        assert_eq!((replay(&history).len(), history.overflowed_at()), (64, Some(64.0)));
        history.rewind();
        history.next_due(0.0);
        history.record(0.5, event);
        assert_eq!((replay(&history).len(), history.overflowed_at()), (2, None));
    }

    #[test]
    fn past_the_cap_only_the_last_state_is_kept() {
        let mut history = History::default();
        let event = Change::Input(Input::Event { name: "hit".into(), values: Vec::new() });
        for step in 0..HISTORY_CAP + 1000 {
            history.record(step as f64, mouse(step as f32));
            if step >= HISTORY_CAP {
                history.record(step as f64, event.clone());
            }
        }
        let changes = replay(&history);
        assert_eq!(changes.len(), HISTORY_CAP + 1);
        assert_eq!(changes.last(), Some(&mouse((HISTORY_CAP + 999) as f32)));
        assert_eq!(history.overflowed_at(), Some(HISTORY_CAP as f64));
    }
}
