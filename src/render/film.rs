//! The textures that a picture is drawn into. Those for meshes are made when first needed.

use std::cell::OnceCell;

use wgpu::TextureView;

use super::bloom::Bloom;
use super::gpu::{Detail, Gpu};
use super::pipelines::{DEPTH_FORMAT, DISTANCES_FORMAT, LIGHT_FORMAT};

pub(super) struct Film {
    pub size: [u32; 2],
    pub light: TextureView,
    pub bloom: Bloom,
    samples: OnceCell<Samples>,
    distances: OnceCell<TextureView>,
    veil: OnceCell<Veil>,
}

/// Meshes are drawn with several samples for each pixel.
pub(super) struct Samples {
    pub light: TextureView,
    pub depth: TextureView,
}

/// All translucent meshes, flattened into one layer.
pub(super) struct Veil {
    pub range_samples: TextureView,
    /// Its own light, and the share that it lets through.
    pub light: TextureView,
    /// The distances of its nearest and farthest surfaces, and the nearest's share of the dimming.
    pub range: TextureView,
}

impl Film {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let light = gpu.target(size, LIGHT_FORMAT, Detail::Levels(1));
        let (samples, distances, veil) = Default::default();
        Self { size, light, bloom: Bloom::new(gpu, size), samples, distances, veil }
    }

    pub fn samples(&self, gpu: &Gpu) -> &Samples {
        let target = |format| gpu.target(self.size, format, Detail::Multisampled);
        self.samples.get_or_init(|| Samples { light: target(LIGHT_FORMAT), depth: target(DEPTH_FORMAT) })
    }

    /// How far away the solid meshes are.
    pub fn distances(&self, gpu: &Gpu) -> &TextureView {
        self.distances.get_or_init(|| gpu.target(self.size, DISTANCES_FORMAT, Detail::Levels(1)))
    }

    pub fn veil(&self, gpu: &Gpu) -> &Veil {
        let target = |detail| gpu.target(self.size, LIGHT_FORMAT, detail);
        self.veil.get_or_init(|| Veil {
            range_samples: target(Detail::Multisampled),
            light: target(Detail::Levels(1)),
            range: target(Detail::Levels(1)),
        })
    }
}
