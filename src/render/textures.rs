//! Sprites' images on the GPU, kept for as long as the effect keeps them.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use image::{ImageBuffer, Rgba};

use super::frame::Texture;
use super::gpu::{Detail, Gpu, attachment, begin_pass, fill};
use super::pipelines::{IMAGE_FORMAT, Pipelines, Program};
use super::smoke;
use crate::assets::Image;
use crate::math::color::{linear_to_srgb, srgb_to_linear};

#[derive(Default)]
pub(super) struct Textures {
    smoke: Option<wgpu::BindGroup>,
    /// By address. The weak pointer keeps that address from being given to another image.
    images: HashMap<usize, (Weak<Image>, wgpu::BindGroup)>,
}

impl Textures {
    pub fn get(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, texture: &Texture) -> &wgpu::BindGroup {
        match texture {
            Texture::Smoke => self.smoke.get_or_insert_with(|| upload(gpu, pipelines, &smoke::sheet())),
            Texture::Image(image) => {
                let entry = self.images.entry(Arc::as_ptr(image).addr());
                &entry.or_insert_with(|| (Arc::downgrade(image), upload(gpu, pipelines, &image.pixels()))).1
            }
        }
    }

    pub fn forget_dropped(&mut self) {
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
    }
}

fn upload(
    gpu: &Gpu,
    pipelines: &mut Pipelines,
    image: &ImageBuffer<Rgba<u8>, impl Deref<Target = [u8]>>,
) -> wgpu::BindGroup {
    let (width, height) = image.dimensions();
    let levels = width.max(height).ilog2() + 1;
    let texture = gpu.texture([width, height], IMAGE_FORMAT, Detail::Levels(levels));
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
    gpu.queue.write_texture(texture.as_image_copy(), &premultiplied(image), layout, texture.size());
    let level = |base_mip_level| {
        texture.create_view(&wgpu::TextureViewDescriptor {
            base_mip_level,
            mip_level_count: Some(1),
            ..Default::default()
        })
    };
    let mut encoder = gpu.encoder();
    for smaller in 1..levels {
        let source = pipelines.sampled(gpu, &level(smaller - 1));
        let mut pass = begin_pass(&mut encoder, &[Some(attachment(&level(smaller), None))], None);
        fill(&mut pass, pipelines.get(gpu, Program::Mipmap), &source);
    }
    gpu.queue.submit([encoder.finish()]);
    pipelines.sampled(gpu, &texture.create_view(&Default::default()))
}

/// Colour times alpha in linear light, so that filtering does not bleed in what is hidden.
fn premultiplied(rgba: &[u8]) -> Vec<u8> {
    static PRODUCTS: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
        let unit = |byte: u16| f32::from(byte) / 255.0;
        let product =
            |i: u16| (linear_to_srgb(srgb_to_linear(unit(i & 255)) * unit(i >> 8)) * 255.0).round() as u8;
        (0..=u16::MAX).map(product).collect()
    });
    let mut bytes = rgba.to_vec();
    for [color @ .., alpha] in bytes.as_chunks_mut::<4>().0 {
        *color = color.map(|channel| PRODUCTS[usize::from(*alpha) << 8 | usize::from(channel)]);
    }
    bytes
}
