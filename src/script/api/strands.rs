//! The fields of `trail` and `ribbon`.

use std::sync::Arc;

use mlua::{Function, Lua, Value};

use super::images::texture;
use super::pixel::read_pixel;
use super::{Record, amount, color, finite, one_of, positive, text, unless_false};
use crate::effect::{Align, Profile, RibbonStyle, Strand, TrailStyle, Width};
use crate::error::Result;

const STRAND_FIELDS: [&str; 6] = ["width", "color", "texture", "tile", "align", "pixel"];
const ALIGNS: [(&str, Align); 3] =
    [("camera", Align::Camera), ("rotation", Align::Rotation), ("upright", Align::Upright)];
/// Keys at halves, thirds, quarters, fifths and tenths fall on a sample.
const CURVE_STEPS: u32 = 120;
/// The library's `curve`, whatever a script has done with that global.
pub const CURVE: &str = "curve";

/// Samples a function of t, or a curve's keys. `None` for any other value.
fn read_curve<T>(
    lua: &Lua,
    record: &Record<'_>,
    value: &Value,
    read: impl Fn(&Value) -> Result<T>,
) -> Result<Option<Profile<T>>> {
    let curve = match value {
        Value::Table(_) => record.host.call_back(&lua.named_registry_value::<Function>(CURVE)?, value)?,
        value => value.clone(),
    };
    let Value::Function(curve) = curve else { return Ok(None) };
    let sample = |step| read(&record.host.call_back(&curve, f64::from(step) / f64::from(CURVE_STEPS))?);
    Ok(Some(Profile((0..=CURVE_STEPS).map(sample).collect::<Result<_>>()?)))
}

fn read_strand(lua: &Lua, fields: &Record<'_>, default_width: f32) -> Result<Strand> {
    let width = |name: &str, value: &Value| {
        let sample = |width: &Value| Ok(finite("what the curve of width gives", width)?.max(0.0) as f32);
        match read_curve(lua, fields, value, sample)? {
            Some(curve) => Ok(Width::Curve(curve)),
            None => Ok(Width::Number(amount(name, value)? as f32)),
        }
    };
    let colors = |name: &str, value: &Value| {
        let curve = read_curve(lua, fields, value, |sample| color("what the curve of color gives", sample))?;
        curve.map_or_else(|| Ok(Profile(vec![color(name, value)?])), Ok)
    };
    Ok(Strand {
        width: fields.get("width", width)?.unwrap_or(Width::Number(default_width)),
        color: fields.get("color", colors)?,
        texture: fields
            .get("texture", unless_false(|name, value| texture(fields.host, name, value)))?
            .flatten(),
        tile: fields.get("tile", unless_false(positive))?.flatten().map(|length| length as f32),
        align: fields.get("align", |name, value| one_of(name, value, &ALIGNS))?.unwrap_or(Align::Camera),
        pixel: fields.get("pixel", |_, value| read_pixel(lua, fields, value))?.flatten(),
    })
}

pub(super) fn read_trail(lua: &Lua, record: &Record<'_>, name: &str, value: &Value) -> Result<TrailStyle> {
    let fields = record.inner(name, name, value, &[&["seconds"], &STRAND_FIELDS[..]].concat())?;
    let seconds = fields.get("seconds", positive)?.unwrap_or(0.5) as f32;
    Ok(TrailStyle { seconds, strand: Arc::new(read_strand(lua, &fields, 0.1)?) })
}

pub(super) fn read_ribbon(
    lua: &Lua,
    record: &Record<'_>,
    name: &str,
    value: &Value,
) -> Result<Arc<RibbonStyle>> {
    let value =
        if value.as_boolean() == Some(true) { Value::Table(lua.create_table()?) } else { value.clone() };
    let fields = record.inner(name, name, &value, &[&["by"], &STRAND_FIELDS[..]].concat())?;
    Ok(Arc::new(RibbonStyle { by: fields.get("by", text)?, strand: read_strand(lua, &fields, 1.0)? }))
}
