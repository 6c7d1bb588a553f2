//! Data files as plain values, which outlast a reload of the script that asked for them.
//!
//! - `options` is what a script says of a file, and `file` what all readers share.
//! - `delimited` reads CSV and TSV; `json` and `ply` read theirs.
//! - `values` is what they make.

mod delimited;
mod file;
mod json;
mod options;
mod ply;
mod values;

use std::path::Path;

use self::file::DataFile;
pub(crate) use self::file::Resources;
pub(crate) use self::options::{ColumnType, DataOptions, Decimal, Header};
use self::values::Cells;
pub(crate) use self::values::{Cell, Contents, Records};
use super::Files;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Lease, MIB};

const MAX_FILE_BYTES: usize = 512 * MIB;

/// Reads one format, and adds its warnings to the list.
type Reader = fn(&DataFile, &mut Vec<Fault>) -> Result<Contents>;

pub(crate) struct Data {
    pub contents: Contents,
    /// Of what may not have been read as it was meant.
    pub warnings: Vec<Fault>,
    file_bytes: usize,
    /// The file's bytes are kept, for seeks.
    _file: Lease,
}

impl Data {
    pub fn load(files: &Files, path: &Path, options: &DataOptions, resources: Resources) -> Result<Data> {
        let name = path.display().to_string();
        let (read, taken): (Reader, &[&str]) =
            match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("csv" | "tsv" | "tab" | "txt") => (delimited::read, &DataOptions::NAMES),
                Some("json" | "geojson") => (|file, _| json::read(file), &["encoding"]),
                Some("ply") => (|file, _| ply::read(file), &["columns"]),
                _ => {
                    let known = "only .csv, .tsv, .tab, .txt, .json, .geojson and .ply files are data";
                    let message = format!("cannot read {name}: {known}; save a spreadsheet as CSV");
                    return Err(Fault::new(FaultKind::File, message));
                }
            };
        if let Some(option) = options.given().find(|option| !taken.contains(option)) {
            return Err(Fault::script(format!("the option '{option}' does not apply to {name}")));
        }
        let bytes = files.read_data(path, MAX_FILE_BYTES)?;
        let lease = resources.budget.lease(bytes.len(), &name)?;
        let mut warnings = Vec::new();
        let contents = read(&DataFile { name: &name, bytes: &bytes, options, resources }, &mut warnings)?;
        Ok(Data { contents, warnings, file_bytes: bytes.len(), _file: lease })
    }

    pub fn bytes(&self) -> usize {
        self.file_bytes
            + match &self.contents {
                Contents::Records(records) => records.parts.iter().map(Cells::bytes).sum(),
                Contents::Tree(cells) => cells.bytes(),
            }
    }
}
