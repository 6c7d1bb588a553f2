//! What a script's top level has declared so far.

use std::sync::Arc;

use mlua::{Function, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::PartialLook;
use crate::effect::{EmitterSpec, Place};
use crate::error::Result;
use crate::particles::Schema;

#[derive(Default)]
pub struct Declarations {
    pub emitters: Vec<EmitterSpec>,
    /// What entries' `ScriptId`s stand for.
    pub functions: Vec<Function>,
    pub arguments: Vec<Arguments>,
    /// By the address of the handle, which each keeps alive.
    pub kinds: FxHashMap<usize, KindDeclaration>,
    /// Running totals, held to limits so that declarations cannot exhaust memory.
    pub pools: usize,
    pub parts: usize,
    pub names: FxHashSet<String>,
    pub schemas: FxHashMap<String, Arc<Schema>>,
    /// Where the script asked the library for each hook, by the hook's address.
    pub places: FxHashMap<usize, (Function, Place)>,
    /// The names of the functions that make hooks, by address, since one is easily listed uncalled.
    pub makers: FxHashMap<usize, (Function, String)>,
    pub spawns: Vec<PendingSpawn>,
}

#[derive(Clone)]
pub struct KindDeclaration {
    pub _handle: Table,
    pub name: String,
    pub weight: f64,
    pub look: PartialLook,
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
