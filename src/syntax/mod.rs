//! A script's syntax tree, cut down to what the compiler needs, with every local resolved.

mod directives;
mod history;
mod parser;
mod phrase;
mod strings;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use directives::blank_directives;
pub(crate) use history::HistoryReads;
use history::ParameterUses;
pub(crate) use parser::parse;
pub(crate) use phrase::{Item, Lexed, Phrase};
pub(crate) use text::{Edit, edited, text_of};

use crate::effect::Needs;
use crate::kernel::Binary;

/// A local variable, unique in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local(pub u32);

#[derive(Default)]
pub(crate) struct Tree {
    /// In the order that they end, which is how Luau numbers them.
    pub functions: Vec<Definition>,
    pub local_names: Vec<Arc<str>>,
    /// Each use of a global, with its line.
    pub globals: Vec<(Arc<str>, u32)>,
    /// Each with its line.
    pub lints: Vec<(u32, Lint)>,
    pub tables: Vec<TableKeys>,
    /// The names of the fields that it may set as it runs: assigned, written in a table that is not
    /// a declaration, or spelt as a string.
    pub fields_set: FxHashSet<Arc<str>>,
    /// The history that the file spells out anywhere.
    pub needs: Needs,
    pub parameter_uses: ParameterUses,
}

/// What may be a mistake, though it is good Lua.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Lint {
    /// A statement that only calls a global or its field, such as `force.drag`.
    BareCall(String),
    /// A table's field whose value is a global.
    GlobalField { field: Arc<str>, global: Arc<str> },
    /// A call of `rgb` with numbers that look like bytes.
    ByteColor([u8; 3]),
    /// The name given to `fx.on`.
    Event(Arc<str>),
    /// A call of a global or its field, which may take fewer arguments.
    Arguments { path: String, count: usize },
    /// A call of `math.random` with a bound that is not whole.
    FractionalBound,
    /// The same, with this parameter for a bound.
    ParameterBound(Arc<str>),
}

/// One table constructor.
#[derive(Default)]
pub(crate) struct TableKeys {
    pub line: u32,
    pub named: Vec<Written>,
    /// The tables in its list, under their numbers from 1.
    pub listed: Vec<Written>,
    /// The fields that are assigned later, and the lines of the calls that take it.
    pub assigned: Vec<Written>,
    pub passed_at: Vec<u32>,
}

/// Where a field gets its value.
pub(crate) struct Written {
    pub key: Arc<str>,
    pub line: u32,
    /// The value, if it is a plain number.
    pub number: Option<f64>,
    /// The value's place in [`Tree::tables`], if it is a table.
    pub constructor: Option<usize>,
}

impl TableKeys {
    /// Where `key` got the value that it has at `line`. If that is a `number`, any other is ruled out.
    pub fn field(&self, key: &str, line: u32, number: Option<f64>) -> Option<&Written> {
        let assigned = self.assigned.iter().filter(|field| field.line <= line);
        let mut all = self.named.iter().chain(&self.listed).chain(assigned);
        all.rfind(|field| &*field.key == key && (field.number.is_none() || field.number == number))
    }
}

pub(crate) struct Definition {
    /// The first and last lines on which Luau may say that it is defined.
    pub lines: (u32, u32),
    pub parameters: Vec<Local>,
    pub variadic: bool,
    /// The locals of enclosing functions that it uses.
    pub captures: Vec<Local>,
    /// If it is too large or too deep to keep, it returns an [`ExpressionKind::Unsupported`].
    pub body: Block,
}

pub(crate) type Block = Vec<Statement>;

pub(crate) struct Statement {
    pub line: u32,
    pub kind: StatementKind,
}

pub(crate) enum StatementKind {
    Local(Vec<Local>, Vec<Expression>),
    LocalFunction(Local, usize),
    Assign(Vec<Expression>, Vec<Expression>),
    Compound(Operator, Expression, Expression),
    Call(Expression),
    Do(Block),
    If(Vec<(Expression, Block)>, Block),
    While(Expression, Block),
    Repeat(Block, Expression),
    /// The variable, then the start, the end and perhaps the step.
    NumericFor(Local, Vec<Expression>, Block),
    GenericFor(Vec<Local>, Vec<Expression>, Block),
    Return(Vec<Expression>),
    Break,
    Continue,
}

pub(crate) struct Expression {
    pub line: u32,
    pub kind: ExpressionKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Arithmetic(Binary),
    Concat,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

pub(crate) enum ExpressionKind {
    Nil,
    Bool(bool),
    Number(f64),
    Text(Arc<str>),
    Varargs,
    Local(Local),
    Global(Arc<str>),
    Index(Box<[Expression; 2]>),
    Call(Box<Expression>, Vec<Expression>),
    Method(Box<Expression>, Arc<str>, Vec<Expression>),
    Function(usize),
    Table(Vec<(Option<Expression>, Expression)>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Length(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    /// The condition, then both results.
    If(Box<[Expression; 3]>),
    /// Parentheses or a type assertion, which cut several results to one.
    First(Box<Expression>),
    /// The expressions in a string between backticks.
    Interpolated(Vec<Expression>),
    /// Why it cannot be compiled.
    Unsupported(&'static str),
}
