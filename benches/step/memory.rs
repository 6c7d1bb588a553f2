//! How near a step of a million particles comes to a loop that only moves the same bytes.

use crate::math::cache::{list_in_huge_pages, prefetch};
use crate::math::simd::dispatch;
use crate::measure::{Setup, cost, level, race, ratio, step};

const COUNT: usize = 1_000_000;
const LANES: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f32; LANES]);

/// Reads the first `read` columns, and writes the last `written`.
fn sweep(columns: &mut [&mut [Block]], read: usize, written: usize) -> usize {
    dispatch!(level(), simd => for block in 0..COUNT / LANES {
        let mut sum = [0.0; LANES];
        columns.iter().for_each(|column| prefetch(column.as_ptr().wrapping_add(block + 16)));
        for column in &columns[..read] {
            sum.iter_mut().zip(column[block].0).for_each(|(sum, word)| *sum += word);
        }
        columns.iter_mut().rev().take(written).for_each(|column| column[block].0 = sum);
    });
    COUNT
}

pub fn run() {
    // Each with its seconds to fill, and the columns that its step touches, reads and writes.
    let cases = [
        ("swirl", crate::by_hand::script(crate::swirl::HOOK), 5.0, [10, 9, 7]),
        ("fountain", crate::fountain::FOUNTAIN.to_owned(), 2.5, [13, 8, 11]),
        ("sphere flow", crate::flow::NATIVE.to_owned(), 8.5, [15, 15, 7]),
    ];
    for (name, script, warm_up, [touched, read, written]) in cases {
        // Each column starts at another place in a page, as a pool's do.
        let (length, mut effect) = (COUNT / LANES + 17, Setup::new(COUNT, warm_up).load(&script));
        let mut blocks = list_in_huge_pages(touched * length);
        blocks.resize(touched * length, Block([0.0; LANES]));
        let mut columns: Vec<&mut [Block]> = blocks.chunks_mut(length).collect();
        let [ours, least] = race([&mut || step(&mut effect), &mut || sweep(&mut columns, read, written)]);
        cost(name, ours);
        cost(&format!("  reading {} bytes and writing {}", 4 * read, 4 * written), least);
        ratio("  against that", ours / least);
    }
}
