//! The passes that make a picture, in order:
//!
//! 1. Solid meshes, with depth.
//! 2. Translucent meshes, from far to near, into a layer of their own: the veil.
//! 3. Sprites and trails. Each pixel of one reads how far away the solids and the veil are, to fade
//!    into the first and to go behind or in front of the second.
//! 4. Bloom.
//! 5. The finish, from linear light to what a display shows.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, Color, CommandEncoder};

use super::film::Film;
use super::frame::{Frame, GpuStyle, LARGEST_HALF};
use super::gpu::{Gpu, attachment, begin_pass, fill};
use super::meshes::Meshes;
use super::pipelines::{Obstacles, Output, Pipelines, Program};
use super::sprites::Sprites;
use super::view::View;

/// Toward the main light, in the world: above the default camera's left shoulder.
const KEY_LIGHT: Vec3 = Vec3::new(-0.42, 0.72, 0.55);

/// `Scene` in `scene.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Uniforms {
    key_light: Vec4,
    up: Vec4,
    size: [f32; 2],
    focal: f32,
    lag: f32,
    bloom: f32,
    host_depth: [f32; 2],
    padding: f32,
}

pub(super) struct Painter {
    pub gpu: Gpu,
    pipelines: Pipelines,
    meshes: Meshes,
    sprites: Sprites,
    film: Film,
    /// The frame that was uploaded, and the eye for which it was sorted.
    uploaded: Option<(u64, Affine3A)>,
}

/// A picture on the film, waiting for its finish.
pub(super) struct Exposure {
    scene: wgpu::BindGroup,
    bloom: bool,
    output: Output,
}

impl Painter {
    pub fn new(gpu: Gpu) -> Self {
        let (pipelines, sprites, film) = (Pipelines::new(&gpu), Sprites::new(&gpu), Film::new(&gpu, [1, 1]));
        Self { gpu, pipelines, meshes: Meshes::new(), sprites, film, uploaded: None }
    }

    /// Hands over whatever the GPU does not have yet.
    pub fn upload(&mut self, frame: &Frame, view: &View) {
        let last = self.uploaded.replace((frame.serial, view.to_eye));
        if last == self.uploaded {
            return;
        }
        let is_new = last.is_none_or(|(serial, _)| serial != frame.serial);
        let styles = styles(frame, view, 1.0);
        if is_new {
            self.meshes.upload_solid(&self.gpu, &mut self.pipelines, frame);
        }
        self.meshes.upload_blended(&self.gpu, &mut self.pipelines, frame, &styles);
        if is_new || frame.quads.layout.sorted {
            self.sprites.upload(&self.gpu, &mut self.pipelines, &frame.quads, &styles);
        }
    }

    /// Submits every pass but the finish.
    pub fn expose(&mut self, frame: &Frame, view: &View, fraction: f32, output: Output) -> Exposure {
        if self.film.size != view.size {
            self.film = Film::new(&self.gpu, view.size);
        }
        self.upload(frame, view);
        let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
        let scene = self.bind_scene(frame, view, fraction, [0.0; 2]);
        let [r, g, b] =
            frame.scene.background.to_array().map(|c| f64::from(c.max(0.0)).min(LARGEST_HALF.into()));
        let background =
            if output == Output::Transparent { Color::TRANSPARENT } else { Color { r, g, b, a: 1.0 } };
        let obstacles =
            Obstacles { solids: !self.meshes.solid.is_empty(), veil: !self.meshes.blended.is_empty() };
        let mut encoder = self.gpu.encoder();
        self.draw_solids(&mut encoder, &scene, background);
        if obstacles.veil {
            self.draw_veil(&mut encoder, &scene);
        }
        if frame.quads.layout.count > 0 {
            self.draw_sprites(&mut encoder, &scene, obstacles);
        }
        let bloom = frame.scene.bloom > 0.0;
        if bloom {
            self.film.bloom.draw(&self.gpu, &mut self.pipelines, &mut encoder, &self.film.light);
        }
        self.gpu.queue.submit([encoder.finish()]);
        Exposure { scene, bloom, output }
    }

    pub fn finish(&mut self, Exposure { scene, bloom, output }: Exposure, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(1, &self.pipelines.sampled(&self.gpu, &self.film.light), &[]);
        pass.set_bind_group(2, &self.pipelines.sampled(&self.gpu, self.film.bloom.glow()), &[]);
        fill(pass, self.pipelines.get(&self.gpu, Program::Finish { output, bloom }), &scene);
    }

    /// Draws straight into a host's pass, against its depth buffer, in place of all our passes.
    /// `depth` is the slope and offset of the host's projection.
    pub fn draw_hosted(
        &mut self,
        frame: &Frame,
        view: &View,
        fraction: f32,
        samples: u32,
        depth: [f32; 2],
        pass: &mut wgpu::RenderPass,
    ) {
        self.pipelines.host(samples);
        self.upload(frame, view);
        pass.set_bind_group(0, &self.bind_scene(frame, view, fraction, depth), &[]);
        let Self { gpu, pipelines, meshes, sprites, .. } = self;
        meshes.solid.draw(gpu, pipelines, pass);
        meshes.blended.draw(gpu, pipelines, pass);
        let nothing = gpu.bind(&pipelines.layouts.obstacles, [&pipelines.blank; 3].map(TextureView));
        pass.set_bind_group(1, &nothing, &[]);
        if frame.quads.layout.count > 0 {
            sprites.draw(gpu, pipelines, pass, Obstacles { solids: false, veil: false });
        }
    }

    fn bind_scene(&self, frame: &Frame, view: &View, fraction: f32, host_depth: [f32; 2]) -> wgpu::BindGroup {
        let turn = Mat3::from(view.to_eye.matrix3);
        let uniforms = Uniforms {
            key_light: (turn * KEY_LIGHT.normalize()).extend(0.0),
            up: turn.y_axis.extend(0.0),
            size: view.size.map(|side| side as f32),
            focal: view.focal * view.size[1] as f32 / 2.0,
            lag: 1.0 - fraction,
            bloom: frame.scene.bloom,
            host_depth,
            padding: 0.0,
        };
        let mut styles = styles(frame, view, fraction);
        // A binding may not be empty.
        styles.push(bytemuck::Zeroable::zeroed());
        let uniforms = self.gpu.filled_buffer(&[uniforms], BufferUsages::UNIFORM);
        let styles = self.gpu.filled_buffer(&styles, BufferUsages::STORAGE);
        self.gpu
            .bind(&self.pipelines.layouts.scene, [uniforms.as_entire_binding(), styles.as_entire_binding()])
    }

    fn draw_solids(&mut self, encoder: &mut CommandEncoder, scene: &wgpu::BindGroup, background: Color) {
        if self.meshes.solid.is_empty() {
            begin_pass(encoder, &[Some(attachment(&self.film.light, Some(background)))], None);
            return;
        }
        let samples = self.film.samples(&self.gpu);
        let mut light = attachment(&samples.light, Some(background));
        (light.resolve_target, light.ops.store) = (Some(&self.film.light), wgpu::StoreOp::Discard);
        let mut pass = begin_pass(encoder, &[Some(light)], Some(depth(&samples.depth, true)));
        pass.set_bind_group(0, scene, &[]);
        self.meshes.solid.draw(&self.gpu, &mut self.pipelines, &mut pass);
    }

    fn draw_veil(&mut self, encoder: &mut CommandEncoder, scene: &wgpu::BindGroup) {
        let (gpu, film) = (&self.gpu, &self.film);
        let (samples, veil) = (film.samples(gpu), film.veil(gpu));
        let nothing_passed = Color { r: 0.0, g: -f64::from(LARGEST_HALF), b: 0.0, a: 0.0 };
        let targets = [
            attachment(&samples.light, Some(Color::BLACK)),
            attachment(&veil.range_samples, Some(nothing_passed)),
        ];
        let mut pass = begin_pass(
            encoder,
            &targets.map(Some),
            Some(depth(&samples.depth, self.meshes.solid.is_empty())),
        );
        pass.set_bind_group(0, scene, &[]);
        self.meshes.blended.draw(gpu, &mut self.pipelines, &mut pass);
        drop(pass);
        let inputs =
            gpu.bind(&self.pipelines.layouts.samples, [&samples.light, &veil.range_samples].map(TextureView));
        let targets = [&film.light, &veil.light, &veil.range].map(|target| Some(attachment(target, None)));
        fill(&mut begin_pass(encoder, &targets, None), self.pipelines.get(gpu, Program::LayVeil), &inputs);
    }

    fn draw_sprites(&mut self, encoder: &mut CommandEncoder, scene: &wgpu::BindGroup, obstacles: Obstacles) {
        let (gpu, film, blank) = (&self.gpu, &self.film, self.pipelines.blank.clone());
        let mut inputs = [&blank; 3];
        if obstacles.solids {
            inputs[0] = film.distances(gpu);
            let depth =
                gpu.bind(&self.pipelines.layouts.samples, [&film.samples(gpu).depth; 2].map(TextureView));
            let mut pass = begin_pass(encoder, &[Some(attachment(inputs[0], None))], None);
            fill(&mut pass, self.pipelines.get(gpu, Program::SolidDistances), &depth);
        }
        if obstacles.veil {
            (inputs[1], inputs[2]) = (&film.veil(gpu).light, &film.veil(gpu).range);
        }
        let mut pass = begin_pass(encoder, &[Some(attachment(&film.light, None))], None);
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(1, &gpu.bind(&self.pipelines.layouts.obstacles, inputs.map(TextureView)), &[]);
        self.sprites.draw(gpu, &mut self.pipelines, &mut pass, obstacles);
    }
}

fn styles(frame: &Frame, view: &View, fraction: f32) -> Vec<GpuStyle> {
    frame.styles.iter().map(|style| style.for_gpu(view.to_eye, fraction)).collect()
}

fn depth(view: &wgpu::TextureView, clear: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = if clear { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
