//! Masks, and choosing between values by them.

use super::Builder;
use super::logic::Formula;
use crate::kernel::program::Node;
use crate::kernel::{Compare, Op, Type, Var};

impl Builder {
    pub fn compare(&mut self, op: Compare, a: Var, b: Var) -> Var {
        let args = self.alike(a, b);
        // A flag that was made from a mask is tested by that mask.
        if let Some([mask, yes, no]) = self.as_select(args[0])
            && let Some(&[yes, no, b]) = self.constants(&[yes, no, args[1]]).as_deref()
        {
            return self.select(mask, Var::truth(op.holds(yes, b)), Var::truth(op.holds(no, b)));
        }
        self.fold(Op::Compare(op), &args, Type::Mask)
    }

    pub fn equals(&mut self, x: Var, value: f64) -> Var {
        let value = self.constant(value);
        self.compare(Compare::Equal, x, value)
    }

    pub fn nonzero(&mut self, x: Var) -> Var {
        let zero = self.equals(x, 0.0);
        self.not(zero)
    }

    /// 1 where the mask is set, and 0 elsewhere.
    pub fn flag(&mut self, mask: Var) -> Var {
        let (one, zero) = (self.constant(1.0), self.constant(0.0));
        self.select(mask, one, zero)
    }

    fn as_select(&self, var: Var) -> Option<[Var; 3]> {
        let node = &self.nodes[var.index()];
        (node.op == Op::Select).then(|| [node.args[0], node.args[1], node.args[2]])
    }

    fn formula(&mut self, mask: Var) -> Formula {
        let formula = *self.formulas.entry(mask).or_insert_with(|| self.logic.atom());
        self.masks.entry(formula).or_insert(mask);
        formula
    }

    fn formula_of(&mut self, meaning: [Var; 3]) -> Option<Formula> {
        let [test, yes, no] = meaning.map(|mask| self.formula(mask));
        self.logic.choose(test, yes, no)
    }

    /// The mask that means `meaning[1]` where `meaning[0]` is set and `meaning[2]` elsewhere.
    fn mask(&mut self, op: Op, args: &[Var], meaning: [Var; 3]) -> Var {
        let formula = self.formula_of(meaning);
        if let Some(&mask) = formula.and_then(|formula| self.masks.get(&formula)) {
            return mask;
        }
        let mask = self.intern(op, args, Type::Mask);
        if let Some(formula) = formula {
            self.formulas.entry(mask).or_insert(formula);
            self.masks.insert(formula, mask);
        }
        mask
    }

    pub fn and(&mut self, a: Var, b: Var) -> Var {
        self.mask(Op::And, &[a, b], [a, b, Var::NEVER])
    }

    pub fn or(&mut self, a: Var, b: Var) -> Var {
        self.mask(Op::Or, &[a, b], [a, Var::ALWAYS, b])
    }

    pub fn not(&mut self, a: Var) -> Var {
        self.mask(Op::Not, &[a], [a, Var::NEVER, Var::ALWAYS])
    }

    pub fn and_not(&mut self, a: Var, b: Var) -> Var {
        let not = self.not(b);
        self.and(a, not)
    }

    /// The value that `mask` is known to have wherever `given` is `holds`.
    pub fn decide(&mut self, mask: Var, given: Var, holds: bool) -> Option<bool> {
        [false, true].into_iter().find(|&value| {
            let other = Var::truth(value);
            let meaning = if holds { [given, mask, other] } else { [given, other, mask] };
            self.formula_of(meaning) == Some(if value { Formula::TRUE } else { Formula::FALSE })
        })
    }

    /// A simpler value that equals `var` wherever `given` is `holds`.
    pub fn assuming(&mut self, mut var: Var, given: Var, holds: bool) -> Var {
        while let Some([mask, yes, no]) = self.as_select(var)
            && let Some(value) = self.decide(mask, given, holds)
        {
            var = if value { yes } else { no };
        }
        if self.type_of(var) == Type::Mask {
            self.decide(var, given, holds).map_or(var, Var::truth)
        } else {
            var
        }
    }

    pub fn select(&mut self, mask: Var, yes: Var, no: Var) -> Var {
        match (mask, &self.nodes[mask.index()]) {
            (Var::ALWAYS, _) => return yes,
            (Var::NEVER, _) => return no,
            (_, Node { op: Op::Not, args, .. }) => return self.select(args[0], no, yes),
            _ => {}
        }
        let (yes, no) = (self.assuming(yes, mask, true), self.assuming(no, mask, false));
        let [yes, no] = self.alike(yes, no);
        match self.type_of(yes) {
            _ if yes == no => yes,
            Type::Mask => self.mask(Op::Select, &[mask, yes, no], [mask, yes, no]),
            ty => self.intern(Op::Select, &[mask, yes, no], ty),
        }
    }
}
