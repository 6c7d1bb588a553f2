//! What one cell could mean, judged by its spelling alone.

use crate::assets::data::options::Decimal;

const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪'];
/// What programs and people put where a number is missing.
const GAPS: [&str; 19] = [
    "na", "n/a", "n.a.", "null", "none", "nil", "-", "--", "–", "—", "..", "?", "#n/a", "#div/0!", "#value!",
    "#ref!", "#name?", "#num!", "#null!",
];
/// A cell that is longer is a number only if it is plain.
const LONGEST_FORMATTED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Numeral {
    /// It says nothing of the decimal mark.
    Whole(f64),
    /// Digits after a zero, as in `007`.
    Code(f64),
    /// It makes sense with this decimal mark only.
    Marked(Decimal, f64),
    /// As `1,234`: `fraction` if its `mark` is the decimal one, and otherwise `whole`.
    Either { mark: Decimal, fraction: f64, whole: f64 },
}

impl Numeral {
    #[inline(always)]
    pub fn value(self, decimal: Decimal) -> f64 {
        match self {
            Numeral::Whole(value) | Numeral::Code(value) | Numeral::Marked(_, value) => value,
            Numeral::Either { mark, fraction, .. } if mark == decimal => fraction,
            Numeral::Either { whole, .. } => whole,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelling<'a> {
    Empty,
    Number(Numeral),
    /// A number with a currency's sign, or another unit.
    Measure(Numeral, &'a str),
    NotFinite(f64),
    Gap,
    Flag(bool),
    Word,
}

pub(super) fn is_currency(unit: &str) -> bool {
    unit.starts_with(CURRENCIES)
}

pub(super) fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

/// Of a cell that is trimmed.
pub(super) fn spelling(cell: &str) -> Spelling<'_> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    if cell.is_empty() {
        Spelling::Empty
    } else if let Some(numeral) = plain(cell.as_bytes()) {
        Spelling::Number(numeral)
    } else if cell.len() > LONGEST_FORMATTED {
        Spelling::Word
    } else if cell.contains(is_digit) && !is("#div/0!") {
        formatted(cell).unwrap_or(Spelling::Word)
    } else if is("true") || is("false") {
        Spelling::Flag(is("true"))
    } else if GAPS.into_iter().any(is) {
        Spelling::Gap
    } else {
        cell.parse().map_or(Spelling::Word, Spelling::NotFinite)
    }
}

/// A sign, digits with at most one mark among them, and an exponent.
#[inline(always)]
pub(super) fn plain(cell: &[u8]) -> Option<Numeral> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let first = *cell.first()?;
    let unsigned = &cell[usize::from(first == b'-' || first == b'+')..];
    let mut digits = 0_u64;
    let mut take_digits = |text: &[u8]| {
        let values = text.iter().map(|byte| byte.wrapping_sub(b'0')).take_while(|&digit| digit < 10);
        values.inspect(|&digit| digits = digits.wrapping_mul(10).wrapping_add(digit.into())).count()
    };
    let before = take_digits(unsigned);
    let (mark, rest) = match &unsigned[before..] {
        [b'.', rest @ ..] => (Some(Decimal::Point), rest),
        [b',', rest @ ..] => (Some(Decimal::Comma), rest),
        rest => (None, rest),
    };
    let after = take_digits(rest);
    let has_exponent = after < rest.len();
    if before + after == 0 || (has_exponent && !rest[after].eq_ignore_ascii_case(&b'e')) {
        return None;
    }
    let whole = f64::from_bits((digits as i64 as f64).to_bits() | u64::from(first == b'-') << 63);
    // Up to 15 digits and their power of ten are exact, so their quotient is rounded correctly.
    let value = if has_exponent || before + after > 15 { parsed(cell, mark)? } else { whole / POWERS[after] };
    Some(match mark {
        None if first == b'0' && before > 1 && !has_exponent => Numeral::Code(value),
        None => Numeral::Whole(value),
        Some(mark) if after == 3 && (1..=3).contains(&before) && unsigned[0] != b'0' && !has_exponent => {
            Numeral::Either { mark, fraction: value, whole }
        }
        Some(mark) => Numeral::Marked(mark, value),
    })
}

fn parsed(cell: &[u8], mark: Option<Decimal>) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    if mark == Some(Decimal::Comma) { text.replace(',', ".").parse().ok() } else { text.parse().ok() }
}

fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

/// A number as a spreadsheet shows it: `−5`, `(5)`, `5-`, `1 234,5`, `$5`, `5 kg`.
fn formatted(cell: &str) -> Option<Spelling<'_>> {
    const MINUSES: [char; 4] = ['-', '−', '–', '－'];
    let (mut rest, mut is_negative, mut unit) = (cell, false, "");
    // A sign and a unit come in either order.
    for _ in 0..2 {
        let bracketed = || rest.strip_prefix('(')?.strip_suffix(')');
        let signed = rest.strip_prefix(MINUSES).or_else(|| rest.strip_suffix(MINUSES)).or_else(bracketed);
        if let Some(unsigned) = signed.filter(|_| !is_negative) {
            (rest, is_negative) = (unsigned, true);
        }
        if unit.is_empty() {
            (rest, unit) = without_unit(rest);
        }
    }
    if rest.contains(['-', '/', ':']) && !rest.contains(['e', 'E']) {
        return None;
    }
    let ascii = |c: char| match c {
        '０'..='９' | '．' | '，' => char::from((c as u32 - 0xfee0) as u8),
        '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => ' ',
        '−' => '-',
        c => c,
    };
    let text: String = is_negative.then_some('-').into_iter().chain(rest.chars().map(ascii)).collect();
    let numeral = plain(text.as_bytes()).or_else(|| grouped(&text))?;
    Some(if unit.is_empty() { Spelling::Number(numeral) } else { Spelling::Measure(numeral, unit) })
}

fn without_unit(text: &str) -> (&str, &str) {
    if let Some(number) = text.strip_prefix(CURRENCIES) {
        return (number.trim_start(), &text[..text.len() - number.len()]);
    }
    let number = text.trim_end_matches(|c: char| {
        c.is_alphabetic() || CURRENCIES.contains(&c) || matches!(c, '%' | '‰' | '°' | '/' | '²' | '³')
    });
    let unit = &text[number.len()..];
    if unit.chars().count() <= 5 { (number.trim_end(), unit) } else { (text, "") }
}

/// A number whose thousands are set apart, in threes or as in India's `12,34,567`.
fn grouped(text: &str) -> Option<Numeral> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let between = unsigned.chars().find(|c| !c.is_ascii_digit())?;
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != between).unwrap_or(unsigned.len());
    let lengths: Vec<usize> = unsigned[..end].split(between).map(str::len).collect();
    let is_grouped = match &lengths[..] {
        [1..=2, middle @ .., 3] if between == ',' && middle.iter().all(|&length| length == 2) => true,
        [1..=3, rest @ ..] => rest.iter().all(|&length| length == 3),
        _ => false,
    };
    if !is_grouped || unsigned.starts_with('0') || unsigned[end..].contains(between) {
        return None;
    }
    match (between, plain(text.replace(between, "").as_bytes())?) {
        (',', numeral) => Some(Numeral::Marked(Decimal::Point, numeral.value(Decimal::Point))),
        ('.', numeral) => Some(Numeral::Marked(Decimal::Comma, numeral.value(Decimal::Comma))),
        (' ', numeral) => Some(numeral),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn plain_numbers_have_the_bits_that_the_standard_library_gives() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..100_000 {
            let number = random.random_range(-1.0..1.0) * 10_f64.powi(random.random_range(-6..18));
            let places = random.random_range(0..18);
            for text in [format!("{number:.places$}"), format!("{number:.places$e}")] {
                let expected = Some(text.parse::<f64>().unwrap().to_bits());
                let read = |text: &str, mark| plain(text.as_bytes()).map(|own| own.value(mark).to_bits());
                assert_eq!(read(&text, Decimal::Point), expected, "{text}");
                assert_eq!(read(&text.replace('.', ","), Decimal::Comma), expected, "{text}");
            }
        }
    }

    #[test]
    fn what_only_resembles_a_number_is_a_word() {
        let words = [
            "2024-01-02",
            "31.01.2024",
            "1/2",
            "12:30",
            "1.2.3",
            "10.0.0.1",
            "1,2,3",
            "1,234,5",
            "0x10",
            "1_000",
            "--5",
            "-(5)",
            "5 6",
            "e5",
            ".",
            "+",
            "1e5e5",
            "#123",
            "5th Avenue",
            "012 345",
            "1a234",
            "A1",
        ];
        for word in words {
            assert_eq!(spelling(word), Spelling::Word, "{word}");
        }
    }
}
