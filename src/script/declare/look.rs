//! The fields that say how particles are drawn.

use std::sync::Arc;

use mlua::Value;

use crate::assets::Mesh;
use crate::effect::{Align, Blend, Look, Sprite, SpriteSource, TrailStyle};
use crate::error::{Fault, Result, unknown_name};
use crate::script::api::{Record, amount, flag, image, mesh, number_where, one_of, positive, text};

pub(super) const LOOK_FIELDS: [&str; 7] = ["mesh", "lit", "sprite", "flipbook", "align", "blend", "trail"];

/// A look in which anything may be left to a default. `false` declines the emitter's mesh, sprite or trail.
#[derive(Clone, Default)]
pub(super) struct PartialLook {
    mesh: Option<Option<Arc<Mesh>>>,
    lit: Option<bool>,
    sprite: Option<Option<SpriteSource>>,
    flipbook: Option<(u32, u32)>,
    align: Option<Align>,
    blend: Option<Blend>,
    trail: Option<Option<TrailStyle>>,
}

fn unless_false<T>(
    read: impl FnOnce(&str, &Value) -> Result<T>,
) -> impl FnOnce(&str, &Value) -> Result<Option<T>> {
    |name, value| if value.as_boolean() == Some(false) { Ok(None) } else { read(name, value).map(Some) }
}

impl PartialLook {
    pub fn read(record: &Record<'_>) -> Result<PartialLook> {
        let sprite = |name: &str, value: &Value| match text(name, value)?.as_str() {
            "glow" => Ok(SpriteSource::Glow),
            "disc" => Ok(SpriteSource::Disc),
            "smoke" => Ok(SpriteSource::Smoke),
            "spark" => Ok(SpriteSource::Spark),
            path if path.contains(['.', '/']) => image(record.host, path).map(SpriteSource::Image),
            other => Err(Fault::script(unknown_name(name, other, ["glow", "disc", "smoke", "spark"]))),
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
        let aligns =
            [("camera", Align::Camera), ("velocity", Align::Velocity), ("rotation", Align::Rotation)];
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

    pub fn over(&self, defaults: &PartialLook) -> Look {
        let (own, defaults) = (self.clone(), defaults.clone());
        let mesh = own.mesh.or(defaults.mesh).flatten();
        let source = own.sprite.or(defaults.sprite).unwrap_or(mesh.is_none().then_some(SpriteSource::Glow));
        let align = own.align.or(defaults.align).unwrap_or(Align::Camera);
        let sprite = source.map(|source| {
            let flipbook =
                own.flipbook.or(defaults.flipbook).filter(|_| matches!(source, SpriteSource::Image(_)));
            let (columns, rows) = flipbook.unwrap_or((1, 1));
            Sprite { source, columns, rows, align }
        });
        Look {
            mesh,
            lit: own.lit.or(defaults.lit).unwrap_or(true),
            sprite,
            blend: own.blend.or(defaults.blend).unwrap_or(Blend::Alpha),
            trail: own.trail.or(defaults.trail).flatten(),
        }
    }
}
