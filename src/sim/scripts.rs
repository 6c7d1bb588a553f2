//! What the simulation asks of a script.

use std::sync::Arc;

use super::clock::Now;
use super::controls::state::Controls;
use super::snapshots::current::Emitters;
use crate::effect::{EmitterSpec, Field, Hook, Place, ScriptId, Spread};
use crate::error::Result;
use crate::kernel::{Inputs, Program, RowNumbers};
use crate::math::random::Key;
use crate::particles::{AttributeId, Pool, Schema};

/// An entry as a program. Its inputs follow those that `formulas` names.
pub(crate) struct Code {
    pub program: Program,
    /// What each of the program's reports means, by tag.
    pub emits: Vec<EmitSite>,
    /// It leaves out code that data could come to reach, and that may change what other particles read.
    /// So if a particle finds the program stale, the whole pass must be undone.
    pub speculates: bool,
}

impl Code {
    pub(super) fn plain(program: Program) -> Arc<Code> {
        Arc::new(Code { program, emits: Vec::new(), speculates: false })
    }
}

/// One call of `emit`. Its report holds the emitter's index, the count and the kind (from 1, or
/// 0), and then for each field whether it is present, its low value, and its high one if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EmitSite {
    pub fields: Vec<(AttributeId, Spread)>,
    /// It is the result of a `spawn`'s `values`.
    pub spawned: bool,
}

impl EmitSite {
    pub(super) fn read_fields(&self, schema: &Schema, mut words: &[f32], fields: &mut Vec<Field>) {
        fields.clear();
        let mut take = |count: usize| {
            let mut value = [0.0; 4];
            value[..count].copy_from_slice(&words[..count]);
            words = &words[count..];
            value
        };
        for &(attribute, spread) in &self.fields {
            let width = schema[attribute].slot.ty.width();
            let (present, low) = (take(1)[0] != 0.0, take(width));
            let high = if spread == Spread::Fixed { low } else { take(width) };
            if present {
                fields.push(Field { attribute, spread, low, high });
            }
        }
    }
}

/// A function to be run on some particles.
pub(crate) struct Call<'a> {
    pub hook: Hook,
    /// 0 for an emitter's hook, 1 for a kind's.
    pub level: usize,
    pub spec: &'a EmitterSpec,
    pub emitter: usize,
    pub kind: usize,
    pub pool: &'a mut Pool,
    pub rows: RowNumbers<'a>,
    pub now: Now,
    pub key: Key,
    /// Each particle has its own `dt`, in `Column::REST`.
    pub newborn: bool,
    /// Its `emit`s join the same queue as those that programs report, in the order of the calls.
    pub controls: &'a mut Controls,
    pub others: &'a dyn Emitters,
}

pub(crate) trait Scripts {
    /// The function as a program, with the present values of its inputs; `None` to interpret it.
    fn compiled(
        &mut self,
        function: ScriptId,
        step: u64,
        controls: &Controls,
    ) -> Option<(&Arc<Code>, &Inputs)>;

    /// A count that grows whenever `compiled` would give something else for any function. It is `None` unless the
    /// script is *quiet*: no hook can change what another reads, so the order of the emitters' turns does not show.
    fn quiet_revision(&mut self, _step: u64, _controls: &Controls) -> Option<u64> {
        None
    }

    /// A count that grows whenever Lua has run, and so may have changed what gathers find.
    fn heap_revision(&self) -> u64 {
        0
    }

    /// Asks for what `compiled` will read to be brought into the cache or, once it is, the inputs.
    fn prefetch(&self, _function: ScriptId, _inputs: bool) {}

    fn interpret(&mut self, function: ScriptId, call: Call<'_>) -> Result<()>;

    /// Of `rows` particles, one for each of `tags` bailed out of the function's program. Says whether
    /// any went where the program has no code. It is then compiled again, or set aside.
    fn bailed_out(&mut self, _function: ScriptId, _tags: &[u32], _rows: usize, _step: u64) -> bool {
        false
    }

    /// The line behind one of the tags of the function's program.
    fn place_of(&self, _function: ScriptId, _tag: u32) -> Option<Place> {
        None
    }

    /// The present values of a native loop's arguments.
    fn arguments(&mut self, arguments: ScriptId, step: u64, controls: &mut Controls) -> Result<&[f64]>;
}
