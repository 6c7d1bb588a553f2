//! Writes a run of the tape's instructions as a graph. Only the results that outlast the run are stored.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::graph::{Float, Graph, Half, Op as Vector, Part, Test, Value};
use super::values::{Double, Flag, HALVES, Real, Word, trace, with_graph, write};
use crate::kernel::function::Expansion;
use crate::kernel::tape::{Action, Fused, Tape, nonzero_or_scaled, tangent_step};
use crate::kernel::{Binary, Convert, Op, Type, Unary};
use crate::math::elementary::{floor_divide, modulo};
use crate::math::number::{Bits, Mask, Number, Wide};
use crate::math::tables::Table;
use crate::math::{leg, perlin};

/// For one instruction.
const TYPICAL_OPERATIONS: usize = 10;

/// Whether machine code can do it. The rest call the C library, read Lua's tables, search, or keep a batch's books.
pub(super) fn is_covered(action: Action) -> bool {
    match action {
        Action::Plain(Op::Call(_), _) => true,
        Action::Plain(op, ty) => primitive(op, ty).is_some(),
        Action::Formula(_) | Action::Fused(_) | Action::Copy | Action::CopyDouble | Action::Branch { .. } => {
            true
        }
        _ => false,
    }
}

/// `streams` says which of the tape's columns differ among particles. `sources` gains each resource that is fetched from.
pub(super) fn lower(tape: &Tape, run: Range<usize>, streams: &[bool], sources: &mut Vec<u32>) -> Graph {
    trace(Graph::with_capacity(TYPICAL_OPERATIONS * run.len()), || {
        let mut lowering = Lowering { tape, streams, sources, end: run.end, held: FxHashMap::default() };
        let mut guard_ends = Vec::new();
        for at in run {
            guard_ends.extend(lowering.instruction(at));
            while guard_ends.pop_if(|end| *end == at).is_some() {
                with_graph(Graph::close_guard);
            }
        }
    })
}

/// A value of any type. Only a double one has two different registers.
#[derive(Clone, Copy)]
struct Held([Value; 2]);

macro_rules! held {
    ($($view:ident: $ty:ident),*) => {$(
        impl Held {
            fn $view(self) -> $ty {
                $ty(self.0[0])
            }
        }

        impl From<$ty> for Held {
            fn from(value: $ty) -> Held {
                Held([value.0; 2])
            }
        }
    )*};
}

held!(real: Real, word: Word, flag: Flag);

impl Held {
    fn double(self) -> Double {
        Double(self.0)
    }
}

impl From<Double> for Held {
    fn from(value: Double) -> Held {
        Held(value.0)
    }
}

struct Lowering<'a> {
    tape: &'a Tape,
    streams: &'a [bool],
    sources: &'a mut Vec<u32>,
    end: usize,
    /// What the run has put in each place so far.
    held: FxHashMap<u32, Held>,
}

impl Lowering<'_> {
    /// For a branch, gives the last instruction that it may pass over.
    fn instruction(&mut self, at: usize) -> Option<usize> {
        let instruction = self.tape.instructions[at];
        let operands = instruction.first as usize..(instruction.first + instruction.count) as usize;
        let first_result =
            operands.start + operands.clone().take_while(|&at| self.tape.uses[at].is_read).count();
        let args: Vec<Held> = (operands.start..first_result).map(|operand| self.read(operand)).collect();
        let reals: Vec<Real> = args.iter().map(|arg| arg.real()).collect();
        let mut numbers = Vec::new();
        let single = match instruction.action {
            Action::Branch { taken_where, length } => {
                with_graph(|graph| graph.open_guard(args[0].flag().0, taken_where, false));
                return Some(at + length as usize);
            }
            Action::Formula(formula) => {
                formula.define(Expansion { args: &reals, results: &mut numbers });
                None
            }
            Action::Plain(Op::Call(function), _) => {
                function.define(Expansion { args: &reals, results: &mut numbers });
                None
            }
            Action::Fused(fused) => lower_fused(fused, &reals, &mut numbers),
            Action::Plain(op, ty) => {
                let write = primitive(op, ty).expect("a run has only what is covered");
                Some(write(std::array::from_fn(|at| args[at.min(args.len() - 1)]), self.sources))
            }
            _ => Some(args[0]),
        };
        for (operand, result) in
            (first_result..).zip(single.into_iter().chain(numbers.into_iter().map(Held::from)))
        {
            self.keep(operand, result);
        }
        None
    }

    fn read(&self, operand: usize) -> Held {
        let (place, ty) = (self.tape.operands[operand], self.tape.uses[operand].ty);
        if let Some(&held) = self.held.get(&place) {
            return held;
        }
        let streams =
            self.streams.get(place as usize).copied().unwrap_or_else(|| self.tape.is_register(place));
        let load = |stride, half| write(Vector::Load(Part { place, stride, half }), &[]);
        let held = match self.tape.constant(place) {
            Some(value) if ty.is_double() => Double::constant(value).into(),
            Some(value) => Word::from(ty.to_word(value)).into(),
            // The copy is made once, and is nearer to hand than the operand.
            None if !streams => Word(write(Vector::Copy, &[load(0, Half::Low)])).into(),
            None if ty.is_double() => Held(HALVES.map(|half| load(2, half))),
            None => Word(load(1, Half::Low)).into(),
        };
        if ty == Type::Mask { Flag(write(Vector::ToMask, &held.0[..1])).into() } else { held }
    }

    fn keep(&mut self, operand: usize, result: Held) {
        let (place, used) = (self.tape.operands[operand], self.tape.uses[operand]);
        self.held.insert(place, result);
        if self.tape.is_register(place) && (used.last_read as usize) < self.end {
            return;
        }
        let stride = 1 + u8::from(used.ty.is_double());
        for (half, value) in HALVES.into_iter().zip(result.0).take(stride.into()) {
            let value = match with_graph(|graph| graph[value].op) {
                op if op.gives_mask() => write(Vector::FromMask, &[value]),
                // A store waits for the last use of what it overwrites, so two could wait for each other.
                Vector::Load(_) => write(Vector::Copy, &[value]),
                _ => value,
            };
            write(Vector::Store(Part { place, stride, half }), &[value]);
        }
    }
}

/// Writes an operation on its arguments, of which the last is repeated. A fetch adds to the sources.
type Primitive = Box<dyn Fn([Held; 3], &mut Vec<u32>) -> Held>;

fn by<R: Into<Held> + 'static>(write: impl Fn([Held; 3]) -> R + 'static) -> Option<Primitive> {
    Some(Box::new(move |args, _| write(args).into()))
}

/// `None` if it is left to the tape. `ty` is that of the last argument.
fn primitive(op: Op, ty: Type) -> Option<Primitive> {
    match (op, ty) {
        (Op::Binary(Binary::Remainder), _) => None,
        (Op::Unary(op), Type::Wide) => wide_unary(op),
        (Op::Unary(op), _) => by(move |[x, ..]| op.single(x.real())),
        (Op::Binary(op), Type::Wide) => wide_binary(op),
        (Op::Binary(op), _) => by(move |[a, b, _]| op.single(a.real(), b.real())),
        (Op::Integer(op), _) => by(move |[a, b, _]| a.word().integer(op, b.word())),
        (Op::Convert(op), _) => convert(op),
        (Op::Compare(op), Type::Bits) => by(move |[a, b, _]| a.word().compare(op, b.word())),
        (Op::Compare(op), Type::Wide) => by(move |[a, b, _]| a.double().test(op.into(), b.double())),
        (Op::Compare(op), _) => by(move |[a, b, _]| a.real().test(op.into(), b.real())),
        (Op::Same, _) => by(|[a, b, _]| a.double().test(Test::SameBits, b.double())),
        (Op::Select, Type::Wide | Type::Handle) => {
            by(|[a, b, c]| Double::select(a.flag(), b.double(), c.double()))
        }
        (Op::Select, Type::Mask) => by(|[a, b, c]| (a.flag() & b.flag()) | (!a.flag() & c.flag())),
        (Op::Select, _) => by(|[a, b, c]| a.flag().select(b.real(), c.real())),
        (Op::And, _) => by(|[a, b, _]| a.flag() & b.flag()),
        (Op::Or, _) => by(|[a, b, _]| a.flag() | b.flag()),
        (Op::Not, _) => by(|[x, ..]| !x.flag()),
        (Op::Widen, _) => by(|[x, ..]| x.real().widen()),
        (Op::Join, _) => {
            by(|[a, b, _]| a.word().unsigned() + b.word().unsigned() * Double::constant(4_294_967_296.0))
        }
        (Op::Fetch(resource), _) => Some(Box::new(move |[index, ..], sources| {
            let source = sources.iter().position(|&known| known == resource).unwrap_or_else(|| {
                sources.push(resource);
                sources.len() - 1
            });
            index.word().fetch(source as u32).into()
        })),
        _ => None,
    }
}

/// Gives a mask, or else adds to `numbers`.
fn lower_fused(fused: Fused, args: &[Real], numbers: &mut Vec<Real>) -> Option<Held> {
    fn first<const N: usize>(args: &[Real]) -> [Real; N] {
        std::array::from_fn(|at| args[at])
    }
    match fused {
        Fused::Perlin(lines) => {
            let mut uniforms = args[2..].iter().copied();
            let [x, y] = [0, 1].map(|axis| {
                let scaled =
                    uniforms.by_ref().take(lines[axis].scaled.into()).fold(args[axis], |x, scale| x * scale);
                uniforms.by_ref().take(lines[axis].shifted.into()).fold(scaled, |x, offset| x + offset)
            });
            numbers.push(perlin::perlin(x, y));
        }
        Fused::Age => {
            let [leg_step, leg_age, step, dt, dt_rest] = first(args);
            numbers.push(leg::age(step.to_bits(), leg_step.to_bits(), leg_age, [dt, dt_rest]));
        }
        Fused::Progress => numbers.push(leg::progress(args[0], args[1], args[2])),
        Fused::Due => return Some(leg::is_due(first(args), args[3], args[4], args[5]).into()),
        Fused::NonzeroOrScaled => numbers.extend(nonzero_or_scaled(first(args))),
        Fused::TangentStep => numbers.extend(tangent_step(first(args))),
    }
    None
}

fn wide_unary(op: Unary) -> Option<Primitive> {
    let write: fn(Double) -> Double = match op {
        Unary::Single => return by(|[x, ..]| x.double().narrow()),
        Unary::Negate => Double::negated,
        Unary::Abs => Double::abs,
        Unary::Floor => Double::floor,
        Unary::Ceil => |x| Double::float(Float::Ceil, [x]),
        Unary::Trunc => |x| Double::float(Float::Trunc, [x]),
        Unary::Round => Double::round,
        Unary::Sqrt => |x| Double::float(Float::Sqrt, [x]),
        _ => return None,
    };
    by(move |[x, ..]| write(x.double()))
}

fn wide_binary(op: Binary) -> Option<Primitive> {
    let write: fn(Double, Double) -> Double = match op {
        Binary::Add => |a, b| a + b,
        Binary::Subtract => |a, b| a - b,
        Binary::Multiply => |a, b| a * b,
        Binary::Divide => |a, b| a / b,
        Binary::FloorDivide => floor_divide,
        Binary::Modulo => modulo,
        Binary::Min => |a, b| Double::float(Float::Min, [b, a]),
        Binary::Max => |a, b| Double::float(Float::Max, [b, a]),
        Binary::Remainder | Binary::Power | Binary::Atan2 => return None,
    };
    by(move |[a, b, _]| write(a.double(), b.double()))
}

fn convert(op: Convert) -> Option<Primitive> {
    match op {
        Convert::ToBits | Convert::FromBits => by(|[x, ..]| x),
        Convert::ToSigned => by(|[x, ..]| x.real().to_signed()),
        Convert::FromSigned => by(|[x, ..]| x.word().signed()),
        Convert::Unsigned => by(|[x, ..]| x.word().unsigned()),
        Convert::Signed => by(|[x, ..]| Double::from_signed(x.word())),
        Convert::Permutation => by(|[x, ..]| x.word().look_up(Table::Permutation)),
        Convert::CellGradients => by(|[x, ..]| x.word().look_up(Table::Cells)),
        Convert::IsNan => by(|[x, ..]| x.real().is_nan()),
        Convert::Wrap | Convert::LeadingZeros => None,
    }
}
