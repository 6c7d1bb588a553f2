//! From `full_moon`'s tree to ours.

use std::sync::Arc;

use full_moon::LuaVersion;
use full_moon::ast::{self, BinOp, CompoundOp, UnOp};
use full_moon::node::Node;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenReference, TokenType};
use rustc_hash::FxHashMap;

use super::ExpressionKind as E;
use super::StatementKind as S;
use super::{Block, Definition, Expression, Local, Operator, Statement, TableKeys, Tree};
use crate::kernel::Binary;

/// Deeper trees are not kept, so that walking one fits any thread's stack.
const MAX_DEPTH: u32 = 120;
const BUILDS_STRING: &str = "it builds a string; keep text out of hooks that run for each particle";

/// Blanks `--!` comments and `@native`. They would raise Luau's optimisation level, at which a
/// closure's captured variables no longer match its source.
pub fn blank_directives(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    if text.contains("--!") || text.contains('@') {
        let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
        let mut at_sign = None;
        while let Some(LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = lexer.process_next() {
            let (start, end) = (token.start_position().bytes(), token.end_position().bytes());
            match (token.token_type(), at_sign.take()) {
                (TokenType::SingleLineComment { comment }, _) if comment.starts_with('!') => {
                    bytes[start + 2] = b' '
                }
                (TokenType::Symbol { symbol: Symbol::AtSign }, _) => at_sign = Some(start),
                (TokenType::Identifier { identifier }, Some(from)) if identifier.as_str() == "native" => {
                    bytes[from..end].fill(b' ')
                }
                (TokenType::Eof, _) => break,
                _ => {}
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Call it on a large stack, with text that Luau has accepted: that bounds the nesting.
pub fn parse(text: &str) -> Option<Tree> {
    let ast = full_moon::parse_fallible(text, LuaVersion::luau()).into_result().ok()?;
    let mut lowering = Lowering::default();
    lowering.block(ast.nodes());
    (!lowering.failed).then_some(lowering.tree)
}

#[derive(Default)]
struct Lowering {
    tree: Tree,
    /// The locals in scope under each name, innermost last, and all in order of declaration.
    visible: FxHashMap<Arc<str>, Vec<Local>>,
    declared: Vec<Local>,
    /// For each function being lowered: its first local, and its captures.
    open: Vec<(Local, Vec<Local>)>,
    depth: u32,
    failed: bool,
}

fn line_of(token: &TokenReference) -> u32 {
    token.token().start_position().line() as u32
}

fn name_of(token: &TokenReference) -> Arc<str> {
    token.token().to_string().into()
}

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
    fn declare(&mut self, name: Arc<str>) -> Local {
        let local = Local(self.tree.local_names.len() as u32);
        self.tree.local_names.push(name.clone());
        self.visible.entry(name).or_default().push(local);
        self.declared.push(local);
        local
    }

    fn declare_all<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>) -> Vec<Local> {
        names.into_iter().map(|name| self.declare(name_of(name))).collect()
    }

    fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.declared.len();
        self.depth += 1;
        self.failed |= self.depth > MAX_DEPTH;
        let result = lower(self);
        self.depth -= 1;
        for local in self.declared.drain(outer..) {
            self.visible.get_mut(&self.tree.local_names[local.0 as usize]).and_then(Vec::pop);
        }
        result
    }

    fn name(&mut self, token: &TokenReference) -> Expression {
        let name = name_of(token);
        let kind = match self.visible.get(&name).and_then(|locals| locals.last()) {
            Some(&local) => {
                for (first, captures) in &mut self.open {
                    if local.0 < first.0 && !captures.contains(&local) {
                        captures.push(local);
                    }
                }
                E::Local(local)
            }
            None => {
                self.tree.globals.push((name.clone(), line_of(token)));
                E::Global(name)
            }
        };
        Expression { line: line_of(token), kind }
    }

    fn block(&mut self, block: &ast::Block) -> Block {
        self.scoped(|this| this.statements(block))
    }

    fn statements(&mut self, block: &ast::Block) -> Block {
        let mut statements: Block = block.stmts().filter_map(|statement| self.statement(statement)).collect();
        statements.extend(block.last_stmt().map(|last| match last {
            ast::LastStmt::Return(values) => {
                Statement { line: line_of(values.token()), kind: S::Return(self.list(values.returns())) }
            }
            ast::LastStmt::Continue(token) => Statement { line: line_of(token), kind: S::Continue },
            _ => Statement { line: last.start_position().map_or(0, |at| at.line() as u32), kind: S::Break },
        }));
        statements
    }

    fn list<'a>(&mut self, expressions: impl IntoIterator<Item = &'a ast::Expression>) -> Vec<Expression> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Option<Statement> {
        use ast::Stmt;
        let (line, kind) = match statement {
            Stmt::LocalAssignment(local) => {
                let values = self.list(local.expressions());
                (line_of(local.local_token()), S::Local(self.declare_all(local.names()), values))
            }
            Stmt::ConstAssignment(local) => {
                let values = self.list(local.expressions());
                (values.first()?.line, S::Local(self.declare_all(local.names()), values))
            }
            Stmt::LocalFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::FunctionDeclaration(declaration) => {
                let (line, name) = (line_of(declaration.function_token()), declaration.name());
                let mut parts = name.names().iter().chain(name.method_name());
                let first = self.name(parts.next()?);
                let target = parts.fold(first, |table, key| self.field(table, key));
                let function = self.function(declaration.body(), line, name.method_name().is_some());
                (line, S::Assign(vec![target], vec![Expression { line, kind: E::Function(function) }]))
            }
            Stmt::Assignment(assignment) => {
                let targets = assignment.variables().iter().map(|variable| self.variable(variable)).collect();
                (line_of(assignment.equal_token()), S::Assign(targets, self.list(assignment.expressions())))
            }
            Stmt::CompoundAssignment(assignment) => {
                let (target, value) = (self.variable(assignment.lhs()), self.expression(assignment.rhs()));
                let line = target.line;
                let op = match assignment.compound_operator() {
                    CompoundOp::PlusEqual(_) => Binary::Add,
                    CompoundOp::MinusEqual(_) => Binary::Subtract,
                    CompoundOp::StarEqual(_) => Binary::Multiply,
                    CompoundOp::SlashEqual(_) => Binary::Divide,
                    CompoundOp::DoubleSlashEqual(_) => Binary::FloorDivide,
                    CompoundOp::PercentEqual(_) => Binary::Modulo,
                    CompoundOp::CaretEqual(_) => Binary::Power,
                    _ => {
                        return Some(Statement {
                            line,
                            kind: S::Call(Expression { line, kind: E::Unsupported(BUILDS_STRING) }),
                        });
                    }
                };
                (line, S::Compound(op, target, value))
            }
            Stmt::FunctionCall(call) => {
                let call = self.chain(call.prefix(), call.suffixes());
                (call.line, S::Call(call))
            }
            Stmt::Do(block) => (line_of(block.do_token()), S::Do(self.block(block.block()))),
            Stmt::If(branch) => {
                let others = branch
                    .else_if()
                    .into_iter()
                    .flatten()
                    .map(|other| (other.binding(), other.condition(), other.block()));
                let arms = [(branch.binding(), branch.condition(), branch.block())].into_iter().chain(others);
                let arms = arms.map(|(binding, condition, block)| {
                    self.failed |= binding.is_some();
                    (self.expression(condition), self.block(block))
                });
                let arms = arms.collect();
                (
                    line_of(branch.if_token()),
                    S::If(arms, branch.else_block().map(|block| self.block(block)).unwrap_or_default()),
                )
            }
            Stmt::While(each) => (
                line_of(each.while_token()),
                S::While(self.expression(each.condition()), self.block(each.block())),
            ),
            Stmt::Repeat(each) => (
                line_of(each.repeat_token()),
                self.scoped(|this| S::Repeat(this.statements(each.block()), this.expression(each.until()))),
            ),
            Stmt::NumericFor(each) => {
                let bounds = self.list([each.start(), each.end()].into_iter().chain(each.step()));
                let name = name_of(each.index_variable());
                (
                    line_of(each.for_token()),
                    self.scoped(|this| {
                        S::NumericFor(this.declare(name), bounds, this.statements(each.block()))
                    }),
                )
            }
            Stmt::GenericFor(each) => {
                let values = self.list(each.expressions());
                let kind = self.scoped(|this| {
                    S::GenericFor(this.declare_all(each.names()), values, this.statements(each.block()))
                });
                (line_of(each.for_token()), kind)
            }
            Stmt::TypeDeclaration(_)
            | Stmt::ExportedTypeDeclaration(_)
            | Stmt::TypeFunction(_)
            | Stmt::ExportedTypeFunction(_) => return None,
            _ => {
                self.failed = true;
                return None;
            }
        };
        Some(Statement { line, kind })
    }

    fn local_function(&mut self, name: &TokenReference, body: &ast::FunctionBody) -> (u32, S) {
        let (line, local) = (line_of(name), self.declare(name_of(name)));
        (line, S::LocalFunction(local, self.function(body, line, false)))
    }

    fn function(&mut self, body: &ast::FunctionBody, line: u32, is_method: bool) -> usize {
        self.open.push((Local(self.tree.local_names.len() as u32), Vec::new()));
        let names = body.parameters().iter().filter_map(|parameter| match parameter {
            ast::Parameter::Name(name) => Some(name_of(name)),
            _ => None,
        });
        let (parameters, block) = self.scoped(|this| {
            let parameters: Vec<Local> = is_method
                .then(|| "self".into())
                .into_iter()
                .chain(names)
                .map(|name| this.declare(name))
                .collect();
            (parameters, this.statements(body.block()))
        });
        self.tree.functions.push(Definition {
            lines: (line, line_of(body.parameters_parentheses().tokens().0)),
            variadic: parameters.len() < body.parameters().len() + usize::from(is_method),
            parameters,
            captures: self.open.pop().map(|open| open.1).unwrap_or_default(),
            body: block,
        });
        self.tree.functions.len() - 1
    }

    fn variable(&mut self, variable: &ast::Var) -> Expression {
        match variable {
            ast::Var::Name(name) => self.name(name),
            ast::Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.unknown(),
        }
    }

    fn unknown(&mut self) -> Expression {
        self.failed = true;
        Expression { line: 0, kind: E::Nil }
    }

    fn field(&mut self, table: Expression, name: &TokenReference) -> Expression {
        let (line, name) = (line_of(name), name_of(name));
        self.tree.needs.previous |= &*name == "previous";
        Expression { line, kind: E::Index(Box::new([table, Expression { line, kind: E::Text(name) }])) }
    }

    fn chain<'a>(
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
        let kind = match token.token_type() {
            TokenType::StringLiteral { literal, .. } if !literal.contains(['\\', '\n']) => {
                self.tree.needs.previous |= literal.as_str() == "previous";
                self.tree.needs.every_start |= literal.as_str() == "from";
                E::Text(literal.as_str().into())
            }
            _ => E::Unsupported(
                "it has a string with an escape or a line break; move the string out of the hook",
            ),
        };
        Expression { line: line_of(token), kind }
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Expression {
        let line = line_of(table.braces().tokens().0);
        let mut keys = Vec::new();
        let fields = table.fields().iter().map(|field| match field {
            ast::Field::NameKey { key, value, .. } => {
                keys.push((name_of(key), line_of(key)));
                (Some(Expression { line: line_of(key), kind: E::Text(name_of(key)) }), self.expression(value))
            }
            ast::Field::ExpressionKey { key, value, .. } => {
                let key = self.expression(key);
                if let E::Text(name) = &key.kind {
                    keys.push((name.clone(), key.line));
                }
                (Some(key), self.expression(value))
            }
            ast::Field::NoKey(value) => (None, self.expression(value)),
            _ => (None, self.unknown()),
        });
        let kind = E::Table(fields.collect());
        if !keys.is_empty() {
            self.tree.tables.push(TableKeys { line, keys });
        }
        Expression { line, kind }
    }

    fn expression(&mut self, expression: &ast::Expression) -> Expression {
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
                    operator(binop).map_or(E::Unsupported(BUILDS_STRING), |op| E::Binary(op, operands)),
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
                self.list(text.expressions());
                (line_of(text.last_string()), E::Unsupported(BUILDS_STRING))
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
        BinOp::And(_) => Operator::And,
        BinOp::Or(_) => Operator::Or,
        _ => return None,
    })
}
