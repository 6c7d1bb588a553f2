//! Reading and writing fields: of the hook's own tables, of those outside it, and of vectors and handles.

use std::rc::Rc;

use super::outside::{Key, MAX_KEYS, Route, Seen};
use super::tracer::{Traced, Tracer};
use super::value::{Row, Value, first};
use crate::kernel::{Compare, Type, Unary, Var};
use crate::library::NATIVES;
use crate::particles::AttributeType;

/// The longest chain of `__index` tables that is followed.
const MAX_INHERITANCE: usize = 16;

impl Tracer<'_> {
    pub fn key_value(&mut self, key: &Key) -> Value {
        match key {
            Key::Text(text) => Value::Text(text.clone()),
            Key::Number(bits) => Value::Number(self.b.constant(f64::from_bits(*bits))),
            Key::Bool(flag) => Value::truth(*flag),
        }
    }

    fn constant_key(&self, key: &Value) -> Option<Key> {
        match key {
            Value::Text(text) => Some(Key::Text(text.clone())),
            Value::Bool(mask) => self.b.as_constant(*mask).map(|flag| Key::Bool(flag != 0.0)),
            _ => self.b.as_constant(key.as_number()?).filter(|number| !number.is_nan()).map(Key::number),
        }
    }

    /// A key that is the same for all particles, which the program then holds to.
    pub fn fixed_key(&mut self, key: &Value) -> Traced<Key> {
        let fixed = self
            .constant_key(key)
            .or_else(|| self.pin(key.as_number()?).filter(|number| !number.is_nan()).map(Key::number));
        fixed.map_or_else(
            || self.refuse("it writes to a table with a key that differs among particles; use if and elseif"),
            Ok,
        )
    }

    pub fn metamethod(&mut self, table: usize, name: &str) -> Traced<Value> {
        match self.read(Route::Metatable(table))? {
            Value::Outside(metatable) => self.read(Route::Field(metatable, Key::Text(name.into()))),
            _ => Ok(Value::Nil),
        }
    }

    /// A field of a `Table` or an `Outside`, without metamethods.
    pub fn raw_field(&mut self, table: &Value, key: &Key) -> Traced<Value> {
        match *table {
            Value::Table(table) => {
                self.spend(self.tables[table].contents.len() / 8);
                let found = self.tables[table].contents.iter().find(|entry| entry.0 == *key);
                Ok(found.map(|entry| entry.1.clone()).map_or(Value::Nil, |value| self.narrow(value)))
            }
            Value::Outside(table) => self.read(Route::Field(table, key.clone())),
            _ => self.refuse("it reads a table that the compiler cannot follow"),
        }
    }

    /// The keys of a `Table` or an `Outside`. Those of a `Table` may hold nil, and are in no order.
    pub fn keys(&mut self, table: &Value) -> Traced<Vec<Key>> {
        match *table {
            Value::Table(table) => {
                Ok(self.tables[table].contents.iter().map(|entry| entry.0.clone()).collect())
            }
            Value::Outside(table) if let Seen::Keys(keys) = self.look(Route::Keys(table)).seen => Ok(keys),
            _ => self.refuse(format!(
                "it reads a table of more than {MAX_KEYS} mixed items; keep numbers or vectors in plain lists"
            )),
        }
    }

    /// The keys in the order that `pairs` gives them.
    pub fn keys_in_order(&mut self, table: &Value) -> Traced<Vec<Key>> {
        let keys = self.keys(table)?;
        if matches!(table, Value::Table(_))
            && !keys.iter().zip(1..).all(|(key, index)| *key == Key::number(f64::from(index)))
        {
            return self.refuse(
                "it loops over the named fields of its own table, whose order is not fixed; use a list",
            );
        }
        Ok(keys)
    }

    /// Does `work` on each `Table` or `Outside` that the value may be.
    pub fn each_table(
        &mut self,
        table: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.each_case(table, &mut |this, table| match table {
            Value::Table(_) | Value::Outside(_) => work(this, table),
            Value::Row(row) => this.spell_out(&row).and_then(|tables| this.each_table(tables, work)),
            Value::Other => this.refuse("it reads something that the compiler cannot follow"),
            _ => this.raise("something that should be a table is not"),
        })
    }

    pub fn index(&mut self, table: Value, key: Value) -> Traced<Value> {
        self.both(table, key, &mut Self::index_one)
    }

    fn index_one(&mut self, table: Value, key: Value) -> Traced<Value> {
        let name = match (&table, &key) {
            (Value::Table(_) | Value::Outside(_), _) => return self.index_table(table, key),
            (Value::Row(row), _) => return self.index_row(row, key),
            (Value::Text(_), _) => {
                return self
                    .refuse("it works on a string; keep text out of hooks that run for each particle");
            }
            (Value::Other, _) | (_, Value::Other) => {
                return self.refuse("it reads something that the compiler cannot follow");
            }
            (_, Value::Text(name)) => name.clone(),
            _ => return self.raise("it indexes something that is not a table"),
        };
        let (methods, prefix) =
            if matches!(table, Value::Vector(_)) { ("vec3", "vec3") } else { ("rotation", "quat") };
        match table {
            Value::Particle => self.particle_field(&name),
            Value::Leg { target } => self.leg_field(&name, target),
            Value::Emitter { read, .. } | Value::Object(read) | Value::Mesh { read, .. } => {
                let member = self.read(Route::Member(read, name))?;
                self.volatile |= matches!(table, Value::Emitter { .. }) && !member.parts().is_empty();
                Ok(member)
            }
            Value::Vector(_) | Value::Rotation(_) => {
                match ["x", "y", "z", "w"].iter().zip(table.parts()).find(|axis| **axis.0 == *name) {
                    Some((_, &component)) => Ok(Value::Single(component)),
                    None if NATIVES.iter().any(|native| native.table == methods && native.name == *name) => {
                        Ok(Value::Builtin(format!("{prefix}:{name}").into()))
                    }
                    None if matches!(&*name, "X" | "Y" | "Z") => {
                        self.refuse("it reads a vec3 by a capital letter; write x, y or z")
                    }
                    None => self.raise(&format!("a {prefix} has no '{name}'")),
                }
            }
            _ => self.raise(&format!("it reads '{name}' of something that is not a table")),
        }
    }

    fn index_table(&mut self, mut table: Value, key: Value) -> Traced<Value> {
        let Some(fixed) = self.constant_key(&key) else { return self.index_by_value(table, key) };
        for _ in 0..MAX_INHERITANCE {
            let field = self.raw_field(&table, &fixed)?;
            let (Value::Nil, &Value::Outside(read)) = (&field, &table) else { return Ok(field) };
            match self.metamethod(read, "__index")? {
                Value::Nil => return Ok(Value::Nil),
                parent @ Value::Outside(_) => table = parent,
                Value::Builtin(name) if name.is_empty() => {
                    return self.refuse("it reads a name that does not exist");
                }
                function @ (Value::Closure(_) | Value::Builtin(_)) => {
                    return self.call(function, vec![table, key]).map(first);
                }
                _ => break,
            }
        }
        self.refuse("it reads a table through a metatable that the compiler cannot follow")
    }

    /// Indexes by a key that is not known while compiling.
    fn index_by_value(&mut self, table: Value, key: Value) -> Traced<Value> {
        if let Value::Bool(mask) = key {
            let by = |flag: bool| {
                let table = table.clone();
                move |this: &mut Self| this.index_table(table, Value::truth(flag))
            };
            return self.either(mask, by(true), by(false));
        }
        let plain = !matches!(table, Value::Outside(read) if !matches!(self.metamethod(read, "__index")?, Value::Nil));
        let index = match (&key, key.as_number()) {
            (Value::Nil, _) if plain => return Ok(Value::Nil),
            (_, Some(index)) => index,
            _ => {
                return self
                    .refuse("it uses a table, a vector or a function as a key; use numbers or strings");
            }
        };
        if let (true, &Value::Outside(list)) = (plain, &table)
            && let found = self.look(Route::Items(list, Vec::new()))
            && let Seen::Items(_) = found.seen
        {
            let length = self.b.input(found.number, Type::Real);
            let (inside, index) = self.within(index, length);
            return self.either(
                inside,
                |this| this.item(Row { list, index, keys: Vec::new() }),
                |_| Ok(Value::Nil),
            );
        }
        if let Some(pinned) = self.pin(index).filter(|pinned| !pinned.is_nan()) {
            let key = Value::Number(self.b.constant(pinned));
            return self.index_table(table, key);
        }
        if !plain {
            return self
                .refuse("it indexes a table that has a metatable by a number that differs among particles");
        }
        let (mut arms, mut missed) = (Vec::new(), Var::ALWAYS);
        for key in self.keys(&table)? {
            if let Key::Number(bits) = key {
                if f64::from_bits(bits).fract() != 0.0 {
                    return self.refuse("it indexes a table whose keys are not whole numbers");
                }
                let hit = self.b.equals(index, f64::from_bits(bits));
                arms.push((self.b.and(missed, hit), self.raw_field(&table, &key)?));
                missed = self.b.and_not(missed, hit);
            }
        }
        Ok(self.join(arms.into_iter().chain([(missed, Value::Nil)])))
    }

    /// Where `index` is a whole number from 1 to `length`, and that index counted from 0.
    pub fn within(&mut self, index: Var, length: Var) -> (Var, Var) {
        let (one, floor) = (self.b.constant(1.0), self.b.unary(Unary::Floor, index));
        let tests = [
            (Compare::Equal, floor, index),
            (Compare::LessOrEqual, one, index),
            (Compare::LessOrEqual, index, length),
        ];
        let inside = tests.into_iter().fold(Var::ALWAYS, |all, (op, a, b)| {
            let holds = self.b.compare(op, a, b);
            self.b.and(all, holds)
        });
        (inside, self.b.subtract(index, one))
    }

    /// What the row's keys lead to: looked up in one list if it is alike in every item.
    fn item(&mut self, row: Row) -> Traced<Value> {
        let found = self.look(Route::Items(row.list, row.keys.clone()));
        let ty = match found.seen {
            Seen::Items(Some(ty)) => ty,
            Seen::Items(None) => return Ok(Value::Row(Rc::new(row))),
            _ => return self.spell_out(&row),
        };
        let parts: Vec<Var> =
            (0..ty.width()).map(|part| self.b.element(found.resource + part, row.index)).collect();
        Ok(match ty {
            AttributeType::Number => Value::Number(parts[0]),
            AttributeType::Bool => Value::Bool(self.b.nonzero(parts[0])),
            _ => Value::plain(ty, &parts),
        })
    }

    fn index_row(&mut self, row: &Row, key: Value) -> Traced<Value> {
        match self.constant_key(&key) {
            Some(key) => self.item(Row { keys: [&row.keys[..], &[key]].concat(), ..*row }),
            None => self.spell_out(row).and_then(|tables| self.index(tables, key)),
        }
    }

    /// The row as a choice among all the list's items.
    pub fn spell_out(&mut self, row: &Row) -> Traced<Value> {
        let one = self.b.constant(1.0);
        let (index, mut arms, mut missed) = (self.b.add(row.index, one), Vec::new(), Var::ALWAYS);
        let list = Value::Outside(row.list);
        let places: Vec<u64> = self
            .keys(&list)?
            .into_iter()
            .filter_map(|key| if let Key::Number(bits) = key { Some(bits) } else { None })
            .collect();
        for (at, &bits) in places.iter().enumerate() {
            let hit =
                if at + 1 == places.len() { Var::ALWAYS } else { self.b.equals(index, f64::from_bits(bits)) };
            let mask = self.b.and(missed, hit);
            let item = self.branch(mask, |this| {
                let item = this.raw_field(&list, &Key::Number(bits))?;
                row.keys.iter().try_fold(item, |item, key| {
                    let key = this.key_value(key);
                    this.index(item, key)
                })
            })?;
            arms.extend(item.map(|item| (mask, vec![item])));
            missed = self.b.and_not(missed, hit);
        }
        self.survivors(arms).map(first)
    }

    pub fn length(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| match value {
            Value::Text(text) => Ok(Value::Number(this.b.constant(text.len() as f64))),
            Value::Table(table) => {
                this.own_length(table).map(|length| Value::Number(this.b.constant(length as f64)))
            }
            Value::Outside(read) if matches!(this.metamethod(read, "__len")?, Value::Nil) => {
                this.read(Route::Length(read))
            }
            Value::Row(row) => this.spell_out(&row).and_then(|tables| this.length(tables)),
            _ => this.mistyped(&[&value], "it takes the length of something that is not a table"),
        })
    }

    /// The length of one of the hook's own tables, where it has no holes and Lua's is certain.
    pub fn own_length(&mut self, table: usize) -> Traced<usize> {
        let table = Value::Table(table);
        let numbered = self.keys(&table)?.into_iter().filter(|key| matches!(key, Key::Number(_))).count();
        for index in 1..=numbered {
            if self.raw_field(&table, &Key::number(index as f64))?.may_be_nil() {
                return self.refuse(
                    "it takes the length of a table that has holes, or whose length differs among particles",
                );
            }
        }
        Ok(numbered)
    }

    pub fn assign_field(&mut self, table: Value, key: Value, value: Value) -> Traced<()> {
        self.each_case(table, &mut |this, table| {
            this.each_case(key.clone(), &mut |this, key| match (&table, &key) {
                (&Value::Table(table), _) => {
                    let key = this.fixed_key(&key)?;
                    this.spend(this.tables[table].contents.len() / 8);
                    let contents = &mut this.tables[table].contents;
                    let at = contents.iter().position(|entry| entry.0 == key).unwrap_or_else(|| {
                        contents.push((key, Value::Nil));
                        contents.len() - 1
                    });
                    let old = contents[at].1.clone();
                    this.tables[table].contents[at].1 = this.overwrite(this.tables[table].born, old, value.clone());
                    Ok(())
                }
                (Value::Particle, Value::Text(name)) => this.assign_attribute(name, value.clone()),
                (Value::Outside(_) | Value::Row(_) | Value::Other, _) => {
                    this.refuse("it writes to a table that all particles share; use an attribute, or do it in a timeline or a handler")
                }
                (Value::Emitter { .. } | Value::Object(_), _) => this.refuse("it changes an emitter or an object; do that in a timeline or a handler"),
                _ => this.raise("it sets a field of something that cannot be changed"),
            })
        })
    }
}
