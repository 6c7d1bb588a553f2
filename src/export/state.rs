//! The formats of an effect's state.

use std::io::{self, Write};
use std::path::Path;

use crate::export::{csv, json, ply};
use crate::live::Effect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateFormat {
    Json,
    /// JSON without the particles.
    Summary,
    Csv,
    Ply,
}

impl StateFormat {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "ply" => Some(Self::Ply),
            _ => None,
        }
    }

    /// Streams the state to `out`, which needs no buffer of its own.
    pub fn write(self, effect: &Effect, out: &mut dyn Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 18, out);
        match self {
            Self::Json => json::write(effect, true, &mut out),
            Self::Summary => json::write(effect, false, &mut out),
            Self::Csv => csv::write(effect, &mut out),
            Self::Ply => ply::write(effect, &mut out),
        }?;
        out.flush()
    }
}
