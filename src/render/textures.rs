//! Images on the GPU, kept for as long as the effect keeps them.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use image::{ImageBuffer, Rgba, RgbaImage};

use super::gpu::{Detail, Gpu, attachment, begin_pass};
use super::pipelines::Pipelines;
use super::programs::{IMAGE_FORMAT, Program};
use crate::assets::{Image, Sampling, Texture, premultiplied};
use crate::frame::{PUFFS_ACROSS, QuadTexture, SMOKE_PIXELS, smoke_density};

struct Uploaded {
    /// It keeps the address from being given to another image.
    image: Weak<Image>,
    view: wgpu::TextureView,
    bindings: HashMap<Sampling, wgpu::BindGroup>,
}

#[derive(Default)]
pub(super) struct Textures {
    smoke: Option<wgpu::BindGroup>,
    white: Option<wgpu::BindGroup>,
    /// By address, and the columns and rows of its cells.
    images: HashMap<(usize, [u32; 2]), Uploaded>,
}

impl Textures {
    pub fn get(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, texture: &QuadTexture) -> &wgpu::BindGroup {
        match texture {
            QuadTexture::Smoke => {
                self.smoke.get_or_insert_with(|| built_in(gpu, pipelines, &smoke_sheet(), PUFFS_ACROSS))
            }
            QuadTexture::Image(texture, cells) => self.image(gpu, pipelines, texture, *cells),
        }
    }

    pub fn image(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        &Texture { ref image, sampling }: &Texture,
        cells: [u32; 2],
    ) -> &wgpu::BindGroup {
        let Uploaded { view, bindings, .. } =
            self.images.entry((Arc::as_ptr(image).addr(), cells)).or_insert_with(|| {
                let view = upload(gpu, pipelines, &image.pixels(), cells);
                Uploaded { image: Arc::downgrade(image), view, bindings: HashMap::new() }
            });
        bindings.entry(sampling).or_insert_with(|| pipelines.sampled_as(gpu, view, sampling))
    }

    /// For the faces of a painted mesh that have no texture.
    pub fn white(&mut self, gpu: &Gpu, pipelines: &mut Pipelines) -> &wgpu::BindGroup {
        self.white
            .get_or_insert_with(|| built_in(gpu, pipelines, &RgbaImage::from_pixel(1, 1, Rgba([255; 4])), 1))
    }

    pub fn forget_dropped(&mut self) {
        self.images.retain(|_, uploaded| uploaded.image.strong_count() > 0);
    }
}

fn built_in(gpu: &Gpu, pipelines: &mut Pipelines, image: &RgbaImage, cells_across: u32) -> wgpu::BindGroup {
    let view = upload(gpu, pipelines, image, [cells_across; 2]);
    pipelines.sampled(gpu, &view)
}

fn upload(
    gpu: &Gpu,
    pipelines: &mut Pipelines,
    image: &ImageBuffer<Rgba<u8>, impl Deref<Target = [u8]>>,
    [columns, rows]: [u32; 2],
) -> wgpu::TextureView {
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
        let word = columns | rows << 14 | u32::from(smaller == 1) << 28;
        pass.set_pipeline(pipelines.get(gpu, Program::Mipmap));
        pass.set_bind_group(0, &source, &[]);
        pass.draw(0..3, word..word + 1);
    }
    gpu.queue.submit([encoder.finish()]);
    texture.create_view(&Default::default())
}

fn smoke_sheet() -> RgbaImage {
    RgbaImage::from_fn(SMOKE_PIXELS, SMOKE_PIXELS, |x, y| {
        let alpha = smoke_density((glam::vec2(x as f32, y as f32) + 0.5) / SMOKE_PIXELS as f32);
        Rgba([255, 255, 255, (alpha * 255.0).round() as u8])
    })
}
