//! Pictures in a kiss3d window. They go straight onto its surface, since kiss3d's own frame would add
//! several passes over every pixel.

use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;
use kiss3d::resource::MaterialManager2d;
use kiss3d::window::Window;

use super::gpu::Gpu;
use super::offscreen::develop;
use super::painter::{Painter, Shot};
use super::pixels::Patience;
use super::programs::Output;
use super::quality::Quality;
use super::view::View;
use crate::device::adapters::{Opened, hold_submissions};
use crate::effect::Camera;
use crate::error::Fault;
use crate::frame::Frame;
use crate::kernel::Threads;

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
    /// Whether the picture persists for so long that its resolution must not drop.
    pub fn is_lasting(&self) -> bool {
        self.frame.scene.persist > 10.0
    }
}

/// Draws frames in one window. Drop it before the window, which takes the device with it.
pub(crate) struct Renderer {
    painter: Painter,
    /// Whether the last frame found no surface to draw on, as when the window is covered or minimised.
    pub is_unseen: bool,
    /// The most rows that a lasting picture has had. It is never drawn with fewer, which would spoil it.
    canvas_height: u32,
    /// The last surface's. A minimised window has no size.
    seen_size: Option<[u32; 2]>,
}

/// Equal counts share their helpers. The effect steps while a window sorts, which must not wait behind a long
/// pass, so it takes one more.
fn threads_apart(effects: Option<usize>) -> Threads {
    let count = Threads::new(effects).count();
    Threads::new(Some(if count > 1 { count + 1 } else { 1 }))
}

impl Renderer {
    /// Call it once a window is open on that device.
    pub fn new(device: Opened) -> Renderer {
        // Without this, dropping a window that never drew a frame aborts the process.
        MaterialManager2d::get_global_manager(|_| ());
        Renderer {
            painter: Painter::new(Gpu::new(device)),
            is_unseen: false,
            canvas_height: 0,
            seen_size: None,
        }
    }

    fn shot(&mut self, window: &Window, sight: Sight, quality: Quality) -> Shot {
        let window_size @ [_, height] = self.seen_size.unwrap_or([window.width(), window.height()]);
        let Sight { frame, camera, fraction } = sight;
        if frame.quads.layout.sorted && self.painter.own_threads.is_none() {
            self.painter.own_threads = Some(threads_apart(frame.threads));
        }
        self.canvas_height = if sight.is_lasting() { self.canvas_height.max(height) } else { 0 };
        let scale = if sight.is_lasting() {
            self.canvas_height as f32 / height.max(1) as f32
        } else {
            quality.scale()
        };
        let largest = self.painter.gpu.device.limits().max_texture_dimension_2d;
        let size = window_size.map(|side| ((side as f32 * scale).round() as u32).clamp(1, largest));
        Shot {
            patience: Patience::Brief(if frame.scene.persist > 0.0 {
                FIRST_SHADER_ON_CANVAS
            } else {
                FIRST_SHADER
            }),
            is_rough: !quality.is_full(),
            ..Shot::new(frame, View::of_camera(&camera, size), fraction, Output::Opaque)
        }
    }

    pub fn is_building(&self) -> bool {
        self.painter.slots.is_building
    }

    /// kiss3d sets up again a surface that is out of date, which fails if the effect submits work just then. Holding that
    /// back for every frame would stall the effect for as long as the window waits for the display.
    fn surface(&self, window: &Window) -> Option<wgpu::SurfaceTexture> {
        let scope = self.painter.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let surface = window.canvas().get_current_texture();
        let has_failed = kiss3d::pollster::block_on(scope.pop()).is_some();
        surface.or_else(|| {
            has_failed.then(hold_submissions).and_then(|_held| window.canvas().get_current_texture())
        })
    }

    /// Shows the sight, with whatever `overlay` draws over it. An error means that the device has failed for good.
    pub fn draw(
        &mut self,
        window: &Window,
        sight: Sight,
        quality: Quality,
        overlay: impl FnOnce(&wgpu::TextureView),
    ) -> Result<()> {
        let surface = self.surface(window);
        self.is_unseen = surface.is_none();
        if let Some(surface) = surface {
            let target = surface.texture.create_view(&Default::default());
            self.seen_size = Some([surface.texture.width(), surface.texture.height()]);
            let shot = self.shot(window, sight, quality);
            let exposure = self.painter.expose(sight.frame, &shot);
            self.painter.finish(exposure, &target);
            overlay(&target);
            window.canvas().present(surface);
        } else {
            if sight.frame.scene.persist > 0.0 {
                self.paint(window, sight, quality);
            }
            // With no surface to wait for, the window's loop would spin.
            std::thread::sleep(Duration::from_millis(15));
        }
        self.painter.gpu.check()
    }

    /// Adds a step that no frame shows to the picture that persists.
    pub fn paint(&mut self, window: &Window, sight: Sight, quality: Quality) {
        let shot = self.shot(window, sight, quality);
        self.painter.expose(sight.frame, &shot);
    }

    /// Forgets the picture that persists.
    pub fn wipe(&mut self) {
        (self.painter.canvas, self.canvas_height) = Default::default();
    }

    /// Why nothing was drawn, or a `pixel` has failed, since this was last asked.
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.painter.take_fault()
    }

    /// What `draw` shows at full quality, without the UI.
    pub fn screenshot(&mut self, window: &Window, sight: Sight) -> Result<RgbaImage> {
        let size = [window.width().max(1), window.height().max(1)];
        let shot = Shot { patience: Patience::Exact, ..self.shot(window, sight, Quality::default()) };
        let exposure = self.painter.expose(sight.frame, &shot);
        Ok(develop(&mut self.painter, exposure, size)?.into_rgba8())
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
            let device = crate::device::adapters::open_apart();
            device.lend_to_kiss3d(wgpu::TextureFormat::Rgba8Unorm);
            let window = kiss3d::pollster::block_on(Window::new_headless_with_setup(
                width,
                height,
                Default::default(),
            ));
            Rig { renderer: Renderer::new(device), window, effect, frame: Frame::default(), folder }
        }

        fn draw(&mut self) {
            self.effect.step().unwrap();
            self.frame.capture(&[&self.effect.runtime], Selection::STEP);
            self.renderer.screenshot(&self.window, sight(&self.frame)).unwrap();
        }

        /// Live buffers, textures, views, bind groups and pipelines.
        fn resources(&self) -> [usize; 5] {
            self.renderer.painter.gpu.wait().unwrap();
            let hub = kiss3d::context::Context::get().instance.generate_report().unwrap().hub;
            [hub.buffers, hub.textures, hub.texture_views, hub.bind_groups, hub.render_pipelines]
                .map(|registry| registry.num_kept_from_user)
        }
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
