//! Random programs give the same bytes as machine code and on the tape. They have more values than there are
//! registers, and branches that only some vectors take.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::expansions::inputs;
use super::runs::{Case, assert_agree_in_turn};
use super::{VALUES, WORDS, Words, columns};
use crate::kernel::{
    Binary, Builder, Compare, Convert, Function, Inputs, Integer, Program, Repeat, Resource, Rows, Type,
    Unary, Var,
};
use crate::seeds::seeds;

struct Writer {
    b: Builder,
    random: Xoshiro256PlusPlus,
    /// The numbers that may be used here.
    known: Vec<Var>,
    open_loops: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn leaf(&mut self) -> Var {
        match self.random.random_range(0..10) {
            0 => {
                let value = self.pick(&VALUES[..13]);
                self.b.constant(value.into())
            }
            1 => self.b.input(self.random.random_range(0..3), Type::Real),
            2..5 => {
                let column = self.pick(&columns());
                self.b.load(column)
            }
            _ => self.known[self.random.random_range(0..self.known.len())],
        }
    }

    fn bits(&mut self, depth: u32) -> Var {
        let x = self.number(depth.saturating_sub(1));
        let x = self.b.convert(Convert::ToSigned, x);
        match self.random.random_range(0..if depth == 0 { 1 } else { 5 }) {
            0 => x,
            1 => self.b.fetch(0, x),
            2 => {
                let op = self.pick(&[Convert::Permutation, Convert::CellGradients, Convert::LeadingZeros]);
                self.b.convert(op, x)
            }
            _ => {
                let op = self.pick(Integer::ALL);
                let y = self.bits(depth - 1);
                self.b.integer(op, x, y)
            }
        }
    }

    fn mask(&mut self, depth: u32) -> Var {
        let (op, less) =
            (self.pick(&[Compare::Less, Compare::LessOrEqual, Compare::Equal]), depth.saturating_sub(1));
        let [x, y] = match self.random.random_range(0..if depth == 0 { 3 } else { 7 }) {
            // The first column changes slowly from row to row.
            0 | 1 => [self.known[0], self.b.constant(self.random.random_range(0.0..1.0))],
            2 | 3 => [self.number(less), self.number(less)],
            4 => [self.bits(less), self.bits(less)],
            choice => {
                let [first, second] = [self.mask(less), self.mask(less)];
                return if choice == 5 { self.b.and_not(first, second) } else { self.b.or(first, second) };
            }
        };
        self.b.compare(op, x, y)
    }

    fn number(&mut self, depth: u32) -> Var {
        let Some(less) = depth.checked_sub(1) else { return self.leaf() };
        let number = match self.random.random_range(0..20) {
            0..8 => {
                let op = if self.random.random_bool(0.75) {
                    self.pick(&Binary::ALL[..4])
                } else {
                    self.pick(Binary::ALL)
                };
                let [x, y] = [self.number(less), self.number(less)];
                self.b.binary(op, x, y)
            }
            8..11 => {
                let (op, x) = (self.pick(Unary::ALL), self.number(less));
                self.b.unary(op, x)
            }
            11..15 => {
                let (mask, yes, no) = (self.mask(less / 2), self.number(less), self.number(less));
                self.b.select(mask, yes, no)
            }
            15 => {
                let x = self.number(less);
                self.b.widen(x)
            }
            16 => {
                let (op, x) =
                    (self.pick(&[Convert::FromSigned, Convert::Signed, Convert::Unsigned]), self.bits(less));
                self.b.convert(op, x)
            }
            17 if self.open_loops < 2 => self.repeat(less),
            18 if depth > 2 => self.crowd(true),
            _ => self.call(less),
        };
        if self.random.random_bool(0.15) {
            self.known.push(number);
        }
        number
    }

    fn call(&mut self, depth: u32) -> Var {
        let function = self.pick(Function::LISTED);
        // These take a number's bits, and which NaN a sum of two gives is up to the back end.
        let takes_bits = function.output_type(0) == Type::Bits || function == Function::NthTerm;
        let arg = |at: usize| match takes_bits {
            true => self.bits(0),
            false => self.number(if at < 2 { depth } else { 0 }),
        };
        let args: Vec<Var> = (0..inputs(function)).map(arg).collect();
        let results = self.b.call(function, &args);
        let result = self.pick(&results);
        if self.b.type_of(result) == Type::Bits {
            self.b.convert(Convert::FromSigned, result)
        } else {
            result
        }
    }

    /// Values that are all wanted at once, since they are summed in both directions. With `around`, a branch that has
    /// such values of its own lies between.
    fn crowd(&mut self, around: bool) -> Var {
        let count = self.random.random_range(4..if around { 30 } else { 20 });
        let term = |_| {
            let [x, y] = [self.leaf(), self.b.constant(self.random.random_range(-2.0..2.0))];
            let x = self.b.single(x);
            self.b.multiply(x, y)
        };
        let terms: Vec<Var> = (0..count).map(term).collect();
        let mut middle = self.leaf();
        if around {
            let (mask, inner) = (self.mask(0), self.crowd(false));
            middle = self.b.select(mask, inner, middle);
        }
        let mut level: Vec<Var> = terms
            .iter()
            .zip(terms.iter().rev())
            .map(|(&x, &y)| self.b.subtract(x, y))
            .chain([middle])
            .collect();
        while level.len() > 1 {
            level = level
                .chunks(2)
                .map(|pair| self.b.binary(Binary::Max, pair[0], pair[pair.len() - 1]))
                .collect();
        }
        terms.into_iter().fold(level[0], |sum, term| self.b.add(sum, term))
    }

    /// A loop of up to five turns.
    fn repeat(&mut self, depth: u32) -> Var {
        let (entering, first, outside) = (self.mask(1), self.number(0), self.known.len());
        let [one, last] = [1.0, 5.0].map(|value| self.b.constant(value));
        self.b.enter(entering);
        let (turn, carried) =
            (self.b.carried(one, Type::Real, true), self.b.carried(first, self.b.type_of(first), false));
        self.known.extend([turn, carried]);
        self.open_loops += 1;
        let next = self.number(depth);
        let next = if self.b.type_of(first) == Type::Wide { next } else { self.b.single(next) };
        self.hand_back();
        let (goes_on, next_turn, has_turns) =
            (self.mask(1), self.b.add(turn, one), self.b.compare(Compare::Less, turn, last));
        let again = self.b.and(has_turns, goes_on);
        self.b.carry(turn, next_turn);
        self.b.carry(carried, next);
        let closed =
            self.b.repeat(again, Repeat { tag: 9, fallback_cost: self.random.random_range(1..2000) });
        self.open_loops -= 1;
        self.known.truncate(outside);
        let exit = self.b.exit(closed, next);
        self.b.select(entering, exit, first)
    }

    fn hand_back(&mut self) {
        let choice = self.random.random_range(0..12);
        if choice < 3 {
            let (mask, word, place) = (self.mask(2), self.number(2), self.bits(0));
            match choice {
                0 => self.b.report(mask, self.random.random_range(0..3), &[word]),
                1 => self.b.deposit(mask, self.random.random_range(0..3), &[place, word]),
                _ => {
                    let rare = self.mask(1);
                    self.b.bail_out(&[mask, rare], 4);
                }
            }
        }
    }

    fn program(mut self) -> Program {
        self.known = self.b.load_all(columns());
        for _ in 0..self.random.random_range(1..14) {
            let depth = self.random.random_range(0..6);
            let (column, value) = (self.pick(&columns()[1..]), self.number(depth));
            let mask = if self.random.random_bool(0.4) { self.mask(1) } else { Var::ALWAYS };
            self.b.store(column, value, mask);
            self.hand_back();
        }
        self.b.finish()
    }
}

fn rows(random: &mut Xoshiro256PlusPlus) -> Vec<Words> {
    let most = [20, 200, 1200][random.random_range(0..3)];
    let (count, period) = (random.random_range(1..most), random.random_range(20..400));
    let is_shared: [bool; WORDS] = std::array::from_fn(|_| random.random_bool(0.2));
    let mut word = |row: usize, at: usize| match at {
        0 => (row % period) as f32 / period as f32,
        _ if is_shared[at] => at as f32 * 0.3,
        _ if random.random_bool(0.02) => VALUES[random.random_range(0..VALUES.len())],
        _ => random.random_range(-4.0..4.0),
    };
    (0..count).map(|row| std::array::from_fn(|at| word(row, at))).collect()
}

#[test]
fn random_programs_give_the_same_bytes_as_machine_code() {
    let resources = vec![Resource::Words(Arc::new([7u32, 1, 4, 1_000_000, 5, 9, 2, 6]))];
    let inputs = Inputs { numbers: vec![0.1, -2.0, 3.75], resources };
    let check = |seed: u64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (all, others) = (rows(&mut random), rows(&mut random));
        let listed: Vec<u32> = (0..all.len() as u32).filter(|_| random.random_bool(0.1)).collect();
        let program = Writer { b: Builder::default(), random, known: Vec::new(), open_loops: 0 }.program();
        let case = |rows, chosen| Case { program: &program, rows, chosen, inputs: inputs.clone() };
        let cases = [case(&all, Rows::All), case(&others, Rows::All), case(&all, Rows::Listed(&listed))];
        assert_agree_in_turn(&format!("seed {seed}"), &cases);
    };
    println!("{} programs", seeds(300).map(check).count());
}
