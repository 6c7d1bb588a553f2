//! Meshes for the host to upload, and their instances.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec4};

use super::batch::{Batch, Blend, Geometry};
use super::images::Images;
use super::kept::Kept;
use super::vertex::{MeshInstance, MeshVertex, Tint};
use crate::assets::{self, Edge, Swatch};
use crate::frame::{GpuStyle, Instance, MeshMaterial, Surface, edges, painted_vertices};

/// `OPAQUE` in `painted.wgsl`: any less alpha is left to the translucent pass.
const OPAQUE: f32 = 0.998;

/// A mesh for the host to upload once.
pub struct Mesh {
    id: u64,
    vertices: Vec<MeshVertex>,
    indices: Vec<u32>,
    parts: Vec<Part>,
    edges: Range<usize>,
}

/// The faces that share a material.
struct Part {
    indices: Range<usize>,
    /// Its place among the paint's.
    texture: Option<u32>,
    /// As a [`Swatch`] has it.
    cutoff: f32,
}

impl Mesh {
    /// The same in every list. It is never 0, and never stands for another shape.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// They are split at sharp edges, and at seams in the paint.
    pub fn vertices(&self) -> &[MeshVertex] {
        &self.vertices
    }

    /// Triangles, anticlockwise from outside, and then lines for a wireframe. A batch says which to draw.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    fn of(mesh: &assets::Mesh) -> Mesh {
        let swatches = mesh.swatches();
        let material = |&face: &usize| {
            (mesh.paint().and_then(|paint| paint.faces[face].texture), swatches(face)[0].cutoff.to_bits())
        };
        let mut faces: Vec<usize> = (0..mesh.triangles().len()).collect();
        faces.sort_by_cached_key(material);
        let mut start = 0;
        let parts = faces.chunk_by(|a, b| material(a) == material(b)).map(|faces| {
            let ((texture, cutoff), indices) = (material(&faces[0]), start..start + 3 * faces.len());
            start = indices.end;
            Part { indices, texture, cutoff: f32::from_bits(cutoff) }
        });
        let parts = parts.collect();

        let (places, swatches, triangles) = painted_vertices(mesh, &faces);
        let vertex = |([position, normal], Swatch { color, uv, .. }): ([glam::Vec3; 2], Swatch)| MeshVertex {
            position: position.into(),
            normal: normal.into(),
            uv: [uv.x, 1.0 - uv.y],
            color: (Vec4::from(color).with_w(1.0) * color[3]).into(),
        };
        // An edge is drawn once, however its two faces split its vertices.
        let mut split = vec![0; mesh.vertices().len()];
        for (&face, corners) in faces.iter().zip(&triangles) {
            mesh.triangles()[face]
                .iter()
                .zip(corners)
                .for_each(|(&own, &corner)| split[own as usize] = corner);
        }
        let mut indices = triangles.into_flattened();
        indices.extend(edges(mesh.triangles()).as_flattened().iter().map(|&own| split[own as usize]));
        let vertices = places.into_iter().zip(swatches).map(vertex).collect();
        Mesh { id: mesh.id(), vertices, edges: 3 * faces.len()..indices.len(), indices, parts }
    }
}

#[derive(Default)]
pub(super) struct Meshes {
    pub kept: Kept<assets::Mesh, Mesh>,
    pub instances: Vec<MeshInstance>,
}

impl Meshes {
    pub fn clear(&mut self) {
        self.kept.forget_dropped();
        self.instances.shrink_to(4 * self.instances.len());
        self.instances.clear();
    }

    /// Gives a batch for each part of the mesh. The `styles` lead to the world.
    pub fn add(
        &mut self,
        styles: &[GpuStyle],
        material: &MeshMaterial,
        instances: &[Instance],
        images: &mut Images,
    ) -> Vec<Batch> {
        let first = self.instances.len();
        self.instances
            .extend(instances.iter().map(|instance| place(instance, &styles[instance.style as usize])));
        let (source, is_wireframe) = (&material.mesh, material.surface == Surface::Wireframe);
        let mesh = self.kept.place(source.id(), Some(source), || Mesh::of(source));
        let (Mesh { parts, edges, .. }, instances) = (&self.kept.copies[mesh], first..self.instances.len());
        let lines = [Part { indices: edges.clone(), texture: None, cutoff: 0.0 }];
        let batch = |part: &Part| {
            let own = source.paint().zip(part.texture).map(|(paint, at)| &paint.textures[at as usize]);
            let mut texture = match material.texture.as_ref().or(own) {
                Some(texture) => images.of_script(texture),
                None => images.white(),
            };
            if part.cutoff == Swatch::GOES_ROUND {
                texture.edges[0] = Edge::Repeat;
            }
            let blends = part.cutoff < 0.0 || material.texture.is_some() || material.pixel.is_some();
            let blend = match material.surface {
                Surface::Solid => Blend::Solid { cutoff: if blends { OPAQUE } else { part.cutoff } },
                Surface::Translucent | Surface::Wireframe => Blend::Alpha,
                Surface::Overlay(blend) => Blend::translucent(blend),
            };
            let (indices, instances) = (part.indices.clone(), instances.clone());
            Batch {
                geometry: Geometry::Meshes { mesh, indices, instances, is_wireframe },
                blend,
                texture,
                pixel: None,
            }
        };
        if is_wireframe { &lines } else { &parts[..] }.iter().map(batch).collect()
    }
}

/// As `place` in `mesh.wgsl` does.
fn place(instance: &Instance, style: &GpuStyle) -> MeshInstance {
    let tint = Tint::of(style);
    let own = instance.transform(style.look.lag) * Affine3A::from_translation(-style.look.pivot);
    let (matrix, color) = (Mat4::from(style.transform() * own), tint.tame(instance.color()));
    MeshInstance {
        transform: [0, 1, 2].map(|row| matrix.row(row).into()),
        color: tint.premultiply(color),
        lit: style.look.lit,
        pixel_color: color.into(),
        row: instance.row,
    }
}
