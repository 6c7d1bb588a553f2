//! Decodes each of a model's images once, however many materials use it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::file::ModelFile;
use crate::assets::image::{Image, Metadata};
use crate::assets::paint::{Opacity, Paint};
use crate::assets::texture::{Sampling, Texture};
use crate::error::Result;

#[derive(Default)]
pub(super) struct TextureCache {
    /// By name, and by whether alpha is ignored.
    images: FxHashMap<(String, bool), Arc<Image>>,
    places: FxHashMap<(usize, Sampling), u32>,
}

impl TextureCache {
    /// The image of this name, from the bytes that `read` gives.
    pub fn image(
        &mut self,
        name: &str,
        opacity: Opacity,
        model: ModelFile,
        paint: &mut Paint,
        read: impl FnOnce() -> Result<Arc<Vec<u8>>>,
    ) -> Result<Arc<Image>> {
        let key = (name.to_owned(), opacity == Opacity::Solid);
        if let Some(image) = self.images.get(&key) {
            return Ok(image.clone());
        }
        model.deadline.check()?;
        let mut image = Image::decode(&read()?, &name, Metadata::Ignored, model.budget)?;
        if opacity == Opacity::Solid {
            // Such a texture may keep something else in its alpha.
            image.pixels_mut().pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        paint.image_bytes += image.bytes();
        Ok(self.images.entry(key).or_insert(Arc::new(image)).clone())
    }

    /// The texture's place among the paint's.
    pub fn place(&mut self, texture: Texture, paint: &mut Paint) -> u32 {
        *self.places.entry((Arc::as_ptr(&texture.image).addr(), texture.sampling)).or_insert_with(|| {
            paint.textures.push(texture);
            paint.textures.len() as u32 - 1
        })
    }
}
