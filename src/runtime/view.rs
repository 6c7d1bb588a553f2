//! Read-only views of live particles.

use crate::effect::{Look, Pose};
use crate::particles::{AttributeId, AttributeType};
use crate::runtime::Counts;

/// One number for each particle of a pool.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Every particle has this value, which takes no memory.
    Same(f32),
    /// One value for each particle.
    Each(&'a [f32]),
}

impl Values<'_> {
    /// The value of the particle at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        match self {
            Values::Same(value) => *value,
            Values::Each(values) => values[index],
        }
    }
}

/// A running emitter.
#[derive(Clone, Copy)]
pub struct Emitter<'a>(&'a ());

impl<'a> Emitter<'a> {
    /// Its name in the script.
    pub fn name(&self) -> &'a str {
        unimplemented!()
    }
    /// Its totals.
    pub fn counts(&self) -> Counts {
        unimplemented!()
    }
    /// Where it is.
    pub fn pose(&self) -> Pose {
        unimplemented!()
    }
    /// The name and type of each writable attribute, built-in ones first.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, AttributeType)> + use<'a> {
        std::iter::empty()
    }
    /// Its particles, in one pool for each kind.
    pub fn pools(&self) -> impl Iterator<Item = Particles<'a>> + use<'a> {
        std::iter::empty()
    }
}

/// The live particles of one kind, in no particular order.
#[derive(Clone, Copy)]
pub struct Particles<'a>(&'a ());

impl<'a> Particles<'a> {
    /// The kind's name.
    pub fn kind(&self) -> &'a str {
        unimplemented!()
    }
    /// How many there are.
    pub fn len(&self) -> usize {
        unimplemented!()
    }
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        unimplemented!()
    }
    /// The id of the particle at `index`.
    pub fn id(&self, index: usize) -> u64 {
        unimplemented!()
    }
    /// The time that the particle at `index` has spent in its leg.
    pub fn age(&self, index: usize) -> f32 {
        unimplemented!()
    }
    /// The leg of the particle at `index`, from 1.
    pub fn leg(&self, index: usize) -> u32 {
        unimplemented!()
    }
    /// An attribute by name, as one [`Values`] for each of its components.
    pub fn attribute(&self, name: &str) -> Option<Vec<Values<'a>>> {
        unimplemented!()
    }
    /// x, y and z of each position, in the pool's [`space`](Self::space).
    pub fn positions(&self) -> [Values<'a>; 3] {
        unimplemented!()
    }
    /// The positions before the last step. They are kept only with
    /// [`Options::keep_previous`](crate::Options); otherwise they may equal the present ones.
    pub fn previous_positions(&self) -> [Values<'a>; 3] {
        unimplemented!()
    }
    /// The space that the particles are in: the emitter's pose if local, else the identity.
    pub fn space(&self) -> Pose {
        unimplemented!()
    }
    /// The memory that the pool holds.
    pub fn bytes(&self) -> usize {
        unimplemented!()
    }

    pub(crate) fn previous_space(&self) -> Pose {
        unimplemented!()
    }
    pub(crate) fn look(&self) -> &'a Look {
        unimplemented!()
    }
    /// A built-in attribute; `N` is its width.
    pub(crate) fn components<const N: usize>(&self, attribute: AttributeId) -> [Values<'a>; N] {
        unimplemented!()
    }
    /// The target of the particle at `index` for the named attribute, if it has one.
    pub(crate) fn target(&self, name: &str, index: usize) -> Option<Vec<f32>> {
        unimplemented!()
    }
    /// Past positions, newest first, each with how many seconds ago it was taken: at most 64, and
    /// none without a trail. Samples from before a particle's birth hold its birthplace.
    pub(crate) fn trail(&self) -> Vec<(f32, [Values<'a>; 3])> {
        unimplemented!()
    }
}
