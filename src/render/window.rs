//! Pictures in a kiss3d window.

use anyhow::Result;
use image::RgbaImage;
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::egui;
use kiss3d::post_processing::Tonemap;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::{MaterialManager2d, RenderContext};
use kiss3d::window::{NumSamples, Window};

use super::frame::Frame;
use super::gpu::Gpu;
use super::offscreen::develop;
use super::painter::Painter;
use super::pipelines::Output;
use super::view::View;

/// Draws frames in one window. Drop it before the window, which takes the device with it.
pub(crate) struct Renderer {
    painter: Painter,
    /// Whether the last frame found no surface to draw on, as when the window is covered or minimised.
    is_unseen: bool,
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

    /// Takes the place of `Window::render`: handles the camera's events, draws `frame` at `fraction`
    /// (0 to 1) of the way through its step with the window's UI over it, and tells whether the
    /// window is still open. An error means that the device has failed for good.
    pub fn draw(
        &mut self,
        window: &mut Window,
        frame: &Frame,
        camera: &mut dyn Camera3d,
        fraction: f32,
    ) -> Result<bool> {
        let mut pass = WindowPass { painter: &mut self.painter, frame, fraction, drawn: false };
        let open =
            kiss3d::pollster::block_on(window.render(None, None, Some(camera), None, Some(&mut pass), None));
        self.is_unseen = !pass.drawn;
        if self.is_unseen {
            // With no surface to wait for, the window's loop would spin.
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
        self.painter.gpu.check()?;
        Ok(open)
    }

    /// What `draw` shows, without the UI.
    pub fn screenshot(
        &mut self,
        window: &Window,
        frame: &Frame,
        camera: &dyn Camera3d,
        fraction: f32,
    ) -> Result<RgbaImage> {
        let view = View::of_kiss3d(camera, [window.width().max(1), window.height().max(1)]);
        develop(&mut self.painter, frame, &view, fraction, Output::Opaque)
    }
}

struct WindowPass<'a> {
    painter: &'a mut Painter,
    frame: &'a Frame,
    fraction: f32,
    drawn: bool,
}

impl Renderer3d for WindowPass<'_> {
    fn render(
        &mut self,
        _: usize,
        camera: &mut dyn Camera3d,
        pass: &mut wgpu::RenderPass<'_>,
        context: &RenderContext,
    ) {
        let view = View::of_kiss3d(camera, [context.viewport_width.max(1), context.viewport_height.max(1)]);
        // kiss3d submits `pass` later, so the passes submitted here come before it.
        let exposure = self.painter.expose(self.frame, &view, self.fraction, Output::Window);
        self.painter.finish(exposure, pass);
        self.drawn = true;
    }
}

#[cfg(test)]
mod tests {
    use kiss3d::camera::OrbitCamera3d;

    use super::*;
    use crate::live::{Effect, Source};
    use crate::options::Options;

    const SCRIPT: &str = r##"
        fx.scene { background = "#0a1430" }
        fx.object { mesh = mesh.cube_sphere(6, 3), color = "#4080c0" }
        fx.object { mesh = mesh.torus(), scale = 12, alpha = 0.5 }
        fx.object { mesh = mesh.cube(), scale = 8, wireframe = true }
        fx.emitter {
          rate = 60, sprite = "dot.png", trail = { seconds = 0.2, width = 0.3 },
          init = { color = vec3(5, 2, 1), function(p) p.velocity = random.on_sphere() * 20 end },
        }"##;

    /// A window with no display behind it, and an effect that uses every pass.
    struct Rig {
        renderer: Renderer,
        window: Window,
        camera: OrbitCamera3d,
        effect: Effect,
        frame: Frame,
        folder: tempfile::TempDir,
    }

    impl Rig {
        fn new(width: u32, height: u32) -> Rig {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("main.lua"), SCRIPT).unwrap();
            RgbaImage::from_pixel(4, 4, image::Rgba([255; 4])).save(folder.path().join("dot.png")).unwrap();
            let mut effect =
                Effect::load(Source::file(folder.path().join("main.lua")), Options::default()).unwrap();
            effect.advance(0.5).unwrap();
            let scene = effect.runtime.scene().camera;
            let mut window = kiss3d::pollster::block_on(Window::new_headless_with_setup(
                width,
                height,
                Default::default(),
            ));
            let (renderer, camera) =
                (Renderer::new(&mut window), OrbitCamera3d::new(scene.position, scene.target));
            Rig { renderer, window, camera, effect, frame: Frame::default(), folder }
        }

        fn draw(&mut self) {
            self.effect.step().unwrap();
            self.frame.capture(&self.effect.runtime);
            assert!(self.renderer.draw(&mut self.window, &self.frame, &mut self.camera, 1.0).unwrap());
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
        let shown = image::DynamicImage::from(rig.window.snap_image()).into_rgba8();
        let screenshot = rig.renderer.screenshot(&rig.window, &rig.frame, &rig.camera, 1.0).unwrap();
        let exported =
            crate::render::Offscreen::new([160, 120], false).unwrap().picture(&rig.frame, 1.0).unwrap();
        let differing =
            |other: &RgbaImage| shown.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 1).count();
        assert!(shown.pixels().any(|pixel| pixel[0] > 200));
        assert_eq!(differing(&screenshot), 0);
        // The two cameras round differently, which can move an edge across a sample.
        assert!(differing(&exported) < 60, "{}", differing(&exported));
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
