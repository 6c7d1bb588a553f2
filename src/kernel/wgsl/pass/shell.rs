//! The shader around a program: it loads a row, runs the program, and keeps what that stores and hands back.
//!
//! Its table has the pool's columns, then each site's place among the records, then the program's uniforms.
//! `marks` starts with a [`Header`], and then has a bit for each row in each of some lists. A row's records go to places of
//! its own, so their order does not depend on the device.
//!
//! If the program has no loop, items past the last row run it too, and keep nothing. Inside a branch, some drivers read
//! uniforms lane by lane.

use std::fmt::Write;

use super::{Pass, Site};
use crate::device::WIDE_ARITHMETIC;
use crate::kernel::Op;
use crate::kernel::wgsl::MAX_TURNS;

/// The bits of a cause that say why a particle gave up, if it was not a bailout. The rest is one more than the tag.
pub(super) const OVERRAN: u32 = 1 << 31;
pub(super) const OVERFLOWED: u32 = 1 << 30;
pub(super) const SEARCHED: u32 = 1 << 29;

/// The places of the first words of `marks`.
pub(super) struct Header {
    /// The first list is of the rows that gave up. Each site of flags has one, and one more for each of its words.
    pub lists: usize,
    sites: usize,
    sources: usize,
}

impl Header {
    pub const CAUSE: usize = 0;

    pub fn of(pass: &Pass) -> Header {
        let lists = 1 + pass.sites.iter().map(Site::lists).sum::<usize>();
        Header { lists, sites: pass.sites.len(), sources: pass.shader.lowered.sources.len() }
    }

    pub fn marked(&self, list: usize) -> usize {
        1 + list
    }

    pub fn recorded(&self, site: usize) -> usize {
        self.marked(self.lists) + site
    }

    /// Two words, with a bit for each size of cell that searches of that source have wanted.
    pub fn wanted(&self, source: usize) -> usize {
        self.recorded(self.sites) + 2 * source
    }

    pub fn len(&self) -> usize {
        self.wanted(self.sources)
    }
}

impl Site {
    pub(super) fn lists(&self) -> usize {
        if self.is_flags { 1 + self.words.len() } else { 0 }
    }

    /// The words that each of its records takes: those that vary and then, for a report, its row and its turn among
    /// that row's reports.
    pub(super) fn stored(&self) -> Vec<usize> {
        let extra = if let Op::Report(_) = self.op { 2 } else { 0 };
        let is_stored = |&at: &usize| !self.is_flags && self.words.get(at).is_none_or(Option::is_none);
        (0..self.words.len() + extra).filter(is_stored).collect()
    }
}

const COMMON: &str = "
var<private> item: u32;
var<private> handed: u32;
fn data_word(at: u32) -> u32 { return data[at]; }
fn data_number(at: u32) -> f32 { return bitcast<f32>(data[at]); }
fn data_vector(at: u32) -> vec3f { return vec3f(data_number(at), data_number(at + 1u), data_number(at + 2u)); }
fn own_row() -> u32 { return given.first_row + given.first + item; }
fn any_column(column: u32, row: u32) -> u32 {
    let entry = given.table[column];
    if entry.x == NONE { return entry.y; }
    return slab[entry.x + row];
}
fn mark(list: u32) {
    atomicAdd(&marks[1u + list], 1u);
    atomicOr(&marks[HEADER + list * given.list_words + own_row() / 32u], 1u << (own_row() % 32u));
}
// One call serves all the lists, since some drivers pay for an atomic even where it is passed over.
fn mark_each(flags: u32, first_list: u32) {
    for (var left = flags; left != 0u; left &= left - 1u) { mark(first_list + countTrailingZeros(left)); }
}
// For the loops of searches.
fn take_turn() -> bool {
    turns++;
    if turns > MAX_TURNS && gave_up == 0u { gave_up = SEARCHED; overran = true; }
    return turns <= MAX_TURNS;
}
fn want_cells(source: u32, size: u32) { atomicOr(&marks[WANTED + 2u * source + size / 32u], 1u << (size % 32u)); }
// A question and its answer.
alias Words = array<u32, 9>;
fn vector_in(words: Words, at: u32) -> vec3f { return bitcast<vec3f>(vec3u(words[at], words[at + 1u], words[at + 2u])); }
fn is_finite(v: vec3f) -> bool { return all((bitcast<vec3u>(v) & vec3u(0x7f800000u)) != vec3u(0x7f800000u)); }
";

/// It defines `shell`, for pools in which just those of its columns are `dense`, or else for any.
pub(super) fn source(pass: &Pass, dense: Option<&[bool]>) -> String {
    let (shader, header) = (&pass.shader, Header::of(pass));
    let first_uniform = shader.columns().len() + pass.sites.len();
    let mut text = format!(
        "{}{COMMON}const HEADER = {}u;\nconst WANTED = {}u;\nconst MAX_TURNS = {MAX_TURNS}u;\nconst SEARCHED = {SEARCHED}u;
fn uniform_word(at: u32) -> u32 {{ return given.table[{first_uniform}u + at / 4u][at % 4u]; }}\n",
        shader.source,
        header.len(),
        header.wanted(0),
    );
    let nodes = &shader.lowered.program.nodes;
    let has_queries = nodes.iter().any(|node| matches!(node.op, Op::Query(..) | Op::NextNeighbour(_)));
    if has_queries {
        text.extend([include_str!("particles.wgsl"), include_str!("assets.wgsl")]);
    }
    if has_queries || nodes.iter().any(|node| node.ty.is_double()) {
        text.push_str(WIDE_ARITHMETIC);
    }

    let (mut loads, mut stores, mut counts, mut list) = (String::new(), String::new(), String::new(), 1);
    for (at, column) in shader.columns().iter().enumerate() {
        let own = format!("slab[given.table[{at}].x + row]");
        let _ = match dense.map(|dense| dense[at]) {
            _ if !nodes.iter().any(|node| node.op == Op::Load(*column)) => Ok(()),
            None => writeln!(loads, "slots[{at}] = any_column({at}u, row);"),
            Some(true) => writeln!(loads, "slots[{at}] = {own};"),
            Some(false) => writeln!(loads, "slots[{at}] = given.table[{at}].y;"),
        };
        if pass.written.contains(column) {
            let _ = writeln!(loads, "let place{at} = given.table[{at}].x + row;");
            let _ = writeln!(stores, "slab[place{at}] = slots[{at}];");
        }
    }
    for (at, site) in pass.sites.iter().enumerate() {
        let place = format!("given.table[{}]", shader.columns().len() + at);
        let body = if site.is_flags { keep_flags(site, at) } else { keep_record(site, at, &place) };
        let words = site.words.len();
        let _ = writeln!(
            text,
            "var<private> made{at}: u32;\nfn hand_back{at}(words: array<u32, {words}>) {{\n{body}}}"
        );
        if site.is_flags {
            let _ = writeln!(stores, "mark_each(made{at}, {list}u);");
        } else {
            let _ = writeln!(counts, "records[{place}.x + i] = select(0u, made{at}, cause == 0u);");
            let _ = writeln!(
                stores,
                "if made{at} != 0u {{ atomicAdd(&marks[{}], made{at}); }}",
                header.recorded(at)
            );
        }
        list += site.lists();
    }
    let may_give_up = shader.may_give_up || pass.is_open_ended();
    let _ = write!(
        text,
        "fn shell(i: u32) {{
item = i;
let row = given.first + min(i, max(given.count, 1u) - 1u);
var slots: array<u32, SLOTS>;
{loads}let cause = run(&slots);
if i >= given.count {{ return; }}
{counts}if {may_give_up} && cause != 0u {{
    atomicMax(&marks[{}], cause | select(0u, {OVERRAN}u, overran));
    mark(0u);
    return;
}}
if {} && given.is_rehearsal != 0u {{ return; }}
{stores}}}",
        Header::CAUSE,
        !pass.searches.is_empty(),
    );
    text
}

fn keep_flags(site: &Site, at: usize) -> String {
    let bits = (0..site.words.len()).map(|word| format!(" | (u32(words[{word}] != 0u) << {}u)", word + 1));
    format!("made{at} = 1u{};\n", bits.collect::<String>())
}

/// `place` has where the site's counts start, and the records that a row has room for. Those follow, word by word.
fn keep_record(site: &Site, at: usize, place: &str) -> String {
    let (Op::Report(tag) | Op::Deposit(tag)) = site.op else { unreachable!("a site hands something back") };
    let cause = OVERFLOWED | if site.op == Op::Report(tag) { tag + 1 } else { 0 };
    let mut body = format!(
        "if item >= given.count {{ return; }}
if made{at} == {place}.y {{ gave_up = select(gave_up, {cause}u, gave_up == 0u); return; }}
let start = {place}.x + (1u + made{at}) * given.count + item;\n"
    );
    for (stored, word) in site.stored().into_iter().enumerate() {
        let value = match word.checked_sub(site.words.len()) {
            None => format!("words[{word}]"),
            Some(0) => "own_row()".to_owned(),
            Some(_) => "handed".to_owned(),
        };
        let _ = writeln!(body, "records[start + {stored}u * {place}.y * given.count] = {value};");
    }
    body + &format!("made{at}++;\nhanded++;\n")
}
