//! An image, and the way in which it is read between and beyond its pixels.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::image::Image;
use crate::math::color::{linear_to_srgb, srgb_to_linear};
use crate::math::texels::{Side, Texels};

/// What lies between an image's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// A mix of the nearest four.
    #[default]
    Linear,
    /// The nearest, so that they stay square.
    Nearest,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Edge {
    /// The pixel at the edge.
    #[default]
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, turned over each time.
    Mirror,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub filter: Filter,
    /// Across, and up.
    pub edges: [Edge; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Texture {
    pub image: Arc<Image>,
    pub sampling: Sampling,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && self.sampling == other.sampling
    }
}

impl Texture {
    /// Linear colour and straight alpha. (0, 0) is the bottom left.
    pub fn at(&self, uv: Vec2) -> Vec4 {
        let Sampling { filter, edges } = self.sampling;
        let [across, up] = [0, 1].map(|axis| Side {
            pixels: self.image.size()[axis] as f32,
            repeats: edges[axis] == Edge::Repeat,
        });
        let [u, v] = [0, 1].map(|axis| match edges[axis] {
            Edge::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            _ => uv[axis],
        });
        let fetch = |at: u32| self.image.words()[at as usize];
        Texels { across, up, fetch }.at(u, v, filter == Filter::Linear).into()
    }
}

/// Colour times alpha in linear light, so that filtering does not bleed in what is hidden.
pub(crate) fn premultiplied(rgba: &[u8]) -> Vec<u8> {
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
