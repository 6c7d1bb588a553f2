//! A look as an emitter or a kind declares it.

use std::sync::Arc;

use crate::assets::Mesh;
use crate::effect::{Align, Blend, Look, Sprite, SpriteSource, TrailStyle};

/// A look in which anything may be left to a default. `false` declines the emitter's mesh, sprite or trail.
#[derive(Clone, Default)]
pub struct PartialLook {
    pub mesh: Option<Option<Arc<Mesh>>>,
    pub lit: Option<bool>,
    pub sprite: Option<Option<SpriteSource>>,
    pub flipbook: Option<(u32, u32)>,
    pub align: Option<Align>,
    pub blend: Option<Blend>,
    pub trail: Option<Option<TrailStyle>>,
}

impl PartialLook {
    pub fn over(&self, defaults: &PartialLook) -> Look {
        let (own, defaults) = (self.clone(), defaults.clone());
        let mesh = own.mesh.or(defaults.mesh).flatten();
        let source = own.sprite.or(defaults.sprite).unwrap_or(mesh.is_none().then_some(SpriteSource::Glow));
        let align = own.align.or(defaults.align).unwrap_or(Align::Camera);
        let sprite = source.map(|source| {
            let flipbook =
                own.flipbook.or(defaults.flipbook).filter(|_| matches!(source, SpriteSource::Image(..)));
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
