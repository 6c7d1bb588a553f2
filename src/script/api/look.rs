//! The fields that say how particles and objects are drawn.

use std::sync::Arc;

use glam::Vec3;
use mlua::{Lua, Value};

use super::assets::{image, mesh};
use super::images::{FILTERS, as_texture, texture};
use super::pixel::read_pixel;
use super::strands::{read_ribbon, read_trail};
use super::{Record, amount, as_point, finite, flag, number_where, one_of, positive, text};
use super::{unless_false, wrong};
use crate::assets::Filter;
use crate::effect::{Align, Blend, Flipbook, Lamp, LinkStyle, SpriteSource};
use crate::error::{Fault, Result, unknown_name};
use crate::script::state::PartialLook;

pub const LOOK_FIELDS: [&str; 19] = [
    "mesh",
    "lit",
    "texture",
    "sprite",
    "flipbook",
    "filter",
    "align",
    "blend",
    "pixel",
    "pivot",
    "stretch",
    "soft",
    "order",
    "shade",
    "light",
    "interpolate",
    "trail",
    "ribbon",
    "links",
];
const ALIGNS: [(&str, Align); 5] = [
    ("camera", Align::Camera),
    ("velocity", Align::Velocity),
    ("rotation", Align::Rotation),
    ("upright", Align::Upright),
    ("heading", Align::Heading),
];
const BLENDS: [(&str, Blend); 4] = [
    ("alpha", Blend::Alpha),
    ("add", Blend::Add),
    ("multiply", Blend::Multiply),
    ("distort", Blend::Distort),
];

fn read_sprite(record: &Record<'_>, name: &str, value: &Value) -> Result<SpriteSource> {
    if let Some(texture) = as_texture(value) {
        return Ok(SpriteSource::Image(texture.image, texture.sampling.filter));
    } else if !value.is_string() {
        return Err(wrong(name, "a string or an image", value));
    }
    match text(name, value)?.as_str() {
        "glow" => Ok(SpriteSource::Glow),
        "disc" => Ok(SpriteSource::Disc),
        "smoke" => Ok(SpriteSource::Smoke),
        "spark" => Ok(SpriteSource::Spark),
        path if path.contains(['.', '/']) => {
            image(record.host, path).map(|image| SpriteSource::Image(image, Filter::Linear))
        }
        other => Err(Fault::script(unknown_name(name, other, ["glow", "disc", "smoke", "spark"]))),
    }
}

fn read_flipbook(record: &Record<'_>, name: &str, value: &Value) -> Result<Flipbook> {
    let fields = record.inner(name, name, value, &["columns", "rows", "blend", "loop"])?;
    let side = |name: &str, value: &Value| {
        number_where(name, value, "from 1 to 8,192", |side| (1.0..8193.0).contains(&side))
    };
    Ok(Flipbook {
        columns: fields.get("columns", side)?.unwrap_or(1.0) as u32,
        rows: fields.get("rows", side)?.unwrap_or(1.0) as u32,
        blends: fields.get("blend", flag)?.unwrap_or(false),
        loops: fields.get("loop", flag)?.unwrap_or(true),
    })
}

fn read_pivot(name: &str, value: &Value) -> Result<Vec3> {
    as_point(value).ok_or_else(|| {
        wrong(name, "a point such as vec3(0, -0.5, 0), where the edges are at -0.5 and 0.5", value)
    })
}

fn read_soft(name: &str, value: &Value) -> Result<f32> {
    let distance = |name: &str, value: &Value| {
        number_where(name, value, "a distance, or false", |distance| distance.is_finite() && distance >= 0.0)
    };
    Ok(unless_false(distance)(name, value)?.unwrap_or(0.0) as f32)
}

fn read_order(name: &str, value: &Value) -> Result<i8> {
    let is_layer = |order: f64| order.fract() == 0.0 && order.abs() <= 100.0;
    Ok(number_where(name, value, "a whole number from -100 to 100", is_layer)? as i8)
}

fn read_links(record: &Record<'_>, name: &str, value: &Value) -> Result<Arc<LinkStyle>> {
    let fields = record.inner(name, name, value, &["within", "width"])?;
    let (within, width) = (fields.require("within", positive)?, fields.get("width", amount)?.unwrap_or(0.05));
    Ok(Arc::new(LinkStyle { within: within as f32, width: width as f32 }))
}

fn read_light(record: &Record<'_>, name: &str, value: &Value) -> Result<Lamp> {
    let fields = record.inner(name, name, value, &["radius", "strength"])?;
    let (radius, strength) =
        (fields.require("radius", positive)?, fields.get("strength", amount)?.unwrap_or(1.0));
    Ok(Lamp { radius: radius as f32, strength: strength as f32 })
}

pub fn read_look(lua: &Lua, record: &Record<'_>) -> Result<PartialLook> {
    Ok(PartialLook {
        mesh: record.get("mesh", unless_false(mesh))?,
        lit: record.get("lit", flag)?,
        texture: record.get("texture", unless_false(|name, value| texture(record.host, name, value)))?,
        sprite: record.get("sprite", unless_false(|name, value| read_sprite(record, name, value)))?,
        flipbook: record.get("flipbook", |name, value| read_flipbook(record, name, value))?,
        filter: record.get("filter", |name, value| one_of(name, value, &FILTERS))?,
        align: record.get("align", |name, value| one_of(name, value, &ALIGNS))?,
        blend: record.get("blend", |name, value| one_of(name, value, &BLENDS))?,
        pixel: record.get("pixel", |_, value| read_pixel(lua, record, value))?,
        pivot: record.get("pivot", read_pivot)?,
        stretch: record.get("stretch", finite)?.map(|stretch| stretch as f32),
        soft: record.get("soft", read_soft)?,
        order: record.get("order", read_order)?,
        shade: record.get("shade", flag)?,
        light: record.get("light", unless_false(|name, value| read_light(record, name, value)))?,
        interpolate: record.get("interpolate", flag)?,
        trail: record.get("trail", unless_false(|name, value| read_trail(lua, record, name, value)))?,
        ribbon: record.get("ribbon", unless_false(|name, value| read_ribbon(lua, record, name, value)))?,
        links: record.get("links", unless_false(|name, value| read_links(record, name, value)))?,
    })
}
