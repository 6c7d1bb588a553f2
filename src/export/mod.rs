//! Taking an effect elsewhere: its state as JSON, CSV or PLY, and its pictures.

mod atomic;
mod csv;
mod json;
mod numbered;
mod ply;
mod state;
mod table;

pub(crate) use atomic::{AtomicFile, exit_discarding_unfinished};
pub(crate) use numbered::NumberedPath;
pub(crate) use state::StateFormat;
