//! `for`, `while` and `repeat`, each as one turn that serves both for unrolling and for a real loop.

use super::outside::{Route, Seen, TableKey};
use super::tracer::{Storage, Traced, Tracer};
use super::unroll::{Length, Strategy};
use super::value::Value;
use crate::kernel::{Compare, Var};
use crate::syntax::{Block, Expression, Local};

impl Tracer<'_> {
    /// One pass of a loop's body, after which those that called `continue` run again.
    fn body(&mut self, body: &Block) -> Traced<()> {
        let entering = self.active;
        self.branch(Var::ALWAYS, |this| this.block(body))?;
        self.frame().left.continued = Var::NEVER;
        self.active = self.staying(entering);
        Ok(())
    }

    fn break_where(&mut self, mask: Var) -> Traced<()> {
        let leave = |this: &mut Self| {
            this.leave(|left| &mut left.broke);
            Ok(())
        };
        self.branch(mask, leave).map(drop)
    }

    fn break_when(&mut self, condition: Option<&Expression>, holds: bool, strategy: Strategy) -> Traced<()> {
        let Some(condition) = condition.filter(|_| self.active != Var::NEVER) else { return Ok(()) };
        let value = self.value(condition)?;
        let mut truthy = self.truthy(&value);
        if let Strategy::Unrolled { pins: true, .. } = strategy
            && let Some(pinned) = self.pin(truthy)
        {
            truthy = Var::truth(pinned != 0.0);
        }
        let leaving = if holds { truthy } else { self.b.not(truthy) };
        self.break_where(leaving)
    }

    /// A `while` or a `repeat`.
    pub fn open_loop(
        &mut self,
        unless: Option<&Expression>,
        body: &Block,
        until: Option<&Expression>,
    ) -> Traced<()> {
        self.best_loop(Length::Open, &mut |this, strategy| {
            this.run_loop(strategy, None, &mut |this| {
                this.break_when(unless, false, strategy)?;
                this.body(body)?;
                this.break_when(until, true, strategy)
            })
        })
    }

    /// Gives a hidden counter's value, and moves it on for all particles.
    fn advance(&mut self, counter: usize, step: Var) -> Var {
        let value = self.cells[counter].value.parts()[0];
        let next = Value::Number(self.b.add(value, step));
        self.set(&Storage::Cell(counter), next);
        value
    }

    pub fn numeric_for(&mut self, variable: Local, bounds: &[Expression], body: &Block) -> Traced<()> {
        let mut numbers = [self.b.constant(1.0); 3];
        for (number, bound) in numbers.iter_mut().zip(bounds) {
            let bound = self.value(bound)?;
            *number = self.number(bound)?;
        }
        let is_fixed = numbers.iter().all(|&number| self.b.as_constant(number).is_some());
        let turns = match numbers.map(|number| self.resolve(number).map(|resolved| resolved.0)) {
            [Some(start), Some(end), Some(step)] if is_fixed => Length::Fixed((end - start) / step + 1.0),
            [Some(start), Some(end), Some(step)] => Length::Present((end - start) / step + 1.0),
            _ => Length::Unknown,
        };
        self.best_loop(turns, &mut |this, strategy| {
            let mut numbers = numbers;
            for number in numbers.iter_mut().filter(|_| strategy != Strategy::Real) {
                *number = this.pin(*number).map_or(*number, |pinned| this.b.constant(pinned));
            }
            let ([start, end, step], zero) = (numbers, this.b.constant(0.0));
            let start = this.plain_number(start);
            let (counter, ascends) = (this.new_cell(start), this.b.compare(Compare::Less, zero, step));
            this.run_loop(strategy, Some(counter), &mut |this| {
                let value = this.advance(counter, step);
                let [up, down] = [(value, end), (end, value)]
                    .map(|(low, high)| this.b.compare(Compare::LessOrEqual, low, high));
                let within = this.b.select(ascends, up, down);
                let beyond = this.b.not(within);
                this.break_where(beyond)?;
                this.declare_all(&[variable], vec![Value::Number(value)]);
                this.body(body)
            })
        })
    }

    pub fn generic_for(&mut self, variables: &[Local], values: &[Expression], body: &Block) -> Traced<()> {
        let values = self.list(values)?;
        self.iterate(variables, values, body, true)
    }

    /// `values` are an iterator, its state and its first control value.
    fn iterate(
        &mut self,
        variables: &[Local],
        values: Vec<Value>,
        body: &Block,
        may_delegate: bool,
    ) -> Traced<()> {
        let [iterator, state, control] =
            [0, 1, 2].map(|at| values.get(at).map_or(Value::Nil, |value| self.or_nil(value.clone())));
        let from_start = match (&iterator, control.as_number()) {
            (Value::Iterator { ordered: true }, Some(index)) => self.b.as_constant(index) == Some(0.0),
            (Value::Iterator { ordered: true }, None) => false,
            _ => matches!(control, Value::Nil),
        };
        self.each_case(iterator, &mut |this, iterator| match &iterator {
            &Value::Iterator { ordered } if from_start => this.each_table(state.clone(), &mut |this, table| match ordered {
                true => this.over_list(variables, &table, body),
                false => this.over_pairs(variables, &table, body),
            }),
            Value::Builtin(name) if &**name == "next" && from_start => {
                this.each_table(state.clone(), &mut |this, table| this.over_pairs(variables, &table, body))
            }
            &Value::Search { of, sought } if may_delegate => this.over_particles(variables, of, sought, body),
            _ if iterator.is_table() && may_delegate => {
                let (delegate, call) = (this.metamethod(&iterator, "__iter")?, this.metamethod(&iterator, "__call")?);
                this.each_case(delegate, &mut |this, delegate| match (delegate, &call) {
                    (Value::Nil, Value::Nil) => this.over_pairs(variables, &iterator, body),
                    (Value::Nil, _) => this.refuse("it loops by calling a table; use a function, ipairs or pairs"),
                    (delegate, _) => {
                        let values = this.call(delegate, vec![iterator.clone()])?;
                        this.iterate(variables, values, body, false)
                    }
                })
            }
            Value::Closure(_) => this.best_loop(Length::Open, &mut |this, strategy| {
                let control = Storage::Cell(this.new_cell(control.clone()));
                this.run_loop(strategy, None, &mut |this| {
                    let last = this.get(&control);
                    let args = vec![state.clone(), this.narrow(last)];
                    let results = this.call(iterator.clone(), args)?;
                    let first = this.first(results.clone());
                    let done = this.mask_of(&first, |value| matches!(value, Value::Nil));
                    this.set(&control, first);
                    this.turn_unless(done, variables, results, body)
                })
            }),
            Value::Nil | Value::Bool(_) | Value::Number(_) | Value::Single(_) => this.raise("it loops over something that is not a table"),
            _ => this.refuse("it loops with an iterator that the compiler cannot follow; use ipairs, pairs or a numeric for"),
        })
    }

    pub fn turn_unless(
        &mut self,
        done: Var,
        variables: &[Local],
        values: Vec<Value>,
        body: &Block,
    ) -> Traced<()> {
        self.break_where(done)?;
        self.declare_all(variables, values);
        self.body(body)
    }

    /// How many turns a loop over the table has, judging by `outside`, which gives that for an outside one.
    fn turns_over(&mut self, table: &Value, outside: impl FnOnce(&mut Self, usize) -> Option<f64>) -> Length {
        match *table {
            Value::Table(table) => Length::Fixed(self.own_capacity(table) as f64),
            Value::Outside(read) => outside(self, read).map_or(Length::Unknown, Length::Listed),
            _ => Length::Unknown,
        }
    }

    fn outside_length(&mut self, read: usize) -> Option<Var> {
        self.read(Route::Length(read)).ok()?.as_number()
    }

    /// `ipairs`.
    fn over_list(&mut self, variables: &[Local], list: &Value, body: &Block) -> Traced<()> {
        let turns = self.turns_over(list, |this, read| {
            this.outside_length(read).and_then(|length| Some(this.resolve(length)?.0))
        });
        self.best_loop(turns, &mut |this, strategy| {
            if let (Strategy::Unrolled { .. }, &Value::Outside(read)) = (strategy, list) {
                // So that a change of length is known for what it is.
                this.outside_length(read).map(|length| this.pin(length));
            }
            let (first, one) = (this.constant(1.0), this.b.constant(1.0));
            let counter = this.new_cell(first);
            this.run_loop(strategy, Some(counter), &mut |this| {
                let index = Value::Number(this.advance(counter, one));
                let item = this.raw_get(list, &index)?;
                let done = this.mask_of(&item, |value| matches!(value, Value::Nil));
                this.turn_unless(done, variables, vec![index, item], body)
            })
        })
    }

    /// `pairs`.
    fn over_pairs(&mut self, variables: &[Local], table: &Value, body: &Block) -> Traced<()> {
        if let &Value::Table(own) = table {
            return self.over_own_list(variables, own, body);
        }
        let turns = self.turns_over(table, |this, read| {
            match (this.specialised || !this.hints.changeable).then(|| this.look(Route::Keys(read)).seen) {
                Some(Seen::Keys(keys)) => Some(keys.len() as f64),
                _ => None,
            }
        });
        self.best_loop(turns, &mut |this, strategy| {
            if strategy != Strategy::Real {
                let keys = this.keys(table)?;
                return this.over_keys(variables, table, &keys, body);
            }
            let first = this.constant(0.0);
            let counter = this.new_cell(first);
            this.real_loop(Some(counter), &mut |this| {
                let (from, one) = (this.cells[counter].value.parts()[0], this.b.constant(1.0));
                let slot = this.next_slot(table, from)?;
                let next = Value::Number(this.b.add(slot.number, one));
                this.set(&Storage::Cell(counter), next);
                let (done, filled) = (this.b.not(slot.exists), this.b.not(slot.is_empty));
                this.break_where(done)?;
                let turn = |this: &mut Self| {
                    let pair = this.pair_in_slot(table, slot.number)?;
                    this.turn_unless(Var::NEVER, variables, pair, body)
                };
                this.branch(filled, turn).map(drop)
            })
        })
    }

    /// Luau gives a list with no holes in order. Any other order depends on how the table was made.
    fn over_own_list(&mut self, variables: &[Local], table: usize, body: &Block) -> Traced<()> {
        let count = self.own_capacity(table);
        if count < self.tables[table].fields.len() {
            return self.refuse(
                "it loops over the named fields of its own table, whose order is not fixed; use a list",
            );
        }
        self.own_length(table)?;
        let keys: Vec<TableKey> = (1..=count).map(|index| TableKey::number(index as f64)).collect();
        self.over_keys(variables, &Value::Table(table), &keys, body)?;
        if self.tables[table].fields.len() > count {
            return self.refuse("it adds to a table while it loops over that table");
        }
        Ok(())
    }

    fn over_keys(
        &mut self,
        variables: &[Local],
        table: &Value,
        keys: &[TableKey],
        body: &Block,
    ) -> Traced<()> {
        let mut keys = keys.iter();
        let whole = Strategy::Unrolled { most_turns: usize::MAX, most_uneven_turns: usize::MAX, pins: false };
        self.run_loop(whole, None, &mut |this| {
            let Some(key) = keys.next() else { return this.break_where(Var::ALWAYS) };
            let (item, key) = (this.raw_field(table, key)?, this.key_value(key));
            let filled = this.mask_of(&item, |value| !matches!(value, Value::Nil));
            this.branch(filled, |this| this.turn_unless(Var::NEVER, variables, vec![key, item], body))
                .map(drop)
        })
    }
}
