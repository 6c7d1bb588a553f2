//! Pictures in a kiss3d window.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;
use kiss3d::camera::{Camera3d, FixedView3d};
use kiss3d::context::Context;
use kiss3d::egui;
use kiss3d::post_processing::Tonemap;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::{MaterialManager2d, RenderContext};
use kiss3d::window::{NumSamples, Window};

use super::gpu::Gpu;
use super::offscreen::develop;
use super::painter::{Painter, Shot};
use super::pixels::Patience;
use super::programs::Output;
use super::quality::Quality;
use super::view::View;
use crate::effect::Camera;
use crate::error::Fault;
use crate::frame::Frame;

/// How long a frame waits for the first shader of a `pixel`.
const FIRST_SHADER: Duration = Duration::from_millis(50);
/// What is missing from a picture that persists is missing for good.
const FIRST_SHADER_ON_CANVAS: Duration = Duration::from_secs(5);

/// What a window shows.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub frame: &'a Frame,
    pub camera: Camera,
    /// How far through the frame's step, from 0 to 1.
    pub fraction: f32,
}

impl Sight<'_> {
    fn shot(self, window_size: [u32; 2], quality: Quality) -> Shot {
        let size = window_size.map(|side| ((side as f32 * quality.scale()).round() as u32).max(1));
        Shot {
            patience: Patience::Brief(if self.frame.scene.persist > 0.0 {
                FIRST_SHADER_ON_CANVAS
            } else {
                FIRST_SHADER
            }),
            smooths_edges: quality.is_full(),
            has_rough_bloom: !quality.is_full(),
            ..Shot::new(self.frame, View::of_camera(&self.camera, size), self.fraction, Output::Window)
        }
    }
}

/// Draws frames in one window. Drop it before the window, which takes the device with it.
pub(crate) struct Renderer {
    painter: Painter,
    /// Whether the last frame found no surface to draw on, as when the window is covered or minimised.
    pub is_unseen: bool,
}

impl Renderer {
    /// Call it right after opening the window. It turns off kiss3d's own sampling, shadows and
    /// tone mapping, which our passes replace.
    pub fn new(window: &mut Window) -> Renderer {
        // Without this, dropping a window that never drew a frame aborts the process.
        MaterialManager2d::get_global_manager(|_| ());
        window.set_samples(NumSamples::One);
        window.set_shadows_enabled(false);
        window.set_shadow_atlas_layers(1);
        window.set_shadow_resolution(16);
        window.set_tonemap(Tonemap::None);
        let context = Context::get();
        let gpu = Gpu::new((*context.device).clone(), (*context.queue).clone());
        Renderer { painter: Painter::new(gpu), is_unseen: false }
    }

    /// Takes the place of `Window::draw_ui`. kiss3d ends egui's pass only in a frame that it draws,
    /// so until there is one, whatever is added to the pass would pile up.
    pub fn draw_ui(&self, window: &mut Window, ui: impl FnOnce(&egui::Context)) {
        if !self.is_unseen {
            window.draw_ui(ui);
        }
    }

    /// Takes the place of `Window::render`: draws the sight with the window's UI over it, and tells whether
    /// the window is still open. An error means that the device has failed for good.
    pub fn draw(&mut self, window: &mut Window, sight: Sight, quality: Quality) -> Result<bool> {
        let (mut pass, mut unused) =
            (WindowPass { painter: &mut self.painter, sight, quality, drawn: false }, FixedView3d::new());
        let open = kiss3d::pollster::block_on(window.render(
            None,
            None,
            Some(&mut unused),
            None,
            Some(&mut pass),
            None,
        ));
        self.is_unseen = !pass.drawn;
        if self.is_unseen {
            // With no surface to wait for, the window's loop would spin.
            std::thread::sleep(Duration::from_millis(15));
        }
        self.painter.gpu.check()?;
        Ok(open)
    }

    /// Adds a step that no frame shows to the picture that persists.
    pub fn paint(&mut self, window: &Window, sight: Sight, quality: Quality) {
        self.painter.expose(sight.frame, &sight.shot([window.width(), window.height()], quality));
    }

    /// Forgets the picture that persists.
    pub fn wipe(&mut self) {
        self.painter.canvas = Default::default();
    }

    /// Why a `pixel` has failed since this was last asked.
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.painter.take_fault()
    }

    /// What `draw` shows at full quality, without the UI.
    pub fn screenshot(
        &mut self,
        window: &Window,
        Sight { frame, camera, fraction }: Sight,
    ) -> Result<RgbaImage> {
        let view = View::of_camera(&camera, [window.width().max(1), window.height().max(1)]);
        let exposure = self.painter.expose(frame, &Shot::new(frame, view, fraction, Output::Opaque));
        Ok(develop(&mut self.painter, exposure, view.size)?.into_rgba8())
    }
}

struct WindowPass<'a> {
    painter: &'a mut Painter,
    sight: Sight<'a>,
    quality: Quality,
    drawn: bool,
}

impl Renderer3d for WindowPass<'_> {
    fn render(
        &mut self,
        _: usize,
        _: &mut dyn Camera3d,
        pass: &mut wgpu::RenderPass<'_>,
        context: &RenderContext,
    ) {
        let (frame, quality) = (self.sight.frame, self.quality);
        let shot = self.sight.shot([context.viewport_width, context.viewport_height], quality);
        // kiss3d submits `pass` later, so the passes submitted here come before it.
        let exposure = self.painter.expose(frame, &shot);
        match quality.scale() < 1.0 {
            true => self.painter.finish_stretched(exposure, pass),
            false => self.painter.finish(exposure, pass, true),
        }
        self.drawn = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Selection;
    use crate::live::{Effect, Source};
    use crate::options::Options;

    const SCRIPT: &str = r##"
        fx.scene { background = "#0a1430" }
        fx.object { mesh = mesh.cube_sphere(6, 3), color = "#4080c0" }
        fx.object { mesh = mesh.torus(), scale = 12, alpha = 0.5 }
        fx.object { mesh = mesh.cube(), scale = 8, wireframe = true }
        fx.emitter {
          rate = 60, sprite = "dot.png", trail = { seconds = 0.2, width = 0.3 },
          pixel = function(p, f) return f.color * (1 + f.uv.x * p.progress) end,
          init = { color = vec3(5, 2, 1), function(p) p.velocity = random.on_sphere() * 20 end },
        }"##;

    /// A window with no display behind it, and an effect that uses every pass.
    struct Rig {
        renderer: Renderer,
        window: Window,
        effect: Effect,
        frame: Frame,
        folder: tempfile::TempDir,
    }

    fn sight(frame: &Frame) -> Sight<'_> {
        Sight { frame, camera: frame.scene.camera, fraction: 1.0 }
    }

    impl Rig {
        fn new(width: u32, height: u32) -> Rig {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("main.lua"), SCRIPT).unwrap();
            RgbaImage::from_pixel(4, 4, image::Rgba([255; 4])).save(folder.path().join("dot.png")).unwrap();
            let mut effect =
                Effect::load(Source::file(folder.path().join("main.lua")), Options::default()).unwrap();
            effect.advance(0.5).unwrap();
            let mut window = kiss3d::pollster::block_on(Window::new_headless_with_setup(
                width,
                height,
                Default::default(),
            ));
            Rig { renderer: Renderer::new(&mut window), window, effect, frame: Frame::default(), folder }
        }

        fn draw(&mut self) {
            self.effect.step().unwrap();
            self.frame.capture(&[&self.effect.runtime], Selection::STEP);
            assert!(self.renderer.draw(&mut self.window, sight(&self.frame), Quality::default()).unwrap());
        }

        /// Live buffers, textures, views, bind groups and pipelines.
        fn resources(&self) -> [usize; 5] {
            self.renderer.painter.gpu.wait().unwrap();
            let hub = Context::get().instance.generate_report().unwrap().hub;
            [hub.buffers, hub.textures, hub.texture_views, hub.bind_groups, hub.render_pipelines]
                .map(|registry| registry.num_kept_from_user)
        }
    }

    #[test]
    #[ignore = "needs a graphics driver"]
    fn the_window_a_screenshot_and_an_export_show_the_same_picture() {
        let mut rig = Rig::new(160, 120);
        rig.draw();
        // This waits for the pixel's shader, which the window does not.
        let screenshot = rig.renderer.screenshot(&rig.window, sight(&rig.frame)).unwrap();
        rig.renderer.draw(&mut rig.window, sight(&rig.frame), Quality::default()).unwrap();
        let shown = image::DynamicImage::from(rig.window.snap_image()).into_rgba8();
        let exported =
            crate::render::Offscreen::new([160, 120], Output::Opaque, false).unwrap().still(&rig.frame);
        let differing =
            |other: &RgbaImage| shown.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 1).count();
        assert!(shown.pixels().any(|pixel| pixel[0] > 200));
        assert_eq!(differing(&screenshot), 0);
        assert_eq!(differing(&exported), 0);
    }

    #[test]
    #[ignore = "needs a graphics driver"]
    fn the_ui_does_not_pile_up_while_there_is_no_surface() {
        let (mut rig, layer) = (Rig::new(16, 16), egui::LayerId::debug());
        let shapes_in_next_frame = |rig: &mut Rig| {
            rig.renderer.draw_ui(&mut rig.window, |context| {
                context.layer_painter(layer).circle_filled(egui::Pos2::ZERO, 4.0, egui::Color32::RED);
            });
            let context = rig.window.egui_context();
            let shapes =
                context.graphics(|layers| layers.get(layer).map_or(0, |list| list.all_entries().len()));
            rig.draw();
            shapes
        };
        assert_eq!(shapes_in_next_frame(&mut rig), 1);
        // Once it is shown, a window with no display asks for a surface in vain.
        rig.window.show();
        assert_eq!([(); 3].map(|()| shapes_in_next_frame(&mut rig)), [1; 3]);
        assert!(rig.renderer.is_unseen);
        rig.window.hide();
        assert_eq!([(); 3].map(|()| shapes_in_next_frame(&mut rig)), [1; 3]);
    }

    #[test]
    #[ignore = "needs a graphics driver"]
    fn gpu_resources_stay_flat_over_a_thousand_reloads() {
        let mut rig = Rig::new(16, 16);
        let mut settled = None;
        for round in 0..1000 {
            rig.effect.reload_from(Source::file(rig.folder.path().join("main.lua"))).unwrap();
            rig.draw();
            if round == 10 {
                settled = Some(rig.resources());
            }
        }
        assert_eq!(Some(rig.resources()), settled);
    }
}
