//! Taking an effect elsewhere: its state as JSON, CSV or PLY, and its pictures.

mod atomic;
mod csv;
mod json;
mod numbered;
#[cfg(feature = "viewer")]
mod pictures;
mod ply;
mod state;
mod table;

pub(crate) use atomic::{AtomicFile, exit_discarding_unfinished};
pub(crate) use numbered::NumberedPath;
#[cfg(feature = "viewer")]
pub(crate) use pictures::{Laps, Moments, PictureExport, PictureFile, Shooting, Soundtrack};
pub(crate) use state::StateFormat;
