//! Everything to draw of one step, packed as a GPU will read it. Nothing here needs a graphics crate.
//!
//! - `capture` fills a [`Frame`] from the pools that `shown` lends, once the effect's budget has granted its `needs`.
//! - `sprites`, `trails`, `ribbons` and `links` become `quads`, the last three by way of `paths` and `bands`.
//!   `meshes` become instances. Each has a `style`, and may have one of the `pixels`.
//! - `lights` are the particles that light others, and `bounds` frame it all.
//! - `arrange` puts a frame in order for one eye, with `sort` and `ranks`, and cuts that into draws.
//! - Pools that are on a graphics device are packed and sorted there, as `resident` pieces.
//! - `record`, `faces`, `smoke` and `pixel_source` serve whatever draws it: the renderer, or a draw list.

mod arrange;
mod arrange_there;
mod bands;
mod bounds;
mod capture;
mod columns;
mod faces;
mod lights;
mod links;
mod looks_there;
mod meshes;
mod needs;
mod paths;
mod pixel_source;
mod pixels;
mod quads;
mod ranks;
mod record;
mod resident;
mod ribbons;
mod shown;
mod smoke;
mod sort;
mod sprites;
mod style;
#[cfg(test)]
mod tests;
mod trails;

pub(crate) use arrange::{Arrangement, Draw};
pub(crate) use arrange_there::{sort_meshes, sort_quads};
pub(crate) use bands::Points;
pub(crate) use bounds::Bounds;
pub(crate) use capture::{Frame, Selection};
pub(crate) use columns::LARGEST_HALF;
pub(crate) use faces::{edges, own_vertices, painted_vertices};
pub(crate) use lights::MAX_LIGHTS;
pub(crate) use meshes::{Instance, MeshMaterial, Surface};
pub(crate) use pixel_source::{particle_columns, pixel_source};
pub(crate) use pixels::{DrawnShaders, PixelMaterial};
pub(crate) use quads::{Features, Lender, Loan, QuadMaterial, QuadTexture, SHORT};
pub(crate) use record::Record;
pub(crate) use resident::{INSTANCE_WORDS, PIECE_RECORDS, Piece, Resident};
pub(crate) use shown::FRAME;
pub(crate) use smoke::{SMOKE_PIXELS, smoke_density};
pub(crate) use style::{GpuStyle, PUFFS_ACROSS, Shape};
