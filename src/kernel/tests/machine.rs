//! Machine code gives the tape's bytes for every operation, at each width, and keeps to its own memory.

use std::sync::Arc;

use region::Protection;

use super::expansions::seeded_rows;
use super::runs::{Case, assert_all_agree, machine_levels};
use super::{VALUES, WORDS, columns};
use crate::kernel::compiled::{Compiled, WARM_UP};
use crate::kernel::jit::Target;
use crate::kernel::tape::Action;
use crate::kernel::{
    Binary, Builder, Compare, Convert, Function, Inputs, Integer, Resource, Type, Unary, Var,
};
use crate::math::ease::Ease;

/// Beside the usual special values: subnormals, the ends of the ranges of f32 and of integers, and near halves.
const EDGES: [f32; 14] = [
    1e-45,
    -1e-45,
    1.1e-38,
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::MIN,
    2_147_483_648.0,
    -2_147_483_904.0,
    8_388_609.0,
    0.499_999_97,
    -2.5,
    31.0,
    33.0,
    -f32::NAN,
];

/// Every pair of special values, then seeded ones. The last vector is ragged at either width.
fn rows() -> Vec<[f32; WORDS]> {
    let special = || VALUES.into_iter().chain(EDGES);
    let pairs = special().flat_map(|a| special().map(move |b| std::array::from_fn(|at| [a, b][at % 2])));
    pairs.chain(seeded_rows().into_iter().step_by(7)).take(1539).collect()
}

/// A number as words, with every bit of a wide one.
fn words(b: &mut Builder, mut value: Var) -> Vec<Var> {
    match b.type_of(value) {
        Type::Mask => vec![b.flag(value)],
        Type::Bits => {
            let wide = b.widen(value);
            words(b, wide)
        }
        Type::Wide => Vec::from([(); 3].map(|()| {
            let part = b.single(value);
            value = b.subtract(value, part);
            part
        })),
        _ => vec![value],
    }
}

/// With the arguments all dense, and with the first or the second one word.
#[track_caller]
fn check(name: &str, formula: impl Fn(&mut Builder, [Var; WORDS]) -> Vec<Var>) {
    let mut b = Builder::default();
    let args = columns().map(|column| b.load(column));
    let results: Vec<Var> =
        formula(&mut b, args).into_iter().flat_map(|result| words(&mut b, result)).collect();
    b.store_all(columns().into_iter().rev(), &results, Var::ALWAYS);
    let (program, rows) = (b.finish(), rows());
    assert_all_agree(name, &Case::new(&program, &rows));
    for (column, word) in [(0, -0.0), (1, 2.5), (0, 1e-45), (1, f32::INFINITY)] {
        let mut rows = rows[..45].to_vec();
        rows.iter_mut().for_each(|row| row[column] = word);
        assert_all_agree(name, &Case::new(&program, &rows));
    }
}

/// An f64 that no f32 holds, unless it is special.
fn wide(b: &mut Builder, x: Var) -> Var {
    let (x, factor) = (b.widen(x), b.constant(1.0 + 0.5f64.powi(30)));
    b.multiply(x, factor)
}

#[test]
fn arithmetic() {
    for &op in Unary::ALL {
        check(&format!("{op:?}"), |b, [x, ..]| {
            let (exact, long) = (b.widen(x), wide(b, x));
            [x, exact, long].map(|x| b.unary(op, x)).into()
        });
    }
    for &op in Binary::ALL {
        check(&format!("{op:?}"), |b, [x, y, ..]| {
            let (long, constants) = (wide(b, x), [0.25, 3.0, 2f64.powi(127)].map(|value| b.constant(value)));
            let pairs = [[x, y], [long, y], [x, constants[0]], [constants[1], y], [x, constants[2]]];
            pairs.map(|[x, y]| b.binary(op, x, y)).into()
        });
    }
}

#[test]
fn integers_and_conversions() {
    for &op in Integer::ALL {
        check(&format!("{op:?}"), |b, [x, y, ..]| {
            let [x, y] = [b.convert(Convert::ToBits, x), b.convert(Convert::ToSigned, y)];
            [y, b.bits(37), b.bits(32)].map(|other| b.integer(op, x, other)).into()
        });
    }
    for &op in Convert::ALL {
        check(&format!("{op:?}"), |b, [x, y, ..]| {
            let args = [b.convert(Convert::ToBits, x), b.convert(Convert::ToSigned, y)];
            (if op.types().0 == Type::Bits { args } else { [x, y] }).map(|x| b.convert(op, x)).into()
        });
    }
    check("Join", |b, [x, y, ..]| {
        let [low, high] = [x, y].map(|half| b.convert(Convert::ToBits, half));
        vec![b.join(low, high)]
    });
}

#[test]
fn comparisons_and_choices() {
    for op in [Compare::Less, Compare::LessOrEqual, Compare::Equal] {
        check(&format!("{op:?}"), |b, [x, y, ..]| {
            let (long, bits) = (wide(b, x), [x, y].map(|x| b.convert(Convert::ToBits, x)));
            let [first, second, third] = [[x, y], [long, y], bits].map(|[x, y]| b.compare(op, x, y));
            let masks = [b.and_not(first, second), b.or(second, third), b.select(first, third, second)];
            [&[first, second, third][..], &masks, &[b.select(second, x, y), b.select(third, long, y)]]
                .concat()
        });
    }
}

#[test]
fn library_functions() {
    let eases = Ease::all().map(|(_, ease)| Function::Ease(ease));
    for function in Function::LISTED.iter().copied().chain(eases) {
        check(&format!("{function:?}"), |b, args| {
            b.call(function, &args[..super::expansions::inputs(function)])
        });
    }
}

/// Words that end where the memory that may be read does.
struct AtTheEdge(region::Allocation, usize);

// SAFETY: the pages are written only while it is made.
unsafe impl Send for AtTheEdge {}
// SAFETY: as above.
unsafe impl Sync for AtTheEdge {}

impl AtTheEdge {
    fn new(words: &[u32]) -> AtTheEdge {
        let page = region::page::size();
        let mut pages = region::alloc(2 * page, Protection::READ_WRITE).unwrap();
        // SAFETY: the words fit the first page, and nothing has a reference to the second.
        unsafe {
            let edge = pages.as_mut_ptr::<u8>().add(page);
            edge.cast::<u32>().sub(words.len()).copy_from(words.as_ptr(), words.len());
            region::protect(edge, page, Protection::NONE).unwrap();
        }
        AtTheEdge(pages, words.len())
    }
}

impl AsRef<[u32]> for AtTheEdge {
    fn as_ref(&self) -> &[u32] {
        // SAFETY: `new` wrote them there.
        unsafe {
            std::slice::from_raw_parts(self.0.as_ptr::<u32>().add(region::page::size() / 4 - self.1), self.1)
        }
    }
}

#[test]
fn a_fetch_past_the_end_gives_the_last_word() {
    let mut b = Builder::default();
    let x = b.load(columns()[0]);
    let indices = [Convert::ToSigned, Convert::ToBits].map(|op| b.convert(op, x));
    let fetched = indices.map(|index| b.fetch(0, index)).map(|word| b.convert(Convert::FromSigned, word));
    b.store_all(columns().into_iter().skip(1), &fetched, Var::ALWAYS);
    let (program, rows) = (b.finish(), rows());
    for length in [0, 1, 33] {
        let words: Vec<u32> = (1..=length).collect();
        let inputs = Inputs {
            numbers: Vec::new(),
            resources: vec![Resource::Words(Arc::new(AtTheEdge::new(&words)))],
        };
        for [x, by_value, by_bits, ..] in
            assert_all_agree("Fetch", &Case { inputs, ..Case::new(&program, &rows) })
        {
            let expected = [(x as i32).cast_unsigned(), x.to_bits()]
                .map(|index| index.saturating_add(1).min(length) as f32);
            assert_eq!([by_value, by_bits], expected, "at {x} of {length}");
        }
    }
}

/// `count` sines, one of another.
fn sines(count: usize) -> crate::kernel::Program {
    let mut b = Builder::default();
    let x = b.load(columns()[0]);
    let x = (0..count).fold(x, |x, _| b.unary(Unary::Sin, x));
    b.store(columns()[0], x, Var::ALWAYS);
    b.finish()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_end_of_a_huge_program_stays_on_the_tape() {
    let (program, rows) = (sines(5000), &rows()[1000..1040]);
    assert_all_agree("sines", &Case::new(&program, rows));
    for level in machine_levels() {
        let code = Compiled::new(&program)
            .code(Target::of(level).unwrap(), &Case::new(&program, rows).pool(), 0)
            .unwrap();
        let length = |action| if let Action::Machine { length, .. } = action { length } else { 0 };
        assert!(
            (1000..5000).contains(&code.instructions.iter().map(|step| length(step.action)).sum::<u32>())
        );
    }
}

#[test]
fn code_is_kept_for_pools_with_no_more_dense_columns_and_is_freed_with_its_program() {
    let (program, rows) = (sines(3), rows());
    for target in machine_levels().map(|level| Target::of(level).unwrap()) {
        let compiled = Compiled::new(&program);
        let code =
            |rows| Arc::downgrade(&compiled.code(target, &Case::new(&program, rows).pool(), 0).unwrap());
        let [for_one, for_many, again] = [&rows[..1], &rows, &rows[..1]].map(code);
        assert!(for_one.strong_count() == 0 && for_many.ptr_eq(&again) && again.strong_count() == 1);
        drop(compiled);
        assert_eq!(again.strong_count(), 0);
    }
}

#[test]
fn a_program_gets_code_once_it_has_done_enough_work() {
    let (program, rows) = (sines(3), rows().repeat(6));
    for target in machine_levels().map(|level| Target::of(level).unwrap()) {
        let runs_on_the_tape = |rows| {
            let (compiled, pool) = (Compiled::new(&program), Case::new(&program, rows).pool());
            (0..).take_while(|_| compiled.code(target, &pool, WARM_UP).is_none()).count()
        };
        assert!(runs_on_the_tape(&rows) == 0 && (50..200).contains(&runs_on_the_tape(&rows[..3])));
    }
}
