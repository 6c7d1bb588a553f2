//! Which particle an interpreted hook is running for.

use crate::effect::{Hook, Needs};
use crate::error::{Fault, Result};
use crate::math::random::Stream;
use crate::particles::Column;
use crate::sim::grids::Adder;
use crate::sim::{Call, Controls, Origin};

pub struct Cursor<'a> {
    pub(super) call: Call<'a>,
    pub(super) needs: &'a Needs,
    /// The particle whose hook is running.
    pub(super) row: usize,
    pub(super) begun: bool,
    pub(super) stream: Option<Stream>,
}

impl<'a> Cursor<'a> {
    pub fn new(call: Call<'a>, needs: &'a Needs) -> Self {
        Cursor { call, needs, row: 0, begun: false, stream: None }
    }

    /// `each` has none: it draws from the stream of its caller.
    pub(super) fn stream(&mut self) -> Option<&mut Stream> {
        let (call, row) = (&self.call, self.row);
        let word = |column| call.pool.word(column, row);
        let start = || Stream::new(call.key.halves(), Column::ID.map(word), word(Column::SALT));
        (call.hook != Hook::Each).then(|| self.stream.get_or_insert_with(start))
    }

    pub(super) fn controls(&mut self) -> &mut Controls {
        self.call.controls
    }

    pub fn origin(&self) -> Origin {
        match self.call.hook {
            Hook::Each => Origin::Script,
            _ => Origin::Hook { emitter: self.call.emitter, parent: self.call.pool.id(self.row) },
        }
    }

    /// `None` in `each`, which adds to a grid as its caller would.
    pub fn adder(&self) -> Option<Adder> {
        let Call { hook, emitter, .. } = self.call;
        (hook != Hook::Each).then(|| Adder::hook(hook, emitter, self.call.pool.id(self.row)))
    }

    #[inline]
    pub(super) fn numbers<const N: usize>(&self, columns: [Column; N]) -> [f32; N] {
        self.call.pool.numbers(columns, self.row)
    }

    pub(super) fn age(&self) -> f32 {
        self.call.now.age(self.call.pool, self.row)
    }

    pub(super) fn progress(&self) -> f32 {
        self.call.now.progress(self.call.pool, self.row)
    }

    #[inline]
    pub(super) fn write(&mut self, columns: impl Iterator<Item = Column>, value: [f32; 4]) -> Result<()> {
        columns.zip(value).try_for_each(|(column, value)| self.call.pool.set(column, self.row, value))
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        self.call.hook.why_read_only().map_or(Ok(()), |reason| Err(Fault::script(reason)))
    }
}
