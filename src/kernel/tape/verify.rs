//! Checks what the unsafe code that runs a tape takes for granted.

use rustc_hash::FxHashMap;

use super::format::Action;
use super::layout::{Layout, Location, Step};
use crate::kernel::Type;

impl Layout<'_> {
    /// Each step reads registers that still hold its arguments, and writes only where it may.
    pub fn verify(&self, steps: &[Step]) {
        let mut held: FxHashMap<u32, usize> = FxHashMap::default();
        let (mut wrote_column, mut skippable_until) = (false, 0);
        for (at, step) in steps.iter().enumerate() {
            let instruction = self.tape.instructions[at];
            assert_eq!(instruction.count as usize, step.args.len() + step.results.len(), "{instruction:?}");
            for &arg in &step.args {
                if let Some(Location::Register(register)) = self.places[arg] {
                    assert_eq!(held.get(&register), Some(&arg), "{instruction:?} reads a lost value");
                }
            }
            for &result in &step.results {
                let double = self.types[result].is_double();
                assert!(self.types[result] != Type::Handle || at >= skippable_until, "a handle may be stale");
                match self.places[result] {
                    Some(Location::Register(register)) => {
                        assert!(register as usize + usize::from(double) < self.tape.register_count);
                        held.insert(register, result);
                    }
                    Some(Location::Column(column)) => {
                        assert!(!double && self.tape.written.contains(&column), "{instruction:?}");
                        wrote_column = true;
                    }
                    place => {
                        assert!(matches!(
                            (step.action, place),
                            (Action::Scalars(_), Some(Location::Late(..)))
                        ))
                    }
                }
            }
            match step.action {
                Action::Branch { length, .. } => {
                    skippable_until = skippable_until.max(at + 1 + length as usize)
                }
                Action::Bailout(_) | Action::Enter(_) | Action::Repeat(_) => {
                    assert!(!wrote_column && at >= skippable_until, "{instruction:?} is out of place");
                }
                _ => {}
            }
        }
    }
}
