//! What each render pipeline is for, and the formats that it draws to.

use wgpu::TextureFormat;

use crate::effect::Blend;
use crate::frame::{Features, Surface};

/// Linear light, premultiplied by coverage.
pub(super) const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Also a distance for each of a pixel's four samples.
pub(super) const FINE_FORMAT: TextureFormat = TextureFormat::Rgba32Float;
pub(super) const IMAGE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// What may stand in front of something translucent.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Obstacles {
    pub solids: bool,
    pub veil: bool,
}

/// What a finished picture holds. The numbers are also in `finish.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Opaque = 0,
    /// With straight alpha, for programs that blend in sRGB.
    Transparent = 1,
    /// The same, for those that blend in linear light.
    TransparentLinear = 2,
    /// Linear light, with no tone mapping.
    Light = 3,
    /// The same, with premultiplied alpha.
    TransparentLight = 4,
}

impl Output {
    pub fn is_transparent(self) -> bool {
        matches!(self, Output::Transparent | Output::TransparentLinear | Output::TransparentLight)
    }

    pub(super) fn format(self) -> TextureFormat {
        match self {
            Output::Light | Output::TransparentLight => FINE_FORMAT,
            _ => TextureFormat::Rgba8Unorm,
        }
    }
}

/// Where meshes and quads are drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stage {
    /// For each pixel of a mesh or, in a host's pass, of everything.
    pub samples: u32,
    /// It is a pass of a host's kiss3d scene, in place of all of ours.
    pub is_hosted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    /// A wireframe is never painted, and an overlay always is.
    Mesh {
        surface: Surface,
        painted: bool,
        obstacles: Obstacles,
        stage: Stage,
    },
    Quads {
        long: bool,
        features: Features,
        blend: Blend,
        obstacles: Obstacles,
        stage: Stage,
    },
    SolidDistances {
        samples: u32,
    },
    LayVeil {
        samples: u32,
    },
    LaySolids,
    Fade,
    Distort,
    /// Adds the pass's blend constant times a picture.
    Accumulate,
    Mipmap,
    BloomExtract,
    BloomShrink,
    BloomSpread,
    Finish {
        output: Output,
        bloom: bool,
        ground: bool,
        format: TextureFormat,
    },
    /// Fills the window with a smaller finished picture.
    Stretch(TextureFormat),
}

impl Program {
    pub fn mesh(surface: Surface, painted: bool, obstacles: Obstacles, stage: Stage) -> Program {
        let obstacles = match surface {
            Surface::Overlay(_) => obstacles,
            Surface::Translucent => Obstacles { veil: false, ..obstacles },
            Surface::Solid | Surface::Wireframe => Obstacles::default(),
        };
        Program::Mesh { surface, painted, obstacles, stage }
    }

    /// Whether one can be drawn in place of the other, if not as well.
    pub fn stands_in_for(mut self, mut other: Program) -> bool {
        for program in [&mut self, &mut other] {
            if let Program::Mesh { obstacles, .. } | Program::Quads { obstacles, .. } = program {
                *obstacles = Obstacles::default();
            }
        }
        self == other
    }
}
