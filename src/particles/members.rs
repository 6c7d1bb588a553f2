//! What `p` offers beside its attributes. The interpreter and the compiler both read this table.

use super::{AttributeType, Column};

/// A read-only field of `p`, or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Member {
    /// A value that is kept as it is read, in columns from this one on.
    Stored(AttributeType, Column),
    Age,
    Progress,
    Id,
    /// A whole number in `Column::INDEX`, which is worked with at the precision of an id.
    Index,
    /// The name of its kind, or nil before it has one.
    Kind,
    /// A vector in `Column::PREVIOUS`, which is kept only for scripts that read it.
    Previous,
    /// The attributes as the leg began.
    From,
    /// The attributes' targets.
    To,
    /// Its function is in the table of `p`'s methods, under the same name.
    Method,
}

pub(crate) const MEMBERS: [(&str, Member); 13] = [
    ("age", Member::Age),
    ("progress", Member::Progress),
    ("leg", Member::Stored(AttributeType::Number, Column::LEG)),
    ("killed", Member::Stored(AttributeType::Bool, Column::KILLED)),
    ("id", Member::Id),
    ("kind", Member::Kind),
    ("index", Member::Index),
    ("count", Member::Stored(AttributeType::Number, Column::COUNT)),
    ("previous", Member::Previous),
    ("from", Member::From),
    ("to", Member::To),
    ("kill", Member::Method),
    ("restart", Member::Method),
];

impl Member {
    pub fn named(name: &str) -> Option<Member> {
        MEMBERS.iter().find(|(known, _)| *known == name).map(|(_, member)| *member)
    }

    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        MEMBERS.iter().map(|(name, _)| *name)
    }
}
