//! What the readers of all model formats share.

use std::fmt::Display;

use crate::error::{Fault, FaultKind};
use crate::limits::MIB;

pub(super) const MAX_FILE_BYTES: usize = 1024 * MIB;

pub(super) fn damaged(cause: impl Display) -> Fault {
    Fault::new(FaultKind::File, cause.to_string())
}
