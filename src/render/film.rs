//! The textures that a picture is drawn into. Most are made only when first needed.

use std::cell::OnceCell;

use wgpu::TextureView;

use super::bloom::Bloom;
use super::gpu::{Detail, Gpu};
use super::programs::{DEPTH_FORMAT, FINE_FORMAT, LIGHT_FORMAT};

/// What a film is made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Grade {
    pub size: [u32; 2],
    /// For each pixel of a mesh.
    pub samples: u32,
    pub has_rough_bloom: bool,
}

pub(super) struct Film {
    pub grade: Grade,
    pub bloom: Bloom,
    /// A distortion draws from one to the other.
    lights: [OnceCell<TextureView>; 2],
    ground: OnceCell<TextureView>,
    samples: OnceCell<Samples>,
    distances: OnceCell<TextureView>,
    veil: OnceCell<Veil>,
    shifts: OnceCell<TextureView>,
    sum: OnceCell<TextureView>,
    finished: OnceCell<TextureView>,
}

/// What meshes are drawn into.
pub(super) struct Samples {
    pub light: TextureView,
    pub depth: TextureView,
}

/// The translucent meshes of one `order`, flattened.
pub(super) struct Veil {
    pub range_samples: TextureView,
    /// Its own light, and the share that it lets through.
    pub light: TextureView,
    /// The distances of its nearest and farthest surfaces, and the nearest's share of the dimming.
    pub range: TextureView,
}

impl Film {
    pub fn new(gpu: &Gpu, grade: Grade) -> Self {
        let (lights, ground, samples, distances, veil, shifts, sum, finished) = Default::default();
        let bloom = Bloom::new(gpu, grade.size, grade.has_rough_bloom);
        Self { grade, bloom, lights, ground, samples, distances, veil, shifts, sum, finished }
    }

    fn plain<'a>(
        &self,
        gpu: &Gpu,
        cell: &'a OnceCell<TextureView>,
        format: wgpu::TextureFormat,
    ) -> &'a TextureView {
        cell.get_or_init(|| gpu.target(self.grade.size, format, Detail::Levels(1)))
    }

    fn sampled(&self, gpu: &Gpu, format: wgpu::TextureFormat) -> TextureView {
        gpu.target(
            self.grade.size,
            format,
            if self.grade.samples > 1 { Detail::Multisampled } else { Detail::Levels(1) },
        )
    }

    pub fn light(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.lights[0], gpu.film_format())
    }

    /// Makes the other texture the light, and gives the one that was.
    pub fn swap_light(&mut self, gpu: &Gpu) -> TextureView {
        let old = self.light(gpu).clone();
        self.lights.swap(0, 1);
        old
    }

    /// The solid meshes alone.
    pub fn ground(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.ground, LIGHT_FORMAT)
    }

    pub fn samples(&self, gpu: &Gpu) -> &Samples {
        self.samples.get_or_init(|| Samples {
            light: self.sampled(gpu, LIGHT_FORMAT),
            depth: self.sampled(gpu, DEPTH_FORMAT),
        })
    }

    /// How far away the solid meshes are.
    pub fn distances(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.distances, FINE_FORMAT)
    }

    pub fn veil(&self, gpu: &Gpu) -> &Veil {
        let target = || gpu.target(self.grade.size, LIGHT_FORMAT, Detail::Levels(1));
        self.veil.get_or_init(|| Veil {
            range_samples: self.sampled(gpu, LIGHT_FORMAT),
            light: target(),
            range: target(),
        })
    }

    /// How far distortions move each pixel.
    pub fn shifts(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.shifts, LIGHT_FORMAT)
    }

    /// The pictures of one opening of the shutter, added up.
    pub fn sum(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.sum, gpu.film_format())
    }

    /// A finished picture that is smaller than its window.
    pub fn finished(&self, gpu: &Gpu) -> &TextureView {
        self.plain(gpu, &self.finished, wgpu::TextureFormat::Rgba8Unorm)
    }
}
