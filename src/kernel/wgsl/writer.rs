//! Spells a lowered program in WGSL.

use std::fmt::Write;

use super::lower::{Lowered, Source, Word, table_of};
use crate::kernel::program::Node;
use crate::kernel::{Binary, Compare, Convert, Integer, Op, Query, Type, Unary, Var};

/// The turns of all its loops that one particle or pixel may take. Mesa's software driver ends loops in
/// silence after 65,535 turns, which up to 16 of them share.
pub(crate) const MAX_TURNS: usize = 4000;
/// A turn counts once more for each so many operations in it, which bounds the time as well.
const OPERATIONS_IN_A_TURN: usize = 1000;

/// Mesa's software driver takes twice as long to build a `pixel` for each outermost loop in a row. A loop of one turn,
/// around one in so many, starts the row anew.
const LOOPS_IN_A_ROW: usize = 8;

/// The primitives that WGSL spells at length, or defines otherwise.
const PRIMITIVES: &str = "
var<private> gave_up: u32;
var<private> overran: bool;
var<private> turns: u32;
fn is_nan(x: f32) -> bool { return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u; }
fn round_away(x: f32) -> f32 { return select(trunc(x), trunc(x) + sign(x), abs(x - trunc(x)) >= 0.5); }
fn to_signed(x: f32) -> u32 { return select(select(bitcast<u32>(i32(x)), 0x7fffffffu, x >= 2147483648.0), 0u, is_nan(x)); }
";

struct Writer<'a> {
    lowered: &'a Lowered,
    nodes: &'a [Node],
    text: String,
    /// The reports and deposits so far, each of which calls the `hand_back` with its number.
    sites: usize,
    declarations: String,
    /// For each loop that is open, whether it is within one of one turn.
    open_loops: Vec<bool>,
    outermost_loops: usize,
}

pub(super) fn write(lowered: &Lowered) -> String {
    let nodes = &lowered.program.nodes[..];
    let mut writer = Writer {
        lowered,
        nodes,
        text: String::new(),
        sites: 0,
        declarations: String::new(),
        open_loops: Vec::new(),
        outermost_loops: 0,
    };
    (0..).map(Var).zip(nodes).for_each(|(var, node)| writer.node(var, node));
    for &(column, value) in &lowered.program.stores {
        writer.store(lowered.columns.partition_point(|&other| other < column), value);
    }
    format!(
        "{PRIMITIVES}{}\nconst SLOTS = {};\nfn run(slots: ptr<function, array<u32, SLOTS>>) -> u32 {{\n\
        gave_up = 0u;\nturns = 0u;\n{}return gave_up;\n}}\n",
        writer.declarations,
        lowered.columns.len().max(1),
        writer.text
    )
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Mask => "bool",
        Type::Bits => "u32",
        Type::Wide => "vec2u",
        _ => "f32",
    }
}

fn from_word(ty: Type, word: &str) -> String {
    match ty {
        Type::Mask => format!("{word} != 0u"),
        Type::Bits => word.to_owned(),
        _ => format!("bitcast<f32>({word})"),
    }
}

macro_rules! line {
    ($writer:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        let _ = writeln!($writer.text, "{line}");
    }};
}

impl Writer<'_> {
    fn word(&self, word: Word) -> String {
        format!("uniform_word({}u)", self.lowered.words.iter().position(|&other| other == word).unwrap_or(0))
    }

    fn fetch(&self, source: usize, index: &str) -> String {
        format!(
            "data_word({} + min({index}, {}))",
            self.word(Word::Start(source)),
            self.word(Word::Last(source))
        )
    }

    fn as_word(&self, value: Var) -> String {
        format!(
            "{}(v{})",
            if self.nodes[value.index()].ty == Type::Mask { "u32" } else { "bitcast<u32>" },
            value.0
        )
    }

    /// With zeros after them, up to `length`.
    fn as_words(&self, values: &[Var], length: usize) -> String {
        let words =
            (0..length).map(|at| values.get(at).map_or("0u".to_owned(), |&value| self.as_word(value)));
        format!("array<u32, {length}>({})", Vec::from_iter(words).join(", "))
    }

    fn store(&mut self, slot: usize, value: Var) {
        line!(self, "(*slots)[{slot}] = {};", self.as_word(value));
    }

    fn users(&self, op: Op, of: Var) -> Vec<(u32, Var)> {
        let later = (0..).zip(self.nodes).skip(of.index());
        later
            .filter(|(_, node)| node.op == op && node.args[0] == of)
            .map(|(at, node)| (at, node.args[1]))
            .collect()
    }

    fn give_up(&self, tag: u32) -> String {
        format!("gave_up = select(gave_up, {}u, gave_up == 0u);", tag + 1)
    }

    fn node(&mut self, var: Var, node: &Node) {
        match node.op {
            Op::Enter => self.open_loop(var, node.args[0]),
            Op::Repeat(_) => self.close_loop(var, node),
            Op::Next => {}
            Op::Bailout(tag) => {
                let masks: Vec<String> = node.args.iter().map(|mask| format!("v{}", mask.0)).collect();
                line!(self, "if {} {{ {} }}", masks.join(" & "), self.give_up(tag));
            }
            Op::Report(_) | Op::Deposit(_) => {
                let words = self.as_words(&node.args[1..], node.args.len() - 1);
                line!(self, "if v{} {{ hand_back{}({words}); }}", node.args[0].0, self.sites);
                self.sites += 1;
            }
            Op::Query(source, query) => {
                let [start, last] = [Word::Start, Word::Last].map(|word| self.word(word(source as usize)));
                let (mask, question) = (node.args[0].0, self.as_words(&node.args[1..], Query::MAX_WORDS));
                line!(
                    self,
                    "var v{0} = Words();\nif v{mask} {{ v{0} = query_{query:?}({start}, {last}, {question}); }}",
                    var.0
                );
            }
            Op::NextNeighbour(source) => {
                let (start, probe) = (
                    self.word(Word::Start(source as usize)),
                    self.as_words(&node.args[2..], Query::MAX_WORDS),
                );
                let (search, cursor) = (format!("search{}", var.0), node.args[1].0);
                let _ = writeln!(self.declarations, "var<private> {search}: Search;");
                line!(self, "if v{cursor} == 0u {{ {search} = begin_search({start}, {source}u, {probe}); }}");
                line!(self, "let v{} = array(next_found(&{search}), 1u);", var.0);
            }
            _ => line!(self, "let v{}: {} = {};", var.0, type_name(node.ty), self.expression(var, node)),
        }
    }

    fn open_loop(&mut self, enter: Var, mask: Var) {
        let later = (0..).map(Var).zip(self.nodes).skip(enter.index());
        let mut ends = later.filter_map(|(at, node)| match node.op {
            Op::Repeat(repeat) if node.args[0] == enter => Some((at, repeat.tag)),
            _ => None,
        });
        let (repeat, tag) = ends.next().expect("every loop is closed");
        for (carried, first) in self.users(Op::Carried, enter) {
            line!(self, "var kept{carried} = v{};", first.0);
        }
        for (exit, value) in self.users(Op::Exit, repeat) {
            line!(self, "var kept{exit}: {};", type_name(self.nodes[value.index()].ty));
        }
        let depth = self.nodes[enter.index()].depth;
        let size =
            self.nodes[enter.index()..repeat.index()].iter().filter(|node| node.depth == depth).count();
        self.outermost_loops += usize::from(self.open_loops.is_empty());
        let is_wrapped = self.open_loops.is_empty() && self.outermost_loops.is_multiple_of(LOOPS_IN_A_ROW);
        self.open_loops.push(is_wrapped);
        if is_wrapped {
            line!(self, "loop {{");
        }
        line!(self, "if v{} {{ loop {{", mask.0);
        line!(self, "turns += {}u;", 1 + size / OPERATIONS_IN_A_TURN);
        // A loop takes one turn more than its body does, to find that it has ended.
        line!(
            self,
            "if turns > {}u {{ overran |= gave_up == 0u; {} break; }}",
            MAX_TURNS + 1,
            self.give_up(tag)
        );
        line!(self, "let v{} = true;", enter.0);
    }

    fn close_loop(&mut self, repeat: Var, node: &Node) {
        let carried = self.users(Op::Carried, node.args[0]).into_iter();
        let nexts =
            carried.flat_map(|(at, _)| self.users(Op::Next, Var(at)).pop().map(|(_, next)| (at, next)));
        for (kept, value) in nexts.chain(self.users(Op::Exit, repeat)).collect::<Vec<_>>() {
            line!(self, "kept{kept} = v{};", value.0);
        }
        line!(self, "if !v{} {{ break; }}\n}} }}", node.args[1].0);
        if self.open_loops.pop() == Some(true) {
            line!(self, "if {} == 0u {{ break; }}\n}}", self.word(Word::Zero));
        }
    }

    fn constant(&self, value: f64, ty: Type) -> String {
        match ty {
            Type::Mask => (value != 0.0).to_string(),
            Type::Bits => format!("{}u", value as u32),
            Type::Wide => format!("vec2u({}u, {}u)", value.to_bits() as u32, value.to_bits() >> 32),
            _ if (value as f32).is_normal() || value.to_bits() == 0 => format!("{:e}f", value as f32),
            // WGSL has no literal for an infinity or a NaN, and refuses a constant that is one.
            _ => format!("bitcast<f32>({}u ^ {})", (value as f32).to_bits(), self.word(Word::Zero)),
        }
    }

    /// A driver takes `x * 0` and `x - x` for 0 even if `x` is NaN, unless it cannot see what they are.
    fn operand(&self, node: &Node, at: usize) -> String {
        let Some(arg) = node.args.get(at) else { return String::new() };
        let would_be_folded = match node.op {
            Op::Binary(Binary::Add | Binary::Multiply) => self.nodes[arg.index()].op == Op::Constant(0),
            Op::Binary(Binary::Subtract | Binary::Divide) => at == 1 && *arg == node.args[0],
            _ => false,
        };
        match would_be_folded {
            true => format!("bitcast<f32>(bitcast<u32>(v{}) ^ {})", arg.0, self.word(Word::Zero)),
            false => format!("v{}", arg.0),
        }
    }

    /// An operation with a function in `wide.wgsl`.
    fn wide_expression(&self, node: &Node) -> Option<String> {
        let is_wide = node.ty == Type::Wide
            || node.args.first().is_some_and(|arg| self.nodes[arg.index()].ty == Type::Wide);
        let name = match node.op {
            _ if !is_wide => return None,
            Op::Input(at) => return Some(format!("vec2u(uniform_word({at}u), uniform_word({}u))", at + 1)),
            Op::Widen => "of".to_owned(),
            Op::Join => "join".to_owned(),
            Op::Unary(Unary::Single) => "narrow".to_owned(),
            Op::Compare(Compare::LessOrEqual) => "at_most".to_owned(),
            Op::Unary(op) => format!("{op:?}"),
            Op::Binary(op) => format!("{op:?}"),
            Op::Compare(op) => format!("{op:?}"),
            Op::Convert(op) => format!("{op:?}"),
            _ => return None,
        };
        let args = Vec::from_iter(node.args.iter().map(|arg| format!("v{}", arg.0)));
        Some(format!("wide_{}({})", name.to_lowercase(), args.join(", ")))
    }

    fn expression(&self, var: Var, node: &Node) -> String {
        if let Some(wide) = self.wide_expression(node) {
            return wide;
        }
        let [a, b, c] = [0, 1, 2].map(|at| self.operand(node, at));
        let (infix, call) = (|sign: &str| format!("{a} {sign} {b}"), |name: &str| format!("{name}({a})"));
        match node.op {
            Op::Constant(bits) => self.constant(f64::from_bits(bits), node.ty),
            Op::Input(at) => from_word(node.ty, &format!("uniform_word({at}u)")),
            Op::Load(column) => from_word(
                node.ty,
                &format!("(*slots)[{}]", self.lowered.columns.partition_point(|&other| other < column)),
            ),
            Op::Fetch(source) => from_word(node.ty, &self.fetch(source as usize, &a)),
            op if let Some(table) = table_of(op) => {
                let source = self.lowered.sources.iter().position(|&source| source == Source::Table(table));
                self.fetch(source.unwrap_or(0), &format!("{a} & {}u", table.length() - 1))
            }
            Op::Output(output) => from_word(node.ty, &format!("{a}[{output}]")),
            Op::Carried | Op::Exit => format!("kept{}", var.0),
            Op::Unary(Unary::Single) => a,
            Op::Unary(Unary::Negate) => call("-"),
            Op::Unary(Unary::Abs) => call("abs"),
            Op::Unary(Unary::Floor) => call("floor"),
            Op::Unary(Unary::Ceil) => call("ceil"),
            Op::Unary(Unary::Trunc) => call("trunc"),
            Op::Unary(Unary::Round) => call("round_away"),
            Op::Unary(Unary::Sqrt) => call("sqrt"),
            Op::Binary(Binary::Add) | Op::Integer(Integer::Add) => infix("+"),
            Op::Binary(Binary::Subtract) | Op::Integer(Integer::Subtract) => infix("-"),
            Op::Binary(Binary::Multiply) | Op::Integer(Integer::Multiply) => infix("*"),
            Op::Binary(Binary::Divide) => infix("/"),
            Op::Binary(Binary::Min) => format!("select({a}, {b}, {b} < {a})"),
            Op::Binary(Binary::Max) => format!("select({a}, {b}, {b} > {a})"),
            Op::And | Op::Integer(Integer::And) => infix("&"),
            Op::Or | Op::Integer(Integer::Or) => infix("|"),
            Op::Integer(Integer::Xor) => infix("^"),
            Op::Integer(Integer::ShiftLeft) => format!("{a} << ({b} & 31u)"),
            Op::Integer(Integer::ShiftRight) => format!("{a} >> ({b} & 31u)"),
            Op::Integer(Integer::ShiftRightSigned) => {
                format!("bitcast<u32>(bitcast<i32>({a}) >> ({b} & 31u))")
            }
            Op::Convert(Convert::ToBits) => call("bitcast<u32>"),
            Op::Convert(Convert::FromBits) => call("bitcast<f32>"),
            Op::Convert(Convert::ToSigned) => call("to_signed"),
            Op::Convert(Convert::FromSigned) => format!("f32(bitcast<i32>({a}))"),
            Op::Convert(Convert::LeadingZeros) => call("countLeadingZeros"),
            Op::Convert(Convert::IsNan) => call("is_nan"),
            Op::Compare(Compare::Less) => infix("<"),
            Op::Compare(Compare::LessOrEqual) => infix("<="),
            Op::Compare(Compare::Equal) => infix("=="),
            Op::Select => format!("select({c}, {b}, {a})"),
            Op::Not => call("!"),
            op => unreachable!("lowering leaves no {op:?}"),
        }
    }
}
