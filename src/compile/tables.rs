//! Reading and writing fields: of the hook's own tables, of those outside it, and of vectors and handles.

use super::outside::{MAX_KEYS, Route, Seen, TableKey};
use super::tracer::{CALL_COST, Storage, Traced, Tracer};
use super::value::Value;
use crate::kernel::{Compare, Kind, Unary, Var};
use crate::library::NATIVES;

impl Tracer<'_> {
    pub fn key_value(&mut self, key: &TableKey) -> Value {
        match key {
            TableKey::Text(text) => Value::Text(text.clone()),
            TableKey::Number(bits) => self.constant(f64::from_bits(*bits)),
            TableKey::Bool(flag) => Value::truth(*flag),
        }
    }

    fn constant_key(&self, key: &Value) -> Option<TableKey> {
        match key {
            Value::Text(text) => Some(TableKey::Text(text.clone())),
            Value::Bool(mask) => self.b.as_constant(*mask).map(|flag| TableKey::Bool(flag != 0.0)),
            _ => self.b.as_constant(key.as_number()?).filter(|number| !number.is_nan()).map(TableKey::number),
        }
    }

    fn pinned_key(&mut self, key: &Value) -> Option<TableKey> {
        self.pin(key.as_number()?).filter(|number| !number.is_nan()).map(TableKey::number)
    }

    /// A key that is the same for all particles, which the program then holds to.
    pub fn fixed_key(&mut self, key: &Value) -> Traced<TableKey> {
        match self.constant_key(key).or_else(|| self.pinned_key(key)) {
            Some(key) => Ok(key),
            None => {
                self.refuse("it makes a table with a key that differs among particles; use if and elseif")
            }
        }
    }

    /// A table in words, for a reason.
    pub fn table_name(&self, table: &Value) -> String {
        match table {
            Value::Outside(read) if let Some(name) = self.table_names.get(read) => {
                format!("the table '{name}'")
            }
            _ => "a table".to_owned(),
        }
    }

    pub fn raw_field(&mut self, table: &Value, key: &TableKey) -> Traced<Value> {
        let key = self.key_value(key);
        self.raw_get(table, &key)
    }

    /// A field of a table, without metamethods. Neither argument is a choice.
    pub fn raw_get(&mut self, table: &Value, key: &Value) -> Traced<Value> {
        self.look_up(table, key).map(|found| self.or_nil(found))
    }

    /// As `raw_get`, but `Absent` stands for a nil that no metatable can replace.
    fn look_up(&mut self, table: &Value, key: &Value) -> Traced<Value> {
        match (table, self.constant_key(key), key) {
            (&Value::Table(table), Some(key), _) => {
                let found = self.get(&Storage::Field(table, key));
                Ok(self.narrow(found))
            }
            (&Value::Outside(table), Some(key), _) => self.read(Route::Field(table, key)),
            (Value::Other, ..) => {
                self.refuse("it reads a weak table, or something else that the compiler cannot follow")
            }
            (_, _, Value::Nil) => Ok(Value::Nil),
            (Value::Table(_) | Value::Outside(_), _, &Value::Bool(mask)) => {
                let by = |flag: bool| move |this: &mut Self| this.look_up(table, &Value::truth(flag));
                self.either(mask, by(true), by(false))
            }
            (Value::Table(_), _, Value::Gathered { kind: Kind::Text, .. }) => {
                let names = self.spell_out(key)?;
                self.case(names, &mut |this, name| this.look_up(table, &name))
            }
            (Value::Table(_), _, Value::Number(_) | Value::Single(_)) => {
                let keys = self.keys(table)?;
                self.choose_item(table, key, &keys)
            }
            (&Value::Outside(read), _, Value::Number(_) | Value::Single(_))
                if self.specialised
                    && let Seen::Keys(keys) = self.look(Route::Keys(read)).seen =>
            {
                match self.pinned_key(key) {
                    Some(key) => self.raw_field(table, &key),
                    None => self.choose_item(table, key, &keys),
                }
            }
            (_, _, Value::Number(_) | Value::Single(_)) => {
                // A fixed choice among functions or names needs code for only one of them.
                let is_choice = matches!(table, Value::Outside(_))
                    && self.b.is_uniform(key.parts()[0])
                    && !self.hints.changeable;
                match is_choice && self.holds_code_or_text(table)? {
                    true if let Some(key) = self.pinned_key(key) => self.raw_field(table, &key),
                    _ => self.gather_field(table, key),
                }
            }
            (_, _, Value::Text(_) | Value::Gathered { kind: Kind::Text, .. }) => {
                self.gather_field(table, key)
            }
            (_, _, Value::BuiltText) => {
                self.refuse("it builds a string to use as a key; use a number, such as x + y * width")
            }
            _ => self.refuse(
                "it uses a table, a vector, a boolean or a function as a key; use numbers or strings",
            ),
        }
    }

    /// The keys of a `Table` or an `Outside`. Those of a `Table` may hold nil, and are in no order.
    pub fn keys(&mut self, table: &Value) -> Traced<Vec<TableKey>> {
        match *table {
            Value::Table(table) => Ok(self.tables[table].fields.iter().map(|field| field.0.clone()).collect()),
            Value::Outside(table) if let Seen::Keys(keys) = self.look(Route::Keys(table)).seen => Ok(keys),
            _ => self.refuse(format!(
                "it needs each key of {}, which has more than {MAX_KEYS}, or one that is not a number or a string",
                self.table_name(table)
            )),
        }
    }

    /// Does `work` on each table that the value may be.
    pub fn each_table(
        &mut self,
        table: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.each_case(table, &mut |this, table| match table {
            _ if table.is_table() => work(this, table),
            Value::Other => {
                this.refuse("it reads a weak table, or something else that the compiler cannot follow")
            }
            _ => this.raise("something that should be a table is not"),
        })
    }

    /// The same, for work that needs the table's keys.
    pub fn each_known_table(
        &mut self,
        table: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.each_table(table, &mut |this, table| {
            this.spell_out(&table).and_then(|tables| this.each_table(tables, work))
        })
    }

    pub fn index(&mut self, table: Value, key: Value) -> Traced<Value> {
        self.interpreted_cost += if let Value::Particle = table { CALL_COST } else { 2 };
        self.both(table, key, &mut Self::index_one)
    }

    fn index_one(&mut self, table: Value, key: Value) -> Traced<Value> {
        let name = match (&table, &key) {
            _ if table.is_table() => return self.index_table(&table, &key),
            (_, Value::Text(name)) if table.is_text() => return self.string_member(name),
            (Value::Other, _) | (_, Value::Other) => {
                return self
                    .refuse("it reads a weak table, or something else that the compiler cannot follow");
            }
            _ if table.is_text() => {
                return self
                    .refuse("it works on a string; keep text out of hooks that run for each particle");
            }
            (_, Value::Text(name)) => name.clone(),
            (Value::Nil | Value::Bool(_) | Value::Number(_) | Value::Single(_), _) => {
                return self.raise("it indexes something that is not a table");
            }
            (_, Value::Gathered { kind: Kind::Text, .. }) => {
                return self.spell_out(&key).and_then(|names| self.index(table, names));
            }
            (_, Value::BuiltText) => {
                return self.refuse("it builds a string to use as a name; keep the names in a list");
            }
            _ => return self.raise("it indexes something that is not a table"),
        };
        let (methods, prefix) =
            if matches!(table, Value::Vector(_)) { ("vec3", "vec3") } else { ("rotation", "quat") };
        match table {
            Value::Particle => self.particle_field(&name),
            Value::Fragment => self.fragment_field(&name),
            Value::Neighbour { of, row, leg } => self.neighbour_field(of, row, leg, &name),
            Value::Leg { target } => self.leg_field(&name, target),
            Value::Emitter { read, .. } | Value::Object(read) | Value::Asset { read, .. } => {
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

    fn index_table(&mut self, table: &Value, key: &Value) -> Traced<Value> {
        let mut found = self.look_up(table, key)?;
        if found.may_be_nil() {
            found = self.case(found, &mut |this, found| match found {
                Value::Nil => this.nested(|this| this.inherit(table, key)),
                _ => Ok(found),
            })?;
        }
        Ok(self.or_nil(found))
    }

    /// What the table's metatable gives for a key that the table lacks.
    fn inherit(&mut self, table: &Value, key: &Value) -> Traced<Value> {
        let parent = self.metamethod(table, "__index")?;
        self.case(parent, &mut |this, parent| match parent {
            Value::Nil => Ok(Value::Nil),
            Value::Builtin(name) if name.is_empty() => this.refuse("it reads a name that does not exist"),
            Value::Closure(_) | Value::Builtin(_) => {
                this.call(parent, vec![table.clone(), key.clone()]).map(|results| this.first(results))
            }
            _ => this.index_one(parent, key.clone()),
        })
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

    /// The `#` operator.
    pub fn length(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| {
            let args = [value.clone(), Value::Nil];
            let length = this.with_metamethod(&value, "__len", &args, &mut |this| this.raw_length(&value))?;
            this.case(length, &mut |this, length| match length.as_number() {
                Some(_) => Ok(length),
                None => this.mistyped(&[&length], "__len does not return a number"),
            })
        })
    }

    pub fn raw_length(&mut self, value: &Value) -> Traced<Value> {
        match *value {
            Value::Text(ref text) => Ok(self.constant(text.len() as f64)),
            Value::Table(table) => self.own_length(table),
            Value::Outside(read) => self.read(Route::Length(read)),
            Value::Gathered { kind: Kind::Table | Kind::Text, .. } => self.gather_length(value),
            Value::BuiltText => self.refuse("it builds a string and takes its length"),
            _ => self.mistyped(&[value], "it takes the length of something that is not a table"),
        }
    }

    /// A table that is about to change, by its place among the hook's own.
    pub fn writable(&mut self, table: &Value) -> Traced<usize> {
        match *table {
            Value::Table(table) if self.frozen.contains(&table) => {
                self.refuse("it changes a table that a loop replaces from turn to turn; make a new one instead")
            }
            Value::Table(table) => Ok(table),
            _ => self.refuse(format!(
                "it writes to {} that all particles share; use an attribute, or do it in a timeline or a handler",
                self.table_name(table)
            )),
        }
    }

    pub fn raw_set(&mut self, table: &Value, key: &Value, value: Value) -> Traced<()> {
        let table = self.writable(table)?;
        if let Value::Nil = key {
            return self.raise("a table's key is nil");
        }
        // A key that keeps changing is not built in, if the table has items to choose among.
        let pins = !self.hints.changeable || self.own_capacity(table) == 0;
        match self.constant_key(key).or_else(|| pins.then(|| self.pinned_key(key))?) {
            Some(key) => self.write(&Storage::Field(table, key), value),
            None => self.write_by_number(table, key, value)?,
        }
        Ok(())
    }

    pub fn assign_field(&mut self, table: Value, key: Value, value: Value) -> Traced<()> {
        self.interpreted_cost += if let Value::Particle = table { CALL_COST } else { 2 };
        self.each_case(table, &mut |this, table| {
            this.each_case(key.clone(), &mut |this, key| match (&table, &key) {
                (Value::Table(_) | Value::Particle, Value::Gathered { kind: Kind::Text, .. }) => this
                    .spell_out(&key)
                    .and_then(|names| this.assign_field(table.clone(), names, value.clone())),
                (Value::Table(_), _) => this.assign_own(&table, &key, &value),
                (Value::Particle, Value::Text(name)) => this.assign_attribute(name, value.clone()),
                (Value::Particle, Value::BuiltText | Value::Other) => {
                    this.refuse("it builds a string to use as a name; keep the names in a list")
                }
                (Value::Fragment, _) => {
                    this.refuse("it sets a field of f; return the colour and the alpha instead")
                }
                (Value::Emitter { .. } | Value::Object(_), _) => {
                    this.refuse("it changes an emitter or an object; do that in a timeline or a handler")
                }
                _ if table.is_table() || matches!(table, Value::Other) => this.writable(&table).map(drop),
                _ => this.raise("it sets a field of something that cannot be changed"),
            })
        })
    }

    fn assign_own(&mut self, table: &Value, key: &Value, value: &Value) -> Traced<()> {
        let handler = self.metamethod(table, "__newindex")?;
        self.each_case(handler, &mut |this, handler| {
            let old = if let Value::Nil = handler { Value::Other } else { this.raw_get(table, key)? };
            this.each_case(old, &mut |this, old| match (old, &handler) {
                (Value::Nil, Value::Closure(_) | Value::Builtin(_)) => {
                    this.call(handler.clone(), vec![table.clone(), key.clone(), value.clone()]).map(drop)
                }
                (Value::Nil, _) => {
                    this.nested(|this| this.assign_field(handler.clone(), key.clone(), value.clone()))
                }
                _ => this.raw_set(table, key, value.clone()),
            })
        })
    }
}
