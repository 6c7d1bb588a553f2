//! Values that write a formula in f64 as wide operations.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::{Binary, Builder, Unary, Var};
use crate::math::number::Double;

#[derive(Clone, Copy)]
pub(crate) struct DoubleSymbol<'a>(&'a RefCell<&'a mut Builder>, Var);

impl Builder {
    /// Writes out a formula, each of whose steps is wide.
    pub fn trace_doubles<const I: usize, const O: usize>(
        &mut self,
        args: [Var; I],
        formula: impl for<'a> FnOnce([DoubleSymbol<'a>; I]) -> [DoubleSymbol<'a>; O],
    ) -> [Var; O] {
        let args = args.map(|arg| self.widen(arg));
        let shared = RefCell::new(self);
        formula(args.map(|arg| DoubleSymbol(&shared, arg))).map(|result| result.1)
    }
}

impl DoubleSymbol<'_> {
    fn write(self, operation: impl FnOnce(&mut Builder, Var) -> Var) -> Self {
        let b = &mut self.0.borrow_mut();
        let result = operation(b, self.1);
        DoubleSymbol(self.0, b.widen(result))
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident => $op:ident),*) => {$(
        impl $operator for DoubleSymbol<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.write(|b, x| b.binary(Binary::$op, x, other.1))
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);

impl Double for DoubleSymbol<'_> {
    fn literal(self, value: f64) -> Self {
        self.write(|b, _| b.constant(value))
    }

    fn rounded_down(self) -> Self {
        self.write(|b, x| b.unary(Unary::Floor, x))
    }

    fn between(self, low: f64, high: f64) -> Self {
        self.write(|b, x| {
            let [low, high] = [low, high].map(|end| b.constant(end));
            let x = b.binary(Binary::Max, x, low);
            b.binary(Binary::Min, x, high)
        })
    }
}

impl Binary {
    /// For the four operations, `//` and `%`.
    pub(super) fn double<D: Double>(self, a: D, b: D) -> D {
        match self {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            Binary::FloorDivide => (a / b).rounded_down(),
            Binary::Modulo => a - (a / b).rounded_down() * b,
            _ => unreachable!("{self:?} is no arithmetic"),
        }
    }
}
