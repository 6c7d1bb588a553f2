//! Draw lists of what a host holds.

use super::list::DrawList;
use super::view::View;
use crate::live::{Effect, Stage};

impl Effect {
    /// Replaces the contents of `list` with the effect as `view` sees it. With
    /// [`Options::keep_previous`](crate::Options), motion is smooth between steps.
    pub fn draw(&self, view: &View, list: &mut DrawList) {
        list.fill(view, &self.runtime, &self.recipe.options, self.fraction());
    }
}

impl Stage {
    /// Replaces the contents of `list` with all its instances as `view` sees them, sorted together. With
    /// [`Options::keep_previous`](crate::Options), motion is smooth between steps.
    pub fn draw(&self, view: &View, list: &mut DrawList) {
        list.fill(view, &self.runtime, &self.options, self.fraction());
    }
}
