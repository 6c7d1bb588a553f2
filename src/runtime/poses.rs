//! A reload puts objects and emitters back where they are declared, until a step moves them again.
//! Meanwhile they are drawn where they were, so that a save shows no jump, even while paused.

use rustc_hash::FxHashMap;

use crate::effect::Pose;

/// Names and poses, in the order declared.
#[derive(Default)]
pub(super) struct NamedPoses {
    pub objects: Vec<(String, Pose)>,
    pub emitters: Vec<(String, Pose)>,
}

/// Where things were drawn before the last reload.
#[derive(Default)]
pub(super) struct CarriedPoses {
    pub objects: PoseList,
    pub emitters: PoseList,
    /// The clock's count of steps at that reload.
    pub step: u64,
    /// While a reload is under way: where things were drawn before it.
    pub before_reload: NamedPoses,
}

impl CarriedPoses {
    pub fn after_reload(&self, shown: NamedPoses, declared: NamedPoses, step: u64) -> CarriedPoses {
        CarriedPoses {
            objects: self.objects.after_reload(shown.objects, declared.objects),
            emitters: self.emitters.after_reload(shown.emitters, declared.emitters),
            step,
            before_reload: NamedPoses::default(),
        }
    }
}

#[derive(Default)]
pub(super) struct PoseList {
    declared: FxHashMap<String, Pose>,
    carried: Vec<Option<Pose>>,
}

impl PoseList {
    /// Those that an edit has declared somewhere else go there at once.
    fn after_reload(&self, shown: Vec<(String, Pose)>, declared: Vec<(String, Pose)>) -> PoseList {
        let shown = FxHashMap::from_iter(shown);
        let carried = |(name, pose): &(String, Pose)| {
            shown.get(name).copied().filter(|_| self.declared.get(name) == Some(pose))
        };
        PoseList { carried: declared.iter().map(carried).collect(), declared: FxHashMap::from_iter(declared) }
    }

    pub fn get(&self, index: usize) -> Option<&Pose> {
        self.carried.get(index)?.as_ref()
    }
}
