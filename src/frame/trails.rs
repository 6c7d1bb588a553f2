//! Trails, cut into segments. Each segment knows its neighbours, so that the shader can join them.

use glam::Vec3;

use super::bands::{self, Band, Point, Points};
use super::columns::{half_and_index, halves, rotation, rounded_to_halves};
use super::paths::{Corner, Detail, Extent, Paths};
use super::pixels::Pixels;
use super::quads::{Features, QuadMaterial, QuadWriter, TRAIL_MARK};
use super::ranks::Ranks;
use super::shown::Shown;
use crate::effect::{Align, Part, Strand, TrailStyle, Width};
use crate::particles::AttributeId as Id;
use crate::runtime::{Particles, vector_at};

/// A segment shorter than this share of a plain trail's width adds cost and nothing to see.
const SHORTEST: f32 = 0.25;
/// A band's curves need finer ones, and at least this many.
const SHORTEST_IN_BAND: f32 = 0.04;
const BAND_SEGMENTS: f32 = 24.0;
/// However slowly a particle moves, its trail takes this many widths to narrow to nothing.
const SHORTEST_TAPER: f32 = 1.25;

/// One particle's trail.
struct Trail<'a> {
    corners: &'a [Corner],
    /// For each corner, from 0 at the head to 1 where the trail has narrowed and faded away.
    alongs: &'a [f32],
    color: Vec3,
    alpha: f32,
}

/// The width of a trail that needs no band.
pub(super) fn plain_width(strand: &Strand) -> Option<f32> {
    match *strand {
        Strand {
            width: Width::Number(width),
            color: None,
            texture: None,
            align: Align::Camera,
            pixel: None,
            ..
        } => Some(width),
        _ => None,
    }
}

/// How the trails of one strand are cut.
pub(super) struct Shape {
    pub widest: f32,
    /// They are rounded off.
    pub tapers: bool,
    /// The least length of a segment, and the fewest segments.
    pub shortest: f32,
    pub segments: f32,
}

impl Shape {
    pub fn of(strand: &Strand) -> Shape {
        let (widest, tapers) = match &strand.width {
            &Width::Number(width) => (width, strand.align == Align::Camera && strand.texture.is_none()),
            Width::Curve(widths) => (widths.0.iter().copied().fold(0.0, f32::max), false),
        };
        let (shortest, segments) =
            if plain_width(strand).is_some() { (SHORTEST, 0.0) } else { (SHORTEST_IN_BAND, BAND_SEGMENTS) };
        Shape { widest, tapers, shortest: shortest * widest, segments }
    }
}

pub(super) fn add_pool(
    quads: &mut QuadWriter,
    points: &mut Points,
    pixels: &mut Pixels,
    shown: &Shown,
    detail: Detail,
    ranks: &Ranks,
) {
    let look = shown.pool.look();
    let Some((own, style)) = look.trail.as_ref().and_then(|trail| Some((trail, shown.record_style()?)))
    else {
        return;
    };
    for (pool, is_draining) in
        [(shown.seen, false)].into_iter().chain(shown.pool.draining().map(|pool| (pool, true)))
    {
        let rank = |index| ranks.of(&pool, index);
        if plain_width(&own.strand).is_some() {
            each_trail(pool, is_draining, own, detail, |index, trail| {
                add_plain(quads, trail, style, shown.dt, || rank(index))
            });
            quads.close_batch(QuadMaterial { features: Features::TRAILS, ..QuadMaterial::of(look) });
            continue;
        }
        let (band, rotations) = (Band::new(style, &own.strand), pool.components(Id::ROTATION));
        each_trail(pool, is_draining, own, detail, |index, trail| {
            let normal = rotation(&rotations, index) * Vec3::Z;
            if let Some(first) = points.add(shown, band_points(trail, &own.strand, normal, shown.dt)) {
                let is_joined = |at: usize| trail.corners.get(at).is_some_and(|corner| !corner.is_first);
                for at in (0..trail.corners.len()).filter(|&at| is_joined(at + 1)) {
                    let record = band.segment(
                        trail.corners[at].position,
                        first + at,
                        [is_joined(at), is_joined(at + 2)],
                        index,
                    );
                    quads.push(record, || rank(index));
                }
            }
        });
        let pixel = pixels.of_pool(&pool, Part::Trail, None).map(|pixel| pixel.material);
        quads.close_batch(QuadMaterial { pixel, ..bands::material(look, &own.strand) });
    }
}

fn each_trail(
    pool: Particles,
    is_draining: bool,
    style: &TrailStyle,
    detail: Detail,
    mut visit: impl FnMut(usize, &Trail),
) {
    let (colors, [alphas]) = (pool.components(Id::COLOR), pool.components(Id::ALPHA));
    let (mut paths, mut alongs, strand) = (Paths::new(pool, detail), Vec::new(), &*style.strand);
    let Shape { widest, tapers, shortest, segments } = Shape::of(strand);
    for index in 0..pool.len() {
        // A young trail tapers over the little length that it has.
        let seconds = if pool.leg(index) == 1 { pool.age(index).min(style.seconds) } else { style.seconds };
        let (from, mut alpha) = (if is_draining { pool.drained_for(index) } else { 0.0 }, alphas.get(index));
        if !(seconds > from && (alpha > 0.0 || strand.pixel.is_some())) {
            continue;
        }
        let is_whole_life = seconds < style.seconds;
        let extent = Extent { from, to: seconds, is_whole_life, shortest, longest: seconds / segments };
        let corners = paths.trace(index, &extent);
        alongs.clear();
        alongs.extend(corners.iter().map(|corner| corner.ago / seconds));
        if tapers {
            alpha *= round_off(corners, &mut alongs, widest);
        }
        visit(index, &Trail { corners, alongs: &alongs, color: vector_at(&colors, index), alpha });
    }
}

/// Keeps the trail of a slowing particle from narrowing all at once, which would make a mushroom of it.
/// Returns how much of it shows: one that is no longer than it is wide fades out.
fn round_off(corners: &[Corner], alongs: &mut [f32], width: f32) -> f32 {
    let (taper, head, mut length) = (SHORTEST_TAPER * width, alongs[0], 0.0);
    for (ends, along) in corners.windows(2).zip(&mut alongs[1..]) {
        length += if ends[1].is_first { taper } else { ends[0].position.distance(ends[1].position) };
        if length >= taper {
            return 1.0;
        }
        *along = along.min(head + (length / taper).powi(2));
    }
    (2.0 * length / width).min(1.0)
}

impl Trail<'_> {
    /// The corners either side of a moment, searching from `start`, and the later one's share.
    fn around(&self, start: usize, ago: f32) -> (usize, usize, f32) {
        let mut at = start;
        while let Some(next) = self.corners.get(at + 1).filter(|next| !next.is_first) {
            if next.ago >= ago {
                return (
                    at,
                    at + 1,
                    ((ago - self.corners[at].ago) / (next.ago - self.corners[at].ago)).max(0.0),
                );
            }
            at += 1;
        }
        (at, at, 0.0)
    }
}

fn add_plain(quads: &mut QuadWriter, trail: &Trail, style: u16, dt: f32, rank: impl Fn() -> u32) {
    let Trail { corners, alongs, color, alpha } = *trail;
    let step_share = match trail.around(0, corners[0].ago + dt) {
        (newer, older, share) if newer < older => {
            alongs[newer] + (alongs[older] - alongs[newer]) * share - alongs[0]
        }
        // It is younger than a step, or has just jumped.
        (last, ..) => (alongs[last] - alongs[0]) * dt / (corners[last].ago - corners[0].ago).max(1e-9),
    };
    let colors = [halves(color.x, color.y), halves(color.z, alpha)];
    // Each corner is where the shader's sum will put it, so that neighbours agree exactly.
    let way_on = |at: usize, from: Vec3| match corners.get(at + 1) {
        Some(next) if !next.is_first => rounded_to_halves(next.position - from),
        _ => Vec3::ZERO,
    };
    let (mut position, mut back, mut way) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
    for at in 0..corners.len() - 1 {
        if corners[at].is_first {
            (position, back, way) = (corners[at].position, Vec3::ZERO, way_on(at, corners[at].position));
        }
        let onward = way_on(at + 1, position + way);
        if way != Vec3::ZERO {
            let [x, y, z] = position.to_array().map(f32::to_bits);
            let record = [
                x,
                y,
                z,
                halves(way.x, way.y),
                half_and_index(way.z, style),
                colors[0],
                colors[1],
                halves(alongs[at], alongs[at + 1]),
                halves(back.x, back.y),
                halves(back.z, step_share),
                halves(onward.x, onward.y),
                half_and_index(onward.z, TRAIL_MARK),
            ];
            quads.push(record, &rank);
        }
        (position, back, way) = (position + way, -way, onward);
    }
}

fn band_points<'a>(
    trail: &'a Trail,
    strand: &'a Strand,
    normal: Vec3,
    dt: f32,
) -> impl ExactSizeIterator<Item = Point> + 'a {
    let (corners, mut length) = (trail.corners, 0.0);
    corners.iter().zip(trail.alongs).enumerate().map(move |(at, (corner, &along))| {
        length += if corner.is_first { 0.0 } else { corner.position.distance(corners[at - 1].position) };
        // A step ago, this part of the trail lay where the part behind it lies now.
        let (newer, older, share) = trail.around(at, corner.ago + dt);
        Point {
            position: corner.position,
            back: corners[newer].position.lerp(corners[older].position, share) - corner.position,
            width: match &strand.width {
                Width::Number(width) => width * (1.0 - along),
                Width::Curve(widths) => widths.at(along),
            },
            color: strand.color.as_ref().map_or(trail.color, |colors| colors.at(along)),
            alpha: trail.alpha * (1.0 - along).powi(2),
            along,
            u: strand.tile.map_or(along, |tile| length / tile),
            normal,
        }
    })
}
