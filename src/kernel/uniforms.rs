//! The values that are the same for all particles of a run: worked out once, in f64, and spread
//! over a block each for the loops to read.

use super::gather::Gathered;
use super::scalars::run_scalars;
use super::tape::Tape;
use super::{Inputs, Type};
use crate::particles::{Block, LANES};

#[derive(Default)]
pub(super) struct Uniforms {
    /// The tape that they were last worked out for.
    tape: Option<u64>,
    scalars: Vec<f64>,
    /// For each of the tape's uniforms. Only a double one uses its second block.
    blocks: Vec<[Block; 2]>,
    found: Gathered,
}

impl Uniforms {
    pub fn update(&mut self, tape: &Tape, inputs: &Inputs) {
        // Emitters that are alike follow one another, and have them all in common.
        let unchanged = |&(index, at): &(u32, u32)| {
            inputs.numbers[index as usize].to_bits() == self.scalars[at as usize].to_bits()
        };
        if self.tape == Some(tape.id) && inputs.resources.is_empty() && tape.inputs.iter().all(unchanged) {
            return;
        }
        self.tape = Some(tape.id);
        self.run_prelude(tape, inputs);
        if self.blocks.len() < tape.uniforms.len() {
            self.blocks.resize(tape.uniforms.len(), bytemuck::Zeroable::zeroed());
        }
        for (blocks, &(at, ty)) in self.blocks.iter_mut().zip(&tape.uniforms) {
            match (self.scalars[at as usize], ty) {
                (value, ty) if ty.is_double() => *blocks = bytemuck::cast([value; LANES]),
                (value, ty) => blocks[0] = Block([ty.to_word(value); LANES]),
            }
        }
    }

    fn run_prelude(&mut self, tape: &Tape, inputs: &Inputs) {
        self.scalars.clone_from(&tape.constants);
        let scalars = &mut self.scalars[..];
        tape.inputs.iter().for_each(|&(index, at)| scalars[at as usize] = inputs.numbers[index as usize]);
        run_scalars(tape, &tape.prelude, scalars, inputs, &mut self.found);
    }

    pub fn scalars(&self) -> &[f64] {
        &self.scalars
    }

    /// One of the prelude's values, as a column would hold it.
    pub fn word(&self, at: u32, ty: Type) -> u32 {
        ty.to_word(self.scalars[at as usize])
    }

    pub fn blocks(&self, tape: &Tape) -> &[[Block; 2]] {
        &self.blocks[..tape.uniforms.len()]
    }
}
