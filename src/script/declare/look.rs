//! The fields that say how particles are drawn.

use mlua::Value;

use crate::assets::Filter;
use crate::effect::{Align, Blend, SpriteSource, TrailStyle};
use crate::error::{Fault, Result, unknown_name};
use crate::script::api::{
    Record, amount, as_texture, flag, image, mesh, number_where, one_of, positive, text, wrong,
};
use crate::script::state::PartialLook;

pub(super) const LOOK_FIELDS: [&str; 7] = ["mesh", "lit", "sprite", "flipbook", "align", "blend", "trail"];

fn unless_false<T>(
    read: impl FnOnce(&str, &Value) -> Result<T>,
) -> impl FnOnce(&str, &Value) -> Result<Option<T>> {
    |name, value| if value.as_boolean() == Some(false) { Ok(None) } else { read(name, value).map(Some) }
}

pub(super) fn read_look(record: &Record<'_>) -> Result<PartialLook> {
    let named_sprite = |name: &str, value: &Value| match text(name, value)?.as_str() {
        "glow" => Ok(SpriteSource::Glow),
        "disc" => Ok(SpriteSource::Disc),
        "smoke" => Ok(SpriteSource::Smoke),
        "spark" => Ok(SpriteSource::Spark),
        path if path.contains(['.', '/']) => {
            image(record.host, path).map(|image| SpriteSource::Image(image, Filter::Linear))
        }
        other => Err(Fault::script(unknown_name(name, other, ["glow", "disc", "smoke", "spark"]))),
    };
    let sprite = |name: &str, value: &Value| match as_texture(value) {
        Some(texture) => Ok(SpriteSource::Image(texture.image, texture.sampling.filter)),
        None if value.is_string() => named_sprite(name, value),
        None => Err(wrong(name, "a string or an image", value)),
    };
    let flipbook = |name: &str, value: &Value| {
        let cells = record.inner(name, name, value, &["columns", "rows"])?;
        let side = |name: &str, value: &Value| {
            number_where(name, value, "from 1 to 8,192", |side| (1.0..8193.0).contains(&side))
        };
        Ok((
            cells.get("columns", side)?.unwrap_or(1.0) as u32,
            cells.get("rows", side)?.unwrap_or(1.0) as u32,
        ))
    };
    let trail = |name: &str, value: &Value| {
        let style = record.inner(name, name, value, &["seconds", "width"])?;
        Ok(TrailStyle {
            seconds: style.get("seconds", positive)?.unwrap_or(0.5) as f32,
            width: style.get("width", amount)?.unwrap_or(0.1) as f32,
        })
    };
    let aligns = [("camera", Align::Camera), ("velocity", Align::Velocity), ("rotation", Align::Rotation)];
    Ok(PartialLook {
        mesh: record.get("mesh", unless_false(mesh))?,
        lit: record.get("lit", flag)?,
        sprite: record.get("sprite", unless_false(sprite))?,
        flipbook: record.get("flipbook", flipbook)?,
        align: record.get("align", |name, value| one_of(name, value, &aligns))?,
        blend: record.get("blend", |name, value| {
            one_of(name, value, &[("alpha", Blend::Alpha), ("add", Blend::Add)])
        })?,
        trail: record.get("trail", unless_false(trail))?,
    })
}
