//! Table constructors, and where their fields are written, for errors that name the line.

use std::sync::Arc;

use full_moon::ast;

use super::{Lowering, line_of, name_of};
use crate::script::syntax::{Expression, ExpressionKind as E, TableKeys, Written};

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
            number += usize::from(key.is_none());
            match &key {
                Some(Expression { line, kind: E::Text(key) }) => {
                    named.push(Written { key: key.clone(), line: *line, constructor });
                }
                None if constructor.is_some() => {
                    listed.push(Written {
                        key: Arc::from(number.to_string()),
                        line: value.line,
                        constructor,
                    });
                }
                _ => {}
            }
            (key, value)
        });
        let kind = E::Table(fields.collect());
        self.tree.tables.push(TableKeys { line, named, listed, ..TableKeys::default() });
        Expression { line, kind }
    }

    /// The constructor behind the expression that was lowered last, if it is one or a local made by one.
    pub(super) fn constructor_of(&self, last: &Expression) -> Option<usize> {
        match &last.kind {
            E::Table(_) => self.tree.tables.len().checked_sub(1),
            _ => self.constructor_of_local(last),
        }
    }

    fn constructor_of_local(&self, expression: &Expression) -> Option<usize> {
        let E::Local(local) = &expression.kind else { return None };
        self.constructors.get(local).copied()
    }

    pub(super) fn note_field_assigned(&mut self, target: &Expression, value: &Expression) {
        if let E::Index(parts) = &target.kind
            && let (Some(table), E::Text(key)) = (self.constructor_of_local(&parts[0]), &parts[1].kind)
        {
            let constructor = self.constructor_of(value);
            self.tree.tables[table].assigned.push(Written {
                key: key.clone(),
                line: target.line,
                constructor,
            });
        }
    }

    pub(super) fn note_tables_passed(&mut self, call: &Expression) {
        let (E::Call(_, arguments) | E::Method(_, _, arguments)) = &call.kind else { return };
        for argument in arguments {
            if let Some(table) = self.constructor_of_local(argument) {
                self.tree.tables[table].passed_at.push(call.line);
            }
        }
    }
}
