//! A frame, cut into batches.

use super::batch::{Batch, Blend, Geometry};
use super::images::{Image, Images};
use super::meshes::{Mesh, Meshes};
use super::pixels::{Pixel, Pixels};
use super::quads::{Material, Quads, Shapes};
use super::vertex::{MeshInstance, PixelVertex, Sprite, Vertex};
use super::view::{Eye, View};
use crate::error::Result;
use crate::frame::{Arrangement, Draw, FRAME, Frame, GpuStyle, Instance, MeshMaterial, Selection};
use crate::kernel::Threads;
use crate::limits::Lease;
use crate::options::Options;
use crate::runtime::Runtime;

/// Batches that sorting may ask for, roughly, before near neighbours are grouped. A host's calls cost more
/// than our own.
const MOST_BATCHES: usize = 1024;
/// With more particles, only places and turns are blended between steps. Sizes and colours would double the cost.
const MOST_BLENDED: u64 = 20_000;

/// All that there is to draw, for one view. Keep it from frame to frame, since it reuses its memory.
#[derive(Default)]
pub struct DrawList {
    frame: Frame,
    arrangement: Arrangement,
    /// The instances of meshes that are being added, in their order.
    sorted: Vec<Instance>,
    contents: Contents,
    /// For all but the frame and the quads, which have their own.
    lease: Lease,
}

#[derive(Default)]
struct Contents {
    batches: Vec<Batch>,
    quads: Quads,
    meshes: Meshes,
    images: Images,
    pixels: Pixels,
}

impl DrawList {
    /// A list that gives [`Sprite`]s where it can, which take less than half the bytes of their vertices.
    pub fn with_sprite_instances() -> DrawList {
        let mut list = DrawList::default();
        list.contents.quads.has_instances = true;
        list
    }

    /// Draw these in order. Solid meshes come first.
    pub fn batches(&self) -> &[Batch] {
        &self.contents.batches
    }

    /// Four for each quad.
    pub fn vertices(&self) -> &[Vertex] {
        self.contents.quads.vertices.as_slice()
    }

    /// Six for each quad. They are always 0, 1, 2, 2, 1, 3, then 4, 5, 6, 6, 5, 7 and so on, so they need
    /// uploading only when there are more than before.
    pub fn indices(&self) -> &[u32] {
        self.contents.quads.indices()
    }

    /// A second buffer beside `vertices`, as far as the last one that has a `pixel`.
    pub fn pixel_vertices(&self) -> &[PixelVertex] {
        &self.contents.quads.pixel_vertices
    }

    /// Empty, unless the list was made [`with_sprite_instances`](Self::with_sprite_instances).
    pub fn sprites(&self) -> &[Sprite] {
        self.contents.quads.sprites.as_slice()
    }

    /// Mesh particles and objects.
    pub fn mesh_instances(&self) -> &[MeshInstance] {
        &self.contents.meshes.instances
    }

    /// Each image that the list has ever used, until its effect drops it. Free your copy of one that has gone.
    pub fn images(&self) -> &[Image] {
        &self.contents.images.copies
    }

    /// Each mesh that the list has ever used, until its effect drops it.
    pub fn meshes(&self) -> &[Mesh] {
        &self.contents.meshes.kept.copies
    }

    /// The `pixel`s of this frame's batches.
    pub fn pixels(&self) -> &[Pixel] {
        &self.contents.pixels.list
    }

    /// Captures a run at `fraction` of its step, and makes batches of that.
    pub(super) fn fill(&mut self, view: &View, runtime: &Runtime, options: &Options, fraction: f32) {
        let (threads, fraction) =
            (Threads::new(options.threads), if options.keep_previous { fraction } else { 1.0 });
        let alive: u64 = runtime.emitters().map(|emitter| emitter.counts().alive).sum();
        let looks_at = if alive <= MOST_BLENDED { fraction } else { 1.0 };
        self.frame.threads = Some(threads.count());
        self.release();
        self.frame.capture(&[runtime], Selection { fraction: looks_at, ..Selection::STEP });
        self.frame.fault().into_iter().for_each(|fault| runtime.warn(fault.clone()));
        self.contents.clear();
        if let Err(cause) = self.arrange(view, self.frame.shown_fraction(fraction), &threads) {
            runtime.warn(self.frame.undrawn(&cause));
            self.contents.clear();
            self.release();
        }
    }

    fn release(&mut self) {
        (self.lease, self.contents.quads.lease) = Default::default();
    }

    fn arrange(&mut self, view: &View, fraction: f32, threads: &Threads) -> Result<()> {
        let DrawList { frame, arrangement, sorted, contents, lease } = self;
        (*lease, contents.quads.lease) = (frame.empty_lease(), frame.empty_lease());
        let copies =
            frame.meshes.count() * size_of::<MeshInstance>() + size_of_val(&frame.pixels.columns[..]);
        lease.grow(frame.sorting_bytes() + copies, FRAME)?;
        let [in_world, in_eye]: [Vec<GpuStyle>; 2] = [Default::default(), view.to_eye]
            .map(|space| frame.styles.iter().map(|style| style.for_gpu(space, fraction)).collect());
        let shapes = Shapes::new(frame, &in_world, Eye::of(view), fraction);

        let solid = &frame.meshes.solid;
        for batch in &solid.batches {
            contents.add_meshes(&shapes, &batch.material, &solid.instances[batch.instances.clone()]);
        }
        let mut translucent =
            arrangement.meshes(&frame.meshes, &in_eye, sorted, threads).into_iter().peekable();
        let draws =
            arrangement.quads_by(&frame.quads, &in_eye, threads, MOST_BATCHES, Material::of, Material::joins);
        for (Draw { items, material }, is_in_order) in draws {
            while let Some(draw) = translucent.next_if(|draw| draw.material.order <= material.order) {
                contents.add_meshes(&shapes, &draw.material, &sorted[draw.items]);
            }
            let order = is_in_order.then(|| arrangement.order());
            let Some(batch) = material.mesh else {
                let geometry = contents.quads.add(&shapes, &material, items, order, threads)?;
                let texture = match &material.texture {
                    Some(texture) => contents.images.of_script(texture),
                    None => contents.images.atlas(),
                };
                let pixel = material
                    .pixel
                    .map(|pixel| contents.pixels.place(&shapes, pixel, material.texture.is_none()));
                contents.push(Batch { geometry, blend: Blend::translucent(material.blend), texture, pixel });
                continue;
            };
            let overlaid = &frame.meshes.overlaid;
            let instance = |&record: &u32| overlaid.instances[frame.quads.instance(record as usize)];
            let instances: Vec<Instance> = arrangement.order()[items].iter().map(instance).collect();
            contents.add_meshes(&shapes, &overlaid.batches[batch].material, &instances);
        }
        translucent.for_each(|draw| contents.add_meshes(&shapes, &draw.material, &sorted[draw.items]));
        contents.quads.finish()
    }
}

impl Contents {
    fn clear(&mut self) {
        self.batches.clear();
        self.quads.clear();
        self.meshes.clear();
        self.images.forget_dropped();
        self.pixels.clear();
    }

    /// It becomes part of the last batch if it can.
    fn push(&mut self, batch: Batch) {
        let look = |one: &Batch| (one.blend, one.texture, one.pixel);
        let last = self.batches.last_mut().filter(|last| look(last) == look(&batch));
        match (last.map(|last| &mut last.geometry), &batch.geometry) {
            (Some(Geometry::Triangles(last)), Geometry::Triangles(next))
            | (Some(Geometry::Sprites(last)), Geometry::Sprites(next)) => last.end = next.end,
            (_, Geometry::Triangles(next) | Geometry::Sprites(next)) if next.is_empty() => {}
            _ => self.batches.push(batch),
        }
    }

    fn add_meshes(&mut self, shapes: &Shapes, material: &MeshMaterial, instances: &[Instance]) {
        if !instances.is_empty() {
            let pixel = material.pixel.map(|pixel| self.pixels.place(shapes, pixel, false));
            let batches = self.meshes.add(shapes.styles, material, instances, &mut self.images);
            self.batches.extend(batches.into_iter().map(|batch| Batch { pixel, ..batch }));
        }
    }
}
