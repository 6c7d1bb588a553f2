//! Statements, and calls of Lua functions.

use std::rc::Rc;

use super::tracer::{CallFrame, Left, Storage, Traced, Tracer};
use super::value::{Captured, Cell, Closure, Value};
use crate::kernel::Var;
use crate::syntax::{Block, Expression, ExpressionKind, Local, StatementKind};

/// What an assignment writes to, with its table and key worked out.
enum Target<'e> {
    Name(&'e Expression),
    Field(Value, Value),
}

impl Tracer<'_> {
    pub fn call_closure(&mut self, closure: Rc<Closure>, mut args: Vec<Value>) -> Traced<Vec<Value>> {
        let source = closure.source.clone();
        let Some(definition) = source.syntax().map(|tree| &tree.functions[closure.definition]) else {
            return self.refuse("its source is lost");
        };
        let varargs = args.split_off(definition.parameters.len().min(args.len()));
        let (locals, caller) = (closure.captured.iter().copied().collect(), self.active);
        self.frames.push(CallFrame { closure, locals, varargs, results: Vec::new(), left: Left::NONE });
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

    /// Has the running particles leave, in the way whose mask `how` picks.
    pub fn leave(&mut self, how: impl Fn(&mut Left) -> &mut Var) {
        let left = *how(&mut self.frame().left);
        *how(&mut self.frame().left) = self.b.or(left, self.active);
        self.active = Var::NEVER;
    }

    fn return_values(&mut self, values: Vec<Value>) {
        let active = self.active;
        if active != Var::NEVER {
            self.frame().results.push((active, values));
            self.leave(|left| &mut left.returned);
        }
    }

    pub fn new_cell(&mut self, value: Value) -> usize {
        let value = self.or_nil(value);
        self.cells.push(Cell { born: self.active, value });
        self.cells.len() - 1
    }

    pub fn declare_all(&mut self, locals: &[Local], values: Vec<Value>) {
        for (&local, value) in locals.iter().zip(values.into_iter().chain(std::iter::repeat(Value::Nil))) {
            let cell = Captured::Cell(self.new_cell(value));
            self.frame().locals.insert(local, cell);
        }
    }

    pub fn block(&mut self, block: &Block) -> Traced<()> {
        for statement in block {
            if self.active == Var::NEVER {
                break;
            }
            self.at(statement, statement.line, |this| this.statement(&statement.kind))?;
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
                self.cells[cell].value = self.make_closure(*definition);
                Ok(())
            }
            StatementKind::Assign(targets, values) => self.assign_all(targets, values),
            StatementKind::Compound(op, target, value) => {
                let target = self.target(target)?;
                let old = match &target {
                    Target::Name(variable) => self.value(variable)?,
                    Target::Field(table, key) => {
                        self.undisturbed(|this| this.index(table.clone(), key.clone()))?
                    }
                };
                let new = self.undisturbed(|this| {
                    let change = this.value(value)?;
                    this.operate(*op, old, change)
                })?;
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
                let breaks = matches!(statement, StatementKind::Break);
                self.leave(|left| if breaks { &mut left.broke } else { &mut left.continued });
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
            _ => Ok(Target::Name(target)),
        }
    }

    fn cell_of(&mut self, variable: &Expression) -> Option<usize> {
        let ExpressionKind::Local(local) = &variable.kind else { return None };
        if let Captured::Cell(cell) = self.frame().locals.get(local)? { Some(*cell) } else { None }
    }

    fn assign_all(&mut self, targets: &[Expression], values: &[Expression]) -> Traced<()> {
        if let ([target], [value]) = (targets, values) {
            let target = self.undisturbed(|this| this.target(target))?;
            let value = match target {
                Target::Name(_) => self.value(value)?,
                Target::Field(..) => self.undisturbed(|this| this.value(value))?,
            };
            return self.assign(target, value);
        }
        let cells: Vec<Option<usize>> = targets.iter().map(|target| self.cell_of(target)).collect();
        if cells.iter().enumerate().any(|(at, cell)| cell.is_some() && cells[..at].contains(cell)) {
            return self.refuse("it sets one variable twice in one statement");
        }
        let outer = self.half_assigned.len();
        let assigned = self.assign_several(targets, &cells, values);
        self.half_assigned.truncate(outer);
        assigned
    }

    /// Luau may set each local as soon as its value is known, which only a function can notice.
    fn assign_several(
        &mut self,
        targets: &[Expression],
        cells: &[Option<usize>],
        values: &[Expression],
    ) -> Traced<()> {
        let mut results = Vec::new();
        let targets = self.undisturbed(|this| {
            let targets = targets.iter().map(|target| this.target(target)).collect::<Traced<Vec<_>>>()?;
            for (at, value) in values.iter().enumerate() {
                let is_last = at + 1 == values.len();
                results.extend(if is_last { this.values(value)? } else { vec![this.value(value)?] });
                let set = cells.iter().skip(at).take(if is_last { usize::MAX } else { 1 });
                this.half_assigned.extend(set.flatten().map(|&cell| (cell, this.frames.len())));
            }
            Ok(targets)
        })?;
        for (target, value) in
            targets.into_iter().zip(results.into_iter().chain(std::iter::repeat(Value::Nil)))
        {
            let value = self.or_nil(value);
            match target {
                Target::Name(_) => self.assign(target, value)?,
                Target::Field(..) => self.undisturbed(|this| this.assign(target, value))?,
            }
        }
        Ok(())
    }

    pub fn local_name(&mut self, local: Local) -> std::sync::Arc<str> {
        self.frame()
            .closure
            .source
            .syntax()
            .map(|tree| tree.local_names[local.0 as usize].clone())
            .unwrap_or_default()
    }

    fn assign(&mut self, target: Target<'_>, value: Value) -> Traced<()> {
        let variable = match target {
            Target::Field(table, key) => return self.assign_field(table, key, value),
            Target::Name(variable) => variable,
        };
        if let Some(cell) = self.cell_of(variable) {
            self.oldest_assigned = self.oldest_assigned.min(cell);
            self.write(&Storage::Cell(cell), value);
            return Ok(());
        }
        let reason = match &variable.kind {
            ExpressionKind::Global(name) => {
                format!(
                    "it sets the global '{name}', which all particles share; make it a local, or an attribute"
                )
            }
            ExpressionKind::Local(local) => format!(
                "it sets '{}', which all particles share; declare it inside the hook, or make it an attribute",
                self.local_name(*local)
            ),
            _ => "it sets something that the compiler cannot follow".to_owned(),
        };
        self.refuse(reason)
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
}
