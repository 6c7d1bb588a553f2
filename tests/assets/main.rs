//! Images, text and models give the colours and shapes that their files hold, compiled or interpreted.

#[path = "../common/mod.rs"]
mod common;
mod harness;
mod model_files;

mod gltf_shapes;
mod images;
mod materials;
mod text;
