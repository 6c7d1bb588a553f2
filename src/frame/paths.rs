//! The path that a trail follows: a particle's past places, with curves between them.

use glam::Vec3;

use super::shown::Shown;
use crate::runtime::{Particles, Values, vector_at};

/// Past about this many segments in a frame, trails use fewer of their samples.
const MAX_SEGMENTS: usize = 2_000_000;
/// Segments are cut into pieces for as long as that leaves fewer than this many.
const MAX_PIECES: usize = 600_000;
const FINEST: usize = 8;
/// The most that a curve turns from one piece to the next, in radians.
const PIECE_ANGLE: f32 = 0.12;
/// The chord of the widest turn at a sample that is still taken for a curve: 100 degrees.
const WIDEST_TURN: f32 = 1.53;

/// How finely the trails of a frame are drawn.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// One sample in so many is used.
    stride: usize,
    /// The most pieces for each segment.
    pub pieces: usize,
}

pub(super) fn trail_count(pool: &Particles) -> usize {
    pool.len() + pool.draining().map_or(0, |draining| draining.len())
}

impl Detail {
    pub fn of(pools: &[Shown]) -> Detail {
        let whole = Detail { stride: 1, pieces: 1 };
        let segments = pools.iter().map(|shown| whole.most_segments(&shown.pool)).sum::<usize>().max(1);
        Detail { stride: segments.div_ceil(MAX_SEGMENTS), pieces: (MAX_PIECES / segments).clamp(1, FINEST) }
    }

    pub fn most_segments(self, pool: &Particles) -> usize {
        pool.trail_ring()
            .map_or(0, |ring| trail_count(pool) * ring.history.len().div_ceil(self.stride) * self.pieces)
    }

    /// Those of a trail's samples that are drawn, each with its place among them all.
    pub fn used<T>(self, samples: impl DoubleEndedIterator<Item = T> + ExactSizeIterator) -> Vec<(usize, T)> {
        samples.enumerate().rev().step_by(self.stride).rev().collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3,
    /// The seconds since the particle was here.
    pub ago: f32,
    /// Nothing joins it to the corner before: it is the head, or lies behind a jump.
    pub is_first: bool,
}

/// A sample's place among all that are kept, its age, and its positions.
type Sample<'a> = (usize, (f32, [Values<'a>; 3]));

/// The pasts of one pool's particles.
pub(super) struct Paths<'a> {
    pool: Particles<'a>,
    heads: [Values<'a>; 3],
    samples: Vec<Sample<'a>>,
    most_pieces: usize,
    rough: Vec<Corner>,
    /// The bend at each of those, toward the inside of the curve, and as long as its curvature.
    bends: Vec<Vec3>,
    smooth: Vec<Corner>,
}

/// The part of a particle's past that is drawn.
pub(super) struct Extent {
    /// The seconds since its head was there.
    pub from: f32,
    pub to: f32,
    /// The end is its birth.
    pub is_whole_life: bool,
    /// Samples that are nearer than this to the last are passed over.
    pub shortest: f32,
    /// Even a straight segment is cut into pieces of no more than these seconds, if there is room.
    pub longest: f32,
}

impl<'a> Paths<'a> {
    pub fn new(pool: Particles<'a>, detail: Detail) -> Self {
        let samples = detail.used(pool.trail().into_iter());
        let (rough, bends, smooth) = Default::default();
        Paths { pool, heads: pool.positions(), samples, most_pieces: detail.pieces, rough, bends, smooth }
    }

    /// The head, and the corners behind it.
    pub fn trace(&mut self, index: usize, extent: &Extent) -> &[Corner] {
        self.follow_samples(index, extent);
        if self.most_pieces == 1 {
            return &self.rough;
        }
        self.smooth.clear();
        for piece in self.rough.chunk_by(|_, next| !next.is_first) {
            find_bends(piece, &mut self.bends);
            self.smooth.push(piece[0]);
            for (at, ends) in piece.windows(2).enumerate() {
                add_curve(
                    [ends[0], ends[1]],
                    bend_of(&self.bends, at),
                    extent.longest,
                    self.most_pieces,
                    &mut self.smooth,
                );
            }
        }
        &self.smooth
    }

    fn follow_samples(&mut self, index: usize, extent: &Extent) {
        let mut last = Corner { position: vector_at(&self.heads, index), ago: extent.from, is_first: true };
        self.rough.clear();
        self.rough.push(last);
        let (mut newer, mut cuts) = (last, self.pool.trail_cuts(index));
        for (at, (place, (ago, positions))) in self.samples.iter().enumerate() {
            let mut corner =
                Corner { position: vector_at(positions, index), ago: ago.min(extent.to), is_first: false };
            let is_past_end = *ago >= extent.to;
            // Samples that are not drawn may have cuts too.
            let passed = u64::MAX >> (63 - *place);
            if cuts & passed != 0 {
                if is_past_end {
                    break;
                }
                (last, cuts) = (Corner { is_first: true, ..corner }, cuts & !passed);
                newer = last;
                self.rough.push(last);
                continue;
            }
            // A sample from before the birth is the birthplace, and needs no cutting short.
            if is_past_end && !extent.is_whole_life {
                corner.position =
                    newer.position.lerp(corner.position, (extent.to - newer.ago) / (ago - newer.ago));
            }
            newer = corner;
            let shortest = if is_past_end || at + 1 == self.samples.len() { 0.0 } else { extent.shortest };
            if corner.position.distance_squared(last.position) > shortest * shortest {
                last = corner;
                self.rough.push(last);
            }
            if is_past_end {
                break;
            }
        }
    }
}

/// One for each corner but the two ends.
fn find_bends(corners: &[Corner], bends: &mut Vec<Vec3>) {
    bends.clear();
    let mut legs =
        corners.windows(2).map(|ends| (ends[1].position - ends[0].position).normalize_and_length());
    let Some(mut before) = legs.next() else { return };
    for after in legs {
        let turn = after.0 - before.0;
        // The last leg is cut short, though it turns as far as a whole one.
        let length = before.1.max(after.1);
        bends.push(if turn.length_squared() < WIDEST_TURN * WIDEST_TURN {
            turn / length
        } else {
            Vec3::ZERO
        });
        before = after;
    }
}

/// A segment bends as the gentler of its two nearest corners does. Where they disagree, as at a bounce, it
/// is straight.
fn bend_of(bends: &[Vec3], segment: usize) -> Vec3 {
    let first = segment.saturating_sub(1).min(bends.len().saturating_sub(2));
    match bends.get(first..first + 2) {
        Some(&[a, b]) if a.dot(b) > -0.2 * a.length() * b.length() => {
            let nearest = bends[segment.saturating_sub(1)] + bends[segment.min(bends.len() - 1)];
            nearest.normalize_or_zero() * a.length().min(b.length())
        }
        _ => Vec3::ZERO,
    }
}

fn add_curve(
    [from, to]: [Corner; 2],
    bend: Vec3,
    longest: f32,
    most_pieces: usize,
    corners: &mut Vec<Corner>,
) {
    let chord = to.position - from.position;
    let angle = 2.0 * (bend.length() * chord.length() / 2.0).min(WIDEST_TURN / 2.0).asin();
    let pieces = ((angle / PIECE_ANGLE).max((to.ago - from.ago) / longest).ceil() as usize).min(most_pieces);
    if pieces > 1 {
        // A parabola with the same height as the circle's arc.
        let bulge =
            bend.reject_from(chord).normalize_or_zero() * (-2.0 * chord.length() * (angle / 4.0).tan());
        corners.extend((1..pieces).map(|piece| piece as f32 / pieces as f32).map(|t| Corner {
            position: from.position + chord * t + bulge * (t * (1.0 - t)),
            ago: from.ago + (to.ago - from.ago) * t,
            is_first: false,
        }));
    }
    corners.push(to);
}
