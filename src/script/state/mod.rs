//! What Rust keeps on a script's behalf. The functions that change it are in `api` and `declare`.

mod assets;
mod declarations;
mod events;
mod following;
mod look;
mod parameters;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::assets::Assets;
pub(super) use self::assets::PRIMITIVES;
use self::declarations::Declarations;
pub(super) use self::declarations::{Arguments, Check, KindDeclaration, PendingSpawn};
use self::events::Events;
pub(super) use self::events::{Handler, Timeline};
pub(super) use self::following::ExportedPoses;
use self::following::Following;
pub(super) use self::look::{PartialLook, PixelFunctions};
pub(super) use self::parameters::Parameters;
use crate::effect::{Camera, Needs, Object, Scene};
use crate::sim::grids::Grids;

#[derive(Default)]
pub(super) struct State {
    pub scene: Scene,
    /// The camera before the last step, unless that step cut.
    pub earlier_camera: Option<Camera>,
    pub needs: Arc<Needs>,
    pub assets: Assets,
    pub declarations: Declarations,
    pub events: Events,
    pub following: Following,
    /// Until the world takes them.
    pub grids: Grids,
    /// By the text that stands for each in Lua, since a path need not be text.
    pub modules: FxHashMap<String, PathBuf>,
    pub objects: Vec<Object>,
    pub parameters: Parameters,
    /// By `PixelId`.
    pub pixels: Vec<PixelFunctions>,
}
