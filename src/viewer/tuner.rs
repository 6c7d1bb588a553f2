//! What has been tuned by hand: the values on their way to the effect, and the steps to undo.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use crate::effect::{Parameter, Value};
use crate::live::session::Status;

/// How long a value that the effect has not confirmed is shown, while nothing is loading.
const UNCONFIRMED: Duration = Duration::from_millis(600);
const MOST_STEPS: usize = 1000;

/// New values, by the names of their parameters.
pub(super) type Values = Vec<(String, Value)>;

#[derive(Default)]
pub(super) struct Tuner {
    /// The script's, with the latest values given here, so that a control does not spring back.
    pub parameters: Vec<Parameter>,
    sent: HashMap<String, (Value, Instant)>,
    /// Each step is the values that take it back.
    undo: VecDeque<Values>,
    redo: Vec<Values>,
    /// The last step is a drag that has not ended.
    is_dragging: bool,
    /// Values that closing would not lose: those of the command line, and those just saved.
    safe: HashMap<String, Value>,
}

impl Tuner {
    pub fn new(safe: impl IntoIterator<Item = (String, Value)>) -> Self {
        Self { safe: safe.into_iter().collect(), ..Self::default() }
    }

    /// Going back in time does not hide a value that was tuned later.
    pub fn heed(&mut self, parameters: &[Parameter], status: &Status) {
        self.sent.retain(|_, (_, at)| status.is_loading || at.elapsed() < UNCONFIRMED);
        if self.parameters != parameters {
            parameters.clone_into(&mut self.parameters);
        }
        for parameter in &mut self.parameters {
            let later = status.tuned.iter().find(|setting| setting.name == parameter.name);
            let later = later.filter(|setting| setting.over_default.as_ref() == Some(&parameter.default));
            let latest = self
                .sent
                .get(&parameter.name)
                .map(|(value, _)| value)
                .or(later.map(|setting| &setting.value));
            if let Some(value) = latest.and_then(|value| parameter.accept(value).ok()) {
                parameter.value = value;
            }
        }
    }

    /// Takes those of `values` that fit and are new. Gives them, and the ones that they replace.
    fn take(&mut self, values: Values) -> (Values, Values) {
        let take = |(name, value): (String, Value)| {
            let parameter = self.parameters.iter_mut().find(|parameter| parameter.name == name)?;
            let value = parameter.accept(&value).ok().filter(|value| *value != parameter.value)?;
            self.sent.insert(name.clone(), (value.clone(), Instant::now()));
            Some(((name.clone(), value.clone()), (name, std::mem::replace(&mut parameter.value, value))))
        };
        values.into_iter().filter_map(take).unzip()
    }

    /// This, `undo` and `redo` give the values to send. Until `let_go`, the changes of one parameter are one step.
    pub fn tune(&mut self, values: Values) -> Values {
        let (values, earlier) = self.take(values);
        if !values.is_empty() {
            self.redo.clear();
            let is_same_drag = |step: &mut Values| {
                self.is_dragging && step.iter().map(|own| &own.0).eq(values.iter().map(|new| &new.0))
            };
            let step = self.undo.pop_back_if(is_same_drag);
            self.undo.push_back(step.unwrap_or(earlier));
            self.undo.drain(..self.undo.len().saturating_sub(MOST_STEPS));
            self.is_dragging = true;
        }
        values
    }

    pub fn let_go(&mut self) {
        self.is_dragging = false;
    }

    pub fn undo(&mut self) -> Values {
        let Some(step) = self.undo.pop_back() else { return Values::new() };
        let (values, later) = self.take(step);
        self.redo.push(later);
        self.let_go();
        values
    }

    pub fn redo(&mut self) -> Values {
        let Some(step) = self.redo.pop() else { return Values::new() };
        let (values, earlier) = self.take(step);
        self.undo.push_back(earlier);
        values
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn note_saved(&mut self) {
        self.safe = self
            .parameters
            .iter()
            .map(|parameter| (parameter.name.clone(), parameter.value.clone()))
            .collect();
    }

    /// The names of the parameters whose values closing would lose.
    pub fn unsaved(&self) -> Vec<String> {
        let is_safe = |parameter: &Parameter| {
            let safe = self.safe.get(&parameter.name).and_then(|value| parameter.accept(value).ok());
            !parameter.is_changed() || safe.as_ref() == Some(&parameter.value)
        };
        self.parameters
            .iter()
            .filter(|parameter| !is_safe(parameter))
            .map(|parameter| parameter.name.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Effect, Options, Source};

    fn values<const COUNT: usize>(pairs: [(&str, i32); COUNT]) -> Values {
        pairs.map(|(name, value)| (name.into(), value.into())).into()
    }

    fn tuner(safe: Values) -> Tuner {
        let source = Source::text("main.lua", "fx.params { a = 0, b = 0 } fx.emitter {}");
        let mut tuner = Tuner::new(safe);
        tuner.heed(
            &Effect::load(source, Options::default()).unwrap().described_parameters(),
            &Status::default(),
        );
        tuner
    }

    #[test]
    fn a_whole_drag_is_one_step_and_a_new_step_ends_redoing() {
        let mut tuner = tuner(Values::new());
        for drag in [[("a", 1), ("a", 2)], [("a", 3), ("b", 4)]] {
            drag.into_iter().for_each(|pair| drop(tuner.tune(values([pair]))));
            tuner.let_go();
        }
        let undone = [values([("b", 0)]), values([("a", 2)]), values([("a", 0)]), values([])];
        assert_eq!([(); 4].map(|()| tuner.undo()), undone);
        assert_eq!(tuner.redo(), values([("a", 2)]));
        tuner.tune(values([("b", 9)]));
        assert_eq!(
            [tuner.redo(), tuner.undo(), tuner.undo()],
            [values([]), values([("b", 0)]), values([("a", 0)])]
        );
    }

    #[test]
    fn what_the_command_line_gave_or_a_save_wrote_is_not_lost_by_closing() {
        let mut tuner = tuner(vec![("a".into(), "5".into())]);
        tuner.tune(values([("a", 5), ("b", 5)]));
        assert_eq!(tuner.unsaved(), ["b"]);
        tuner.note_saved();
        tuner.tune(values([("a", 6)]));
        assert_eq!(tuner.unsaved(), ["a"]);
    }
}
