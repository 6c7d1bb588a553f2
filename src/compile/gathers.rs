//! Reads outside tables in place, by keys that are not known while compiling.
//!
//! A program has code for nil, and for each kind of value that a scan finds in the tables now. A particle
//! that meets another kind bails out, and the hook is compiled again.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::compilation::BailoutCause;
use super::outside::{Candidates, Kinds, MAX_KEYS, Route, Selector};
use super::tracer::{Stop, Survey, Traced, Tracer};
use super::value::Value;
use crate::kernel::{Access, Compare, Gather, Handle, Kind, Payload, Type, Var};
use crate::particles::AttributeType;

/// Up to this many metatables are told apart, so that their methods are known while compiling.
const FEW_METATABLES: usize = 8;

/// The kinds that a program can have code for. Nil comes last, since the last needs no test.
const KINDS: [Kind; 12] = {
    use Kind::*;
    [Number, Vector, Rotation, Table, Text, Bytes, Opaque, Unreadable, True, False, Inherited, Nil]
};
/// How many of those Lua takes as true.
const TRUE_KINDS: usize = 9;

/// Where a walk through a table has got to.
pub(super) struct SlotCursor {
    pub number: Var,
    pub exists: Var,
    pub is_empty: Var,
}

impl Survey {
    fn of_kind(&self, kind: Kind) -> Candidates {
        self.objects
            .iter()
            .find(|objects| objects.0 == kind)
            .map_or_else(|| [].into(), |objects| objects.1.clone())
    }
}

impl Tracer<'_> {
    /// The handle of a table, string or buffer from outside, and what it could be at present.
    pub fn object(&mut self, value: &Value) -> Traced<(Var, Candidates)> {
        let read = match value {
            Value::Gathered { handle, candidates, .. } => return Ok((*handle, candidates.clone())),
            &Value::Outside(read) | &Value::Buffer(read) => read,
            Value::Text(text) => self.look(Route::Text(text.clone())).read,
            _ => return self.refuse("it reads something that the compiler cannot follow"),
        };
        Ok((self.root(read), self.observer.handle(read).into_iter().collect()))
    }

    /// An outside table as a gathered one. Any other value stays as it is.
    pub fn as_gathered(&mut self, value: &Value) -> Value {
        let &Value::Outside(read) = value else { return value.clone() };
        Value::Gathered {
            kind: Kind::Table,
            handle: self.root(read),
            candidates: self.observer.handle(read).into_iter().collect(),
        }
    }

    fn root(&mut self, read: usize) -> Var {
        let resource = self.look(Route::Root(read)).resource;
        self.b.root(resource)
    }

    fn survey(&mut self, tables: &Candidates, selector: Selector) -> Traced<Rc<Survey>> {
        // Lists of one table are made anew for each use.
        let identity = if let [table] = tables[..] { table.0.get() } else { Rc::as_ptr(tables).addr() };
        if let Some(survey) = self.surveys.get(&(identity, selector)) {
            return Ok(survey.clone());
        }
        // SAFETY: candidates come only from the observer, during this compilation.
        let Some(scan) = (unsafe { self.observer.scan(tables, selector) }) else {
            return self.refuse("it reads a weak table; use a plain one");
        };
        self.spend_on_slots(scan.effort);
        let in_order = |(kind, mut objects): (Kind, Vec<Handle>)| {
            objects.sort_unstable();
            objects.dedup();
            (kind, objects.into())
        };
        let objects = scan.objects.into_iter().map(in_order).collect();
        let survey =
            Rc::new(Survey { _tables: tables.clone(), kinds: scan.kinds, objects, longest: scan.longest });
        self.surveys.insert((identity, selector), survey.clone());
        Ok(survey)
    }

    /// Those tables, and all that they lead to by the links that the hook has followed so far.
    pub fn linked_from(&mut self, tables: &Candidates) -> Traced<Candidates> {
        let (mut reached, mut newest): (FxHashSet<Handle>, _) =
            (tables.iter().copied().collect(), tables.to_vec());
        while !newest.is_empty() {
            let tables = std::mem::take(&mut newest);
            for &link in &self.links {
                // SAFETY: as in `survey`.
                let found = unsafe { self.observer.scan(&tables, link) }.unwrap_or_default().objects;
                let found = found
                    .into_iter()
                    .filter(|objects| objects.0 == Kind::Table)
                    .flat_map(|objects| objects.1);
                newest.extend(found.filter(|&table| reached.insert(table)));
            }
        }
        self.spend_on_slots(reached.len() * self.links.len());
        let mut reached = Vec::from_iter(reached);
        reached.sort_unstable();
        Ok(reached.into())
    }

    pub fn holds_code_or_text(&mut self, table: &Value) -> Traced<bool> {
        let tables = self.object(table)?.1;
        let kinds = self.survey(&tables, Selector::AnyIndex)?.kinds;
        Ok(kinds.has(Kind::Opaque) || kinds.has(Kind::Text))
    }

    /// The greatest length that the table could have at present.
    pub fn longest(&mut self, table: &Value) -> Traced<usize> {
        let tables = self.object(table)?.1;
        Ok(self.survey(&tables, Selector::Metatable)?.longest)
    }

    /// A gather of a number, in f64 whether or not it is uniform: its kind, and the number.
    fn gather_number(&mut self, access: Access, object: Var, key: Var) -> (Var, Var) {
        let is_uniform = self.b.is_uniform(object) && self.b.is_uniform(key);
        let payload = Payload::Number(if is_uniform && !self.precise { Type::Real } else { Type::Wide });
        let found = self.b.gather(Gather { access, payload }, object, key);
        (found[0], found[1])
    }

    /// A gather of a number or nothing: where there is one, and the number.
    pub fn try_number(&mut self, access: Access, object: Var, key: Var) -> (Var, Var) {
        let (kind, number) = self.gather_number(access, object, key);
        (self.is_kind(kind, Kind::Number), number)
    }

    fn is_kind(&mut self, found: Var, kind: Kind) -> Var {
        let kind = self.b.bits(kind as u32);
        self.b.compare(Compare::Equal, found, kind)
    }

    /// Leaves the running particles in which all the masks are set to the interpreter, until the hook
    /// is compiled again.
    pub fn unforeseen(&mut self, masks: &[Var]) {
        let tag = self.new_tag(
            "a table that it reads keeps getting new functions, names or types of value",
            BailoutCause::Stale,
        );
        self.b.bail_out(&[&[self.active], masks].concat(), tag);
    }

    /// The kinds to have code for, where a scan found `present`.
    fn expected_kinds(&mut self, present: Kinds, selector: Selector) -> Kinds {
        let is_empty = |kinds: Kinds| !KINDS[..TRUE_KINDS].iter().any(|&kind| kinds.has(kind));
        let ever = self.hints.kinds.entry((self.site, selector)).or_default();
        ever.include(present);
        let expected = if self.hints.changeable || is_empty(present) { *ever } else { present };
        (self.has_gathered, self.could_specialise) = (true, true);
        self.speculates |= selector != Selector::Metatable && is_empty(expected);
        expected
    }

    /// Reads a table. As for `look_up`, a nil that no metatable can replace is `Absent`.
    fn gather(&mut self, table: &Value, access: Access, selector: Selector, key: Var) -> Traced<Value> {
        let (object, tables) = self.object(table)?;
        let survey = self.survey(&tables, selector)?;
        let mut kinds = self.expected_kinds(survey.kinds, selector);
        if !matches!(access, Access::KeyInSlot | Access::ValueInSlot) {
            kinds.add(Kind::Nil);
        }
        if kinds.has(Kind::Table) && selector != Selector::Metatable && !self.links.contains(&selector) {
            self.links.push(selector);
        }

        let (mut found_kind, mut arms, mut misses, mut rest) = (None, Vec::new(), Vec::new(), Var::ALWAYS);
        let mut kinds = KINDS.into_iter().filter(|&kind| kinds.has(kind)).peekable();
        while let Some(kind) = kinds.next() {
            let mut gather = |payload| self.b.gather(Gather { access, payload }, object, key);
            let (found, value) = match kind {
                Kind::Number => {
                    let (found, number) = self.gather_number(access, object, key);
                    (found, Value::Number(number))
                }
                Kind::Vector | Kind::Rotation => {
                    let is_vector = kind == Kind::Vector;
                    let found = gather(if is_vector { Payload::Vector } else { Payload::Rotation });
                    (
                        found[0],
                        Value::plain(
                            if is_vector { AttributeType::Vector } else { AttributeType::Rotation },
                            &found[1..],
                        ),
                    )
                }
                Kind::Table | Kind::Text | Kind::Bytes | Kind::Opaque => {
                    let found = gather(Payload::Handle);
                    (found[0], Value::Gathered { kind, handle: found[1], candidates: survey.of_kind(kind) })
                }
                _ => {
                    let value = match kind {
                        Kind::True | Kind::False => Value::truth(kind == Kind::True),
                        Kind::Inherited => Value::Nil,
                        Kind::Nil => Value::Absent,
                        _ => Value::Other,
                    };
                    (found_kind.unwrap_or_else(|| gather(Payload::None)[0]), value)
                }
            };
            let is = self.is_kind(*found_kind.get_or_insert(found), kind);
            misses.push(self.b.not(is));
            let mask = if kinds.peek().is_some() { self.b.and(rest, is) } else { rest };
            rest = self.b.and_not(rest, is);
            let value = match kind {
                Kind::Opaque => self.branch(mask, |this| this.spell_out_from(&value, table))?,
                _ => Some(value),
            };
            arms.extend(value.map(|value| (mask, value)));
        }
        self.unforeseen(&misses);
        if arms.is_empty() { Err(Stop::Raised) } else { Ok(self.join(arms)) }
    }

    /// `key` is a number or a string.
    pub fn gather_field(&mut self, table: &Value, key: &Value) -> Traced<Value> {
        if key.is_text() {
            let (handle, texts) = self.object(key)?;
            let selector = match (key, &texts[..]) {
                (Value::Text(_), &[text]) => Selector::Field(text),
                _ => Selector::AnyField,
            };
            return self.gather(table, Access::Field, selector, handle);
        }
        let index = self.exact(key);
        let selector =
            self.b.as_constant(index).map_or(Selector::AnyIndex, |index| Selector::Index(index.to_bits()));
        self.gather(table, Access::Index, selector, index)
    }

    pub fn gather_metatable(&mut self, table: &Value) -> Traced<Value> {
        let unused = self.b.constant(0.0);
        let found = self.gather(table, Access::Metatable, Selector::Metatable, unused)?;
        self.case(found, &mut |this, found| match &found {
            Value::Gathered { candidates, .. }
                if (1..=FEW_METATABLES).contains(&candidates.len()) && !this.hints.changeable =>
            {
                this.spell_out(&found)
            }
            _ => Ok(this.or_nil(found)),
        })
    }

    pub fn gather_length(&mut self, value: &Value) -> Traced<Value> {
        let (object, unused) = (self.object(value)?.0, self.b.constant(0.0));
        Ok(Value::Number(self.gather_number(Access::Length, object, unused).1))
    }

    /// A gathered string as a hex colour.
    pub fn gather_color(&mut self, text: Var) -> Traced<Value> {
        let unused = self.b.constant(0.0);
        let found = self.b.gather(Gather { access: Access::Color, payload: Payload::Vector }, text, unused);
        let wrong = self.is_kind(found[0], Kind::Nil);
        self.raise_where(wrong, "a string is not a hex colour")?;
        Ok(Value::plain(AttributeType::Vector, &found[1..]))
    }

    /// Moves on through a table's slots, from `from`.
    pub fn next_slot(&mut self, table: &Value, from: Var) -> Traced<SlotCursor> {
        let object = self.object(table)?.0;
        let (exists, number) = self.try_number(Access::NextSlot, object, from);
        let kind =
            self.b.gather(Gather { access: Access::ValueInSlot, payload: Payload::None }, object, number)[0];
        Ok(SlotCursor { number, exists, is_empty: self.is_kind(kind, Kind::Nil) })
    }

    /// The key and the value in a filled slot.
    pub fn pair_in_slot(&mut self, table: &Value, slot: Var) -> Traced<Vec<Value>> {
        let parts = [(Access::KeyInSlot, Selector::Keys), (Access::ValueInSlot, Selector::Values)];
        parts.into_iter().map(|(access, selector)| self.gather(table, access, selector, slot)).collect()
    }

    /// A gathered value as a choice among the objects that it could be. Any other stays as it is.
    pub fn spell_out(&mut self, value: &Value) -> Traced<Value> {
        self.spell_out_from(value, &Value::Nil)
    }

    fn spell_out_from(&mut self, value: &Value, table: &Value) -> Traced<Value> {
        let Value::Gathered { kind, handle, candidates } = value else { return Ok(value.clone()) };
        if candidates.len() > MAX_KEYS {
            let what = match kind {
                Kind::Text => "names",
                Kind::Opaque => "functions or handles",
                _ => "tables of attributes",
            };
            let (count, table) = (candidates.len(), self.table_name(table));
            return self
                .refuse(format!("it chooses among {count} {what} in {table}, and the limit is {MAX_KEYS}"));
        }
        self.speculates = true;
        let (mut arms, mut misses, mut rest) = (Vec::new(), Vec::new(), Var::ALWAYS);
        for (at, &candidate) in candidates.iter().enumerate() {
            let read = self.look(Route::Known(candidate)).read;
            let root = self.root(read);
            let is = self.b.same(*handle, root);
            misses.push(self.b.not(is));
            arms.push((
                if at + 1 < candidates.len() { self.b.and(rest, is) } else { rest },
                self.read(Route::Known(candidate))?,
            ));
            rest = self.b.and_not(rest, is);
        }
        self.unforeseen(&misses);
        if arms.is_empty() { Err(Stop::Raised) } else { Ok(self.join(arms)) }
    }
}
