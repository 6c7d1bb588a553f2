//! File names with a number in them, such as `frame_%04d.png`.

use std::path::{Path, PathBuf};

/// More digits than any `u64` has.
const WIDEST: usize = 20;

#[derive(Clone, Debug)]
pub(crate) struct NumberedPath {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl NumberedPath {
    /// `None` unless the file's name holds `%d`, or a width as in `%04d`.
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = if width.is_empty() { 0 } else { width.parse().ok()? };
            let (folder, before) = (path.parent()?.into(), name[..at].into());
            (digits <= WIDEST).then(|| Self { folder, before, digits, after: after.into() })
        })
    }

    pub fn nth(&self, number: u64) -> PathBuf {
        let Self { folder, before, digits, after } = self;
        folder.join(format!("{before}{number:0digits$}{after}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_pattern_in_the_file_name_counts() {
        let seventh = |path: &str| NumberedPath::parse(path.as_ref()).map(|numbered| numbered.nth(7));
        assert_eq!(seventh("out/f_%04d.png"), Some("out/f_0007.png".into()));
        assert_eq!(seventh("50% faded %d.csv"), Some("50% faded 7.csv".into()));
        assert_eq!(seventh("50% faded.csv"), None);
        assert_eq!(seventh("%04d/f.png"), None);
        assert_eq!(seventh("f%999999999d.png"), None);
    }
}
