//! Files, meshes, images, text, sounds and data files, as plain data.

mod bvh;
mod cube_sphere;
mod data;
mod decoded;
mod files;
mod gamma;
mod id;
mod image;
mod mapping;
mod memory;
mod mesh;
mod model;
mod opacity;
mod packed;
mod paint;
mod policy;
mod primitives;
mod request;
mod sound;
mod text;
mod texture;

pub(crate) use bvh::{Bvh, Cast, Closest, Hit};
pub(crate) use data::{Cell, ColumnType, Contents, Data, DataOptions, Decimal, Header, Records, Resources};
pub(crate) use files::{Files, MAX_SCRIPT_BYTES};
pub(crate) use id::new_id;
pub(crate) use image::{Image, MAX_IMAGE_SIDE};
pub use memory::MemoryFiles;
pub(crate) use memory::plain_path;
pub(crate) use mesh::{Mesh, Primitive};
pub(crate) use model::ModelOptions;
pub(crate) use paint::Swatch;
pub(crate) use policy::ReadPolicy;
pub(crate) use sound::{Analyser, Sound, Spectrum, Track, mix};
pub(crate) use text::{Font, MAX_FONT_BYTES, TextStyle};
pub use texture::{Edge, Filter};
pub(crate) use texture::{Sampling, Texture, premultiplied};
