//! Ribbons: bands that join live particles, from the youngest to the oldest.

use std::sync::Arc;

use glam::Vec3;

use super::bands::{self, Band, Point, Points};
use super::columns::rotation;
use super::pixels::Pixels;
use super::quads::{QuadMaterial, QuadWriter};
use super::ranks::Ranks;
use super::shown::Shown;
use crate::effect::{Part, RibbonStyle, Strand, Width};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, vector_at};

/// A particle in a ribbon. They sort in the order in which they are joined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// The bits of the attribute that it goes by.
    ribbon: u32,
    id: std::cmp::Reverse<u64>,
    pool: u16,
    row: u32,
}

/// A segment that waits for its pool's turn.
struct Segment {
    point: usize,
    row: usize,
    goes_on: [bool; 2],
    /// Its rank is that of its older end, so that it lies under the sprites at both.
    older: Member,
}

/// What joining takes for each particle.
pub(super) const JOINING_BYTES: usize = size_of::<(Member, &Member, Point, Segment)>();

/// Each distinct one among an emitter's pools, and the places of the pools that have it.
pub(super) fn groups<'a, T>(
    pools: &[Shown<'a>],
    of: impl Fn(&Shown<'a>) -> Option<&'a Arc<T>>,
) -> Vec<(&'a T, Vec<usize>)> {
    let mut groups: Vec<(&T, Vec<usize>)> = Vec::new();
    for (at, shared) in pools.iter().enumerate().filter_map(|(at, shown)| Some((at, &**of(shown)?))) {
        match groups.iter_mut().find(|group| std::ptr::eq(group.0, shared)) {
            Some((_, members)) => members.push(at),
            None => groups.push((shared, vec![at])),
        }
    }
    groups
}

/// Gives each particle as a point, as wide as its size.
pub(super) fn points_of<'a>(pool: &Particles<'a>) -> impl Fn(usize) -> Point + use<'a> {
    let (positions, previous, colors) =
        (pool.positions(), pool.previous_positions(), pool.components(Id::COLOR));
    let ([[sizes], [alphas]], rotations) =
        ([Id::SIZE, Id::ALPHA].map(|id| pool.components(id)), pool.components(Id::ROTATION));
    move |row| Point {
        position: vector_at(&positions, row),
        back: vector_at(&previous, row) - vector_at(&positions, row),
        width: sizes.get(row).abs(),
        color: vector_at(&colors, row),
        alpha: alphas.get(row),
        normal: rotation(&rotations, row) * Vec3::Z,
        ..Point::default()
    }
}

pub(super) fn add_emitter(
    quads: &mut QuadWriter,
    points: &mut Points,
    pixels: &mut Pixels,
    pools: &[Shown],
    ranks: &Ranks,
) {
    for (style, places) in groups(pools, |shown| shown.pool.look().ribbon.as_ref()) {
        let pools: Vec<&Shown> = places.into_iter().map(|at| &pools[at]).collect();
        for (shown, segments) in pools.iter().zip(join(style, &pools, points)) {
            let Some(band) = shown.record_style().map(|own| Band::new(own, &style.strand)) else { continue };
            let positions = shown.pool.positions();
            for Segment { point, row, goes_on, older } in segments {
                quads.push(band.segment(vector_at(&positions, row), point, goes_on, row), || {
                    ranks.of(&pools[usize::from(older.pool)].pool, older.row as usize)
                });
            }
            let pixel = pixels.place(shown, Part::Ribbon).map(|pixel| pixel.material);
            quads.close_batch(QuadMaterial { pixel, ..bands::material(shown.pool.look(), &style.strand) });
        }
    }
}

fn members(style: &RibbonStyle, pools: &[&Shown]) -> Vec<Member> {
    let mut members = Vec::with_capacity(pools.iter().map(|shown| shown.pool.len()).sum());
    for (Shown { pool, .. }, at) in pools.iter().zip(0..) {
        let by = style.by.as_ref().and_then(|name| pool.attribute(name)?.pop());
        members.extend((0..pool.len()).map(|row| Member {
            // Adding zero makes one value of both zeros.
            ribbon: by.map_or(0, |values| (values.get(row) + 0.0).to_bits()),
            id: std::cmp::Reverse(pool.id(row)),
            pool: at,
            row: row as u32,
        }));
    }
    members.sort_unstable();
    members
}

/// Adds every ribbon's points, and gives each pool the segments that start at its particles.
fn join(style: &RibbonStyle, pools: &[&Shown], points: &mut Points) -> Vec<Vec<Segment>> {
    let readers: Vec<_> = pools.iter().map(|shown| points_of(&shown.pool)).collect();
    let mut segments: Vec<Vec<Segment>> = pools.iter().map(|_| Vec::new()).collect();
    let (mut own, mut owners) = (Vec::<Point>::new(), Vec::new());
    for ribbon in members(style, pools).chunk_by(|a, b| a.ribbon == b.ribbon) {
        own.clear();
        owners.clear();
        for member in ribbon {
            let point = readers[usize::from(member.pool)](member.row as usize);
            // A segment of no length has no direction.
            if own.last().is_none_or(|last| last.position != point.position) {
                let length = own.last().map_or(0.0, |last| last.u + last.position.distance(point.position));
                own.push(Point { u: length, ..point });
                owners.push(member);
            }
        }
        let (length, last) = (own[own.len() - 1].u, own.len() - 1);
        let Some(first) = (last > 0)
            .then(|| points.add(pools[0], own.iter().map(|&point| styled(point, &style.strand, length))))
            .flatten()
        else {
            continue;
        };
        for (at, member) in owners[..last].iter().enumerate() {
            let segment = Segment {
                point: first + at,
                row: member.row as usize,
                goes_on: [at > 0, at + 1 < last],
                older: *owners[at + 1],
            };
            segments[usize::from(member.pool)].push(segment);
        }
    }
    segments
}

/// `point.u` is how far it lies from the head of a ribbon of that `length`.
fn styled(point: Point, strand: &Strand, length: f32) -> Point {
    let along = point.u / length;
    let factor = match &strand.width {
        Width::Number(factor) => *factor,
        Width::Curve(factors) => factors.at(along),
    };
    Point {
        width: point.width * factor,
        color: strand.color.as_ref().map_or(point.color, |colors| colors.at(along)),
        along,
        u: strand.tile.map_or(along, |tile| point.u / tile),
        ..point
    }
}
