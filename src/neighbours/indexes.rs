//! The indexes of [`Points`](super::Points), built on a device for its shaders to search. Each is one array.
//!
//! A *member* is a particle's place, the halves of its id, and its row. `cells` and `tree` start with the periods and
//! their inverses.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::cells::{CLASSES, Scale, choose_axes};
use super::spread::{ID_SCATTER, Spread};
use crate::device::{Array, Device, Kernel, List, Marks, Runs, SortKey};
use crate::error::Result;
use crate::lock::lock;
use crate::math::offset::Periods;

/// These are in `particles.wgsl` too.
const MEMBER: usize = 6;
const LEAF: usize = 8;

pub(crate) struct Indexes {
    len: usize,
    periods: Periods,
    /// In order of id.
    members: Arc<Array>,
    built: Mutex<Built>,
    searched: AtomicBool,
}

#[derive(Default)]
struct Built {
    scale: Option<Arc<Scale>>,
    /// By their class.
    cells: Vec<(usize, Array)>,
    /// With the classes that it holds.
    all_cells: Option<(u64, Arc<Array>)>,
    tree: Option<Arc<Array>>,
}

const MEMBERS: &str = "
fn place_of(member: u32) -> vec3f { return bitcast<vec3f>(vec3u(members[6u * member], members[6u * member + 1u], members[6u * member + 2u])); }
fn given_vector(item: u32) -> vec3f { return bitcast<vec3f>(given.table[item].xyz); }";

const PACK: &str = "
let row = order[i];
members[6u * i + layer] = array(x[row], y[row], z[row], low[row], high[row], row)[layer];";

const FIND_CELLS: &str = "
let counts = given.table[0].xyz;
let cell = vec3u(vec3i(floor(clamp(place_of(i) * given_vector(1u), vec3f(-1e9), vec3f(1e9))))) & (counts - 1u);
keys[i] = (cell.z * counts.y + cell.y) * counts.x + cell.x;
atomicAdd(&sizes[keys[i]], 1u);";

/// Along Morton's curve.
const FIND_KEYS: &str = "
var bits = vec3u(clamp((place_of(i) - given_vector(0u)) * given.scale + 1024.0 / 6.0, vec3f(0.0), vec3f(1023.0)));
bits = (bits | (bits << vec3u(16u))) & vec3u(0x030000ffu);
bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
keys[i] = bits.x | (bits.y << 1u) | (bits.z << 2u);";

/// Of its members or, above the leaves, of its two children.
const BOUND_NODE: &str = "
let number = given.count + i;
let is_leaf = given.count == given.leaves;
var low = vec3f(3e38);
var high = vec3f(-3e38);
var oldest = vec2u(NONE);
for (var part = select(2u * number, 8u * i, is_leaf); part < select(2u * number + 2u, min(8u * i + 8u, given.len), is_leaf); part++) {
    let at = select(8u * part, 16u * given.leaves + 6u * part, is_leaf);
    let far = select(at + 3u, at, is_leaf);
    low = min(low, bitcast<vec3f>(vec3u(tree[at], tree[at + 1u], tree[at + 2u])));
    high = max(high, bitcast<vec3f>(vec3u(tree[far], tree[far + 1u], tree[far + 2u])));
    let id = vec2u(tree[far + 3u], tree[far + 4u]);
    oldest = select(oldest, id, id.y < oldest.y || (id.y == oldest.y && id.x < oldest.x));
}
var words = array(bitcast<vec4u>(vec4f(low, high.x)), vec4u(bitcast<vec2u>(high.yz), oldest));
for (var word = 0u; word < 8u; word++) { tree[8u * number + word] = words[word / 4u][word % 4u]; }";

fn table_item(words: [u32; 3]) -> impl Iterator<Item = u32> {
    words.into_iter().chain([0])
}

impl Indexes {
    /// The rows in order of id, of which there is none above `last_id`.
    pub fn rows_by_id([low, high]: [&Array; 2], last_id: u64) -> Result<List> {
        let by_low = low.device().count_up(low.len())?.sorted_by(SortKey::up_to(low, last_id as usize))?;
        by_low.sorted_by(SortKey::up_to(high, (last_id >> 32) as usize))
    }

    pub fn new(
        [x, y, z]: [&Array; 3],
        [low, high]: [&Array; 2],
        by_id: &Array,
        periods: Periods,
    ) -> Result<Indexes> {
        let (device, len) = (x.device(), x.len());
        let members = device.array(MEMBER * len)?;
        let kernel =
            device.kernel(PACK).read("x", x).read("y", y).read("z", z).read("low", low).read("high", high);
        kernel.read("order", by_id).write("members", &members).layers(MEMBER).touching(2).run(len)?;
        Ok(Indexes {
            len,
            periods,
            members: Arc::new(members),
            built: Mutex::default(),
            searched: false.into(),
        })
    }

    fn device(&self) -> &Device {
        self.members.device()
    }

    fn kernel(&self, body: &'static str) -> Kernel {
        self.device().kernel(body).library(MEMBERS).read("members", &self.members)
    }

    /// Whether it has been searched by place since this was last asked.
    pub fn take_searched(&self) -> bool {
        self.searched.swap(false, Relaxed)
    }

    pub fn members(&self) -> Arc<Array> {
        self.members.clone()
    }

    /// Copies the members in that order, from the word `first` on.
    fn copy_members(&self, order: &List, into: &Array, first: usize) -> Result<()> {
        let kernel = self.kernel("into[given.first + 6u * i + layer] = members[6u * order[i] + layer];");
        kernel
            .read("order", order.array())
            .write("into", into)
            .size("first", first)
            .layers(MEMBER)
            .run(order.len())
    }

    /// It rests on the same few hundred particles as the CPU's, which are read back.
    fn scale(&self) -> Result<Arc<Scale>> {
        if let Some(scale) = &lock(&self.built).scale {
            return Ok(scale.clone());
        }
        let kernel = self.kernel("if members[6u * i + 3u] * given.scatter <= given.share { mark(i); }");
        let kernel = kernel.word("scatter", ID_SCATTER).word("share", Spread::sampled_share(self.len));
        let chosen = Marks::select(self.device(), self.len, |marking| marking(kernel).run(self.len))?;
        let sample = self.device().array(MEMBER * chosen.len())?;
        self.copy_members(&chosen, &sample, 0)?;
        let words = sample.read(0..sample.len());
        let places =
            words.chunks(MEMBER).map(|member| std::array::from_fn(|axis| f32::from_bits(member[axis])));
        let scale = Scale::new(Spread::of_sample(places.collect()), self.periods);
        Ok(lock(&self.built).scale.insert(Arc::new(scale)).clone())
    }

    /// The bit for the size of cell that a search within that radius takes.
    pub fn size_for(&self, radius: f32) -> Result<u64> {
        Ok(if radius >= 0.0 { 1 << self.scale()?.class_of(radius) } else { 0 })
    }

    fn header(&self) -> Vec<u32> {
        self.periods.period.into_iter().chain(self.periods.inverse).map(f32::to_bits).collect()
    }

    /// The cells along each axis and their densities; where the members start; where each cell's do among them; and the
    /// members, by cell.
    fn cells_of_class(&self, scale: &Scale, class: usize) -> Result<Array> {
        let (device, axes) = (self.device(), choose_axes(self.len, self.periods, scale, class));
        let (counts, densities) =
            (axes.map(|axis| axis.cells), axes.map(|axis| (axis.density as f32).to_bits()));
        let cells = counts.iter().product::<u32>() as usize;
        let (keys, sizes) = (device.array(self.len)?, device.zeros(cells)?);
        let kernel = self.kernel(FIND_CELLS).table(table_item(counts)).table(table_item(densities));
        kernel.write("keys", &keys).atomic("sizes", &sizes).run(self.len)?;

        let (order, first) =
            (device.count_up(self.len)?.sorted_by(SortKey::up_to(&keys, cells - 1))?, 8 + cells);
        let index = device.array(first + MEMBER * self.len)?;
        index.write(0, &[&counts[..], &densities, &[first as u32]].concat());
        index.copy_from(7, Runs::new(&sizes, 0..cells)?.starts(), 0..cells + 1);
        self.copy_members(&order, &index, first).map(|()| index)
    }

    /// After the periods: the f64 from which a radius gives its class, the count of members, and for each class where its
    /// cells start, or 0. Those of the classes that have a bit in `sizes` follow.
    pub fn cells(&self, sizes: u64) -> Result<Arc<Array>> {
        self.searched.store(true, Relaxed);
        let (scale, sizes) = (self.scale()?, if self.len == 0 { 0 } else { sizes });
        let built = &mut *lock(&self.built);
        if let Some((_, all)) = built.all_cells.as_ref().filter(|(held, _)| sizes & !held == 0) {
            return Ok(all.clone());
        }
        for class in (0..CLASSES).filter(|class| sizes >> class & 1 == 1) {
            if built.cells.iter().all(|(other, _)| *other != class) {
                built.cells.push((class, self.cells_of_class(&scale, class)?));
            }
        }
        let mut header =
            [&self.header()[..], &bytemuck::cast::<f64, [u32; 2]>(scale.to_share), &[self.len as u32]]
                .concat();
        let (first_class, mut end) = (header.len(), header.len() + CLASSES);
        header.resize(end, 0);
        let all =
            self.device().array(end + built.cells.iter().map(|(_, cells)| cells.len()).sum::<usize>())?;
        for (class, cells) in &built.cells {
            all.copy_from(end, cells, 0..cells.len());
            (header[first_class + class], end) = (end as u32, end + cells.len());
        }
        all.write(0, &header);
        let held = built.cells.iter().fold(0, |held, (class, _)| held | 1 << class);
        Ok(built.all_cells.insert((held, Arc::new(all))).1.clone())
    }

    /// After the periods: the counts of members and of leaves; the nodes from 1, each with the corners of its box and its
    /// least id; and the members along Morton's curve. Node `n` has the children `2n` and `2n + 1`.
    pub fn tree(&self) -> Result<Arc<Array>> {
        self.searched.store(true, Relaxed);
        if let Some(tree) = &lock(&self.built).tree {
            return Ok(tree.clone());
        }
        let (device, scale) = (self.device(), self.scale()?);
        let (keys, low) = (device.array(self.len)?, scale.spread.low.map(|low| (low as f32).to_bits()));
        let kernel =
            self.kernel(FIND_KEYS).number("scale", (1024.0 / (1.5 * scale.spread.widest().max(1e-9))) as f32);
        kernel.table(table_item(low)).write("keys", &keys).run(self.len)?;
        let order = device.count_up(self.len)?.sorted_by(SortKey { words: &keys, bits: 30 })?;

        let leaves = self.len.div_ceil(LEAF).next_power_of_two();
        let tree = device.array(16 * leaves + MEMBER * self.len)?;
        tree.write(0, &[self.header(), vec![self.len as u32, leaves as u32]].concat());
        self.copy_members(&order, &tree, 16 * leaves)?;
        for level in (0..=leaves.ilog2()).rev() {
            device
                .kernel(BOUND_NODE)
                .write("tree", &tree)
                .size("leaves", leaves)
                .size("len", self.len)
                .run(1 << level)?;
        }
        Ok(lock(&self.built).tree.insert(Arc::new(tree)).clone())
    }
}
