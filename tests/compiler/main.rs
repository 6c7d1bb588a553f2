//! The compiler's promise: a hook means the same compiled as interpreted.

#[path = "../common/mod.rs"]
mod common;

mod allocation;
mod arithmetic;
mod generated;
mod language;
mod modes;
mod outside;
mod reasons;
