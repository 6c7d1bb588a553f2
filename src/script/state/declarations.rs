//! What a script's top level has declared so far.

use std::sync::{Arc, Mutex};

use mlua::{Function, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::PartialLook;
use crate::effect::{EmitterSpec, Place};
use crate::error::Result;
use crate::lock::lock;

#[derive(Default)]
pub struct Declarations {
    pub emitters: Vec<EmitterSpec>,
    /// What entries' `ScriptId`s stand for.
    pub functions: Vec<Function>,
    pub arguments: Vec<Arguments>,
    /// Running totals, held to limits so that declarations cannot exhaust memory.
    pub pools: usize,
    pub parts: usize,
    pub names: FxHashSet<String>,
    /// Where the script asked the library for each hook, by the hook's address.
    pub places: FxHashMap<usize, (Function, Place)>,
    pub spawns: Vec<PendingSpawn>,
}

/// The kinds that a script has made. An effect that is a function can also list those of the script around it.
#[derive(Default)]
pub struct KindScope {
    /// By the address of the handle, which each keeps alive.
    pub own: Mutex<FxHashMap<usize, KindDeclaration>>,
    outer: Option<Arc<KindScope>>,
}

impl KindScope {
    pub fn within(outer: &Arc<KindScope>) -> KindScope {
        KindScope { own: Mutex::default(), outer: Some(outer.clone()) }
    }

    pub fn find(&self, address: usize) -> Option<KindDeclaration> {
        // A look numbers its `pixel`s among those of its own script.
        let from_outer = || Some(KindDeclaration { look: None, ..self.outer.as_ref()?.find(address)? });
        lock(&self.own).get(&address).cloned().or_else(from_outer)
    }
}

#[derive(Clone)]
pub struct KindDeclaration {
    pub _handle: Table,
    pub name: String,
    pub weight: f64,
    /// `None` if it is to be read from `fields` again.
    pub look: Option<PartialLook>,
    /// Its hooks are read for each emitter that lists it, since their attributes may differ.
    pub fields: Table,
    pub place: Place,
}

pub type Check = fn(&str, &Value) -> Result<f64>;

/// A native loop's numbers, some of which functions may give.
#[derive(Clone)]
pub struct Arguments {
    pub place: Place,
    pub values: Vec<f64>,
    pub functions: Vec<(usize, &'static str, Function)>,
    pub check: Check,
    /// The step for which the functions were last called.
    pub step: Option<u64>,
}

/// A `spawn` may name an emitter that is declared after it, so it is finished when all are known.
pub struct PendingSpawn {
    pub emitter: usize,
    pub entry: usize,
    pub target: Value,
    pub values: Value,
}
