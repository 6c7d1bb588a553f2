#![doc = include_str!("../../docs/draw-lists.md")]

// `list` captures a frame and cuts it into batches. `sprites` and `segments` turn its records into geometry,
// which `quads` lays out, and `meshes` does so for its instances. `images`, with the built-in `atlas`, and
// `pixels` hold what the batches refer to.

mod atlas;
mod batch;
mod hosts;
mod images;
mod kept;
mod list;
mod meshes;
mod pixels;
mod quads;
mod segments;
mod sprites;
mod vertex;
mod view;

pub use batch::{Batch, Blend, Geometry, Texture};
pub use images::Image;
pub use list::DrawList;
pub use meshes::Mesh;
pub use pixels::Pixel;
pub use vertex::{MeshInstance, MeshVertex, PixelVertex, Sprite, Vertex};
pub use view::View;

pub use crate::assets::{Edge, Filter};
