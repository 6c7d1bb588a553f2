//! A program as the CPU's back ends keep it: its tape, and the machine code that lives as long.

use std::sync::{Arc, Mutex};

use super::Program;
use super::jit::{Code, Target};
use super::tape::Tape;
use crate::lock::lock;
use crate::particles::{LANES, Pool};

/// Work is counted in blocks, with some more for each run. This much loses about as long on the tape as code takes to write.
pub(super) const WARM_UP: usize = 512;
const WORK_OF_A_RUN: usize = 4;

pub(super) struct Compiled {
    pub tape: Tape,
    state: Mutex<State>,
}

struct State {
    /// For each of the tape's columns, whether it has been dense in any pool.
    streams: Vec<bool>,
    code: Option<Arc<Code>>,
    /// What has been done on the tape for want of code.
    work: usize,
}

impl Compiled {
    pub fn new(program: &Program) -> Compiled {
        let tape = Tape::new(program);
        Compiled {
            state: Mutex::new(State { streams: vec![false; tape.columns.len()], code: None, work: 0 }),
            tape,
        }
    }

    /// Code that can run on this pool, unless the tape is to. Code works out once what rests only on columns that
    /// are one word, so it is written again if more of them become dense.
    pub fn code(&self, target: Target, pool: &Pool, warm_up: usize) -> Option<Arc<Code>> {
        let State { streams, code, work } = &mut *lock(&self.state);
        let mut has_grown = false;
        for (streams, &column) in streams.iter_mut().zip(&self.tape.columns) {
            has_grown |= pool.same(column).is_none() && !std::mem::replace(streams, true);
        }
        code.take_if(|code| has_grown || code.target != target);
        if code.is_none() && !self.tape.instructions.is_empty() {
            *work += pool.len() / LANES + WORK_OF_A_RUN;
            if *work >= warm_up {
                (*code, *work) = (Code::new(&self.tape, target, streams.clone()).map(Arc::new), 0);
            }
        }
        code.clone()
    }
}
