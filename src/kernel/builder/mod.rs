//! Writes a [`Program`], sharing repeated operations and folding what is known.
//! No rewrite here changes a result, even for NaN, infinities or signed zeros.

mod fuse;
mod logic;
mod masks;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::logic::{Formula, Logic};
use super::program::{Node, Report, evaluate, evaluate_call, needed};
use super::{Binary, Convert, Function, Inputs, Integer, Op, Type, Unary, Var};
use crate::particles::Column;

pub(crate) struct Builder {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Var>,
    logic: Logic,
    formulas: FxHashMap<Var, Formula>,
    masks: FxHashMap<Formula, Var>,
    /// What each column holds at this point of the program, and whether that is to be stored.
    columns: BTreeMap<Column, (Var, bool)>,
    reports: Vec<Report>,
    refusals: Vec<(Var, u32)>,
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
            reports: Vec::new(),
            refusals: Vec::new(),
        };
        builder.typed_constant(0.0, Type::Mask);
        builder.typed_constant(1.0, Type::Mask);
        builder
    }
}

impl Builder {
    pub fn size(&self) -> usize {
        self.nodes.len() + self.reports.len() + self.refusals.len()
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

    /// The value of a uniform, if `leaf` gives one to every input and element that it rests on.
    pub fn resolve(&self, var: Var, leaf: &mut dyn FnMut(Op, &[f64]) -> Option<f64>) -> Option<f64> {
        if self.as_constant(var).is_some() || !self.is_uniform(var) {
            return self.as_constant(var);
        }
        let nodes = &self.nodes[..=var.index()];
        let mut values = vec![f64::NAN; nodes.len()];
        let mut calls = FxHashMap::default();
        for (at, _) in needed(nodes, [var]).into_iter().enumerate().filter(|(_, needed)| *needed) {
            let node = &nodes[at];
            let args: Vec<f64> = node.args.iter().map(|arg| values[arg.index()]).collect();
            match node.op {
                Op::Input(_) | Op::Element(_) => values[at] = leaf(node.op, &args)?,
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
        let varies = matches!(op, Op::Load(_) | Op::Sample(_));
        let uniform = !varies && args.iter().all(|&arg| self.is_uniform(arg));
        let node = Node { op, args: args.to_vec(), ty, uniform };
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

    pub fn typed_constant(&mut self, value: f64, ty: Type) -> Var {
        self.intern(Op::Constant(value.to_bits()), &[], ty)
    }

    pub fn constant(&mut self, value: f64) -> Var {
        self.typed_constant(value, Type::Real)
    }

    pub fn bits(&mut self, value: u32) -> Var {
        self.typed_constant(value.into(), Type::Bits)
    }

    pub fn input(&mut self, index: usize, ty: Type) -> Var {
        self.intern(Op::Input(index as u32), &[], ty)
    }

    pub fn widen(&mut self, x: Var) -> Var {
        match self.type_of(x) {
            Type::Wide => x,
            Type::Bits => self.convert(Convert::Unsigned, x),
            _ => self.fold(Op::Widen, &[x], Type::Wide),
        }
    }

    pub fn join(&mut self, low: Var, high: Var) -> Var {
        self.fold(Op::Join, &[low, high], Type::Wide)
    }

    /// Rounds a number to f32.
    pub fn single(&mut self, x: Var) -> Var {
        let node = &self.nodes[x.index()];
        let rounded =
            !node.uniform || matches!(node.op, Op::Unary(Unary::Single) | Op::Convert(_) | Op::Output(_));
        match node.ty {
            Type::Real if rounded => x,
            Type::Real | Type::Wide => self.fold(Op::Unary(Unary::Single), &[x], Type::Real),
            Type::Bits | Type::Mask => x,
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
            _ => self.fold(Op::Convert(op), &[x], to),
        }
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

    pub fn sample(&mut self, mesh: usize, draws: &[Var]) -> Vec<Var> {
        self.outputs(Op::Sample(mesh as u32), draws, [Type::Real; 6].into_iter())
    }

    fn outputs(&mut self, op: Op, args: &[Var], types: impl Iterator<Item = Type>) -> Vec<Var> {
        let call = self.intern(op, args, Type::Real);
        types.zip(0..).map(|(ty, output)| self.intern(Op::Output(output), &[call], ty)).collect()
    }

    pub fn element(&mut self, list: usize, index: Var) -> Var {
        self.intern(Op::Element(list as u32), &[index], Type::Real)
    }

    /// What the column holds at this point of the program.
    pub fn load(&mut self, column: Column) -> Var {
        let bits = Column::ID.contains(&column) || column == Column::LEG_STEP || column == Column::SALT;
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
        if mask != Var::NEVER {
            let values = values.iter().map(|&value| self.single(value)).collect();
            self.reports.push(Report { mask, tag, values });
        }
    }

    pub fn refuse(&mut self, mask: Var, tag: u32) {
        if mask != Var::NEVER {
            self.refusals.push((mask, tag));
        }
    }
}
