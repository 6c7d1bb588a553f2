//! What a program reads besides its particles.

use std::sync::Arc;

use super::gather::{Heap, Root};
use crate::assets::{Image, Mesh};
use crate::device::Mirrored;
use crate::neighbours::{Indexes, Points, Request};

#[derive(Clone)]
pub(crate) enum Resource {
    Root(Root),
    List(Arc<[f64]>),
    Words(Arc<dyn AsRef<[u32]> + Send + Sync>),
    /// Its words can be fetched too.
    Image(Arc<Image>),
    /// Words that a device may have made, or may read.
    Mirrored(Arc<Mirrored>),
    Points(Arc<Points>),
    /// The same, for a pass on a device.
    Indexes(Arc<Indexes>),
    /// It holds the place of a part of an emitter, until a pass is about to run.
    Request(Request),
    Mesh(Arc<Mesh>),
    /// A list from a mesh: x, y or z of its vertices (0 to 2) or normals (3 to 5), or a corner of
    /// each triangle, from 1 (6 to 8).
    MeshPart(Arc<Mesh>, u8),
}

impl Resource {
    #[inline]
    pub(super) fn element(&self, index: f64) -> f64 {
        match self {
            Resource::List(list) if index >= 0.0 => list.get(index as usize).copied().unwrap_or(0.0),
            Resource::MeshPart(mesh, part) if index >= 0.0 => {
                let (index, axis) = (index as usize, usize::from(part % 3));
                match part / 3 {
                    0 => mesh.vertices().get(index).map_or(0.0, |vertex| vertex[axis].into()),
                    1 => mesh.normals().get(index).map_or(0.0, |normal| normal[axis].into()),
                    _ => mesh.triangles().get(index).map_or(0.0, |corners| f64::from(corners[axis]) + 1.0),
                }
            }
            _ => 0.0,
        }
    }

    #[inline]
    pub(super) fn words(&self) -> &[u32] {
        match self {
            Resource::Words(words) => (**words).as_ref(),
            Resource::Mirrored(words) => words.words(),
            Resource::Image(image) => image.words(),
            _ => &[],
        }
    }

    /// Its words, or a zero if it has none.
    #[inline]
    pub(super) fn fetchable(&self) -> &[u32] {
        Some(self.words()).filter(|words| !words.is_empty()).unwrap_or(&[0])
    }

    /// Whether both are one thing that never changes.
    pub fn is_same(&self, other: &Resource) -> bool {
        match (self, other) {
            (Resource::List(a), Resource::List(b)) => {
                a.iter().map(|x| x.to_bits()).eq(b.iter().map(|x| x.to_bits()))
            }
            (Resource::Image(a), Resource::Image(b)) => Arc::ptr_eq(a, b),
            (Resource::Mesh(a), Resource::Mesh(b)) => Arc::ptr_eq(a, b),
            (Resource::MeshPart(a, part), Resource::MeshPart(b, other)) => Arc::ptr_eq(a, b) && part == other,
            _ => false,
        }
    }

    pub fn root(&self) -> Option<Root> {
        if let Resource::Root(root) = self { Some(*root) } else { None }
    }
}

/// They may change between runs.
#[derive(Default)]
pub(crate) struct Inputs {
    pub numbers: Vec<f64>,
    pub resources: Vec<Resource>,
}

impl Clone for Inputs {
    fn clone(&self) -> Inputs {
        Inputs { numbers: self.numbers.clone(), resources: self.resources.clone() }
    }

    /// Unlike the derived one, it keeps its memory.
    fn clone_from(&mut self, source: &Inputs) {
        self.numbers.clone_from(&source.numbers);
        self.resources.clone_from(&source.resources);
    }
}

impl Inputs {
    pub fn is_same(&self, other: &Inputs) -> bool {
        let bits = |numbers| bytemuck::cast_slice::<f64, u64>(numbers);
        bits(&self.numbers) == bits(&other.numbers) && self.has_same_resources(other)
    }

    pub fn has_same_resources(&self, other: &Inputs) -> bool {
        self.resources.len() == other.resources.len()
            && self.resources.iter().zip(&other.resources).all(|(own, other)| own.is_same(other))
    }
}

/// The heap that the roots among `resources` lie in.
#[inline]
pub(super) fn heap(resources: &[Resource]) -> Option<&'static dyn Heap> {
    resources.iter().find_map(|resource| Some(resource.root()?.heap))
}
