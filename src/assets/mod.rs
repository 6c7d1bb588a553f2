//! Files, meshes and images, as plain data.

mod cube_sphere;
mod decoded;
mod files;
mod image;
mod mesh;
mod model;
mod policy;
mod primitives;
mod request;

pub(crate) use files::{Files, MAX_SCRIPT_BYTES};
pub(crate) use image::Image;
pub(crate) use mesh::Mesh;
pub(crate) use policy::ReadPolicy;
pub(crate) use primitives::Primitive;
