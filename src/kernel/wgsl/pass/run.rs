//! Dispatches a pass over a pool, and collects what it hands back.

use std::ops::Range;

use super::handed::{Cause, Handed, Records};
use super::shell::{self, Header, OVERFLOWED, OVERRAN, SEARCHED};
use super::sources::{self, KeptTables};
use super::{Pass, Site, Unfit, Variant};
use crate::device::{Arena, Array, Device, Kernel, List, Pipeline, Runs};
use crate::error::Result;
use crate::kernel::wgsl::binding::uniform_words;
use crate::kernel::wgsl::lower::Source;
use crate::kernel::{Inputs, Op, Resource};
use crate::limits::{Deadline, MIB};
use crate::lock::lock;
use crate::particles::{Column, Pool};

/// A larger pool gets a shader that is written for its dense columns.
const ANY_SHAPE_UP_TO: usize = 1 << 15;
const MOST_VARIANTS: usize = 16;
/// A pass with loops takes this many rows at first, so that an endless one holds the device only briefly. It then takes
/// more at a time.
const FIRST_SLICE: usize = 1 << 12;
const LONGEST_SLICE: usize = 1 << 18;
/// The words that one slice's records may take.
const RECORD_WORDS: usize = 1 << 24;
/// The records that each particle has room for at a site in a loop: this many, or an equal share of the second.
const RECORDS_IN_A_LOOP: usize = 16;
const SHARED_RECORDS: usize = 1 << 16;

pub(crate) struct PassJob<'a> {
    /// It is sent to the device if it is not there.
    pub pool: &'a mut Pool,
    pub inputs: &'a Inputs,
    pub deadline: &'a Deadline,
    /// With a count that grows whenever Lua's tables may have changed.
    pub tables: (&'a mut KeptTables, u64),
}

pub(crate) struct PassRunner {
    pub device: Device,
    arena: Arena,
}

/// One sweep over a pool.
struct Sweep<'a> {
    pass: &'a Pass,
    header: Header,
    pool: &'a Pool,
    uniforms: &'a [u32],
    data: &'a Array,
    marks: Array,
    /// For each site, the records that a row has room for.
    room: Vec<usize>,
    records: Vec<Pool>,
    /// The header, as it was last read.
    counts: Vec<u32>,
    /// The first row that it did not come to.
    end: usize,
    /// Its pipeline is new. Some drivers compile one only when it first runs.
    is_first_run: bool,
}

impl PassRunner {
    pub fn new(device: Device) -> PassRunner {
        PassRunner { arena: Arena::new(&device), device }
    }

    /// Runs a program of our own, which hands nothing back and takes only numbers.
    pub fn apply(
        &mut self,
        pass: &Pass,
        pool: &mut Pool,
        numbers: Vec<f64>,
        deadline: &Deadline,
    ) -> Result<()> {
        let inputs = &Inputs { numbers, resources: Vec::new() };
        let ran =
            self.run(pass, PassJob { pool, inputs, deadline, tables: (&mut KeptTables::default(), 0) })?;
        ran.map(drop).map_err(|unfit| crate::error::Fault::script(unfit.to_string()))
    }

    /// A pass that is unfit has changed no particle.
    pub fn run(&mut self, pass: &Pass, job: PassJob<'_>) -> Result<Result<Handed, Unfit>> {
        let PassJob { pool, inputs, deadline, tables: (kept, revision) } = job;
        let (shader, PassRunner { device, arena }) = (&pass.shader, self);
        let (values, sources) = (shader.prelude.run(inputs), &shader.lowered.sources);
        let tables = match kept.copy(shader, inputs, &values, revision) {
            Ok(tables) => tables,
            Err(uncopied) => return Ok(Err(uncopied.into())),
        };
        let words = |places: &[Range<usize>]| {
            uniform_words(shader, &values, tables.as_deref(), |at| places[at].clone())
        };
        let mut sizes = known_sizes(pass, inputs, &words(&vec![0..1; sources.len()]))?;
        // Where each particle has a radius of its own, rehearsals find the sizes of cell that they take.
        let mut is_rehearsal = pass.searches.iter().any(|(_, radius)| radius.is_none());
        pool.send(device)?;
        pool.open_columns(pass.written.iter().copied())?;
        loop {
            arena.begin();
            let placed = sources.iter().zip(&sizes).map(|(&source, &sizes)| {
                sources::place((arena, device), source, sizes, inputs, tables.as_deref())
            });
            let Some(places) = placed.collect::<Result<Option<Vec<_>>>>()? else {
                return Ok(Err(Unfit::Data(4 * device.most_words() / MIB)));
            };
            let uniforms = words(&places);
            let mut sweep = Sweep::new(pass, pool, &uniforms, arena.array()?)?;
            let pipeline = match sweep.pipeline(deadline) {
                Ok(pipeline) => pipeline,
                Err(cause) => return device.check().map(|()| Err(Unfit::Driver(cause))),
            };
            sweep.run(&pipeline, is_rehearsal, deadline)?;
            device.check()?;
            if !is_rehearsal {
                let handed = sweep.finish()?;
                return fill(pass, pool, &uniforms, handed.left.as_ref().map(|left| &left.1[..]))
                    .map(|()| Ok(handed));
            }
            deadline.check()?;
            let before = sizes.clone();
            sizes.iter_mut().enumerate().for_each(|(source, sizes)| *sizes |= sweep.wanted(source));
            is_rehearsal = sizes != before;
        }
    }
}

/// For each source, a bit for each size of cell that its searches with a known radius take.
fn known_sizes(pass: &Pass, inputs: &Inputs, uniforms: &[u32]) -> Result<Vec<u64>> {
    let sources = &pass.shader.lowered.sources;
    let mut sizes = vec![0; sources.len()];
    for &(source, radius) in &pass.searches {
        if let (Source::Prepared(at, _), Some(radius)) = (sources[source], radius)
            && let Resource::Indexes(indexes) = &inputs.resources[at]
        {
            sizes[source] |= indexes.size_for(f32::from_bits(radius.word(uniforms)))?;
        }
    }
    Ok(sizes)
}

/// Makes the stores of known words, except in the rows that are `left`.
fn fill(pass: &Pass, pool: &mut Pool, uniforms: &[u32], left: Option<&[u32]>) -> Result<()> {
    let Some(left) = left else {
        pass.filled.iter().for_each(|&(column, word)| pool.set_all(column, word.word(uniforms)));
        return Ok(());
    };
    pool.bring_home();
    let ends = left.iter().map(|&row| row as usize).chain([pool.len()]);
    for (start, end) in [0]
        .into_iter()
        .chain(left.iter().map(|&row| row as usize + 1))
        .zip(ends)
        .filter(|(start, end)| start < end)
    {
        pass.filled
            .iter()
            .try_for_each(|&(column, word)| pool.fill(column, start..end, word.word(uniforms)))?;
    }
    Ok(())
}

impl<'a> Sweep<'a> {
    fn new(pass: &'a Pass, pool: &'a Pool, uniforms: &'a [u32], data: &'a Array) -> Result<Sweep<'a>> {
        let (header, device) = (Header::of(pass), data.device());
        let in_a_loop = RECORDS_IN_A_LOOP.max(SHARED_RECORDS / pool.len().max(1));
        let room = pass.sites.iter().map(|site| if site.is_in_loop { in_a_loop } else { 1 }).collect();
        let marks = match pass.is_heard_from() {
            true => device.zeros(header.len() + header.lists * pool.len().div_ceil(32))?,
            false => device.array(1)?,
        };
        let (records, counts) = (pass.sites.iter().map(|_| Pool::default()).collect(), vec![0; header.len()]);
        Ok(Sweep {
            pass,
            header,
            pool,
            uniforms,
            data,
            marks,
            room,
            records,
            counts,
            end: pool.len(),
            is_first_run: false,
        })
    }

    fn kernel(&self, slab: &Array, records: &Array, [first_row, first, is_rehearsal]: [usize; 3]) -> Kernel {
        let kernel = self
            .data
            .device()
            .kernel("shell(i);")
            .guarded(self.pass.is_open_ended())
            .write("slab", slab)
            .write("records", records);
        let kernel = kernel
            .atomic("marks", &self.marks)
            .read("data", self.data)
            .size("list_words", self.pool.len().div_ceil(32));
        kernel.size("first_row", first_row).size("first", first).size("is_rehearsal", is_rehearsal)
    }

    /// The choice rests on the pool alone, so that a run repeats whatever ran before it.
    fn pipeline(&mut self, deadline: &Deadline) -> Result<Pipeline, String> {
        let (device, columns) = (self.data.device(), self.pass.shader.columns().iter());
        let dense = (self.pool.len() > ANY_SHAPE_UP_TO)
            .then(|| Vec::from_iter(columns.map(|&column| self.pool.same(column).is_none())));
        let variants = &mut *lock(&self.pass.variants);
        if let Some(variant) =
            variants.iter().find(|variant| variant.device.is(device) && variant.dense == dense)
        {
            return Ok(variant.pipeline.clone());
        }
        let (kernel, source) =
            (self.kernel(self.data, self.data, [0; 3]), shell::source(self.pass, dense.as_deref()));
        let pipeline = deadline.excuse(|| kernel.build(&source))?;
        self.is_first_run = true;
        variants.drain(..variants.len().saturating_sub(MOST_VARIANTS - 1));
        variants.push(Variant { device: device.clone(), dense, pipeline: pipeline.clone() });
        Ok(pipeline)
    }

    /// The words that each site takes for each row.
    fn record_words(&self) -> impl Iterator<Item = usize> {
        let words =
            |(site, room): (&Site, &usize)| if site.is_flags { 0 } else { 1 + room * site.stored().len() };
        self.pass.sites.iter().zip(&self.room).map(words)
    }

    /// The words of the pool that it reads and writes for each row.
    fn touched(&self) -> usize {
        let loads = self.pass.shader.lowered.program.nodes.iter();
        let loads =
            loads.filter(|node| matches!(node.op, Op::Load(column) if self.pool.same(column).is_none()));
        loads.count() + self.pass.written.len() + self.pass.sites.iter().filter(|site| !site.is_flags).count()
    }

    fn run(&mut self, pipeline: &Pipeline, is_rehearsal: bool, deadline: &Deadline) -> Result<()> {
        let (pass, pool, words) = (self.pass, self.pool, self.record_words().sum::<usize>());
        let longest = if pass.is_open_ended() { LONGEST_SLICE } else { usize::MAX }
            .min(RECORD_WORDS.checked_div(words).unwrap_or(usize::MAX).max(1));
        let mut slice = if pass.is_open_ended() { FIRST_SLICE.min(longest) } else { longest };
        let (records, is_watched) =
            (self.data.device().array(words * longest.min(pool.len()))?, words > 0 || pass.is_open_ended());
        for (slab, rows) in pool.slabs() {
            let mut first = 0;
            while first < rows.len() {
                let count = slice.min(rows.len() - first);
                let starts = Vec::from_iter(
                    self.record_words()
                        .scan(0, |start, words| Some(std::mem::replace(start, *start + words * count))),
                );
                let sites = starts
                    .iter()
                    .zip(&self.room)
                    .flat_map(|(&start, &room)| [start as u32, room as u32, 0, 0]);
                let kernel = self
                    .kernel(slab, &records, [rows.start, first, is_rehearsal.into()])
                    .touching(self.touched());
                kernel
                    .table(pool.table(pass.shader.columns()))
                    .table(sites)
                    .table(self.uniforms.iter().copied())
                    .run_as(pipeline, count);
                if std::mem::take(&mut self.is_first_run) {
                    deadline.excuse(|| slab.device().wait());
                }
                (first, slice) = (first + count, slice.saturating_mul(8).min(longest));
                if is_watched {
                    self.collect(&records, &starts, count)?;
                    if self.counts[Header::CAUSE] >= SEARCHED || deadline.check().is_err() {
                        self.end = rows.start + first;
                        return Ok(());
                    }
                }
            }
        }
        if pass.is_heard_from() && !is_watched {
            self.counts = self.marks.read(0..self.header.len());
        }
        Ok(())
    }

    /// Waits for a slice of so many rows, and packs its records.
    fn collect(&mut self, records: &Array, starts: &[usize], rows: usize) -> Result<()> {
        let before = std::mem::replace(&mut self.counts, self.marks.read(0..self.header.len()));
        for (at, (site, &start)) in self.pass.sites.iter().zip(starts).enumerate() {
            let (count, room) = (self.header.recorded(at), self.room[at]);
            let count = self.counts[count].wrapping_sub(before[count]) as usize;
            if count == 0 {
                continue;
            }
            let known = site.words.iter().map(|word| word.map_or(0, |word| word.word(self.uniforms)));
            let mut packed = Pool::on_device(records.device(), &Vec::from_iter(known.chain([0; 2])), count)?;
            let places = match (count, room) == (rows, 1) {
                true => None,
                false => Some(Runs::new(records, start..start + rows)?.find(0..count, rows)?.0),
            };
            let stored = site.stored().into_iter().zip(0..);
            let columns: Vec<(Column, usize)> =
                stored.map(|(word, at)| (Records::word(word), start + rows + at * room * rows)).collect();
            packed.load(records, places.as_ref(), &columns)?;
            match &mut self.records[at] {
                all if all.is_empty() => *all = packed,
                all => all.append(&packed)?,
            }
        }
        Ok(())
    }

    fn wanted(&self, source: usize) -> u64 {
        let at = self.header.wanted(source);
        u64::from(self.counts[at]) | u64::from(self.counts[at + 1]) << 32
    }

    fn list(&self, list: usize) -> Result<Option<List>> {
        let (count, rows) = (self.counts[self.header.marked(list)] as usize, self.pool.len());
        let first = self.header.len() + list * rows.div_ceil(32);
        (count > 0).then(|| List::of_bits(&self.marks, first, rows, Some(count))).transpose()
    }

    fn cause(&self) -> Cause {
        let word = self.counts[Header::CAUSE];
        match (word & (SEARCHED - 1)).checked_sub(1) {
            tag if word & OVERFLOWED != 0 => Cause::Overflow(tag),
            _ if word & SEARCHED != 0 => Cause::Search,
            Some(tag) if word & OVERRAN != 0 => Cause::Loop(tag),
            Some(tag) if self.end == self.pool.len() => Cause::Bailout(tag),
            _ => Cause::Deadline,
        }
    }

    fn finish(mut self) -> Result<Handed> {
        let (mut handed, mut first) = (Handed::default(), 1);
        for (site, pool) in self.pass.sites.iter().zip(std::mem::take(&mut self.records)) {
            let (Op::Report(tag) | Op::Deposit(tag)) = site.op else {
                unreachable!("a site hands something back")
            };
            let records = Records { tag, is_in_loop: site.is_in_loop, words: site.words.len(), pool };
            match site.op {
                _ if site.is_flags => handed.flags.push((
                    tag,
                    (first..first + site.lists()).map(|list| self.list(list)).collect::<Result<_>>()?,
                )),
                _ if records.pool.is_empty() => {}
                Op::Report(_) => handed.reports.push(records),
                _ => handed.deposits.push(records),
            }
            first += site.lists();
        }
        let mut left = self.list(0)?.map_or(Vec::new(), |list| list.read());
        left.extend(self.end as u32..self.pool.len() as u32);
        handed.left = (!left.is_empty()).then(|| (self.cause(), left));
        Ok(handed)
    }
}

impl Pass {
    /// Whether the CPU must wait for it.
    fn is_heard_from(&self) -> bool {
        !self.sites.is_empty() || self.shader.may_give_up || self.is_open_ended()
    }
}
