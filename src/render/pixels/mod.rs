//! Scripts' `pixel`s on the device.
//!
//! `builder` puts a shader among our own, and makes pipelines of it on another thread. `slots` chooses
//! what to draw meanwhile. `data` uploads what the shaders read, and `faults` reads back where they gave up.

mod builder;
mod data;
mod faults;
mod slots;

pub(super) use data::PixelData;
pub(super) use faults::Faults;
pub(super) use slots::{Patience, Slots};
