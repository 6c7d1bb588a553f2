//! Expressions, and what they show of the history that a script reads.

use full_moon::ast::{self, BinOp, UnOp};
use full_moon::tokenizer::{StringLiteralQuoteType, TokenReference, TokenType};

use super::{Lowering, MAX_DEPTH, line_of, name_of};
use crate::kernel::Binary;
use crate::syntax::{Expression, ExpressionKind as E, Operator, strings};

fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| value as f64);
    match text.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0b", digits)) => whole(digits, 2),
        _ => text.parse().ok(),
    }
}

impl Lowering {
    pub(super) fn variable(&mut self, variable: &ast::Var) -> Expression {
        match variable {
            ast::Var::Name(name) => self.name(name),
            ast::Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.unknown(),
        }
    }

    pub(super) fn unknown(&mut self) -> Expression {
        self.failed = true;
        Expression { line: 0, kind: E::Nil }
    }

    pub(super) fn field(&mut self, table: Expression, name: &TokenReference) -> Expression {
        let (line, name) = (line_of(name), name_of(name));
        self.tree.needs.previous |= &*name == "previous";
        Expression { line, kind: E::Index(Box::new([table, Expression { line, kind: E::Text(name) }])) }
    }

    pub(super) fn chain<'a>(
        &mut self,
        prefix: &ast::Prefix,
        suffixes: impl Iterator<Item = &'a ast::Suffix>,
    ) -> Expression {
        let mut value = match prefix {
            ast::Prefix::Name(name) => self.name(name),
            ast::Prefix::Expression(expression) => self.expression(expression),
            _ => self.unknown(),
        };
        let (mut after_from, depth) = (false, self.depth);
        for suffix in suffixes {
            self.depth += 1;
            self.failed |= self.depth > MAX_DEPTH;
            let (line, follows_from) = (value.line, std::mem::take(&mut after_from));
            self.tree.needs.every_start |=
                follows_from && !matches!(suffix, ast::Suffix::Index(ast::Index::Dot { .. }));
            value = match suffix {
                ast::Suffix::Index(ast::Index::Dot { name, .. }) => {
                    after_from = &*name_of(name) == "from";
                    self.tree.needs.starts.extend(follows_from.then(|| name_of(name).to_string()));
                    self.field(value, name)
                }
                ast::Suffix::Index(ast::Index::Brackets { expression, .. }) => {
                    Expression { line, kind: E::Index(Box::new([value, self.expression(expression)])) }
                }
                ast::Suffix::Call(ast::Call::AnonymousCall(args)) => {
                    Expression { line, kind: E::Call(Box::new(value), self.arguments(args)) }
                }
                ast::Suffix::Call(ast::Call::MethodCall(call)) => Expression {
                    line: line_of(call.name()),
                    kind: E::Method(Box::new(value), name_of(call.name()), self.arguments(call.args())),
                },
                ast::Suffix::TypeInstantiation(_) => value,
                _ => self.unknown(),
            };
            self.note_tables_passed(&value);
            self.doubt_arguments(&value);
        }
        self.tree.needs.every_start |= after_from;
        self.depth = depth;
        value
    }

    fn arguments(&mut self, arguments: &ast::FunctionArgs) -> Vec<Expression> {
        match arguments {
            ast::FunctionArgs::Parentheses { arguments, .. } => self.list(arguments),
            ast::FunctionArgs::String(token) => vec![self.text(token)],
            ast::FunctionArgs::TableConstructor(table) => vec![self.table(table)],
            _ => vec![self.unknown()],
        }
    }

    fn text(&mut self, token: &TokenReference) -> Expression {
        let TokenType::StringLiteral { literal, quote_type, .. } = token.token_type() else {
            return self.unknown();
        };
        let text = match quote_type {
            StringLiteralQuoteType::Brackets => Some(strings::long(literal).to_owned()),
            _ => strings::quoted(literal),
        };
        self.tree.needs.previous |= text.as_deref() == Some("previous");
        self.tree.needs.every_start |= text.as_deref() == Some("from");
        let not_text = E::Unsupported("it has a string that is not UTF-8; move the string out of the hook");
        let kind = text.map_or(not_text, |text| E::Text(text.into()));
        Expression { line: line_of(token), kind }
    }

    pub(super) fn expression(&mut self, expression: &ast::Expression) -> Expression {
        if self.failed {
            return self.unknown();
        }
        self.scoped(|this| this.nested_expression(expression))
    }

    fn nested_expression(&mut self, expression: &ast::Expression) -> Expression {
        use ast::Expression as Ast;
        let (line, kind) = match expression {
            Ast::Var(variable) => return self.variable(variable),
            Ast::FunctionCall(call) => return self.chain(call.prefix(), call.suffixes()),
            Ast::TableConstructor(table) => return self.table(table),
            Ast::String(token) => return self.text(token),
            Ast::Number(token) => (
                line_of(token),
                number(&name_of(token))
                    .map_or(E::Unsupported("it has a number in an unusual form"), E::Number),
            ),
            Ast::Symbol(token) => match &*name_of(token) {
                "nil" => (line_of(token), E::Nil),
                "..." => (line_of(token), E::Varargs),
                word => (line_of(token), E::Bool(word == "true")),
            },
            Ast::Function(function) => {
                let line = line_of(function.function_token());
                (line, E::Function(self.function(function.body(), line, false)))
            }
            Ast::Parentheses { expression, .. } | Ast::TypeAssertion { expression, .. } => {
                let inner = self.expression(expression);
                (inner.line, E::First(Box::new(inner)))
            }
            Ast::UnaryOperator { unop, expression } => {
                let operand = Box::new(self.expression(expression));
                match unop {
                    UnOp::Minus(token) => (line_of(token), E::Negate(operand)),
                    UnOp::Not(token) => (line_of(token), E::Not(operand)),
                    _ => (operand.line, E::Length(operand)),
                }
            }
            Ast::BinaryOperator { lhs, binop, rhs } => {
                let operands = Box::new([self.expression(lhs), self.expression(rhs)]);
                (
                    line_of(binop.token()),
                    operator(binop)
                        .map_or(E::Unsupported("it has an unknown operator"), |op| E::Binary(op, operands)),
                )
            }
            Ast::IfExpression(branch) => {
                let others = branch.else_if_expressions().into_iter().flatten();
                let others = others.map(|other| (other.binding(), other.condition(), other.expression()));
                let arms = [(branch.binding(), branch.condition(), branch.if_expression())]
                    .into_iter()
                    .chain(others);
                let arms = arms.map(|(binding, condition, value)| {
                    self.failed |= binding.is_some();
                    (self.expression(condition), self.expression(value))
                });
                let arms: Vec<_> = arms.collect();
                self.failed |= self.depth as usize + arms.len() > MAX_DEPTH as usize;
                return arms.into_iter().rfold(
                    self.expression(branch.else_expression()),
                    |otherwise, (condition, value)| Expression {
                        line: condition.line,
                        kind: E::If(Box::new([condition, value, otherwise])),
                    },
                );
            }
            Ast::InterpolatedString(text) => {
                (line_of(text.last_string()), E::Interpolated(self.list(text.expressions())))
            }
            _ => return self.unknown(),
        };
        Expression { line, kind }
    }
}

fn operator(op: &BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Plus(_) => Operator::Arithmetic(Binary::Add),
        BinOp::Minus(_) => Operator::Arithmetic(Binary::Subtract),
        BinOp::Star(_) => Operator::Arithmetic(Binary::Multiply),
        BinOp::Slash(_) => Operator::Arithmetic(Binary::Divide),
        BinOp::DoubleSlash(_) => Operator::Arithmetic(Binary::FloorDivide),
        BinOp::Percent(_) => Operator::Arithmetic(Binary::Modulo),
        BinOp::Caret(_) => Operator::Arithmetic(Binary::Power),
        BinOp::LessThan(_) => Operator::Less,
        BinOp::LessThanEqual(_) => Operator::LessOrEqual,
        BinOp::GreaterThan(_) => Operator::Greater,
        BinOp::GreaterThanEqual(_) => Operator::GreaterOrEqual,
        BinOp::TwoEqual(_) => Operator::Equal,
        BinOp::TildeEqual(_) => Operator::NotEqual,
        BinOp::TwoDots(_) => Operator::Concat,
        BinOp::And(_) => Operator::And,
        BinOp::Or(_) => Operator::Or,
        _ => return None,
    })
}
