//! The form of a value that a loop carries: all the sorts of thing that it can be, over a fixed list of
//! IR values. A table that each turn makes anew is carried by its fields.

use super::choices::one_of;
use super::outside::TableKey;
use super::tracer::{Made, Storage, Traced, Tracer};
use super::value::{OwnTable, Value};
use crate::kernel::{Kind, Var};

/// How deeply the tables that a loop carries may nest.
const MAX_NESTING: usize = 4;

#[derive(Default)]
pub(super) struct Form(Vec<Arm>);

enum Arm {
    /// Any value that merges with this one. Its parts mean nothing.
    Like(Value),
    /// A table with just these keys. The last form is that of its metatable.
    Record(Vec<TableKey>, Vec<Form>),
}

/// What decides whether a loop carries a table by its fields.
pub(super) struct Scope<'a> {
    pub before: Made,
    /// What the loop's body writes to.
    pub written: &'a [Storage],
}

fn is_outside_table(value: &Value) -> bool {
    matches!(value, Value::Outside(_) | Value::Gathered { kind: Kind::Table, .. })
}

impl Tracer<'_> {
    /// The values of a table's fields, then its metatable, if it has just those keys.
    fn record(&mut self, table: usize, keys: &[TableKey]) -> Option<Vec<Value>> {
        let OwnTable { fields, metatable, .. } = &self.tables[table];
        let field = |key: &TableKey| Some(fields.iter().find(|field| field.0 == *key)?.1.clone());
        (fields.len() == keys.len())
            .then(|| keys.iter().map(field).chain([Some(metatable.clone())]).collect())?
    }

    /// The arm that stands for a value which is not a choice.
    fn arm_for(&mut self, form: &Form, value: &Value) -> Option<usize> {
        let like = form.0.iter().position(|arm| matches!(arm, Arm::Like(like) if like.merges_with(value)));
        like.or_else(|| {
            let &Value::Table(table) = value else { return None };
            form.0
                .iter()
                .position(|arm| matches!(arm, Arm::Record(keys, _) if self.record(table, keys).is_some()))
        })
    }

    /// Widens the form to hold the value, and says whether that changed it.
    pub fn admit(
        &mut self,
        form: &mut Form,
        value: &Value,
        scope: &Scope<'_>,
        nesting: usize,
    ) -> Traced<bool> {
        let is_new = |value: &Value| matches!(*value, Value::Table(table) if table >= scope.before.tables);
        let mut values: Vec<Value> = value.arms().into_iter().map(|arm| arm.1).collect();
        // An older table joins new ones that are like it.
        values.sort_by_key(|value| !is_new(value));
        let mut grew = false;
        for mut value in values {
            self.spend(1);
            // A loop that goes from one outside table to another carries a handle.
            if is_outside_table(&value)
                && let Some(Arm::Like(like)) =
                    form.0.iter_mut().find(|arm| matches!(arm, Arm::Like(like) if is_outside_table(like)))
                && !like.merges_with(&value)
            {
                grew |= matches!(like, Value::Outside(_));
                (*like, value) = (self.as_gathered(like), self.as_gathered(&value));
            }
            let is_written = |storage: &Storage| matches!((storage, &value), (Storage::Field(a, _) | Storage::Metatable(a), Value::Table(b)) if a == b);
            let keeps_identity = !is_new(&value) && scope.written.iter().any(is_written);
            let found = self
                .arm_for(form, &value)
                .filter(|&at| !keeps_identity || matches!(form.0[at], Arm::Like(_)));
            if found.is_none() {
                grew = true;
                form.0.push(match value {
                    Value::Table(_) if is_new(&value) && nesting == MAX_NESTING => {
                        return self.refuse("this loop builds a table that nests ever deeper");
                    }
                    Value::Table(table) if is_new(&value) => {
                        let keys: Vec<TableKey> = self.tables[table].fields.iter().map(|field| field.0.clone()).collect();
                        let forms = (0..=keys.len()).map(|_| Form::default()).collect();
                        Arm::Record(keys, forms)
                    }
                    Value::Closure(ref closure) if closure.ordinal >= Some(scope.before.closures) => {
                        return self.refuse("this loop keeps a function that it makes for a later turn; make it before the loop");
                    }
                    _ => Arm::Like(value.clone()),
                });
            }
            let at = found.unwrap_or(form.0.len() - 1);
            match (&mut form.0[at], &value) {
                (Arm::Record(keys, forms), &Value::Table(table)) => {
                    for (form, field) in forms.iter_mut().zip(self.record(table, keys).unwrap_or_default()) {
                        grew |= self.admit(form, &field, scope, nesting + 1)?;
                    }
                }
                (Arm::Like(like), _) => {
                    if like.generalise(&value) {
                        grew = true;
                        // A walk from table to table would otherwise find one more in each attempt.
                        if let Value::Gathered { kind: Kind::Table, candidates, .. } = like {
                            *candidates = self.linked_from(candidates)?;
                        }
                    }
                }
                (Arm::Record(..), _) => unreachable!("only a table is a record"),
            }
        }
        Ok(grew)
    }

    /// Adds the IR values of `value` to `flat`. The form holds it, or it is `None`, for any value.
    pub fn flatten(&mut self, form: &Form, value: Option<&Value>, flat: &mut Vec<Var>) {
        let mut members: Vec<Vec<(Var, Value)>> = vec![Vec::new(); form.0.len()];
        for (mask, value) in value.map(Value::arms).unwrap_or_default() {
            let value = if self.arm_for(form, &value).is_some() { value } else { self.as_gathered(&value) };
            let at = self.arm_for(form, &value).expect("the form holds the value");
            members[at].push((mask, value));
        }
        for (at, (arm, members)) in form.0.iter().zip(members).enumerate() {
            if at + 1 < form.0.len() {
                flat.push(members.iter().fold(Var::NEVER, |any, member| self.b.or(any, member.0)));
            }
            match arm {
                Arm::Like(like) if members.is_empty() => {
                    flat.extend(
                        (0..like.parts().len()).map(|at| self.b.typed_constant(0.0, like.part_type(at))),
                    );
                }
                Arm::Like(_) => flat.extend(self.join_exclusive(members).parts()),
                Arm::Record(keys, forms) => {
                    let mut records = Vec::new();
                    for (mask, member) in members {
                        let Value::Table(table) = member else { continue };
                        self.frozen.push(table);
                        records.extend(self.record(table, keys).map(|record| (mask, record)));
                    }
                    for (at, form) in forms.iter().enumerate() {
                        let fields: Vec<_> =
                            records.iter().map(|(mask, record)| (*mask, record[at].clone())).collect();
                        let field = (!fields.is_empty()).then(|| self.join_exclusive(fields));
                        self.flatten(form, field.as_ref(), flat);
                    }
                }
            }
        }
    }

    /// `join`, where the value does not matter outside the masks.
    fn join_exclusive(&mut self, mut arms: Vec<(Var, Value)>) -> Value {
        if arms.len() == 1 { arms.swap_remove(0).1 } else { self.join(arms) }
    }

    /// The value that `flatten` made `flat` from. Says in `rounds` if a plain number is an f32 for each particle.
    pub fn rebuild(&mut self, form: &Form, flat: &mut dyn Iterator<Item = Var>, rounds: &mut bool) -> Value {
        let (mut arms, mut rest) = (Vec::new(), Var::ALWAYS);
        for (at, arm) in form.0.iter().enumerate() {
            let chosen = if at + 1 < form.0.len() { flat.next().unwrap_or(Var::NEVER) } else { Var::ALWAYS };
            let value = match arm {
                Arm::Like(like) => {
                    let mut value = like.clone();
                    value.parts_mut().iter_mut().zip(&mut *flat).for_each(|(part, var)| *part = var);
                    if let Value::Number(number) = value {
                        *rounds |= !self.b.is_uniform(number);
                        value = self.plain_number(number);
                    }
                    value
                }
                Arm::Record(keys, forms) => {
                    let mut values: Vec<Value> =
                        forms.iter().map(|form| self.rebuild(form, flat, rounds)).collect();
                    let (metatable, fields) =
                        (values.pop().unwrap_or(Value::Nil), keys.iter().cloned().zip(values));
                    self.frozen.push(self.tables.len());
                    self.tables.push(OwnTable { born: Var::ALWAYS, fields: fields.collect(), metatable });
                    Value::Table(self.tables.len() - 1)
                }
            };
            arms.push((self.b.and(rest, chosen), value));
            rest = self.b.and_not(rest, chosen);
        }
        one_of(arms)
    }
}
