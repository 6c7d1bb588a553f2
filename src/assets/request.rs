//! One read from disk or memory, and how it can fail.

use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::memory::MemoryFiles;
use super::policy::{Denial, NamedBy, ReadPolicy};
use crate::error::{Fault, FaultKind};
use crate::limits::MIB;
use crate::math::cache::list_in_huge_pages;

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

/// What shows that a file is as it was, without reading it.
#[derive(Clone, PartialEq)]
pub(super) struct Stamp {
    path: PathBuf,
    length: u64,
    changed: SystemTime,
}

impl Stamp {
    /// `None` while the file is so new that another save could get the same time.
    fn of(path: &Path, metadata: &Metadata) -> Option<Stamp> {
        // Unlike the time of modification, no program can set this one back.
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            let (seconds, nanos) =
                (metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
            SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanos))?
        };
        #[cfg(not(unix))]
        let changed = metadata.modified().ok()?;
        let counts_seconds = changed.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() == 0;
        let tick = Duration::from_millis(if counts_seconds { 2500 } else { 25 });
        (changed.elapsed().ok()? > tick).then(|| Stamp {
            path: path.to_owned(),
            length: metadata.len(),
            changed,
        })
    }
}

/// The bytes of a data file or a sound, which may be too large to read at every save of the script.
pub(super) type Stamped = Option<(Stamp, Arc<Vec<u8>>)>;

impl Request {
    pub fn too_large(&self) -> ReadError {
        let (path, mib) = (self.path.display(), self.limit / MIB);
        ReadError::PastLimit(format!("{path} is larger than the limit of {mib} MiB"))
    }

    fn denied(&self, denial: Denial) -> ReadError {
        let shown = self.path.display();
        match denial {
            Denial::Unreadable(error) => ReadError::Unreadable(format!("cannot read {shown}: {error}")),
            Denial::Forbidden(why) => ReadError::Forbidden(format!("may not read {shown}: {why}")),
        }
    }

    pub fn read_memory(&self, policy: &ReadPolicy, memory: &MemoryFiles, script_folder: &Path) -> Contents {
        policy.admit_name(script_folder, &self.path, &self.named_by).map_err(|denial| self.denied(denial))?;
        let missing = || self.denied(Denial::Unreadable(io::Error::other("no file in memory has that name")));
        let bytes = memory.get(&self.path).ok_or_else(missing)?;
        if bytes.len() > self.limit { Err(self.too_large()) } else { Ok(bytes) }
    }

    /// `known` is what the last read left, and is left for the next.
    pub fn read_disk(
        &self,
        policy: &ReadPolicy,
        root: &Path,
        script_folder: &Path,
        known: &mut Stamped,
    ) -> Contents {
        let earlier = known.take();
        let unreadable = |error: io::Error| self.denied(Denial::Unreadable(error));
        let admitted = policy.admit(root, script_folder, &self.path, &self.named_by);
        let path = admitted.map_err(|denial| self.denied(denial))?;
        let metadata = path.metadata().map_err(unreadable)?;
        // Opening a pipe would block, and a device may never end.
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        if metadata.len() > self.limit as u64 {
            return Err(self.too_large());
        }
        let may_be_large = matches!(self.named_by, NamedBy::Data | NamedBy::Sound);
        let stamp = may_be_large.then(|| Stamp::of(&path, &metadata)).flatten();
        let bytes = match earlier {
            Some((earlier, bytes)) if Some(&earlier) == stamp.as_ref() => bytes,
            _ => {
                let mut bytes = list_in_huge_pages(metadata.len() as usize);
                let file = std::fs::File::open(path).map_err(unreadable)?;
                file.take(self.limit as u64).read_to_end(&mut bytes).map_err(unreadable)?;
                Arc::new(bytes)
            }
        };
        *known = stamp.map(|stamp| (stamp, bytes.clone()));
        Ok(bytes)
    }
}
