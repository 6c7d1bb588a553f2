//! A k-d tree, for the nearest particle. Unlike cells, it is as quick however far away that is.

use super::NO_ROW;
use super::points::{Cloud, Probe};
use crate::math::offset::Periods;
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
}

/// The best so far. It is bettered by a shorter distance, or an equal one and a lower id.
struct Best {
    distance: f32,
    id: u64,
    row: u32,
}

impl Best {
    fn is_bettered_by(&self, distance: f32, id: u64) -> bool {
        (distance, id) < (self.distance, self.id)
    }
}

impl Tree {
    pub const BYTES_FOR_EACH: usize = size_of::<Point>() + 4 * size_of::<Node>() / LEAF;

    /// The cloud is not empty.
    pub fn new(cloud: &Cloud) -> Tree {
        let point = |row| Point { place: cloud.place(row), row: row as u32, id: cloud.id(row) };
        let mut points: Vec<Point> = (0..cloud.len).map(point).collect();
        let mut nodes = vec![Node::default(); 2 * cloud.len.div_ceil(LEAF).next_power_of_two()];
        divide(&mut points, 0, &mut nodes);
        Tree { points, nodes }
    }

    pub fn nearest(&self, periods: Periods, probe: &Probe) -> u32 {
        let mut best = Best { distance: probe.radius, id: u64::MAX, row: NO_ROW };
        self.search(&self.points, 0, periods, probe, &mut best);
        best.row
    }

    fn search(&self, points: &[Point], node: usize, periods: Periods, probe: &Probe, best: &mut Best) {
        if points.len() <= LEAF {
            let wraps = periods.wraps();
            for point in points {
                let distance = vector::length(periods.offset(wraps, probe.centre, point.place));
                if best.is_bettered_by(distance, point.id) && point.id != probe.except {
                    *best = Best { distance, id: point.id, row: point.row };
                }
            }
            return;
        }
        let (first, second) = points.split_at(points.len() / 2);
        let mut halves = [(first, 2 * node + 1), (second, 2 * node + 2)]
            .map(|(points, node)| (self.nodes[node].least_distance(periods, probe.centre), points, node));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (least, points, node) in halves {
            if best.is_bettered_by(least, self.nodes[node].oldest) {
                self.search(points, node, periods, probe, best);
            }
        }
    }
}

impl Node {
    /// No point in it is nearer, even after rounding.
    #[inline(always)]
    fn least_distance(&self, periods: Periods, centre: Vector<f32>) -> f32 {
        let gap = |axis: usize| {
            let (low, high) = (self.low[axis] - centre[axis], self.high[axis] - centre[axis]);
            let (period, inverse) = (periods.period[axis], periods.inverse[axis]);
            // The box's ends, each in the image that a search takes. Rounding never changes their order.
            let [first, last] = [low, high].map(|end| (end * inverse + 0.5).floor());
            let (low, high) = (low - period * first, high - period * last);
            match last - first {
                0.0 => low.max(-high).max(0.0),
                1.0 => low.min(-high).max(0.0),
                _ => 0.0,
            }
        };
        vector::length([gap(0), gap(1), gap(2)])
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
