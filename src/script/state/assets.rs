//! The meshes, images and sounds of the scripts in one Lua state.

use std::any::{Any, TypeId};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::{Data, Mesh, Primitive};
use crate::limits::Lease;

pub const PRIMITIVES: [(&str, Primitive); 7] = [
    ("cube", Primitive::Cube),
    ("sphere", Primitive::Sphere),
    ("cone", Primitive::Cone),
    ("cylinder", Primitive::Cylinder),
    ("torus", Primitive::Torus),
    ("octahedron", Primitive::Octahedron),
    ("quad", Primitive::Quad),
];

type FileAndFlags = (PathBuf, u8);

/// What has been made or read already, so that many emitters share one copy.
#[derive(Default)]
pub struct Assets {
    pub primitives: [Option<Arc<Mesh>>; PRIMITIVES.len()],
    /// Models, images and sounds.
    pub decoded: FxHashMap<(FileAndFlags, TypeId), Arc<dyn Any + Send + Sync>>,
    /// Each as the script has it, and as the next load can use it again.
    pub data: FxHashMap<PathBuf, (mlua::Value, Arc<Data>)>,
    /// For what an earlier load decoded, and so counts against that load's budget only.
    pub reused: Vec<Lease>,
    pub uncollected: usize,
}
