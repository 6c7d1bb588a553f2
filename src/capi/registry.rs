//! The stages that exist, by id.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::errors::{Failure, Outcome};
use super::events::LentEvent;
use super::ids::{ennead_instance, ennead_stage};
use super::lists::LentList;
use super::messages::Messages;
use super::values::LentValues;
use crate::assets::MemoryFiles;
use crate::live::Stage;
use crate::lock::lock;

/// A stage, with what the C library keeps beside it.
pub struct Hosted {
    pub stage: Stage,
    pub files: MemoryFiles,
    pub messages: Messages,
    pub lent: Lent,
}

/// What the host's pointers lead to. Each is replaced by the next call of the function that lent it.
#[derive(Default)]
pub struct Lent {
    pub parameters: LentValues,
    pub instances: Vec<ennead_instance>,
    pub event: LentEvent,
    pub list: LentList,
}

/// Empty once destroyed, which a call that was waiting its turn then finds.
type Slot = Arc<Mutex<Option<Hosted>>>;

struct Registry {
    stages: BTreeMap<ennead_stage, Slot>,
    /// An id is its generation: it counts the stages made. It starts high, where no stray small number is one.
    last_id: ennead_stage,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { stages: BTreeMap::new(), last_id: 0xE9 << 56 });

fn no_such_stage(id: ennead_stage) -> Failure {
    Failure::argument(format!("there is no stage {id:#x}: it has been destroyed, or was never created"))
}

pub fn add(hosted: Hosted) -> ennead_stage {
    let Registry { stages, last_id } = &mut *lock(&REGISTRY);
    *last_id += 1;
    stages.insert(*last_id, Arc::new(Mutex::new(Some(hosted))));
    *last_id
}

/// Waits for any call that is using the stage.
pub fn remove(id: ennead_stage) -> Outcome<Hosted> {
    let slot = {
        let stages = &mut lock(&REGISTRY).stages;
        let slot = stages.remove(&id);
        // An emptied map keeps a node, which unloading the library would leak.
        if stages.is_empty() {
            stages.clear();
        }
        slot
    };
    slot.and_then(|slot| lock(&slot).take()).ok_or_else(|| no_such_stage(id))
}

/// Only this stage is locked meanwhile, so others run side by side.
pub fn with_stage<T>(id: ennead_stage, call: impl FnOnce(&mut Hosted) -> Outcome<T>) -> Outcome<T> {
    let slot = lock(&REGISTRY).stages.get(&id).cloned().ok_or_else(|| no_such_stage(id))?;
    let broken = |_| Failure::Internal("an earlier bug in Ennead has broken this stage; destroy it".into());
    call(slot.lock().map_err(broken)?.as_mut().ok_or_else(|| no_such_stage(id))?)
}
