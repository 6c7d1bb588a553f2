//! How the compiler looks at the Lua state that a hook can see. None of the script's code runs meanwhile.

use std::rc::Rc;
use std::sync::Arc;

use crate::effect::Needs;
use crate::kernel::{Handle, Inputs, Kind};
use crate::neighbours::Part;
use crate::particles::AttributeType;
use crate::sim::grids::Layout;
use crate::syntax::{Local, Tree};

/// The most keys of a table, or objects in it, that are taken one by one.
pub(crate) const MAX_KEYS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableKey {
    Text(Arc<str>),
    /// The bits of an f64 that is neither NaN nor minus zero.
    Number(u64),
    Bool(bool),
}

impl TableKey {
    pub fn number(number: f64) -> TableKey {
        TableKey::Number((number + 0.0).to_bits())
    }
}

/// How to reach a value. Each `usize` is the place of an earlier read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    Hook,
    Upvalue(usize, usize),
    Globals(usize),
    Field(usize, TableKey),
    /// A field of an emitter, an object or an asset.
    Member(usize, Arc<str>),
    Metatable(usize),
    Length(usize),
    Keys(usize),
    Same(usize, usize),
    /// Lua's string with this text.
    Text(Arc<str>),
    /// An object that a scan found.
    Known(Handle),
    /// The sum of a grid, by its index.
    GridSum(usize),
    /// The table of a sound's powers at the time of the step.
    Spectrum(usize),
    /// Makes an object a resource, for gathers to start from.
    Root(usize),
    /// Makes one of a mesh's nine lists a resource: x, y and z of vertices and of normals, and
    /// triangles' corners.
    MeshPart(usize, u8),
    /// Makes a mesh a resource that is ready for searches.
    MeshTree(usize),
    /// Makes a part of an emitter a resource. With no read, that is the hook's own.
    Particles(Option<usize>, Part),
}

/// A userdata whose content programs read. All but a sound are resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asset {
    /// By its index.
    Grid(usize),
    Image,
    Mesh,
    Sound,
}

impl Asset {
    pub fn type_name(self) -> &'static str {
        match self {
            Asset::Grid(_) => "grid",
            Asset::Image => "image",
            Asset::Mesh => "mesh",
            Asset::Sound => "sound",
        }
    }
}

/// All that a program assumes of a value. Numbers are not part of it: they go to the inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Seen {
    Nil,
    /// One input for each component.
    Plain(AttributeType),
    Text(Arc<str>),
    Table,
    Buffer,
    Closure,
    /// A function written in C or Rust, by its name if it has one.
    Builtin(Arc<str>),
    /// Its layout; its index is an input.
    Emitter(usize),
    Object,
    /// It is a resource.
    Asset(Asset),
    Keys(Vec<TableKey>),
    Truth(bool),
    /// Something that the compiler cannot use.
    Other,
}

/// Which parts of some tables a scan looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selector {
    /// The value under one number, by its bits.
    Index(u64),
    /// The value under one string.
    Field(Handle),
    AnyIndex,
    AnyField,
    Keys,
    Values,
    Metatable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u16);

impl Kinds {
    pub fn add(&mut self, kind: Kind) {
        self.0 |= 1 << kind as u16;
    }

    pub fn include(&mut self, other: Kinds) {
        self.0 |= other.0;
    }

    pub fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u16 & 1 == 1
    }
}

/// Objects in ascending order, each once.
pub(super) type Candidates = Rc<[Handle]>;

/// What some tables hold at present.
#[derive(Default)]
pub(crate) struct Scan {
    pub kinds: Kinds,
    /// The objects found, in any order and with repeats.
    pub objects: Vec<(Kind, Vec<Handle>)>,
    /// The greatest of the tables' lengths.
    pub longest: usize,
    /// How many slots were looked at.
    pub effort: usize,
}

pub(crate) trait SourceFile {
    /// How errors name it, or `None` for Ennead's own Lua.
    fn user_name(&self) -> Option<&Arc<str>>;

    fn syntax(&self) -> Option<&Tree>;
}

/// Where a live closure is written.
pub(crate) struct ClosureSource {
    pub source: Arc<dyn SourceFile>,
    /// Its place among the source's functions.
    pub definition: usize,
    /// The local behind each of its upvalues.
    pub upvalues: Vec<Local>,
}

pub(crate) trait Observer {
    /// Makes the next read, and adds its inputs.
    fn read(&mut self, route: &Route) -> Seen;

    /// Forgets all but the first `reads`, with their inputs.
    fn forget(&mut self, reads: usize);

    fn inputs(&self) -> &Inputs;

    /// The object that a read found.
    fn handle(&self, read: usize) -> Option<Handle>;

    /// `None` unless all that Luau knows of the closure agrees with a syntax tree.
    fn origin(&self, read: usize) -> Option<ClosureSource>;

    /// `None` if one of the tables is weak.
    ///
    /// # Safety
    /// Each handle came from this observer.
    unsafe fn scan(&self, tables: &[Handle], selector: Selector) -> Option<Scan>;

    fn grid(&self, index: usize) -> Layout;

    fn needs(&self) -> Arc<Needs>;
}
