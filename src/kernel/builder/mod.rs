//! Writes a [`Program`], sharing repeated operations and folding what is known.
//! No rewrite here changes a result, even for NaN, infinities or signed zeros.

mod fuse;
mod logic;
mod loops;
mod masks;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::logic::{Formula, Logic};
pub(crate) use self::loops::ClosedLoop;
use super::gather::{Access, Gather, Payload};
use super::program::{Node, evaluate, evaluate_call, needed};
use super::{Binary, Convert, Function, Inputs, Integer, Op, Query, Type, Unary, Var};
use crate::particles::Column;

pub(crate) struct Builder {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Var>,
    logic: Logic,
    formulas: FxHashMap<Var, Formula>,
    masks: FxHashMap<Formula, Var>,
    /// What each column holds at this point of the program, and whether that is to be stored.
    columns: BTreeMap<Column, (Var, bool)>,
    /// The `Enter` of each, outermost first.
    open_loops: Vec<Var>,
    /// Bits that are zero, though no shader compiler can know it. See [`Self::fenced`].
    pub(super) hidden_zero: Option<Var>,
}

/// A point in the writing of a program, to come back to.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    nodes: usize,
    columns: BTreeMap<Column, (Var, bool)>,
    open_loops: usize,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Builder {
            nodes: Vec::new(),
            known: FxHashMap::default(),
            logic: Logic::default(),
            formulas: [(Var::NEVER, Formula::FALSE), (Var::ALWAYS, Formula::TRUE)].into_iter().collect(),
            masks: [(Formula::FALSE, Var::NEVER), (Formula::TRUE, Var::ALWAYS)].into_iter().collect(),
            columns: BTreeMap::new(),
            open_loops: Vec::new(),
            hidden_zero: None,
        };
        builder.typed_constant(0.0, Type::Mask);
        builder.typed_constant(1.0, Type::Mask);
        builder
    }
}

impl Builder {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// How many steps its reasoning about masks has taken.
    pub fn reasoning(&self) -> usize {
        self.logic.work
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            nodes: self.nodes.len(),
            columns: self.columns.clone(),
            open_loops: self.open_loops.len(),
        }
    }

    /// Forgets all that was written since the checkpoint.
    pub fn roll_back(&mut self, to: &Checkpoint) {
        for (node, at) in self.nodes.drain(to.nodes..).zip(to.nodes as u32..) {
            self.known.remove(&node);
            self.formulas.remove(&Var(at));
        }
        self.masks.retain(|_, mask| mask.index() < to.nodes);
        self.open_loops.truncate(to.open_loops);
        self.restore_columns(to);
    }

    /// Has the columns hold what they did at the checkpoint.
    pub fn restore_columns(&mut self, to: &Checkpoint) {
        self.columns.clone_from(&to.columns);
    }

    /// The columns that were given another value since the checkpoint.
    pub fn changed_columns(&self, since: &Checkpoint) -> Vec<Column> {
        let changed = self.columns.iter().filter(|(column, held)| since.columns.get(column) != Some(held));
        changed.map(|(&column, _)| column).collect()
    }

    pub fn type_of(&self, var: Var) -> Type {
        self.nodes[var.index()].ty
    }

    pub fn is_uniform(&self, var: Var) -> bool {
        self.nodes[var.index()].uniform
    }

    pub fn as_constant(&self, var: Var) -> Option<f64> {
        match self.nodes[var.index()].op {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The value of a uniform that rests only on constants and on inputs to which `input` gives a value.
    pub fn resolve(&self, var: Var, input: &mut dyn FnMut(usize) -> Option<f64>) -> Option<f64> {
        if self.as_constant(var).is_some() || !self.is_uniform(var) || self.nodes[var.index()].late {
            return self.as_constant(var);
        }
        let nodes = &self.nodes[..=var.index()];
        let mut values = vec![f64::NAN; nodes.len()];
        let mut calls = FxHashMap::default();
        for (at, _) in needed(nodes, [var]).into_iter().enumerate().filter(|(_, needed)| *needed) {
            let node = &nodes[at];
            let args: Vec<f64> = node.args.iter().map(|arg| values[arg.index()]).collect();
            match node.op {
                Op::Input(index) => values[at] = input(index as usize)?,
                Op::Element(_) | Op::Fetch(_) | Op::Root(_) | Op::Gather(_) => return None,
                Op::Call(function) => {
                    let types = node.args.iter().map(|&arg| self.type_of(arg));
                    calls.insert(at, evaluate_call(function, types.zip(args)));
                }
                Op::Output(output) => values[at] = calls[&node.args[0].index()][usize::from(output)],
                op => values[at] = evaluate(op, &args, &Inputs::default()),
            }
        }
        values.pop()
    }

    fn intern(&mut self, op: Op, args: &[Var], ty: Type) -> Var {
        let (mut uniform, mut late, mut depth) = (!matches!(op, Op::Load(_) | Op::Query(..)), false, 0);
        for arg in args.iter().map(|arg| &self.nodes[arg.index()]) {
            (uniform, late, depth) = (uniform && arg.uniform, late || arg.late, depth.max(arg.depth));
        }
        self.share(Node { op, args: args.to_vec(), ty, uniform, late, depth })
    }

    fn share(&mut self, node: Node) -> Var {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Var(self.nodes.len() as u32 - 1)
        })
    }

    fn constants(&self, args: &[Var]) -> Option<Vec<f64>> {
        args.iter().map(|&arg| self.as_constant(arg)).collect()
    }

    fn fold(&mut self, op: Op, args: &[Var], ty: Type) -> Var {
        match self.constants(args) {
            Some(values) => self.typed_constant(evaluate(op, &values, &Inputs::default()), ty),
            None => self.intern(op, args, ty),
        }
    }

    /// A handle can only be zero, which is none.
    pub fn typed_constant(&mut self, value: f64, ty: Type) -> Var {
        assert!(ty != Type::Handle || value.to_bits() == 0);
        self.intern(Op::Constant(value.to_bits()), &[], ty)
    }

    pub fn constant(&mut self, value: f64) -> Var {
        self.typed_constant(value, Type::Real)
    }

    pub fn bits(&mut self, value: u32) -> Var {
        self.typed_constant(value.into(), Type::Bits)
    }

    pub fn input(&mut self, index: usize, ty: Type) -> Var {
        assert!(ty != Type::Handle);
        self.intern(Op::Input(index as u32), &[], ty)
    }

    pub fn widen(&mut self, x: Var) -> Var {
        match self.type_of(x) {
            Type::Wide => x,
            Type::Bits => self.convert(Convert::Unsigned, x),
            Type::Handle => unreachable!("a handle is not a number"),
            _ => self.fold(Op::Widen, &[x], Type::Wide),
        }
    }

    pub fn join(&mut self, low: Var, high: Var) -> Var {
        self.fold(Op::Join, &[low, high], Type::Wide)
    }

    /// Rounds a number to f32.
    pub fn single(&mut self, x: Var) -> Var {
        let node = &self.nodes[x.index()];
        let rounded = match node.op {
            Op::Unary(Unary::Single) | Op::Convert(_) => true,
            Op::Output(_) if node.uniform => !matches!(
                self.nodes[node.args[0].index()].op,
                Op::Gather(Gather { payload: Payload::Number(_), .. })
            ),
            _ => !node.uniform,
        };
        match node.ty {
            Type::Real if rounded => x,
            Type::Real | Type::Wide => self.fold(Op::Unary(Unary::Single), &[x], Type::Real),
            Type::Bits | Type::Mask | Type::Handle => x,
        }
    }

    /// Brings two values to one type: a wide one makes the other wide.
    fn alike(&mut self, a: Var, b: Var) -> [Var; 2] {
        if self.type_of(a) == self.type_of(b) { [a, b] } else { [self.widen(a), self.widen(b)] }
    }

    pub fn unary(&mut self, op: Unary, x: Var) -> Var {
        if op == Unary::Single { self.single(x) } else { self.fold(Op::Unary(op), &[x], self.type_of(x)) }
    }

    pub fn binary(&mut self, op: Binary, a: Var, b: Var) -> Var {
        let [a, b] = self.alike(a, b);
        match (op, self.as_constant(a), self.as_constant(b)) {
            (Binary::Multiply | Binary::Divide | Binary::Power, _, Some(1.0)) => a,
            (Binary::Multiply, Some(1.0), _) => b,
            (Binary::Subtract, _, Some(zero)) if zero.to_bits() == 0 => a,
            (Binary::Power, _, Some(2.0)) => self.multiply(a, a),
            _ => self.fold(Op::Binary(op), &[a, b], self.type_of(a)),
        }
    }

    pub fn add(&mut self, a: Var, b: Var) -> Var {
        self.binary(Binary::Add, a, b)
    }

    pub fn subtract(&mut self, a: Var, b: Var) -> Var {
        self.binary(Binary::Subtract, a, b)
    }

    pub fn multiply(&mut self, a: Var, b: Var) -> Var {
        self.binary(Binary::Multiply, a, b)
    }

    pub fn integer(&mut self, op: Integer, a: Var, b: Var) -> Var {
        debug_assert!(self.type_of(a) == Type::Bits && self.type_of(b) == Type::Bits);
        match (op, self.as_constant(b)) {
            (Integer::Multiply | Integer::And, Some(0.0)) => b,
            (_, Some(0.0)) => a,
            _ => self.fold(Op::Integer(op), &[a, b], Type::Bits),
        }
    }

    /// A number is first rounded or widened to the type that `op` takes.
    pub fn convert(&mut self, op: Convert, x: Var) -> Var {
        let (from, to) = op.types();
        let x = if from == Type::Wide { self.widen(x) } else { self.single(x) };
        debug_assert_eq!(self.type_of(x), from);
        let node = &self.nodes[x.index()];
        match (op, node.op) {
            (Convert::Wrap, Op::Convert(Convert::Unsigned | Convert::Signed))
            | (Convert::ToBits, Op::Convert(Convert::FromBits))
            | (Convert::FromBits, Op::Convert(Convert::ToBits)) => node.args[0],
            // That saves a copy.
            (Convert::FromBits, fetch @ Op::Fetch(_)) if !node.uniform => {
                self.intern(fetch, &[node.args[0]], to)
            }
            _ => self.fold(Op::Convert(op), &[x], to),
        }
    }

    /// The same number, which a shader compiler can neither fuse nor reassociate with what uses it.
    pub(super) fn fenced(&mut self, x: Var) -> Var {
        let Some(zero) = self.hidden_zero.filter(|_| self.as_constant(x).is_none()) else { return x };
        let bits = self.convert(Convert::ToBits, x);
        let bits = self.integer(Integer::Xor, bits, zero);
        self.convert(Convert::FromBits, bits)
    }

    pub fn call(&mut self, function: Function, args: &[Var]) -> Vec<Var> {
        let args: Vec<Var> = args.iter().map(|&arg| self.single(arg)).collect();
        let types = (0..function.outputs()).map(|output| function.output_type(output));
        if let Some(values) = self.constants(&args) {
            let outputs = evaluate_call(function, args.iter().map(|&arg| self.type_of(arg)).zip(values));
            return types.zip(outputs).map(|(ty, value)| self.typed_constant(value, ty)).collect();
        }
        if function.is_expanded() && !args.iter().all(|&arg| self.is_uniform(arg)) {
            return self.expand(Op::Call(function), &args);
        }
        self.outputs(Op::Call(function), &args, types)
    }

    /// The answer is unspecified where `mask` is not set.
    pub fn query(&mut self, resource: usize, query: Query, mask: Var, words: &[Var]) -> Vec<Var> {
        let mask = self.and(self.running(), mask);
        let args: Vec<Var> = [mask].into_iter().chain(words.iter().map(|&word| self.single(word))).collect();
        self.outputs(
            Op::Query(resource as u32, query),
            &args,
            (0..query.outputs()).map(|_| query.output_type()),
        )
    }

    /// A row, and the next cursor. It is for the innermost open loop.
    pub fn next_neighbour(&mut self, points: usize, cursor: Var, probe: [Var; 6]) -> [Var; 2] {
        let args = [&[self.running(), cursor][..], &probe].concat();
        let outputs = self.outputs(Op::NextNeighbour(points as u32), &args, [Type::Bits; 2].into_iter());
        [outputs[0], outputs[1]]
    }

    fn outputs(&mut self, op: Op, args: &[Var], types: impl Iterator<Item = Type>) -> Vec<Var> {
        let call = self.intern(op, args, Type::Real);
        types.zip(0..).map(|(ty, output)| self.intern(Op::Output(output), &[call], ty)).collect()
    }

    pub fn element(&mut self, list: usize, index: Var) -> Var {
        self.intern(Op::Element(list as u32), &[index], Type::Real)
    }

    pub fn fetch(&mut self, words: usize, index: Var) -> Var {
        debug_assert_eq!(self.type_of(index), Type::Bits);
        self.intern(Op::Fetch(words as u32), &[index], Type::Bits)
    }

    pub fn root(&mut self, resource: usize) -> Var {
        self.intern(Op::Root(resource as u32), &[], Type::Handle)
    }

    /// The kind of what is found, then its payload. An access that has no key ignores it.
    pub fn gather(&mut self, gather: Gather, object: Var, key: Var) -> Vec<Var> {
        let by_handle = gather.access == Access::Field;
        assert!(self.type_of(object) == Type::Handle && (self.type_of(key) == Type::Handle) == by_handle);
        let key = if by_handle { key } else { self.widen(key) };
        self.outputs(Op::Gather(gather), &[object, key], gather.outputs())
    }

    pub fn same(&mut self, a: Var, b: Var) -> Var {
        if a == b { Var::ALWAYS } else { self.fold(Op::Same, &[a.min(b), a.max(b)], Type::Mask) }
    }

    /// What the column holds at this point of the program.
    pub fn load(&mut self, column: Column) -> Var {
        let bits =
            Column::ID.contains(&column) || [Column::LEG_STEP, Column::SALT, Column::OWNER].contains(&column);
        match self.columns.get(&column) {
            Some(&(var, _)) => var,
            None => self.intern(Op::Load(column), &[], if bits { Type::Bits } else { Type::Real }),
        }
    }

    pub fn load_all(&mut self, columns: impl IntoIterator<Item = Column>) -> Vec<Var> {
        columns.into_iter().map(|column| self.load(column)).collect()
    }

    /// Writes to the column where `mask` is set.
    pub fn store(&mut self, column: Column, value: Var, mask: Var) {
        let (value, old) = (self.single(value), self.load(column));
        let value = self.select(mask, value, old);
        if value != old {
            self.columns.insert(column, (value, true));
        }
    }

    pub fn store_all(&mut self, columns: impl IntoIterator<Item = Column>, values: &[Var], mask: Var) {
        for (column, &value) in columns.into_iter().zip(values) {
            self.store(column, value, mask);
        }
    }

    /// Has later loads of the column give `value`, without anything being stored.
    pub fn substitute(&mut self, column: Column, value: Var) {
        self.columns.insert(column, (value, false));
    }

    /// Drops what was written to the column, since nothing after the program reads it.
    pub fn discard(&mut self, column: Column) {
        self.columns.remove(&column);
    }

    pub fn report(&mut self, mask: Var, tag: u32, values: &[Var]) {
        self.hand_back(Op::Report(tag), mask, values);
    }

    /// The first of `values` is the place.
    pub fn deposit(&mut self, mask: Var, label: u32, values: &[Var]) {
        self.hand_back(Op::Deposit(label), mask, values);
    }

    fn hand_back(&mut self, op: Op, mask: Var, values: &[Var]) {
        let mask = self.and(self.running(), mask);
        if mask != Var::NEVER {
            let values = values.iter().map(|&value| self.single(value));
            let args: Vec<Var> = [mask].into_iter().chain(values).collect();
            self.fixed(op, &args, Type::Mask, false);
        }
    }

    /// Gives up on the particles where all of `masks` are set.
    pub fn bail_out(&mut self, masks: &[Var], tag: u32) {
        let (mut args, mut all) = (Vec::new(), Var::ALWAYS);
        for &mask in masks.iter().chain(&[self.running()]) {
            all = self.and(all, mask);
            if !args.contains(&mask) && mask != Var::ALWAYS {
                args.push(mask);
            }
        }
        if all != Var::NEVER {
            self.fixed(
                Op::Bailout(tag),
                if args.is_empty() { &[Var::ALWAYS] } else { &args },
                Type::Mask,
                false,
            );
        }
    }
}
