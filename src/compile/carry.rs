//! Real loops. The body is traced again and again, until it leaves all that it changes in the form that
//! it found it in.

use rustc_hash::FxHashSet;

use super::compilation::BailoutCause;
use super::form::{Form, Scope};
use super::storage::TraceCheckpoint;
use super::tracer::{Left, Made, Storage, Traced, Tracer};
use super::value::{Captured, Value};
use crate::kernel::{ClosedLoop, Repeat, Type, Var};

const MAX_ATTEMPTS: usize = 12;

/// Whether a loop may have the hook keep its numbers in f64.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    AsNeeded,
    AsItIs,
}

/// What one IR value of a form must be able to hold.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    ty: Type,
    uniform: bool,
}

/// Something that the body changes.
struct Carried {
    storage: Storage,
    form: Form,
    parts: Vec<Part>,
    /// Its IR values in the present attempt.
    vars: Vec<Var>,
}

/// How the body left things, in one attempt.
struct Attempt {
    again: Var,
    /// The storage from before the loop that it wrote to, or that is carried.
    changed: Vec<Storage>,
}

/// The tables and cells of a closed loop whose values have been turned into exits.
struct Exported {
    closed: ClosedLoop,
    before: Made,
    tables: FxHashSet<usize>,
    cells: FxHashSet<usize>,
}

impl Tracer<'_> {
    /// Runs `turn` until every particle has left by `break` or `return`. `counter` is known to change.
    pub fn real_loop(
        &mut self,
        counter: Option<usize>,
        turn: &mut dyn FnMut(&mut Self) -> Traced<()>,
    ) -> Traced<()> {
        self.real_loop_in(Precision::AsNeeded, counter, turn)
    }

    pub fn real_loop_in(
        &mut self,
        precision: Precision,
        counter: Option<usize>,
        turn: &mut dyn FnMut(&mut Self) -> Traced<()>,
    ) -> Traced<()> {
        let (start, outer) = (self.checkpoint(), (self.given, self.before_loop, self.interpreted_cost));
        let (entering, left) = (self.active, self.frame().left);
        let mut carried = Vec::new();
        if let Some(storage) = counter.map(Storage::Cell) {
            let (mut form, first) = (Form::default(), self.get(&storage));
            self.admit(&mut form, &first, &Scope { before: start.made, written: &[] }, 0)?;
            carried.push(Carried { storage, form, parts: Vec::new(), vars: Vec::new() });
        }
        for _ in 0..MAX_ATTEMPTS {
            let attempt = self.attempt(&start, &mut carried, precision, turn);
            let exits = attempt.map(|turn| Some(self.close(&start, turn?)));
            (self.given, self.before_loop, self.interpreted_cost) = outer;
            let Some((exits, returned)) = exits? else {
                self.roll_back(&start);
                continue;
            };
            self.active = entering;
            exits.into_iter().for_each(|(storage, value)| self.write(&storage, value));
            let mut results = self.frame().results.split_off(start.results);
            results.iter_mut().for_each(|result| result.0 = self.b.and(entering, result.0));
            self.frame().results.extend(results);
            let returned = self.b.and(entering, returned);
            self.frame().left = Left { returned: self.b.or(left.returned, returned), ..left };
            self.active = self.staying(entering);
            return Ok(());
        }
        self.refuse("what this loop's variables hold never settles; keep one sort of value in each")
    }

    /// Widens the parts to hold `flat`, and says whether that changed them.
    fn widen_parts(&self, parts: &mut Vec<Part>, flat: &[Var]) -> bool {
        let before = parts.clone();
        for (at, &var) in flat.iter().enumerate() {
            let part = Part { ty: self.b.type_of(var), uniform: self.b.is_uniform(var) };
            match parts.get_mut(at) {
                Some(Part { ty, uniform }) => {
                    (*ty, *uniform) =
                        (if part.ty == Type::Wide { Type::Wide } else { *ty }, *uniform && part.uniform);
                }
                None => parts.push(part),
            }
        }
        *parts != before
    }

    /// What the storage holds for the running particles.
    fn present(&mut self, storage: &Storage) -> Value {
        let value = self.get(storage);
        self.narrow(value)
    }

    /// Opens the loop and traces one turn. Gives `None` if what is carried had to grow.
    fn attempt(
        &mut self,
        start: &TraceCheckpoint,
        carried: &mut Vec<Carried>,
        precision: Precision,
        turn: &mut dyn FnMut(&mut Self) -> Traced<()>,
    ) -> Traced<Option<Attempt>> {
        for one in carried.iter_mut() {
            let first = self.present(&one.storage);
            // Only now is it known what the value was before the loop.
            if self.admit(&mut one.form, &first, &Scope { before: start.made, written: &[] }, 0)? {
                one.parts.clear();
            }
            one.vars.clear();
            self.flatten(&one.form, Some(&first), &mut one.vars);
            self.widen_parts(&mut one.parts, &one.vars);
        }
        self.b.enter(self.active);
        (self.given, self.before_loop) = (self.b.and(self.given, self.active), Some(start.made));
        (self.active, self.frame().left) = (Var::ALWAYS, Left::NONE);
        let mut rounds = false;
        for one in carried.iter_mut() {
            for (var, part) in one.vars.iter_mut().zip(&one.parts) {
                *var = self.b.carried(*var, part.ty, part.uniform);
            }
            let value = self.rebuild(&one.form, &mut one.vars.iter().copied(), &mut rounds);
            self.set(&one.storage, value);
        }

        let stream = self.stream;
        self.interpreted_cost = 2;
        let finished = self.branch(Var::ALWAYS, &mut *turn)?.is_some();
        self.frame().left.continued = Var::NEVER;
        let again = self.staying(Var::truth(finished));
        let written = self.journal[start.journal..].iter().map(|entry| entry.0.clone());
        let columns = self.b.changed_columns(&start.builder).into_iter().map(Storage::Column);
        let all = carried.iter().map(|one| one.storage.clone()).chain(written).chain(columns);
        let mut seen = FxHashSet::default();
        let changed: Vec<Storage> = all
            .chain((self.stream != stream).then_some(Storage::Stream))
            .filter(|storage| storage.is_older_than(start.made) && seen.insert(storage.clone()))
            .collect();
        if again != Var::NEVER {
            self.active = again;
            if self.carry_on(carried, &Scope { before: start.made, written: &changed })? {
                return Ok(None);
            }
        }
        // Rounding builds up over many turns, and decides how many there are.
        if precision == Precision::AsNeeded && !self.is_pixel() && (rounds || !self.b.is_uniform(again)) {
            self.require_precision()?;
        }
        Ok(Some(Attempt { again, changed }))
    }

    /// Gives what is carried its values for the next turn, or says that it had to grow. What the scope
    /// lists as written starts with the carried storage.
    fn carry_on(&mut self, carried: &mut Vec<Carried>, scope: &Scope<'_>) -> Traced<bool> {
        let (mut grew, mut nexts, frozen) = (false, Vec::new(), self.frozen.len());
        for (at, storage) in scope.written.iter().enumerate() {
            if at == carried.len() {
                carried.push(Carried {
                    storage: storage.clone(),
                    form: Form::default(),
                    parts: Vec::new(),
                    vars: Vec::new(),
                });
            }
            let (one, next, mut flat) = (&mut carried[at], self.present(storage), Vec::new());
            if self.admit(&mut one.form, &next, scope, 0)? {
                grew = true;
                one.parts.clear();
            }
            self.flatten(&one.form, Some(&next), &mut flat);
            grew |= self.widen_parts(&mut one.parts, &flat);
            nexts.extend(one.vars.iter().copied().zip(flat));
        }
        // A table that the last turn makes is never copied.
        self.frozen.extract_if(frozen.., |table| *table >= scope.before.tables).for_each(drop);
        if !grew {
            nexts.into_iter().for_each(|(carried, next)| self.b.carry(carried, next));
        }
        Ok(grew)
    }

    /// Closes the loop and puts all storage back as it was. Gives what each particle left there, and
    /// the mask of those that returned.
    fn close(
        &mut self,
        start: &TraceCheckpoint,
        Attempt { again, changed }: Attempt,
    ) -> (Vec<(Storage, Value)>, Var) {
        self.active = self.b.not(again);
        let mut exits: Vec<_> =
            changed.into_iter().map(|storage| (self.present(&storage), storage)).collect();
        let mut results = self.frame().results.split_off(start.results);
        let mut returned = self.frame().left.returned;
        for mask in results.iter_mut().map(|result| &mut result.0).chain([&mut returned]) {
            *mask = self.b.assuming(*mask, self.active, true);
        }
        let tag = self.new_tag("this loop is faster interpreted", BailoutCause::Loop);
        let closed = self.b.repeat(again, Repeat { tag, fallback_cost: self.interpreted_cost as u32 });
        let exported = &mut Exported {
            closed,
            before: start.made,
            tables: FxHashSet::default(),
            cells: FxHashSet::default(),
        };
        exits.iter_mut().for_each(|exit| self.export(&mut exit.0, exported));
        for (mask, values) in &mut results {
            *mask = self.b.exit(closed, *mask);
            values.iter_mut().for_each(|value| self.export(value, exported));
        }
        self.frame().results.extend(results);
        self.restore_storage(start);
        self.ruled_out.truncate(start.ruled_out);
        (exits.into_iter().map(|(value, storage)| (storage, value)).collect(), self.b.exit(closed, returned))
    }

    /// Turns a value of a closed loop, and all that it leads to, into what it was in each particle's last turn.
    fn export(&mut self, value: &mut Value, exported: &mut Exported) {
        let (mut tables, mut cells) = (Vec::new(), Vec::new());
        self.export_parts(value, exported, &mut tables, &mut cells);
        loop {
            if let Some(table) = tables.pop() {
                let mut fields = std::mem::take(&mut self.tables[table].fields);
                let mut metatable = self.tables[table].metatable.clone();
                for value in fields.iter_mut().map(|field| &mut field.1).chain([&mut metatable]) {
                    self.export_parts(value, exported, &mut tables, &mut cells);
                }
                let table = &mut self.tables[table];
                (table.born, table.fields, table.metatable) = (Var::ALWAYS, fields, metatable);
            } else if let Some(cell) = cells.pop() {
                let mut value = self.cells[cell].value.clone();
                self.export_parts(&mut value, exported, &mut tables, &mut cells);
                (self.cells[cell].born, self.cells[cell].value) = (Var::ALWAYS, value);
            } else {
                return;
            }
        }
    }

    /// Adds the loop's own tables and cells that the value leads to, and that are not yet done, to the lists.
    fn export_parts(
        &mut self,
        value: &mut Value,
        exported: &mut Exported,
        tables: &mut Vec<usize>,
        cells: &mut Vec<usize>,
    ) {
        match value {
            Value::Choice(arms) => {
                let mut own = arms.to_vec();
                for (mask, arm) in &mut own {
                    *mask = self.b.exit(exported.closed, *mask);
                    self.export_parts(arm, exported, tables, cells);
                }
                *arms = own.into();
            }
            &mut Value::Table(table) if table >= exported.before.tables && exported.tables.insert(table) => {
                tables.push(table)
            }
            Value::Closure(closure) => {
                cells.extend(closure.captured.iter().filter_map(|captured| match captured.1 {
                    Captured::Cell(cell) if cell >= exported.before.cells && exported.cells.insert(cell) => {
                        Some(cell)
                    }
                    _ => None,
                }))
            }
            _ => value.parts_mut().iter_mut().for_each(|part| *part = self.b.exit(exported.closed, *part)),
        }
    }
}
