//! Read-only views of live particles.

use glam::{Quat, Vec3, Vec4};

use super::events::InstanceId;
use super::instances::Instance;
use super::player::Player;
use crate::effect::{Look, Object, PixelId, PixelOwner, Place, Placement, Pose};
use crate::particles::{AttributeId, AttributeType, Column, Pool, RowSet, Test, Words};
use crate::script::PixelState;
use crate::sim::{Counts, Crowds, EmitterState, Ring, World};

/// One number for each particle of a pool.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Every particle has this value, which takes no memory.
    Same(f32),
    /// One value for each particle.
    Each(&'a [f32]),
}

impl<'a> Values<'a> {
    pub(crate) fn of(words: Words<'a>) -> Values<'a> {
        match words {
            Words::Same(word) => Values::Same(f32::from_bits(word)),
            Words::Each(words) => Values::Each(bytemuck::cast_slice(words)),
        }
    }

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

pub(super) fn label(emitter: &str, instance: Option<&Instance>) -> String {
    instance.map_or(emitter.into(), |instance| format!("{emitter} (instance {})", instance.id.to_bits()))
}

/// An object, placed in the world.
pub(crate) struct ShownObject<'a> {
    pub object: Object,
    pub instance: Option<InstanceId>,
    pub(super) player: &'a Player,
    /// Its place among those of its script.
    pub index: usize,
}

impl ShownObject<'_> {
    /// On its script's clock.
    pub fn time(&self) -> f64 {
        self.player.world.clock.now().time
    }

    pub fn pixel(&self, pixel: PixelId) -> PixelState {
        self.player.script.pixel((pixel, PixelOwner::Object(self.index)), &self.player.world)
    }
}

/// A running emitter.
#[derive(Clone, Copy)]
pub struct Emitter<'a> {
    pub(super) player: &'a Player,
    pub(super) instance: Option<&'a Instance>,
    pub(super) crowds: &'a Crowds,
    pub(super) index: usize,
}

impl<'a> Emitter<'a> {
    fn world(&self) -> &'a World {
        &self.player.world
    }

    fn state(&self) -> &'a EmitterState {
        &self.world().emitters[self.index]
    }

    /// The instance that it is part of, unless it is the main script's.
    pub fn instance(&self) -> Option<InstanceId> {
        self.instance.map(|instance| instance.id)
    }

    /// From the space in which its instance runs to the world.
    pub(crate) fn anchor(&self) -> Placement {
        self.instance.map_or(Placement::IDENTITY, |instance| instance.frame.anchor)
    }

    /// Its name in the script.
    pub fn name(&self) -> &'a str {
        &self.state().spec.name
    }

    /// Its name, with what tells it from its like in other instances.
    pub(crate) fn label(&self) -> String {
        label(self.name(), self.instance)
    }

    /// Whether its particles lie in pools that it has in common with other emitters.
    #[doc(hidden)]
    pub fn shares_pools(&self) -> bool {
        self.world().is_in_crowd(self.index)
    }

    /// Whether it runs on the GPU, and all its particles are there.
    #[doc(hidden)]
    pub fn is_on_gpu(&self) -> bool {
        self.state().affinity.device().is_some()
            && self.pools().all(|pool| pool.is_empty() || pool.resident().is_some())
    }

    pub(crate) fn place(&self) -> &'a Place {
        &self.state().spec.place
    }

    /// Whether anything of it can be seen, or is about to be born.
    pub(crate) fn is_playing_out(&self) -> bool {
        self.world().controls().has_queued(self.index)
            || self.pools().any(|pool| !pool.is_empty() || pool.draining().is_some())
    }

    pub(crate) fn is_local(&self) -> bool {
        self.state().spec.local
    }

    /// Its totals.
    pub fn counts(&self) -> Counts {
        self.world().counts(self.index)
    }

    /// Where it is in the world.
    pub fn pose(&self) -> Pose {
        self.anchor().pose(&self.world().controls().emitters[self.index].pose)
    }

    /// The name and type of each writable attribute, built-in ones first.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, AttributeType)> + use<'a> {
        self.state().spec.schema.visible().map(|attribute| (attribute.name.as_str(), attribute.slot.ty))
    }

    /// Its particles, in one pool for each kind.
    pub fn pools(&self) -> impl Iterator<Item = Particles<'a>> + use<'a> {
        let (emitter, state) = (*self, self.state());
        (0..state.kinds.len()).map(move |kind| {
            let (pool, rows) = emitter.world().rows(emitter.index, kind, emitter.crowds);
            Particles { emitter, state, kind, pool, first: rows.start, len: rows.len(), replaced: &[] }
        })
    }
}

/// The live particles of one kind, in no particular order.
///
/// If their emitter runs on the GPU, each attribute is read back the first time that it is asked for after a step.
#[derive(Clone, Copy)]
pub struct Particles<'a> {
    emitter: Emitter<'a>,
    state: &'a EmitterState,
    kind: usize,
    /// It may be shared with other emitters, and these are its rows there.
    pool: &'a Pool,
    first: usize,
    len: usize,
    /// Columns that are shown in place of the pool's.
    replaced: &'a [(Column, Vec<f32>)],
}

impl<'a> Particles<'a> {
    pub(crate) fn values(&self, column: Column) -> Values<'a> {
        if let Some((_, values)) = self.replaced.iter().find(|(other, _)| *other == column) {
            return Values::Each(values);
        }
        match Values::of(self.pool.words(column)) {
            Values::Each(values) => Values::Each(&values[self.first..][..self.len]),
            same => same,
        }
    }

    /// The kind's name.
    pub fn kind(&self) -> &'a str {
        &self.state.spec.kinds[self.kind].name
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The id of the particle at `index`.
    #[inline]
    pub fn id(&self, index: usize) -> u64 {
        self.pool.id(self.first + index)
    }

    /// The time that the particle at `index` has spent in its leg.
    pub fn age(&self, index: usize) -> f32 {
        self.emitter.world().clock.now().age(self.pool, self.first + index)
    }

    /// The leg of the particle at `index`, from 1.
    pub fn leg(&self, index: usize) -> u32 {
        self.pool.number(Column::LEG, self.first + index) as u32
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
        self.previous_columns().map(|column| self.values(column))
    }

    pub(crate) fn previous_columns(&self) -> [Column; 3] {
        if self.state.needs.previous { Column::PREVIOUS } else { AttributeId::POSITION.slot().columns() }
    }

    /// Their pool, if it is on a device.
    pub(crate) fn resident(&self) -> Option<&'a Pool> {
        self.pool.device().map(|_| self.pool)
    }

    /// Some of them, from a copy of their rows.
    pub(crate) fn sampled(self, copy: &'a Pool) -> Self {
        Particles { pool: copy, first: 0, len: copy.len(), replaced: &[], ..self }
    }

    /// Lends the particle with that id, and its index. Of a pool on a device, no other is read back.
    pub(crate) fn find<R>(&self, id: u64, read: impl FnOnce(&Particles, usize) -> R) -> Option<R> {
        let (mut copy, mut own) = (Pool::default(), *self);
        if let Some(there) = self.resident() {
            copy.gather_set(there, &RowSet::picked(there, Column::ID[0], Test::Is(id as u32)).ok()?).ok()?;
            own = own.sampled(&copy);
        }
        (0..own.len).find(|&index| own.id(index) == id).map(|index| read(&own, index))
    }

    /// The word that all hold in a column, if it is one word.
    pub(crate) fn same(&self, column: Column) -> Option<f32> {
        self.pool
            .same(column)
            .filter(|_| self.replaced.iter().all(|(other, _)| *other != column))
            .map(f32::from_bits)
    }

    pub(crate) fn last_id(&self) -> u64 {
        self.state.last_id()
    }

    /// The number of their last step.
    pub(crate) fn step(&self) -> u64 {
        self.emitter.world().clock.steps
    }

    pub(crate) fn trail_ring(&self) -> Option<Ring> {
        self.state.kinds[self.kind].trail.map(|trail| trail.ring(self.emitter.world().clock.now()))
    }

    /// The space that the particles are in: the emitter's pose if local, else the identity. For an instance, either
    /// lies within the pose at which that was played.
    pub fn space(&self) -> Pose {
        let Emitter { player, index, .. } = self.emitter;
        self.emitter.anchor().pose(&if self.state.spec.local {
            player.shown_pose(index)
        } else {
            Pose::default()
        })
    }

    /// The memory that the pool holds, or its share of one that emitters have in common.
    pub fn bytes(&self) -> usize {
        if self.len == self.pool.len() {
            self.pool.bytes()
        } else {
            self.pool.bytes() / self.pool.len() * self.len
        }
    }

    pub(crate) fn previous_space(&self) -> Pose {
        let anchor =
            self.emitter.instance.map_or(Placement::IDENTITY, |instance| instance.earlier_frame().anchor);
        anchor.pose(&if self.state.spec.local { self.state.pose_before_step() } else { Pose::default() })
    }

    /// Whether a frame may show them part of the way through the last step.
    pub(crate) fn interpolates(&self) -> bool {
        self.look().interpolate && !self.emitter.instance.is_some_and(Instance::is_still)
    }

    /// The length of their steps.
    pub(crate) fn dt(&self) -> f32 {
        self.emitter.world().clock.now().dt as f32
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

    pub(crate) fn pixel(&self, pixel: PixelId) -> PixelState {
        let owner = PixelOwner::Kind { emitter: self.emitter.index, kind: self.kind };
        self.emitter.player.script.pixel((pixel, owner), self.emitter.world())
    }

    /// Those that have ended while their trails can still be seen.
    pub(crate) fn draining(&self) -> Option<Particles<'a>> {
        let pool = self.state.kinds[self.kind].draining.as_deref().filter(|pool| !pool.is_empty())?;
        Some(Particles { pool, first: 0, len: pool.len(), replaced: &[], ..*self })
    }

    /// The seconds since one of those ended.
    pub(crate) fn drained_for(&self, index: usize) -> f32 {
        let now = self.emitter.world().clock.now();
        (now.step as u32).wrapping_sub(self.pool.word(Column::ENDED_AT, index)) as f32 * now.dt as f32
    }

    /// Whether `Column::EARLIER` holds how they looked before the last step.
    pub(crate) fn keeps_looks(&self) -> bool {
        self.state.kinds[self.kind].keeps_looks
    }

    pub(crate) fn showing(self, replaced: &'a [(Column, Vec<f32>)]) -> Self {
        Particles { replaced, ..self }
    }

    /// Columns to be [shown](Self::showing) in place of its own, so that an instance's particles in world space have
    /// their places, ways and sizes in the world.
    pub(crate) fn placed_columns(&self) -> Vec<(Column, Vec<f32>)> {
        use AttributeId as Id;
        let anchor = self.emitter.anchor();
        if anchor == Placement::IDENTITY || self.state.spec.local {
            return Vec::new();
        }
        let turned = |vector: Vec4| anchor.turn(vector.truncate()).extend(0.0);
        let changes: [(Id, &dyn Fn(Vec4) -> Vec4); 5] = [
            (Id::POSITION, &|position| anchor.point(position.truncate()).extend(0.0)),
            (Id::VELOCITY, &|velocity| turned(velocity) * anchor.scale),
            (Id::DIRECTION, &turned),
            (Id::ROTATION, &|rotation| (anchor.rotation * Quat::from_vec4(rotation)).into()),
            (Id::SIZE, &|size| size * anchor.scale),
        ];
        let placed = |(id, change): (Id, &dyn Fn(Vec4) -> Vec4)| {
            let parts = Vec::from_iter(id.slot().value().map(|column| self.values(column)));
            let own = |index| {
                Vec4::from_array(std::array::from_fn(|at| parts.get(at).map_or(0.0, |part| part.get(index))))
            };
            let values = Vec::from_iter((0..self.len).map(|index| change(own(index))));
            id.slot()
                .value()
                .zip(0..)
                .map(move |(column, at)| (column, values.iter().map(|value| value[at]).collect()))
        };
        changes.into_iter().flat_map(placed).collect()
    }

    /// A built-in attribute; `N` is its width.
    pub(crate) fn components<const N: usize>(&self, attribute: AttributeId) -> [Values<'a>; N] {
        attribute.slot().columns().map(|column| self.values(column))
    }

    /// The target of the particle at `index` for the named attribute, if it has one.
    pub(crate) fn target(&self, name: &str, index: usize) -> Option<Vec<f32>> {
        let slot = self.state.spec.schema.find(name)?.slot;
        (self.values(slot.aim()).get(index) != 0.0)
            .then(|| slot.target().map(|column| self.values(column).get(index)).collect())
    }

    /// Past positions, newest first, each with how many seconds ago it was taken: at most 64, and
    /// none without a trail. Samples from before a particle's birth hold its birthplace.
    pub(crate) fn trail(&self) -> Vec<(f32, [Values<'a>; 3])> {
        let (trail, now) = (&self.state.kinds[self.kind].trail, self.emitter.world().clock.now());
        trail
            .iter()
            .flat_map(|trail| trail.history(now))
            .map(|(age, columns)| (age, columns.map(|column| self.values(column))))
            .collect()
    }

    /// A bit for each of those samples, from the lowest: whether the particle at `index` jumped after it.
    pub(crate) fn trail_cuts(&self, index: usize) -> u64 {
        let trail = &self.state.kinds[self.kind].trail;
        trail.map_or(0, |trail| trail.cuts(self.pool, index, self.emitter.world().clock.steps))
    }
}
