//! One read from disk, and how it can fail.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::policy::{Denial, NamedBy, ReadPolicy};
use crate::error::{Fault, FaultKind};
use crate::limits::MIB;

/// A file that is asked for. What is granted to one request says nothing of another for that path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Request {
    pub path: PathBuf,
    /// In bytes.
    pub limit: usize,
    pub named_by: NamedBy,
}

pub(super) type Contents = Result<Arc<Vec<u8>>, ReadError>;

/// Each holds its message.
#[derive(Clone, PartialEq)]
pub(super) enum ReadError {
    Unreadable(String),
    Forbidden(String),
    PastLimit(String),
}

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Unreadable(text) | ReadError::Forbidden(text) => Fault::new(FaultKind::File, text),
            ReadError::PastLimit(text) => Fault::new(FaultKind::Limit, text),
        }
    }
}

impl Request {
    pub fn too_large(&self) -> ReadError {
        let (path, mib) = (self.path.display(), self.limit / MIB);
        ReadError::PastLimit(format!("{path} is larger than the limit of {mib} MiB"))
    }

    pub fn read(&self, policy: &ReadPolicy, root: &Path, script_folder: &Path) -> Contents {
        let shown = self.path.display();
        let unreadable = |error: io::Error| ReadError::Unreadable(format!("cannot read {shown}: {error}"));
        let path = match policy.admit(root, script_folder, &self.path, &self.named_by) {
            Ok(path) => path,
            Err(Denial::Unreadable(error)) => return Err(unreadable(error)),
            Err(Denial::Forbidden(why)) => {
                return Err(ReadError::Forbidden(format!("may not read {shown}: {why}")));
            }
        };
        let metadata = path.metadata().map_err(unreadable)?;
        // Opening a pipe would block, and a device may never end.
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        if metadata.len() > self.limit as u64 {
            return Err(self.too_large());
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(unreadable)?;
        file.take(self.limit as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(Arc::new(bytes))
    }
}
