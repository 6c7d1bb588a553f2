//! The compiler's promise: a hook means the same on every back end as interpreted.

#[path = "../common/mod.rs"]
mod common;

mod allocation;
mod arithmetic;
mod bailouts;
mod bits;
mod classes;
mod exactness;
mod examples;
mod generated;
mod grids;
mod jumps;
mod language;
mod library;
mod lists;
mod loops;
mod meshes;
mod modes;
mod neighbours;
mod outside;
mod radius;
mod reasons;
mod sounds;
