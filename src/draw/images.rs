//! The images that batches sample.

use std::sync::{Arc, LazyLock};

use super::atlas;
use super::batch::Texture;
use super::kept::Kept;
use crate::assets::{self, Sampling, new_id, premultiplied};

/// A picture for the host to upload once.
#[derive(Clone)]
pub struct Image {
    id: u64,
    size: [u32; 2],
    pixels: Arc<[u8]>,
}

impl Image {
    /// The same in every list. It is never 0, and never stands for other pixels.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// RGBA with 8 bits each, from the top row down. The colour is premultiplied in linear light and then
    /// encoded, so upload it as an sRGB texture.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }
}

pub(super) type Images = Kept<assets::Image, Image>;

impl Images {
    pub fn of_script(&mut self, assets::Texture { image, sampling }: &assets::Texture) -> Texture {
        let (id, size) = (image.id(), image.size());
        let copy = || Image { id, size, pixels: premultiplied(&image.pixels()).into() };
        sampled(self.place(id, Some(image), copy), *sampling)
    }

    pub fn atlas(&mut self) -> Texture {
        static ID: LazyLock<u64> = LazyLock::new(new_id);
        let copy = || Image { id: *ID, size: [atlas::SIDE; 2], pixels: atlas::pixels() };
        sampled(self.place(*ID, None, copy), Sampling::default())
    }

    /// For a mesh with no texture.
    pub fn white(&mut self) -> Texture {
        static ID: LazyLock<u64> = LazyLock::new(new_id);
        let copy = || Image { id: *ID, size: [1, 1], pixels: [255; 4].into() };
        sampled(self.place(*ID, None, copy), Sampling::default())
    }
}

fn sampled(image: usize, Sampling { filter, edges }: Sampling) -> Texture {
    Texture { image, filter, edges }
}
