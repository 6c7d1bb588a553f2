//! Merges values where branches meet, and takes them apart again.

use std::rc::Rc;

use super::tracer::{Stop, Storage, Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Type, Var};

/// Only this many of the latest bailouts are searched for what they rule out.
const RECALLED_BAILOUTS: usize = 64;

impl Tracer<'_> {
    /// A number that the interpreter holds as an f64.
    pub fn plain_number(&mut self, number: Var) -> Value {
        Value::Number(if self.precise { self.b.widen(number) } else { number })
    }

    pub fn constant(&mut self, number: f64) -> Value {
        let number = self.b.constant(number);
        self.plain_number(number)
    }

    /// A number for a test whose outcome rounding could flip: in f64 if it is a choice among f64s.
    pub fn exact(&self, number: &Value) -> Var {
        match *number {
            Value::Number(number) => self.exact_twins.get(&number).copied().unwrap_or(number),
            _ => number.parts()[0],
        }
    }

    /// Gives a new result a twin, if it is worked out only from f64s and choices among them.
    pub fn keep_exact(&mut self, op: Binary, operands: [&Value; 2], result: Var, size_before: usize) {
        let twins = operands.map(|operand| self.exact(operand));
        let is_f64 = |number: &Var| self.b.is_uniform(*number) || self.b.type_of(*number) == Type::Wide;
        if twins.iter().all(is_f64) && !is_f64(&result) && !result.is_among_first(size_before) {
            let twin = self.b.binary(op, twins[0], twins[1]);
            self.exact_twins.insert(result, twin);
        }
    }

    /// Whether an f32 for each particle could not hold the number.
    fn needs_f64(&self, number: &Value) -> bool {
        let Value::Number(part) = *number else { return false };
        let is_single = |constant: f64| f64::from(constant as f32) == constant;
        self.exact_twins.contains_key(&part)
            || (self.b.is_uniform(part) && !self.b.as_constant(part).is_some_and(is_single))
    }

    /// Makes `group` stand for `other` too, wherever `held` is not set.
    fn merge(&mut self, held: Var, group: &mut Value, other: &Value) {
        let twins =
            (self.needs_f64(group) || self.needs_f64(other)).then(|| [self.exact(group), self.exact(other)]);
        let size = self.b.size();
        if let (Value::Gathered { candidates: ours, .. }, Value::Gathered { candidates: theirs, .. }) =
            (&*group, other)
            && !Rc::ptr_eq(ours, theirs)
        {
            self.spend_on_slots(ours.len() + theirs.len());
        }
        group.generalise(other);
        for (part, &other) in group.parts_mut().iter_mut().zip(other.parts()) {
            *part = self.b.select(held, *part, other);
        }
        if let (Some(twins), &Value::Number(part)) = (twins, &*group)
            && self.b.type_of(part) == Type::Real
            && !self.b.is_uniform(part)
            && !part.is_among_first(size)
        {
            let [yes, no] = twins.map(|twin| self.b.widen(twin));
            let twin = self.b.select(held, yes, no);
            self.exact_twins.insert(part, twin);
        }
    }

    /// One value from several, each of which holds under its own mask.
    pub fn join(&mut self, arms: impl IntoIterator<Item = (Var, Value)>) -> Value {
        let mut groups: Vec<(Var, Value)> = Vec::new();
        for (mask, value) in arms {
            for (inner_mask, value) in value.arms() {
                self.spend(groups.len() / 8);
                let mask = self.b.and(mask, inner_mask);
                match groups.iter_mut().find(|group| group.1.merges_with(&value)) {
                    _ if mask == Var::NEVER => {}
                    Some((held, group)) => {
                        self.merge(*held, group, &value);
                        *held = self.b.or(*held, mask);
                    }
                    None => groups.push((mask, value)),
                }
            }
        }
        one_of(groups)
    }

    /// Joins the lists of results of those branches that had any.
    pub fn survivors(&mut self, mut arms: Vec<(Var, Vec<Value>)>) -> Traced<Vec<Value>> {
        if arms.len() < 2 {
            return arms.pop().map(|arm| arm.1).ok_or(Stop::Raised);
        }
        let longest = arms.iter().map(|arm| arm.1.len()).max().unwrap_or(0);
        let nth = |at: usize| {
            arms.iter().map(move |(mask, list)| (*mask, list.get(at).cloned().unwrap_or(Value::Absent)))
        };
        Ok((0..longest).map(|at| self.join(nth(at))).collect())
    }

    /// The value, with nil where there is none.
    pub fn or_nil(&mut self, value: Value) -> Value {
        if !value.may_be_absent() {
            return value;
        }
        let arms = value.arms().into_iter();
        self.join(arms.map(|(mask, arm)| (mask, if let Value::Absent = arm { Value::Nil } else { arm })))
    }

    pub fn first(&mut self, values: Vec<Value>) -> Value {
        values.into_iter().next().map_or(Value::Nil, |value| self.or_nil(value))
    }

    /// Puts a value in a cell or a table, for the running particles.
    pub fn write(&mut self, storage: &Storage, new: Value) {
        let born = match *storage {
            _ if self.before_loop.is_some_and(|made| storage.is_older_than(made)) => Var::ALWAYS,
            Storage::Cell(cell) => self.cells[cell].born,
            Storage::Field(table, _) | Storage::Metatable(table) => self.tables[table].born,
            Storage::Column(column) => return self.b.store(column, new.parts()[0], self.active),
            Storage::Stream => Var::ALWAYS,
        };
        let value = match self.b.and_not(born, self.active) {
            Var::NEVER => new,
            untouched => {
                let old = self.get(storage);
                self.join([(self.active, new), (untouched, old)])
            }
        };
        self.set(storage, value);
    }

    /// All that is known of the running particles.
    fn known(&mut self) -> Var {
        self.b.and(self.given, self.active)
    }

    /// Drops the arms of a choice that cannot hold for the particles now running.
    fn prune(&mut self, value: Value) -> Value {
        let Value::Choice(arms) = &value else { return value };
        self.spend(arms.len());
        let known = self.known();
        let is_possible = |arm: &&(Var, Value)| {
            let mut ruled_out =
                self.ruled_out.iter().rev().take(RECALLED_BAILOUTS).filter(|fact| fact.0 == arm.0);
            !ruled_out.any(|fact| self.b.decide(fact.1, known, true) == Some(true))
                && self.b.decide(arm.0, self.active, true) != Some(false)
                && self.b.decide(arm.0, known, true) != Some(false)
        };
        one_of(arms.iter().filter(is_possible).cloned().collect())
    }

    /// Drops from a value whatever cannot hold for the particles now running.
    pub fn narrow(&mut self, value: Value) -> Value {
        let mut value = self.prune(value);
        if self.active != Var::ALWAYS {
            for part in value.parts_mut() {
                *part = self.b.assuming(*part, self.active, true);
            }
        }
        value
    }

    /// Does `work` on a value or, if it is a choice, on each of its arms for that arm's particles.
    pub fn cases(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<Vec<Value>>,
    ) -> Traced<Vec<Value>> {
        let arms = match self.prune(value) {
            Value::Choice(arms) => arms,
            value => return work(self, value),
        };
        let mut results = Vec::new();
        for (mask, arm) in arms.iter().cloned() {
            self.spend(1);
            let known = self.known();
            match self.branch(mask, |this| work(this, arm))? {
                Some(result) => results.push((mask, result)),
                None => self.ruled_out.push((mask, known)),
            }
        }
        self.survivors(results)
    }

    /// `cases`, for work with one result.
    pub fn case(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<Value>,
    ) -> Traced<Value> {
        Ok(self.cases(value, &mut |this, value| Ok(vec![work(this, value)?]))?.swap_remove(0))
    }

    /// `cases`, for work with no result.
    pub fn each_case(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.cases(value, &mut |this, value| work(this, value).map(|()| Vec::new())).map(drop)
    }

    /// `case`, for each pairing of two values.
    pub fn both(
        &mut self,
        left: Value,
        right: Value,
        work: &mut dyn FnMut(&mut Self, Value, Value) -> Traced<Value>,
    ) -> Traced<Value> {
        self.case(left, &mut |this, left| {
            this.case(right.clone(), &mut |this, right| work(this, left.clone(), right))
        })
    }

    /// One value for the particles in which `mask` is set, and another for the rest.
    pub fn either(
        &mut self,
        mask: Var,
        yes: impl FnOnce(&mut Self) -> Traced<Value>,
        no: impl FnOnce(&mut Self) -> Traced<Value>,
    ) -> Traced<Value> {
        let rest = self.b.not(mask);
        let arms = [(mask, self.branch(mask, yes)?), (rest, self.branch(rest, no)?)];
        let arms = arms.into_iter().filter_map(|(mask, value)| Some((mask, vec![value?])));
        Ok(self.survivors(arms.collect())?.swap_remove(0))
    }

    /// Where the value is one that passes `test`.
    pub fn mask_of(&mut self, value: &Value, test: impl Fn(&Value) -> bool) -> Var {
        let arms = value.arms().into_iter().filter(|arm| test(&arm.1));
        arms.fold(Var::NEVER, |any, (mask, _)| self.b.or(any, mask))
    }

    /// Where Lua would take the value as true.
    pub fn truthy(&mut self, value: &Value) -> Var {
        match value {
            Value::Nil | Value::Absent => Var::NEVER,
            Value::Bool(mask) => *mask,
            Value::Choice(arms) => arms.iter().fold(Var::NEVER, |any, (mask, arm)| {
                let truthy = self.truthy(arm);
                let holds = self.b.and(*mask, truthy);
                self.b.or(any, holds)
            }),
            _ => Var::ALWAYS,
        }
    }
}

pub(super) fn one_of(mut arms: Vec<(Var, Value)>) -> Value {
    if arms.len() > 1 { Value::Choice(arms.into()) } else { arms.pop().map_or(Value::Nil, |arm| arm.1) }
}
