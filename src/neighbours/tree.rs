//! A k-d tree, for the nearest particle. Unlike cells, it is as quick however far away that is.

use super::NO_ROW;
use super::cloud::{Cloud, Probe};
use crate::math::number::Number;
use crate::math::offset::{Periods, greatest_square};
use crate::math::simd::{Level, dispatch};
use crate::math::vector::{self, Vector};

const LEAF: usize = 16;

#[derive(Clone, Copy)]
struct Point {
    place: Vector<f32>,
    row: u32,
    id: u64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: Vector<f32>,
    high: Vector<f32>,
    /// The least id in it, which settles ties without a visit.
    oldest: u64,
}

/// The first node holds all the points. Those of node `n` are halved between nodes `2n + 1` and `2n + 2`.
pub(super) struct Tree {
    points: Vec<Point>,
    nodes: Vec<Node>,
    level: Level,
}

impl Tree {
    pub const BYTES_FOR_EACH: usize = size_of::<Point>() + 4 * size_of::<Node>() / LEAF;

    /// The cloud is not empty.
    pub fn new(cloud: &Cloud) -> Tree {
        let point = |row| Point { place: cloud.place(row), row: row as u32, id: cloud.id(row) };
        let mut points: Vec<Point> = (0..cloud.len).map(point).collect();
        let mut nodes = vec![Node::default(); 2 * cloud.len.div_ceil(LEAF).next_power_of_two()];
        divide(&mut points, 0, &mut nodes);
        Tree { points, nodes, level: Level::widest() }
    }

    pub fn nearest(&self, periods: Periods, probe: &Probe) -> u32 {
        dispatch!(self.level, _simd => match periods.wraps() {
            true => self.search::<true>(periods, probe),
            false => self.search::<false>(periods, probe),
        })
    }

    #[inline(always)]
    fn search<const WRAPS: bool>(&self, periods: Periods, probe: &Probe) -> u32 {
        let mut best =
            Best { distance: probe.radius, limit: greatest_square(probe.radius), id: u64::MAX, row: NO_ROW };
        // The farther half of each node on the way down.
        let (mut waiting, mut depth) = ([Visit::default(); u32::BITS as usize], 1);
        waiting[0].len = self.points.len() as u32;
        while depth > 0 {
            depth -= 1;
            let mut visit = waiting[depth];
            while best.is_bettered_by(visit.least_square, self.nodes[visit.node as usize].oldest) {
                let Visit { node, start, len, .. } = visit;
                if len as usize <= LEAF {
                    for point in &self.points[start as usize..][..len as usize] {
                        let offset = periods.offset(WRAPS, probe.centre, point.place);
                        let square = vector::dot(offset, offset);
                        if best.is_bettered_by(square, point.id) && point.id != probe.except {
                            let distance = square.sqrt();
                            best = Best {
                                distance,
                                limit: greatest_square(distance),
                                id: point.id,
                                row: point.row,
                            };
                        }
                    }
                    break;
                }
                let least =
                    |node: u32| self.nodes[node as usize].least_square::<WRAPS>(periods, probe.centre);
                let first =
                    Visit { node: 2 * node + 1, start, len: len / 2, least_square: least(2 * node + 1) };
                let second = Visit {
                    node: 2 * node + 2,
                    start: start + len / 2,
                    len: len - len / 2,
                    least_square: least(2 * node + 2),
                };
                (visit, waiting[depth]) =
                    if second.least_square < first.least_square { (second, first) } else { (first, second) };
                depth += 1;
            }
        }
        best.row
    }
}

#[derive(Clone, Copy, Default)]
struct Visit {
    node: u32,
    /// Its points.
    start: u32,
    len: u32,
    least_square: f32,
}

struct Best {
    distance: f32,
    /// The greatest square of that distance.
    limit: f32,
    id: u64,
    row: u32,
}

impl Best {
    /// By a shorter distance, or by an equal one and a lower id.
    #[inline(always)]
    fn is_bettered_by(&self, square: f32, id: u64) -> bool {
        square <= self.limit && (id < self.id || square.sqrt() < self.distance)
    }
}

impl Node {
    /// No point in it is nearer than the root of this, even after rounding.
    #[inline(always)]
    fn least_square<const WRAPS: bool>(&self, periods: Periods, centre: Vector<f32>) -> f32 {
        let gap = |axis: usize| {
            let (low, high) = (self.low[axis] - centre[axis], self.high[axis] - centre[axis]);
            if !WRAPS {
                return low.larger(-high).larger(0.0);
            }
            let (period, inverse) = (periods.period[axis], periods.inverse[axis]);
            // The box's ends, each in the image that a search takes. Rounding never changes their order.
            let [first, last] = [low, high].map(|end| (end * inverse + 0.5).floor());
            let (low, high) = (low - period * first, high - period * last);
            match last - first {
                0.0 => low.larger(-high).larger(0.0),
                1.0 => low.smaller(-high).larger(0.0),
                _ => 0.0,
            }
        };
        let gaps = [gap(0), gap(1), gap(2)];
        vector::dot(gaps, gaps)
    }
}

fn divide(points: &mut [Point], at: usize, nodes: &mut [Node]) {
    let empty = Node { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3], oldest: u64::MAX };
    let node = points.iter().fold(empty, |node, point| Node {
        low: std::array::from_fn(|axis| node.low[axis].min(point.place[axis])),
        high: std::array::from_fn(|axis| node.high[axis].max(point.place[axis])),
        oldest: node.oldest.min(point.id),
    });
    nodes[at] = node;
    if points.len() > LEAF {
        let extent = vector::sub(node.high, node.low);
        let (widest, half) =
            ((0..3).max_by(|&a, &b| extent[a].total_cmp(&extent[b])).unwrap_or(0), points.len() / 2);
        points.select_nth_unstable_by(half, |a, b| a.place[widest].total_cmp(&b.place[widest]));
        let (first, second) = points.split_at_mut(half);
        divide(first, 2 * at + 1, nodes);
        divide(second, 2 * at + 2, nodes);
    }
}
