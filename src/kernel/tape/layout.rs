//! A tape in the making: steps over values, which get their places last.

use super::format::{Action, Tape};
use crate::kernel::Type;
use crate::kernel::program::Node;
use crate::particles::Column;

/// Where an operand lies. The runner turns each into a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Location {
    Column(Column),
    /// One of the prelude's scalars.
    Uniform(u32, Type),
    /// A scalar that rests on a loop.
    Late(u32, Type),
    /// The first of a value's registers; a double one has two.
    Register(u32),
}

/// An instruction over values, before they have places. Values are nodes' indices, or new ones.
pub(super) struct Step {
    pub action: Action,
    pub args: Vec<usize>,
    pub results: Vec<usize>,
}

pub(super) struct Layout<'a> {
    pub nodes: &'a [Node],
    /// For each value, its place once it has one.
    pub places: Vec<Option<Location>>,
    pub types: Vec<Type>,
    pub tape: Tape,
}

impl Layout<'_> {
    pub fn new_value(&mut self, ty: Type, place: Option<Location>) -> usize {
        self.places.push(place);
        self.types.push(ty);
        self.places.len() - 1
    }

    /// Adds a step that copies `value` into a register, and gives the copy.
    pub fn copy(&mut self, value: usize, steps: &mut Vec<Step>) -> usize {
        let copy = self.new_value(self.types[value], None);
        let action = if self.types[value].is_double() { Action::CopyDouble } else { Action::Copy };
        steps.push(Step { action, args: vec![value], results: vec![copy] });
        copy
    }

    /// The number of a uniform value among the tape's scalars.
    pub fn scalar(&self, value: usize) -> Option<u32> {
        match self.places[value]? {
            Location::Uniform(at, _) | Location::Late(at, _) => Some(at),
            Location::Column(_) | Location::Register(_) => None,
        }
    }
}
