//! All that the program of a pass depends on, as a plain value.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::context::Life;
use crate::math::ease::Ease;
use crate::particles::Column;
use crate::sim::scripts::Code;
use crate::sim::stages::choice::Choice;
use crate::sim::stages::jumps::Upkeep;
use crate::sim::stages::motion::{Aim, Motion};
use crate::sim::stages::newborns::Placement;
use crate::sim::stages::spawn::Paces;
use crate::sim::stages::subnormals::Flushed;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PassKey {
    pub shape: Shape,
    /// The flags of `emit`'s values, if they are known to be clear.
    pub clear_flags: Vec<Column>,
    /// One for each stage that the pass covers.
    pub stages: Vec<StageKey>,
}

/// What concerns every stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub life: Life,
    pub keep_previous: bool,
    /// Some particle may have been killed before the pass.
    pub has_killed: bool,
    pub jumps: Upkeep,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StageKey {
    pub work: Work,
    pub inputs: InputOffsets,
}

/// Where a stage's own inputs start among those of the pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct InputOffsets {
    pub numbers: usize,
    pub resources: usize,
}

/// A stage, as written for what its pool holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// It has nothing to do.
    Idle,
    /// It passes over particles in which `skipped_by` is not zero.
    Entry {
        code: CodeKey,
        skipped_by: Option<Column>,
    },
    Spawn(Paces),
    Place(Placement),
    Choose(Choice),
    Inherit,
    Advance {
        motion: Motion,
        records_previous: bool,
    },
    Tween {
        aims: Vec<Aim>,
        eases: [Option<Ease>; 2],
    },
    Wrap([bool; 3]),
    Finish {
        legs_end: bool,
    },
    Overtime,
    Restart {
        aims: Vec<Aim>,
    },
    Flush(Vec<Flushed>),
}

/// An entry's code, known by its program's id.
#[derive(Clone)]
pub(crate) struct CodeKey(pub Arc<Code>);

impl CodeKey {
    pub fn is(&self, code: &Arc<Code>) -> bool {
        Arc::ptr_eq(&self.0, code)
            || (self.0.program.id == code.program.id
                && self.0.emits == code.emits
                && self.0.speculates == code.speculates)
    }
}

impl PartialEq for CodeKey {
    fn eq(&self, other: &CodeKey) -> bool {
        self.is(&other.0)
    }
}

impl Eq for CodeKey {}

impl Hash for CodeKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.program.id.hash(state);
    }
}
