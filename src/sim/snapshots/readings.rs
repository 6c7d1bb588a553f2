//! What the names of another particle's fields stand for, in the interpreter and the compiler alike.

use crate::effect::{EmitterSpec, Needs};
use crate::error::{Fault, Result, unknown_attribute};
use crate::neighbours::Field;
use crate::particles::{AttributeType, Column, Member, Slot};

pub(crate) enum Reading {
    /// A value whose first component is this field.
    Value(AttributeType, Field),
    /// A number that is worked with at the precision of an id.
    Index,
    Id,
    Kind,
    /// `q.to`, or else `q.from`.
    Leg {
        target: bool,
    },
    /// `near`, `nearest` or `get`.
    Query,
}

pub(crate) fn read_only() -> Fault {
    Fault::script("a particle that a query finds is read-only; each particle changes itself, in its own hook")
}

pub(crate) fn not_kept(name: &str) -> Fault {
    Fault::script(format!("p.{name} is kept only if the script spells it out; write p.{name} somewhere"))
}

fn slot<'a>(
    spec: &'a EmitterSpec,
    name: &str,
    members: impl Iterator<Item = &'a str> + Clone,
) -> Result<Slot> {
    let known = || spec.schema.visible().map(|attribute| attribute.name.as_str()).chain(members);
    spec.schema
        .find(name)
        .map(|found| found.slot)
        .ok_or_else(|| Fault::script(unknown_attribute(name, known())))
}

/// `q[name]`.
pub(crate) fn field(spec: &EmitterSpec, needs: &Needs, name: &str) -> Result<Reading> {
    let stored = |ty, first| Reading::Value(ty, Field::Column(first));
    Ok(match Member::find(name, &spec.schema) {
        None => slot(spec, name, Member::names()).map(|slot| stored(slot.ty, slot.first()))?,
        Some(Member::Stored(ty, first)) => stored(ty, first),
        Some(Member::Age) => Reading::Value(AttributeType::Number, Field::Age),
        Some(Member::Progress) => Reading::Value(AttributeType::Number, Field::Progress),
        Some(Member::Id) => Reading::Id,
        Some(Member::Index) => Reading::Index,
        Some(Member::Kind) => Reading::Kind,
        Some(Member::Previous) if needs.previous => stored(AttributeType::Vector, Column::PREVIOUS[0]),
        Some(Member::Previous) => return Err(not_kept(name)),
        Some(member @ (Member::From | Member::To)) => Reading::Leg { target: member == Member::To },
        Some(Member::YieldingMethod) if matches!(name, "near" | "nearest" | "get") => Reading::Query,
        Some(Member::Method | Member::YieldingMethod) => return Err(read_only()),
    })
}

/// A field of `q.from` or `q.to`.
pub(crate) struct LegReading {
    pub ty: AttributeType,
    pub first: Field,
    /// The value is nil where this is zero.
    pub aim: Option<Field>,
}

pub(crate) fn leg_field(spec: &EmitterSpec, needs: &Needs, name: &str, target: bool) -> Result<LegReading> {
    let slot = slot(spec, name, std::iter::empty())?;
    let first =
        if target { slot.target().next() } else { slot.start().next().filter(|_| needs.start_of(name)) };
    let first = Field::Column(first.ok_or_else(|| not_kept(&format!("from.{name}")))?);
    Ok(LegReading { ty: slot.ty, first, aim: target.then_some(Field::Column(slot.aim())) })
}

/// What `sum` and its kin add up: a number or a vector. A boolean counts as 0 or 1.
pub(crate) fn total_field(spec: &EmitterSpec, name: &str) -> Result<(AttributeType, Field)> {
    let slot = match name {
        "age" => return Ok((AttributeType::Number, Field::Age)),
        "progress" => return Ok((AttributeType::Number, Field::Progress)),
        _ if Member::reserves(name) => {
            return Err(Fault::script(format!(
                "'{name}' is not an attribute; loop over emitter:all() instead"
            )));
        }
        _ => slot(spec, name, ["age", "progress"].into_iter())?,
    };
    match slot.ty {
        AttributeType::Rotation => {
            Err(Fault::script(format!("'{name}' is a quat, and those have no sum, mean, least or greatest")))
        }
        AttributeType::Vector => Ok((slot.ty, Field::Column(slot.first()))),
        _ => Ok((AttributeType::Number, Field::Column(slot.first()))),
    }
}
