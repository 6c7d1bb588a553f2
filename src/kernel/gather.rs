//! Reading data that is not the particles' own, where it lies: tables, text and bytes behind handles.

use std::num::NonZeroUsize;

use super::Type;
use crate::particles::LANES;

/// Stands for one object of a [`Heap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Handle(pub NonZeroUsize);

/// What a gather found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    Nil,
    /// Nothing, in a table that has a metatable.
    Inherited,
    False,
    True,
    Number,
    Vector,
    Rotation,
    Text,
    Table,
    Bytes,
    /// An object that is known only by its handle, such as a function.
    Opaque,
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

/// What to read of an object. One that is of the wrong kind, or has no such part, gives `Kind::Nil`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    /// A table's value, by a key that is a number.
    Index,
    /// The same, by the handle of some text.
    Field,
    Metatable,
    /// Of a table, text or bytes.
    Length,
    /// The first slot of a table, from the key on, that holds a value. Slots count from 0. To bound its
    /// time, it may stop short, at an empty one.
    NextSlot,
    KeyInSlot,
    ValueInSlot,
    /// The little-endian number at an offset into bytes.
    Decode(Encoding),
    /// Text as a hex colour.
    Color,
}

/// The part of an item that a gather gives after its kind. It is zero for an item of another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Payload {
    None,
    /// A number, as this type.
    Number(Type),
    Vector,
    Rotation,
    Handle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Gather {
    pub access: Access,
    pub payload: Payload,
}

impl Gather {
    /// The types of its outputs: the kind, then the payload.
    pub(super) fn outputs(self) -> impl ExactSizeIterator<Item = Type> {
        let (ty, count) = match self.payload {
            Payload::None => (Type::Real, 0),
            Payload::Number(ty) => (ty, 1),
            Payload::Vector => (Type::Real, 3),
            Payload::Rotation => (Type::Real, 4),
            Payload::Handle => (Type::Handle, 1),
        };
        (0..count + 1).map(move |at| if at == 0 { Type::Bits } else { ty })
    }
}

/// What a gather found for each lane of a block.
#[derive(Default)]
pub(crate) struct Gathered {
    pub kinds: [u32; LANES],
    /// The bits of a number, or a handle.
    pub words: [u64; LANES],
    /// The components of a vector or a rotation.
    pub components: [[f32; LANES]; 4],
}

pub(crate) trait Heap: Sync {
    /// Fills in the kind and the payload of a lane for each object. A key is the bits of an f64, or a handle.
    ///
    /// # Safety
    /// Each object, and each key that is a handle, is zero or a live object of this heap, which does not
    /// change during the call.
    unsafe fn gather(&self, gather: Gather, objects: &[u64], keys: &[u64], found: &mut Gathered);
}

/// An object from which a program's gathers start.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub(super) heap: &'static dyn Heap,
    handle: Handle,
}

impl Root {
    /// # Safety
    /// Whenever a program runs with it, `handle` is a live object of `heap`, which nothing changes meanwhile,
    /// and the program's other roots are of the same heap.
    pub unsafe fn new(heap: &'static dyn Heap, handle: Handle) -> Root {
        Root { heap, handle }
    }

    pub fn handle(self) -> Handle {
        self.handle
    }
}
