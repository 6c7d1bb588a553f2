//! What the readers of all model formats share.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use crate::assets::Files;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Deadline, MIB};

pub(super) const MAX_FILE_BYTES: usize = 1024 * MIB;
const MAX_PATH_BYTES: usize = 4096;

pub(super) fn damaged(cause: impl Display) -> Fault {
    Fault::new(FaultKind::File, cause.to_string())
}

/// The model that is being read, and what reading it may use.
#[derive(Clone, Copy)]
pub(super) struct ModelFile<'a> {
    pub files: &'a Files,
    pub path: &'a Path,
    pub budget: &'a Budget,
    pub deadline: &'a Deadline,
}

impl ModelFile<'_> {
    /// Reads a file that the model refers to.
    pub fn part(&self, name: &str, limit: usize) -> Result<Arc<Vec<u8>>> {
        if name.len() > MAX_PATH_BYTES {
            return Err(damaged(format!("it names a path that is longer than {MAX_PATH_BYTES} bytes")));
        }
        self.files.read_for_model(self.path, name, limit)
    }

    /// The name for [`part`](Self::part) of a path that a file in `folder` gives, perhaps as written on Windows.
    /// One on a drive most often means a file that was copied along with the model.
    pub fn locate(&self, folder: &str, written: &str) -> String {
        let written = written.replace('\\', "/");
        let in_folder = |name: &str| Path::new(folder).join(name).to_string_lossy().into_owned();
        let Some((_, file)) = written.rsplit_once('/').filter(|_| written.get(1..3) == Some(":/")) else {
            return in_folder(&written);
        };
        let copy = in_folder(file);
        let is_missing =
            || self.files.location(&self.path.with_file_name(&copy)).is_some_and(|it| !it.exists());
        if cfg!(windows) && is_missing() { written } else { copy }
    }
}
