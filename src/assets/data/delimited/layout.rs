//! Finds a table's separator and header, from its first rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::rows::{Rows, as_text, with_plain_breaks, without_padding};
use super::spelling::{Numeral, Spelling, spelling, trimmed};
use crate::assets::data::file::{DataFile, MAX_COLUMNS, distinct, line_at, line_ends, quoted};
use crate::assets::data::options::Header;
use crate::error::{Fault, Result};
use crate::limits::MIB;

const SAMPLE_ROWS: usize = 500;
const SAMPLE_BYTES: usize = 2 * MIB;

/// What one of the first rows is like.
struct Outline {
    start: usize,
    /// Those that are not empty. Quotes may join several.
    lines: usize,
    cells: usize,
    /// Those that its cells hold.
    quotes: usize,
    /// Up to its last cell that is not empty.
    extent: usize,
    filled: usize,
    /// Cells that are words, and cells that are numbers.
    words: usize,
    numbers: usize,
    is_comment: bool,
    follows_gap: bool,
}

impl Outline {
    fn could_name_columns(&self) -> bool {
        self.words == self.filled
    }
}

fn outlines(text: &str, separator: u8) -> Vec<Outline> {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let (mut rows, mut outlines) = (Rows::new(sample, separator), Vec::<Outline>::new());
    while outlines.len() < SAMPLE_ROWS && rows.advance() {
        let written = &sample[rows.start..rows.end];
        let mut row = Outline {
            start: rows.start,
            lines: written.split(['\r', '\n']).filter(|line| !line.is_empty()).count(),
            cells: rows.cells.len(),
            quotes: memchr::memchr_iter(b'"', rows.cells.as_slice()).count(),
            extent: 0,
            filled: 0,
            words: 0,
            numbers: 0,
            is_comment: matches!(sample.as_bytes()[rows.start..], [b'#', b' ' | b'#' | b'\r' | b'\n', ..]),
            follows_gap: false,
        };
        for (at, cell) in rows.cells.iter().enumerate() {
            let spelling = spelling(trimmed(as_text(cell)));
            if spelling != Spelling::Empty {
                (row.extent, row.filled) = (at + 1, row.filled + 1);
                row.words += usize::from(spelling == Spelling::Word);
                row.numbers += usize::from(matches!(spelling, Spelling::Number(_)));
            }
        }
        if row.filled > 0 {
            let since = outlines.last().map_or(row.start, |last| last.start);
            row.follows_gap = line_ends(&sample[since..row.start]).count() > 1;
            outlines.push(row);
        }
    }
    outlines
}

/// How often the commonest value comes, and that value. The larger wins a tie.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::<usize, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().map(|(value, count)| (count, value)).max().unwrap_or_default()
}

/// The one that cuts the most lines into rows that are alike, and then the one that leaves the fewest quotes in
/// cells. A comma loses a tie, since cells often hold commas.
pub(super) fn separator(file: &DataFile, text: &str) -> u8 {
    if let Some(separator) = file.options.separator.or(announced_separator(text)) {
        return separator;
    }
    // Each is tried on the same lines.
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let sample = &sample[..line_ends(sample).nth(SAMPLE_ROWS - 1).unwrap_or(sample.len())];
    let score = |separator| {
        let rows = outlines(&without_padding(sample, separator), separator);
        let is_first_cut = rows.first().is_some_and(|row| row.cells > 1);
        let cut = rows.iter().filter(|row| row.cells > 1);
        let (alike, _) = commonest(cut.flat_map(|row| std::iter::repeat_n(row.cells, row.lines)));
        let quotes: usize = rows.iter().map(|row| row.quotes).sum();
        (if alike > 1 || is_first_cut { alike } else { 0 }, Reverse(quotes))
    };
    let scores = [b',', b'|', b';', b'\t'].map(|separator| (separator, score(separator)));
    let is_named_for_tabs = [".tsv", ".tab"].iter().any(|end| file.name.to_ascii_lowercase().ends_with(end));
    let has_promised_tabs = is_named_for_tabs && matches!(scores[3], (_, (1.., _)));
    let is_one_column_of_numbers = || {
        let lines = outlines(text, b'\t');
        outlines(text, b',').first().is_some_and(|first| first.cells == 1)
            && lines.iter().skip(1).all(|line| line.numbers > 0)
    };
    match scores.into_iter().max_by_key(|&(_, score)| score) {
        Some((best, (1.., _))) if !has_promised_tabs && !is_one_column_of_numbers() => best,
        _ => b'\t',
    }
}

/// Excel's first line `sep=;`.
fn announced_separator(text: &str) -> Option<u8> {
    let [mark, b'\r' | b'\n', ..] = *text.strip_prefix("sep=")?.as_bytes() else { return None };
    (!b"\"\r\n".contains(&mark)).then_some(mark)
}

/// Passes over titles, notes and comments to the header. Also gives the start of any row among those that
/// could have been the header.
fn header_among(rows: &[Outline]) -> (usize, Option<usize>) {
    let plain = || rows.iter().filter(|row| !row.is_comment);
    let (_, cells) = commonest(plain().map(|row| row.cells));
    let (_, usual) = commonest(plain().map(|row| row.extent).filter(|&extent| extent > 1 || cells == 1));
    let is_wide = |row: &Outline| row.extent >= usual || (row.cells >= usual && row.filled * 2 > usual);
    let Some(mut first) = rows.iter().position(is_wide) else { return (0, None) };

    // A header with too few names is damage to report, and no title.
    if let [.., above] = &rows[..first]
        && (above.filled > 1 && above.could_name_columns() && !above.is_comment)
        && (rows[first].numbers > 0 && !rows[first].follows_gap)
    {
        return (first - 1, None);
    }
    // A comment is the header only if the records come next.
    while let [row, next, ..] = &rows[first..]
        && (row.is_comment && (next.is_comment || next.numbers == 0))
    {
        first += 1;
    }
    first += rows[first..].iter().position(is_wide).unwrap_or(0);
    // Wide titles, and names of groups of columns, give way to the last row of names above the numbers.
    let count = rows[first..].iter().skip(1).position(|row| row.numbers > 0).map_or(0, |at| at + 1);
    let [above @ .., names] = &rows[first..first + count] else { return (first, None) };
    let is_thinner = |row: &Outline| row.filled + 1 < names.filled || row.extent < names.extent;
    match above.iter().find(|row| !is_thinner(row)) {
        _ if !names.could_name_columns() || names.extent < usual => (first, None),
        None => (first + above.len(), None),
        Some(rival) if names.follows_gap && !above.iter().skip(1).any(|row| row.follows_gap) => {
            (first + above.len(), Some(rival.start))
        }
        Some(_) => (first, None),
    }
}

pub(super) struct Layout {
    pub separator: u8,
    pub names: Vec<String>,
    /// A row may leave out the columns after this many, which have no names.
    pub fewest_cells: usize,
    /// Where the records begin.
    pub body: usize,
}

impl Layout {
    pub fn find(file: &DataFile, text: &str, separator: u8, warnings: &mut Vec<Fault>) -> Result<Layout> {
        let start = match file.options.header {
            Some(Header::Line(line)) => {
                let mut starts = std::iter::once(0).chain(line_ends(text).map(|end| end + 1));
                starts.nth(line - 1).unwrap_or(text.len())
            }
            _ => {
                let skipped = announced_separator(text).map_or(0, |_| "sep=;".len());
                let rows = outlines(&text[skipped..], separator);
                let (first, rival) = match file.options.header {
                    Some(_) => (rows.iter().take_while(|row| row.is_comment).count(), None),
                    None => header_among(&rows),
                };
                let start = rows.get(first).map_or(text.len(), |row| skipped + row.start);
                warnings.extend(rival.map(|rival| {
                    let [rival, line] = [skipped + rival, start].map(|offset| line_at(text, offset));
                    let fix = format!("give fx.data {{ header = {line} }} or {{ header = {rival} }}");
                    file.fault(
                        Some(line),
                        format!("this is read as the header, but line {rival} could be; {fix}"),
                    )
                }));
                start
            }
        };
        let mut rows = Rows::new(&text[start..], separator);
        if !rows.advance() {
            return Err(file.fault(None, "the file ends before its header"));
        }
        let line = Some(line_at(text, start + rows.start));
        if let Some(cause) = rows.open_quote() {
            return Err(file.fault(line, cause));
        }
        let mut written: Vec<&str> = rows.cells.iter().map(|cell| trimmed(as_text(cell))).collect();
        written[0] = written[0].strip_prefix("# ").unwrap_or(written[0]);
        let mut fewest_cells = written.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if fewest_cells > MAX_COLUMNS {
            return Err(file.too_many("columns", MAX_COLUMNS));
        }
        written.truncate(MAX_COLUMNS);
        match file.options.header {
            Some(Header::Absent) => (fewest_cells, written) = (written.len(), vec![""; written.len()]),
            Some(Header::Line(_)) => {}
            None => warnings.extend(check_names(file, line, &written)?),
        }

        let name = |(written, place): (&&str, usize)| match *written {
            "" => format!("column_{place}"),
            written => with_plain_breaks(written),
        };
        let given: Vec<String> = written.iter().zip(1..).map(name).collect();
        let names = distinct(&given);
        let is_kept =
            |name: &String| file.options.columns.is_none() && !file.options.types.contains_key(name);
        if let Some((given, name)) =
            given.iter().zip(&names).find(|(given, name)| given != name && is_kept(name))
        {
            let (given, name) = (quoted(given), quoted(name));
            warnings
                .push(file.fault(line, format!("two columns are named {given}, so the second is {name}")));
        }
        let body = match file.options.header {
            Some(Header::Absent) => start,
            _ if rows.advance() => start + rows.start,
            _ => text.len(),
        };
        Ok(Layout { separator, names, fewest_cells, body })
    }
}

/// Numbers other than years suggest a file with no header. Some are a warning, and all an error.
fn check_names(file: &DataFile, line: Option<usize>, names: &[&str]) -> Result<Option<Fault>> {
    let is_number = |name: &&&str| matches!(spelling(name), Spelling::Number(_));
    let is_year = |name| matches!(spelling(name), Spelling::Number(Numeral::Whole(1000.0..3000.0)));
    let Some(number) = names.iter().filter(is_number).find(|name| !is_year(name)) else { return Ok(None) };
    let fault = file.fault(
        line,
        format!(
            "{} is a number where a column's name should be; give fx.data {{ header = false }} if the file has \
             no names, or the line that has them, as in {{ header = {} }}",
            quoted(number),
            line.unwrap_or(1)
        ),
    );
    if names.iter().all(|name| name.is_empty() || is_number(&name)) { Err(fault) } else { Ok(Some(fault)) }
}
