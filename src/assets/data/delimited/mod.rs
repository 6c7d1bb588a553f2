//! CSV and TSV, as people and spreadsheets save them.
//!
//! - `rows` cuts the text into cells, and `layout` finds the separator and the header.
//! - `spelling` says what a cell could be, and `column` decides from all the cells of a column.
//!
//! The first rows suggest how to read each column. The file is read so, and again if the rest disagree.

mod column;
mod layout;
mod rows;
mod spelling;

use std::ops::Range;

use self::column::{Column, Marks, Reading, Remark, Survey};
use self::layout::Layout;
use self::rows::{Rows, as_text, with_plain_breaks, without_padding};
use self::spelling::{plain, spelling, trimmed};
use super::file::{CHECK_EVERY, DataFile, line_at, line_ends, quoted};
use super::options::{Decimal, Header};
use super::values::{Cell, Cells, Contents, Records};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::MIB;

const MAX_LINE_BYTES: usize = MIB;
/// The least that is worth a thread.
const SECTION_BYTES: usize = MIB / 4;
/// What is read to guess how to read the rest.
const TRIAL_BYTES: usize = MIB / 16;

pub(super) fn read(file: &DataFile, warnings: &mut Vec<Fault>) -> Result<Contents> {
    let text = file.text()?;
    let separator = layout::separator(file, &text);
    let text = without_padding(&text, separator);
    check_lines(file, &text)?;
    let layout = Layout::find(file, &text, separator, warnings)?;
    let table = Table { file, text: &text, kept: file.kept_columns(&layout.names)?, layout };

    let mut readings = vec![Reading::Text; table.kept.len()];
    let trial = table.layout.body..table.line_after(table.layout.body + TRIAL_BYTES);
    if let Ok(trial) = table.read_section(trial, &readings) {
        readings = table.readings(&trial.surveys);
    }
    let mut sections = table.read_all(&readings)?;
    let mut surveys = vec![Survey::default(); table.kept.len()];
    for section in &sections {
        surveys.iter_mut().zip(&section.surveys).for_each(|(survey, later)| survey.append(later));
    }
    let (columns, marks) = table.columns(&surveys);
    let placed = |Remark { offset, message }| table.fault(offset, message);
    if let Some(error) =
        columns.iter().filter_map(|column| column.error(marks)).min_by_key(|error| error.offset)
    {
        return Err(placed(error));
    }
    warnings.extend(columns.iter().filter_map(Column::warning).take(10).map(placed));
    warnings
        .extend(sections.iter().rev().find_map(|section| section.last).and_then(|last| table.total(last)));
    if table.readings(&surveys) != readings {
        sections.clear();
        sections = table.read_all(&table.readings(&surveys))?;
    }

    let count = sections.iter().map(|section| section.records).sum();
    file.check_count(count)?;
    Ok(Contents::Records(Records {
        names: columns.iter().map(|column| column.name.to_owned()).collect(),
        are_lists: file.options.header == Some(Header::Absent),
        is_used: surveys.iter().map(|survey| !survey.is_empty()).collect(),
        count,
        parts: sections.into_iter().map(|section| section.cells).collect(),
    }))
}

fn check_lines(file: &DataFile, text: &str) -> Result<()> {
    let mut start = 0;
    while let Some(most) = text.as_bytes().get(start..=start + MAX_LINE_BYTES) {
        let Some(end) = memchr::memrchr2(b'\n', b'\r', most) else {
            let fault = Fault::new(FaultKind::Limit, "this line is longer than the limit of 1 MiB");
            return Err(fault.at(file.name, Some(line_at(text, start) as u32)));
        };
        start += end + 1;
    }
    Ok(())
}

struct Table<'a> {
    file: &'a DataFile<'a>,
    text: &'a str,
    layout: Layout,
    /// The places of the columns that are read.
    kept: Vec<usize>,
}

/// Some of a table's rows, read.
struct Section {
    cells: Cells,
    surveys: Vec<Survey>,
    records: usize,
    /// Where the last of them begins.
    last: Option<usize>,
}

impl Table<'_> {
    fn fault(&self, offset: usize, cause: impl Into<String>) -> Fault {
        self.file.fault(Some(line_at(self.text, offset)), cause)
    }

    fn line_after(&self, offset: usize) -> usize {
        let rest = self.text.as_bytes().get(offset..).unwrap_or_default();
        memchr::memchr2(b'\n', b'\r', rest).map_or(self.text.len(), |end| offset + end + 1)
    }

    fn columns<'s>(&'s self, surveys: &'s [Survey]) -> (Vec<Column<'s>>, Marks) {
        let column = |(&place, survey): (&usize, _)| {
            let name = &self.layout.names[place];
            Column { name, declared: self.file.options.types.get(name).copied(), survey }
        };
        let columns: Vec<_> = self.kept.iter().zip(surveys).map(column).collect();
        let shown =
            [Decimal::Point, Decimal::Comma].map(|mark| columns.iter().any(|column| column.shows(mark)));
        let has_semicolons = self.layout.separator == b';';
        (columns, Marks { declared: self.file.options.decimal, shown, has_semicolons })
    }

    fn readings(&self, surveys: &[Survey]) -> Vec<Reading> {
        let (columns, marks) = self.columns(surveys);
        columns.iter().map(|column| column.reading(marks)).collect()
    }

    /// Reads a section on each thread. One that was cut within quotes leaves a quote open, and so fails.
    fn read_all(&self, readings: &[Reading]) -> Result<Vec<Section>> {
        let whole = self.layout.body..self.text.len();
        let count = (whole.len() / SECTION_BYTES).clamp(1, self.file.resources.threads.clamp(1, 16));
        let cut = |at: usize| match at {
            0 => whole.start,
            _ if at == count => whole.end,
            _ => self.line_after(whole.start + whole.len() / count * at),
        };
        let read = |at| self.read_section(cut(at)..cut(at + 1), readings).ok();
        let sections = (count > 1).then(|| {
            std::thread::scope(|scope| {
                let start = |at| std::thread::Builder::new().spawn_scoped(scope, move || read(at));
                let others: Vec<_> = (1..count).map(start).collect();
                let others = others.into_iter().map(|other| other.ok()?.join().ok()?);
                [read(0)].into_iter().chain(others).collect::<Option<Vec<_>>>()
            })
        });
        sections.flatten().map_or_else(|| Ok(vec![self.read_section(whole.clone(), readings)?]), Ok)
    }

    fn read_section(&self, range: Range<usize>, readings: &[Reading]) -> Result<Section> {
        let Table { file, layout, kept, .. } = self;
        let text = &self.text[range.clone()];
        let most_rows = line_ends(text).count().min(text.len() / layout.fewest_cells.max(2)) + 1;
        let mut cells = file.cells(most_rows * kept.len())?;
        let (mut surveys, mut records, mut last) = (vec![Survey::default(); kept.len()], 0_usize, None);
        let mut rows = Rows::new(text, layout.separator);
        for turn in 0_usize.. {
            if turn.is_multiple_of(CHECK_EVERY) {
                file.check(&mut cells)?;
                file.check_count(records)?;
            }
            if !rows.advance() {
                break;
            }
            let offset = range.start + rows.start;
            if !self.is_record(&rows, offset)? {
                continue;
            }
            for ((&place, &reading), survey) in kept.iter().zip(readings).zip(&mut surveys) {
                let cell = rows.cells.get(place).unwrap_or_default();
                if let Reading::Numbers { decimal, .. } = reading
                    && let Some(numeral) = plain(cell)
                {
                    survey.note_numeral(numeral, offset, cell);
                    cells.push(Cell::Number(numeral.value(decimal)));
                } else {
                    read_cell(trimmed(as_text(cell)), reading, offset, survey, &mut cells);
                }
            }
            (records, last) = (records + 1, Some(offset));
        }
        file.check(&mut cells)?;
        Ok(Section { cells, surveys, records, last })
    }

    /// Whether the present row is a record, rather than empty or a comment. It is an error if it is damaged.
    #[inline]
    fn is_record(&self, rows: &Rows, offset: usize) -> Result<bool> {
        let (Layout { names, fewest_cells, .. }, cells) = (&self.layout, &rows.cells);
        if let Some(cause) = rows.open_quote() {
            return Err(self.fault(offset, cause));
        }
        let is_blank = |text| trimmed(as_text(text)).is_empty();
        if !cells.as_slice().first().is_some_and(u8::is_ascii_graphic) && is_blank(cells.as_slice()) {
            return Ok(false);
        } else if cells.len() == names.len() {
            return Ok(true);
        } else if cells.len() < *fewest_cells && cells[0].starts_with(b"# ") {
            return Ok(false);
        }
        let (row, fix) = if cells.len() < *fewest_cells {
            (&cells[0], "an empty cell needs its separator too")
        } else if let Some(extra) = cells.iter().skip(names.len()).find(|cell| !is_blank(cell)) {
            (extra, "put quotes around a cell that holds the separator")
        } else {
            return Ok(true);
        };
        let (count, wanted, cell) = (cells.len(), names.len(), quoted(trimmed(as_text(row))));
        let plural = if count == 1 { "" } else { "s" };
        let cause =
            format!("the row with {cell} has {count} cell{plural}, but the table has {wanted} columns");
        Err(self.fault(offset, format!("{cause}; {fix}")))
    }

    /// A warning, if the row at `offset` sums up the others.
    fn total(&self, offset: usize) -> Option<Fault> {
        let mut rows = Rows::new(&self.text[offset..], self.layout.separator);
        rows.advance();
        let label = rows.cells.iter().map(|cell| trimmed(as_text(cell))).find(|cell| !cell.is_empty())?;
        let is = |word: &str| label.trim_end_matches(':').eq_ignore_ascii_case(word);
        let cause = format!("the row {} is read as a record; remove it if it sums the others", quoted(label));
        ["total", "totals", "grand total"].into_iter().any(is).then(|| self.fault(offset, cause))
    }
}

#[inline(never)]
fn read_cell(text: &str, reading: Reading, offset: usize, survey: &mut Survey, cells: &mut Cells) {
    let spelling = spelling(text);
    survey.note(spelling, offset, text);
    match reading.cell(spelling, text) {
        Cell::Text(text) if text.contains('\r') => cells.push(Cell::Text(&with_plain_breaks(text))),
        cell => cells.push(cell),
    }
}
