//! Table constructors, and where their fields are written, for errors that name the line.

use std::sync::Arc;

use super::tokens::Kind;
use super::{Parser, fitted};
use crate::syntax::{Expression, ExpressionKind as E, TableKeys, Written};

/// Past so many tables in one list, or in all lists, they are taken for data. A fault in one of
/// those is placed at the field that holds the list, or at the call.
const MAX_IN_ONE_LIST: usize = 10_000;
const MAX_IN_ALL_LISTS: usize = 100_000;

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

impl Parser<'_> {
    pub(super) fn table(&mut self) -> Expression {
        let is_declaration = self.lints.take_declaration();
        let line = self.tokens.expect("{");
        let (mut fields, mut keys, mut number) = (Vec::new(), TableKeys { line, ..TableKeys::default() }, 0);
        while !self.tokens.take("}") && !self.tokens.has_ended() {
            let key = self.key();
            let value = match &key {
                Some(key) => self.keyed_value(key, &mut keys, is_declaration),
                None => {
                    number += 1;
                    self.listed_value(number, &mut keys)
                }
            };
            fields.extend(self.bodies.is_keeping().then_some((key, value)));
            let _ = self.tokens.take(",") || self.tokens.take(";");
        }
        if !self.is_in_bulk_data {
            self.tree.tables.push(TableKeys {
                named: fitted(keys.named),
                listed: fitted(keys.listed),
                ..keys
            });
        }
        self.node(line, E::Table(fitted(fields)))
    }

    fn key(&mut self) -> Option<Expression> {
        let key = if self.tokens.take("[") {
            let key = self.expression();
            self.tokens.expect("]");
            key
        } else if self.tokens.current.kind == Kind::Name && self.tokens.next.text == "=" {
            let name = self.tokens.advance();
            self.text_node(name.line, name.text)
        } else {
            self.bodies.count::<Option<Expression>>();
            return None;
        };
        self.tokens.expect("=");
        Some(key)
    }

    fn keyed_value(&mut self, key: &Expression, keys: &mut TableKeys, is_declaration: bool) -> Expression {
        let E::Text(name) = &key.kind else { return self.expression() };
        if !is_declaration {
            self.tree.fields_set.insert(name.clone());
        }
        self.lints.note_key(name, &self.tokens);
        let value = self.expression();
        self.lints.note_field(name, &value);
        keys.named.push(Written::new(name.clone(), key.line, &value, self.constructor_of(&value)));
        value
    }

    fn listed_value(&mut self, number: usize, keys: &mut TableKeys) -> Expression {
        let is_past_limit = number > MAX_IN_ONE_LIST || self.listed_tables > MAX_IN_ALL_LISTS;
        let outer = self.is_in_bulk_data;
        self.is_in_bulk_data |= is_past_limit;
        let value = self.expression();
        if let Some(constructor) = self.constructor_of(&value) {
            let number = self.intern(&number.to_string());
            keys.listed.push(Written::new(number, value.line, &value, Some(constructor)));
            self.listed_tables += 1;
        }
        self.is_in_bulk_data = outer;
        value
    }

    /// The constructor behind the expression that was read last, if it is one or names one.
    pub(super) fn constructor_of(&self, last: &Expression) -> Option<usize> {
        match &last.kind {
            _ if self.is_in_bulk_data => None,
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

    pub(super) fn note_tables_passed(&mut self, line: u32, arguments: &[Expression]) {
        let Some((last, others)) = arguments.split_last() else { return };
        let named = others.iter().filter_map(|argument| self.constructor_named(argument));
        for table in named.chain(self.constructor_of(last)).collect::<Vec<_>>() {
            self.tree.tables[table].passed_at.push(line);
        }
    }
}
