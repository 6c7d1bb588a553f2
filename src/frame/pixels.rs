//! The `pixel`s of a frame, with the columns of the particles that they read.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::quads::Features;
use super::shown::{FRAME, Shown};
use super::{bands, looks_there, sprites};
use crate::device::Array;
use crate::effect::{Blend, Look, Part};
use crate::error::{Fault, Result};
use crate::kernel::wgsl::Shader;
use crate::limits::{Budget, Lease};
use crate::lock::lock;
use crate::particles::{AttributeId as Id, Column, FRAGMENT_ALPHA, Schema};
use crate::runtime::{BoundPixel, Particles, PixelState, ShownObject, Values};

/// The shader that was last drawn in each slot. It goes on being drawn until its successor has been built,
/// so frames keep the columns that it reads.
pub(crate) type DrawnShaders = Arc<Mutex<FxHashMap<u64, Arc<Shader>>>>;

/// One `pixel` on one pool or object.
pub(crate) struct PixelMaterial {
    /// Stands for its emitter, kind and part, through reloads.
    pub slot: u64,
    pub bound: Arc<BoundPixel>,
    /// Those of its quads; `None` on a mesh.
    pub features: Option<Features>,
    pub blend: Blend,
    pub interpolates: bool,
    /// Nothing is drawn with it in this frame.
    pub is_empty: bool,
    /// Where each column starts among the frame's, and its last row.
    pub columns: Vec<(Column, [u32; 2])>,
}

#[derive(Clone, Copy)]
pub(super) struct PixelPlace {
    pub material: usize,
    pub sets_alpha: bool,
}

#[derive(Default)]
pub(crate) struct Pixels {
    /// Those of empty pools are here too, so that they can be built before they are needed.
    pub materials: Vec<PixelMaterial>,
    pub columns: Vec<u32>,
    /// Those that are on a device follow them. Each is with its material, and its place among that one's columns.
    pub resident: Vec<(Array, [usize; 2])>,
    /// Set by the first painter to draw the frame.
    pub drawn: OnceLock<DrawnShaders>,
    pub(super) fault: Option<Fault>,
    lease: Lease,
    /// Why some columns were not copied.
    over_budget: Option<Fault>,
}

impl Pixels {
    pub(super) fn clear(&mut self, budget: &Budget) {
        self.materials.clear();
        self.columns.shrink_to(4 * self.columns.len());
        self.columns.clear();
        self.resident.clear();
        (self.fault, self.lease, self.over_budget) = (None, budget.empty_lease(), None);
    }

    /// Call it once all are in, to give back what was claimed for columns that proved to be one word.
    pub(super) fn check_budget(&mut self) -> Result<()> {
        self.over_budget.take().map_or_else(|| self.lease.resize(4 * self.columns.len(), FRAME), Err)
    }

    /// Call it once all are in.
    pub(super) fn end(&mut self) {
        let mut start = self.columns.len();
        for &(ref array, [material, place]) in &self.resident {
            self.materials[material].columns[place].1 =
                [start, array.len().saturating_sub(1)].map(|at| at as u32);
            start += array.len();
        }
    }

    pub(super) fn announce(&mut self, pool: &Particles) {
        for (part, _) in pool.look().pixels() {
            if let Some(place) = self.of_pool(pool, part, None) {
                self.materials[place.material].is_empty = true;
            }
        }
    }

    pub(super) fn place(&mut self, shown: &Shown, part: Part) -> Option<PixelPlace> {
        self.of_pool(&shown.seen, part, shown.stays.then_some(shown.lag))
    }

    /// With a `lag` for its looks, its columns stay on its device.
    pub(super) fn of_pool(&mut self, pool: &Particles, part: Part, lag: Option<f32>) -> Option<PixelPlace> {
        let (emitter, look) = (pool.emitter(), pool.look());
        let state = pool.pixel(look.pixels().find(|own| own.0 == part)?.1);
        // Instances of one effect have one shader.
        let name = (emitter.instance().map(|_| &emitter.place().file), emitter.name(), pool.kind());
        self.add(state, (look, pool.interpolates()), (name, part), pool.len(), |column, words| {
            // An older shader may read an attribute that has gone.
            if column == Column::SALT || !pool.has_column(column) || pool.is_empty() {
                return None;
            }
            // Where the device has no room for a copy, the CPU makes it.
            let there = lag.and_then(|lag| looks_there::pixel_column(pool, column, lag)?.ok());
            match column {
                _ if there.is_some() => {}
                Column::LEG_AGE => words.extend((0..pool.len()).map(|index| pool.age(index).to_bits())),
                _ => match pool.values(column) {
                    Values::Same(value) => words.push(value.to_bits()),
                    Values::Each(values) => words.extend_from_slice(bytemuck::cast_slice(values)),
                },
            }
            there
        })
    }

    /// An object is read as a particle that was born at time 0, and never ends.
    pub(super) fn of_object(&mut self, shown: &ShownObject) -> Option<PixelPlace> {
        let (object, index) = (&shown.object, shown.index);
        let state = shown.pixel(object.look.pixel?);
        let schema = Schema::default();
        let (mut row, pose) = (schema.defaults().to_vec(), object.pose);
        let attributes: [(Id, &[f32]); 6] = [
            (Id::POSITION, &pose.position.to_array()),
            (Id::ROTATION, &pose.rotation.to_array()),
            (Id::SCALE, &pose.scale.to_array()),
            (Id::COLOR, &object.color.to_array()),
            (Id::ALPHA, &[object.alpha]),
            (Id::LIFETIME, &[f32::INFINITY]),
        ];
        let given = attributes.iter().flat_map(|(id, values)| id.slot().value().zip(values.iter().copied()));
        for (column, value) in
            given.chain(Column::PREVIOUS.into_iter().zip(object.previous.position.to_array()))
        {
            row[column.index()] = value.to_bits();
        }
        for (start, value) in
            schema.visible().flat_map(|attribute| attribute.slot.start().zip(attribute.slot.value()))
        {
            row[start.index()] = row[value.index()];
        }
        row[Column::ID[0].index()] = index as u32 + 1;
        row[Column::LEG_AGE.index()] = (shown.time() as f32).to_bits();
        let name = ((shown.instance.is_some(), &object.name), Part::Mesh);
        self.add(state, (&object.look, object.look.interpolate), name, 1, |column, words| {
            words.extend(row.get(column.index()));
            None
        })
    }

    fn add(
        &mut self,
        state: PixelState,
        (look, interpolates): (&Look, bool),
        (name, part): (impl Hash, Part),
        rows: usize,
        copy: impl Fn(Column, &mut Vec<u32>) -> Option<Array>,
    ) -> Option<PixelPlace> {
        self.fault = self.fault.take().or(state.fault);
        let (bound, slot) = (state.bound?, FxBuildHasher.hash_one((name, part)));
        let shader = &bound.binding.shader;
        let drawn = self.drawn.get().and_then(|drawn| lock(drawn).get(&slot).cloned());
        let mut columns: Vec<(Column, [u32; 2])> = Vec::new();
        for &column in drawn.iter().chain([shader]).flat_map(|shader| shader.columns()) {
            if column.fragment_field().is_none() && columns.iter().all(|known| known.0 != column) {
                let start = self.columns.len();
                let place = [self.materials.len(), columns.len()];
                match self.lease.resize(4 * (start + rows), FRAME) {
                    Ok(()) => {
                        self.resident.extend(copy(column, &mut self.columns).map(|array| (array, place)))
                    }
                    Err(refusal) => self.over_budget = Some(refusal),
                }
                self.columns.resize(self.columns.len().max(start + 1), 0);
                columns.push((column, [start, self.columns.len() - 1 - start].map(|at| at as u32)));
            }
        }
        let features = match part {
            Part::Sprite => look.sprite.as_ref().map(|sprite| sprites::material(look, sprite).features),
            Part::Trail => look.trail.as_ref().map(|trail| bands::material(look, &trail.strand).features),
            Part::Ribbon => look.ribbon.as_ref().map(|ribbon| bands::material(look, &ribbon.strand).features),
            Part::Mesh => None,
        };
        let place =
            PixelPlace { material: self.materials.len(), sets_alpha: shader.stores_to(FRAGMENT_ALPHA) };
        self.materials.push(PixelMaterial {
            slot,
            bound,
            features,
            blend: look.blend,
            interpolates,
            is_empty: false,
            columns,
        });
        Some(place)
    }
}
