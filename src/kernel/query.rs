//! Questions about a resource that take a search to answer. The interpreter asks the same ones.

use glam::Vec3;

use super::{Resource, Type};
use crate::assets::{Cast, Closest, Hit};
use crate::error::Result;
use crate::neighbours::Probe;

/// Its arguments and its answer are f32 words, or integers that travel as the f32 with their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// A point and its normal on a mesh, from three draws.
    Sample,
    /// The colour at the point that `Sample` gives.
    SampleColor,
    /// A point of an image and its colour, from four draws.
    SampleImage,
    /// From a point, a greatest distance and a scale: 1 if a mesh is that near, then its nearest point, the
    /// normal there and the distance.
    Closest,
    /// From a segment's ends and a scale: 1 if it meets a mesh, then the first point and the normal there.
    Cast,
    /// The row of the nearest particle, from a probe as `Op::NextNeighbour` takes it.
    Nearest,
    /// The row of a particle, from the halves of its id.
    Find,
}

/// Far more than is usual, since a search among particles that are all as near visits each.
const NEAREST_WORK: usize = 4096;

type Words = [f32; Query::MAX_WORDS];

#[inline(always)]
fn vector(words: &Words, at: usize) -> Vec3 {
    Vec3::from_slice(&words[at..])
}

#[inline(always)]
fn id(words: &Words, at: usize) -> u64 {
    u64::from(words[at].to_bits()) | u64::from(words[at + 1].to_bits()) << 32
}

#[inline(always)]
fn words_of(hit: Option<Hit>) -> [f32; 8] {
    hit.map_or([0.0; 8], |Hit { point: p, normal: n, distance }| {
        [1.0, p.x, p.y, p.z, n.x, n.y, n.z, distance]
    })
}

impl Query {
    pub const MAX_WORDS: usize = 9;

    pub(super) fn outputs(self) -> usize {
        match self {
            Query::Sample | Query::SampleImage => 6,
            Query::SampleColor => 3,
            Query::Closest => 8,
            Query::Cast => 7,
            Query::Nearest | Query::Find => 1,
        }
    }

    pub(super) fn output_type(self) -> Type {
        if let Query::Nearest | Query::Find = self { Type::Bits } else { Type::Real }
    }

    /// Gives `reply` each question's key, its answer and the work that it took, in any order. A question
    /// that gets no reply has zeros for its answer. Any words are allowed, NaN among them.
    #[inline(always)]
    pub(super) fn answer(
        self,
        resource: &Resource,
        mut questions: impl Iterator<Item = (usize, Words)>,
        mut reply: impl FnMut(usize, &[f32], usize) -> Result<()>,
    ) -> Result<()> {
        match (self, resource) {
            (Query::Nearest, Resource::Points(points)) => questions.try_for_each(|(key, words)| {
                let probe =
                    Probe { centre: vector(&words, 0).into(), radius: words[3], except: id(&words, 4) };
                reply(key, &[f32::from_bits(points.nearest(&probe)?)], NEAREST_WORK)
            }),
            (Query::Find, Resource::Points(points)) => questions
                .try_for_each(|(key, words)| reply(key, &[f32::from_bits(points.row_of(id(&words, 0))?)], 1)),
            (Query::Closest, Resource::Mesh(mesh)) if let Some(tree) = mesh.tree() => {
                let search = |words| Closest::new(tree, vector(&words, 0), words[3], vector(&words, 4));
                let searches = questions.filter_map(|(key, words)| Some((key, search(words)?)));
                tree.search_each(searches, |key, hit, work| reply(key, &words_of(hit), work))
            }
            (Query::Cast, Resource::Mesh(mesh)) if let Some(tree) = mesh.tree() => {
                let search = |words| Cast::new(tree, vector(&words, 0), vector(&words, 3), vector(&words, 6));
                let searches = questions.filter_map(|(key, words)| Some((key, search(words)?)));
                tree.search_each(searches, |key, hit, work| reply(key, &words_of(hit), work))
            }
            _ => questions.try_for_each(|(key, words)| reply(key, &self.sample(resource, words), 1)),
        }
    }

    #[inline(always)]
    fn sample(self, resource: &Resource, words: Words) -> [f32; 6] {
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
        [first.x, first.y, first.z, second.x, second.y, second.z]
    }
}
