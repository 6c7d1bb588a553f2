//! The instances of an effect's effects, and of theirs. Each is a player of its own, in one flat `list`.
//!
//! - `instance` is one of them, and `frame` where it lies in the world.
//! - `orders` takes on those that scripts play, and carries out what is asked of them.
//! - `stepping` takes them through a step, and `reloading` carries them over a save.
//! - `costs` sums their reports.

mod costs;
mod frame;
mod instance;
mod list;
mod orders;
mod reloading;
mod stepping;

pub(super) use instance::Instance;
pub(super) use list::{Instances, MAIN};
pub(super) use stepping::Turns;
