//! Questions about a resource that take a search to answer. The interpreter asks the same ones.

use super::Resource;

/// Its arguments and its answer are f32 words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// A point and its normal on a mesh, from three draws.
    Sample,
    /// The colour at the point that `Sample` gives.
    SampleColor,
    /// A point of an image and its colour, from four draws.
    SampleImage,
}

impl Query {
    pub const MAX_WORDS: usize = 8;

    pub(super) fn outputs(self) -> usize {
        match self {
            Query::Sample | Query::SampleImage => 6,
            Query::SampleColor => 3,
        }
    }

    /// Any words are allowed, NaN among them.
    pub(super) fn answer(self, resource: &Resource, words: [f32; Self::MAX_WORDS]) -> [f32; Self::MAX_WORDS] {
        let draws = [words[0], words[1], words[2]];
        let (first, second) = match (self, resource) {
            (Query::Sample, Resource::Mesh(mesh)) => mesh.sample(draws),
            (Query::SampleColor, Resource::Mesh(mesh)) => (mesh.sample_color(draws), Default::default()),
            (Query::SampleImage, Resource::Image(image)) => {
                let (point, color) =
                    image.sample([words[0], words[1], words[2], words[3]]).unwrap_or_default();
                (point.extend(0.0), color)
            }
            _ => Default::default(),
        };
        [first.x, first.y, first.z, second.x, second.y, second.z, 0.0, 0.0]
    }
}
