//! A shortlist gives each probe what the cells would, in the same order.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Copied, Found, Points, Probe, Resume, Shortlist};
use crate::limits::Budget;
use crate::math::offset::Periods;
use crate::math::simd::{Level, dispatch};

#[test]
fn a_shortlist_changes_nothing() {
    let (budget, mut shortlist, mut shared) = (Budget::new(64), Box::<Shortlist>::default(), 0);
    for seed in 0..200 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut pick = |choices: &[f32]| choices[random.random_range(0..choices.len())];
        let size = [(); 3].map(|()| pick(&[0.0, 1.5, 7.0, 12.0, 40.0, 40.0]));
        let period = size.map(|size| size * pick(&[0.0, 0.0, 1.0, 2.0]));
        // A cloud that does not fill its box lies against one face, which probes lie on both sides of.
        let against_a_face = |axis: usize| (period[axis] > 0.0).then(|| (period[axis] - size[axis]) / 2.0);
        let middle =
            [0, 1, 2].map(|axis| against_a_face(axis).unwrap_or_else(|| pick(&[0.0, 0.0, -300.0, 1e6])));
        // Sixteenths put many particles at exactly a radius, and on the borders of cells.
        let mut place = || {
            [0, 1, 2]
                .map(|axis| middle[axis] + (random.random_range(-8.0..8.0f32) * size[axis]).round() / 16.0)
        };
        let places: Vec<[f32; 3]> = (0..3000).map(|_| place()).collect();
        let column = |word: &dyn Fn(usize) -> u32| {
            Copied::new(places.len(), &budget, |words| words.extend((0..places.len()).map(word))).unwrap()
        };
        let columns = [0, 1, 2].map(|axis| column(&|row| places[row][axis].to_bits()));
        let points = Points::new(
            places.len(),
            columns,
            [column(&|row| row as u32 + 1), Copied::same(0)],
            Periods::new(period),
            &budget,
        );

        for level in (0..6).flat_map(|_| Level::available()) {
            let (first, radius) =
                (places[random.random_range(0..places.len())], [0.25, 1.0, 1.3][random.random_range(0..3)]);
            let mut beside = |axis: usize| {
                let part = first[axis] + (random.random_range(-12.0..12.0f32) * radius).round() / 16.0;
                if period[axis] > 0.0 { part - period[axis] * (part / period[axis]).round() } else { part }
            };
            let probe = |except| Probe {
                centre: [0, 1, 2].map(&mut beside),
                radius: radius * [1.0, 0.97][except as usize % 2],
                except,
            };
            let probes: Vec<Probe> = (0..9).map(probe).collect();
            dispatch!(level, simd => if points.shortlist(simd, &probes, &mut shortlist, &mut 0) {
                for probe in &probes {
                    let [mut ours, mut theirs]: [Found; 2] = [[0; _]; 2];
                    let listed = points.within(simd, probe, &mut Resume::default(), &mut theirs, &mut 0).unwrap();
                    let count = shortlist.within(simd, probe, &mut ours);
                    let expected = (!listed.has_more).then(|| &theirs[..listed.count]);
                    assert_eq!(count.map(|count| &ours[..count]), expected, "seed {seed}");
                    shared += count.unwrap_or(0);
                }
            });
        }
    }
    assert!(shared > 30_000, "{shared}");
}
