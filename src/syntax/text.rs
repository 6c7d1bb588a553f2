//! The text of a Lua file, and changes to it that leave the rest of its bytes alone.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// With every line ending as `\n`. A byte order mark may say that it is UTF-16.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let mut text = UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    // DOS tools end a file with this mark.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    if text.starts_with("#!") {
        text.replace_range(..2, "--");
    }
    text
}

/// Each end of its range is just before an ASCII character of the text, as both ends of any token are.
pub(crate) struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// `bytes` with edits of their [`text_of`], which do not overlap.
///
/// Decoding may replace what is not ASCII, but never adds or drops what is. So places are found by counting that.
pub(crate) fn edited(bytes: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let encode = |text: &str| -> Vec<u8> {
        match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let (width, is_big_endian) = (encode(" ").len(), encoding == UTF_16BE);
    let code = |unit: &[u8]| match *unit {
        [high, low] if is_big_endian => u16::from_be_bytes([high, low]),
        [low, high] => u16::from_le_bytes([low, high]),
        _ => unit[0].into(),
    };
    let units: Vec<_> = bytes.chunks_exact(width).map(code).collect();
    let (cr, lf) = (u16::from(b'\r'), u16::from(b'\n'));
    let line_ending = match units.iter().position(|unit| [cr, lf].contains(unit)).map(|at| &units[at..]) {
        Some(&[first, second, ..]) if [first, second] == [cr, lf] => "\r\n",
        Some(&[first, ..]) if first == cr => "\r",
        _ => "\n",
    };
    let is_counted = |at: &usize| units[*at] < 128 && !units[..=*at].ends_with(&[cr, lf]);
    let text = text_of(bytes);
    let in_text = text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii()).map(|(at, _)| at);
    let mut places = in_text.zip((0..units.len()).filter(is_counted)).peekable();
    let mut offset = |place: usize| {
        while places.next_if(|(in_text, _)| *in_text < place).is_some() {}
        places.peek().map_or(bytes.len(), |(_, unit)| unit * width)
    };

    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let (mut result, mut copied) = (Vec::new(), 0);
    for Edit { range, text } in edits {
        result.extend_from_slice(&bytes[copied..offset(range.start)]);
        result.extend(encode(&text.replace('\n', line_ending)));
        copied = offset(range.end);
    }
    result.extend_from_slice(&bytes[copied..]);
    result
}
