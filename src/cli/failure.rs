//! How a command fails: what it prints, and its exit status.

use std::io::{self, Write};

use crate::error::{Fault, FaultKind};

pub(super) const FAULT: u8 = 1;
pub(super) const WRONG_USAGE: u8 = 2;

/// A minified script is one long line.
const LONGEST_SOURCE_LINE: usize = 200;

/// Flags that do not make sense together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub(super) fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}

/// A failure that has been printed already, with its exit status.
#[derive(Debug, thiserror::Error)]
#[error("failed")]
pub(super) struct Reported(pub u8);

/// Prints the error, and returns the exit status.
pub(super) fn report(error: &anyhow::Error) -> u8 {
    if let Some(Reported(status)) = error.downcast_ref() {
        return *status;
    }
    if let Some(fault) = error.downcast_ref() {
        return report_fault(fault);
    }
    // Whoever was reading, such as `head`, has all that it wants. A broken pipe with context
    // around it is some other pipe, and a real failure.
    let bare_io = error.downcast_ref::<io::Error>().filter(|_| error.chain().count() == 1);
    if bare_io.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    if error.is::<Usage>() { WRONG_USAGE } else { FAULT }
}

pub(super) fn report_fault(fault: &Fault) -> u8 {
    let mut text = format!("error: {fault}\n");
    if let (Some(line), Some(source)) = (fault.line(), fault.source_line()) {
        // A script's own bytes must not drive the terminal.
        let shown = source.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
        text += &format!("{line:>6} | {}\n", shown.take(LONGEST_SOURCE_LINE).collect::<String>());
    }
    let _ = io::stderr().write_all(text.as_bytes());
    if fault.kind() == FaultKind::Argument { WRONG_USAGE } else { FAULT }
}
