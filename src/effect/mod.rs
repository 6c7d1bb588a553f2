//! The plain description of an effect: what a script declares, with no Lua in it.

mod camera;
mod curve;
mod description;
mod emitter;
mod field;
mod look;
mod parameter;
mod placement;
mod scene;

pub(crate) use camera::Camera;
pub use curve::Curve;
pub(crate) use curve::{CurveKey, MAX_CURVE_KEYS, even_time};
pub(crate) use description::Description;
pub(crate) use emitter::{
    Body, Burst, EmitterSpec, Entry, Hook, Kind, Needs, Place, ScriptId, Spawn, SpawnValues,
};
pub(crate) use field::{Field, Spread};
pub(crate) use look::{
    Align, Blend, Flipbook, Lamp, LinkStyle, Look, Part, PixelId, PixelOwner, Profile, RibbonStyle, Sprite,
    SpriteSource, Strand, TrailStyle, Width,
};
pub use parameter::Value;
pub(crate) use parameter::{Declaration, Parameter, Setting, bytes_of_message, bytes_of_values};
pub(crate) use placement::{Placement, Steering};
pub use scene::Pose;
pub(crate) use scene::{Object, ReloadMode, Scene, Sun};
