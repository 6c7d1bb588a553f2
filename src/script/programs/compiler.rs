//! The programs of one Lua state. Instances that declare the same things share theirs, so only the first compiles.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::builtins::Builtins;
use super::shaders::Shaders;
use super::variant::Families;
use crate::effect::{EmitterSpec, Needs};
use crate::particles::Schema;
use crate::script::host::Host;
use crate::script::shelf::Shelf;
use crate::sim::Controls;

/// An emitter's attributes, by their address, and its kinds.
type Layout = (usize, Vec<String>);

fn layout(spec: &EmitterSpec) -> Layout {
    (Arc::as_ptr(&spec.schema).addr(), spec.kinds.iter().map(|kind| kind.name.clone()).collect())
}

/// For each emitter, the first that has the same attributes and kinds.
pub(super) fn layouts(specs: &[Arc<EmitterSpec>]) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    specs.iter().enumerate().map(|(at, spec)| *firsts.entry(layout(spec)).or_insert(at)).collect()
}

/// All that a program may have built in of its script's declarations.
#[derive(PartialEq, Eq, Hash)]
struct Declared {
    emitters: Vec<Layout>,
    grids: Vec<String>,
    needs: Arc<Needs>,
}

pub(super) struct SharedFamilies {
    pub families: Mutex<Families>,
    /// Keeps the addresses in its key from being used again.
    _schemas: Vec<Arc<Schema>>,
}

#[derive(Clone)]
pub struct Compiler {
    pub(super) builtins: Builtins,
    pub(super) shaders: Arc<Mutex<Shaders>>,
    families: Arc<Shelf<Declared, SharedFamilies>>,
}

impl Compiler {
    pub fn new(builtins: Builtins) -> Compiler {
        Compiler { builtins, shaders: Arc::default(), families: Arc::default() }
    }

    pub(super) fn families(
        &self,
        specs: &[Arc<EmitterSpec>],
        host: &Host,
        controls: &Controls,
    ) -> Arc<SharedFamilies> {
        let declared = Declared {
            emitters: specs.iter().map(|spec| layout(spec)).collect(),
            grids: controls.grids.list.iter().map(|grid| format!("{:?}", grid.layout)).collect(),
            needs: host.realm.needs(),
        };
        self.families.get_or_make(declared, || SharedFamilies {
            families: Mutex::default(),
            _schemas: specs.iter().map(|spec| spec.schema.clone()).collect(),
        })
    }
}
