//! Turns a tape into machine code. Each run of arithmetic becomes one function, which goes over a batch with its
//! values in registers. What lies between runs, such as a search or the end of a loop's turn, is the tape's own
//! code on the tape's own batches. So the two give the same bytes, and meet the same deadline.
//!
//! 1. `code` finds the runs and takes each through the rest, and `call` runs the result.
//! 2. `lower` writes a run as a `graph` of vector operations, by way of `values`.
//! 3. `schedule` lays a graph out as loops, with `interleave`, and `registers` gives its values registers.
//! 4. `assembler` is what a processor must supply, and `x86` supplies it. `pages` holds what that writes.

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

mod assembler;
mod call;
mod code;
mod graph;
mod interleave;
mod lower;
mod pages;
mod registers;
mod schedule;
mod values;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

use self::assembler::Assembler;
pub(super) use self::assembler::Source;
pub(super) use self::call::Bound;
pub(super) use self::code::Code;
pub use self::code::time_spent_on_machine_code;
use self::pages::Pages;
use crate::math::simd::Level;

/// A set of instructions that this processor has, and that code can be written for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    #[cfg(target_arch = "x86_64")]
    X86 { has_avx512: bool },
}

impl Target {
    /// Or why there can be no machine code.
    pub fn of(level: Level) -> Result<Target, &'static str> {
        static REFUSAL: LazyLock<Option<String>> = LazyLock::new(|| {
            Pages::new(&[]).err().map(|error| format!("this system refuses executable memory: {error}"))
        });
        let target = match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Some(Target::X86 { has_avx512: false }),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Some(Target::X86 { has_avx512: true }),
            _ => None,
        };
        let target = target.ok_or("machine code needs an x86-64 processor with AVX2")?;
        REFUSAL.as_deref().map_or(Ok(target), Err)
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Target::X86 { has_avx512 } => ["AVX2", "AVX-512"][usize::from(has_avx512)],
        }
    }

    fn assembler(self) -> Box<dyn Assembler> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Target::X86 { has_avx512 } => Box::new(x86::X86::new(has_avx512)),
        }
    }
}
