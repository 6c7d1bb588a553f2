//! A list of any length on the GPU, in pieces that every device can bind.

use std::ops::Range;
use std::sync::Arc;

use super::gpu::Gpu;
use crate::device::Array;
use crate::frame::{Draw, PIECE_RECORDS, Piece};

pub(super) struct ChunkedBuffer {
    usage: wgpu::BufferUsages,
    pieces: Vec<wgpu::Buffer>,
    /// Pieces that were made on the device follow those. Each is an array, and its first word there.
    resident: Vec<(Arc<Array>, usize)>,
}

impl ChunkedBuffer {
    pub fn new(usage: wgpu::BufferUsages) -> Self {
        Self { usage, pieces: Vec::new(), resident: Vec::new() }
    }

    /// Adds pieces as they lie, and gives a draw for each.
    pub fn add<M: Clone>(&mut self, pieces: &[Piece<M>]) -> Vec<Draw<M>> {
        let add = |piece: &Piece<M>| {
            let first = (self.pieces.len() + self.resident.len()) * PIECE_RECORDS;
            self.resident.push((piece.array.clone(), 0));
            Draw { items: first..first + piece.count, material: piece.material.clone() }
        };
        pieces.iter().map(add).collect()
    }

    /// Replaces the contents with pieces that are on the device.
    pub fn hold(&mut self, pieces: Vec<(Arc<Array>, usize)>) {
        (self.pieces, self.resident) = (Vec::new(), pieces);
    }

    /// Replaces the contents with records of `stride` words each.
    pub fn write(&mut self, gpu: &Gpu, words: &[u32], stride: usize) {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        self.refill(gpu, bytes.len(), stride, |piece, range| gpu.queue.write_buffer(piece, 0, &bytes[range]));
    }

    /// The same, from the first `bytes` of a buffer.
    pub fn copy(&mut self, gpu: &Gpu, source: &wgpu::Buffer, bytes: usize, stride: usize) {
        let mut encoder = gpu.encoder();
        self.refill(gpu, bytes, stride, |piece, range| {
            encoder.copy_buffer_to_buffer(source, range.start as u64, piece, 0, range.len() as u64);
        });
        gpu.queue.submit([encoder.finish()]);
    }

    fn refill(
        &mut self,
        gpu: &Gpu,
        bytes: usize,
        stride: usize,
        mut fill: impl FnMut(&wgpu::Buffer, Range<usize>),
    ) {
        self.resident.clear();
        let piece_bytes = PIECE_RECORDS * stride * 4;
        self.pieces.truncate(bytes.div_ceil(piece_bytes));
        for (index, start) in (0..bytes).step_by(piece_bytes).enumerate() {
            let length = piece_bytes.min(bytes - start);
            let suits =
                |buffer: &wgpu::Buffer| (length..=8 * length.max(4096)).contains(&(buffer.size() as usize));
            if !self.pieces.get(index).is_some_and(suits) {
                self.pieces.truncate(index);
                self.pieces.push(gpu.buffer(length.next_power_of_two(), self.usage));
            }
            fill(&self.pieces[index], start..start + length);
        }
    }

    pub fn piece(&self, at: usize) -> Option<wgpu::BufferSlice<'_>> {
        let resident = || {
            self.resident
                .get(at - self.pieces.len())
                .map(|(array, first)| array.wgpu_buffer().slice(4 * *first as u64..))
        };
        self.pieces.get(at).map(|piece| piece.slice(..)).or_else(resident)
    }
}

/// A range of records, as a piece's index and a range within it for each piece that it touches.
pub(super) fn split(records: Range<usize>) -> impl Iterator<Item = (usize, Range<u32>)> {
    (records.start / PIECE_RECORDS..records.end.div_ceil(PIECE_RECORDS)).map(move |piece| {
        let within = |record: usize| record.saturating_sub(piece * PIECE_RECORDS).min(PIECE_RECORDS) as u32;
        (piece, within(records.start)..within(records.end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_split_where_pieces_meet() {
        let whole = PIECE_RECORDS as u32;
        assert!(split(5..2 * PIECE_RECORDS + 7).eq([(0, 5..whole), (1, 0..whole), (2, 0..7)]));
        assert!(split(PIECE_RECORDS..2 * PIECE_RECORDS).eq([(1, 0..whole)]));
    }
}
