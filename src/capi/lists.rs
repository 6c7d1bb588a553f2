//! A draw list, as the host sees it.

use std::collections::HashMap;
use std::ffi::c_char;

use super::arguments::start_of;
use super::batches::{ennead_batch, ennead_image, ennead_mesh, ennead_pixel};
use super::texts::Texts;
use crate::draw::{DrawList, MeshInstance, Pixel, PixelVertex, Sprite, Vertex, View};
use crate::live::Stage;

#[repr(C)]
pub struct ennead_draw_list {
    pub batches: *const ennead_batch,
    pub batch_count: usize,
    pub vertices: *const Vertex,
    pub vertex_count: usize,
    pub indices: *const u32,
    pub index_count: usize,
    pub sprites: *const Sprite,
    pub sprite_count: usize,
    pub mesh_instances: *const MeshInstance,
    pub mesh_instance_count: usize,
    pub pixel_vertices: *const PixelVertex,
    pub pixel_vertex_count: usize,
    pub images: *const ennead_image,
    pub image_count: usize,
    pub meshes: *const ennead_mesh,
    pub mesh_count: usize,
    pub pixels: *const ennead_pixel,
    pub pixel_count: usize,
    pub reserved: [u64; 8],
}

/// What the last list points to.
pub struct LentList {
    /// Without sprite instances, and with them. A host may ask for each in turn.
    lists: [DrawList; 2],
    batches: Vec<ennead_batch>,
    images: Vec<ennead_image>,
    meshes: Vec<ennead_mesh>,
    pixels: Vec<ennead_pixel>,
    /// Each pixel's WGSL by its id, so that it is not copied in every frame.
    shaders: HashMap<u64, (*const c_char, Texts)>,
}

// SAFETY: its pointers lead only to what it owns, and the lists are `Send` themselves.
unsafe impl Send for LentList where DrawList: Send {}

impl Default for LentList {
    fn default() -> Self {
        Self {
            lists: [DrawList::default(), DrawList::with_sprite_instances()],
            batches: Vec::new(),
            images: Vec::new(),
            meshes: Vec::new(),
            pixels: Vec::new(),
            shaders: HashMap::new(),
        }
    }
}

impl LentList {
    pub fn draw(&mut self, stage: &Stage, view: &View, has_sprite_instances: bool) -> ennead_draw_list {
        let Self { lists, batches, images, meshes, pixels, shaders } = self;
        let list = &mut lists[usize::from(has_sprite_instances)];
        stage.draw(view, list);

        shaders.retain(|id, _| list.pixels().iter().any(|pixel| pixel.id() == *id));
        let lend_pixel = |pixel: &Pixel| {
            let (wgsl, _) = shaders.entry(pixel.id()).or_insert_with(|| {
                let mut texts = Texts::default();
                (texts.lend(pixel.wgsl()), texts)
            });
            ennead_pixel::of(pixel, *wgsl)
        };
        *pixels = list.pixels().iter().map(lend_pixel).collect();
        *images = list.images().iter().map(ennead_image::of).collect();
        *meshes = list.meshes().iter().map(ennead_mesh::of).collect();
        *batches =
            list.batches().iter().map(|batch| ennead_batch::of(batch, images, meshes, pixels)).collect();
        ennead_draw_list {
            batches: start_of(batches),
            batch_count: batches.len(),
            vertices: start_of(list.vertices()),
            vertex_count: list.vertices().len(),
            indices: start_of(list.indices()),
            index_count: list.indices().len(),
            sprites: start_of(list.sprites()),
            sprite_count: list.sprites().len(),
            mesh_instances: start_of(list.mesh_instances()),
            mesh_instance_count: list.mesh_instances().len(),
            pixel_vertices: start_of(list.pixel_vertices()),
            pixel_vertex_count: list.pixel_vertices().len(),
            images: start_of(images),
            image_count: images.len(),
            meshes: start_of(meshes),
            mesh_count: meshes.len(),
            pixels: start_of(pixels),
            pixel_count: pixels.len(),
            reserved: [0; 8],
        }
    }
}
