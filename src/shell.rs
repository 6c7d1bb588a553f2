//! Quoting a word for the command line that the user is likely to paste it into.

use anyhow::Result;

#[derive(Clone, Copy)]
pub(crate) enum Shell {
    Posix,
    /// PowerShell and cmd.exe.
    Windows,
}

impl Shell {
    pub const USUAL: Shell = if cfg!(windows) { Shell::Windows } else { Shell::Posix };

    pub fn quote(self, word: String) -> Result<String> {
        Ok(match self {
            Shell::Posix if word.chars().all(|c| c.is_ascii_alphanumeric() || "_=.,-".contains(c)) => word,
            Shell::Posix => shlex::try_quote(&word)?.into(),
            Shell::Windows if word.chars().all(|c| c.is_ascii_alphanumeric() || "_.\\".contains(c)) => word,
            // No quoting of these suits both, so it is PowerShell's.
            Shell::Windows if word.contains(['"', '$', '`', '%']) || word.ends_with('\\') => {
                format!("'{}'", word.replace('\'', "''"))
            }
            Shell::Windows => format!("\"{word}\""),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Shell;

    #[test]
    fn a_path_on_windows_keeps_its_backslashes() {
        let quoted = [r"fx\a.lua", r"my fx\a.lua"].map(|path| Shell::Windows.quote(path.into()).unwrap());
        assert_eq!(quoted, [r"fx\a.lua", r#""my fx\a.lua""#]);
    }
}
