//! Copies a deposit's operands out, a block at a time.

use super::loops::Lanes;
use super::roster::Roster;
use crate::kernel::ops::mask;
use crate::kernel::{Deposits, NOWHERE};
use crate::math::simd::Simd;
use crate::particles::LANES;

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn deposit(self, label: u32, roster: &mut Roster, deposits: &mut Deposits) {
        let ([wanted, places], words) = (self.take(0), &self.operands[2..]);
        let (rows, start) = (roster.rows.len() as u32, deposits.blocks.len());
        for block in 0..self.blocks {
            let (wanted, offsets) = (wanted.read::<u32>(block), roster.offsets.0[block]);
            let mut places = places.read::<u32>(block);
            (0..LANES).for_each(|lane| places[lane] |= !(wanted[lane] & mask(offsets[lane] < rows)));
            if places.iter().fold(NOWHERE, |all, place| all & place) != NOWHERE {
                roster.deposited.push((deposits.blocks.len(), offsets));
                deposits.blocks.push(places);
                deposits.blocks.extend(words.iter().map(|&at| self.table[at as usize].read::<u32>(block)));
            }
        }
        deposits.end_run(label, 1 + words.len(), start);
    }
}
