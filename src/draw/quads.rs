//! Lays a frame's records out as vertices, or as instances of sprites.

use std::ops::Range;

use glam::{Vec2, Vec3A, Vec4, vec2};

use super::batch::Geometry;
use super::segments::{Corner, Segments};
use super::sprites::{Placed, Placing};
use super::vertex::{PixelVertex, Sprite, Vertex};
use super::view::Eye;
use crate::assets::{Filter, Texture};
use crate::effect::Blend;
use crate::error::Result;
use crate::frame::{FRAME, Features, Frame, GpuStyle, QuadMaterial, QuadTexture, Record, SHORT};
use crate::kernel::Threads;
use crate::limits::Lease;
use crate::math::simd::{Level, dispatch};
use crate::particles::prefetch;

/// Sprites laid out by one thread at a time, and how far ahead it asks for memory.
const TASK: usize = 1 << 13;
const AHEAD: usize = 32;
/// Four vertices and six indices.
const QUAD_BYTES: usize = size_of::<([Vertex; 4], [u32; 6])>();
/// A segment has its own quad, and may have two round ends.
const QUADS_IN_A_SEGMENT: usize = 3;
/// A quad's corners, in the order of its vertices.
const CORNERS: [Vec2; 4] = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)];

/// What records must share to be in one batch.
#[derive(Clone, PartialEq)]
pub(super) struct Material {
    /// `None` is the atlas.
    pub texture: Option<Texture>,
    pub blend: Blend,
    pub order: i8,
    pub pixel: Option<usize>,
    pub mesh: Option<usize>,
    has_segments: bool,
}

impl Material {
    pub fn of(&QuadMaterial { ref texture, features, blend, order, pixel, mesh }: &QuadMaterial) -> Material {
        let texture = match texture {
            Some(QuadTexture::Image(texture, _)) => Some(texture.clone()),
            _ => None,
        };
        let has_segments = features.has(Features::TRAILS | Features::BANDS);
        Material { texture, blend, order, pixel, mesh, has_segments }
    }

    /// Sprites can be drawn as vertices, among segments.
    pub fn joins(&self, host: &Material) -> bool {
        let rest = |one: &Material| (one.blend, one.pixel, one.mesh);
        host.has_segments && rest(self) == rest(host) && self.texture == host.texture
    }
}

/// A frame, and all else that it takes to give its records their shapes.
pub(super) struct Shapes<'a> {
    pub frame: &'a Frame,
    /// Their `to_eye` leads to the world.
    pub styles: &'a [GpuStyle],
    placings: Vec<Placing>,
    pub eye: Eye,
    pub fraction: f32,
}

impl<'a> Shapes<'a> {
    pub fn new(frame: &'a Frame, styles: &'a [GpuStyle], eye: Eye, fraction: f32) -> Self {
        Shapes {
            frame,
            styles,
            placings: styles.iter().map(|style| Placing::new(style, &eye)).collect(),
            eye,
            fraction,
        }
    }
}

/// The records of one batch.
#[derive(Clone, Copy)]
struct Records<'a> {
    shapes: &'a Shapes<'a>,
    words: &'a [u32],
    stride: usize,
    /// `None` if they are drawn as they lie.
    order: Option<&'a [u32]>,
    /// How far within a cell of the script's image its sprite stays, so that no other cell is mixed in.
    /// `None` for the atlas.
    inset: Option<Vec2>,
}

impl Records<'_> {
    /// `stride` is the records' own. Where it is a constant, the words that they lack cost nothing.
    #[inline(always)]
    fn at(&self, item: usize, stride: usize) -> Record<'_> {
        let (index, ahead) = match self.order {
            Some(order) => (order[item] as usize, order.get(item + AHEAD).copied().unwrap_or(0) as usize),
            None => (item, item + AHEAD),
        };
        prefetch(self.words.as_ptr().wrapping_add(ahead * stride));
        Record::new(&self.words[index * stride..index * stride + stride])
    }

    /// For records that are all sprites.
    fn lay_out<T: Send>(&self, first: usize, slots: &mut [T], threads: &Threads, form: impl Form<T>) {
        threads.for_each(slots.chunks_mut(TASK).enumerate(), |(task, slots)| {
            let first = first + task * TASK;
            dispatch!(Level::widest_up_to_avx2(), simd => match self.stride {
                SHORT => self.lay_out_from(first, slots, SHORT, &form),
                stride => self.lay_out_from(first, slots, stride, &form),
            });
        });
    }

    #[inline(always)]
    fn lay_out_from<T>(self, first: usize, slots: &mut [T], stride: usize, form: &impl Form<T>) {
        let (placings, eye) = (&self.shapes.placings[..], self.shapes.eye);
        for (slot, item) in slots.iter_mut().zip(first..) {
            prefetch(std::ptr::from_ref(slot).wrapping_add(AHEAD));
            let record = self.at(item, stride);
            let placing = &placings[record.style()];
            let placed = placing.place(record, &eye, self.inset);
            *slot = form.of(&placed, placing.tint.premultiply(placed.color));
        }
    }
}

/// How a sprite is given to the host. It is not a closure, since it must be inlined.
trait Form<T>: Sync {
    fn of(&self, placed: &Placed, color: [f32; 4]) -> T;
}

struct AsInstance;
struct AsVertices;

impl Form<Sprite> for AsInstance {
    #[inline(always)]
    fn of(&self, &Placed { center, right, up, region, .. }: &Placed, color: [f32; 4]) -> Sprite {
        Sprite { center: center.into(), right: right.into(), up: up.into(), region: region.into(), color }
    }
}

impl Form<[Vertex; 4]> for AsVertices {
    #[inline(always)]
    fn of(&self, &Placed { center, right, up, region, .. }: &Placed, color: [f32; 4]) -> [Vertex; 4] {
        let vertex = |position: Vec3A, uv| Vertex { position: position.into(), uv, color };
        let (bottom, top) = (center - up, center + up);
        [
            vertex(bottom - right, [region.x, region.w]),
            vertex(bottom + right, [region.z, region.w]),
            vertex(top - right, [region.x, region.y]),
            vertex(top + right, [region.z, region.y]),
        ]
    }
}

/// A list that is not wiped between frames, since all that it grows by is then written.
#[derive(Default)]
pub(super) struct Buffer<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub fn as_slice(&self) -> &[T] {
        &self.items[..self.len]
    }

    fn grow(&mut self, count: usize) -> &mut [T] {
        let start = self.len;
        self.len = start + count;
        self.items.resize(self.items.len().max(self.len), T::default());
        &mut self.items[start..self.len]
    }

    fn clear(&mut self) {
        shrink(&mut self.items, std::mem::take(&mut self.len));
    }
}

/// Gives back the memory of a frame that was far larger than the last.
fn shrink<T>(items: &mut Vec<T>, used: usize) {
    let most = 4 * used.max(4096);
    items.truncate(most);
    items.shrink_to(2 * most);
}

#[derive(Default)]
pub(super) struct Quads {
    pub has_instances: bool,
    pub sprites: Buffer<Sprite>,
    pub vertices: Buffer<Vertex>,
    pub pixel_vertices: Vec<PixelVertex>,
    indices: Vec<[u32; 6]>,
    pub lease: Lease,
}

impl Quads {
    pub fn clear(&mut self) {
        shrink(&mut self.indices, self.vertices.len / 4);
        self.pixel_vertices.shrink_to(4 * self.pixel_vertices.len());
        self.pixel_vertices.clear();
        self.sprites.clear();
        self.vertices.clear();
    }

    /// Holds the memory for what has been added, and so many bytes more.
    fn claim(&mut self, more: usize) -> Result<()> {
        let sprites_and_pixels = size_of_val(self.sprites.as_slice()) + size_of_val(&self.pixel_vertices[..]);
        self.lease.resize(self.vertices.len / 4 * QUAD_BYTES + sprites_and_pixels + more, FRAME)
    }

    pub fn finish(&mut self) -> Result<()> {
        let quads = self.indices.len() as u32..(self.vertices.len / 4) as u32;
        self.indices.extend(quads.map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner)));
        self.claim(0)
    }

    pub fn indices(&self) -> &[u32] {
        self.indices[..self.vertices.len / 4].as_flattened()
    }

    /// `items` are places in `order`, if there is one, and otherwise among the frame's records.
    pub fn add(
        &mut self,
        shapes: &Shapes,
        material: &Material,
        items: Range<usize>,
        order: Option<&[u32]>,
        threads: &Threads,
    ) -> Result<Geometry> {
        let inset = material.texture.as_ref().map(|Texture { image, sampling }| match sampling.filter {
            Filter::Linear => 0.5 / Vec2::from(image.size().map(|side| side as f32)),
            Filter::Nearest => Vec2::ZERO,
        });
        let quads = &shapes.frame.quads;
        let records = Records { shapes, words: quads.words(), stride: quads.layout.stride, order, inset };
        let (first_sprite, first_quad) = (self.sprites.len, self.vertices.len / 4);
        if material.has_segments || material.pixel.is_some() {
            for first in items.clone().step_by(TASK) {
                self.add_each(&records, first..items.end.min(first + TASK), material.pixel.is_some())?;
            }
        } else if self.has_instances {
            self.claim(items.len() * size_of::<Sprite>())?;
            records.lay_out(items.start, self.sprites.grow(items.len()), threads, AsInstance);
            return Ok(Geometry::Sprites(first_sprite..self.sprites.len));
        } else {
            self.claim(items.len() * QUAD_BYTES)?;
            records.lay_out(
                items.start,
                self.vertices.grow(4 * items.len()).as_chunks_mut().0,
                threads,
                AsVertices,
            );
        }
        Ok(Geometry::Triangles(6 * first_quad..6 * (self.vertices.len / 4)))
    }

    /// A segment may give any number of quads, so these are added in turn.
    fn add_each(&mut self, records: &Records, items: Range<usize>, has_pixel: bool) -> Result<()> {
        let Shapes { frame, placings, eye, .. } = records.shapes;
        let most = QUADS_IN_A_SEGMENT * items.len();
        let pixel_vertices =
            if has_pixel { self.vertices.len + 4 * most - self.pixel_vertices.len() } else { 0 };
        self.claim(most * QUAD_BYTES + pixel_vertices * size_of::<PixelVertex>())?;
        if has_pixel {
            self.pixel_vertices.resize(self.vertices.len, PixelVertex::default());
        }
        for record in items.map(|item| records.at(item, records.stride)) {
            let (placing, row) = (&placings[record.style()], record.row());
            let mut add = |vertices: [Vertex; 4], for_pixel: [(Vec4, Vec2); 4]| {
                self.vertices.grow(4).copy_from_slice(&vertices);
                if has_pixel {
                    let vertex =
                        |(color, uv): (Vec4, Vec2)| PixelVertex { color: color.into(), uv: uv.into(), row };
                    self.pixel_vertices.extend(for_pixel.map(vertex));
                }
            };
            if record.is_sprite() {
                let placed = placing.place(record, eye, records.inset);
                add(
                    AsVertices.of(&placed, placing.tint.premultiply(placed.color)),
                    CORNERS.map(|uv| (placed.color, uv)),
                );
                continue;
            }
            Segments { eye, placing }.cut(record, &frame.points, |corners| {
                let vertex = |Corner { position, uv, color, .. }| Vertex {
                    position: position.into(),
                    uv: uv.into(),
                    color: placing.tint.premultiply(color),
                };
                add(corners.map(vertex), corners.map(|corner| (corner.color, corner.pixel_uv)));
            });
        }
        Ok(())
    }
}
