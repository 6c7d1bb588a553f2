//! Everything to draw of one step, packed as a GPU will read it. Nothing here needs a graphics crate.
//!
//! - `capture` fills a [`Frame`] from the pools that `shown` lends.
//! - `sprites`, `trails`, `ribbons` and `links` become `quads`, the last three by way of `paths` and `bands`.
//!   `meshes` become instances. Each has a `style`, and may have one of the `pixels`.
//! - `lights` are the particles that light others, and `bounds` frame it all.
//! - `arrange` puts a frame in order for one eye, with `sort` and `ranks`, and cuts that into draws.

mod arrange;
mod bands;
mod bounds;
mod capture;
mod columns;
mod lights;
mod links;
mod meshes;
mod paths;
mod pixels;
mod quads;
mod ranks;
mod ribbons;
mod shown;
mod sort;
mod sprites;
mod style;
#[cfg(test)]
mod tests;
mod trails;

pub(crate) use arrange::{Arrangement, Draw};
pub(crate) use bounds::Bounds;
pub(crate) use capture::{Frame, Selection};
pub(crate) use columns::LARGEST_HALF;
pub(crate) use lights::MAX_LIGHTS;
pub(crate) use meshes::{Instance, MeshMaterial, Surface};
pub(crate) use pixels::{DrawnShaders, PixelMaterial};
pub(crate) use quads::{Features, Lender, Loan, QuadTexture, SHORT};
pub(crate) use style::{GpuStyle, PUFFS_ACROSS};
