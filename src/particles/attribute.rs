//! A particle's attributes, and the columns that hold them.

use std::ops::Range;

use crate::math::random::Key;

/// What an attribute holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeType {
    /// One number.
    Number,
    /// A `vec3`: x, y and z.
    Vector,
    /// A `quat`: x, y, z and w.
    Rotation,
    /// A boolean, held as 0 or 1.
    Bool,
}

impl AttributeType {
    /// How many numbers make one value.
    pub const fn width(self) -> usize {
        match self {
            Self::Number | Self::Bool => 1,
            Self::Vector => 3,
            Self::Rotation => 4,
        }
    }
}

/// An attribute's place in its emitter's [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct AttributeId(pub u16);

impl AttributeId {
    pub const POSITION: Self = Self(0);
    pub const ROTATION: Self = Self(1);
    pub const VELOCITY: Self = Self(2);
    pub const SPIN: Self = Self(3);
    pub const DIRECTION: Self = Self(4);
    pub const SIZE: Self = Self(5);
    pub const SCALE: Self = Self(6);
    pub const ANGLE: Self = Self(7);
    pub const ROLL: Self = Self(8);
    pub const FRAME: Self = Self(9);
    pub const COLOR: Self = Self(10);
    pub const ALPHA: Self = Self(11);
    pub const LIFETIME: Self = Self(12);
}

/// One 32-bit word of every particle in a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Column(pub u16);

impl Column {
    pub const ID: [Self; 2] = [Self(0), Self(1)];
    /// Age is derived from the low bits of a step's number and the age at that step's end,
    /// because a running sum in f32 would end legs on the wrong step.
    pub const LEG_STEP: Self = Self(2);
    pub const LEG_AGE: Self = Self(3);
    pub const LEG: Self = Self(4);
    pub const INDEX: Self = Self(5);
    pub const COUNT: Self = Self(6);
    pub const KILLED: Self = Self(7);
    pub const PREVIOUS: [Self; 3] = [Self(8), Self(9), Self(10)];

    // These last only as long as a pass.
    /// The time that a newborn has left in the step.
    pub const REST: Self = Self(11);
    /// Tells apart the random draws of several calls for one particle.
    pub const SALT: Self = Self(12);
    /// Progress under the emitter's ease, and under the kind's.
    pub const EASED: [Self; 2] = [Self(13), Self(14)];
    pub const RESTARTED: Self = Self(15);
    /// How long before the step's end a leg ended, and so the age of the next.
    pub const OVERTIME: Self = Self(16);
    /// The kind that `emit` named, from 1, or 0.
    pub const GIVEN_KIND: Self = Self(17);

    /// These are needed only until a newborn has its place and its kind.
    pub const STAGING: Range<Self> = Self::CHOICE..Self::JUMPED;
    /// The kind that was chosen, from 1; 0 skips the birth.
    pub const CHOICE: Self = Self(18);
    /// A newborn's place among the staged rows of its run, from 0.
    pub const ORDINAL: Self = Self(19);
    /// The share of its run's sweep at which the first of those falls, and from each to the next.
    /// Both are the sum of a coarse part and a fine one.
    pub const FIRST_SHARE: [Self; 2] = [Self(20), Self(21)];
    pub const SHARE_SPACING: [Self; 2] = [Self(22), Self(23)];
    /// Where the sweep ends. The rotation is all zeros if it does not turn.
    pub const END_REST: Self = Self(24);
    pub const END_POSITION: [Self; 3] = [Self(25), Self(26), Self(27)];
    pub const END_ROTATION: [Self; 4] = [Self(28), Self(29), Self(30), Self(31)];

    /// 1 from a jump until the particle's trail has been cut.
    pub const JUMPED: Self = Self(32);

    /// The low bits of the step in which a particle ended, while its trail drains.
    pub const ENDED_AT: Self = Self(33);
    /// In a pool that emitters share, whose particle it is, from 1; 0 in a row that holds none.
    pub const OWNER: Self = Self(34);
    /// How the particle looked before the last step.
    pub const EARLIER: Range<Self> = Self(35)..Self(Self::FIXED);

    const FIXED: u16 = 49;

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Where an attribute lies: its value, its value at the start of the leg, its target, and two flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    base: u16,
    /// It follows from the rest, but every pass asks for it.
    aim: Column,
    pub ty: AttributeType,
}

impl Slot {
    const fn new(base: u16, ty: AttributeType) -> Slot {
        Slot { base, aim: Column(base + 3 * ty.width() as u16), ty }
    }

    fn part(self, part: u16) -> impl ExactSizeIterator<Item = Column> + Clone {
        let width = self.ty.width() as u16;
        (self.base + part * width..self.base + (part + 1) * width).map(Column)
    }

    pub fn value(self) -> impl ExactSizeIterator<Item = Column> + Clone {
        self.part(0)
    }

    pub fn start(self) -> impl ExactSizeIterator<Item = Column> + Clone {
        self.part(1)
    }

    pub fn target(self) -> impl ExactSizeIterator<Item = Column> + Clone {
        self.part(2)
    }

    /// Who set the target: 0 for nobody, 1 for the emitter, 2 for the kind.
    pub const fn aim(self) -> Column {
        self.aim
    }

    /// 1 while a newborn holds a value that `emit` gave it.
    pub const fn given(self) -> Column {
        Column(self.aim().0 + 1)
    }

    /// The columns that outlast a particle's birth.
    pub fn lasting(self) -> impl Iterator<Item = Column> {
        (self.base..=self.aim().0).map(Column)
    }

    /// The first column of the value.
    pub const fn first(self) -> Column {
        Column(self.base)
    }

    #[inline(always)]
    pub fn columns<const N: usize>(self) -> [Column; N] {
        debug_assert_eq!(N, self.ty.width());
        std::array::from_fn(|component| Column(self.base + component as u16))
    }

    const fn end(self) -> u16 {
        self.given().0 + 1
    }
}

const BUILT_IN: [(&str, AttributeType, [f32; 4]); 13] = {
    use AttributeType::{Number, Rotation, Vector};
    [
        ("position", Vector, [0.0; 4]),
        ("rotation", Rotation, [0.0, 0.0, 0.0, 1.0]),
        ("velocity", Vector, [0.0; 4]),
        ("spin", Vector, [0.0; 4]),
        ("direction", Vector, [0.0, 1.0, 0.0, 0.0]),
        ("size", Number, [1.0; 4]),
        ("scale", Vector, [1.0; 4]),
        ("angle", Number, [0.0; 4]),
        ("roll", Number, [0.0; 4]),
        ("frame", Number, [0.0; 4]),
        ("color", Vector, [1.0; 4]),
        ("alpha", Number, [1.0; 4]),
        ("lifetime", Number, [1.0; 4]),
    ]
};

pub(crate) const BUILT_IN_NAMES: [&str; BUILT_IN.len()] = {
    let mut names = [""; BUILT_IN.len()];
    let mut at = 0;
    while at < names.len() {
        names[at] = BUILT_IN[at].0;
        at += 1;
    }
    names
};

const BUILT_IN_SLOTS: [Slot; BUILT_IN.len()] = {
    let mut slots = [Slot::new(Column::FIXED, BUILT_IN[0].1); BUILT_IN.len()];
    let mut at = 1;
    while at < slots.len() {
        slots[at] = Slot::new(slots[at - 1].end(), BUILT_IN[at].1);
        at += 1;
    }
    slots
};

impl AttributeId {
    /// The slot of a built-in attribute, which is the same in every schema.
    pub const fn slot(self) -> Slot {
        BUILT_IN_SLOTS[self.0 as usize]
    }

    pub fn is_built_in(self) -> bool {
        usize::from(self.0) < BUILT_IN.len()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    pub name: String,
    pub id: AttributeId,
    pub slot: Slot,
    pub default: [f32; 4],
    /// The runtime's own state, which scripts and exports do not see.
    pub hidden: bool,
    /// Labels the random stream of a range of this attribute.
    pub label: u32,
}

impl Attribute {
    /// Whether it may hold a colour.
    pub fn accepts_hex(&self) -> bool {
        self.slot.ty == AttributeType::Vector && self.id >= AttributeId::COLOR
    }
}

/// An emitter's attributes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Schema {
    attributes: Vec<Attribute>,
    defaults: Vec<u32>,
}

impl Default for Schema {
    fn default() -> Self {
        let mut schema = Self { attributes: Vec::new(), defaults: vec![0; Column::FIXED.into()] };
        for column in [Column::LEG, Column::INDEX, Column::COUNT] {
            schema.defaults[column.index()] = 1f32.to_bits();
        }
        for (name, ty, default) in BUILT_IN {
            schema.add(name, ty, default, false);
        }
        schema
    }
}

impl Schema {
    /// Keeps the number of columns well inside a [`Column`].
    pub const MAX_ATTRIBUTES: usize = 256;

    pub fn add(&mut self, name: &str, ty: AttributeType, default: [f32; 4], hidden: bool) -> AttributeId {
        let id = AttributeId(self.attributes.len() as u16);
        let slot = Slot::new(self.defaults.len() as u16, ty);
        self.defaults.resize(slot.end().into(), 0);
        for (column, value) in slot.value().zip(default) {
            self.defaults[column.index()] = value.to_bits();
        }
        let label = Key::default().with_name(name).halves()[0];
        self.attributes.push(Attribute { name: name.to_owned(), id, slot, default, hidden, label });
        id
    }

    pub fn all(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn custom(&self) -> &[Attribute] {
        &self.attributes[BUILT_IN.len()..]
    }

    pub fn visible(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|attribute| !attribute.hidden)
    }

    pub fn find(&self, name: &str) -> Option<&Attribute> {
        self.visible().find(|attribute| attribute.name == name)
    }

    /// The word that each column holds until it is written.
    pub fn defaults(&self) -> &[u32] {
        &self.defaults
    }
}

impl std::ops::Index<AttributeId> for Schema {
    type Output = Attribute;

    fn index(&self, id: AttributeId) -> &Attribute {
        &self.attributes[usize::from(id.0)]
    }
}
