//! A reload puts objects and emitters back where they are declared, until a step moves them again.
//! Meanwhile they are drawn where they were, so that a save shows no jump, even while paused.

use rustc_hash::FxHashMap;

use crate::effect::Pose;

/// For things of one sort, which are listed with their names and poses.
#[derive(Default)]
pub(super) struct Lingering {
    declared: FxHashMap<String, Pose>,
    /// By their places in the list.
    poses: Vec<Option<Pose>>,
}

impl Lingering {
    /// Those that an edit has declared somewhere else go there at once.
    pub fn after(&self, shown: Vec<(String, Pose)>, declared: Vec<(String, Pose)>) -> Lingering {
        let shown = FxHashMap::from_iter(shown);
        let lingers = |(name, pose): &(String, Pose)| {
            shown.get(name).copied().filter(|_| self.declared.get(name) == Some(pose))
        };
        Lingering { poses: declared.iter().map(lingers).collect(), declared: FxHashMap::from_iter(declared) }
    }

    pub fn pose(&self, index: usize) -> Option<Pose> {
        *self.poses.get(index)?
    }
}
