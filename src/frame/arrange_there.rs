//! Puts records in order for one eye on the device, and cuts that order into draws, as `arrange` does on the CPU.

use std::sync::Arc;

use super::arrange::{Draw, MAX_DRAWS, Palette, runs};
use super::meshes::MeshMaterial;
use super::quads::QuadMaterial;
use super::resident::{INSTANCE_WORDS, PIECE_RECORDS, Piece};
use super::{Frame, GpuStyle};
use crate::device::{Array, Device, List, Marks, SortKey};
use crate::error::Result;

/// Past this many changes of material, they are not read back to see whether their draws can be joined.
const MOST_CHANGES: usize = 4 * MAX_DRAWS;

/// `sort::depth_key`, of a record whose style is in that word, shifted by so many bits.
const KEYS: &str = "
let record = (given.first_record + i) * given.stride;
let style = 5u * (records[record + given.style_word] >> given.style_shift);
let position = bitcast<vec3f>(vec3u(records[record], records[record + 1u], records[record + 2u]));
let row = bitcast<vec4f>(vec4u(styles[style], styles[style + 1u], styles[style + 2u], styles[style + 3u]));
let distance = max(-dot(row, vec4f(position, 1.0)), 1e-3);
depths[given.first + i] = (styles[style + 4u] << 24u) | (~((bitcast<u32>(distance) + 0x80u) >> 8u) & 0xffffffu);
materials[given.first + i] = given.material;";

const SCATTER: &str = "
let place = places[given.first + i / given.stride] - given.first_place;
if place < given.places { into[place * given.stride + i % given.stride] = records[given.first_record * given.stride + i]; }";

pub(crate) struct Sorted<M> {
    /// Each piece's array, and its first word there.
    pub pieces: Vec<(Arc<Array>, usize)>,
    pub draws: Vec<Draw<M>>,
    /// The frame's own records are numbered first.
    pub order: List,
}

/// Records with one material, from some record of an array on.
struct Source<'a> {
    array: &'a Array,
    first: usize,
    count: usize,
}

struct Sorter<'a> {
    device: &'a Device,
    stride: usize,
    /// Where a record has its style: the word, and the bits below it.
    style_at: [usize; 2],
    sources: Vec<Source<'a>>,
    ranks: Vec<&'a Array>,
    last_rank: u32,
}

/// The frame's own records, in arrays of whole pieces.
fn send(device: &Device, words: &[u32], stride: usize) -> Result<Vec<Array>> {
    words.chunks(PIECE_RECORDS * stride).map(|piece| device.upload(piece)).collect()
}

/// Cuts the frame's own batches where those arrays end, and lists the device's pieces after them.
fn sources<'a, M>(
    batches: impl Iterator<Item = (std::ops::Range<usize>, &'a M)>,
    sent: &'a [Array],
    pieces: &'a [Piece<M>],
) -> (Vec<Source<'a>>, Vec<&'a M>) {
    let own = batches.flat_map(|(records, material)| {
        (records.start / PIECE_RECORDS..records.end.div_ceil(PIECE_RECORDS)).map(move |piece| {
            let [first, end] = [records.start, records.end]
                .map(|at| at.saturating_sub(piece * PIECE_RECORDS).min(PIECE_RECORDS));
            (Source { array: &sent[piece], first, count: end - first }, material)
        })
    });
    own.chain(
        pieces
            .iter()
            .map(|piece| (Source { array: &piece.array, first: 0, count: piece.count }, &piece.material)),
    )
    .unzip()
}

pub(crate) fn sort_quads(
    frame: &Frame,
    styles: &[GpuStyle],
    device: &Device,
) -> Result<Sorted<QuadMaterial>> {
    let (layout, pieces) = (&frame.quads.layout, &frame.resident.quads);
    let (sent, own_ranks) =
        (send(device, frame.quads.words(), layout.stride)?, device.upload(&layout.ranks)?);
    let (sources, materials) =
        sources(layout.batches.iter().map(|batch| (batch.records.clone(), &batch.material)), &sent, pieces);
    let ranks = [&own_ranks].into_iter().chain(pieces.iter().map(|piece| &piece.ranks)).collect();
    let sorter = Sorter {
        device,
        stride: layout.stride,
        style_at: [4, 16],
        sources,
        ranks,
        last_rank: frame.resident.last_rank,
    };
    sorter.sort(styles, &Palette::of_quads(&materials))
}

/// The translucent ones.
pub(crate) fn sort_meshes(
    frame: &Frame,
    styles: &[GpuStyle],
    device: &Device,
) -> Result<Sorted<MeshMaterial>> {
    let (list, pieces) = (&frame.meshes.blended, &frame.resident.blended);
    let (sent, own_ranks) = (
        send(device, bytemuck::cast_slice(&list.instances), INSTANCE_WORDS)?,
        device.upload(&frame.meshes.ranks)?,
    );
    let (sources, materials) =
        sources(list.batches.iter().map(|batch| (batch.instances.clone(), &batch.material)), &sent, pieces);
    let ranks = [&own_ranks].into_iter().chain(pieces.iter().map(|piece| &piece.ranks)).collect();
    let sorter = Sorter {
        device,
        stride: INSTANCE_WORDS,
        style_at: [3, 0],
        sources,
        ranks,
        last_rank: frame.resident.last_rank,
    };
    sorter.sort(styles, &Palette::of_meshes(&materials))
}

impl Sorter<'_> {
    /// Each source with the number of its first record among them all.
    fn numbered(&self) -> impl Iterator<Item = (&Source<'_>, usize)> {
        self.sources
            .iter()
            .scan(0, |next, source| Some((source, std::mem::replace(next, *next + source.count))))
    }

    fn sort<M: Clone>(&self, styles: &[GpuStyle], palette: &Palette<M>) -> Result<Sorted<M>> {
        let (device, count) = (self.device, self.sources.iter().map(|source| source.count).sum());
        let (depths, materials, ranks) = (device.array(count)?, device.array(count)?, device.array(count)?);
        let rows = styles.iter().flat_map(|style| {
            style.to_eye[2].to_array().map(f32::to_bits).into_iter().chain([(style.order() + 128) as u32])
        });
        let kernel = device
            .kernel(KEYS)
            .read("styles", &device.upload(&Vec::from_iter(rows))?)
            .write("depths", &depths)
            .write("materials", &materials);
        let kernel = kernel
            .size("stride", self.stride)
            .size("style_word", self.style_at[0])
            .size("style_shift", self.style_at[1]);
        for ((source, first), &material) in self.numbered().zip(&palette.numbers) {
            let kernel = kernel.clone().read("records", source.array).size("first_record", source.first);
            kernel.size("first", first).size("material", material).run(source.count)?;
        }
        self.ranks.iter().fold(0, |first, part| {
            ranks.copy_from(first, part, 0..part.len());
            first + part.len()
        });
        let is_layered = styles.iter().any(|style| style.order() != styles[0].order());
        let order = device.count_up(count)?.sorted_by(SortKey::up_to(&ranks, self.last_rank as usize))?;
        let order = order.sorted_by(SortKey { words: &depths, bits: if is_layered { 32 } else { 24 } })?;
        let (order, draws) = cut(order, &materials, palette)?;
        Ok(Sorted { pieces: self.copy(&order)?, draws: palette.paint(draws), order })
    }

    fn copy(&self, order: &List) -> Result<Vec<(Arc<Array>, usize)>> {
        let (device, places) = (self.device, self.device.array(order.len())?);
        device
            .kernel("places[order[i]] = i;")
            .read("order", order.array())
            .write("places", &places)
            .run(order.len())?;
        let (together, mut pieces) =
            ((device.most_words() / self.stride / PIECE_RECORDS).max(1) * PIECE_RECORDS, Vec::new());
        for first_place in (0..order.len()).step_by(together) {
            let count = together.min(order.len() - first_place);
            let into = Arc::new(device.array(count * self.stride)?);
            let kernel = device
                .kernel(SCATTER)
                .read("places", &places)
                .write("into", &into)
                .size("stride", self.stride);
            let kernel = kernel.size("first_place", first_place).size("places", count);
            for (source, first) in self.numbered() {
                let kernel = kernel.clone().read("records", source.array).size("first_record", source.first);
                kernel.size("first", first).run(source.count * self.stride)?;
            }
            pieces.extend((0..count).step_by(PIECE_RECORDS).map(|first| (into.clone(), first * self.stride)));
        }
        Ok(pieces)
    }
}

/// As `Arrangement::cut`.
fn cut<M>(order: List, materials: &Array, palette: &Palette<M>) -> Result<(List, Vec<Draw<usize>>)> {
    let (device, count, joins) = (materials.device(), order.len(), |guest, host| palette.joins(guest, host));
    if let Some(material) = palette.taking_all() {
        return Ok((order, vec![Draw { items: 0..count, material }]));
    }
    let stretches = |order: &List, most: usize| -> Result<Option<Vec<(usize, usize)>>> {
        let own = order.pick(materials)?;
        let kernel =
            device.kernel("if i == 0u || own[i] != own[max(i, 1u) - 1u] { mark(i); }").read("own", &own);
        let changes = Marks::select(device, count, |marking| marking(kernel).run(count))?;
        if changes.len() > most {
            return Ok(None);
        }
        let (starts, materials) = (changes.read(), changes.pick(&own)?.read(0..changes.len()));
        let ends = starts.iter().skip(1).map(|&end| end as usize).chain([count]);
        Ok(Some(
            materials
                .into_iter()
                .zip(ends.zip(&starts))
                .map(|(material, (end, &start))| (material as usize, end - start as usize))
                .collect(),
        ))
    };
    if let Some(draws) =
        stretches(&order, MOST_CHANGES)?.and_then(|stretches| runs(stretches.into_iter(), joins, MAX_DRAWS))
    {
        return Ok((order, draws));
    }
    let (kinds, keys) = (palette.len(), device.array(count)?);
    let slab = count.div_ceil((MAX_DRAWS / kinds).max(1));
    let kernel = device
        .kernel("keys[order[i]] = i / given.slab * given.kinds + turns[materials[order[i]]];")
        .size("slab", slab)
        .size("kinds", kinds);
    kernel
        .read("order", order.array())
        .read("materials", materials)
        .read("turns", &device.upload(&palette.turns())?)
        .write("keys", &keys)
        .run(count)?;
    let order = order.sorted_by(SortKey::up_to(&keys, count.div_ceil(slab) * kinds))?;
    let draws =
        stretches(&order, usize::MAX)?.and_then(|stretches| runs(stretches.into_iter(), joins, usize::MAX));
    Ok((order, draws.unwrap_or_default()))
}
