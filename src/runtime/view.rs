//! Read-only views of live particles.

use glam::Vec3;

use crate::effect::{Look, PixelOwner, Place, Pose};
use crate::particles::{AttributeId, AttributeType, Column, Pool, Words};
use crate::sim::{Counts, EmitterState, World};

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

/// The vector of the particle at `index`.
#[inline]
pub(crate) fn vector_at([x, y, z]: &[Values; 3], index: usize) -> Vec3 {
    Vec3::new(x.get(index), y.get(index), z.get(index))
}

/// A running emitter.
#[derive(Clone, Copy)]
pub struct Emitter<'a> {
    pub(super) world: &'a World,
    pub(super) index: usize,
    /// Where it was before a reload that no step has followed yet.
    pub(super) carried_pose: Option<&'a Pose>,
}

impl<'a> Emitter<'a> {
    fn state(&self) -> &'a EmitterState {
        &self.world.emitters[self.index]
    }

    /// Its name in the script.
    pub fn name(&self) -> &'a str {
        &self.state().spec.name
    }

    pub(crate) fn place(&self) -> &'a Place {
        &self.state().spec.place
    }

    /// Whether anything of it can be seen, or is about to be born.
    pub(crate) fn is_playing_out(&self) -> bool {
        self.world.controls().has_queued(self.index)
            || self.pools().any(|pool| !pool.is_empty() || pool.draining().is_some())
    }

    pub(crate) fn is_local(&self) -> bool {
        self.state().spec.local
    }

    /// Its totals.
    pub fn counts(&self) -> Counts {
        self.state().counts()
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.world.controls().emitters[self.index].pose
    }

    pub(super) fn shown_pose(&self) -> Pose {
        self.carried_pose.copied().unwrap_or_else(|| self.pose())
    }

    /// The name and type of each writable attribute, built-in ones first.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, AttributeType)> + use<'a> {
        self.state().spec.schema.visible().map(|attribute| (attribute.name.as_str(), attribute.slot.ty))
    }

    /// Its particles, in one pool for each kind.
    pub fn pools(&self) -> impl Iterator<Item = Particles<'a>> + use<'a> {
        let (emitter, state) = (*self, self.state());
        state.kinds.iter().enumerate().map(move |(kind, own)| Particles {
            emitter,
            state,
            kind,
            pool: &own.pool,
            replaced: &[],
        })
    }
}

/// The live particles of one kind, in no particular order.
#[derive(Clone, Copy)]
pub struct Particles<'a> {
    emitter: Emitter<'a>,
    state: &'a EmitterState,
    kind: usize,
    pool: &'a Pool,
    /// Columns that are shown in place of the pool's.
    replaced: &'a [(Column, Vec<f32>)],
}

impl<'a> Particles<'a> {
    pub(crate) fn values(&self, column: Column) -> Values<'a> {
        if let Some((_, values)) = self.replaced.iter().find(|(other, _)| *other == column) {
            return Values::Each(values);
        }
        match self.pool.words(column) {
            Words::Same(word) => Values::Same(f32::from_bits(word)),
            Words::Each(words) => Values::Each(bytemuck::cast_slice(words)),
        }
    }

    /// The kind's name.
    pub fn kind(&self) -> &'a str {
        &self.state.spec.kinds[self.kind].name
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.pool.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pool.is_empty()
    }

    /// The id of the particle at `index`.
    #[inline]
    pub fn id(&self, index: usize) -> u64 {
        self.pool.id(index)
    }

    /// The time that the particle at `index` has spent in its leg.
    pub fn age(&self, index: usize) -> f32 {
        self.emitter.world.clock.now().age(self.pool, index)
    }

    /// The leg of the particle at `index`, from 1.
    pub fn leg(&self, index: usize) -> u32 {
        self.pool.number(Column::LEG, index) as u32
    }

    /// An attribute by name, as one [`Values`] for each of its components.
    pub fn attribute(&self, name: &str) -> Option<Vec<Values<'a>>> {
        Some(self.state.spec.schema.find(name)?.slot.value().map(|column| self.values(column)).collect())
    }

    /// x, y and z of each position, in the pool's [`space`](Self::space).
    pub fn positions(&self) -> [Values<'a>; 3] {
        self.components(AttributeId::POSITION)
    }

    /// The positions before the last step. They are kept only with
    /// [`Options::keep_previous`](crate::Options); otherwise they may equal the present ones.
    pub fn previous_positions(&self) -> [Values<'a>; 3] {
        if self.state.needs.previous {
            Column::PREVIOUS.map(|column| self.values(column))
        } else {
            self.positions()
        }
    }

    /// The space that the particles are in: the emitter's pose if local, else the identity.
    pub fn space(&self) -> Pose {
        if self.state.spec.local { self.emitter.shown_pose() } else { Pose::default() }
    }

    /// The memory that the pool holds.
    pub fn bytes(&self) -> usize {
        self.pool.bytes()
    }

    pub(crate) fn previous_space(&self) -> Pose {
        if self.state.spec.local { self.state.pose_before_step() } else { Pose::default() }
    }

    pub(crate) fn look(&self) -> &'a Look {
        &self.state.spec.kinds[self.kind].look
    }

    pub(crate) fn has_column(&self, column: Column) -> bool {
        column.index() < self.state.spec.schema.defaults().len()
    }

    pub(crate) fn emitter(&self) -> Emitter<'a> {
        self.emitter
    }

    pub(crate) fn owner(&self) -> PixelOwner {
        PixelOwner::Kind { emitter: self.emitter.index, kind: self.kind }
    }

    /// Those that have ended while their trails can still be seen.
    pub(crate) fn draining(&self) -> Option<Particles<'a>> {
        let pool = self.state.kinds[self.kind].draining.as_deref().filter(|pool| !pool.is_empty())?;
        Some(Particles { pool, replaced: &[], ..*self })
    }

    /// The seconds since one of those ended.
    pub(crate) fn drained_for(&self, index: usize) -> f32 {
        let now = self.emitter.world.clock.now();
        (now.step as u32).wrapping_sub(self.pool.word(Column::ENDED_AT, index)) as f32 * now.dt as f32
    }

    /// Whether `Column::EARLIER` holds how they looked before the last step.
    pub(crate) fn keeps_looks(&self) -> bool {
        self.state.kinds[self.kind].keeps_looks
    }

    pub(crate) fn showing(self, replaced: &'a [(Column, Vec<f32>)]) -> Self {
        Particles { replaced, ..self }
    }

    /// A built-in attribute; `N` is its width.
    pub(crate) fn components<const N: usize>(&self, attribute: AttributeId) -> [Values<'a>; N] {
        attribute.slot().columns().map(|column| self.values(column))
    }

    /// The target of the particle at `index` for the named attribute, if it has one.
    pub(crate) fn target(&self, name: &str, index: usize) -> Option<Vec<f32>> {
        let slot = self.state.spec.schema.find(name)?.slot;
        (self.pool.word(slot.aim(), index) != 0)
            .then(|| slot.target().map(|column| self.pool.number(column, index)).collect())
    }

    /// Past positions, newest first, each with how many seconds ago it was taken: at most 64, and
    /// none without a trail. Samples from before a particle's birth hold its birthplace.
    pub(crate) fn trail(&self) -> Vec<(f32, [Values<'a>; 3])> {
        let (trail, now) = (&self.state.kinds[self.kind].trail, self.emitter.world.clock.now());
        trail
            .iter()
            .flat_map(|trail| trail.history(now))
            .map(|(age, columns)| (age, columns.map(|column| self.values(column))))
            .collect()
    }

    /// A bit for each of those samples, from the lowest: whether the particle at `index` jumped after it.
    pub(crate) fn trail_cuts(&self, index: usize) -> u64 {
        let trail = &self.state.kinds[self.kind].trail;
        trail.map_or(0, |trail| trail.cuts(self.pool, index, self.emitter.world.clock.steps))
    }
}
