//! How a column is read. One cell cannot say whether `NA` is a name or a gap, or `1,234` more than 2.

use super::spelling::{Numeral, Spelling, is_currency};
use crate::assets::data::file::quoted;
use crate::assets::data::options::{ColumnType, Decimal};
use crate::assets::data::values::Cell;
use crate::error::is_lua_name;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Text,
    Flags,
    /// Cells that are not numbers stay text.
    Numbers {
        decimal: Decimal,
        drops_units: bool,
    },
}

impl Reading {
    pub fn cell<'a>(self, spelling: Spelling, text: &'a str) -> Cell<'a> {
        match (self, spelling) {
            (_, Spelling::Empty) | (Reading::Flags | Reading::Numbers { .. }, Spelling::Gap) => Cell::Nil,
            (Reading::Flags, Spelling::Flag(flag)) => Cell::Flag(flag),
            (Reading::Numbers { decimal, .. }, Spelling::Number(numeral))
            | (Reading::Numbers { decimal, drops_units: true }, Spelling::Measure(numeral, _)) => {
                Cell::Number(numeral.value(decimal))
            }
            (Reading::Numbers { .. }, Spelling::NotFinite(number)) => Cell::Number(number),
            _ => Cell::Text(text),
        }
    }
}

/// A cell to show in a message.
#[derive(Clone)]
pub(super) struct Example {
    /// Of its row in the file's text.
    pub offset: usize,
    text: String,
}

/// What is to be said of a cell.
pub(super) struct Remark {
    pub offset: usize,
    pub message: String,
}

/// The cells of one sort in a column.
#[derive(Clone, Default)]
struct Tally {
    count: usize,
    first: Option<Example>,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, offset: usize, text: &[u8]) {
        if self.count == 0 {
            self.begin(offset, text);
        }
        self.count += 1;
    }

    #[cold]
    fn begin(&mut self, offset: usize, text: &[u8]) {
        self.first = Some(Example { offset, text: quoted(&String::from_utf8_lossy(text)) });
    }

    fn append(&mut self, later: &Tally) {
        self.count += later.count;
        self.first = self.first.take().or_else(|| later.first.clone());
    }
}

/// What the cells of a column have been like, however they were read.
#[derive(Clone, Default)]
pub(super) struct Survey {
    /// With a unit or without.
    numerals: usize,
    codes: usize,
    /// By `Decimal`: the numbers that show it to be the mark, and those in which it may be.
    marked: [usize; 2],
    either: [Tally; 2],
    not_finite: usize,
    gaps: usize,
    flags: usize,
    /// Flags too.
    words: Tally,
    measures: Tally,
    /// That of the first measure, and the first measure that has another.
    unit: String,
    other_unit: Option<Example>,
}

impl Survey {
    #[inline(always)]
    pub fn note_numeral(&mut self, numeral: Numeral, offset: usize, text: &[u8]) {
        self.numerals += 1;
        match numeral {
            Numeral::Whole(_) => {}
            Numeral::Code(_) => self.codes += 1,
            Numeral::Marked(mark, _) => self.marked[mark as usize] += 1,
            Numeral::Either { mark, .. } => self.either[mark as usize].add(offset, text),
        }
    }

    pub fn note(&mut self, spelling: Spelling, offset: usize, text: &str) {
        match spelling {
            Spelling::Empty => {}
            Spelling::Number(numeral) => self.note_numeral(numeral, offset, text.as_bytes()),
            Spelling::Measure(numeral, unit) => {
                self.note_numeral(numeral, offset, text.as_bytes());
                self.measures.add(offset, text.as_bytes());
                self.note_unit(unit, || Some(Example { offset, text: quoted(text) }));
            }
            Spelling::NotFinite(_) => self.not_finite += 1,
            Spelling::Gap => self.gaps += 1,
            Spelling::Flag(_) | Spelling::Word => {
                self.flags += usize::from(spelling != Spelling::Word);
                self.words.add(offset, text.as_bytes());
            }
        }
    }

    fn note_unit(&mut self, unit: &str, example: impl FnOnce() -> Option<Example>) {
        if self.unit.is_empty() {
            self.unit = unit.to_owned();
        } else if self.unit != unit && self.other_unit.is_none() {
            self.other_unit = example();
        }
    }

    pub fn append(&mut self, later: &Survey) {
        self.numerals += later.numerals;
        self.codes += later.codes;
        for mark in 0..2 {
            self.marked[mark] += later.marked[mark];
            self.either[mark].append(&later.either[mark]);
        }
        self.not_finite += later.not_finite;
        self.gaps += later.gaps;
        self.flags += later.flags;
        self.words.append(&later.words);
        self.measures.append(&later.measures);
        self.note_unit(&later.unit, || later.measures.first.clone());
        self.other_unit = self.other_unit.take().or_else(|| later.other_unit.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.numerals + self.not_finite + self.gaps + self.words.count == 0
    }

    fn is_money(&self) -> bool {
        is_currency(&self.unit) && self.other_unit.is_none()
    }

    /// How many cells would stay text if it were read as numbers.
    fn strays(&self) -> usize {
        self.words.count + if self.is_money() { 0 } else { self.measures.count }
    }

    fn holds_numbers(&self) -> bool {
        let has_fractions = self.marked != [0; 2] || self.either.iter().any(|either| either.count > 0);
        let finite = self.numerals + self.words.count - self.strays();
        match finite {
            _ if self.codes > 0 && !has_fractions => false,
            0 => self.not_finite > 0 && self.strays() == 0,
            _ => finite >= self.strays(),
        }
    }
}

pub(super) struct Column<'a> {
    pub name: &'a str,
    pub declared: Option<ColumnType>,
    pub survey: &'a Survey,
}

/// What is known of a file's decimal mark, beyond any one column.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub declared: Option<Decimal>,
    /// By `Decimal`, whether any column of numbers shows it.
    pub shown: [bool; 2],
    /// Whether its separator is that of the places that write decimal commas.
    pub has_semicolons: bool,
}

impl Column<'_> {
    fn is_numeric(&self) -> bool {
        self.declared.map_or_else(|| self.survey.holds_numbers(), |declared| declared == ColumnType::Number)
    }

    pub fn shows(&self, mark: Decimal) -> bool {
        self.is_numeric() && self.survey.marked[mark as usize] > 0
    }

    /// Its decimal mark, or else a cell that could be read in two ways.
    fn decimal(&self, marks: Marks) -> Result<Decimal, &Example> {
        let only = |shown: [bool; 2]| match shown {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            _ => None,
        };
        let own = self.survey.marked.map(|count| count > 0);
        if let Some(decimal) = marks.declared.or(only(own)).or(only(marks.shown)) {
            return Ok(decimal);
        }
        let [point, comma] = self.survey.either.each_ref().map(|either| either.first.as_ref());
        let is_point_in_doubt = marks.has_semicolons || marks.shown[Decimal::Comma as usize];
        comma.or(point.filter(|_| is_point_in_doubt)).map_or(Ok(Decimal::Point), Err)
    }

    pub fn reading(&self, marks: Marks) -> Reading {
        let survey = self.survey;
        let has_only_flags = survey.flags > 0 && survey.flags == survey.words.count + survey.numerals;
        if self.is_numeric() {
            let drops_units = self.declared.is_some() || survey.is_money();
            Reading::Numbers { decimal: self.decimal(marks).unwrap_or(Decimal::Point), drops_units }
        } else if has_only_flags && self.declared.is_none() {
            Reading::Flags
        } else {
            Reading::Text
        }
    }

    fn remark(&self, example: &Example, words: &str) -> Remark {
        let message = format!("{} in the column {} {words}", example.text, quoted(self.name));
        Remark { offset: example.offset, message }
    }

    /// The option that gives it a type.
    fn typed(&self, of_type: &str) -> String {
        let key = if is_lua_name(self.name) { self.name.to_owned() } else { format!("[{:?}]", self.name) };
        format!("{{ types = {{ {key} = \"{of_type}\" }} }}")
    }

    /// Why it cannot be read.
    pub fn error(&self, marks: Marks) -> Option<Remark> {
        let Survey { words, other_unit, unit, .. } = self.survey;
        match (&words.first, other_unit, self.decimal(marks)) {
            _ if !self.is_numeric() => None,
            (Some(word), ..) if self.declared.is_some() => Some(self.remark(word, "is not a number")),
            (_, Some(other), _) if self.declared.is_some() => {
                Some(self.remark(other, &format!("is not in {unit}, as the numbers above it are")))
            }
            (.., Err(either)) => Some(self.remark(
                either,
                "could be a fraction or a number of thousands; give fx.data the file's decimal mark, \
                 as { decimal = \".\" } or { decimal = \",\" }",
            )),
            _ => None,
        }
    }

    /// Of text that was most likely meant as a number.
    pub fn warning(&self) -> Option<Remark> {
        let Survey { words, measures, other_unit, .. } = self.survey;
        if self.declared.is_some() || self.survey.strays() == 0 {
            None
        } else if words.count == 0 && other_unit.is_none() {
            let fix = format!("for the number alone, give fx.data {}", self.typed("number"));
            Some(self.remark(measures.first.as_ref()?, &format!("has a unit, so it is text; {fix}")))
        } else if self.is_numeric() {
            let fix = format!("mend it, or give fx.data {}", self.typed("text"));
            let stray = words.first.as_ref().or(measures.first.as_ref())?;
            Some(self.remark(stray, &format!("is text among numbers; {fix}")))
        } else {
            None
        }
    }
}
