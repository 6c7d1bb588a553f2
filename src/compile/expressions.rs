//! Expressions.

use std::rc::Rc;

use super::outside::{Route, TableKey};
use super::tracer::{CALL_COST, Traced, Tracer};
use super::value::{Captured, Closure, OwnTable, Value};
use crate::syntax::{Expression, ExpressionKind as E, Local, Operator};

impl Tracer<'_> {
    /// Every result of the last expression, and one of each before it.
    pub fn list(&mut self, expressions: &[Expression]) -> Traced<Vec<Value>> {
        let Some((last, before)) = expressions.split_last() else { return Ok(Vec::new()) };
        let mut values =
            before.iter().map(|expression| self.value(expression)).collect::<Traced<Vec<_>>>()?;
        values.extend(self.values(last)?);
        self.spend(values.len());
        Ok(values)
    }

    pub fn value(&mut self, expression: &Expression) -> Traced<Value> {
        self.values(expression).map(|values| self.first(values))
    }

    /// Both operands of an operator or an index.
    pub fn pair(&mut self, [left, right]: &[Expression; 2]) -> Traced<(Value, Value)> {
        Ok((self.value(left)?, self.undisturbed(|this| this.value(right))?))
    }

    pub fn values(&mut self, expression: &Expression) -> Traced<Vec<Value>> {
        self.at(expression, expression.line, |this| match &expression.kind {
            E::Varargs => Ok(this.frame().varargs.clone()),
            E::Call(function, args) => {
                let function = this.value(function)?;
                if matches!(&function, Value::Builtin(name) if &**name == "error") {
                    // Its message is the interpreter's business.
                    return this.raise("it calls error");
                }
                let args = this.list(args)?;
                this.call(function, args)
            }
            E::Method(object, name, args) => {
                // Luau looks the method up after it has the arguments.
                let object = this.value(object)?;
                let args = this.undisturbed(|this| this.list(args))?;
                this.cases(object, &mut |this, object| {
                    let method = this.index(object.clone(), Value::Text(name.clone()))?;
                    this.call(method, [object].into_iter().chain(args.iter().cloned()).collect())
                })
            }
            kind => {
                let value = this.single_value(kind)?;
                this.note_name(kind, &value);
                Ok(vec![value])
            }
        })
    }

    fn note_name(&mut self, expression: &E, value: &Value) {
        let &Value::Outside(read) = value else { return };
        let name = match expression {
            E::Local(local) => self.local_name(*local),
            E::Global(name) => name.clone(),
            E::Index(parts) if let E::Text(name) = &parts[1].kind => name.clone(),
            _ => return,
        };
        self.table_names.entry(read).or_insert(name);
    }

    pub fn call(&mut self, function: Value, args: Vec<Value>) -> Traced<Vec<Value>> {
        self.interpreted_cost += CALL_COST;
        self.cases(function, &mut |this, function| match function {
            Value::Closure(closure) => this.call_closure(closure, args.clone()),
            Value::Builtin(name) => this.call_builtin(&name, &args),
            _ if function.is_table() => {
                let method = this.metamethod(&function, "__call")?;
                this.cases(method, &mut |this, method| match method {
                    Value::Nil => this.raise("it calls a table"),
                    Value::Closure(_) => this
                        .call(method, [function.clone()].into_iter().chain(args.iter().cloned()).collect()),
                    _ => this.refuse("it calls a table"),
                })
            }
            Value::Nil | Value::Bool(_) | Value::Number(_) | Value::Single(_) | Value::Vector(_) => {
                this.raise("it calls something that is not a function")
            }
            _ => this.refuse("it calls something that the compiler cannot follow"),
        })
    }

    fn single_value(&mut self, kind: &E) -> Traced<Value> {
        match kind {
            E::Nil => Ok(Value::Nil),
            E::Bool(flag) => Ok(Value::truth(*flag)),
            E::Number(number) => Ok(self.constant(*number)),
            E::Text(text) => Ok(Value::Text(text.clone())),
            E::Local(local) => self.local(*local),
            E::Global(name) => {
                let home = self.frame().closure.home;
                let globals = self.read(Route::Globals(home))?;
                self.index(globals, Value::Text(name.clone()))
            }
            E::Index(parts) => self.pair(parts).and_then(|(table, key)| self.index(table, key)),
            E::Function(definition) => Ok(self.make_closure(*definition)),
            E::Table(fields) => self.make_table(fields),
            E::Negate(operand) => self.value(operand).and_then(|value| self.negate(value)),
            E::Length(operand) => self.value(operand).and_then(|value| self.length(value)),
            E::Not(operand) => {
                let value = self.value(operand)?;
                let truthy = self.truthy(&value);
                Ok(Value::Bool(self.b.not(truthy)))
            }
            E::Binary(op @ (Operator::And | Operator::Or), parts) => {
                let left = self.value(&parts[0])?;
                let truthy = self.truthy(&left);
                let goes_on = if *op == Operator::And { truthy } else { self.b.not(truthy) };
                self.either(goes_on, |this| this.value(&parts[1]), |this| Ok(this.narrow(left)))
            }
            E::Binary(op, parts) => self.pair(parts).and_then(|(left, right)| self.operate(*op, left, right)),
            E::If(parts) => {
                let condition = self.value(&parts[0])?;
                let truthy = self.truthy(&condition);
                self.either(truthy, |this| this.value(&parts[1]), |this| this.value(&parts[2]))
            }
            E::First(inner) => self.value(inner),
            E::Interpolated(parts) => {
                let values = parts.iter().map(|part| self.value(part)).collect::<Traced<Vec<_>>>()?;
                values
                    .into_iter()
                    .try_for_each(|value| self.shown(value).map(drop))
                    .map(|()| Value::BuiltText)
            }
            E::Unsupported(reason) => self.refuse(*reason),
            E::Varargs | E::Call(..) | E::Method(..) => unreachable!("these may have several values"),
        }
    }

    fn local(&mut self, local: Local) -> Traced<Value> {
        match self.frame().locals.get(&local).copied() {
            Some(Captured::Cell(cell))
                if self
                    .half_assigned
                    .iter()
                    .any(|&(set, depth)| set == cell && depth < self.frames.len()) =>
            {
                let name = self.local_name(local);
                self.refuse(format!(
                    "a function reads '{name}' in the midst of an assignment that sets it; put the call's result in a local first"
                ))
            }
            Some(Captured::Cell(cell)) => Ok(self.narrow(self.cells[cell].value.clone())),
            Some(Captured::Shared(closure, index)) => self.read(Route::Upvalue(closure, index)),
            None => self.refuse("it reads a variable that the compiler cannot find"),
        }
    }

    pub fn make_closure(&mut self, definition: usize) -> Value {
        let ordinal = Some(self.closures);
        self.closures += 1;
        let frame = self.frame();
        let (source, home) = (frame.closure.source.clone(), frame.closure.home);
        let captures = source.syntax().into_iter().flat_map(|tree| &tree.functions[definition].captures);
        let captured = captures.filter_map(|local| Some((*local, *frame.locals.get(local)?))).collect();
        Value::Closure(Rc::new(Closure { source, definition, captured, home, ordinal }))
    }

    pub fn new_table(&mut self, fields: Vec<(TableKey, Value)>) -> Value {
        self.interpreted_cost += 2 * CALL_COST;
        self.tables.push(OwnTable { born: self.active, fields, metatable: Value::Nil });
        Value::Table(self.tables.len() - 1)
    }

    fn make_table(&mut self, fields: &[(Option<Expression>, Expression)]) -> Traced<Value> {
        let (mut contents, mut listed): (Vec<(TableKey, Value)>, f64) = (Vec::new(), 0.0);
        for (at, (key, value)) in fields.iter().enumerate() {
            let entries = match key {
                Some(key) => {
                    let key = self.value(key)?;
                    vec![(self.fixed_key(&key)?, self.undisturbed(|this| this.value(value))?)]
                }
                None => {
                    let values =
                        if at + 1 == fields.len() { self.values(value)? } else { vec![self.value(value)?] };
                    let number = |value| {
                        listed += 1.0;
                        (TableKey::number(listed), self.or_nil(value))
                    };
                    values.into_iter().map(number).collect()
                }
            };
            for (key, value) in entries {
                self.spend(contents.len() / 8);
                if contents.iter().any(|entry| entry.0 == key) {
                    return self.refuse("a table names one key twice");
                }
                contents.push((key, value));
            }
        }
        Ok(self.new_table(contents))
    }
}
