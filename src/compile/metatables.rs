//! Metatables, and the operators that they give to tables.

use super::outside::{Route, TableKey};
use super::tracer::{Storage, Traced, Tracer};
use super::value::Value;
use crate::kernel::Compare;

impl Tracer<'_> {
    /// That of a value which is not a choice. Only tables' are followed.
    fn metatable(&mut self, value: &Value) -> Traced<Value> {
        match *value {
            Value::Table(table) => Ok(self.narrow(self.tables[table].metatable.clone())),
            Value::Outside(read) => self.read(Route::Metatable(read)),
            Value::Gathered { .. } if value.is_table() => self.gather_metatable(value),
            _ => Ok(Value::Nil),
        }
    }

    pub fn metamethod(&mut self, value: &Value, name: &str) -> Traced<Value> {
        let (metatable, name) = (self.metatable(value)?, TableKey::Text(name.into()));
        self.case(metatable, &mut |this, metatable| match metatable {
            Value::Nil => Ok(Value::Nil),
            _ => this.raw_field(&metatable, &name),
        })
    }

    /// Calls the table's metamethod with `args`, or does `otherwise` where it has none.
    pub fn with_metamethod(
        &mut self,
        table: &Value,
        name: &str,
        args: &[Value],
        otherwise: &mut dyn FnMut(&mut Self) -> Traced<Value>,
    ) -> Traced<Value> {
        let method = self.metamethod(table, name)?;
        self.case(method, &mut |this, method| match method {
            Value::Nil => otherwise(this),
            _ => this.call(method, args.to_vec()).map(|results| this.first(results)),
        })
    }

    /// The same with the metamethod of either operand, the left one's first.
    pub fn overloaded(
        &mut self,
        name: &str,
        left: &Value,
        right: &Value,
        otherwise: &mut dyn FnMut(&mut Self) -> Traced<Value>,
    ) -> Traced<Value> {
        if matches!(left, Value::Other) {
            return otherwise(self);
        }
        let args = [left.clone(), right.clone()];
        self.with_metamethod(left, name, &args, &mut |this| {
            this.with_metamethod(right, name, &args, otherwise)
        })
    }

    /// The same with a metamethod that both tables must have in common.
    pub fn shared_metamethod(
        &mut self,
        name: &str,
        left: &Value,
        right: &Value,
        otherwise: &mut dyn FnMut(&mut Self) -> Traced<Value>,
    ) -> Traced<Value> {
        let ours = self.metamethod(left, name)?;
        self.case(ours, &mut |this, ours| {
            let theirs =
                if let Value::Nil = ours { return otherwise(this) } else { this.metamethod(right, name)? };
            this.case(theirs, &mut |this, theirs| {
                let shared = this.raw_equal(&ours, &theirs)?;
                let call = |this: &mut Self| {
                    let results = this.call(ours.clone(), vec![left.clone(), right.clone()])?;
                    let result = this.first(results);
                    Ok(Value::Bool(this.truthy(&result)))
                };
                this.either(shared, call, &mut *otherwise)
            })
        })
    }

    pub fn order_tables(&mut self, op: Compare, left: &Value, right: &Value) -> Traced<Value> {
        let unordered = &mut |this: &mut Self| this.raise("it compares tables that have no order");
        if op == Compare::Less {
            return self.shared_metamethod("__lt", left, right, unordered);
        }
        self.shared_metamethod("__le", left, right, &mut |this| {
            let greater = this.shared_metamethod("__lt", right, left, unordered)?;
            let greater = this.truthy(&greater);
            Ok(Value::Bool(this.b.not(greater)))
        })
    }

    /// `getmetatable`.
    pub fn visible_metatable(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| {
            if !value.is_table()
                && !matches!(value.type_name(), Some("nil" | "boolean" | "number" | "function"))
            {
                return this.refuse("it asks for the metatable of something that is not a table");
            }
            let stand_in = this.metamethod(&value, "__metatable")?;
            this.case(stand_in, &mut |this, stand_in| match stand_in {
                Value::Nil => this.metatable(&value),
                _ => Ok(stand_in),
            })
        })
    }

    pub fn set_metatable(&mut self, table: Value, metatable: Value) -> Traced<()> {
        self.each_table(table, &mut |this, table| {
            let own = this.writable(&table)?;
            let guard = this.metamethod(&table, "__metatable")?;
            let guarded = this.mask_of(&guard, |guard| !matches!(guard, Value::Nil));
            this.raise_where(guarded, "a metatable is protected")?;
            let metatable = this.case(metatable.clone(), &mut |this, metatable| match metatable {
                Value::Other => this.refuse("it sets a metatable that the compiler cannot follow"),
                _ if metatable.is_table() || matches!(metatable, Value::Nil) => Ok(metatable),
                _ => this.raise("a metatable is not a table"),
            })?;
            this.write(&Storage::Metatable(own), metatable);
            Ok(())
        })
    }
}
