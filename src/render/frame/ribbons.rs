//! Trails, cut into segments. Each segment knows its neighbours, so that the shader can join them.

use glam::Vec3;

use super::columns::{half_and_index, halves, rounded_to_halves};
use super::quads::{Features, LONG, QuadWriter, SEGMENT_MARK};
use super::ranks::Ranks;
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, Values, vector_at};

/// Past about this many segments in a frame, trails use fewer of their samples.
const MAX_SEGMENTS: usize = 2_000_000;
/// A segment shorter than this share of the trail's width adds cost and nothing to see.
const SHORTEST: f32 = 0.25;

/// One sample in how many is drawn.
pub(super) fn stride(pools: &[Particles]) -> usize {
    pools.iter().map(|pool| most_segments(pool, 1)).sum::<usize>().div_ceil(MAX_SEGMENTS).max(1)
}

pub(super) fn most_segments(pool: &Particles, stride: usize) -> usize {
    pool.len() * pool.trail().len().div_ceil(stride)
}

/// A corner of a trail.
#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    /// From the point before it. It is zero at the head, and at the first point behind a jump.
    step: Vec3,
    /// 0 at the head and 1 at the tail.
    along: f32,
}

pub(super) fn add_pool(
    quads: &mut QuadWriter,
    pool: &Particles,
    style: u16,
    dt: f32,
    stride: usize,
    ranks: &Ranks,
) {
    let Some(trail) = pool.look().trail else { return };
    let samples: Vec<_> = pool.trail().into_iter().enumerate().rev().step_by(stride).rev().collect();
    let (positions, colors, [alphas]) =
        (pool.positions(), pool.components(Id::COLOR), pool.components(Id::ALPHA));
    let mut points = Vec::new();
    for index in 0..pool.len() {
        // A young trail tapers over the little length that it has.
        let seconds = if pool.leg(index) == 1 { pool.age(index).min(trail.seconds) } else { trail.seconds };
        let (color, alpha) = (vector_at(&colors, index), alphas.get(index));
        if !(seconds > 0.0 && alpha > 0.0) {
            continue;
        }
        let path = Path {
            samples: &samples,
            cuts: pool.trail_cuts(index),
            index,
            seconds,
            is_whole_life: seconds < trail.seconds,
        };
        path.trace(vector_at(&positions, index), SHORTEST * trail.width, &mut points);
        let segments = (0..points.len() - 1).filter(|&at| points[at + 1].step != Vec3::ZERO);
        let count = segments.clone().count();
        for (at, record) in segments.zip(quads.grow(count).as_chunks_mut::<LONG>().0) {
            let (newer, older) = (points[at], points[at + 1]);
            let (back, onward) = (-newer.step, points.get(at + 2).map_or(Vec3::ZERO, |point| point.step));
            let [x, y, z] = newer.position.to_array().map(f32::to_bits);
            *record = [
                x,
                y,
                z,
                halves(older.step.x, older.step.y),
                half_and_index(older.step.z, style),
                halves(color.x, color.y),
                halves(color.z, alpha),
                halves(newer.along, older.along),
                halves(back.x, back.y),
                halves(back.z, dt / seconds),
                halves(onward.x, onward.y),
                half_and_index(onward.z, SEGMENT_MARK),
            ];
        }
        quads.rank(std::iter::repeat_n(index, count).map(|index| ranks.of(pool.id(index))));
    }
    quads.close_batch(None, Features { ribbons: true, ..Features::default() });
}

/// A sample's place among all that are kept, its age, and its positions.
type Sample<'a> = (usize, (f32, [Values<'a>; 3]));

/// One particle's past.
struct Path<'a> {
    samples: &'a [Sample<'a>],
    /// The samples after which it jumped, as bits.
    cuts: u64,
    index: usize,
    seconds: f32,
    is_whole_life: bool,
}

impl Path<'_> {
    /// Replaces `points` with the head and the corners behind it.
    fn trace(&self, head: Vec3, shortest: f32, points: &mut Vec<Point>) {
        let mut last = Point { position: head, step: Vec3::ZERO, along: 0.0 };
        points.clear();
        points.push(last);
        let (mut newer_ago, mut newer, mut cuts) = (0.0, head, self.cuts);
        for (at, (place, (ago, positions))) in self.samples.iter().enumerate() {
            let mut position = vector_at(positions, self.index);
            let is_past_end = *ago >= self.seconds;
            // Samples that are not drawn may have cuts too.
            let passed = u64::MAX >> (63 - *place);
            if cuts & passed != 0 {
                if is_past_end {
                    break;
                }
                (newer_ago, newer, cuts) = (*ago, position, cuts & !passed);
                last = Point { position, step: Vec3::ZERO, along: ago / self.seconds };
                points.push(last);
                continue;
            }
            // A sample from before the birth is the birthplace, and needs no cutting short.
            if is_past_end && !self.is_whole_life {
                position = newer.lerp(position, (self.seconds - newer_ago) / (ago - newer_ago));
            }
            (newer_ago, newer) = (*ago, position);
            // Each point is where the shader's sum will put it, so that neighbours agree exactly.
            let step = rounded_to_halves(position - last.position);
            let shortest = if is_past_end || at + 1 == self.samples.len() { 0.0 } else { shortest };
            if step.length_squared() > shortest * shortest {
                last = Point { position: last.position + step, step, along: (ago / self.seconds).min(1.0) };
                points.push(last);
            }
            if is_past_end {
                break;
            }
        }
    }
}
