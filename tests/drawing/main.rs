//! What is drawn, read from the pixels of real frames. Each expected value is worked out by hand.

#![cfg(feature = "viewer")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../picture/mod.rs"]
mod picture;

mod baking;
mod blending;
mod draw_lists;
mod export;
mod gallery;
mod host;
mod images;
mod light;
mod limits;
mod looks;
mod meshes;
mod pixels;
mod placing;
mod ribbons;
mod scene;
mod sprites;
mod trails;
