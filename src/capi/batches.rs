//! A batch and what it refers to, as the host sees them.

use std::ffi::c_char;

use super::arguments::start_of;
use crate::draw::{Batch, Blend, Edge, Filter, Geometry, Image, Mesh, MeshVertex, Pixel};

#[repr(C)]
pub struct ennead_image {
    pub id: u64,
    pub width: u32,
    pub height: u32,
    pub pixels: *const u8,
    pub reserved: [u64; 4],
}

impl ennead_image {
    pub fn of(image: &Image) -> Self {
        let [width, height] = image.size();
        Self { id: image.id(), width, height, pixels: start_of(image.pixels()), reserved: [0; 4] }
    }
}

#[repr(C)]
pub struct ennead_mesh {
    pub id: u64,
    pub vertices: *const MeshVertex,
    pub vertex_count: usize,
    pub indices: *const u32,
    pub index_count: usize,
    pub reserved: [u64; 4],
}

impl ennead_mesh {
    pub fn of(mesh: &Mesh) -> Self {
        Self {
            id: mesh.id(),
            vertices: start_of(mesh.vertices()),
            vertex_count: mesh.vertices().len(),
            indices: start_of(mesh.indices()),
            index_count: mesh.indices().len(),
            reserved: [0; 4],
        }
    }
}

#[repr(C)]
pub struct ennead_pixel {
    pub id: u64,
    pub wgsl: *const c_char,
    pub words: *const u32,
    pub word_count: usize,
    pub data_id: u64,
    pub data: *const u32,
    pub data_count: usize,
    pub reserved: [u64; 4],
}

impl ennead_pixel {
    pub fn of(pixel: &Pixel, wgsl: *const c_char) -> Self {
        Self {
            id: pixel.id(),
            wgsl,
            words: start_of(pixel.words()),
            word_count: pixel.words().len(),
            data_id: pixel.data_id(),
            data: start_of(pixel.data()),
            data_count: pixel.data().len(),
            reserved: [0; 4],
        }
    }
}

pub type ennead_geometry = i32;
pub const ENNEAD_GEOMETRY_TRIANGLES: ennead_geometry = 0;
pub const ENNEAD_GEOMETRY_SPRITES: ennead_geometry = 1;
pub const ENNEAD_GEOMETRY_MESHES: ennead_geometry = 2;
pub const ENNEAD_GEOMETRY_WIREFRAMES: ennead_geometry = 3;

pub type ennead_blend = i32;
pub const ENNEAD_BLEND_SOLID: ennead_blend = 0;
pub const ENNEAD_BLEND_ALPHA: ennead_blend = 1;
pub const ENNEAD_BLEND_MULTIPLY: ennead_blend = 2;
pub const ENNEAD_BLEND_DISTORT: ennead_blend = 3;

pub type ennead_filter = i32;
pub const ENNEAD_FILTER_LINEAR: ennead_filter = 0;
pub const ENNEAD_FILTER_NEAREST: ennead_filter = 1;

pub type ennead_edge = i32;
pub const ENNEAD_EDGE_CLAMP: ennead_edge = 0;
pub const ENNEAD_EDGE_REPEAT: ennead_edge = 1;
pub const ENNEAD_EDGE_MIRROR: ennead_edge = 2;

#[repr(C)]
pub struct ennead_batch {
    pub geometry: ennead_geometry,
    pub first: usize,
    pub count: usize,
    pub mesh: *const ennead_mesh,
    pub mesh_first: usize,
    pub mesh_count: usize,
    pub blend: ennead_blend,
    pub cutoff: f32,
    pub image: *const ennead_image,
    pub filter: ennead_filter,
    pub edges: [ennead_edge; 2],
    pub pixel: *const ennead_pixel,
    pub reserved: [u64; 4],
}

impl ennead_batch {
    pub fn of(
        batch: &Batch,
        images: &[ennead_image],
        meshes: &[ennead_mesh],
        pixels: &[ennead_pixel],
    ) -> Self {
        let (geometry, items, mesh, mesh_indices) = match &batch.geometry {
            Geometry::Triangles(indices) => (ENNEAD_GEOMETRY_TRIANGLES, indices, None, &(0..0)),
            Geometry::Sprites(sprites) => (ENNEAD_GEOMETRY_SPRITES, sprites, None, &(0..0)),
            Geometry::Meshes { mesh, indices, instances, is_wireframe } => {
                let geometry =
                    if *is_wireframe { ENNEAD_GEOMETRY_WIREFRAMES } else { ENNEAD_GEOMETRY_MESHES };
                (geometry, instances, Some(*mesh), indices)
            }
        };
        let (blend, cutoff) = match batch.blend {
            Blend::Solid { cutoff } => (ENNEAD_BLEND_SOLID, cutoff),
            Blend::Alpha => (ENNEAD_BLEND_ALPHA, 0.0),
            Blend::Multiply => (ENNEAD_BLEND_MULTIPLY, 0.0),
            Blend::Distort => (ENNEAD_BLEND_DISTORT, 0.0),
        };
        Self {
            geometry,
            first: items.start,
            count: items.len(),
            mesh: mesh.map_or(std::ptr::null(), |at| &meshes[at]),
            mesh_first: mesh_indices.start,
            mesh_count: mesh_indices.len(),
            blend,
            cutoff,
            image: &images[batch.texture.image],
            filter: match batch.texture.filter {
                Filter::Linear => ENNEAD_FILTER_LINEAR,
                Filter::Nearest => ENNEAD_FILTER_NEAREST,
            },
            edges: batch.texture.edges.map(|edge| match edge {
                Edge::Clamp => ENNEAD_EDGE_CLAMP,
                Edge::Repeat => ENNEAD_EDGE_REPEAT,
                Edge::Mirror => ENNEAD_EDGE_MIRROR,
            }),
            pixel: batch.pixel.map_or(std::ptr::null(), |at| &pixels[at]),
            reserved: [0; 4],
        }
    }
}
