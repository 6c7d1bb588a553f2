//! What every format of picture file does.

use anyhow::Result;
use image::DynamicImage;

/// Takes pictures one by one. Dropped before `finish`, it leaves no half-written file.
pub(super) trait Sink {
    fn add(&mut self, number: u64, picture: DynamicImage) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}
