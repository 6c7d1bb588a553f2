//! `fx.scene`.

use std::f64::consts::PI;

use mlua::{Lua, Value};

use super::{Record, amount, color, number_where, one_of, require_loading, vector};
use crate::effect::ReloadMode;
use crate::error::{Fault, Result};
use crate::limits::HZ;
use crate::script::host::Host;

pub(super) fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<()> {
    require_loading("fx.scene")?;
    let known = ["background", "camera", "bloom", "hz", "prewarm", "reload"];
    let record = Record::new(host, host.caller(lua), "fx.scene", &fields, &known)?;
    let mut scene = host.state().scene;
    scene.background = record.get("background", color)?.unwrap_or(scene.background);
    let strength = |name: &str, value: &Value| {
        value.as_boolean().map_or_else(|| amount(name, value), |on| Ok(u8::from(on).into()))
    };
    scene.bloom = record.get("bloom", strength)?.map_or(scene.bloom, |bloom| bloom as f32);
    let hz = |name: &str, value: &Value| number_where(name, value, "from 1 to 10,000", |hz| HZ.contains(&hz));
    scene.hz = record.get("hz", hz)?.unwrap_or(scene.hz);
    let prewarm = |name: &str, value: &Value| {
        number_where(name, value, "from 0 to 3,600 seconds", |time| (0.0..=3600.0).contains(&time))
    };
    scene.prewarm = record.get("prewarm", prewarm)?.unwrap_or(scene.prewarm);
    let modes =
        [("keep", ReloadMode::Keep), ("restart", ReloadMode::Restart), ("replay", ReloadMode::Replay)];
    scene.reload =
        record.get("reload", |_, value| one_of("reload mode", value, &modes))?.unwrap_or(scene.reload);
    record.get("camera", |name, value| {
        let (fields, camera) =
            (record.inner(name, name, value, &["position", "target", "fov"])?, &mut scene.camera);
        camera.position = fields.get("position", vector)?.unwrap_or(camera.position);
        camera.target = fields.get("target", vector)?.unwrap_or(camera.target);
        let wanted = "an angle in radians between 0 and pi, such as math.rad(45)";
        let fov = fields
            .get("fov", |name, value| number_where(name, value, wanted, |fov| fov > 0.0 && fov < PI))?;
        camera.fov = fov.map_or(camera.fov, |fov| fov as f32);
        match camera.position == camera.target {
            true => Err(Fault::script("the camera's position and target must differ")),
            false => Ok(()),
        }
    })?;
    host.state().scene = scene;
    Ok(())
}
