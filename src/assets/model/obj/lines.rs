//! The lines and words of an OBJ or MTL file.

use std::str::SplitWhitespace;

/// Stands for a line break after a backslash: it is white space, and can still be counted.
const CONTINUED: &str = "\x0b";

/// The text, with one statement on each line.
pub(super) fn statements(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", CONTINUED)
}

/// Each of [`statements`], after the number of the line on which it starts.
pub(super) fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.lines().scan(1, |next, line| {
        let number = *next;
        *next += 1 + line.matches(CONTINUED).count();
        Some((number, line))
    })
}

pub(super) fn words(line: &str) -> SplitWhitespace<'_> {
    line.split('#').next().unwrap_or_default().split_whitespace()
}

/// The first word, and all that follows it. Names may have spaces and `#` in them.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

/// A name without the comment after it.
pub(super) fn uncommented(name: &str) -> &str {
    name.split(" # ").next().unwrap_or_default().trim_end()
}
