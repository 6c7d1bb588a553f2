//! `fx.scene`.

use glam::Vec3;
use mlua::{Lua, Value};

use super::{
    Record, amount, camera, color, number_where, one_of, require_loading, unless_false, vector, wrong,
};
use crate::effect::{Camera, ReloadMode, Scene, Sun};
use crate::error::{Fault, Result};
use crate::limits::HZ;
use crate::script::host::Host;
use crate::script::read::flag;

const LIVE_FIELDS: [&str; 6] = ["background", "camera", "bloom", "sun", "ambient", "persist"];
const LOADING_FIELDS: [&str; 4] = ["hz", "prewarm", "reload", "gpu"];

pub(super) fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<()> {
    let known = [&LIVE_FIELDS[..], &LOADING_FIELDS].concat();
    let record = Record::new(host, host.caller(lua), "fx.scene", &fields, &known)?;
    let mut scene = host.state().scene;
    scene.background = record.get("background", color)?.unwrap_or(scene.background);
    let strength = |name: &str, value: &Value| {
        value.as_boolean().map_or_else(|| amount(name, value), |on| Ok(u8::from(on).into()))
    };
    scene.bloom = record.get("bloom", strength)?.map_or(scene.bloom, |bloom| bloom as f32);
    scene.ambient = record.get("ambient", unless_false(light))?.unwrap_or(scene.ambient);
    let seconds = |name: &str, value: &Value| {
        number_where(name, value, "0 or more seconds, or math.huge", |seconds| seconds >= 0.0)
    };
    scene.persist =
        record.get("persist", unless_false(seconds))?.map_or(scene.persist, Option::unwrap_or_default);
    record.get("sun", |name, value| read_sun(&record, name, value, &mut scene.sun))?;
    record.get("camera", |name, value| read_camera(&record, name, value, &mut scene.camera))?;
    read_timing(&record, &mut scene)?;
    host.state().scene = scene;
    Ok(())
}

/// A colour, or a number for white light of that strength.
fn light(name: &str, value: &Value) -> Result<Vec3> {
    amount(name, value).map(|level| Vec3::splat(level as f32)).or_else(|_| color(name, value))
}

fn read_sun(record: &Record<'_>, name: &str, value: &Value, sun: &mut Sun) -> Result<()> {
    let fields = record.inner(name, name, value, &["direction", "color"])?;
    let direction = |name: &str, value: &Value| {
        vector(name, value)?.try_normalize().ok_or_else(|| wrong(name, "the way toward the sun", value))
    };
    sun.direction = fields.get("direction", direction)?.unwrap_or(sun.direction);
    sun.color = fields.get("color", light)?.unwrap_or(sun.color);
    Ok(())
}

fn read_camera(record: &Record<'_>, name: &str, value: &Value, camera: &mut Camera) -> Result<()> {
    let fields = record.inner(name, name, value, &camera::FIELDS)?;
    for name in camera::FIELDS {
        fields.get(name, |name, value| camera::set(camera, name, value))?;
    }
    match camera.position == camera.target {
        true => Err(Fault::script("the camera's position and target must differ")),
        false => Ok(()),
    }
}

fn read_timing(record: &Record<'_>, scene: &mut Scene) -> Result<()> {
    for name in LOADING_FIELDS {
        record.get(name, |name, _| require_loading(&format!("fx.scene with {name}")))?;
    }
    let hz = |name: &str, value: &Value| number_where(name, value, "from 1 to 10,000", |hz| HZ.contains(&hz));
    scene.hz = record.get("hz", hz)?.unwrap_or(scene.hz);
    let prewarm = |name: &str, value: &Value| {
        number_where(name, value, "from 0 to 3,600 seconds", |time| (0.0..=3600.0).contains(&time))
    };
    scene.prewarm = record.get("prewarm", prewarm)?.unwrap_or(scene.prewarm);
    scene.gpu = record.get("gpu", flag)?.unwrap_or(scene.gpu);
    let modes =
        [("keep", ReloadMode::Keep), ("restart", ReloadMode::Restart), ("replay", ReloadMode::Replay)];
    scene.reload =
        record.get("reload", |_, value| one_of("reload mode", value, &modes))?.unwrap_or(scene.reload);
    Ok(())
}
