//! Files, meshes and images, as plain data.

mod cube_sphere;
mod decoded;
mod files;
mod image;
mod mesh;
mod model;
mod primitives;

pub(crate) use files::{Files, MAX_SCRIPT_BYTES};
pub(crate) use image::Image;
pub(crate) use mesh::Mesh;
pub(crate) use primitives::Primitive;
