//! Which files a script may read. Every read is decided here.

use std::io;
use std::path::{Path, PathBuf};

use super::memory;

/// What models keep beside them: glTF's buffers, and images.
const PART_EXTENSIONS: [&str; 8] = ["bin", "glbin", "glbuf", "png", "jpg", "jpeg", "webp", "ktx2"];

/// What named a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamedBy {
    /// The script, as a module, a model or an image.
    Script,
    /// The same, as a sound, which may be too large to read at every save.
    Sound,
    /// The script, as data, whose text it can pass on.
    Data,
    /// A model, which may be a stranger's even if the script is not.
    Model { folder: PathBuf },
}

/// What the user has said about the files of a run.
#[derive(Default)]
pub(crate) struct ReadPolicy {
    /// Folders that count as the script's own.
    pub allow: Vec<PathBuf>,
    /// Whether nothing outside the script's own folders may be read.
    pub confine: bool,
}

pub(super) enum Denial {
    /// A rule forbids it, for this reason.
    Forbidden(String),
    Unreadable(io::Error),
}

impl ReadPolicy {
    /// The path to open for `path`. It and the folders may be relative to `root`.
    pub(super) fn admit(
        &self,
        root: &Path,
        script_folder: &Path,
        path: &Path,
        named_by: &NamedBy,
    ) -> Result<PathBuf, Denial> {
        let path = root.join(path);
        if !self.confine && matches!(named_by, NamedBy::Script | NamedBy::Sound) {
            return Ok(path);
        }
        let real = path.canonicalize();
        // A missing file is judged by where it would be, so that a refusal does not tell what exists.
        let nearest = || path.ancestors().find(|entry| entry.symlink_metadata().is_ok())?.canonicalize().ok();
        let location = real.as_ref().ok().cloned().or_else(nearest);
        let lies_under = |folder: &Path| {
            let folder = root.join(folder).canonicalize();
            location.as_ref().is_some_and(|location| folder.is_ok_and(|folder| location.starts_with(folder)))
        };
        self.check(script_folder, real.as_ref().unwrap_or(&path), named_by, lies_under)?;
        real.map_err(Denial::Unreadable)
    }

    /// The same rules, for a file in memory.
    pub(super) fn admit_name(
        &self,
        script_folder: &Path,
        path: &Path,
        named_by: &NamedBy,
    ) -> Result<(), Denial> {
        self.check(script_folder, path, named_by, |folder| memory::lies_under(path, folder))
    }

    fn check(
        &self,
        script_folder: &Path,
        path: &Path,
        named_by: &NamedBy,
        lies_under: impl Fn(&Path) -> bool,
    ) -> Result<(), Denial> {
        let is_held = self.confine || *named_by == NamedBy::Data;
        if is_held && !lies_under(script_folder) && !self.allow.iter().any(|folder| lies_under(folder)) {
            let rule = if self.confine { "--confine" } else { "where data must lie" };
            let reason = format!("it leads outside the script's folder ({rule}); --allow DIR adds a folder");
            return Err(Denial::Forbidden(reason));
        }
        if let NamedBy::Model { folder } = named_by
            && !lies_under(folder)
            && !is_part_of_a_model(path)
        {
            return Err(Denial::Forbidden(format!(
                "it leads outside the model's folder, and not to a buffer or an image (.{})",
                PART_EXTENSIONS.join(", .")
            )));
        }
        Ok(())
    }
}

fn is_part_of_a_model(path: &Path) -> bool {
    path.extension().is_some_and(|its| PART_EXTENSIONS.iter().any(|known| its.eq_ignore_ascii_case(known)))
}
