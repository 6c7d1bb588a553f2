//! Reads and writes all that holds a value, and undoes that for a loop that must be traced again.

use super::tracer::{Left, Made, Storage, Tracer};
use super::value::Value;
use crate::kernel::{self, Var};
use crate::sim::formulas::FIRST_OWN_INPUT;

/// A point in the tracing of one function, to come back to.
pub(super) struct TraceCheckpoint {
    pub builder: kernel::Checkpoint,
    pub made: Made,
    pub journal: usize,
    pub results: usize,
    pub ruled_out: usize,
    size: usize,
    active: Var,
    stream: Var,
    left: Left,
    frozen: usize,
    emits: usize,
    bailouts: usize,
    reads: usize,
    pins: usize,
}

impl Tracer<'_> {
    pub fn get(&mut self, storage: &Storage) -> Value {
        match *storage {
            Storage::Cell(cell) => self.cells[cell].value.clone(),
            Storage::Field(table, ref key) => {
                self.spend(self.tables[table].fields.len() / 8);
                let found = self.tables[table].fields.iter().find(|field| field.0 == *key);
                found.map_or(Value::Nil, |field| field.1.clone())
            }
            Storage::Metatable(table) => self.tables[table].metatable.clone(),
            Storage::Column(column) => Value::Single(self.b.load(column)),
            Storage::Stream => Value::Single(self.stream),
        }
    }

    /// Puts a value there for all particles.
    pub fn set(&mut self, storage: &Storage, value: Value) {
        match *storage {
            Storage::Column(column) => self.b.substitute(column, value.parts()[0]),
            Storage::Stream => self.stream = value.parts()[0],
            _ => {
                let old = self.replace(storage, Some(value));
                self.journal.push((storage.clone(), old));
            }
        }
    }

    fn replace(&mut self, storage: &Storage, value: Option<Value>) -> Option<Value> {
        let held = match *storage {
            Storage::Cell(cell) => &mut self.cells[cell].value,
            Storage::Metatable(table) => &mut self.tables[table].metatable,
            Storage::Field(table, ref key) => {
                let fields = &mut self.tables[table].fields;
                match (fields.iter().position(|field| field.0 == *key), &value) {
                    (Some(at), Some(_)) => &mut fields[at].1,
                    (Some(at), None) => return Some(fields.remove(at).1),
                    (None, _) => {
                        fields.extend(value.map(|value| (key.clone(), value)));
                        return None;
                    }
                }
            }
            Storage::Column(_) | Storage::Stream => return None,
        };
        Some(std::mem::replace(held, value?))
    }

    pub fn made(&self) -> Made {
        Made { cells: self.cells.len(), tables: self.tables.len(), closures: self.closures }
    }

    pub fn checkpoint(&mut self) -> TraceCheckpoint {
        TraceCheckpoint {
            builder: self.b.checkpoint(),
            made: self.made(),
            journal: self.journal.len(),
            results: self.frame().results.len(),
            ruled_out: self.ruled_out.len(),
            size: self.b.size(),
            active: self.active,
            stream: self.stream,
            left: self.frame().left,
            frozen: self.frozen.len(),
            emits: self.emits.len(),
            bailouts: self.bailouts.len(),
            reads: self.found.len(),
            pins: self.pins.len(),
        }
    }

    /// Undoes all that was traced since the checkpoint, but keeps what was read.
    pub fn roll_back(&mut self, to: &TraceCheckpoint) {
        self.spend(self.b.size() / 64);
        self.restore_storage(to);
        self.b.roll_back(&to.builder);
        self.exact_twins.retain(|number, twin| number.max(&*twin).is_among_first(to.size));
        self.cells.truncate(to.made.cells);
        self.tables.truncate(to.made.tables);
        self.frozen.truncate(to.frozen);
        self.ruled_out.truncate(to.ruled_out);
        self.emits.truncate(to.emits);
        self.bailouts.truncate(to.bailouts);
        self.frame().results.truncate(to.results);
        (self.active, self.frame().left) = (to.active, to.left);
    }

    /// Has all the storage that there was at the checkpoint hold what it did then.
    pub fn restore_storage(&mut self, to: &TraceCheckpoint) {
        for (storage, old) in self.journal.split_off(to.journal).into_iter().rev() {
            if storage.is_older_than(to.made) {
                self.replace(&storage, old);
            }
        }
        self.b.restore_columns(&to.builder);
        self.stream = to.stream;
    }

    pub fn forget_reads(&mut self, since: &TraceCheckpoint) {
        self.observer.forget(since.reads);
        self.found.retain(|_, found| found.read < since.reads);
        self.first_reads.retain(|_, read| *read < since.reads);
        self.table_names.retain(|read, _| *read < since.reads);
        self.pins.truncate(since.pins);
        let inputs = FIRST_OWN_INPUT + self.observer.inputs().numbers.len();
        self.lengths.retain(|&input| input < inputs);
    }
}
