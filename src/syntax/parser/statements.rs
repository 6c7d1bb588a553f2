//! Blocks and statements.

use super::expressions::operator;
use super::tokens::{Kind, Token};
use super::{Parser, fitted};
use crate::syntax::{Block, Expression, ExpressionKind as E, Operator, Statement, StatementKind as S};

/// The operator of a compound assignment such as `+=`.
fn compound_operator(token: Token) -> Option<Operator> {
    let operator = operator(token.text.strip_suffix('=')?)?.operator;
    matches!(operator, Operator::Arithmetic(_) | Operator::Concat).then_some(operator)
}

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Block {
        self.scoped(Self::statements)
    }

    fn block_to_end(&mut self) -> Block {
        let block = self.block();
        self.tokens.expect("end");
        block
    }

    fn is_at_end_of_block(&self) -> bool {
        matches!(self.tokens.current.text, "" | "end" | "else" | "elseif" | "until")
    }

    pub(super) fn statements(&mut self) -> Block {
        let mut block = Block::new();
        while !self.is_at_end_of_block() {
            let statement = self.statement();
            self.tokens.take(";");
            self.bodies.count::<Statement>();
            block.extend(statement.filter(|_| self.bodies.is_keeping()));
        }
        fitted(block)
    }

    /// Luau's newer keywords are names wherever a name makes sense.
    fn is_at_keyword(&self) -> bool {
        let (Token { kind, text, .. }, next) = (self.tokens.current, self.tokens.next);
        let goes_on = matches!(next.text, "." | "[" | ":" | "(" | "{" | "<" | "=" | ",")
            || matches!(next.kind, Kind::Quoted | Kind::Long(_))
            || compound_operator(next).is_some();
        match text {
            "continue" | "const" | "type" | "export" => !goes_on,
            _ => kind == Kind::Symbol && text != "(",
        }
    }

    /// `None` for one that only declares a type.
    fn statement(&mut self) -> Option<Statement> {
        let line = self.tokens.current.line;
        self.tokens.skip_attributes();
        if !self.is_at_keyword() {
            return Some(self.call_or_assignment());
        }
        let kind = match self.tokens.advance().text {
            "local" | "const" if self.tokens.take("function") => {
                let name = self.tokens.name().text;
                let (local, function) = (self.declare(name), self.function(line, false));
                self.uses.note_function(local, function);
                S::LocalFunction(local, function)
            }
            "local" | "const" => self.local(),
            "function" => self.function_statement(line),
            "do" => S::Do(self.block_to_end()),
            "if" => self.branches(),
            "while" => {
                let condition = self.expression();
                self.tokens.expect("do");
                S::While(condition, self.block_to_end())
            }
            "repeat" => self.scoped(|this| {
                let body = this.statements();
                this.tokens.expect("until");
                S::Repeat(body, this.expression())
            }),
            "for" => self.for_loop(),
            "return" if self.is_at_end_of_block() || self.tokens.at(";") => S::Return(Vec::new()),
            "return" => S::Return(self.list()),
            "break" => S::Break,
            "continue" => S::Continue,
            "export" => return self.statement(),
            "type" => {
                self.skip_type_declaration();
                return None;
            }
            _ => {
                self.tokens.fail();
                return None;
            }
        };
        Some(Statement { line, kind })
    }

    fn skip_type_declaration(&mut self) {
        let is_function = self.tokens.take("function");
        self.tokens.name();
        if is_function {
            return self.skip_type_function();
        }
        self.tokens.skip_generics();
        self.tokens.expect("=");
        self.tokens.skip_type();
    }

    fn bindings(&mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        while names.is_empty() || self.tokens.take(",") {
            names.push(self.tokens.name().text);
            self.tokens.skip_annotation();
        }
        names
    }

    fn local(&mut self) -> S {
        let names = self.bindings();
        let values = if self.tokens.take("=") { self.list() } else { Vec::new() };
        let locals = self.declare_all(&names);
        if let ([local], [value]) = (&locals[..], &values[..]) {
            self.constructors.extend(self.constructor_of(value).map(|at| (*local, at)));
        }
        for (local, value) in locals.iter().zip(&values) {
            if let E::Function(function) = value.kind {
                self.uses.note_function(*local, function);
            }
        }
        self.lints.note_locals(&locals, &values);
        S::Local(locals, values)
    }

    fn function_statement(&mut self, line: u32) -> S {
        let (target, is_method) = self.nested(|this| {
            let first = this.tokens.name();
            let (mut target, mut is_method) = (this.variable(first), false);
            while this.tokens.at(".") || this.tokens.at(":") {
                is_method = this.tokens.advance().text == ":";
                this.bodies.deepen();
                target = this.field(target);
            }
            (target, is_method)
        });
        let function = E::Function(self.function(line, is_method));
        let value = self.node(line, function);
        self.assignment(vec![target], vec![value])
    }

    fn branches(&mut self) -> S {
        let mut arms = Vec::new();
        while arms.is_empty() || self.tokens.take("elseif") {
            let condition = self.expression();
            self.tokens.expect("then");
            arms.push((condition, self.block()));
        }
        let otherwise = if self.tokens.take("else") { self.block() } else { Block::new() };
        self.tokens.expect("end");
        S::If(fitted(arms), otherwise)
    }

    fn for_loop(&mut self) -> S {
        let names = self.bindings();
        let is_numeric = self.tokens.advance().text == "=";
        let values = self.list();
        self.tokens.expect("do");
        let (locals, body) = self.scoped(|this| (this.declare_all(&names), this.statements()));
        self.tokens.expect("end");
        if is_numeric { S::NumericFor(locals[0], values, body) } else { S::GenericFor(locals, values, body) }
    }

    fn call_or_assignment(&mut self) -> Statement {
        let first = self.nested(Self::chain);
        let line = first.line;
        if matches!(first.kind, E::Call(..) | E::Method(..)) {
            self.lints.note_statement(&first);
            return Statement { line, kind: S::Call(first) };
        }
        if let Some(operator) = compound_operator(self.tokens.current) {
            self.tokens.advance();
            self.note_target(&first);
            return Statement { line, kind: S::Compound(operator, first, self.expression()) };
        }
        let mut targets = vec![first];
        while self.tokens.take(",") {
            targets.push(self.nested(Self::chain));
        }
        let (line, values) = (self.tokens.expect("="), self.list());
        Statement { line, kind: self.assignment(fitted(targets), values) }
    }

    fn assignment(&mut self, targets: Vec<Expression>, values: Vec<Expression>) -> S {
        targets.iter().for_each(|target| self.note_target(target));
        if let ([target], [value]) = (&targets[..], &values[..]) {
            self.note_assignment(target, value);
        }
        S::Assign(targets, values)
    }

    fn note_target(&mut self, target: &Expression) {
        self.lints.note_target(target);
        match &target.kind {
            E::Local(local) => self.uses.note_assigned(*local),
            E::Index(parts) if let E::Text(field) = &parts[1].kind => {
                _ = self.tree.fields_set.insert(field.clone())
            }
            _ => {}
        }
    }
}
