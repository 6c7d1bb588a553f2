//! Conditions as binary decision diagrams, in which equal conditions are the same number. That
//! shows which branches are dead, and that a variable set on both sides of an `if` is never nil.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formula(u32);

impl Formula {
    pub const FALSE: Formula = Formula(0);
    pub const TRUE: Formula = Formula(1);
}

/// Diagrams can grow exponentially. Past this much work on one result, it is left unanalysed.
const MAX_STEPS: u32 = 200;

#[derive(Default)]
pub(super) struct Logic {
    /// A comparison's number, and the formulas for when it holds and when it does not.
    decisions: Vec<(u32, Formula, Formula)>,
    known: FxHashMap<(u32, Formula, Formula), Formula>,
    results: FxHashMap<[Formula; 3], Formula>,
    atoms: u32,
    /// The steps taken so far.
    pub work: usize,
}

impl Logic {
    /// A condition about which nothing is known.
    pub fn atom(&mut self) -> Formula {
        self.atoms += 1;
        self.decision(self.atoms, Formula::TRUE, Formula::FALSE)
    }

    /// `yes` where `test` holds and `no` elsewhere, unless that is too much work.
    pub fn choose(&mut self, test: Formula, yes: Formula, no: Formula) -> Option<Formula> {
        self.choose_within([test, yes, no], &mut { MAX_STEPS })
    }

    fn choose_within(&mut self, parts: [Formula; 3], steps: &mut u32) -> Option<Formula> {
        match parts {
            [Formula::TRUE, result, _] | [Formula::FALSE, _, result] => return Some(result),
            [result, Formula::TRUE, Formula::FALSE] => return Some(result),
            [_, yes, no] if yes == no => return Some(yes),
            _ => {}
        }
        if let Some(&result) = self.results.get(&parts) {
            return Some(result);
        }
        *steps = steps.checked_sub(1)?;
        self.work += 1;
        let decisions =
            parts.map(|part| part.0.checked_sub(2).map_or((0, part, part), |at| self.decisions[at as usize]));
        let newest = decisions.iter().map(|decision| decision.0).max()?;
        let side = |holds: bool| {
            std::array::from_fn(|at| match decisions[at] {
                (atom, yes, no) if atom == newest => [no, yes][usize::from(holds)],
                _ => parts[at],
            })
        };
        let (yes, no) = (self.choose_within(side(true), steps)?, self.choose_within(side(false), steps)?);
        let result = self.decision(newest, yes, no);
        self.results.insert(parts, result);
        Some(result)
    }

    fn decision(&mut self, atom: u32, yes: Formula, no: Formula) -> Formula {
        if yes == no {
            return yes;
        }
        *self.known.entry((atom, yes, no)).or_insert_with(|| {
            self.decisions.push((atom, yes, no));
            Formula(self.decisions.len() as u32 + 1)
        })
    }
}
