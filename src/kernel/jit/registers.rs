//! Gives values registers in one pass, and has the assembler write each step. When registers run out, the
//! value that is wanted last makes way.

use rustc_hash::FxHashMap;

use super::assembler::{Argument, Assembler, Base, Jump, Memory, Register};
use super::graph::{Graph, Op, Part, Value};
use super::schedule::{Step, take_scratch};
use crate::particles::Block;

const NEVER: usize = usize::MAX;
/// The registers that one step may need for arguments from memory. No fewer are ever left unpinned.
const UNCOUNTED: usize = 3;

/// What a step leaves for later: the next uses of its arguments, and the first of its result.
#[derive(Clone, Copy)]
struct NextUses {
    args: [usize; 3],
    result: usize,
}

/// A `Skip` whose `Join` is still to come.
struct OpenSkip {
    jump: Jump,
    holders: [Option<Value>; 64],
    /// The registers whose values were nowhere else, as bits.
    unsaved: u64,
}

pub(super) struct Allocator<'a> {
    graph: &'a Graph,
    pub assembler: &'a mut dyn Assembler,
    /// For each value, where it is in memory and in a register, and the next step that uses it.
    homes: Vec<Option<Memory>>,
    registers: Vec<Option<Register>>,
    next_uses: Vec<usize>,
    holders: [Option<Value>; 64],
    /// The registers that hold one value throughout a loop, as bits.
    pinned: u64,
    /// The blocks of scratch that are taken, and where among them spills start.
    pub blocks: usize,
    first_spill: usize,
    free_spills: Vec<Memory>,
    skips: Vec<OpenSkip>,
}

fn address(Part { place, stride, half }: Part, width: usize) -> Memory {
    Memory { base: Base::Place(place), offset: half as usize * width, stride }
}

impl<'a> Allocator<'a> {
    /// `homes` take `blocks` of scratch. `constants` has the block of each, and gains any that are new.
    pub fn new(
        graph: &'a Graph,
        assembler: &'a mut dyn Assembler,
        mut homes: Vec<Option<Memory>>,
        blocks: usize,
        constants: &mut FxHashMap<u64, usize>,
    ) -> Self {
        for (node, home) in graph.nodes.iter().zip(&mut homes) {
            match node.op {
                Op::Load(part) => *home = Some(address(part, assembler.width())),
                Op::Constant(bits) => {
                    let count = constants.len();
                    let offset = *constants.entry(bits).or_insert(count) * size_of::<Block>();
                    *home = Some(Memory { base: Base::Constants, offset, stride: 0 });
                }
                _ => {}
            }
        }
        Allocator {
            registers: vec![None; homes.len()],
            next_uses: vec![NEVER; homes.len()],
            holders: [None; _],
            pinned: 0,
            first_spill: blocks * size_of::<Block>(),
            free_spills: Vec::new(),
            skips: Vec::new(),
            graph,
            assembler,
            homes,
            blocks,
        }
    }

    pub fn write_once(&mut self, steps: &[Step]) {
        let later = self.find_uses(steps);
        self.write(steps, &later);
    }

    /// Each turn also asks for the `upcoming` columns.
    pub fn write_loop(&mut self, steps: &[Step], upcoming: &[u32]) {
        let later = self.find_uses(steps);
        let pinned = self.worth_pinning(steps, &later);
        pinned.iter().for_each(|&value| self.pinned |= 1 << self.fetch(value, 0));
        self.assembler.begin_loop();
        self.assembler.prefetch(upcoming);
        self.write(steps, &later);
        self.assembler.end_loop();
        self.pinned = 0;
        pinned.into_iter().for_each(|value| self.release(value));
    }

    /// It leaves each value's first use as its next.
    fn find_uses(&mut self, steps: &[Step]) -> Vec<NextUses> {
        let mut later = vec![NextUses { args: [NEVER; 3], result: NEVER }; steps.len()];
        for (at, (step, later)) in steps.iter().zip(&mut later).enumerate().rev() {
            if let Step::Compute(value) = step {
                later.result = self.next_uses[value.index()];
            }
            let args = step.args(self.graph);
            later.args.iter_mut().zip(args).for_each(|(later, arg)| *later = self.next_uses[arg.index()]);
            args.iter().for_each(|arg| self.next_uses[arg.index()] = at);
        }
        later
    }

    /// The uniform values that a loop uses most, as far as it has registers to spare for them.
    fn worth_pinning(&self, steps: &[Step], later: &[NextUses]) -> Vec<Value> {
        let choices = self.assembler.registers(false);
        let competes = |value: Value| self.assembler.registers(self.graph[value].op.gives_mask()) == choices;
        let mut is_alive = vec![false; self.homes.len()];
        let (mut uniforms, mut alive, mut most) = (Vec::new(), 0, 0);
        for (step, later) in steps.iter().zip(later) {
            let result = if let Step::Compute(value) = step { Some((value, later.result)) } else { None };
            for (&value, next_use) in step.args(self.graph).iter().zip(later.args).chain(result) {
                if competes(value) && self.graph[value].varies {
                    let was_alive = std::mem::replace(&mut is_alive[value.index()], next_use != NEVER);
                    alive = alive + usize::from(next_use != NEVER) - usize::from(was_alive);
                    most = most.max(alive);
                } else if competes(value) {
                    uniforms.push(value.0);
                }
            }
        }
        uniforms.sort_unstable();
        let mut uniforms: Vec<&[u32]> = uniforms.chunk_by(|a, b| a == b).collect();
        uniforms.sort_by_key(|uses| std::cmp::Reverse(uses.len()));
        uniforms
            .iter()
            .take(choices.len().saturating_sub(most + UNCOUNTED))
            .map(|uses| Value(uses[0]))
            .collect()
    }

    fn write(&mut self, steps: &[Step], later: &[NextUses]) {
        for (at, (&step, &later)) in steps.iter().zip(later).enumerate() {
            match step {
                Step::Compute(value) => self.compute(value, at, later),
                Step::Skip { mask, taken_where } => self.skip(mask, taken_where, at, later.args[0]),
                Step::Join => self.join(),
            }
        }
    }

    fn compute(&mut self, value: Value, now: usize, later: NextUses) {
        let (op, given) = (self.graph[value].op, self.graph[value].args());
        let mut args: [_; 3] =
            std::array::from_fn(|at| (given.get(at).copied().unwrap_or(value), later.args[at]));
        if op.commutes() && self.stays_in_memory(args[0]).is_some() && self.stays_in_memory(args[1]).is_none()
        {
            args.swap(0, 1);
        }
        let (args, mut placed) = (&args[..given.len()], [Argument::Register(0); 3]);
        for (at, &(arg, next_use)) in args.iter().enumerate() {
            let may_stay = at + 1 == args.len() && self.assembler.reads_memory(op);
            placed[at] = match self.stays_in_memory((arg, next_use)).filter(|_| may_stay) {
                Some(memory) => Argument::Memory(memory),
                None if op.is_gather() => Argument::Memory(self.spill(arg)),
                None => Argument::Register(self.fetch(arg, now)),
            };
        }
        if let (Op::Store(part), Argument::Register(register)) = (op, placed[0]) {
            self.assembler.store(address(part, self.assembler.width()), register);
            return self.pass(args[0].0, args[0].1);
        }
        args.iter().for_each(|&(arg, next_use)| self.pass(arg, next_use));
        // A spill that this step reads must not be written over to make room for its result.
        let is_read = |spill: &mut Memory| placed[..args.len()].last() == Some(&Argument::Memory(*spill));
        let held_back = self.free_spills.pop_if(is_read);
        let result = self.take_register(value, now);
        self.free_spills.extend(held_back);

        self.assembler.compute(op, result, &placed[..args.len()]);
        if let Some(home) = self.homes[value.index()] {
            self.assembler.store(home, result);
        }
        self.pass(value, later.result);
    }

    /// Where a value is best read from, if it is not worth a register.
    fn stays_in_memory(&self, (value, next_use): (Value, usize)) -> Option<Memory> {
        let is_loose = self.registers[value.index()].is_none() && !self.graph[value].op.gives_mask();
        self.homes[value.index()].filter(|home| is_loose && (home.stride == 0 || next_use == NEVER))
    }

    fn fetch(&mut self, value: Value, now: usize) -> Register {
        self.registers[value.index()].unwrap_or_else(|| {
            let register = self.take_register(value, now);
            self.assembler.load(register, self.homes[value.index()].expect("a value is never lost"));
            register
        })
    }

    /// Sees that a value is in memory.
    fn spill(&mut self, value: Value) -> Memory {
        *self.homes[value.index()].get_or_insert_with(|| {
            let spill = self.free_spills.pop().unwrap_or_else(|| take_scratch(&mut self.blocks, 0));
            self.assembler.store(spill, self.registers[value.index()].expect("a value is never lost"));
            spill
        })
    }

    /// Moves on to a value's next use, and frees what it holds if there is none.
    fn pass(&mut self, value: Value, next_use: usize) {
        self.next_uses[value.index()] = next_use;
        if next_use == NEVER {
            self.release(value);
            let is_spill = |home: &mut Memory| home.base == Base::Scratch && home.offset >= self.first_spill;
            self.free_spills.extend(self.homes[value.index()].take_if(is_spill));
        }
    }

    fn release(&mut self, value: Value) {
        if let Some(register) =
            self.registers[value.index()].take_if(|register| self.pinned >> *register & 1 == 0)
        {
            self.holders[usize::from(register)] = None;
        }
    }

    /// It never takes that of a value whose next use is `now`.
    fn take_register(&mut self, value: Value, now: usize) -> Register {
        let choices = self.assembler.registers(self.graph[value].op.gives_mask());
        let free = choices.clone().find(|&register| self.holders[usize::from(register)].is_none());
        let register = free.unwrap_or_else(|| {
            let held = choices
                .filter(|register| self.pinned >> register & 1 == 0)
                .filter_map(|register| Some((register, self.holders[usize::from(register)]?)));
            // One that is in memory already makes way for half the price.
            let gain = |other: Value| {
                (self.next_uses[other.index()] - now) << u8::from(self.homes[other.index()].is_some())
            };
            let (register, other) = held.max_by_key(|&(_, other)| gain(other)).expect("there are registers");
            self.spill(other);
            self.release(other);
            register
        });
        (self.holders[usize::from(register)], self.registers[value.index()]) = (Some(value), Some(register));
        register
    }

    fn skip(&mut self, mask: Value, taken_where: bool, now: usize, next_use: usize) {
        let register = self.fetch(mask, now);
        let jump = self.assembler.skip(register, taken_where);
        self.pass(mask, next_use);
        let is_unsaved =
            |holder: &Option<Value>| holder.is_some_and(|value| self.homes[value.index()].is_none());
        let unsaved =
            self.holders.iter().rev().fold(0, |bits, holder| bits << 1 | u64::from(is_unsaved(holder)));
        self.skips.push(OpenSkip { jump, holders: self.holders, unsaved });
    }

    /// Makes the two ways agree: what was loaded since the skip is forgotten, and the way round spills what was spilt.
    /// What was worked out since the skip is left stale, for nothing chooses it.
    fn join(&mut self) {
        let OpenSkip { mut jump, holders, unsaved } = self.skips.pop().expect("a join has its skip");
        let mut spills = Vec::new();
        for (register, before) in holders.into_iter().enumerate() {
            let is_loaded = |value: &Value| Some(*value) != before && self.homes[value.index()].is_some();
            if let Some(loaded) = self.holders[register].filter(is_loaded) {
                self.release(loaded);
            }
            let spill =
                before.filter(|_| unsaved >> register & 1 == 1).and_then(|value| self.homes[value.index()]);
            spills.extend(spill.map(|spill| (spill, register as Register)));
        }
        if !spills.is_empty() {
            let way_round = std::mem::replace(&mut jump, self.assembler.jump());
            self.assembler.land(way_round);
            spills.into_iter().for_each(|(spill, register)| self.assembler.store(spill, register));
        }
        self.assembler.land(jump);
    }
}
