//! What a script may say of a data file, where the file does not speak for itself.

use std::collections::BTreeMap;

use encoding_rs::Encoding;

/// The mark before a number's fraction. The other one may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Header {
    /// Each record is a list.
    Absent,
    /// From 1.
    Line(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColumnType {
    Number,
    Text,
}

#[derive(Debug, Default)]
pub(crate) struct DataOptions {
    /// The only ones to keep.
    pub columns: Option<Vec<String>>,
    pub types: BTreeMap<String, ColumnType>,
    pub decimal: Option<Decimal>,
    pub separator: Option<u8>,
    pub header: Option<Header>,
    pub encoding: Option<&'static Encoding>,
}

impl DataOptions {
    pub const NAMES: [&str; 6] = ["columns", "types", "decimal", "separator", "header", "encoding"];

    pub(super) fn given(&self) -> impl Iterator<Item = &'static str> {
        let is_given = [
            self.columns.is_some(),
            !self.types.is_empty(),
            self.decimal.is_some(),
            self.separator.is_some(),
            self.header.is_some(),
            self.encoding.is_some(),
        ];
        Self::NAMES.into_iter().zip(is_given).filter_map(|(name, is_given)| is_given.then_some(name))
    }
}
