//! A look as an emitter, a kind or an object declares it.

use std::sync::Arc;

use glam::Vec3;
use mlua::Function;

use crate::assets::{Filter, Mesh, Texture};
use crate::effect::{
    Align, Blend, Flipbook, Lamp, LinkStyle, Look, PixelId, Place, RibbonStyle, Sprite, SpriteSource,
    TrailStyle,
};

/// The functions of one `pixel`, in order.
pub type PixelFunctions = Vec<(Function, Place)>;

/// Anything may be left to a default. An inner `None` is a `false`, which declines the emitter's.
#[derive(Clone, Default)]
pub struct PartialLook {
    pub mesh: Option<Option<Arc<Mesh>>>,
    pub lit: Option<bool>,
    pub texture: Option<Option<Texture>>,
    pub sprite: Option<Option<SpriteSource>>,
    pub flipbook: Option<Flipbook>,
    pub filter: Option<Filter>,
    pub align: Option<Align>,
    pub blend: Option<Blend>,
    pub pixel: Option<Option<PixelId>>,
    pub pivot: Option<Vec3>,
    pub stretch: Option<f32>,
    pub soft: Option<f32>,
    pub order: Option<i8>,
    pub shade: Option<bool>,
    pub light: Option<Option<Lamp>>,
    pub interpolate: Option<bool>,
    pub trail: Option<Option<TrailStyle>>,
    pub ribbon: Option<Option<Arc<RibbonStyle>>>,
    pub links: Option<Option<Arc<LinkStyle>>>,
}

impl PartialLook {
    pub fn over(&self, defaults: &PartialLook) -> Look {
        macro_rules! chosen {
            ($field:ident) => {
                self.$field.as_ref().or(defaults.$field.as_ref()).cloned()
            };
        }
        let (mesh, ribbon) = (chosen!(mesh).flatten(), chosen!(ribbon).flatten());
        let source =
            chosen!(sprite).unwrap_or((mesh.is_none() && ribbon.is_none()).then_some(SpriteSource::Glow));
        let sprite = source.map(|source| {
            let flipbook = chosen!(flipbook).filter(|_| matches!(source, SpriteSource::Image(..)));
            Sprite { source, flipbook: flipbook.unwrap_or(Flipbook::ONE_CELL) }
        });
        let stretch = chosen!(stretch).unwrap_or(0.0);
        Look {
            mesh,
            lit: chosen!(lit).unwrap_or(true),
            texture: chosen!(texture).flatten(),
            sprite,
            filter: chosen!(filter),
            align: chosen!(align).unwrap_or(if stretch == 0.0 { Align::Camera } else { Align::Heading }),
            blend: chosen!(blend).unwrap_or_default(),
            pixel: chosen!(pixel).flatten(),
            pivot: chosen!(pivot).unwrap_or_default(),
            stretch,
            soft: chosen!(soft),
            order: chosen!(order).unwrap_or(0),
            shade: chosen!(shade).unwrap_or(false),
            light: chosen!(light).flatten(),
            interpolate: chosen!(interpolate).unwrap_or(true),
            trail: chosen!(trail).flatten(),
            ribbon,
            links: chosen!(links).flatten(),
        }
    }
}
