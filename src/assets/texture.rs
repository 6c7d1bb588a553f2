//! An image, and the way in which it is read between and beyond its pixels.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::image::Image;
use crate::math::texels::{Side, Texels};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    #[default]
    Linear,
    Nearest,
}

/// What lies past an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Edge {
    #[default]
    Clamp,
    Repeat,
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
