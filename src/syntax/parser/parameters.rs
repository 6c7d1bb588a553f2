//! Finds what functions do with their parameters, any of which may be a particle. The parser notes
//! what can stand anywhere in the file, and the bodies that it keeps are then searched.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::history::{HistoryReads, Parameter, ParameterUse, ParameterUses};
use crate::syntax::{Definition, Expression, ExpressionKind as E, Local, Statement, StatementKind as S};

#[derive(Clone, Copy)]
enum Subject {
    Parameter(Parameter),
    /// The particles that `each` visits.
    Visited,
}

#[derive(Clone, Copy)]
enum Callee {
    Written(usize),
    Local(Local),
}

/// A call that takes a subject as an argument.
struct Handover {
    subject: Subject,
    callee: Callee,
    position: usize,
}

#[derive(Default)]
pub(super) struct Search {
    parameters: FxHashMap<Local, Parameter>,
    /// The locals that start as functions. One that is never `assigned` stays so.
    functions: FxHashMap<Local, usize>,
    assigned: FxHashSet<Local>,
    handovers: Vec<Handover>,
    /// Whether the body being searched lacks some of what was written.
    is_incomplete: bool,
    found: ParameterUses,
}

fn text(expression: &Expression) -> Option<&str> {
    if let E::Text(text) = &expression.kind { Some(text) } else { None }
}

impl Search {
    pub fn note_function(&mut self, local: Local, function: usize) {
        self.functions.insert(local, function);
    }

    pub fn note_assigned(&mut self, local: Local) {
        self.assigned.insert(local);
    }

    pub fn note_each(&mut self, visit: &Expression) {
        self.hand_over(Subject::Visited, visit, 0);
    }

    /// `each` may be called under another name, or in a module that is not loaded yet.
    pub fn note_hidden_each(&mut self) {
        self.reads(Subject::Visited).any_member = true;
    }

    pub fn finish(mut self, functions: &[Definition]) -> ParameterUses {
        for (function, definition) in functions.iter().enumerate() {
            let numbered = definition.parameters.iter().zip(0..);
            self.parameters
                .extend(numbered.map(|(&local, position)| (local, Parameter { function, position })));
        }
        for definition in functions {
            self.block(&definition.body);
            if std::mem::take(&mut self.is_incomplete) {
                definition.parameters.iter().chain(&definition.captures).for_each(|local| self.lose(local));
            }
        }
        for Handover { subject, callee, position } in std::mem::take(&mut self.handovers) {
            let function = match callee {
                Callee::Written(function) => Some(function),
                Callee::Local(local) => {
                    self.functions.get(&local).copied().filter(|_| !self.assigned.contains(&local))
                }
            };
            let uses = self.uses_of(subject);
            match function.filter(|&function| {
                position < functions[function].parameters.len() || !functions[function].variadic
            }) {
                Some(function) => uses.passed_to.push(Parameter { function, position }),
                None => uses.reads.any_member = true,
            }
        }
        self.found
    }

    /// If `local` is a parameter, it goes where it cannot be followed.
    fn lose(&mut self, local: &Local) {
        if let Some(&parameter) = self.parameters.get(local) {
            self.reads(Subject::Parameter(parameter)).any_member = true;
        }
    }

    fn subject(&self, expression: &Expression) -> Option<Subject> {
        let E::Local(local) = &expression.kind else { return None };
        self.parameters.get(local).copied().map(Subject::Parameter)
    }

    fn uses_of(&mut self, subject: Subject) -> &mut ParameterUse {
        match subject {
            Subject::Parameter(parameter) => self.found.of_parameters.entry(parameter).or_default(),
            Subject::Visited => &mut self.found.of_visited,
        }
    }

    fn reads(&mut self, subject: Subject) -> &mut HistoryReads {
        &mut self.uses_of(subject).reads
    }

    fn hand_over(&mut self, subject: Subject, function: &Expression, position: usize) {
        match function.kind {
            E::Function(function) => {
                self.handovers.push(Handover { subject, callee: Callee::Written(function), position })
            }
            E::Local(local) => {
                self.handovers.push(Handover { subject, callee: Callee::Local(local), position })
            }
            _ => self.reads(subject).any_member = true,
        }
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            S::Local(_, values) => self.list(values),
            S::Assign(targets, values) => {
                targets.iter().for_each(|target| self.target(target));
                self.list(values);
            }
            S::Compound(_, target, value) => {
                self.target(target);
                self.list([target, value]);
            }
            S::Call(call) => self.expression(call),
            S::Do(body) => self.block(body),
            S::If(arms, otherwise) => {
                for (condition, body) in arms {
                    self.expression(condition);
                    self.block(body);
                }
                self.block(otherwise);
            }
            S::While(condition, body) | S::Repeat(body, condition) => {
                self.expression(condition);
                self.block(body);
            }
            S::NumericFor(_, values, body) | S::GenericFor(_, values, body) => {
                self.list(values);
                self.block(body);
            }
            S::Return(values) => self.list(values),
            S::LocalFunction(..) | S::Break | S::Continue => {}
        }
    }

    fn target(&mut self, target: &Expression) {
        match &target.kind {
            E::Local(_) => {}
            E::Index(parts) if self.subject(&parts[0]).is_some() => self.expression(&parts[1]),
            _ => self.expression(target),
        }
    }

    fn list<'a>(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expression) {
        match &expression.kind {
            E::Local(local) => self.lose(local),
            E::Index(parts) => self.index(&parts[0], &parts[1]),
            E::Call(function, arguments) => {
                self.expression(function);
                for (position, argument) in arguments.iter().enumerate() {
                    match self.subject(argument) {
                        Some(subject) => self.hand_over(subject, function, position),
                        None => self.expression(argument),
                    }
                }
            }
            E::Method(object, _, arguments) => {
                if self.subject(object).is_none() {
                    self.expression(object);
                }
                self.list(arguments);
            }
            E::Table(fields) => self.list(fields.iter().flat_map(|(key, value)| key.iter().chain([value]))),
            E::Negate(operand) | E::Not(operand) | E::Length(operand) | E::First(operand) => {
                self.expression(operand)
            }
            E::Binary(_, operands) => self.list(&**operands),
            E::If(parts) => self.list(&**parts),
            E::Interpolated(parts) => self.list(parts),
            E::Nil | E::Bool(_) | E::Number(_) | E::Text(_) | E::Varargs | E::Global(_) => {}
            E::Function(_) => {}
            E::Unsupported(_) => self.is_incomplete = true,
        }
    }

    fn index(&mut self, table: &Expression, key: &Expression) {
        self.expression(key);
        if let (E::Index(inner), Some(name)) = (&table.kind, text(key))
            && let (Some(subject), Some("from")) = (self.subject(&inner[0]), text(&inner[1]))
        {
            self.reads(subject).named.starts.insert(name.to_owned());
            return;
        }
        match (self.subject(table), text(key)) {
            (Some(subject), Some("previous")) => self.reads(subject).named.previous = true,
            (Some(subject), Some("from")) => self.reads(subject).any_start = true,
            (Some(subject), None) => self.reads(subject).any_member = true,
            (Some(_), Some(_)) => {}
            (None, _) => self.expression(table),
        }
    }
}
