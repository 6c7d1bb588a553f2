//! Which of `p.previous` and `p.from` a function can read of the particle that it is given.
//!
//! These record the past, so it is too late to start once a program loads them, and a hook's program
//! changes with the values outside it. The source bounds every program and every interpreted run.

use rustc_hash::FxHashMap;

use crate::effect::Needs;

/// A particle that is handed on more often than this is taken to reach any code.
const MOST_PARAMETERS_FOLLOWED: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct HistoryReads {
    pub named: Needs,
    /// It reads `p.from` by a name that is not written there.
    pub any_start: bool,
    /// It indexes `p` in that way, or lets `p` go where it cannot be followed.
    pub any_member: bool,
}

impl HistoryReads {
    pub fn unknown() -> HistoryReads {
        HistoryReads { any_member: true, ..HistoryReads::default() }
    }

    pub fn include(&mut self, other: &HistoryReads) {
        self.named.include(&other.named);
        self.any_start |= other.any_start;
        self.any_member |= other.any_member;
    }

    /// What to keep for these reads. `spelled` is all that the script's files spell out.
    pub fn needs(&self, spelled: &Needs) -> Needs {
        let mut needs = self.named.clone();
        if self.any_member || self.any_start {
            needs.include(&Needs { previous: self.any_member && spelled.previous, ..spelled.clone() });
        }
        needs
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Parameter {
    pub function: usize,
    pub position: usize,
}

#[derive(Default)]
pub(super) struct ParameterUse {
    pub reads: HistoryReads,
    /// Parameters of the file's local functions.
    pub passed_to: Vec<Parameter>,
}

/// What one file's functions do with their parameters.
#[derive(Default)]
pub(crate) struct ParameterUses {
    /// Those that read no history and go nowhere are left out.
    pub(super) of_parameters: FxHashMap<Parameter, ParameterUse>,
    /// Of the particles that any `each` visits.
    pub(super) of_visited: ParameterUse,
}

impl ParameterUses {
    /// For a function that takes a particle as its first parameter, which is not `...`.
    pub fn reads_of_hook(&self, function: usize) -> HistoryReads {
        self.follow(HistoryReads::default(), &[Parameter { function, position: 0 }])
    }

    pub fn reads_of_each(&self) -> HistoryReads {
        self.follow(self.of_visited.reads.clone(), &self.of_visited.passed_to)
    }

    fn follow(&self, mut reads: HistoryReads, first: &[Parameter]) -> HistoryReads {
        let (mut waiting, mut seen) = (first.to_vec(), Vec::new());
        while let Some(parameter) = waiting.pop() {
            let Some(uses) = self.of_parameters.get(&parameter).filter(|_| !seen.contains(&parameter)) else {
                continue;
            };
            if seen.len() + uses.passed_to.len() > MOST_PARAMETERS_FOLLOWED {
                return HistoryReads { any_member: true, ..reads };
            }
            seen.push(parameter);
            reads.include(&uses.reads);
            waiting.extend(&uses.passed_to);
        }
        reads
    }
}
