//! What the readers of all data formats share.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::options::DataOptions;
use super::values::Cells;
use crate::error::{Fault, FaultKind, Result, shortened, unknown_name};
use crate::limits::{Budget, Deadline};

pub(super) const MAX_COLUMNS: usize = 4096;
const MAX_RECORDS: usize = 16_000_000;
/// Records or values between looks at the time and the memory.
pub(super) const CHECK_EVERY: usize = 1024;

/// What reading a file may use.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub budget: &'a Budget,
    pub deadline: &'a Deadline,
    pub threads: usize,
}

pub(super) struct DataFile<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub options: &'a DataOptions,
    pub resources: Resources<'a>,
}

impl DataFile<'_> {
    pub fn fault(&self, line: Option<usize>, cause: impl Into<String>) -> Fault {
        Fault::new(FaultKind::File, cause).at(self.name, line.map(|line| line as u32))
    }

    pub fn too_many(&self, what: &str, limit: usize) -> Fault {
        Fault::new(FaultKind::Limit, format!("{} has too many {what}: the limit is {limit}", self.name))
    }

    pub fn check_count(&self, records: usize) -> Result<()> {
        if records > MAX_RECORDS { Err(self.too_many("records", MAX_RECORDS)) } else { Ok(()) }
    }

    pub fn cells(&self, count: usize) -> Result<Cells> {
        Cells::new(count, self.resources.budget, self.name)
    }

    pub fn check(&self, cells: &mut Cells) -> Result<()> {
        self.resources.deadline.check()?;
        cells.account(self.name)
    }

    pub fn text(&self) -> Result<Cow<'_, str>> {
        const FIX: &str = "save it as UTF-8, or name its encoding, as in { encoding = \"windows-1252\" }";
        let (text, encoding, is_malformed) =
            self.options.encoding.unwrap_or(encoding_rs::UTF_8).decode(self.bytes);
        // Text has no zero so early, but UTF-16 without its mark and a workbook do.
        let zero = || text.bytes().take(8).position(|byte| byte == 0);
        let flaw = if is_malformed { text.find(char::REPLACEMENT_CHARACTER) } else { zero() };
        if let Some(at) = flaw {
            let cause = format!("this line is not {} text; {FIX}", encoding.name());
            return Err(self.fault(Some(line_at(&text, at)), cause));
        } else if text.trim_start().is_empty() {
            return Err(self.fault(Some(1), "the file is empty"));
        }
        Ok(text)
    }

    /// The places among `names` of the columns that the script keeps. All that it names must be there.
    pub fn kept_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let places: FxHashMap<_, _> = names.iter().zip(0..).collect();
        let DataOptions { columns, types, .. } = self.options;
        if let Some(name) =
            columns.iter().flatten().chain(types.keys()).find(|name| !places.contains_key(name))
        {
            return Err(
                Fault::script(unknown_name("column", name, names)).noting(format!("in {}", self.name))
            );
        }
        let mut kept: Vec<usize> = match columns {
            Some(columns) => columns.iter().map(|name| places[name]).collect(),
            None => (0..names.len()).collect(),
        };
        kept.sort_unstable();
        kept.dedup();
        Ok(kept)
    }
}

/// The line, from 1, that holds a byte. Lines end in LF, CRLF or CR.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + line_ends(text).take_while(|&end| end < offset).count()
}

/// The last byte of each line's end.
pub(super) fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
}

/// A file's own words, for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", shortened(text, 40).replace(char::is_control, " "))
}

/// Tells apart names that repeat: the second `x` becomes `x_2`, unless that is another's.
pub(super) fn distinct(names: &[String]) -> Vec<String> {
    let mut taken: FxHashSet<String> = names.iter().cloned().collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    let mut distinct = Vec::new();
    for name in names {
        let count = counts.entry(name).or_default();
        distinct.push(loop {
            *count += 1;
            if *count == 1 {
                break name.clone();
            }
            let numbered = format!("{name}_{count}");
            if taken.insert(numbered.clone()) {
                break numbered;
            }
        });
    }
    distinct
}
