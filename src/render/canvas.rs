//! What persists of earlier steps, when the scene has `persist`.

use glam::Vec4;
use wgpu::TextureView;

use super::drawing::Drawing;
use super::film::Film;
use super::gpu::{Detail, Gpu, attachment, begin_pass};
use super::programs::Program;

/// The share of a step's picture that is left after `persist` seconds.
const LEFT: f64 = 0.01;

#[derive(Default)]
pub(super) struct Canvas {
    /// The last picture, with its time and its background.
    last: Option<(TextureView, f64, Vec4)>,
    /// What lay beneath that picture. A step may be drawn many times, and counts once.
    beneath: Option<TextureView>,
}

impl Canvas {
    /// `Scene::earlier` for a picture at `time`. Going back in time wipes the canvas.
    pub fn fading(&self, time: f64, persist: f64) -> Vec4 {
        match self.last {
            Some((_, then, background)) if time >= then => {
                background.with_w(LEFT.powf((time - then) / persist) as f32)
            }
            _ => Vec4::ZERO,
        }
    }

    /// Fills the film's light with what the picture at `time` is drawn over.
    pub fn lay(&mut self, drawing: &mut Drawing, encoder: &mut wgpu::CommandEncoder, film: &Film, time: f64) {
        let (gpu, light) = (drawing.gpu, film.light(drawing.gpu));
        let is_same_step = self.last.as_ref().is_some_and(|last| last.1 == time);
        let earlier = self.beneath.take();
        let kept = earlier.clone().filter(|view| view.texture().size() == light.texture().size());
        let is_repeat = is_same_step && kept.is_some();
        let beneath = self.beneath.insert(kept.unwrap_or_else(|| new_sheet(gpu, film)));
        if !is_repeat {
            let source = if is_same_step { earlier.as_ref() } else { self.last.as_ref().map(|last| &last.0) };
            let source = drawing.pipelines.textures(gpu, source.as_slice());
            drawing.fill(
                &mut begin_pass(encoder, &[Some(attachment(beneath, None))], None),
                Program::Fade,
                &source,
            );
        }
        encoder.copy_texture_to_texture(
            beneath.texture().as_image_copy(),
            light.texture().as_image_copy(),
            light.texture().size(),
        );
    }

    pub fn keep(&mut self, light: &TextureView, time: f64, background: Vec4) {
        self.last = Some((light.clone(), time, background));
    }
}

fn new_sheet(gpu: &Gpu, film: &Film) -> TextureView {
    gpu.target(film.grade.size, gpu.film_format(), Detail::Levels(1))
}
