//! Images, text and models give the colours and shapes that their files hold, compiled or interpreted.

#[path = "../common/mod.rs"]
mod common;
mod harness;
mod model_files;
#[cfg(feature = "viewer")]
#[path = "../picture/mod.rs"]
mod picture;

#[cfg(feature = "viewer")]
mod drawing;
mod gltf_shapes;
mod images;
mod materials;
mod sounds;
mod text;
