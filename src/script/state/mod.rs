//! What Rust keeps on a script's behalf. The functions that change it are in `api` and `declare`.

mod assets;
mod declarations;
mod events;
mod following;
mod kept;
mod look;
mod outbox;
mod parameters;

use std::sync::{Arc, Mutex};

pub(super) use self::assets::{Assets, PRIMITIVES};
use self::declarations::Declarations;
pub(super) use self::declarations::{Arguments, Check, KindDeclaration, KindScope, PendingSpawn};
use self::events::Events;
pub(super) use self::events::{Handler, Timeline};
pub(super) use self::following::ExportedPoses;
use self::following::Following;
pub(crate) use self::kept::Kept;
pub(super) use self::kept::{Contents, Keeping, Plain};
pub(super) use self::look::{PartialLook, PixelFunctions};
use self::outbox::Outbox;
pub(crate) use self::outbox::{Command, Order, Remote};
pub(super) use self::parameters::{Declared, GivenParameters, Parameters};
use crate::assets::Track;
use crate::effect::{Camera, Object, Scene};
use crate::sim::grids::Grids;

#[derive(Default)]
pub(super) struct State {
    pub scene: Scene,
    /// The camera before the last step, unless that step cut.
    pub earlier_camera: Option<Camera>,
    pub declarations: Declarations,
    pub events: Events,
    pub following: Following,
    /// Until the world takes them.
    pub grids: Grids,
    pub objects: Vec<Object>,
    pub parameters: Parameters,
    pub keeping: Keeping,
    pub tracks: Vec<Track>,
    /// If it has any: the end of its step, for other scripts that measure them.
    pub sound_clock: Option<Arc<Mutex<f64>>>,
    /// By `PixelId`.
    pub pixels: Vec<PixelFunctions>,
    pub outbox: Outbox,
    /// It has called `fx.effect`, and has called `play` so many times.
    pub has_effects: bool,
    pub plays: u64,
    /// Its handlers and timelines are timed.
    pub is_timed: bool,
}
