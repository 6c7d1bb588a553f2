//! From a captured [`Frame`](crate::frame::Frame) to pixels.
//!
//! - A frame owns its data and reuses its memory, so keep a few and pass them round. It may borrow memory
//!   from the first device that draws it, and is then for that device alone.
//! - [`Renderer::draw`] shows one in a kiss3d window, any fraction of the way through the step (which
//!   needs `Options::keep_previous`). Drawing the same frame again uploads no particle.
//! - [`Renderer::screenshot`] and [`Offscreen`] give the same picture as an image.
//!
//! kiss3d panics where there is no graphics driver: call [`open_device`] before opening a window.
//!
//! Every pipeline is our own: `programs` lists them, `passes` orders them, and `painter` runs it all.

mod bloom;
mod canvas;
mod chunked;
mod drawing;
mod film;
mod gpu;
mod layer;
mod layouts;
mod meshes;
mod offscreen;
mod painter;
mod parts;
mod passes;
mod pipelines;
mod pixels;
mod probe;
mod programs;
mod quads;
mod quality;
mod recipes;
mod staging;
mod textures;
#[cfg(test)]
mod translations;
mod uniforms;
mod view;
mod window;

pub(crate) use gpu::open_device;
pub use layer::Layer;
pub(crate) use offscreen::Offscreen;
pub use probe::DrawProbe;
pub(crate) use programs::Output;
pub(crate) use quality::{Governor, Quality};
pub(crate) use window::{Renderer, Sight};
