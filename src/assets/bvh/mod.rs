//! A tree of bounding boxes over a mesh's triangles, and the walk that searches share.
//!
//! Each node holds four boxes and each leaf four triangles, which are ruled out together in f32, with
//! room for rounding. What is left is tested in f64. So the tree changes no answer but for ties.

mod cast;
mod closest;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;

use glam::{DVec3, Vec3, Vec4};

pub(crate) use self::cast::Cast;
pub(crate) use self::closest::Closest;
use crate::error::Result;
use crate::limits::{Budget, Deadline, Lease};
use crate::math::cache::{list_in_huge_pages, prefetch};

/// Marks a child that is a leaf.
const LEAF: u32 = 1 << 31;
/// The tree is balanced, so 2^32 triangles take 15 levels, and each leaves up to three children waiting.
const MOST_WAITING: usize = 48;
/// The first nodes, and the leaves of a tree with no more nodes than this, are taken to be in the cache.
const CACHED_NODES: usize = 1024;
/// Of the largest coordinate, more than tests in f32 can be wrong by.
const ROUNDING: f32 = 1e-6;

/// Four points, by axis.
type Points = [Vec4; 3];
/// Four triangles, by corner.
type Leaf = [Points; 3];

/// One point, four times.
#[inline(always)]
fn spread(point: Vec3) -> Points {
    point.to_array().map(Vec4::splat)
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Boxes {
    low: Points,
    high: Points,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Node {
    boxes: Boxes,
    children: [u32; 4],
    /// A bit for each child that there is.
    used: u32,
}

#[derive(Debug)]
pub(crate) struct Bvh {
    /// Level by level, from the root.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    /// How far the triangles go from the origin along each axis.
    reach: Vec3,
    _lease: Lease,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub point: Vec3,
    /// Of unit length, toward the triangle's front.
    pub normal: Vec3,
    pub distance: f32,
}

/// One question, and its best answer so far. A rank is a bound from below on what an answer there would be.
pub(crate) trait Search {
    fn rank_boxes(&self, boxes: &Boxes) -> Vec4;

    #[inline(always)]
    fn rank_triangles(&self, leaf: &Leaf) -> Vec4 {
        self.rank_boxes(&Boxes::around(leaf))
    }

    /// Nothing that ranks above this could be the answer.
    fn limit(&self) -> f32;

    fn try_triangle(&mut self, corners: [DVec3; 3]);

    fn answer(&self) -> Option<Hit>;
}

impl Boxes {
    #[inline(always)]
    fn around([a, b, c]: &Leaf) -> Boxes {
        Boxes {
            low: [0, 1, 2].map(|axis| a[axis].min(b[axis]).min(c[axis])),
            high: [0, 1, 2].map(|axis| a[axis].max(b[axis]).max(c[axis])),
        }
    }

    /// The corners of the box around all four.
    fn whole(&self) -> (Vec3, Vec3) {
        (self.low.map(Vec4::min_element).into(), self.high.map(Vec4::max_element).into())
    }
}

/// A triangle's centre, and its number.
type Item = ([f32; 3], u32);

/// Orders the items so that each run of `size` lies close together.
fn group(items: &mut [Item], size: usize) {
    let runs = items.len().div_ceil(size);
    if runs > 1 {
        let grow = |(low, high): (Vec3, Vec3), item: &Item| (low.min(item.0.into()), high.max(item.0.into()));
        let (low, high) = items.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
        let (axis, middle) = ((high - low).max_position(), runs.div_ceil(2) * size);
        items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, second) = items.split_at_mut(middle);
        group(first, size);
        group(second, size);
    }
}

/// The children that a search has yet to visit, with their ranks. The next is last.
#[derive(Clone, Copy)]
struct Waiting {
    children: [(f32, u32); MOST_WAITING],
    count: usize,
    visits: usize,
}

impl Bvh {
    fn counts(triangles: usize) -> (usize, usize) {
        let leaves = triangles.div_ceil(4);
        // All nodes are full, but for one on each level.
        (leaves / 3 + 16, leaves)
    }

    pub fn bytes_for(triangles: usize) -> usize {
        let (nodes, leaves) = Bvh::counts(triangles);
        nodes * size_of::<Node>() + leaves * size_of::<Leaf>()
    }

    pub fn new(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        budget: &Budget,
        deadline: &Deadline,
    ) -> Result<Bvh> {
        let what = format!("searching a mesh of {} triangles", triangles.len());
        let bytes = Bvh::bytes_for(triangles.len());
        let mut lease = budget.lease(bytes + triangles.len() * size_of::<Item>(), &what)?;
        let corners = |triangle: u32| triangles[triangle as usize].map(|index| vertices[index as usize]);
        let centre = |triangle| corners(triangle).map(|corner| corner / 3.0).iter().sum::<Vec3>().to_array();
        let mut items: Vec<Item> = (0..triangles.len() as u32).map(|at| (centre(at), at)).collect();

        let (node_count, leaf_count) = Bvh::counts(triangles.len());
        let mut nodes = list_in_huge_pages(node_count);
        let mut queue: VecDeque<Range<usize>> = std::iter::once(0..items.len()).collect();
        while let Some(range) = queue.pop_front() {
            if range.len() > 1000 {
                deadline.check()?;
            }
            let size = 4 << ((range.len().div_ceil(4).max(2) - 1).ilog(4) * 2);
            group(&mut items[range.clone()], size);
            let mut node = Node::default();
            for (at, start) in range.clone().step_by(size).enumerate() {
                let part = start..range.end.min(start + size);
                node.used |= 1 << at;
                node.children[at] = if part.len() <= 4 {
                    LEAF | (start / 4) as u32
                } else {
                    queue.push_back(part);
                    (nodes.len() + queue.len()) as u32
                };
            }
            nodes.push(node);
        }

        let mut leaves = list_in_huge_pages(leaf_count);
        for items in items.chunks(4) {
            let four = [0, 1, 2, 3].map(|at| corners(items[at.min(items.len() - 1)].1));
            leaves.push([0, 1, 2].map(|at| [0, 1, 2].map(|axis| Vec4::from(four.map(|one| one[at][axis])))));
        }
        deadline.check()?;
        for index in (0..nodes.len()).rev() {
            let Node { children, used, .. } = nodes[index];
            let bounds = [0, 1, 2, 3].map(|at| match children[if used >> at & 1 == 1 { at } else { 0 }] {
                child if child & LEAF != 0 => Boxes::around(&leaves[(child & !LEAF) as usize]).whole(),
                child => nodes[child as usize].boxes.whole(),
            });
            nodes[index].boxes = Boxes {
                low: [0, 1, 2].map(|axis| bounds.map(|(low, _)| low[axis]).into()),
                high: [0, 1, 2].map(|axis| bounds.map(|(_, high)| high[axis]).into()),
            };
        }
        lease.resize(bytes, &what)?;
        let (low, high) = nodes[0].boxes.whole();
        Ok(Bvh { nodes, leaves, reach: low.abs().max(high.abs()), _lease: lease })
    }

    /// For a shader: where the leaves start, and the reach; each node's boxes, children and `used`; and the leaves.
    pub fn packed(&self) -> Vec<u32> {
        let mut words = [0.0, self.reach.x, self.reach.y, self.reach.z].map(f32::to_bits).to_vec();
        for Node { boxes, children, used } in &self.nodes {
            words.extend(
                bytemuck::cast::<_, [u32; 24]>([boxes.low, boxes.high]).iter().chain(children).chain([used]),
            );
        }
        words[0] = words.len() as u32;
        words.extend_from_slice(bytemuck::cast_slice(&self.leaves));
        words
    }

    pub fn search(&self, search: Option<impl Search>) -> Option<Hit> {
        let mut search = search?;
        let mut waiting = Waiting { children: [(0.0, 0); MOST_WAITING], count: 1, visits: 0 };
        while self.advance(&mut search, &mut waiting) {}
        search.answer()
    }

    /// Gives `reply` each search's key, its answer and how many nodes and leaves it took. Several take
    /// turns, so that their waits for memory overlap. The answers are those of [`search`](Self::search).
    pub fn search_each<S: Search>(
        &self,
        searches: impl Iterator<Item = (usize, S)>,
        mut reply: impl FnMut(usize, Option<Hit>, usize) -> Result<()>,
    ) -> Result<()> {
        const AT_ONCE: usize = 8;
        let mut searches = searches.fuse();
        let mut running: [Option<(usize, S)>; AT_ONCE] = std::array::from_fn(|_| None);
        let mut waiting = [Waiting { children: [(0.0, 0); MOST_WAITING], count: 0, visits: 0 }; AT_ONCE];
        let mut is_busy = true;
        while std::mem::take(&mut is_busy) {
            for (slot, waiting) in running.iter_mut().zip(&mut waiting) {
                if slot.is_none() {
                    *slot = searches.next();
                    (waiting.children[0], waiting.count, waiting.visits) = ((0.0, 0), 1, 0);
                }
                let Some((key, search)) = slot else { continue };
                is_busy = true;
                if !self.advance(search, waiting) {
                    reply(*key, search.answer(), waiting.visits)?;
                    *slot = None;
                }
            }
        }
        Ok(())
    }

    /// Goes on until the search ends or has asked for memory that may be slow to come. Says if there is more.
    #[inline(always)]
    fn advance(&self, search: &mut impl Search, waiting: &mut Waiting) -> bool {
        let Waiting { children, count, visits } = waiting;
        while *count > 0 {
            *count -= 1;
            let (rank, mut child) = children[*count];
            if rank > search.limit() {
                continue;
            }
            while child & LEAF == 0 {
                *visits += 1;
                let node = &self.nodes[child as usize];
                let ranks = search.rank_boxes(&node.boxes);
                let mut open = node.used & !ranks.cmpgt(Vec4::splat(search.limit())).bitmask();
                if open.is_power_of_two() {
                    child = node.children[open.trailing_zeros() as usize % 4];
                    if !self.request(child) {
                        continue;
                    }
                    (children[*count], *count) = ((0.0, child), *count + 1);
                    return true;
                }
                let (first, ranks, mut is_slow) = (*count, ranks.to_array(), false);
                while open != 0 {
                    let (at, mut place) = (open.trailing_zeros() as usize % 4, *count);
                    while place > first && children[place - 1].0 < ranks[at] {
                        children[place] = children[place - 1];
                        place -= 1;
                    }
                    children[place] = (ranks[at], node.children[at]);
                    is_slow |= self.request(node.children[at]);
                    (open, *count) = (open & (open - 1), *count + 1);
                }
                if is_slow {
                    return true;
                }
                break;
            }
            if child & LEAF != 0 {
                *visits += 1;
                try_leaf(search, &self.leaves[(child & !LEAF) as usize]);
            }
        }
        false
    }

    /// Starts to load a child, and says so, unless it is likely to be in the cache.
    #[inline(always)]
    fn request(&self, child: u32) -> bool {
        if child < CACHED_NODES as u32 || self.nodes.len() <= CACHED_NODES {
            return false;
        }
        let is_leaf = child & LEAF != 0;
        let (list, size): (*const u8, _) = match is_leaf {
            true => (self.leaves.as_ptr().cast(), size_of::<Leaf>()),
            false => (self.nodes.as_ptr().cast(), size_of::<Node>()),
        };
        let start = list.wrapping_add((child & !LEAF) as usize * size);
        [0, 64, size - 1].into_iter().for_each(|offset| prefetch(start.wrapping_add(offset)));
        true
    }
}

#[inline(always)]
fn try_leaf(search: &mut impl Search, leaf: &Leaf) {
    let (ranks, mut open) = (search.rank_triangles(leaf), 0b1111);
    // The likeliest goes first, and its answer often rules out the others.
    let mut next = ranks.cmpeq(Vec4::splat(ranks.min_element())).bitmask();
    loop {
        open &= !ranks.cmpgt(Vec4::splat(search.limit())).bitmask();
        if open == 0 {
            return;
        }
        let at = if next & open == 0 { open } else { next & open }.trailing_zeros() as usize % 4;
        (open, next) = (open & !(1 << at), 0);
        search.try_triangle(leaf.each_ref().map(|[x, y, z]| Vec3::new(x[at], y[at], z[at]).as_dvec3()));
    }
}
