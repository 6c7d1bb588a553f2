//! A control for each of the script's parameters. Each changes a copy of its value in place.

mod axes;
mod colors;
mod curves;
mod keys;
mod numbers;
mod plots;
mod rows;

pub use numbers::Bounds;
pub use rows::{show, summary};
