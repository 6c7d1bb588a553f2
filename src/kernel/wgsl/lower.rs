//! Rewrites a program in the operations that a GPU has. Its inputs become [`Word`]s, and its resources
//! [`Source`]s.

use rustc_hash::FxHashMap;

use super::lookup::{self, View};
use super::precision::{deciding_uniforms, keeps_ids_exact};
use super::prelude::is_in_prelude;
use super::wide::{self, Halves};
use crate::kernel::program::Node;
use crate::kernel::{
    Access, Binary, Builder, ClosedLoop, Compare, Convert, Function, Gather, Op, Payload, Program, Query,
    Type, Unary, Var,
};
use crate::math::tables::Table;
use crate::particles::Column;

/// A uniform word of a shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word {
    /// It hides values from the driver's optimiser.
    Zero,
    /// A node of the prelude, as its type has it.
    Value(Var, Type),
    /// What an f32 leaves out of one.
    Rest(Var),
    /// The halves of its f64, the second straight after the first.
    Low(Var),
    High(Var),
    /// Where a source starts among the data, and the index of its last word.
    Start(usize),
    Last(usize),
}

/// Words that a shader fetches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Resource(usize),
    /// A resource, laid out for one use.
    Prepared(usize, Form),
    Table(Table),
    /// The objects that gathers could reach.
    Copy,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Elements,
    Neighbours,
    Answers(Query),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Its wide numbers are pairs of f32s, and it only fetches, gathers and stores.
    Pixel,
    Pass,
}

pub(super) struct Lowered {
    pub program: Program,
    pub words: Vec<Word>,
    pub sources: Vec<Source>,
    pub views: Vec<View>,
    /// Those that are loaded or stored.
    pub columns: Vec<Column>,
}

/// Operations once library functions are written out. A driver takes seconds over this many.
const MAX_OPERATIONS: usize = 40_000;
const MAX_UNIFORMS: usize = 2048;

/// Why a program cannot be a shader.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Unwritable {
    #[error("it does something that only the CPU can")]
    Operation,
    #[error("it is too large: the limit is {MAX_OPERATIONS} operations, and a call of noise takes hundreds")]
    TooLarge,
    #[error("it reads more than {MAX_UNIFORMS} numbers one by one; keep them in a list")]
    TooManyUniforms,
    #[error(
        "it rounds, or takes a remainder of, a function of an id that the GPU works out less exactly; use `random`, or only + - * / // and %"
    )]
    InexactId,
}

pub(super) struct Lowering<'a> {
    pub b: Builder,
    pub nodes: &'a [Node],
    /// What each node has become: one value, the halves of a `pixel`'s wide one, or a call's outputs.
    pub results: Vec<Vec<Var>>,
    purpose: Purpose,
    words: Vec<Word>,
    places: FxHashMap<Word, usize>,
    sources: Vec<Source>,
    views: Vec<View>,
}

pub(super) fn lower(program: &Program, purpose: Purpose) -> Result<Lowered, Unwritable> {
    let nodes = &program.nodes[..];
    let mut views = Vec::new();
    for view in nodes.iter().filter(|node| !is_in_prelude(node)).filter_map(|node| view_of(node, nodes)) {
        place_in(&mut views, view);
    }
    let (b, results, words, places, sources) = Default::default();
    let mut lowering = Lowering { b, nodes, results, purpose, words, places, sources, views };
    lowering.b.hidden_zero = Some(lowering.word(Word::Zero, Type::Bits));
    let deciding = match purpose {
        Purpose::Pixel => vec![false; nodes.len()],
        Purpose::Pass if keeps_ids_exact(nodes) => deciding_uniforms(nodes),
        Purpose::Pass => return Err(Unwritable::InexactId),
    };
    for (node, is_deciding) in nodes.iter().zip(deciding) {
        let results = if is_in_prelude(node) { Vec::new() } else { lowering.node(node, is_deciding)? };
        lowering.results.push(results);
        // Much of what is written is dropped as unused.
        if lowering.b.size() > 4 * MAX_OPERATIONS {
            return Err(Unwritable::TooLarge);
        }
    }
    for &(column, value) in &program.stores {
        let value = lowering.one(value);
        lowering.b.store(column, value, Var::ALWAYS);
    }
    let program = std::mem::take(&mut lowering.b).finish();
    for table in program.nodes.iter().filter_map(|node| table_of(node.op)) {
        lowering.source(Source::Table(table));
    }
    let Lowering { words, sources, views, .. } = lowering;
    let loaded = program
        .nodes
        .iter()
        .filter_map(|node| if let Op::Load(column) = node.op { Some(column) } else { None });
    let mut columns: Vec<Column> = loaded.chain(program.stored()).collect();
    columns.sort();
    columns.dedup();
    match program.operations() > MAX_OPERATIONS {
        true => Err(Unwritable::TooLarge),
        false if words.len() > MAX_UNIFORMS => Err(Unwritable::TooManyUniforms),
        false => Ok(Lowered { program, words, sources, views, columns }),
    }
}

fn view_of(node: &Node, nodes: &[Node]) -> Option<View> {
    let Op::Gather(Gather { access, .. }) = node.op else { return None };
    Some(View { access, key: Some(node.args[1]).filter(|key| is_in_prelude(&nodes[key.index()])) })
}

fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The type of each part of a lowered value.
fn part_type(ty: Type) -> Type {
    match ty {
        Type::Wide => Type::Real,
        Type::Handle => Type::Bits,
        ty => ty,
    }
}

impl Lowering<'_> {
    pub(super) fn word(&mut self, word: Word, ty: Type) -> Var {
        let place = *self.places.entry(word).or_insert_with(|| {
            self.words.push(word);
            self.words.len() - 1
        });
        self.b.input(place, ty)
    }

    fn source(&mut self, source: Source) -> usize {
        let place = place_in(&mut self.sources, source);
        self.word(Word::Start(place), Type::Bits);
        self.word(Word::Last(place), Type::Bits);
        place
    }

    fn parts(&mut self, var: Var) -> Vec<Var> {
        let node = &self.nodes[var.index()];
        let ty = part_type(node.ty);
        match (node.op, node.ty) {
            (_, Type::Real | Type::Wide) if self.purpose == Purpose::Pass && !is_in_prelude(node) => {
                let number = self.results[var.index()][0];
                if node.ty == Type::Wide { self.split(number).into() } else { vec![self.b.single(number)] }
            }
            _ if !is_in_prelude(node) => self.results[var.index()].clone(),
            (Op::Constant(bits), Type::Wide) => {
                wide::split(f64::from_bits(bits)).map(|half| self.b.constant(half.into())).into()
            }
            (Op::Constant(bits), _) => {
                let constant = self.b.typed_constant(f64::from_bits(bits), ty);
                vec![self.b.single(constant)]
            }
            (_, Type::Wide) => vec![self.word(Word::Value(var, ty), ty), self.word(Word::Rest(var), ty)],
            _ => vec![self.word(Word::Value(var, node.ty), ty)],
        }
    }

    pub(super) fn one(&mut self, var: Var) -> Var {
        self.parts(var)[0]
    }

    fn halves(&mut self, var: Var) -> Halves {
        let parts = self.parts(var);
        [parts[0], parts.get(1).copied().unwrap_or_else(|| self.b.constant(0.0))]
    }

    fn node(&mut self, node: &Node, is_deciding: bool) -> Result<Vec<Var>, Unwritable> {
        if self.purpose == Purpose::Pixel {
            return self.by_halves(node);
        } else if let Some(result) = self.exact_node(node, is_deciding) {
            return Ok(vec![result]);
        }
        let results = self.by_halves(node)?;
        Ok(if node.ty == Type::Wide { vec![self.joined(&results)] } else { results })
    }

    fn by_halves(&mut self, node: &Node) -> Result<Vec<Var>, Unwritable> {
        let is_wide = node.args.first().is_some_and(|arg| self.nodes[arg.index()].ty == Type::Wide);
        if let Some(results) = is_wide.then(|| self.wide_node(node)).flatten() {
            return Ok(results);
        }
        let mut results = match node.op {
            Op::Output(output) => self.output(node, output.into()),
            Op::Gather(_) => self.gather(node),
            Op::Select | Op::Carried | Op::Next | Op::Exit => self.by_parts(node),
            _ => {
                let args: Vec<Var> = node.args.iter().map(|&arg| self.one(arg)).collect();
                self.narrow_node(node, &args)?
            }
        };
        if node.ty == Type::Wide && results.len() == 1 {
            results.push(self.b.constant(0.0));
        }
        Ok(results)
    }

    /// `None` if the nearest f32s will do for its arguments.
    fn wide_node(&mut self, node: &Node) -> Option<Vec<Var>> {
        let [x, y] = [node.args[0], node.args[node.args.len() - 1]].map(|arg| self.halves(arg));
        Some(match node.op {
            Op::Unary(op) => wide::unary(&mut self.b, op, x)?.into(),
            Op::Binary(op) => wide::binary(&mut self.b, op, x, y)?.into(),
            Op::Compare(op) if x != y => vec![wide::compare(&mut self.b, op, x, y)],
            Op::Convert(Convert::Wrap) => vec![wide::wrap(&mut self.b, x)],
            _ => return None,
        })
    }

    /// An operation that treats each part of a value alike.
    fn by_parts(&mut self, node: &Node) -> Vec<Var> {
        let args: Vec<Vec<Var>> = node.args.iter().map(|&arg| self.parts(arg)).collect();
        let part = |at: usize| match node.op {
            Op::Select => self.b.select(args[0][0], args[1][at], args[2][at]),
            Op::Carried => self.b.carried(args[1][at], part_type(node.ty), false),
            Op::Exit => self.b.exit(ClosedLoop(args[0][0]), args[1][at]),
            _ => {
                self.b.carry(args[0][at], args[1][at]);
                Var::NEVER
            }
        };
        (0..args[1].len()).map(part).collect()
    }

    fn narrow_node(&mut self, node: &Node, args: &[Var]) -> Result<Vec<Var>, Unwritable> {
        let b = &mut self.b;
        Ok(vec![match node.op {
            Op::Load(column) => b.load(column),
            Op::Widen | Op::Unary(Unary::Single) => args[0],
            Op::Unary(Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round) => {
                let number = self.exact_quotient(node.args[0]).unwrap_or(args[0]);
                return Ok(self.expand(node.op, &[number]));
            }
            Op::Unary(_) | Op::Binary(_) | Op::Call(_) => return Ok(self.expand(node.op, args)),
            Op::Integer(op) => b.integer(op, args[0], args[1]),
            Op::Convert(op @ (Convert::Signed | Convert::Unsigned)) => {
                return Ok(wide::from_bits(b, op, args[0]).into());
            }
            Op::Convert(op) => b.convert(op, args[0]),
            Op::Join => return Ok(wide::join(b, args[0], args[1]).into()),
            // A driver may take it that nothing is NaN.
            Op::Compare(Compare::Equal) if args[0] == args[1] && b.type_of(args[0]) == Type::Real => {
                let is_nan = b.convert(Convert::IsNan, args[0]);
                b.not(is_nan)
            }
            Op::Compare(op) => b.compare(op, args[0], args[1]),
            Op::Same => b.compare(Compare::Equal, args[0], args[1]),
            Op::And => b.and(args[0], args[1]),
            Op::Or => b.or(args[0], args[1]),
            Op::Not => b.not(args[0]),
            Op::Fetch(resource) => {
                let source = self.source(Source::Resource(resource as usize));
                let word = self.b.fetch(source, args[0]);
                if node.ty == Type::Real { self.b.convert(Convert::FromBits, word) } else { word }
            }
            Op::Enter => {
                b.enter(args[0]);
                b.running()
            }
            Op::Repeat(repeat) => b.repeat(args[1], repeat).0,
            Op::Bailout(tag) => {
                b.bail_out(args, tag);
                Var::NEVER
            }
            _ if self.purpose == Purpose::Pass => return Ok(self.reaching_node(node.op, args)),
            _ => return Err(Unwritable::Operation),
        }])
    }

    /// An operation that hands something back, or that needs a resource laid out for it.
    fn reaching_node(&mut self, op: Op, args: &[Var]) -> Vec<Var> {
        let mut prepared = |resource: u32, form| self.source(Source::Prepared(resource as usize, form));
        match op {
            Op::Report(tag) | Op::Deposit(tag) => {
                // A word that rests only on the mask is then known.
                let words =
                    Vec::from_iter(args[1..].iter().map(|&word| self.b.assuming(word, args[0], true)));
                let hand_back = if op == Op::Report(tag) { Builder::report } else { Builder::deposit };
                hand_back(&mut self.b, args[0], tag, &words);
                vec![Var::NEVER]
            }
            Op::Query(resource, query) => {
                let source = prepared(resource, Form::Answers(query));
                self.b.query(source, query, args[0], &args[1..])
            }
            Op::NextNeighbour(points) => {
                let source = prepared(points, Form::Neighbours);
                self.b.next_neighbour(source, args[1], std::array::from_fn(|at| args[2 + at])).into()
            }
            Op::Element(list) => {
                let (source, b) = (prepared(list, Form::Elements), &mut self.b);
                let (zero, past_end, index) =
                    (b.constant(0.0), b.bits(u32::MAX), b.convert(Convert::ToSigned, args[0]));
                let is_inside = b.compare(Compare::LessOrEqual, zero, args[0]);
                let index = b.select(is_inside, index, past_end);
                let word = b.fetch(source, index);
                vec![b.convert(Convert::FromBits, word)]
            }
            _ => unreachable!("{op:?} is uniform, or has been lowered"),
        }
    }

    fn is_power_of_two(&self, divisor: Var) -> bool {
        self.b.as_constant(divisor).is_some_and(|divisor| divisor.is_normal() && divisor.to_bits() << 12 == 0)
    }

    /// The nearest f32, if the node is a division. A GPU may multiply by the inverse, which leaves 41 / 41 short of 1.
    fn exact_quotient(&mut self, var: Var) -> Option<Var> {
        let node = &self.nodes[var.index()];
        if node.op != Op::Binary(Binary::Divide) || is_in_prelude(node) {
            return None;
        }
        let ([x, y], zero) = ([0, 1].map(|at| self.one(node.args[at])), self.b.constant(0.0));
        if self.is_power_of_two(y) {
            return None;
        }
        wide::binary(&mut self.b, Binary::Divide, [x, zero], [y, zero]).map(|[nearest, _]| nearest)
    }

    /// Pairs are used only where rounding could step over a whole number, or would add up.
    fn expand(&mut self, op: Op, args: &[Var]) -> Vec<Var> {
        let needs_pairs = match op {
            Op::Binary(Binary::FloorDivide | Binary::Modulo | Binary::Remainder) => {
                !self.is_power_of_two(args[1])
            }
            op => op == Op::Call(Function::NthTerm),
        };
        if needs_pairs { self.b.expand(op, args) } else { self.b.expand_as::<false>(op, args) }
    }

    fn gather(&mut self, node: &Node) -> Vec<Var> {
        let view = view_of(node, self.nodes).expect("it is a gather");
        let (place, object) = (place_in(&mut self.views, view), self.one(node.args[0]));
        let key = view.key.is_none().then(|| {
            let [high, low] = self.halves(node.args[1]);
            match view.access {
                Access::Field => self.b.convert(Convert::FromSigned, high),
                Access::Decode(_) => self.b.unary(Unary::Trunc, high),
                // A key that is only nearly whole is none of a list's.
                _ => {
                    let (is_exact, none) = (self.b.equals(low, 0.0), self.b.constant(0.5));
                    self.b.select(is_exact, high, none)
                }
            }
        });
        let copy = self.source(Source::Copy);
        lookup::entry(&mut self.b, copy, (place, self.views.len()), object, key).into()
    }

    fn output(&mut self, node: &Node, output: usize) -> Vec<Var> {
        let all = &self.results[node.args[0].index()];
        let Op::Gather(Gather { payload, .. }) = self.nodes[node.args[0].index()].op else {
            return vec![all[output]];
        };
        if output == 0 || payload == Payload::Handle {
            return vec![all[output]];
        }
        let parts = match (node.ty, self.purpose) {
            (Type::Wide, Purpose::Pass) => 3,
            (Type::Wide, Purpose::Pixel) => 2,
            _ => 1,
        };
        let words = &all[output..][..parts];
        words.iter().map(|&word| self.b.convert(Convert::FromBits, word)).collect()
    }
}

/// The constant table that an operation looks in.
pub(super) fn table_of(op: Op) -> Option<Table> {
    match op {
        Op::Convert(Convert::Permutation) => Some(Table::Permutation),
        Op::Convert(Convert::CellGradients) => Some(Table::Cells),
        _ => None,
    }
}
