//! What a tape is made of.

use std::ops::Range;

use super::peephole::Fused;
use crate::kernel::function::Apply;
use crate::kernel::{Op, Type};
use crate::math::number::Number;
use crate::particles::Column;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(in crate::kernel) enum Action {
    /// An operation whose last argument has this type.
    Plain(Op, Type),
    Fused(Fused),
    Formula(Formula),
    Copy,
    CopyDouble,
    /// Passes over the next `length` instructions, unless a mask is `taken_where` in some lane.
    Branch {
        taken_where: bool,
        length: u32,
    },
    /// Works out one of [`Tape::segments`], and spreads some of its scalars over the operands.
    Scalars(u32),
    /// Starts one of [`Tape::loops`]. The operands are the mask of those that enter, the carried
    /// values' first values, the running mask, the carried values and the exits.
    Enter(u32),
    /// Ends a turn. The operands are the mask of those that go on, the carried values' next values,
    /// the exits' values, the exits, the running mask, the carried values and the invariants.
    Repeat(u32),
    NextNeighbour(u32),
    /// Fetches each field of one of [`Tape::records`], by one index.
    FetchRecord(u32),
    Bailout(u32),
    Report(u32),
    Deposit(u32),
    /// Calls the machine code that stands for `length` instructions, from this one on.
    Machine {
        entry: u32,
        length: u32,
    },
}

macro_rules! formulas {
    ($($name:ident[$($arg:ident),*] = $body:expr;)*) => {
        /// Arithmetic on f32s, up to three operations in one loop.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(in crate::kernel) enum Formula { $($name),* }

        impl Formula {
            #[inline(always)]
            pub fn define<N: Number>(self, user: impl Apply<N>) {
                match self { $(Self::$name => user.apply(#[inline(always)] |[$($arg),*]| [$body]),)* }
            }
        }
    };
}

formulas! {
    Add[a, b] = a + b;
    Subtract[a, b] = a - b;
    Multiply[a, b] = a * b;
    MultiplyAdd[a, b, c] = a * b + c;
    MultiplySubtract[a, b, c] = a * b - c;
    SubtractProduct[a, b, c] = c - a * b;
    AddMultiply[a, b, c] = (a + b) * c;
    SubtractMultiply[a, b, c] = (a - b) * c;
    MultiplyTwice[a, b, c] = a * b * c;
    MultiplyAddMultiply[a, b, c, d] = (a * b + c) * d;
    MultiplySubtractMultiply[a, b, c, d] = (a * b - c) * d;
    AddProducts[a, b, c, d] = a * b + c * d;
}

/// Its operands, arguments and then results, are a run of [`Tape::operands`].
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Instruction {
    pub action: Action,
    pub first: u32,
    pub count: u32,
}

/// What an instruction does with one of its operands.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Use {
    pub ty: Type,
    /// It is an argument, and not a result.
    pub is_read: bool,
    /// The last instruction that has this value.
    pub last_read: u32,
}

/// One uniform operation, on the scalars at `args`. For a call, those are instead the start and
/// end of its run of [`Tape::call_args`].
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Scalar {
    pub op: Op,
    pub result: u32,
    pub args: [u32; 3],
}

/// The uniform operations between the start or end of one loop and that of the next.
#[derive(Debug, Default)]
pub(in crate::kernel) struct Segment {
    pub scalars: Vec<Scalar>,
    /// The scalars that instructions read.
    pub spread: Vec<(u32, Type)>,
}

/// A scalar that a loop carries.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct CarriedScalar {
    pub carried: u32,
    pub first: u32,
    pub next: u32,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct ScalarExit {
    pub exit: u32,
    pub value: u32,
}

#[derive(Debug, Default)]
pub(in crate::kernel) struct Loop {
    pub tag: u32,
    /// What a turn costs on one block, apart from inner loops, and for each particle if it bails out.
    pub cost: usize,
    pub fallback_cost: usize,
    /// The instructions after its `Enter`, up to and with its `Repeat`.
    pub body: Range<usize>,
    /// The types of the operands that hold its carried values, its exits, and the values from before
    /// it that differ among particles.
    pub carried: Vec<Type>,
    pub exits: Vec<Type>,
    pub invariants: Vec<Type>,
    pub carried_scalars: Vec<CarriedScalar>,
    pub scalar_exits: Vec<ScalarExit>,
}

#[derive(Debug, Default)]
pub(in crate::kernel) struct Tape {
    /// That of its program.
    pub id: u64,
    /// The scalars before the prelude runs, with the constants in place.
    pub constants: Vec<f64>,
    /// Which of those are constants, in ascending order.
    pub literals: Vec<u32>,
    /// Each input that is read, and which of the scalars it is.
    pub inputs: Vec<(u32, u32)>,
    pub prelude: Vec<Scalar>,
    pub segments: Vec<Segment>,
    pub call_args: Vec<(u32, Type)>,
    /// The places of operands, which are numbered through these four in turn.
    pub columns: Vec<Column>,
    pub uniforms: Vec<(u32, Type)>,
    pub late_count: usize,
    pub registers: Vec<u32>,
    pub instructions: Vec<Instruction>,
    pub loops: Vec<Loop>,
    /// The resources that are fetched from together.
    pub records: Vec<Vec<u32>>,
    /// How many instructions sample Perlin noise.
    pub noise_calls: usize,
    /// It has a loop or a search, so a particle may take any time.
    pub is_open_ended: bool,
    /// Which particles bail out of a loop depends on the length of a batch, and so does the order of deposits.
    pub depends_on_batches: bool,

    pub operands: Vec<u32>,
    /// One for each of `operands`.
    pub uses: Vec<Use>,
    pub register_count: usize,

    pub written: Vec<Column>,
    /// Columns that end up holding one uniform value, and so need no loop and no memory.
    pub filled: Vec<(Column, u32, Type)>,
}

impl Tape {
    pub fn is_register(&self, place: u32) -> bool {
        place as usize >= self.columns.len() + self.uniforms.len() + self.late_count
    }

    /// The value of a place that is the same in every run.
    pub fn constant(&self, place: u32) -> Option<f64> {
        let (scalar, _) = self.uniforms.get((place as usize).checked_sub(self.columns.len())?)?;
        self.literals.binary_search(scalar).ok().map(|_| self.constants[*scalar as usize])
    }
}
