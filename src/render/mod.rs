//! From a running effect to pixels.
//!
//! 1. [`Frame::capture`] runs on the effect's thread after a step, and packs everything to draw. A
//!    frame owns its data and reuses its memory, so keep a few and pass them round. It may
//!    borrow memory from the first device that draws it, and is then for that device alone.
//! 2. [`Renderer::draw`] shows a frame in a kiss3d window, any fraction of the way through the step
//!    (which needs `Options::keep_previous`). Drawing the same frame again uploads nothing.
//! 3. [`Renderer::screenshot`] and [`Offscreen::picture`] give the same picture as an image.
//!
//! kiss3d panics where there is no graphics driver: ask [`check_driver`] before opening a window.
//!
//! Every pipeline is our own; `painter` lists the passes. The shaders read particles from storage
//! and vertex buffers in the layouts of `frame`, which a compute pass could fill as well as the CPU.

mod bloom;
mod chunked;
mod film;
mod frame;
mod gpu;
mod layer;
mod meshes;
mod offscreen;
mod painter;
mod parts;
mod pipelines;
mod probe;
mod smoke;
mod sort;
mod sprites;
mod staging;
mod textures;
mod view;
mod window;

pub(crate) use frame::{Bounds, Frame};
pub(crate) use gpu::check_driver;
pub use layer::Layer;
pub(crate) use offscreen::Offscreen;
pub use probe::DrawProbe;
pub(crate) use window::Renderer;
