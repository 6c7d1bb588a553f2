//! The value of a string literal that Luau has accepted, in text whose lines end in `\n`.

/// What stands between long brackets has no escapes, and loses a line break at its start.
pub(super) fn long(literal: &str) -> &str {
    literal.strip_prefix('\n').unwrap_or(literal)
}

/// What stands between quotes, unless its escapes make something other than UTF-8.
pub(super) fn quoted(literal: &str) -> Option<String> {
    let (mut bytes, mut rest) = (Vec::new(), literal);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = unescape(escape, &mut bytes)?;
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok()
}

/// Appends the meaning of what follows a backslash, and gives the text after it.
fn unescape<'a>(escape: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let first = escape.chars().next()?;
    let after = &escape[first.len_utf8()..];
    let mut number = |(digits, rest): (&str, &'a str), radix| {
        bytes.push(u8::from_str_radix(digits, radix).ok()?);
        Some(rest)
    };
    let (character, rest) = match first {
        'z' => return Some(after.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c'])),
        'x' => return number(after.split_at_checked(2)?, 16),
        '0'..='9' => {
            let digits = escape.bytes().take(3).take_while(u8::is_ascii_digit).count();
            return number(escape.split_at(digits), 10);
        }
        'u' => {
            let (digits, rest) = after.strip_prefix('{')?.split_once('}')?;
            // Luau reads up to 16 digits, and keeps the low 32 bits.
            (char::from_u32(u64::from_str_radix(digits, 16).ok()? as u32)?, rest)
        }
        'a' => ('\x07', after),
        'b' => ('\x08', after),
        'f' => ('\x0c', after),
        'n' => ('\n', after),
        'r' => ('\r', after),
        't' => ('\t', after),
        'v' => ('\x0b', after),
        other => (other, after),
    };
    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    Some(rest)
}
