//! Files, meshes and images, as plain data.

mod files;

pub(crate) use files::{Files, MAX_SCRIPT_BYTES};

pub(crate) struct Mesh;
pub(crate) struct Image;
