//! Rendering a script on a stage whose pixels are easy to reason about.

// Each test binary uses a different part of this module.
#![allow(dead_code)]

use ennead::glam::{DVec2, DVec3};
use image::RgbaImage;

use crate::common::Folder;

/// A black stage with no bloom. In a square picture the plane z = 0 shows from -5 to 5.
/// `one` makes an emitter of a single lasting particle, and `square` is a mesh that faces +z.
/// `sheet` is as `one`, and fills the picture.
const STAGE: &str = r##"
local function stage(scene)
  scene.background, scene.bloom = scene.background or "#000", scene.bloom or 0
  scene.camera = scene.camera or { position = vec3(0, 0, 10), target = vec3(0, 0, 0), fov = 2 * math.atan(0.5) }
  fx.scene(scene)
end
local function one(emitter, values)
  values.lifetime = values.lifetime or math.huge
  local handle = fx.emitter(emitter)
  handle:emit(1, values)
  return handle
end
local square = mesh.new {
  vertices = { vec3(-0.5, -0.5, 0), vec3(0.5, -0.5, 0), vec3(0.5, 0.5, 0), vec3(-0.5, 0.5, 0) },
  triangles = { { 1, 2, 3 }, { 1, 3, 4 } },
}
local function sheet(look, values)
  values = values or {}
  values.size = values.size or 10
  return one(look, values)
end
"##;

pub const PIXELS_PER_UNIT: f64 = 10.0;

/// A folder whose `main.lua` is `script` on the stage. A script may call `stage` itself.
pub fn staged(script: &str) -> Folder {
    let plain = if script.contains("stage {") { "" } else { "stage {}" };
    Folder::with_script(&format!("{STAGE}{plain}\n{script}"))
}

/// Renders with `image.png` at hand, made of these rows of pixels.
#[track_caller]
pub fn render_with(rows: &[&[[u8; 4]]], script: &str) -> Picture {
    let (folder, pixel) = (staged(script), |x: u32, y: u32| image::Rgba(rows[y as usize][x as usize]));
    RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, pixel)
        .save(folder.path("image.png"))
        .unwrap();
    render_in(&folder, &[])
}

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

/// The stage at 0.1 seconds.
#[track_caller]
pub fn render(script: &str) -> Picture {
    render_in(&staged(script), &[])
}

/// `flags` may replace the time and the size.
#[track_caller]
pub fn render_in(folder: &Folder, flags: &[&str]) -> Picture {
    let defaults = [["--time", "0.1"], ["--size", "100x100"]];
    let defaults = defaults.into_iter().filter(|[name, _]| !flags.contains(name)).flatten();
    let args: Vec<_> = ["render", "main.lua", "--out", "out.png"].into_iter().chain(defaults).collect();
    folder.run(&[&args, flags].concat()).success();
    Picture::open(folder, "out.png")
}

#[derive(PartialEq)]
pub struct Picture(pub RgbaImage);

impl Picture {
    #[track_caller]
    pub fn open(folder: &Folder, name: &str) -> Picture {
        Picture(image::open(folder.path(name)).unwrap().into_rgba8())
    }

    /// The pixel that shows a point of the plane z = 0.
    pub fn bytes(&self, x: f64, y: f64) -> [u8; 4] {
        let scale = f64::from(self.0.height()) / 10.0;
        self.0[(((x + 5.0) * scale) as u32, ((5.0 - y) * scale) as u32)].0
    }

    /// Linear light at a point of the plane z = 0.
    pub fn at(&self, x: f64, y: f64) -> DVec3 {
        linear(self.bytes(x, y))
    }

    /// Each pixel's centre on the plane z = 0, and its linear light.
    pub fn points(&self) -> impl Iterator<Item = (DVec2, DVec3)> {
        let scale = f64::from(self.0.height()) / 10.0;
        self.0.enumerate_pixels().map(move |(x, y, pixel)| {
            (
                DVec2::new((f64::from(x) + 0.5) / scale - 5.0, 5.0 - (f64::from(y) + 0.5) / scale),
                linear(pixel.0),
            )
        })
    }

    /// The light of all pixels together.
    pub fn total(&self) -> DVec3 {
        self.points().map(|(_, light)| light).sum()
    }

    /// The middle of the red light.
    pub fn centroid(&self) -> DVec2 {
        self.points().map(|(point, light)| point * light.x).sum::<DVec2>() / self.total().x
    }

    /// The corners of the box round the pixels that are more than half red.
    pub fn extent(&self) -> [f64; 4] {
        let half = DVec2::splat(5.0 / f64::from(self.0.height()));
        let lit = || self.points().filter(|(_, light)| light.x > 0.5).map(|(point, _)| point);
        let (low, high) =
            (lit().fold(DVec2::MAX, DVec2::min) - half, lit().fold(DVec2::MIN, DVec2::max) + half);
        [low.x, low.y, high.x, high.y]
    }

    #[track_caller]
    pub fn assert_extent(&self, wanted: [f64; 4]) {
        let extent = self.extent();
        assert!(
            extent.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.11),
            "{extent:.2?} is not {wanted:?}"
        );
    }

    /// The share of its light that is out of place in `other`. Blocks of 4 by 4 pixels are compared, since
    /// renderers smooth edges in different ways.
    #[track_caller]
    pub fn misplaced_in(&self, other: &Picture) -> f64 {
        assert_eq!(self.0.dimensions(), other.0.dimensions());
        assert!(self.total().element_sum() > 100.0, "too little is drawn to compare");
        let [across, down] = [self.0.width(), self.0.height()].map(|side| side.div_ceil(4));
        let mut blocks = vec![DVec3::ZERO; (across * down) as usize];
        for (x, y, pixel) in self.0.enumerate_pixels() {
            blocks[(y / 4 * across + x / 4) as usize] += linear(pixel.0) - linear(other.0[(x, y)].0);
        }
        blocks.iter().map(|block| block.abs().element_sum()).sum::<f64>() / self.total().element_sum()
    }

    /// The largest difference in any byte.
    pub fn distance(&self, other: &Picture) -> u8 {
        assert_eq!(self.0.dimensions(), other.0.dimensions());
        self.0.iter().zip(other.0.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    }
}

/// The sRGB curve of IEC 61966-2-1.
pub fn linear([r, g, b, _]: [u8; 4]) -> DVec3 {
    let decode = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    [r, g, b].map(|byte| decode(f64::from(byte) / 255.0)).into()
}

#[track_caller]
pub fn assert_light(got: DVec3, wanted: [f64; 3]) {
    assert!(got.abs_diff_eq(wanted.into(), 0.012), "the light is {got:.3}, not {wanted:?}");
}
