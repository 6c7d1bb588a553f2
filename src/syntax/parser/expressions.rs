//! Expressions, and what they show of the history that a script reads.

use super::tokens::{Kind, Token};
use super::{Parser, fitted};
use crate::kernel::Binary;
use crate::syntax::{Expression, ExpressionKind as E, Operator};

/// An expression that is not kept is looked at only for lints, which concern small ones.
const MAX_BYTES_NOT_KEPT: usize = 1 << 16;
const MAX_LISTED_NOT_KEPT: usize = 256;
const UNARY_PRECEDENCE: u8 = 7;

pub(super) struct Infix {
    pub operator: Operator,
    precedence: u8,
}

pub(super) fn operator(symbol: &str) -> Option<Infix> {
    use Operator::Arithmetic;
    let (operator, precedence) = match symbol {
        "or" => (Operator::Or, 1),
        "and" => (Operator::And, 2),
        "<" => (Operator::Less, 3),
        "<=" => (Operator::LessOrEqual, 3),
        ">" => (Operator::Greater, 3),
        ">=" => (Operator::GreaterOrEqual, 3),
        "==" => (Operator::Equal, 3),
        "~=" => (Operator::NotEqual, 3),
        ".." => (Operator::Concat, 4),
        "+" => (Arithmetic(Binary::Add), 5),
        "-" => (Arithmetic(Binary::Subtract), 5),
        "*" => (Arithmetic(Binary::Multiply), 6),
        "/" => (Arithmetic(Binary::Divide), 6),
        "//" => (Arithmetic(Binary::FloorDivide), 6),
        "%" => (Arithmetic(Binary::Modulo), 6),
        "^" => (Arithmetic(Binary::Power), 8),
        _ => return None,
    };
    Some(Infix { operator, precedence })
}

pub(in crate::syntax) fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| value as f64);
    match text.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0b", digits)) => whole(digits, 2),
        _ => text.parse().ok(),
    }
}

/// The methods that look at particles. All but the first two are too common as the names of fields to count as those.
const QUERIES: [&str; 8] = ["near", "nearest", "get", "all", "sum", "mean", "min", "max"];

impl Parser<'_> {
    pub(super) fn list(&mut self) -> Vec<Expression> {
        let mut list = vec![self.expression()];
        while self.tokens.take(",") {
            let item = self.expression();
            list.extend((self.bodies.is_keeping() || list.len() < MAX_LISTED_NOT_KEPT).then_some(item));
        }
        fitted(list)
    }

    pub(super) fn expression(&mut self) -> Expression {
        self.operand(0)
    }

    /// Reads up to the first operator that binds no more tightly than `precedence`.
    fn operand(&mut self, precedence: u8) -> Expression {
        let before = self.bodies.read_bytes;
        let mut value = self.nested(|this| {
            let mut left = this.unary();
            while let Some(infix) =
                operator(this.tokens.current.text).filter(|next| next.precedence > precedence)
            {
                let Token { text, line, .. } = this.tokens.advance();
                this.bodies.deepen();
                let groups_to_the_right = matches!(text, ".." | "^");
                let right = this.operand(infix.precedence - u8::from(groups_to_the_right));
                left = this.node(line, E::Binary(infix.operator, Box::new([left, right])));
            }
            left
        });
        let is_large = self.bodies.read_bytes - before > MAX_BYTES_NOT_KEPT;
        if is_large && !self.bodies.is_keeping() && !matches!(value.kind, E::Table(_)) {
            value.kind = E::Nil;
        }
        value
    }

    fn unary(&mut self) -> Expression {
        if !matches!(self.tokens.current.text, "-" | "not" | "#") {
            return self.asserted();
        }
        let (token, operand) = (self.tokens.advance(), Box::new(self.operand(UNARY_PRECEDENCE)));
        match token.text {
            "-" => self.node(token.line, E::Negate(operand)),
            "not" => self.node(token.line, E::Not(operand)),
            _ => self.node(operand.line, E::Length(operand)),
        }
    }

    fn asserted(&mut self) -> Expression {
        let value = self.simple();
        if !self.tokens.take("::") {
            return value;
        }
        self.tokens.skip_type();
        self.bodies.deepen();
        self.node(value.line, E::First(Box::new(value)))
    }

    fn simple(&mut self) -> Expression {
        let line = self.tokens.current.line;
        self.tokens.skip_attributes();
        let Token { kind, text, .. } = self.tokens.current;
        let kind = match (kind, text) {
            (Kind::Name, _) | (_, "(") => return self.chain(),
            (Kind::Quoted | Kind::Long(_), _) => return self.text(),
            (Kind::InterpolationOpen | Kind::InterpolationEnd, _) => return self.interpolated(),
            (_, "{") => return self.table(),
            (_, "if") => return self.choice(),
            (_, "function") => {
                self.tokens.advance();
                let function = E::Function(self.function(line, false));
                return self.node(line, function);
            }
            (Kind::Number, _) => {
                number(text).map_or(E::Unsupported("it has a number in an unusual form"), E::Number)
            }
            (_, "true" | "false") => E::Bool(text == "true"),
            (_, "...") => E::Varargs,
            _ => {
                self.tokens.expect("nil");
                return self.node(line, E::Nil);
            }
        };
        self.tokens.advance();
        self.node(line, kind)
    }

    /// An `if` expression, from its `if` or `elseif`.
    fn choice(&mut self) -> Expression {
        self.tokens.advance();
        let condition = self.expression();
        self.tokens.expect("then");
        let value = self.expression();
        let otherwise = if self.tokens.at("elseif") {
            self.nested(Self::choice)
        } else {
            self.tokens.expect("else");
            self.expression()
        };
        self.node(condition.line, E::If(Box::new([condition, value, otherwise])))
    }

    fn text(&mut self) -> Expression {
        let token @ Token { line, .. } = self.tokens.advance();
        let Some(text) = token.string() else {
            let reason = "it has a string that is not UTF-8; move the string out of the hook";
            return self.node(line, E::Unsupported(reason));
        };
        // It may be used as a key.
        self.tree.needs.previous |= text == "previous";
        self.tree.needs.every_start |= text == "from";
        let name = self.intern(&text);
        self.tree.fields_set.insert(name);
        self.text_node(line, &text)
    }

    fn interpolated(&mut self) -> Expression {
        let (mut parts, mut piece) = (Vec::new(), self.tokens.advance());
        while piece.kind == Kind::InterpolationOpen {
            parts.push(self.expression());
            piece = self.tokens.advance();
        }
        self.node(piece.line, E::Interpolated(fitted(parts)))
    }

    /// A name or an expression in parentheses, and every index and call after it.
    pub(super) fn chain(&mut self) -> Expression {
        let mut value = if self.tokens.take("(") {
            let inner = self.expression();
            self.tokens.expect(")");
            self.node(inner.line, E::First(Box::new(inner)))
        } else {
            let name = self.tokens.name();
            self.variable(name)
        };
        loop {
            self.skip_type_arguments();
            let (Token { kind, text, .. }, line) = (self.tokens.current, value.line);
            if !matches!(text, "." | "[" | ":" | "(" | "{") && !matches!(kind, Kind::Quoted | Kind::Long(_)) {
                return value;
            }
            self.bodies.deepen();
            value = if self.tokens.take(".") {
                self.field(value)
            } else if self.tokens.take("[") {
                let key = self.expression();
                self.tokens.expect("]");
                self.node(line, E::Index(Box::new([value, key])))
            } else if self.tokens.take(":") {
                let name = self.tokens.name();
                self.skip_type_arguments();
                let (method, arguments) = (self.intern(name.text), self.arguments());
                self.note_tables_passed(name.line, &arguments);
                self.tree.needs.queries |= QUERIES.contains(&name.text);
                if let ("each", [visit, ..]) = (name.text, &arguments[..]) {
                    self.uses.note_each(visit);
                }
                self.node(name.line, E::Method(Box::new(value), method, arguments))
            } else {
                self.lints.note_callee(&value, &self.tokens);
                let arguments = self.arguments();
                self.note_tables_passed(line, &arguments);
                self.lints.note_call(&value, &arguments);
                self.node(line, E::Call(Box::new(value), arguments))
            };
        }
    }

    fn skip_type_arguments(&mut self) {
        while self.tokens.at("<") && self.tokens.next.text == "<" {
            self.tokens.skip_generics();
        }
    }

    /// Reads the name of a field of `table`.
    pub(super) fn field(&mut self, table: Expression) -> Expression {
        let Token { text, line, .. } = self.tokens.name();
        self.tree.needs.queries |= QUERIES[..2].contains(&text);
        self.tree.needs.previous |= text == "previous";
        match text {
            "from" if self.tokens.at(".") => {
                _ = self.tree.needs.starts.insert(self.tokens.next.text.to_owned())
            }
            "from" => self.tree.needs.every_start = true,
            _ => {}
        }
        let key = self.text_node(line, text);
        self.node(line, E::Index(Box::new([table, key])))
    }

    fn arguments(&mut self) -> Vec<Expression> {
        if self.tokens.at("{") {
            return vec![self.nested(Self::table)];
        }
        if matches!(self.tokens.current.kind, Kind::Quoted | Kind::Long(_)) {
            return vec![self.text()];
        }
        self.tokens.expect("(");
        let arguments = if self.tokens.at(")") { Vec::new() } else { self.list() };
        self.tokens.expect(")");
        arguments
    }
}
