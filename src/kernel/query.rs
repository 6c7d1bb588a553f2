//! Questions about a resource that take a search to answer. The interpreter asks the same ones.

use super::Resource;

/// Its arguments and its answer are f32 words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// A point and its normal on a mesh, from three draws.
    Sample,
}

impl Query {
    pub const MAX_WORDS: usize = 8;

    pub(super) fn outputs(self) -> usize {
        match self {
            Query::Sample => 6,
        }
    }

    /// Any words are allowed, NaN among them.
    pub(super) fn answer(self, resource: &Resource, words: [f32; Self::MAX_WORDS]) -> [f32; Self::MAX_WORDS] {
        let Resource::Mesh(mesh) = resource else { return [0.0; Self::MAX_WORDS] };
        match self {
            Query::Sample => {
                let (point, normal) = mesh.sample([words[0], words[1], words[2]]);
                [point.x, point.y, point.z, normal.x, normal.y, normal.z, 0.0, 0.0]
            }
        }
    }
}
