//! Lua's basic functions, and those of `table` and `string` that compile.

use super::gathers::SlotCursor;
use super::outside::{MAX_KEYS, TableKey};
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::kernel::{Binary, Compare, Var};

impl Tracer<'_> {
    /// `None` for a function, or a use of one, that does not compile.
    pub fn basic_function(&mut self, name: &str, args: &[Value]) -> Traced<Option<Vec<Value>>> {
        let result = match (name, args) {
            ("error", _) => self.raise("it calls error")?,
            ("assert", [condition, ..]) => {
                let truthy = self.truthy(condition);
                let fails = self.b.not(truthy);
                self.raise_where(fails, "an assertion fails")?;
                let passed = self.branch(truthy, |this| Ok(this.narrow(condition.clone())))?;
                return Ok(Some(passed.into_iter().chain(args[1..].iter().cloned()).collect()));
            }
            ("type" | "typeof", [value, ..]) => {
                self.case(value.clone(), &mut |this, value| match if name == "type" {
                    value.type_name()
                } else {
                    value.own_type_name()
                } {
                    Some(found) => Ok(Value::Text(found.into())),
                    None => this.refuse("it asks the type of something that the compiler cannot follow"),
                })?
            }
            ("tonumber", [value]) => self.case(value.clone(), &mut |this, value| match value {
                Value::Number(_) | Value::Single(_) => Ok(value),
                _ if value.is_text() || matches!(value, Value::Other) => {
                    this.refuse("it uses a string as a number; write a number")
                }
                _ => Ok(Value::Nil),
            })?,
            ("ipairs" | "pairs", [table, ..]) => {
                self.each_table(table.clone(), &mut |_, _| Ok(()))?;
                let control = if name == "ipairs" { self.constant(0.0) } else { Value::Nil };
                return Ok(Some(vec![Value::Iterator { ordered: name == "ipairs" }, table.clone(), control]));
            }
            ("next", [table] | [table, Value::Nil])
                if !table.may_be(|table| matches!(table, Value::Table(_))) =>
            {
                return self.of_table(table, &mut Self::first_pair).map(Some);
            }
            ("select", [Value::Text(sign), rest @ ..]) if &**sign == "#" => self.constant(rest.len() as f64),
            ("select", [start, rest @ ..])
                if let Some(start @ 1.0..) = start.as_number().and_then(|start| self.pin(start)) =>
            {
                return Ok(Some(rest.iter().skip(start as usize - 1).cloned().collect()));
            }
            ("unpack" | "table.unpack", [table]) => return self.of_table(table, &mut Self::unpack).map(Some),
            ("table.pack", _) => {
                let count = (TableKey::Text("n".into()), self.constant(args.len() as f64));
                let items = args
                    .iter()
                    .zip(1..)
                    .map(|(item, index)| (TableKey::number(f64::from(index)), item.clone()));
                self.new_table(items.chain([count]).collect())
            }
            ("table.create", [count, item @ ..])
                if let Some(count) = count
                    .as_number()
                    .and_then(|count| self.pin(count))
                    .filter(|count| (0.0..=MAX_KEYS as f64).contains(count)) =>
            {
                let items = item.first().into_iter().cycle().zip(1..=count as u32);
                self.new_table(
                    items.map(|(item, index)| (TableKey::number(index.into()), item.clone())).collect(),
                )
            }
            ("table.insert", [] | [_]) => self.raise("table.insert is given too few arguments")?,
            ("table.insert", [table, item]) => {
                self.each_table(table.clone(), &mut |this, table| {
                    let (length, one) =
                        (this.writable(&table).and_then(|own| this.own_length(own))?, this.constant(1.0));
                    let end = this.arithmetic(Binary::Add, length, one)?;
                    this.raw_set(&table, &end, item.clone())
                })?;
                return Ok(Some(Vec::new()));
            }
            ("table.insert" | "table.remove" | "table.clear", [table, ..]) => {
                return self
                    .each_table(table.clone(), &mut |this, table| this.writable(&table).map(drop))
                    .map(|()| None);
            }
            ("getmetatable", [value, ..]) => self.visible_metatable(value.clone())?,
            ("setmetatable", [table, metatable, ..]) => {
                self.set_metatable(table.clone(), metatable.clone()).map(|()| table.clone())?
            }
            ("rawequal", [a, b, ..]) => {
                self.both(a.clone(), b.clone(), &mut |this, a, b| this.raw_equal(&a, &b).map(Value::Bool))?
            }
            ("rawlen", [value, ..]) => {
                self.case(value.clone(), &mut |this, value| this.raw_length(&value))?
            }
            ("rawget", [table, key, ..]) => {
                let get = &mut |this: &mut Self, table: &Value| {
                    this.cases(key.clone(), &mut |this, key| Ok(vec![this.raw_get(table, &key)?]))
                };
                return self.of_table(table, get).map(Some);
            }
            ("rawset", [table, key, value, ..]) => {
                self.each_table(table.clone(), &mut |this, table| {
                    this.each_case(key.clone(), &mut |this, key| this.raw_set(&table, &key, value.clone()))
                })?;
                table.clone()
            }
            ("tostring", [value, ..]) => self.shown(value.clone())?,
            ("host.shortest", _) => Value::BuiltText,
            ("string.format", [Value::Text(format), args @ ..]) => self.format(format, args)?,
            ("table.concat", [Value::Table(table)]) => self.join_texts(*table, Value::Nil)?,
            ("table.concat", [Value::Table(table), separator]) => {
                self.join_texts(*table, separator.clone())?
            }
            ("string.rep" | "string.sub" | "string.upper" | "string.lower" | "string.char", _) => {
                self.bail_out(
                    Var::ALWAYS,
                    &format!("it calls {name} for many particles; keep text out of hooks"),
                )?;
                Value::BuiltText
            }
            ("host.print", _) => {
                self.speak("it prints for many particles; print for a few, or in a timeline or a handler")?;
                return Ok(Some(Vec::new()));
            }
            ("fx.send", _) => {
                self.speak(
                    "it sends an event for many particles; send for a few, or from a timeline or a handler",
                )?;
                return Ok(Some(Vec::new()));
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// `cases`, for a value that must be a table.
    fn of_table(
        &mut self,
        table: &Value,
        work: &mut dyn FnMut(&mut Self, &Value) -> Traced<Vec<Value>>,
    ) -> Traced<Vec<Value>> {
        self.cases(table.clone(), &mut |this, table| {
            this.each_table(table.clone(), &mut |_, _| Ok(()))?;
            work(this, &table)
        })
    }

    fn first_pair(&mut self, table: &Value) -> Traced<Vec<Value>> {
        let start = self.b.constant(0.0);
        let SlotCursor { number, exists: filled, is_empty } = self.next_slot(table, start)?;
        let is_far = self.b.and(filled, is_empty);
        self.bail_out(is_far, "it calls next on a large table that is nearly empty")?;
        let pair = self.branch(filled, |this| this.pair_in_slot(table, number))?;
        let empty = (self.b.not(filled), vec![Value::Nil]);
        self.survivors(pair.map(|pair| (filled, pair)).into_iter().chain([empty]).collect())
    }

    fn unpack(&mut self, table: &Value) -> Traced<Vec<Value>> {
        let length = self.raw_length(table)?.parts()[0];
        let pinned = self.pin(length);
        let most = match (pinned, table) {
            (Some(length), _) => length as usize,
            (None, &Value::Table(table)) => self.own_capacity(table),
            (None, _) => self.longest(table)?,
        };
        if most > MAX_KEYS {
            return self.refuse(format!(
                "it unpacks {most} items of {}, and the limit is {MAX_KEYS}",
                self.table_name(table)
            ));
        }
        let length = pinned.map_or(length, |length| self.b.constant(length));
        let reaches = |this: &mut Self, index: usize| {
            let index = this.b.constant(index as f64);
            this.b.compare(Compare::LessOrEqual, index, length)
        };
        let longer = reaches(self, most + 1);
        self.unforeseen(&[longer]);
        let item = |index| {
            let (present, key) = (reaches(self, index), TableKey::number(index as f64));
            self.either(present, |this| this.raw_field(table, &key), |_| Ok(Value::Absent))
        };
        (1..=most).map(item).collect()
    }
}
