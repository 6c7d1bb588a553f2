//! What `p` offers beside its attributes. The interpreter and the compiler both read this table.

use super::{AttributeType, Column, Schema};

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
    /// A method that gives way to a script's own attribute of its name. Every new method is one, so
    /// that no script stops working.
    YieldingMethod,
}

pub(crate) const MEMBERS: [(&str, Member); 17] = [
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
    ("teleport", Member::YieldingMethod),
    ("near", Member::YieldingMethod),
    ("nearest", Member::YieldingMethod),
    ("get", Member::YieldingMethod),
];

impl Member {
    fn named(name: &str) -> Option<Member> {
        MEMBERS.iter().find(|(known, _)| *known == name).map(|(_, member)| *member)
    }

    /// What `p[name]` is in an emitter with these attributes, unless it is one of them.
    pub fn find(name: &str, schema: &Schema) -> Option<Member> {
        Member::named(name).filter(|member| !(member.yields() && schema.find(name).is_some()))
    }

    /// Whether no attribute may have this name.
    pub fn reserves(name: &str) -> bool {
        Member::named(name).is_some_and(|member| !member.yields())
    }

    pub fn yields(self) -> bool {
        self == Member::YieldingMethod
    }

    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        MEMBERS.iter().map(|(name, _)| *name)
    }
}
