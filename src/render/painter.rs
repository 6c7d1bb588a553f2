//! Makes pictures of frames: uploads one, has `passes` expose it, adds bloom, and finishes it from linear
//! light to what a display shows.

use glam::{Affine3A, Vec4};
use wgpu::{BufferUsages, Color};

use super::canvas::Canvas;
use super::drawing::Drawing;
use super::film::{Film, Grade};
use super::gpu::{Gpu, SAMPLES, attachment, begin_pass, fill};
use super::meshes::{MeshList, MeshStore};
use super::passes::Lists;
use super::pipelines::Pipelines;
use super::pixels::{Faults, Patience, PixelData, Slots};
use super::programs::{Obstacles, Output, Program, Stage};
use super::quads::QuadList;
use super::uniforms::Uniforms;
use super::view::View;
use crate::device::Device;
use crate::error::{Fault, Result};
use crate::frame::{FRAME, Frame, GpuStyle};
use crate::kernel::Threads;
use crate::limits::Lease;

/// The share of a side over which bloom dies away, where it must not reach the edge.
const BLOOM_MARGIN: f32 = 0.15;

pub(super) struct Painter {
    pub gpu: Gpu,
    pipelines: Pipelines,
    store: MeshStore,
    lists: Lists,
    pub slots: Slots,
    pixel_data: PixelData,
    faults: Faults,
    film: Film,
    pub canvas: Canvas,
    /// The frame that was uploaded, and the eye for which it was sorted.
    uploaded: Option<(u64, Affine3A)>,
    /// For its copies of that frame.
    lease: Lease,
    /// Why the last frame could not be uploaded.
    fault: Option<Fault>,
    /// What it sorts with, if not the effect's threads.
    pub own_threads: Option<Threads>,
}

/// How one picture is taken.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub view: View,
    /// How far through the frame's step.
    pub fraction: f32,
    /// The clock by which earlier pictures fade.
    pub time: f64,
    pub output: Output,
    pub patience: Patience,
    /// No anti-aliasing, rough bloom, and fewer faces on crowds of round shapes.
    pub is_rough: bool,
    /// Bloom dies away toward the edges.
    pub is_cell: bool,
}

impl Shot {
    /// At full quality.
    pub fn new(frame: &Frame, view: View, fraction: f32, output: Output) -> Shot {
        let (fraction, time, patience) = (frame.shown_fraction(fraction), frame.time, Patience::Exact);
        Shot { view, fraction, time, output, patience, is_rough: false, is_cell: false }
    }
}

/// A picture on the film, waiting for its finish.
pub(super) struct Exposure {
    scene: wgpu::BindGroup,
    light: wgpu::TextureView,
    /// The solid meshes, if anything else is in `light`.
    ground: Option<wgpu::TextureView>,
    bloom: bool,
    pub output: Output,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        let mut pipelines = Pipelines::new(&gpu);
        Self {
            lists: Lists {
                solid: MeshList::new(),
                blended: MeshList::new(),
                quads: QuadList::new(&gpu, &mut pipelines),
            },
            pipelines,
            store: MeshStore::default(),
            slots: Slots::default(),
            pixel_data: PixelData::new(&gpu),
            faults: Faults::new(&gpu),
            film: Film::new(&gpu, Grade { size: [1, 1], samples: 1, has_rough_bloom: false }),
            canvas: Canvas::default(),
            uploaded: None,
            lease: Lease::default(),
            fault: None,
            own_threads: None,
            gpu,
        }
    }

    /// Hands over whatever the GPU does not have yet. Where there is no memory for it, nothing is drawn.
    pub fn upload(&mut self, frame: &Frame, view: &View) {
        let last = self.uploaded.replace((frame.serial, view.to_eye));
        let is_new = last.is_none_or(|(serial, _)| serial != frame.serial);
        if last != self.uploaded
            && let Err(cause) = self.fill_lists(frame, view, is_new)
        {
            (self.fault, self.uploaded, self.lease) = (Some(frame.undrawn(&cause)), None, Lease::default());
            self.lists.clear();
        }
    }

    fn fill_lists(&mut self, frame: &Frame, view: &View, is_new: bool) -> Result<()> {
        let (Self { gpu, pipelines, store, lists, lease, own_threads, .. }, styles) =
            (self, styles(frame, view, 1.0));
        if is_new {
            let sorted_copy = if frame.quads.layout.sorted { frame.quads.bytes() } else { 0 };
            *lease = frame.empty_lease();
            lease.grow(frame.bytes() + frame.sorting_bytes() + sorted_copy, FRAME)?;
            store.forget_dropped();
            lists.solid.upload_solid(gpu, pipelines, store, frame);
            lists.quads.upload_points(gpu, frame);
        }
        let threads = own_threads.clone().unwrap_or_else(|| Threads::new(frame.threads));
        lists.blended.upload_blended(gpu, pipelines, store, frame, &styles, &threads)?;
        if is_new || frame.quads.layout.sorted {
            lists.quads.upload(gpu, pipelines, store, frame, &styles, &threads)?;
        }
        gpu.computing.iter().filter(|_| frame.resident.device().is_some()).for_each(Device::submit);
        Ok(())
    }

    /// Makes the frame's pixels ready, and binds the scene, which `adjust` may change.
    fn bind_scene(
        &mut self,
        frame: &Frame,
        shot: &Shot,
        setting: (Obstacles, Stage),
        adjust: impl FnOnce(&mut Uniforms),
    ) -> wgpu::BindGroup {
        let Self { gpu, pipelines, slots, pixel_data, faults, uploaded, .. } = self;
        slots.choose((gpu, &pipelines.layouts), frame, setting, shot.patience);
        if uploaded.is_none() {
            slots.active.fill(None);
        }
        pixel_data.upload(gpu, frame, slots, f64::from(1.0 - shot.fraction) / frame.scene.hz);
        faults.begin_frame(gpu, slots);

        let mut styles = styles(frame, &shot.view, shot.fraction);
        let mut uniforms = Uniforms::new(frame, &shot.view, &styles);
        (uniforms.has_solids, uniforms.has_veil) = (setting.0.solids.into(), setting.0.veil.into());
        adjust(&mut uniforms);
        // A binding may not be empty.
        styles.push(bytemuck::Zeroable::zeroed());
        let uniforms = gpu.filled_buffer(&[uniforms], BufferUsages::UNIFORM);
        let (styles, [words, data, columns]) =
            (gpu.filled_buffer(&styles, BufferUsages::STORAGE), pixel_data.bindings());
        let [uniforms, styles, faults] =
            [&uniforms, &styles, &faults.buffer].map(wgpu::Buffer::as_entire_binding);
        gpu.bind(&pipelines.layouts.scene, [uniforms, styles, words, data, columns, faults])
    }

    /// Submits the passes that put the frame on the film.
    pub fn expose(&mut self, frame: &Frame, shot: &Shot) -> Exposure {
        let samples = if shot.is_rough { 1 } else { SAMPLES };
        let grade = Grade { size: shot.view.size, samples, has_rough_bloom: shot.is_rough };
        if self.film.grade != grade {
            self.film = Film::new(&self.gpu, grade);
        }
        if std::mem::replace(&mut self.store.is_rough, shot.is_rough) != shot.is_rough {
            self.uploaded = None;
        }
        self.upload(frame, &shot.view);
        let obstacles = Obstacles {
            solids: !self.lists.solid.draws.is_empty(),
            veil: !self.lists.blended.draws.is_empty(),
        };
        let (stage, persists) = (Stage { samples, is_hosted: false }, frame.scene.persist > 0.0);
        let (mut background, earlier) = (Vec4::ZERO, self.canvas.fading(shot.time, frame.scene.persist));
        let scene = self.bind_scene(frame, shot, (obstacles, stage), |uniforms| {
            background = if shot.output.is_transparent() { Vec4::ZERO } else { uniforms.background };
            (uniforms.background, uniforms.earlier) = (background, earlier);
            uniforms.margin = if shot.is_cell { BLOOM_MARGIN } else { 0.0 };
        });

        let Self { gpu, pipelines, lists, slots, pixel_data, film, canvas, .. } = self;
        let drawing = &mut Drawing {
            gpu,
            pipelines,
            scene: &scene,
            slots,
            offsets: &pixel_data.offsets,
            obstacles,
            stage,
        };
        let [r, g, b, a] = background.as_dvec4().to_array();
        let (mut encoder, backdrop) = (gpu.encoder(), Color { r, g, b, a });
        let is_only_solid = obstacles.solids && !persists && !lists.has_translucent();
        if persists {
            canvas.lay(drawing, &mut encoder, film, shot.time);
        } else if !obstacles.solids {
            begin_pass(&mut encoder, &[Some(attachment(film.light(gpu), Some(backdrop)))], None);
        }
        if obstacles.solids {
            lists.draw_solids(
                drawing,
                &mut encoder,
                film,
                if persists { Color::TRANSPARENT } else { backdrop },
            );
        }
        if obstacles.solids && !is_only_solid {
            let light = attachment(film.light(gpu), (!persists).then_some(Color::TRANSPARENT));
            let ground = drawing.pipelines.textures(gpu, &[film.ground(gpu)]);
            drawing.fill(&mut begin_pass(&mut encoder, &[Some(light)], None), Program::LaySolids, &ground);
        }
        lists.draw_translucent(drawing, &mut encoder, film);
        gpu.queue.submit([encoder.finish()]);

        let light = if is_only_solid { film.ground(gpu) } else { film.light(gpu) }.clone();
        match persists {
            true => canvas.keep(&light, shot.time, background),
            false => *canvas = Canvas::default(),
        }
        let ground = (obstacles.solids && !persists).then(|| film.ground(gpu).clone());
        Exposure { scene, light, ground, bloom: frame.scene.bloom > 0.0, output: shot.output }
    }

    /// Adds a `share` of the exposure to the sum of those before it, and gives that sum.
    pub fn accumulate(&mut self, exposure: Exposure, share: f64, is_first: bool) -> Exposure {
        let (gpu, sum, mut encoder) = (&self.gpu, self.film.sum(&self.gpu), self.gpu.encoder());
        let mut pass =
            begin_pass(&mut encoder, &[Some(attachment(sum, is_first.then_some(Color::TRANSPARENT)))], None);
        pass.set_blend_constant(Color { r: share, g: share, b: share, a: share });
        pass.set_bind_group(1, &self.pipelines.textures(gpu, &[&exposure.light]), &[]);
        fill(&mut pass, self.pipelines.get(gpu, Program::Accumulate), &exposure.scene, &[0]);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        Exposure { light: sum.clone(), ..exposure }
    }

    /// Submits the bloom and the finished picture, stretched to `target` if that is larger than the film.
    pub fn finish(
        &mut self,
        Exposure { scene, light, ground, bloom, output }: Exposure,
        target: &wgpu::TextureView,
    ) {
        let Self { gpu, pipelines, film, .. } = self;
        if bloom {
            film.bloom.draw(gpu, pipelines, &light);
        }
        let is_stretched = target.texture().size() != light.texture().size();
        let (finished, mut encoder) = (if is_stretched { film.finished(gpu) } else { target }, gpu.encoder());
        let mut pass = begin_pass(&mut encoder, &[Some(attachment(finished, Some(Color::BLACK)))], None);
        pass.set_bind_group(1, &pipelines.textures(gpu, &[&light, ground.as_ref().unwrap_or(&light)]), &[]);
        pass.set_bind_group(2, &pipelines.sampled(gpu, film.bloom.glow()), &[]);
        let program =
            Program::Finish { output, bloom, ground: ground.is_some(), format: finished.texture().format() };
        fill(&mut pass, pipelines.get(gpu, program), &scene, &[0]);
        drop(pass);
        if is_stretched {
            let (finished, program) =
                (pipelines.sampled(gpu, finished), Program::Stretch(target.texture().format()));
            let mut pass = begin_pass(&mut encoder, &[Some(attachment(target, Some(Color::BLACK)))], None);
            fill(&mut pass, pipelines.get(gpu, program), &finished, &[]);
        }
        gpu.queue.submit([encoder.finish()]);
    }

    /// Draws straight into a host's pass, which has so many samples, in place of all our passes.
    pub fn draw_hosted(&mut self, frame: &Frame, shot: &Shot, samples: u32, pass: &mut wgpu::RenderPass) {
        let (obstacles, stage) = (Obstacles::default(), Stage { samples, is_hosted: true });
        self.upload(frame, &shot.view);
        let scene = &self.bind_scene(frame, shot, (obstacles, stage), |_| ());
        let Self { gpu, pipelines, lists, slots, pixel_data, .. } = self;
        lists.draw_hosted(
            &mut Drawing { gpu, pipelines, scene, slots, offsets: &pixel_data.offsets, obstacles, stage },
            pass,
        );
    }

    /// Why nothing was drawn, or why a `pixel` has failed of late. The device tells of that a few frames afterwards.
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.fault.take().or(self.slots.fault.take()).or(self.faults.found.take())
    }

    /// The same for all that has been submitted, which it waits for if need be.
    pub fn check_faults(&mut self) -> anyhow::Result<()> {
        if self.faults.end_frame(&self.gpu) {
            self.gpu.wait()?;
            self.faults.collect();
        }
        Ok(self.take_fault().map_or(Ok(()), Err)?)
    }
}

fn styles(frame: &Frame, view: &View, fraction: f32) -> Vec<GpuStyle> {
    frame.styles.iter().map(|style| style.for_gpu(view.to_eye, fraction)).collect()
}
