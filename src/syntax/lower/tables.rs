//! Table constructors, and where their fields are written, for errors that name the line.

use std::sync::Arc;

use full_moon::ast;

use super::{Lowering, line_of, name_of};
use crate::syntax::{Expression, ExpressionKind as E, TableKeys, Written};

impl Written {
    fn new(key: Arc<str>, line: u32, value: &Expression, constructor: Option<usize>) -> Self {
        let number = match &value.kind {
            E::Number(number) => Some(*number),
            E::Negate(inner) if let E::Number(number) = inner.kind => Some(-number),
            _ => None,
        };
        Written { key, line, number, constructor }
    }
}

impl Lowering {
    pub(super) fn table(&mut self, table: &ast::TableConstructor) -> Expression {
        let line = line_of(table.braces().tokens().0);
        let (mut named, mut listed, mut number) = (Vec::new(), Vec::new(), 0);
        let fields = table.fields().iter().map(|field| {
            let (key, value) = match field {
                ast::Field::NameKey { key, value, .. } => (
                    Some(Expression { line: line_of(key), kind: E::Text(name_of(key)) }),
                    self.expression(value),
                ),
                ast::Field::ExpressionKey { key, value, .. } => {
                    (Some(self.expression(key)), self.expression(value))
                }
                ast::Field::NoKey(value) => (None, self.expression(value)),
                _ => (None, self.unknown()),
            };
            let constructor = self.constructor_of(&value);
            self.doubt_field(key.as_ref(), &value);
            number += usize::from(key.is_none());
            match &key {
                Some(Expression { line, kind: E::Text(key) }) => {
                    named.push(Written::new(key.clone(), *line, &value, constructor));
                }
                None if constructor.is_some() => {
                    listed.push(Written::new(number.to_string().into(), value.line, &value, constructor));
                }
                _ => {}
            }
            (key, value)
        });
        let kind = E::Table(fields.collect());
        self.tree.tables.push(TableKeys { line, named, listed, ..TableKeys::default() });
        Expression { line, kind }
    }

    /// The constructor behind the expression that was lowered last, if it is one or names one.
    pub(super) fn constructor_of(&self, last: &Expression) -> Option<usize> {
        match &last.kind {
            E::Table(_) => self.tree.tables.len().checked_sub(1),
            _ => self.constructor_named(last),
        }
    }

    /// The same for a local, or for a field of one.
    fn constructor_named(&self, expression: &Expression) -> Option<usize> {
        match &expression.kind {
            E::Local(local) => self.constructors.get(local).copied(),
            E::Index(parts) if let E::Text(key) = &parts[1].kind => {
                let table = &self.tree.tables[self.constructor_named(&parts[0])?];
                // Looking through every assignment would make a long generated file quadratic.
                let mut recent = table.named.iter().chain(&table.assigned).rev().take(64);
                recent.find(|field| field.key == *key)?.constructor
            }
            _ => None,
        }
    }

    pub(super) fn note_assignment(&mut self, target: &Expression, value: &Expression) {
        let constructor = self.constructor_of(value);
        match (&target.kind, constructor) {
            (E::Local(local), Some(table)) => _ = self.constructors.insert(*local, table),
            (E::Local(local), None) => _ = self.constructors.remove(local),
            (E::Index(parts), _)
                if let (Some(table), E::Text(key)) = (self.constructor_named(&parts[0]), &parts[1].kind) =>
            {
                let written = Written::new(key.clone(), target.line, value, constructor);
                self.tree.tables[table].assigned.push(written);
            }
            _ => {}
        }
    }

    pub(super) fn note_tables_passed(&mut self, call: &Expression) {
        let (E::Call(_, arguments) | E::Method(_, _, arguments)) = &call.kind else { return };
        let Some((last, others)) = arguments.split_last() else { return };
        let named = others.iter().filter_map(|argument| self.constructor_named(argument));
        for table in named.chain(self.constructor_of(last)).collect::<Vec<_>>() {
            self.tree.tables[table].passed_at.push(call.line);
        }
    }
}
