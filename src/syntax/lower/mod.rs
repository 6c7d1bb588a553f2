//! From `full_moon`'s tree to ours.

mod doubts;
mod expressions;
mod parameters;
mod tables;

use std::sync::Arc;

use full_moon::LuaVersion;
use full_moon::ast::{self, CompoundOp};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ExpressionKind as E;
use super::StatementKind as S;
use super::{Block, Definition, Expression, Local, Operator, Statement, Tree};
use crate::kernel::Binary;

/// Deeper trees are not kept, so that walking one fits any thread's stack.
const MAX_DEPTH: u32 = 120;

/// Call it on a large stack, with text that Luau has accepted: that bounds the nesting.
pub fn parse(text: &str) -> Option<Tree> {
    let ast = full_moon::parse_fallible(text, LuaVersion::luau()).into_result().ok()?;
    let mut lowering = Lowering::default();
    let top_level = lowering.block(ast.nodes());
    lowering.tree.parameter_uses = parameters::find_uses(&top_level, &lowering.tree.functions);
    lowering.drop_doubts_of_assigned_globals();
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
    /// For each local that starts as a table, its constructor.
    constructors: FxHashMap<Local, usize>,
    assigned_globals: FxHashSet<String>,
    depth: u32,
    failed: bool,
}

fn line_of(token: &TokenReference) -> u32 {
    token.token().start_position().line() as u32
}

fn name_of(token: &TokenReference) -> Arc<str> {
    token.token().to_string().into()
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
                let locals = self.declare_all(local.names());
                if let ([local], [value]) = (&locals[..], &values[..]) {
                    self.constructors.extend(self.constructor_of(value).map(|at| (*local, at)));
                }
                (line_of(local.local_token()), S::Local(locals, values))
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
                    CompoundOp::PlusEqual(_) => Operator::Arithmetic(Binary::Add),
                    CompoundOp::MinusEqual(_) => Operator::Arithmetic(Binary::Subtract),
                    CompoundOp::StarEqual(_) => Operator::Arithmetic(Binary::Multiply),
                    CompoundOp::SlashEqual(_) => Operator::Arithmetic(Binary::Divide),
                    CompoundOp::DoubleSlashEqual(_) => Operator::Arithmetic(Binary::FloorDivide),
                    CompoundOp::PercentEqual(_) => Operator::Arithmetic(Binary::Modulo),
                    CompoundOp::CaretEqual(_) => Operator::Arithmetic(Binary::Power),
                    _ => Operator::Concat,
                };
                (line, S::Compound(op, target, value))
            }
            Stmt::FunctionCall(call) => {
                let call = self.chain(call.prefix(), call.suffixes());
                self.doubt_statement(&call);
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
        if let S::Assign(targets, values) = &kind {
            self.note_globals_assigned(targets);
            if let ([target], [value]) = (&targets[..], &values[..]) {
                self.note_assignment(target, value);
            }
        }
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
}
