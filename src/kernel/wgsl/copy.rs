//! Copies the objects that a shader's gathers could reach, in the layout that `lookup` reads.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::lookup::{DIRECTORY_WORDS, ENTRY_WORDS, View};
use super::prelude::Values;
use super::wide::split;
use crate::kernel::{Access, Gather, Gathered, Heap, Kind, Payload};

const MAX_ITEMS: usize = 1 << 21;
/// No list has it.
const ABSENT_KEY: f64 = 0.5;

/// Why tables cannot be copied.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Uncopied {
    #[error("it reads tables with more than {MAX_ITEMS} items, counting the gaps between their keys")]
    TooLarge,
    #[error("it reads a table with the key {0}; a list's keys are whole numbers below 16,777,216")]
    Key(f64),
}

/// What the compiler may have counted on: each kind of item by the way to it, and each function and string.
pub(super) type Sightings = FxHashSet<u64>;

pub(super) struct Copier<'a> {
    heap: &'static dyn Heap,
    views: &'a [View],
    values: &'a Values,
    pub sightings: Sightings,
    /// Each object's handle, and a digest of the way by which it was first reached.
    objects: Vec<(u64, u64)>,
    numbers: FxHashMap<u64, u32>,
    entries: Vec<u32>,
    found: Gathered,
}

pub(super) fn digest(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

impl<'a> Copier<'a> {
    /// # Safety
    /// The handles among `values`, and those given to [`Self::number`], are none or live objects of `heap`,
    /// which does not change while this lives.
    pub unsafe fn new(heap: &'static dyn Heap, views: &'a [View], values: &'a Values) -> Self {
        let (sightings, entries, found) = Default::default();
        let (objects, numbers) = (vec![(0, 0)], [(0, 0)].into_iter().collect());
        Copier { heap, views, values, sightings, objects, numbers, entries, found }
    }

    /// The object's handle in the copy.
    pub fn number(&mut self, handle: u64, way: u64) -> u32 {
        *self.numbers.entry(handle).or_insert_with(|| {
            self.objects.push((handle, way));
            self.objects.len() as u32 - 1
        })
    }

    /// The kind, and the bits of a number or a handle.
    fn gather(&mut self, access: Access, payload: Payload, object: u64, key: u64) -> (u32, u64) {
        // SAFETY: the maker's promise. Every other handle was gathered from one of those.
        unsafe { self.heap.gather(Gather { access, payload }, &[object], &[key], &mut self.found) };
        (self.found.kinds[0], self.found.words[0])
    }

    fn gather_number(&mut self, access: Access, object: u64, key: f64) -> Option<f64> {
        let (kind, bits) = self.gather(access, Payload::None, object, key.to_bits());
        (kind == Kind::Number as u32).then(|| f64::from_bits(bits))
    }

    fn add_entry(&mut self, access: Access, object: u64, key: u64, way: u64) {
        let (kind, bits) = self.gather(access, Payload::None, object, key);
        let is = |kinds: &[Kind]| kinds.iter().any(|&other| other as u32 == kind);
        let mut entry = [kind, 0, 0, 0, 0];
        self.sightings.insert(digest((way, kind)));
        if is(&[Kind::Number]) {
            // Three f32s hold all the bits of an f64.
            let [high, low] = split(f64::from_bits(bits));
            let [_, least] = split(f64::from_bits(bits) - f64::from(high));
            entry[1..4].copy_from_slice(&[high, low, least].map(f32::to_bits));
        } else if is(&[Kind::Vector, Kind::Rotation]) {
            self.gather(
                access,
                if is(&[Kind::Vector]) { Payload::Vector } else { Payload::Rotation },
                object,
                key,
            );
            entry[1..].copy_from_slice(&self.found.components.map(|lanes| lanes[0].to_bits()));
        } else if is(&[Kind::Table, Kind::Text, Kind::Bytes, Kind::Opaque]) {
            let handle = self.gather(access, Payload::Handle, object, key).1;
            self.sightings.extend(is(&[Kind::Text, Kind::Opaque]).then(|| digest((way, handle))));
            entry[1] = self.number(handle, way);
        }
        self.entries.extend(entry);
    }

    fn filled_slots(&mut self, table: u64) -> Vec<f64> {
        let mut from = 0.0;
        std::iter::from_fn(|| {
            self.gather_number(Access::NextSlot, table, from).inspect(|slot| from = slot + 1.0)
        })
        .collect()
    }

    /// The keys for which the object has entries: numbers, or the numbers of strings in the copy.
    fn keys(&mut self, access: Access, object: u64, way: u64) -> Result<Range<i32>, Uncopied> {
        let slots = self.filled_slots(object).into_iter();
        let keys: Vec<f64> = match access {
            Access::Index => {
                slots.filter_map(|slot| self.gather_number(Access::KeyInSlot, object, slot)).collect()
            }
            Access::Field => slots
                .filter_map(|slot| {
                    let (kind, text) =
                        self.gather(Access::KeyInSlot, Payload::Handle, object, slot.to_bits());
                    (kind == Kind::Text as u32).then(|| self.number(text, way).into())
                })
                .collect(),
            Access::Decode(_) => vec![0.0, self.gather_number(Access::Length, object, 0.0).unwrap_or(0.0)],
            _ => slots.chain([0.0]).collect(),
        };
        if let Some(&key) = keys.iter().find(|key| key.fract() != 0.0 || key.abs() >= f64::from(1 << 24)) {
            return Err(Uncopied::Key(key));
        }
        let keys = keys.into_iter().map(|key| key as i32);
        Ok(keys.clone().min().unwrap_or(0)..keys.max().map_or(0, |last| last + 1))
    }

    /// Adds the object's entries in one view, and gives its line of the directory.
    fn add_view(
        &mut self,
        View { access, key }: View,
        object: u64,
        way: u64,
    ) -> Result<[u32; DIRECTORY_WORDS], Uncopied> {
        let keys = if key.is_some() { 0..0 } else { self.keys(access, object, way)? };
        let line = [self.entries.len() as u32, (keys.start as f32).to_bits(), (keys.len() as f32).to_bits()];
        if self.entries.len() / ENTRY_WORDS + keys.len() > MAX_ITEMS {
            return Err(Uncopied::TooLarge);
        }
        for key in keys {
            let key =
                if access == Access::Field { self.objects[key as usize].0 } else { f64::from(key).to_bits() };
            self.add_entry(access, object, key, way);
        }
        match (key, access) {
            (Some(key), _) => self.add_entry(access, object, self.values[key.index()][0].to_bits(), way),
            (None, Access::Index | Access::Field) => {
                self.add_entry(Access::Index, object, ABSENT_KEY.to_bits(), way)
            }
            (None, _) => self.entries.extend([Kind::Nil as u32, 0, 0, 0, 0]),
        }
        Ok(line)
    }

    /// The directory and the entries of all the objects that have been numbered, and all that they lead to.
    pub fn finish(&mut self) -> Result<Vec<u32>, Uncopied> {
        let (mut directory, mut next) = (Vec::new(), 0);
        while let Some(&(object, way)) = self.objects.get(next) {
            for (at, &view) in self.views.iter().enumerate() {
                directory.extend(self.add_view(view, object, digest((way, at)))?);
            }
            next += 1;
        }
        let length = directory.len() as u32;
        directory.iter_mut().step_by(DIRECTORY_WORDS).for_each(|start| *start += length);
        directory.append(&mut self.entries);
        Ok(directory)
    }
}
