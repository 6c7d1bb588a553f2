//! The shipped effects keep their published figures, and the library of behaviours keeps to the
//! physics that it stands for, at any `hz`, compiled or interpreted.

#[path = "../common/mod.rs"]
mod common;
mod harness;
mod interactions;

mod arguments;
mod colliders;
mod compiling;
mod cup;
mod curves;
mod determinism;
mod forces;
mod gallery;
mod magic_balls;
mod mesh_collider;
mod moving_colliders;
mod planet;
mod shapes;
mod snow;
mod spawning;
mod sphere_flow;
