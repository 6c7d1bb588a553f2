//! A frame's translucent things in the order in which one eye needs them, cut into draws.

use std::ops::Range;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::meshes::{Instance, MeshMaterial, Meshes};
use super::quads::{FULL, Features, LONG, QuadBatch, QuadMaterial, Quads, SHORT};
use super::sort::{Sorter, depth_key};
use super::style::GpuStyle;
use crate::effect::Blend;
use crate::kernel::Threads;
use crate::particles::prefetch;

/// Draw calls that one sorted list may take, roughly, before its order is relaxed.
pub(super) const MAX_DRAWS: usize = 16_384;
/// Records copied by one thread at a time, and how far ahead it asks for them.
const TASK: usize = 1 << 14;
const AHEAD: usize = 24;
/// This many unsorted batches with one material are made one draw, which threads can share.
const LEAST_GATHERED: usize = 16;

/// A stretch of a list that one call can draw.
pub(crate) struct Draw<M> {
    pub items: Range<usize>,
    pub material: M,
}

#[derive(Default)]
pub(crate) struct Arrangement {
    sorter: Sorter,
}

#[inline(always)]
fn depth(styles: &[GpuStyle], (style, position): (usize, Vec3)) -> u32 {
    depth_key(styles[style].order(), -styles[style].to_eye[2].dot(position.extend(1.0)))
}

/// The distinct materials of some batches.
pub(super) struct Palette<'a, M> {
    materials: Vec<M>,
    /// For each batch, its material's place among those.
    pub numbers: Vec<usize>,
    layer: fn(&M) -> i8,
    joins: Joins<'a, M>,
}

/// Whether a draw with the second material can take the items of the first.
type Joins<'a, M> = Box<dyn Fn(&M, &M) -> bool + 'a>;

impl<'a, M: Clone + PartialEq> Palette<'a, M> {
    fn new(
        batches: impl Iterator<Item = M>,
        layer: fn(&M) -> i8,
        joins: impl Fn(&M, &M) -> bool + 'a,
    ) -> Self {
        // A frame with more than these is not searched through for repeats.
        const RECALLED: usize = 256;
        let mut materials: Vec<M> = Vec::new();
        let number = |material: M| {
            materials.iter().take(RECALLED).position(|known| *known == material).unwrap_or_else(|| {
                materials.push(material);
                materials.len() - 1
            })
        };
        let numbers = batches.map(number).collect();
        Palette { materials, numbers, layer, joins: Box::new(joins) }
    }
}

impl Palette<'_, QuadMaterial> {
    /// One pipeline can draw all that are plain, and those with no texture can join a draw that has one.
    pub fn of_quads(batches: &[&QuadMaterial]) -> Self {
        let is_plain =
            |one: &QuadMaterial| one.pixel.is_none() && one.mesh.is_none() && one.blend == Blend::Alpha;
        let plain = batches.iter().filter(|material| is_plain(material));
        let shared = plain.fold(Features::default(), |all, material| all | material.features.untextured());
        let widened = |&one: &&QuadMaterial| QuadMaterial {
            features: one.features | shared.only_if(is_plain(one)),
            ..one.clone()
        };
        let joins = move |guest: &QuadMaterial, host: &QuadMaterial| {
            guest.texture.is_none() && is_plain(guest) && is_plain(host)
        };
        Palette::new(batches.iter().map(widened), |material| material.order, joins)
    }
}

impl Palette<'_, MeshMaterial> {
    pub fn of_meshes(batches: &[&MeshMaterial]) -> Self {
        Palette::new(batches.iter().copied().cloned(), |material| material.order, |_, _| false)
    }
}

impl<M> Palette<'_, M> {
    pub fn len(&self) -> usize {
        self.materials.len()
    }

    fn layer(&self, material: usize) -> i8 {
        (self.layer)(&self.materials[material])
    }

    pub fn joins(&self, guest: usize, host: usize) -> bool {
        self.layer(guest) == self.layer(host) && (self.joins)(&self.materials[guest], &self.materials[host])
    }

    /// A material whose one draw can take everything.
    pub fn taking_all(&self) -> Option<usize> {
        (0..self.len().min(8))
            .find(|&host| (0..self.len()).all(|guest| guest == host || self.joins(guest, host)))
    }

    /// For each material, its turn when near neighbours are grouped: by layer, and then as they came.
    pub fn turns(&self) -> Vec<u32> {
        let (mut order, mut turns) = (Vec::from_iter(0..self.len()), vec![0; self.len()]);
        order.sort_by_key(|&material| self.layer(material));
        order.into_iter().zip(0..).for_each(|(material, turn)| turns[material] = turn);
        turns
    }

    pub fn paint(&self, draws: Vec<Draw<usize>>) -> Vec<Draw<M>>
    where
        M: Clone,
    {
        draws
            .into_iter()
            .map(|Draw { items, material }| Draw { items, material: self.materials[material].clone() })
            .collect()
    }
}

impl Arrangement {
    /// The indices of what was last arranged, farthest first.
    pub fn order(&self) -> &[u32] {
        &self.sorter.order
    }

    /// Added light is sorted too, so that smoke dims the fire behind it and not the fire in front. The draws
    /// of a frame that needs no sorting are of its records as they lie.
    pub fn quads(
        &mut self,
        quads: &Quads,
        styles: &[GpuStyle],
        threads: &Threads,
    ) -> Vec<Draw<QuadMaterial>> {
        let layout = &quads.layout;
        if !layout.sorted {
            *self = Self::default();
            let draws = layout
                .batches
                .iter()
                .map(|batch| Draw { items: batch.records.clone(), material: batch.material.clone() });
            let mut draws: Vec<_> = draws.collect();
            draws.sort_by_key(|draw| draw.material.order);
            return draws;
        }
        self.sort_quads(quads, styles, threads);
        let palette = Palette::of_quads(&Vec::from_iter(layout.batches.iter().map(|batch| &batch.material)));
        palette.paint(self.cut(layout.batches.iter().map(|batch| batch.records.end), &palette, MAX_DRAWS))
    }

    /// As `quads`, for a renderer that tells materials apart in its own way, and takes about `most` draws. With each
    /// is whether its items are places in the order, and not records. A layer of nothing but added light is not
    /// sorted, and has its draws in order of material.
    pub fn quads_by<M: Clone + PartialEq>(
        &mut self,
        quads: &Quads,
        styles: &[GpuStyle],
        threads: &Threads,
        most: usize,
        own: impl Fn(&QuadMaterial) -> M,
        joins: impl Fn(&M, &M) -> bool,
    ) -> Vec<(Draw<M>, bool)> {
        let covering = styles.iter().filter(|style| quads.layout.sorted && !style.is_added());
        let mixed_layers = FxHashSet::from_iter(covering.map(GpuStyle::order));
        let (sorted, loose): (Vec<_>, Vec<_>) = quads
            .layout
            .batches
            .iter()
            .partition(|batch| mixed_layers.contains(&batch.material.order.into()));
        let layered = |batch: &&QuadBatch| (batch.material.order, own(&batch.material));
        let joins = |guest: &(i8, M), host: &(i8, M)| joins(&guest.1, &host.1);
        let [of_sorted, of_loose] =
            [&sorted, &loose].map(|all| Palette::new(all.iter().map(layered), |material| material.0, joins));

        let mut draws = Vec::new();
        if sorted.is_empty() {
            self.sorter = Sorter::default();
        } else {
            if loose.is_empty() {
                self.sort_quads(quads, styles, threads);
            } else {
                self.sort_part(quads, &sorted, styles, threads);
            }
            let cut = self.cut(sorted.iter().map(|batch| batch.records.end), &of_sorted, most).into_iter();
            draws.extend(cut.map(|Draw { items, material }| (items, &of_sorted.materials[material], true)));
        }
        draws.extend(self.group(&loose, &of_loose));
        draws.sort_by_key(|(_, (layer, _), _)| *layer);
        draws
            .into_iter()
            .map(|(items, (_, own), is_in_order)| (Draw { items, material: own.clone() }, is_in_order))
            .collect()
    }

    /// Draws for batches that need no sorting, by material. Each says whether its items have been added to the order.
    fn group<'a, M>(
        &mut self,
        batches: &[&QuadBatch],
        palette: &'a Palette<M>,
    ) -> Vec<(Range<usize>, &'a M, bool)> {
        let mut places = Vec::from_iter(palette.numbers.iter().copied().enumerate());
        places.sort_by_key(|&(_, material)| material);
        let (order, mut draws) = (&mut self.sorter.order, Vec::new());
        for alike in places.chunk_by(|a, b| a.1 == b.1) {
            let (material, first) = (&palette.materials[alike[0].1], order.len());
            let records = alike.iter().map(|&(at, _)| batches[at].records.clone());
            if alike.len() < LEAST_GATHERED {
                draws.extend(records.map(|records| (records, material, false)));
            } else {
                records.for_each(|records| order.extend(records.start as u32..records.end as u32));
                draws.push((first..order.len(), material, true));
            }
        }
        draws
    }

    fn sort_quads(&mut self, quads: &Quads, styles: &[GpuStyle], threads: &Threads) {
        let layout = &quads.layout;
        self.sorter.sort(&layout.ranks, threads, |first, depths| {
            let records = quads.words()[first * layout.stride..].chunks_exact(layout.stride);
            for (key, record) in depths.iter_mut().zip(records) {
                prefetch(record.as_ptr().wrapping_add(4 * AHEAD * FULL));
                *key = depth(styles, Quads::place(record));
            }
        });
    }

    fn sort_part(&mut self, quads: &Quads, batches: &[&QuadBatch], styles: &[GpuStyle], threads: &Threads) {
        let (layout, words) = (&quads.layout, quads.words());
        let records =
            Vec::from_iter(batches.iter().flat_map(|batch| batch.records.clone()).map(|at| at as u32));
        let ranks = Vec::from_iter(records.iter().map(|&record| layout.ranks[record as usize]));
        self.sorter.sort(&ranks, threads, |first, depths| {
            for (key, &record) in depths.iter_mut().zip(&records[first..]) {
                *key = depth(styles, Quads::place(&words[record as usize * layout.stride..]));
            }
        });
        self.sorter.order.iter_mut().for_each(|place| *place = records[*place as usize]);
    }

    /// Fills `sorted` with the records in the order that was last found.
    pub fn copy_quads(&self, quads: &Quads, sorted: &mut [u32], threads: &Threads) {
        match quads.layout.stride {
            SHORT => self.copy::<SHORT>(quads.words(), sorted, threads),
            LONG => self.copy::<LONG>(quads.words(), sorted, threads),
            _ => self.copy::<FULL>(quads.words(), sorted, threads),
        }
    }

    fn copy<const STRIDE: usize>(&self, words: &[u32], sorted: &mut [u32], threads: &Threads) {
        let (records, sorted) = (words.as_chunks::<STRIDE>().0, sorted.as_chunks_mut::<STRIDE>().0);
        let task = |(sorted, order): (&mut [[u32; STRIDE]], &[u32])| {
            for (at, (slot, &index)) in sorted.iter_mut().zip(order).enumerate() {
                prefetch(records.as_ptr().wrapping_add(order[(at + AHEAD).min(order.len() - 1)] as usize));
                *slot = records[index as usize];
            }
        };
        threads.for_each(sorted.chunks_mut(TASK).zip(self.order().chunks(TASK)), task);
    }

    /// Replaces `sorted` with the translucent instances.
    pub fn meshes(
        &mut self,
        meshes: &Meshes,
        styles: &[GpuStyle],
        sorted: &mut Vec<Instance>,
        threads: &Threads,
    ) -> Vec<Draw<MeshMaterial>> {
        let list = &meshes.blended;
        self.sorter.sort(&meshes.ranks, threads, |first, depths| {
            let places = list.instances[first..].iter().map(|one| (one.style as usize, one.position));
            depths.iter_mut().zip(places).for_each(|(key, place)| *key = depth(styles, place));
        });
        let palette = Palette::of_meshes(&Vec::from_iter(list.batches.iter().map(|batch| &batch.material)));
        let draws = self.cut(list.batches.iter().map(|batch| batch.instances.end), &palette, MAX_DRAWS);
        sorted.clear();
        sorted.shrink_to(4 * list.instances.len());
        sorted.extend(self.order().iter().map(|&index| list.instances[index as usize]));
        palette.paint(draws)
    }

    /// Cuts the order where the material changes, unless one joins the other. If that would take too many
    /// draws, near neighbours within a layer are grouped first. `ends` are those of the batches.
    fn cut<M>(
        &mut self,
        ends: impl Iterator<Item = usize>,
        palette: &Palette<M>,
        most: usize,
    ) -> Vec<Draw<usize>> {
        let (order, joins) = (&mut self.sorter.order, |guest, host| palette.joins(guest, host));
        if let Some(material) = palette.taking_all() {
            return vec![Draw { items: 0..order.len(), material }];
        }
        let mut by_index = Vec::with_capacity(order.len());
        ends.zip(&palette.numbers).for_each(|(end, &material)| by_index.resize(end, material as u32));
        let item = |&index: &u32| (by_index[index as usize] as usize, 1);
        runs(order.iter().map(item), joins, most).unwrap_or_else(|| {
            let (slab, turns) = (order.len().div_ceil((most / palette.len()).max(1)), palette.turns());
            order.chunks_mut(slab).for_each(|slab| slab.sort_by_cached_key(|index| turns[item(index).0]));
            runs(order.iter().map(item), joins, usize::MAX).unwrap_or_default()
        })
    }
}

/// The draws for stretches of so many items with a material each, unless there are more than `most`.
pub(super) fn runs(
    stretches: impl Iterator<Item = (usize, usize)>,
    joins: impl Fn(usize, usize) -> bool,
    most: usize,
) -> Option<Vec<Draw<usize>>> {
    let (mut runs, mut end) = (Vec::<Draw<usize>>::new(), 0);
    for (material, length) in stretches {
        end += length;
        match runs.last_mut() {
            Some(run) if run.material == material || joins(material, run.material) => run.items.end = end,
            Some(run) if joins(run.material, material) => (run.items.end, run.material) = (end, material),
            _ => runs.push(Draw { items: end - length..end, material }),
        }
        if runs.len() > most {
            return None;
        }
    }
    Some(runs)
}
