//! The bounds on how much of a file's functions is kept. A body that passes one is replaced by
//! the reason, so only the hooks that call it are interpreted. What is not kept, as the top level
//! never is, is still read for its locals, tables, lints and inner functions.

use std::collections::BinaryHeap;

use crate::limits::MIB;
use crate::syntax::{Definition, Expression, ExpressionKind as E, Local, Statement, StatementKind as S};

/// So that walking a body fits any thread's stack.
const MAX_DEPTH: u32 = 120;
const MAX_BYTES_OF_ONE: usize = 16 * MIB;
/// Past this, the largest bodies go first.
const MAX_BYTES_OF_ALL: usize = 128 * MIB;

const TOO_DEEP: &str = "a function nests too deeply; split its longest expression or its deepest block";
const TOO_LARGE: &str = "a function is too large; move its data out of it, or the hook to a smaller file";

#[derive(Default)]
pub(super) struct Bodies {
    /// Those being read, innermost last.
    open: Vec<OpenFunction>,
    /// The size and the index of each body that is kept.
    kept: BinaryHeap<(usize, usize)>,
    kept_bytes: usize,
    /// The size of every node so far, kept or not.
    pub read_bytes: usize,
    levels: Levels,
}

/// The level of the node being read within its function, and of the deepest node beneath it.
#[derive(Clone, Copy, Default)]
pub(super) struct Levels {
    depth: u32,
    deepest: u32,
}

struct OpenFunction {
    first_local: Local,
    captures: Vec<Local>,
    bytes: usize,
    /// Why its body is not kept.
    dropped: Option<&'static str>,
    outer_levels: Levels,
}

impl Bodies {
    pub fn is_in_function(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_keeping(&self) -> bool {
        self.open.last().is_some_and(|function| function.dropped.is_none())
    }

    pub fn note_use(&mut self, local: Local) {
        for function in self.open.iter_mut().rev().take_while(|function| local.0 < function.first_local.0) {
            if !function.captures.contains(&local) {
                function.captures.push(local);
            }
        }
    }

    /// Counts a `T` towards the size of the function being read.
    pub fn count<T>(&mut self) {
        // The allocator rounds up, and has a header.
        let bytes = size_of::<T>() + 8;
        self.read_bytes += bytes;
        if let Some(function) = self.open.last_mut() {
            function.bytes += bytes;
            function.dropped = function.dropped.or((function.bytes > MAX_BYTES_OF_ONE).then_some(TOO_LARGE));
        }
    }

    /// Notes that what has been read of this node is about to become the child of another.
    pub fn deepen(&mut self) {
        self.levels.deepest += 1;
    }

    /// Goes a level deeper, and gives what [`ascend`](Self::ascend) needs to come back.
    pub fn descend(&mut self) -> Levels {
        let depth = self.levels.depth + 1;
        std::mem::replace(&mut self.levels, Levels { depth, deepest: depth })
    }

    pub fn ascend(&mut self, outer: Levels) {
        if let Some(function) = self.open.last_mut().filter(|_| self.levels.deepest > MAX_DEPTH) {
            function.dropped.get_or_insert(TOO_DEEP);
        }
        self.levels = Levels { deepest: outer.deepest.max(self.levels.deepest), ..outer };
    }

    pub fn begin_function(&mut self, first_local: Local) {
        let outer_levels = std::mem::take(&mut self.levels);
        self.open.push(OpenFunction {
            first_local,
            captures: Vec::new(),
            bytes: 0,
            dropped: None,
            outer_levels,
        });
    }

    /// Completes the innermost function with its captures, and adds it to `all`.
    pub fn end_function(&mut self, definition: Definition, all: &mut Vec<Definition>) {
        let OpenFunction { captures, bytes, dropped, outer_levels, .. } =
            self.open.pop().expect("a function has begun");
        self.levels = outer_levels;
        let index = all.len();
        all.push(Definition { captures, ..definition });
        if let Some(reason) = dropped {
            return drop_body(&mut all[index], reason);
        }
        self.kept.push((bytes, index));
        self.kept_bytes += bytes;
        while self.kept_bytes > MAX_BYTES_OF_ALL
            && let Some((bytes, largest)) = self.kept.pop()
        {
            drop_body(&mut all[largest], TOO_LARGE);
            self.kept_bytes -= bytes;
        }
    }
}

fn drop_body(function: &mut Definition, reason: &'static str) {
    let line = function.lines.0;
    let stand_in = S::Return(vec![Expression { line, kind: E::Unsupported(reason) }]);
    function.body = vec![Statement { line, kind: stand_in }];
}
