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
}

/// A path as written on Windows, for use on any system. One on a drive that cannot exist here is
/// taken to mean a file that was copied along with the model.
pub(super) fn portable(name: &str) -> String {
    let name = name.replace('\\', "/");
    let is_on_a_drive = name.get(1..3) == Some(":/") && !Path::new(&name).is_absolute();
    name.rsplit_once('/').filter(|_| is_on_a_drive).map_or(&*name, |(_, file)| file).to_owned()
}
