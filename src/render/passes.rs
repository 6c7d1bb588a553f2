//! The passes that put a frame on the film, in order:
//!
//! 1. Solid meshes, with depth.
//! 2. For each `order`, from the lowest:
//!    - its translucent meshes, from far to near, into a sheet of their own: the veil;
//!    - its quads. Each pixel of one reads how far away the solids and the veil are, to fade into the first
//!      and to go behind or in front of the second. Among them, distortions move what is there so far.

use wgpu::BindingResource::TextureView;
use wgpu::{Color, CommandEncoder};

use super::drawing::Drawing;
use super::film::Film;
use super::gpu::{attachment, begin_pass};
use super::meshes::{MeshDraw, MeshList};
use super::programs::Program;
use super::quads::{QuadDraw, QuadList};
use crate::effect::Blend;
use crate::frame::LARGEST_HALF;

/// Distortions that move the film at different depths, in one `order`. Each takes a pass over all of it.
const MAX_DISTORTIONS: usize = 3;
/// A veil that lets everything through.
const CLEAR_VEIL: Color = Color::BLACK;

/// What a frame has put on the GPU.
pub(super) struct Lists {
    pub solid: MeshList,
    pub blended: MeshList,
    pub quads: QuadList,
}

impl Lists {
    pub fn clear(&mut self) {
        (self.solid, self.blended) = (MeshList::new(), MeshList::new());
        self.quads.clear();
    }

    /// The translucent meshes and the quads of each `order`.
    fn layers(&self) -> impl Iterator<Item = (&[MeshDraw], &[QuadDraw])> {
        let (mut meshes, mut quads) = (&self.blended.draws[..], &self.quads.draws[..]);
        std::iter::from_fn(move || {
            let order = meshes
                .first()
                .map(|draw| draw.order)
                .into_iter()
                .chain(quads.first().map(|draw| draw.order))
                .min()?;
            let own_meshes =
                meshes.split_off(..meshes.iter().take_while(|draw| draw.order == order).count())?;
            Some((
                own_meshes,
                quads.split_off(..quads.iter().take_while(|draw| draw.order == order).count())?,
            ))
        })
    }

    pub fn has_translucent(&self) -> bool {
        self.layers().next().is_some()
    }

    /// Draws straight into a host's pass, against its depth buffer. Distortions are left out.
    pub fn draw_hosted(&self, drawing: &mut Drawing, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(1, &drawing.pipelines.textures(drawing.gpu, &[]), &[]);
        self.solid.draw(drawing, pass, &self.solid.draws);
        for (meshes, quads) in self.layers() {
            self.blended.draw(drawing, pass, meshes);
            self.quads.draw(drawing, pass, quads.iter().filter(|draw| draw.blend != Blend::Distort));
        }
    }

    /// Draws them on the film's ground, over `background`.
    pub fn draw_solids(
        &self,
        drawing: &mut Drawing,
        encoder: &mut CommandEncoder,
        film: &Film,
        background: Color,
    ) {
        let (samples, ground) = (film.samples(drawing.gpu), film.ground(drawing.gpu));
        let mut light = attachment(ground, Some(background));
        if film.grade.samples > 1 {
            (light.view, light.resolve_target, light.ops.store) =
                (&samples.light, Some(ground), wgpu::StoreOp::Discard);
        }
        let mut pass = begin_pass(encoder, &[Some(light)], Some(depth(&samples.depth, true)));
        pass.set_bind_group(1, &drawing.pipelines.textures(drawing.gpu, &[]), &[]);
        self.solid.draw(drawing, &mut pass, &self.solid.draws);
    }

    pub fn draw_translucent(&self, drawing: &mut Drawing, encoder: &mut CommandEncoder, film: &mut Film) {
        let (gpu, samples) = (drawing.gpu, film.grade.samples);
        let mut distances = drawing.pipelines.blank.clone();
        if drawing.obstacles.solids && self.has_translucent() {
            distances = film.distances(gpu).clone();
            let depth = gpu.bind(
                drawing.pipelines.layouts.of_samples(samples),
                [&film.samples(gpu).depth; 3].map(TextureView),
            );
            let mut pass = begin_pass(encoder, &[Some(attachment(&distances, None))], None);
            drawing.fill(&mut pass, Program::SolidDistances { samples }, &depth);
        }
        for (meshes, quads) in self.layers() {
            if !meshes.is_empty() {
                self.draw_veil(drawing, encoder, film, meshes, &distances);
            } else if drawing.obstacles.veil {
                begin_pass(encoder, &[Some(attachment(&film.veil(gpu).light, Some(CLEAR_VEIL)))], None);
            }
            let obstacles = match drawing.obstacles.veil {
                true => drawing
                    .pipelines
                    .textures(gpu, &[&distances, &film.veil(gpu).light, &film.veil(gpu).range]),
                false => drawing.pipelines.textures(gpu, &[&distances]),
            };
            for stretch in cut_after_distortions(quads) {
                self.draw_quads(drawing, encoder, film, stretch, &obstacles);
            }
        }
    }

    fn draw_veil(
        &self,
        drawing: &mut Drawing,
        encoder: &mut CommandEncoder,
        film: &Film,
        draws: &[MeshDraw],
        distances: &wgpu::TextureView,
    ) {
        let (gpu, count) = (drawing.gpu, film.grade.samples);
        let (samples, veil) = (film.samples(gpu), film.veil(gpu));
        let nothing_passed = Color { r: 0.0, g: -f64::from(LARGEST_HALF), b: 0.0, a: 0.0 };
        let targets = [
            attachment(&samples.light, Some(CLEAR_VEIL)),
            attachment(&veil.range_samples, Some(nothing_passed)),
        ];
        let mut pass =
            begin_pass(encoder, &targets.map(Some), Some(depth(&samples.depth, !drawing.obstacles.solids)));
        pass.set_bind_group(1, &drawing.pipelines.textures(gpu, &[distances]), &[]);
        self.blended.draw(drawing, &mut pass, draws);
        drop(pass);
        let inputs = [&samples.light, &veil.range_samples, &veil.range_samples].map(TextureView);
        let inputs = gpu.bind(drawing.pipelines.layouts.of_samples(count), inputs);
        let targets =
            [film.light(gpu), &veil.light, &veil.range].map(|target| Some(attachment(target, None)));
        drawing.fill(&mut begin_pass(encoder, &targets, None), Program::LayVeil { samples: count }, &inputs);
    }

    /// Draws them, and then has the distortions among them move the film.
    fn draw_quads(
        &self,
        drawing: &mut Drawing,
        encoder: &mut CommandEncoder,
        film: &mut Film,
        draws: &[QuadDraw],
        obstacles: &wgpu::BindGroup,
    ) {
        let gpu = drawing.gpu;
        for distorts in [false, true] {
            let mut own = draws.iter().filter(|draw| (draw.blend == Blend::Distort) == distorts).peekable();
            if own.peek().is_none() {
                continue;
            }
            let target = if distorts {
                attachment(film.shifts(gpu), Some(Color::TRANSPARENT))
            } else {
                attachment(film.light(gpu), None)
            };
            let mut pass = begin_pass(encoder, &[Some(target)], None);
            pass.set_bind_group(1, obstacles, &[]);
            self.quads.draw(drawing, &mut pass, own);
            drop(pass);
            if distorts {
                let still = film.swap_light(gpu);
                let inputs = drawing.pipelines.textures(gpu, &[&still, film.shifts(gpu)]);
                drawing.fill(
                    &mut begin_pass(encoder, &[Some(attachment(film.light(gpu), None))], None),
                    Program::Distort,
                    &inputs,
                );
            }
        }
    }
}

/// Cuts after the last distortion, and after those that the most quads part from the next.
fn cut_after_distortions(draws: &[QuadDraw]) -> impl Iterator<Item = &[QuadDraw]> {
    let places: Vec<usize> = (0..draws.len()).filter(|&at| draws[at].blend == Blend::Distort).collect();
    let gap = |at: usize| {
        places
            .get(at + 1)
            .map_or(usize::MAX, |&next| draws[next].records.start - draws[places[at]].records.end)
    };
    let mut widest: Vec<usize> = (0..places.len()).filter(|&at| gap(at) > 0).collect();
    widest.sort_by_key(|&at| std::cmp::Reverse(gap(at)));
    let mut ends: Vec<usize> =
        widest.into_iter().take(MAX_DISTORTIONS).map(|at| places[at] + 1).chain([draws.len()]).collect();
    ends.sort_unstable();
    ends.into_iter().scan(0, |start, end| Some(&draws[std::mem::replace(start, end)..end]))
}

fn depth(view: &wgpu::TextureView, clear: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = if clear { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
    let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
