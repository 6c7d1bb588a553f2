//! Lays a [`Program`] out for the CPU: a uniform prelude, then instructions that each loop over
//! a batch. Registers are reused so that a batch stays in the first-level cache, and results go
//! straight to their columns where that is safe.

mod absorb;
mod branches;
mod peephole;

use rustc_hash::FxHashMap;

use self::absorb::absorb;
use self::branches::add_branches;
use self::peephole::peephole;
pub(super) use self::peephole::{Fused, Line};
use super::program::{Node, needed};
use super::{Binary, Function, Op, Program, Type};
use crate::particles::Column;

/// Where an operand lies. The runner turns each into a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Column(Column),
    /// One of the prelude's values.
    Uniform(u32, Type),
    /// The first of a value's registers; a wide value has two.
    Register(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum Action {
    /// An operation whose last argument has this type.
    Plain(Op, Type),
    Fused(Fused),
    /// Arithmetic on f32s, up to three operations in one loop; `lanes::run_batch` has the formulas.
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    MultiplySubtract,
    SubtractProduct,
    AddMultiply,
    SubtractMultiply,
    MultiplyTwice,
    MultiplyAddMultiply,
    MultiplySubtractMultiply,
    AddProducts,
    Copy,
    /// Passes over the next `length` instructions, unless a mask is `taken_where` in some lane.
    Branch {
        taken_where: bool,
        length: u32,
    },
    Refuse(u32),
    Report(u32),
}

/// Its operands, arguments and then results, are a run of [`Tape::operands`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub action: Action,
    pub first: u32,
    pub count: u32,
}

/// One uniform operation, on the values at `args`. For a call, those are instead the start and
/// end of its run of [`Tape::call_args`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Scalar {
    pub op: Op,
    pub result: u32,
    pub args: [u32; 3],
}

#[derive(Debug, Default)]
pub(crate) struct Tape {
    /// That of its program.
    pub(super) id: u64,
    /// The prelude's values before it runs, with the constants in place.
    pub(super) constants: Vec<f64>,
    /// Each input that is read, and which of those values it is.
    pub(super) inputs: Vec<(u32, u32)>,
    pub(super) prelude: Vec<Scalar>,
    pub(super) call_args: Vec<(u32, Type)>,
    /// The places of operands, which are numbered through these three lists in turn.
    pub(super) columns: Vec<Column>,
    pub(super) uniforms: Vec<(u32, Type)>,
    pub(super) registers: Vec<u32>,
    pub(super) instructions: Vec<Instruction>,
    /// How many of those sample Perlin noise.
    pub(super) noise_calls: usize,

    pub(super) operands: Vec<u32>,
    pub(super) register_count: usize,

    pub(super) written: Vec<Column>,
    /// Columns that end up holding one uniform value, and so need no loop and no memory.
    pub(super) filled: Vec<(Column, u32, Type)>,
}

/// An instruction over values, before they have places. Values are nodes' indices, or new ones.
struct Step {
    action: Action,
    args: Vec<usize>,
    results: Vec<usize>,
}

struct Layout<'a> {
    nodes: &'a [Node],
    /// For each value, its place once it has one.
    places: Vec<Option<Place>>,
    tape: Tape,
}

impl Tape {
    pub fn new(program: &Program) -> Tape {
        let tape = Tape { id: program.id, ..Tape::default() };
        let mut layout = Layout { nodes: &program.nodes, places: vec![None; program.nodes.len()], tape };
        layout.write_prelude();
        let mut stores = Vec::new();
        for &(column, var) in &program.stores {
            match layout.places[var.index()] {
                // A refused batch must keep its old values.
                Some(Place::Uniform(at, ty)) if program.refusals.is_empty() => {
                    layout.tape.filled.push((column, at, ty))
                }
                _ => stores.push((column, var.index())),
            }
        }
        let steps = layout.order(program, &mut stores);
        let mut steps = add_branches(steps, stores.iter().map(|store| store.1), layout.places.len());
        layout.place_stores(&mut steps, &stores);
        layout.allocate(&steps);
        let is_noise = |step: &&Step| matches!(step.action, Action::Fused(Fused::Perlin(_)));
        layout.tape.noise_calls = steps.iter().filter(is_noise).count();
        layout.tape
    }
}

impl Layout<'_> {
    fn new_value(&mut self, place: Option<Place>) -> usize {
        self.places.push(place);
        self.places.len() - 1
    }

    fn write_prelude(&mut self) {
        let tape = &mut self.tape;
        let mut results = vec![0; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            results[at] = tape.constants.len() as u32;
            match node.op {
                Op::Load(column) => self.places[at] = Some(Place::Column(column)),
                _ if !node.uniform => {}
                Op::Constant(bits) => tape.constants.push(f64::from_bits(bits)),
                Op::Input(index) => {
                    tape.inputs.push((index, results[at]));
                    tape.constants.push(0.0);
                }
                Op::Output(output) => results[at] = results[node.args[0].index()] + u32::from(output),
                op @ Op::Call(_) => {
                    let first = tape.call_args.len() as u32;
                    tape.call_args.extend(
                        node.args.iter().map(|arg| (results[arg.index()], self.nodes[arg.index()].ty)),
                    );
                    tape.prelude.push(Scalar {
                        op,
                        result: results[at],
                        args: [first, tape.call_args.len() as u32, 0],
                    });
                    tape.constants.extend([0.0; Function::MAX_OUTPUTS]);
                }
                op => {
                    let args =
                        std::array::from_fn(|nth| node.args.get(nth).map_or(0, |arg| results[arg.index()]));
                    tape.prelude.push(Scalar { op, result: results[at], args });
                    tape.constants.push(0.0);
                }
            }
            if node.uniform {
                self.places[at] = Some(Place::Uniform(results[at], node.ty));
            }
        }
    }

    /// For each node, the step that works it out, if it needs one.
    fn steps(&mut self, program: &Program) -> Vec<Option<Step>> {
        let nodes = self.nodes;
        let mut uses = vec![0u32; nodes.len()];
        let reported = program.reports.iter().flat_map(|report| &report.values);
        let stored = program.stores.iter().map(|store| &store.1);
        let masks = program.reports.iter().map(|report| &report.mask);
        let masks = masks.chain(program.refusals.iter().map(|refusal| &refusal.0));
        reported.chain(stored).chain(masks).for_each(|var| uses[var.index()] += 1);
        // Backwards, so that a node which only peepholes took in is left with no uses.
        let mut fused = FxHashMap::default();
        for (at, node) in nodes.iter().enumerate().rev() {
            if uses[at] > 0 && !node.uniform {
                fused.extend(peephole(nodes, node).map(|found| (at, found)));
                let args = fused.get(&at).map_or(&node.args, |(_, args)| args);
                args.iter().for_each(|arg| uses[arg.index()] += 1);
            }
        }
        let mut outputs = FxHashMap::default();
        for (at, node) in nodes.iter().enumerate() {
            if let Op::Output(output) = node.op {
                outputs.insert((node.args[0].index(), usize::from(output)), at);
            }
        }

        let mut steps: Vec<Option<Step>> = Vec::with_capacity(nodes.len());
        for (at, node) in nodes.iter().enumerate() {
            if uses[at] == 0 || self.places[at].is_some() || matches!(node.op, Op::Output(_)) {
                steps.push(None);
                continue;
            }
            let (fused, args) =
                fused.get(&at).map_or((None, &node.args), |(fused, args)| (Some(*fused), args));
            let args: Vec<usize> = args.iter().map(|arg| arg.index()).collect();
            let mut pick = |count: usize| -> Vec<usize> {
                (0..count)
                    .map(|n| outputs.get(&(at, n)).copied().unwrap_or_else(|| self.new_value(None)))
                    .collect()
            };
            let results = match node.op {
                Op::Call(function) => pick(function.outputs()),
                Op::Sample(_) => pick(6),
                _ => vec![at],
            };
            let action = match (node.op, nodes[args[args.len() - 1]].ty) {
                (Op::Binary(Binary::Add), Type::Real) => Action::Add,
                (Op::Binary(Binary::Subtract), Type::Real) => Action::Subtract,
                (Op::Binary(Binary::Multiply), Type::Real) => Action::Multiply,
                (op, ty) => Action::Plain(op, ty),
            };
            let mut step = Step { action: fused.map_or(action, Action::Fused), args, results };
            absorb(&mut step, &mut steps, &uses);
            steps.push(Some(step));
        }
        steps
    }

    /// Puts the refusals, and what they rest on, before anything that may write to a column.
    fn order(&mut self, program: &Program, stores: &mut [(Column, usize)]) -> Vec<Step> {
        let mut steps = self.steps(program);
        let early = needed(self.nodes, program.refusals.iter().map(|refusal| refusal.0));
        let mut ordered: Vec<Step> = steps
            .iter_mut()
            .zip(&early)
            .filter(|(_, early)| **early)
            .filter_map(|(step, _)| step.take())
            .collect();
        let effect = |action, args| Step { action, args, results: Vec::new() };
        ordered.extend(
            program.refusals.iter().map(|&(mask, tag)| effect(Action::Refuse(tag), vec![mask.index()])),
        );
        // One column stored to another is copied before it can be overwritten.
        for (_, value) in stores {
            if let Some(Place::Column(_)) = self.places[*value] {
                let copy = self.new_value(None);
                ordered.push(Step { action: Action::Copy, args: vec![*value], results: vec![copy] });
                *value = copy;
            }
        }
        ordered.extend(steps.into_iter().flatten());
        ordered.extend(program.reports.iter().map(|report| {
            let args = [report.mask].into_iter().chain(report.values.iter().copied());
            effect(Action::Report(report.tag), args.map(|var| var.index()).collect())
        }));
        ordered
    }

    /// Has a result go straight to its column if the column's old value is not read after that.
    /// Other stores become copies at the end.
    fn place_stores(&mut self, steps: &mut Vec<Step>, stores: &[(Column, usize)]) {
        let mut made = vec![0; self.places.len()];
        let mut last_read: FxHashMap<Column, usize> = FxHashMap::default();
        for (at, step) in steps.iter().enumerate() {
            step.results.iter().for_each(|&result| made[result] = at);
            for &arg in &step.args {
                if let Some(Place::Column(column)) = self.places[arg] {
                    last_read.insert(column, at);
                }
            }
        }
        let last_refusal =
            steps.iter().rposition(|step| matches!(step.action, Action::Refuse(_))).unwrap_or(0);
        for &(column, value) in stores {
            self.tape.written.push(column);
            let free_from = last_read.get(&column).copied().unwrap_or(0).max(last_refusal);
            if self.places[value].is_none() && made[value] >= free_from {
                self.places[value] = Some(Place::Column(column));
            } else {
                let results = vec![self.new_value(Some(Place::Column(column)))];
                steps.push(Step { action: Action::Copy, args: vec![value], results });
            }
        }
    }

    fn allocate(&mut self, steps: &[Step]) {
        let mut last_use = vec![0; self.places.len()];
        for (at, step) in steps.iter().enumerate() {
            step.args.iter().chain(&step.results).for_each(|&value| last_use[value] = at);
        }
        let is_wide =
            |value: usize| usize::from(self.nodes.get(value).is_some_and(|node| node.ty == Type::Wide));
        let mut free: [Vec<u32>; 2] = Default::default();
        let mut operands: Vec<Place> = Vec::new();
        let tape = &mut self.tape;
        for (at, step) in steps.iter().enumerate() {
            let mut release = |values: &[usize], places: &[Option<Place>], free: &mut [Vec<u32>; 2]| {
                for &value in values {
                    if let (Some(Place::Register(register)), true) = (places[value], last_use[value] == at) {
                        free[is_wide(value)].push(register);
                        last_use[value] = usize::MAX;
                    }
                }
            };
            // A loop reads all of a block's arguments before it writes, so a result may take an
            // argument's register.
            release(&step.args, &self.places, &mut free);
            for &result in &step.results {
                self.places[result].get_or_insert_with(|| {
                    Place::Register(free[is_wide(result)].pop().unwrap_or_else(|| {
                        let register = tape.register_count as u32;
                        tape.register_count += 1 + is_wide(result);
                        register
                    }))
                });
            }
            release(&step.results, &self.places, &mut free);

            let first = operands.len() as u32;
            operands.extend(step.args.iter().chain(&step.results).filter_map(|&value| self.places[value]));
            tape.instructions.push(Instruction {
                action: step.action,
                first,
                count: operands.len() as u32 - first,
            });
        }
        self.number_places(&operands);
    }

    fn number_places(&mut self, operands: &[Place]) {
        let mut places = operands.to_vec();
        places.sort_unstable();
        places.dedup();
        let tape = &mut self.tape;
        tape.operands
            .extend(operands.iter().map(|operand| places.partition_point(|place| place < operand) as u32));
        for place in places {
            match place {
                Place::Column(column) => tape.columns.push(column),
                Place::Uniform(value, ty) => tape.uniforms.push((value, ty)),
                Place::Register(register) => tape.registers.push(register),
            }
        }
    }
}
