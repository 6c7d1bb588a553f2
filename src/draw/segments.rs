//! The segments of trails, ribbons and links, as quads that meet edge to edge.

use glam::{Vec2, Vec3A, Vec4, vec2};

use super::atlas::{DISC, LINE};
use super::sprites::Placing;
use super::view::Eye;
use crate::effect::Align;
use crate::frame::{Points, Record};

/// The least half-widths, in pixels, at which a soft line and a sharp one are drawn.
const LEAST_SOFT: f32 = 1.5;
const LEAST_SHARP: f32 = 0.5;
/// The cosine of half the widest turn that is mitred: 120 degrees. Past it, both segments end square.
const SHARPEST_JOINT: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3A,
    pub uv: Vec2,
    /// Not premultiplied.
    pub color: Vec4,
    pub pixel_uv: Vec2,
}

/// One end of a segment, in the world.
#[derive(Clone, Copy)]
struct End {
    position: Vec3A,
    /// The far end of the segment that joins it here.
    beyond: Option<Vec3A>,
    half_width: f32,
    color: Vec4,
    normal: Vec3A,
    along: f32,
    u: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Soft,
    Sharp,
    Textured,
}

pub(super) struct Segments<'a> {
    pub eye: &'a Eye,
    pub placing: &'a Placing,
}

impl Segments<'_> {
    /// Gives the quad of a record, and one for each round end that it has.
    pub fn cut(&self, record: Record, points: &Points, add: impl FnMut([Corner; 4])) {
        if !record.is_plain_trail() {
            self.band(record, points, add);
        } else if let Some(ends) = self.plain_trail(record) {
            self.add(ends, Align::Camera, Pattern::Soft, add);
        }
    }

    /// `None` if the particle has not yet come this far, as between steps it may not have.
    fn plain_trail(&self, record: Record) -> Option<[End; 2]> {
        let Placing { to_world, lag, scale, trail_width, tint, .. } = self.placing;
        let (trail, position, way, pair) = (record.trail(), record.position(), record.way(), record.pair());
        let unborn = (trail.step_share * lag).min(1.0);
        let cut = ((unborn - pair.x) / (pair.y - pair.x).max(1e-6)).max(0.0);
        let color = tint.tame(record.color());
        let end = |position: Vec3A, onward: Vec3A, from: Vec3A, along: f32| {
            let along = ((along - unborn) / (1.0 - unborn).max(1e-6)).clamp(0.0, 1.0);
            End {
                position: to_world.transform_point3a(position),
                beyond: (onward != Vec3A::ZERO).then(|| to_world.transform_point3a(from + onward)),
                half_width: trail_width * scale / 2.0 * (1.0 - along),
                color: color.with_w(color.w * (1.0 - along).powi(2)),
                normal: Vec3A::ZERO,
                along,
                u: along,
            }
        };
        let back = if pair.x <= unborn { Vec3A::ZERO } else { trail.back };
        (cut < 1.0).then(|| {
            [
                end(position + way * cut, back, position, pair.x),
                end(position + way, trail.onward, position + way, pair.y),
            ]
        })
    }

    fn band(&self, record: Record, points: &Points, add: impl FnMut([Corner; 4])) {
        let (band, Placing { to_world, lag, scale, tint, .. }) = (record.band(), self.placing);
        let place = |number: usize| {
            let point = points.get(number);
            to_world.transform_point3a((point.position + point.back * *lag).into())
        };
        let end = |number: usize, beyond: Option<usize>| {
            let point = points.get(number);
            let color = tint.tame(point.color.extend(point.alpha));
            End {
                position: place(number),
                beyond: beyond.map(place),
                half_width: point.width.abs() * scale / 2.0,
                color: color.with_w(color.w * band.strength.clamp(0.0, 1.0)),
                normal: to_world.transform_vector3a(point.normal.into()),
                along: point.along,
                u: point.u,
            }
        };
        let pattern = match (band.is_textured, band.is_sharp) {
            (true, _) => Pattern::Textured,
            (_, true) => Pattern::Sharp,
            _ => Pattern::Soft,
        };
        self.add([end(band.newer, band.before), end(band.older, band.after)], band.align, pattern, add);
    }

    fn add(
        &self,
        [newer, older]: [End; 2],
        align: Align,
        pattern: Pattern,
        mut add: impl FnMut([Corner; 4]),
    ) {
        let way = older.position - newer.position;
        let onward = [
            newer.beyond.map(|before| newer.position - before),
            older.beyond.map(|after| after - older.position),
        ];
        let [first, second] = [(newer, onward[0]), (older, onward[1])]
            .map(|(end, other)| self.edge(&end, self.side(&end, way, other, align), pattern));
        add([first[0], second[0], first[1], second[1]]);
        if pattern != Pattern::Soft || align != Align::Camera {
            return;
        }
        for (end, edge, outward, tip) in [(newer, first, -way, 0.0), (older, second, way, 1.0)] {
            if end.beyond.is_none() && end.half_width > 0.0 {
                let reach =
                    outward.reject_from_normalized(self.eye.seen_from(end.position)).normalize_or_zero()
                        * edge[0].position.distance(end.position);
                // The straight part of the atlas's line is its middle half.
                let [inner, outer] = [(Vec3A::ZERO, 0.25 + tip / 2.0), (reach, tip)].map(|(shift, v)| {
                    let v = LINE.at(vec2(0.0, v)).y;
                    edge.map(|corner| Corner {
                        position: corner.position + shift,
                        uv: corner.uv.with_y(v),
                        ..corner
                    })
                });
                add([inner[0], outer[0], inner[1], outer[1]]);
            }
        }
    }

    /// To the left of the way from head to tail. Two segments that meet find the same one.
    fn side(&self, end: &End, way: Vec3A, other: Option<Vec3A>, align: Align) -> Vec3A {
        let normal = match align {
            Align::Upright => return Vec3A::Y,
            Align::Camera => self.eye.seen_from(end.position),
            _ => end.normal,
        };
        let own = normal.cross(way).normalize_or_zero();
        let mean = other.map_or(own, |other| (own + normal.cross(other).normalize_or(own)) / 2.0);
        let square = mean.length_squared();
        if square > SHARPEST_JOINT * SHARPEST_JOINT { mean / square } else { own }
    }

    /// The corners on an end's right and on its left.
    fn edge(&self, end: &End, side: Vec3A, pattern: Pattern) -> [Corner; 2] {
        let least = if pattern == Pattern::Soft { LEAST_SOFT } else { LEAST_SHARP };
        let half_width = end.half_width.max(least * self.eye.pixel_at(end.position));
        let share = if half_width > 0.0 { end.half_width / half_width } else { 1.0 };
        [0.0, 1.0].map(|across: f32| Corner {
            position: end.position + side * (half_width * (2.0 * across - 1.0)),
            uv: match pattern {
                Pattern::Soft => LINE.at(vec2(across, 0.5)),
                Pattern::Sharp => DISC.at(Vec2::splat(0.5)),
                Pattern::Textured => vec2(end.u, 1.0 - across),
            },
            color: end.color.with_w(end.color.w * share),
            pixel_uv: vec2(end.along, across),
        })
    }
}
