//! Symbolic values, and how they are merged where branches meet.

use std::rc::Rc;
use std::sync::Arc;

use super::outside::Key;
use super::tracer::{Captured, Traced, Tracer};
use crate::kernel::Var;
use crate::particles::AttributeType;
use crate::script::source::Source;
use crate::syntax::Local;

pub(super) struct Closure {
    pub source: Arc<Source>,
    pub definition: usize,
    pub captured: Vec<(Local, Captured)>,
    /// The read of the live closure whose globals it has.
    pub home: usize,
}

/// An item of an outside list of tables, by an index that differs among particles.
pub(super) struct Row {
    pub list: usize,
    /// From 0, and inside the list.
    pub index: Var,
    /// The keys followed from the item.
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub(super) enum Value {
    Nil,
    Bool(Var),
    Number(Var),
    /// A number that the interpreter too holds as an f32, such as an attribute.
    Single(Var),
    Vector([Var; 3]),
    Rotation([Var; 4]),
    Text(Arc<str>),
    /// A table made by the hook, by its place in the tracer.
    Table(usize),
    /// A table from outside, by its read.
    Outside(usize),
    Row(Rc<Row>),
    Closure(Rc<Closure>),
    Builtin(Arc<str>),
    /// What `ipairs`, or else `pairs`, returns first.
    Iterator {
        ordered: bool,
    },
    Particle,
    /// `p.to`, or else `p.from`.
    Leg {
        target: bool,
    },
    Emitter {
        read: usize,
        index: Var,
        layout: usize,
    },
    Object(usize),
    Mesh {
        read: usize,
        resource: usize,
    },
    /// Values of different sorts, for different particles. The masks do not overlap.
    Choice(Rc<[(Var, Value)]>),
    /// Something that can be passed on, but not used.
    Other,
}

impl Value {
    pub fn truth(holds: bool) -> Value {
        Value::Bool(Var::truth(holds))
    }

    pub fn as_number(&self) -> Option<Var> {
        if let Value::Number(number) | Value::Single(number) = self { Some(*number) } else { None }
    }

    pub fn may_be_nil(&self) -> bool {
        match self {
            Value::Choice(arms) => arms.iter().any(|arm| arm.1.may_be_nil()),
            value => matches!(value, Value::Nil),
        }
    }

    /// A value of that type, of f32 components. A boolean's is its mask.
    pub fn plain(ty: AttributeType, parts: &[Var]) -> Value {
        match ty {
            AttributeType::Number => Value::Single(parts[0]),
            AttributeType::Bool => Value::Bool(parts[0]),
            AttributeType::Vector => Value::Vector([parts[0], parts[1], parts[2]]),
            AttributeType::Rotation => Value::Rotation([parts[0], parts[1], parts[2], parts[3]]),
        }
    }

    pub fn parts(&self) -> &[Var] {
        match self {
            Value::Bool(part) | Value::Number(part) | Value::Single(part) => std::slice::from_ref(part),
            Value::Vector(parts) => parts,
            Value::Rotation(parts) => parts,
            _ => &[],
        }
    }

    fn parts_mut(&mut self) -> &mut [Var] {
        match self {
            Value::Bool(part) | Value::Number(part) | Value::Single(part) => std::slice::from_mut(part),
            Value::Vector(parts) => parts,
            Value::Rotation(parts) => parts,
            _ => &mut [],
        }
    }

    /// What Lua's `type` gives.
    pub fn type_name(&self) -> Option<&'static str> {
        Some(match self {
            Value::Nil => "nil",
            Value::Bool(_) => "boolean",
            Value::Number(_) | Value::Single(_) => "number",
            Value::Vector(_) => "vector",
            Value::Text(_) => "string",
            Value::Table(_) | Value::Outside(_) | Value::Row(_) => "table",
            Value::Closure(_) | Value::Builtin(_) | Value::Iterator { .. } => "function",
            Value::Rotation(_)
            | Value::Particle
            | Value::Leg { .. }
            | Value::Emitter { .. }
            | Value::Object(_)
            | Value::Mesh { .. } => "userdata",
            Value::Choice(_) | Value::Other => return None,
        })
    }

    /// What Luau's `typeof` gives.
    pub fn own_type_name(&self) -> Option<&'static str> {
        match self {
            Value::Rotation(_) => Some("quat"),
            Value::Particle | Value::Leg { .. } => Some("particle"),
            Value::Emitter { .. } => Some("emitter"),
            Value::Object(_) => Some("object"),
            Value::Mesh { .. } => Some("mesh"),
            _ => self.type_name(),
        }
    }

    /// Whether one value can stand for both, with its parts chosen by a mask.
    fn merges_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Nil, Value::Nil) | (Value::Particle, Value::Particle) | (Value::Other, Value::Other) => {
                true
            }
            (Value::Text(a), Value::Text(b)) | (Value::Builtin(a), Value::Builtin(b)) => a == b,
            (Value::Table(a), Value::Table(b)) | (Value::Outside(a), Value::Outside(b)) => a == b,
            (Value::Closure(a), Value::Closure(b)) => Rc::ptr_eq(a, b),
            (a, b) => {
                !a.parts().is_empty() && a.parts().len() == b.parts().len() && a.type_name() == b.type_name()
            }
        }
    }
}

impl Tracer<'_> {
    /// One value from several, each of which holds under its own mask.
    pub fn join(&mut self, arms: impl IntoIterator<Item = (Var, Value)>) -> Value {
        let mut groups: Vec<(Var, Value)> = Vec::new();
        for (mask, value) in arms {
            let inner =
                if let Value::Choice(inner) = value { inner.to_vec() } else { vec![(Var::ALWAYS, value)] };
            for (inner_mask, value) in inner {
                self.spend(groups.len() / 8);
                let mask = self.b.and(mask, inner_mask);
                match groups.iter_mut().find(|group| group.1.merges_with(&value)) {
                    _ if mask == Var::NEVER => {}
                    Some((held, group)) => {
                        if let (Value::Single(part), Value::Number(_)) = (&*group, &value) {
                            *group = Value::Number(*part);
                        }
                        for (part, &other) in group.parts_mut().iter_mut().zip(value.parts()) {
                            *part = self.b.select(*held, *part, other);
                        }
                        *held = self.b.or(*held, mask);
                    }
                    None => groups.push((mask, value)),
                }
            }
        }
        if groups.len() > 1 {
            Value::Choice(groups.into())
        } else {
            groups.pop().map_or(Value::Nil, |group| group.1)
        }
    }

    /// The same for lists of results. Shorter ones are filled with nil.
    pub fn join_lists(&mut self, mut arms: Vec<(Var, Vec<Value>)>) -> Vec<Value> {
        if arms.len() == 1 {
            return arms.swap_remove(0).1;
        }
        let longest = arms.iter().map(|arm| arm.1.len()).max().unwrap_or(0);
        (0..longest)
            .map(|at| {
                self.join(
                    arms.iter().map(|(mask, list)| (*mask, list.get(at).cloned().unwrap_or(Value::Nil))),
                )
            })
            .collect()
    }

    /// What a variable or field that came to be under `born` holds after an assignment.
    pub fn overwrite(&mut self, born: Var, old: Value, new: Value) -> Value {
        match self.b.and_not(born, self.active) {
            Var::NEVER => new,
            untouched => self.join([(self.active, new), (untouched, old)]),
        }
    }

    /// Drops from a value whatever cannot hold for the particles now running.
    pub fn narrow(&mut self, mut value: Value) -> Value {
        if self.active == Var::ALWAYS {
            return value;
        }
        if let Value::Choice(arms) = &value {
            self.spend(arms.len());
            let live: Vec<_> = arms
                .iter()
                .filter(|arm| self.b.decide(arm.0, self.active, true) != Some(false))
                .cloned()
                .collect();
            value = if live.len() > 1 {
                Value::Choice(live.into())
            } else {
                live.into_iter().next().map_or(Value::Nil, |arm| arm.1)
            };
        }
        for part in value.parts_mut() {
            *part = self.b.assuming(*part, self.active, true);
        }
        value
    }

    /// Does `work` on a value or, if it is a choice, on each of its arms for that arm's particles.
    pub fn cases(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<Vec<Value>>,
    ) -> Traced<Vec<Value>> {
        let Value::Choice(arms) = value else { return work(self, value) };
        let mut results = Vec::new();
        for (mask, arm) in arms.iter().cloned() {
            self.spend(1);
            results.extend(self.branch(mask, |this| work(this, arm))?.map(|result| (mask, result)));
        }
        self.survivors(results)
    }

    /// `cases`, for work with one result.
    pub fn case(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<Value>,
    ) -> Traced<Value> {
        Ok(first(self.cases(value, &mut |this, value| Ok(vec![work(this, value)?]))?))
    }

    /// `cases`, for work with no result.
    pub fn each_case(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Traced<()>,
    ) -> Traced<()> {
        self.cases(value, &mut |this, value| work(this, value).map(|()| Vec::new())).map(drop)
    }

    /// Where Lua would take the value as true.
    pub fn truthy(&mut self, value: &Value) -> Var {
        match value {
            Value::Nil => Var::NEVER,
            Value::Bool(mask) => *mask,
            Value::Choice(arms) => arms.iter().fold(Var::NEVER, |any, (mask, arm)| {
                let truthy = self.truthy(arm);
                let holds = self.b.and(*mask, truthy);
                self.b.or(any, holds)
            }),
            _ => Var::ALWAYS,
        }
    }
}

pub(super) fn first(values: Vec<Value>) -> Value {
    values.into_iter().next().unwrap_or(Value::Nil)
}
