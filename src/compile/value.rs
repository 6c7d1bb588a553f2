//! Symbolic values.

use std::rc::Rc;
use std::sync::Arc;

use super::outside::{Asset, Candidates, SourceFile, TableKey};
use crate::kernel::{Kind, Type, Var};
use crate::particles::AttributeType;
use crate::syntax::Local;

#[derive(Clone, Copy)]
pub(super) enum Captured {
    /// A local of the hook's own, by its place among the tracer's cells.
    Cell(usize),
    /// An upvalue of a live closure: the closure's read, and the upvalue's index.
    Shared(usize, usize),
}

pub(super) struct Closure {
    pub source: Arc<dyn SourceFile>,
    pub definition: usize,
    pub captured: Vec<(Local, Captured)>,
    /// The read of the live closure whose globals it has.
    pub home: usize,
    /// How many closures the hook had made before it; `None` if it is that live closure.
    pub ordinal: Option<usize>,
}

/// A local variable, and the mask under which it came to be.
pub(super) struct Cell {
    pub born: Var,
    pub value: Value,
}

/// A table that the hook makes.
pub(super) struct OwnTable {
    pub born: Var,
    pub fields: Vec<(TableKey, Value)>,
    pub metatable: Value,
}

/// The emitter that a query looks at.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Owner {
    /// `None` for the hook's own.
    pub read: Option<usize>,
    pub layout: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Sought {
    All,
    /// A centre, a radius, and the halves of an id to pass over.
    Near([Var; 6]),
}

#[derive(Clone)]
pub(super) enum Value {
    Nil,
    /// No value at all, in a list of results that is shorter for some particles.
    Absent,
    Bool(Var),
    Number(Var),
    /// A number that the interpreter too holds as an f32, such as an attribute.
    Single(Var),
    Vector([Var; 3]),
    Rotation([Var; 4]),
    Text(Arc<str>),
    /// A string that the hook builds. Its letters are never worked out.
    BuiltText,
    /// A table made by the hook, by its place in the tracer.
    Table(usize),
    /// A table from outside, by its read.
    Outside(usize),
    Buffer(usize),
    /// A table, string or buffer from outside, which may differ among particles or turns.
    Gathered {
        kind: Kind,
        handle: Var,
        /// What it could be at present.
        candidates: Candidates,
    },
    Closure(Rc<Closure>),
    Builtin(Arc<str>),
    /// What `ipairs`, or else `pairs`, returns first.
    Iterator {
        ordered: bool,
    },
    Particle,
    /// A `pixel`'s `f`.
    Fragment,
    /// `p.to`, or else `p.from`.
    Leg {
        target: bool,
    },
    /// A particle that a query found or, with `leg`, its `to` or else its `from`.
    Neighbour {
        of: Owner,
        row: Var,
        leg: Option<bool>,
    },
    /// What `near` and `all` give, to be looped over.
    Search {
        of: Owner,
        sought: Sought,
    },
    Emitter {
        read: usize,
        /// The input that holds its index.
        input: usize,
        layout: usize,
    },
    Object(usize),
    Asset {
        asset: Asset,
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

    /// Its arms, or itself alone.
    pub fn arms(&self) -> Vec<(Var, Value)> {
        if let Value::Choice(arms) = self { arms.to_vec() } else { vec![(Var::ALWAYS, self.clone())] }
    }

    pub fn may_be(&self, test: impl Fn(&Value) -> bool) -> bool {
        if let Value::Choice(arms) = self { arms.iter().any(|arm| test(&arm.1)) } else { test(self) }
    }

    pub fn may_be_nil(&self) -> bool {
        self.may_be(|value| matches!(value, Value::Nil))
    }

    pub fn may_be_absent(&self) -> bool {
        self.may_be(|value| matches!(value, Value::Absent))
    }

    pub fn is_table(&self) -> bool {
        self.type_name() == Some("table")
    }

    pub fn is_text(&self) -> bool {
        self.type_name() == Some("string")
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
            Value::Bool(part)
            | Value::Number(part)
            | Value::Single(part)
            | Value::Neighbour { row: part, .. }
            | Value::Gathered { handle: part, .. } => std::slice::from_ref(part),
            Value::Vector(parts) => parts,
            Value::Rotation(parts) => parts,
            Value::Search { sought: Sought::Near(parts), .. } => parts,
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Var] {
        match self {
            Value::Bool(part)
            | Value::Number(part)
            | Value::Single(part)
            | Value::Neighbour { row: part, .. }
            | Value::Gathered { handle: part, .. } => std::slice::from_mut(part),
            Value::Vector(parts) => parts,
            Value::Rotation(parts) => parts,
            Value::Search { sought: Sought::Near(parts), .. } => parts,
            _ => &mut [],
        }
    }

    /// The type of one of its parts, unless that is wide.
    pub fn part_type(&self, at: usize) -> Type {
        match (self, at) {
            (Value::Bool(_), _) => Type::Mask,
            (Value::Gathered { .. }, _) => Type::Handle,
            (Value::Neighbour { .. }, _) | (Value::Search { .. }, 4..) => Type::Bits,
            _ => Type::Real,
        }
    }

    /// What Lua's `type` gives.
    pub fn type_name(&self) -> Option<&'static str> {
        Some(match self {
            Value::Nil | Value::Absent => "nil",
            Value::Bool(_) => "boolean",
            Value::Number(_) | Value::Single(_) => "number",
            Value::Vector(_) => "vector",
            Value::Text(_) | Value::BuiltText | Value::Gathered { kind: Kind::Text, .. } => "string",
            Value::Buffer(_) | Value::Gathered { kind: Kind::Bytes, .. } => "buffer",
            Value::Table(_) | Value::Outside(_) | Value::Gathered { .. } => "table",
            Value::Closure(_) | Value::Builtin(_) | Value::Iterator { .. } => "function",
            Value::Rotation(_)
            | Value::Particle
            | Value::Fragment
            | Value::Leg { .. }
            | Value::Neighbour { .. }
            | Value::Search { .. }
            | Value::Emitter { .. }
            | Value::Object(_)
            | Value::Asset { .. } => "userdata",
            Value::Choice(_) | Value::Other => return None,
        })
    }

    /// What Luau's `typeof` gives.
    pub fn own_type_name(&self) -> Option<&'static str> {
        match self {
            Value::Rotation(_) => Some("quat"),
            Value::Particle | Value::Leg { .. } | Value::Neighbour { .. } => Some("particle"),
            Value::Search { .. } => Some("query"),
            Value::Emitter { .. } => Some("emitter"),
            Value::Object(_) => Some("object"),
            Value::Asset { asset, .. } => Some(asset.type_name()),
            _ => self.type_name(),
        }
    }

    /// Whether one value can stand for both, with its parts chosen by a mask.
    pub fn merges_with(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (Nil, Nil)
            | (Absent, Absent)
            | (BuiltText, BuiltText)
            | (Particle, Particle)
            | (Fragment, Fragment)
            | (Other, Other) => true,
            (Text(a), Text(b)) | (Builtin(a), Builtin(b)) => a == b,
            (Iterator { ordered: a }, Iterator { ordered: b }) | (Leg { target: a }, Leg { target: b }) => {
                a == b
            }
            (Table(a), Table(b))
            | (Outside(a), Outside(b))
            | (Buffer(a), Buffer(b))
            | (Object(a), Object(b))
            | (Emitter { read: a, .. }, Emitter { read: b, .. })
            | (Asset { read: a, .. }, Asset { read: b, .. }) => a == b,
            (Neighbour { of: a, leg: x, .. }, Neighbour { of: b, leg: y, .. }) => (a, x) == (b, y),
            (Search { of: a, .. }, Search { of: b, .. }) => {
                a == b && self.parts().len() == other.parts().len()
            }
            (Closure(a), Closure(b)) => (a.home, a.ordinal) == (b.home, b.ordinal),
            (a, b) => {
                !a.parts().is_empty() && a.parts().len() == b.parts().len() && a.type_name() == b.type_name()
            }
        }
    }

    /// Becomes the sort of value that can stand for `other` too, and says whether that changed it.
    /// The two must merge.
    pub fn generalise(&mut self, other: &Value) -> bool {
        match (&mut *self, other) {
            (&mut Value::Single(part), Value::Number(_)) => *self = Value::Number(part),
            (Value::Gathered { candidates, .. }, Value::Gathered { candidates: more, .. })
                if !Rc::ptr_eq(candidates, more)
                    && more.iter().any(|one| candidates.binary_search(one).is_err()) =>
            {
                let mut all = [&candidates[..], more].concat();
                all.sort();
                all.dedup();
                *candidates = if all.len() == more.len() { more.clone() } else { all.into() };
            }
            _ => return false,
        }
        true
    }
}
