//! Effects within effects. `effects` has `fx.effect` and `play`, `instances` the handle that `play` gives, and
//! `declaring` runs an instance's top level.

mod declaring;
mod effects;
mod instances;

pub(super) use declaring::{Occasion, declare, file_effect};
pub(super) use effects::install;
