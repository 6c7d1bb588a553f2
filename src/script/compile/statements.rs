//! Statements, loops and calls of Lua functions.

use std::rc::Rc;

use super::outside::{Key, Route};
use super::tracer::{Captured, Frame, Held, Traced, Tracer};
use super::value::{Closure, Value};
use crate::kernel::Var;
use crate::syntax::{Block, Expression, ExpressionKind, Local, StatementKind};

const RETURNED: usize = 0;
const BROKE: usize = 1;
const CONTINUED: usize = 2;
/// A `while` or `repeat` is unrolled until no particle can go on, but not past this.
const MAX_OPEN_TURNS: usize = 64;

/// What an assignment writes to, with its table and key worked out.
enum Target<'e> {
    Variable(&'e Expression),
    Field(Value, Value),
}

impl Tracer<'_> {
    pub fn call_closure(&mut self, closure: Rc<Closure>, mut args: Vec<Value>) -> Traced<Vec<Value>> {
        let source = closure.source.clone();
        let Some(definition) = source.tree().map(|tree| &tree.functions[closure.definition]) else {
            return self.refuse("its source is lost");
        };
        let varargs = args.split_off(definition.parameters.len().min(args.len()));
        let (locals, caller) = (closure.captured.iter().copied().collect(), self.active);
        self.frames.push(Frame { closure, locals, varargs, results: Vec::new(), left: [Var::NEVER; 3] });
        self.declare_all(&definition.parameters, args);
        let traced = self.branch(Var::ALWAYS, |this| {
            this.block(&definition.body)?;
            this.return_values(Vec::new());
            Ok(())
        });
        let results = self.frames.pop().map(|frame| frame.results).unwrap_or_default();
        self.active = caller;
        traced?;
        self.survivors(results)
    }

    fn leave(&mut self, how: usize) {
        let left = self.frame().left[how];
        self.frame().left[how] = self.b.or(left, self.active);
        self.active = Var::NEVER;
    }

    fn return_values(&mut self, values: Vec<Value>) {
        let active = self.active;
        if active != Var::NEVER {
            self.frame().results.push((active, values));
            self.leave(RETURNED);
        }
    }

    fn declare_all(&mut self, locals: &[Local], values: Vec<Value>) {
        for (&local, contents) in locals.iter().zip(values.into_iter().chain(std::iter::repeat(Value::Nil))) {
            let cell = Captured::Cell(self.cells.len());
            self.cells.push(Held { born: self.active, contents });
            self.frame().locals.insert(local, cell);
        }
    }

    fn block(&mut self, block: &Block) -> Traced<()> {
        for statement in block {
            if self.active == Var::NEVER {
                break;
            }
            self.at(statement.line, |this| this.statement(&statement.kind))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &StatementKind) -> Traced<()> {
        match statement {
            StatementKind::Local(locals, values) => {
                self.list(values).map(|values| self.declare_all(locals, values))
            }
            StatementKind::LocalFunction(local, definition) => {
                self.declare_all(&[*local], Vec::new());
                let cell = self.cells.len() - 1;
                self.cells[cell].contents = self.make_closure(*definition);
                Ok(())
            }
            StatementKind::Assign(targets, values) => self.assign_all(targets, values),
            StatementKind::Compound(op, target, value) => {
                let target = self.target(target)?;
                let old = match &target {
                    Target::Variable(variable) => self.value(variable)?,
                    Target::Field(table, key) => self.index(table.clone(), key.clone())?,
                };
                let change = self.undisturbed(|this| this.value(value))?;
                let new = self.operate(*op, old, change)?;
                self.assign(target, new)
            }
            StatementKind::Call(call) => self.values(call).map(drop),
            StatementKind::Do(block) => self.block(block),
            StatementKind::If(arms, otherwise) => self.conditional(arms, otherwise),
            StatementKind::While(condition, body) => self.open_loop(Some(condition), body, None),
            StatementKind::Repeat(body, condition) => self.open_loop(None, body, Some(condition)),
            StatementKind::NumericFor(variable, bounds, body) => self.numeric_for(*variable, bounds, body),
            StatementKind::GenericFor(variables, values, body) => self.generic_for(variables, values, body),
            StatementKind::Return(values) => self.list(values).map(|values| self.return_values(values)),
            StatementKind::Break | StatementKind::Continue => {
                self.leave(if matches!(statement, StatementKind::Break) { BROKE } else { CONTINUED });
                Ok(())
            }
        }
    }

    /// Luau uses a local in place, without copying it, so a call that changes a local in the midst
    /// of an expression has an order of its own. This refuses `work` that changes an earlier local.
    pub fn undisturbed<T>(&mut self, work: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<T> {
        let (existing, outer) = (self.cells.len(), std::mem::replace(&mut self.oldest_assigned, usize::MAX));
        let result = work(self);
        let disturbed = self.oldest_assigned < existing;
        self.oldest_assigned = self.oldest_assigned.min(outer);
        if disturbed {
            self.refuse(
                "a call changes a local in the midst of an expression; give the call a statement of its own",
            )
        } else {
            result
        }
    }

    fn target<'e>(&mut self, target: &'e Expression) -> Traced<Target<'e>> {
        match &target.kind {
            ExpressionKind::Index(parts) => self.pair(parts).map(|(table, key)| Target::Field(table, key)),
            _ => Ok(Target::Variable(target)),
        }
    }

    fn assign_all(&mut self, targets: &[Expression], values: &[Expression]) -> Traced<()> {
        let places = self.undisturbed(|this| {
            targets.iter().map(|target| this.target(target)).collect::<Traced<Vec<_>>>()
        })?;
        let values = if matches!(places[..], [Target::Variable(_)]) {
            self.list(values)?
        } else {
            self.undisturbed(|this| this.list(values))?
        };
        let same_local = |a: &Expression, b: &Expression| matches!((&a.kind, &b.kind), (ExpressionKind::Local(a), ExpressionKind::Local(b)) if a == b);
        if targets
            .iter()
            .enumerate()
            .any(|(at, target)| targets[..at].iter().any(|other| same_local(other, target)))
        {
            return self.refuse("it sets one variable twice in one statement");
        }
        places
            .into_iter()
            .zip(values.into_iter().chain(std::iter::repeat(Value::Nil)))
            .try_for_each(|(target, value)| self.assign(target, value))
    }

    fn assign(&mut self, target: Target<'_>, value: Value) -> Traced<()> {
        let name = match target {
            Target::Field(table, key) => return self.assign_field(table, key, value),
            Target::Variable(Expression { kind: ExpressionKind::Local(local), .. }) => {
                let frame = &self.frames[self.frames.len() - 1];
                if let Some(&Captured::Cell(cell)) = frame.locals.get(local) {
                    self.oldest_assigned = self.oldest_assigned.min(cell);
                    self.cells[cell].contents =
                        self.overwrite(self.cells[cell].born, self.cells[cell].contents.clone(), value);
                    return Ok(());
                }
                frame
                    .closure
                    .source
                    .tree()
                    .map(|tree| tree.local_names[local.0 as usize].clone())
                    .unwrap_or_default()
            }
            Target::Variable(Expression { kind: ExpressionKind::Global(name), .. }) => {
                return self.refuse(format!(
                    "it sets the global '{name}', which all particles share; make it a local, or an attribute"
                ));
            }
            Target::Variable(_) => "?".into(),
        };
        self.refuse(format!(
            "it sets '{name}', which all particles share; declare it inside the hook, or make it an attribute"
        ))
    }

    fn conditional(&mut self, arms: &[(Expression, Block)], otherwise: &Block) -> Traced<()> {
        let mut untaken = Var::ALWAYS;
        for (condition, body) in arms {
            let Some(value) = self.branch(untaken, |this| this.value(condition))? else { return Ok(()) };
            let truthy = self.truthy(&value);
            let taken = self.b.and(untaken, truthy);
            self.branch(taken, |this| this.block(body))?;
            untaken = self.b.and_not(untaken, truthy);
        }
        self.branch(untaken, |this| this.block(otherwise)).map(drop)
    }

    /// Runs `turn` until it gives false, or no particle is left in the loop.
    fn unroll(&mut self, mut turn: impl FnMut(&mut Self) -> Traced<bool>) -> Traced<()> {
        let (entering, outer) = (self.active, self.frame().left);
        self.frame().left[BROKE..].fill(Var::NEVER);
        let mut going = Ok(Some(true));
        while matches!(going, Ok(Some(true))) {
            self.spend(1);
            self.frame().left[CONTINUED] = Var::NEVER;
            self.active = self.staying(entering);
            going = self.branch(Var::ALWAYS, &mut turn);
        }
        self.frame().left[BROKE..].copy_from_slice(&outer[BROKE..]);
        self.active = self.staying(entering);
        going.map(drop)
    }

    /// One pass of a loop's body, after which those that called `continue` run again.
    fn turn(&mut self, body: &Block) -> Traced<bool> {
        let entering = self.active;
        self.branch(Var::ALWAYS, |this| this.block(body))?;
        self.frame().left[CONTINUED] = Var::NEVER;
        self.active = self.staying(entering);
        Ok(true)
    }

    fn break_when(&mut self, condition: Option<&Expression>, holds: bool) -> Traced<()> {
        let Some(condition) = condition.filter(|_| self.active != Var::NEVER) else { return Ok(()) };
        let value = self.value(condition)?;
        let truthy = self.truthy(&value);
        let truthy = self.pin(truthy).map_or(truthy, |value| Var::truth(value != 0.0));
        let leaving = if holds { truthy } else { self.b.not(truthy) };
        let leave = |this: &mut Self| {
            this.leave(BROKE);
            Ok(())
        };
        self.branch(leaving, leave).map(drop)
    }

    fn open_loop(
        &mut self,
        unless: Option<&Expression>,
        body: &Block,
        until: Option<&Expression>,
    ) -> Traced<()> {
        let mut turns = 0..=MAX_OPEN_TURNS;
        self.unroll(|this| {
            if turns.next().is_none() {
                return this.refuse("this loop has no short, fixed length; write a for loop with fixed bounds, and break out of it");
            }
            this.break_when(unless, false)?;
            this.turn(body)?;
            this.break_when(until, true).map(|()| true)
        })
    }

    fn numeric_for(&mut self, variable: Local, bounds: &[Expression], body: &Block) -> Traced<()> {
        let mut numbers = [1.0; 3];
        for (number, bound) in numbers.iter_mut().zip(bounds) {
            let bound = self.value(bound)?;
            let bound = self.number(bound)?;
            let Some(pinned) = self.pin(bound) else {
                return self.refuse("this loop's length differs among particles or with time; loop to a fixed bound, and break early");
            };
            *number = pinned;
        }
        let [mut next, end, step] = numbers;
        self.unroll(|this| {
            if !(if step > 0.0 { next <= end } else { end <= next }) {
                return Ok(false);
            }
            let value = Value::Number(this.b.constant(next));
            this.declare_all(&[variable], vec![value]);
            next += step;
            this.turn(body)
        })
    }

    fn generic_for(&mut self, variables: &[Local], values: &[Expression], body: &Block) -> Traced<()> {
        let (ordered, table) = match &self.list(values)?[..] {
            [Value::Iterator { ordered }, table] => (*ordered, table.clone()),
            [Value::Builtin(name), table] if &**name == "next" => (false, table.clone()),
            [Value::Outside(read)] if matches!(self.read(Route::Metatable(*read))?, Value::Nil) => {
                (false, Value::Outside(*read))
            }
            [table @ Value::Table(_)] => (false, table.clone()),
            _ => return self.refuse("it loops with an iterator; use ipairs, pairs or a numeric for"),
        };
        self.each_table(table, &mut |this, table| {
            let keys = if ordered { None } else { Some(this.keys_in_order(&table)?) };
            let mut keys: Box<dyn Iterator<Item = Key>> = match keys {
                Some(keys) => Box::new(keys.into_iter()),
                None => Box::new((1..).map(|index: u32| Key::number(index.into()))),
            };
            this.unroll(|this| {
                let Some(key) = keys.next() else { return Ok(false) };
                let item = this.raw_field(&table, &key)?;
                match &item {
                    Value::Nil => return Ok(!ordered),
                    item if item.may_be_nil() => {
                        return this.refuse("it loops over a table whose length differs among particles");
                    }
                    _ => {}
                }
                let key = this.key_value(&key);
                this.declare_all(variables, vec![key, item]);
                this.turn(body)
            })
        })
    }
}
