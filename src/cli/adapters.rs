//! `ennead adapters`, and the flag that chooses among them.

#[cfg(feature = "viewer")]
use crate::device::adapters::{describe, find};

#[cfg(feature = "viewer")]
pub(super) fn run() -> anyhow::Result<()> {
    use std::io::Write;

    let lines = describe().map_err(anyhow::Error::msg)?;
    Ok(writeln!(std::io::stdout(), "{}", lines.join("\n"))?)
}

/// Where there are none at all, any name passes: the effect then runs on the CPU, with a warning.
pub(super) fn parse(name: &str) -> Result<String, String> {
    #[cfg(feature = "viewer")]
    if describe().is_ok() {
        find(Some(name))?;
    }
    Ok(name.to_owned())
}
