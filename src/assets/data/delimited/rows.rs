//! Text as rows of cells.

use std::borrow::Cow;
use std::io::{Chain, Read, Take};

use csv::ByteRecord;

use crate::limits::MIB;

/// Quotes can join any number of lines, and each cell of a row takes eight bytes while it is read.
const MAX_ROW_BYTES: usize = 4 * MIB;

/// Goes through the rows of a text. Empty lines are none.
pub(super) struct Rows<'a> {
    text: &'a [u8],
    reader: csv::Reader<Take<Chain<&'a [u8], &'a [u8]>>>,
    has_quotes: bool,
    pub cells: ByteRecord,
    /// Where the present row begins and ends.
    pub start: usize,
    pub end: usize,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let text = text.as_bytes();
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(1 << 16);
        // With this end, a quote that is never closed always takes in a line break.
        let reader = builder.from_reader(text.chain(&b"\n"[..]).take(0));
        let has_quotes = memchr::memchr(b'"', text).is_some();
        Rows { text, reader, has_quotes, cells: ByteRecord::new(), start: 0, end: 0 }
    }

    /// Moves to the next row, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let breaks = self.text[self.end..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        self.reader.get_mut().set_limit((breaks + MAX_ROW_BYTES + 1) as u64);
        // Bytes in memory, in rows of any length, give no error.
        let has_row = self.reader.read_byte_record(&mut self.cells).unwrap_or(false);
        (self.start, self.end) =
            (self.end + breaks, (self.reader.position().byte() as usize).min(self.text.len()));
        has_row || self.is_too_long()
    }

    #[inline]
    fn is_too_long(&self) -> bool {
        self.end > self.start + MAX_ROW_BYTES
    }

    /// What is wrong, if a stray quote has made one cell of several lines, which the reader takes in silence.
    #[inline]
    pub fn open_quote(&self) -> Option<&'static str> {
        if self.is_too_long() {
            Some("a quote that opens in this row is not closed within 4 MiB, the limit for a row")
        } else if self.has_quotes && has_break(self.cells.as_slice()) && !self.are_breaks_quoted() {
            Some("a quote that opens in this row is not closed; within quotes, write one as \"\"")
        } else {
            None
        }
    }

    fn are_breaks_quoted(&self) -> bool {
        let mut rest = as_text(&self.text[self.start..self.end]);
        self.cells.iter().filter(|cell| has_break(cell)).all(|cell| {
            // Spaces after the closing quote join the cell.
            let opened = format!("\"{}", as_text(cell).trim_end_matches(' ').replace('"', "\"\""));
            let after = rest
                .split_once(&opened)
                .and_then(|(_, after)| after.trim_start_matches(' ').strip_prefix('"'));
            after.inspect(|after| rest = after).is_some()
        })
    }
}

fn has_break(text: &[u8]) -> bool {
    memchr::memchr2(b'\n', b'\r', text).is_some()
}

/// A cell is cut from text at ASCII marks, so it is text too.
pub(super) fn as_text(cell: &[u8]) -> &str {
    str::from_utf8(cell).unwrap_or_default()
}

/// With every line ending as `\n`.
pub(super) fn with_plain_breaks(cell: &str) -> String {
    cell.replace("\r\n", "\n").replace('\r', "\n")
}

/// Takes out the spaces before a cell's opening quote, as in `1, "a, b"`, since the reader would take
/// that quote for part of the cell.
pub(super) fn without_padding(text: &str, separator: u8) -> Cow<'_, str> {
    if separator == b' ' || memchr::memmem::find(text.as_bytes(), b" \"").is_none() {
        return text.into();
    }
    let (mut kept, mut from) = (String::with_capacity(text.len()), 0);
    let (mut is_inside, mut closed_at) = (false, None);
    for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
        let before = text[..quote].trim_end_matches(' ');
        let opens = before.bytes().next_back().is_none_or(|byte| [separator, b'\n', b'\r'].contains(&byte));
        if is_inside {
            (is_inside, closed_at) = (false, Some(quote + 1));
        } else if opens || closed_at == Some(quote) {
            kept.push_str(&before[from..]);
            (is_inside, from) = (true, quote);
        }
    }
    (kept + &text[from..]).into()
}
