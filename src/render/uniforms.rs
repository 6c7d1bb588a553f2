//! `Scene` in `scene.wgsl`.

use glam::{Mat4, Vec3, Vec4};

use super::view::View;
use crate::frame::{Frame, GpuStyle, LARGEST_HALF, MAX_LIGHTS};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    to_world: [Vec4; 3],
    toward_sun: Vec4,
    sunlight: Vec4,
    ambient: Vec4,
    up: Vec4,
    pub background: Vec4,
    pub earlier: Vec4,
    size: [f32; 2],
    focal: f32,
    perspective: f32,
    depth_slope: f32,
    depth_offset: f32,
    bloom: f32,
    pub margin: f32,
    stride: u32,
    pub has_solids: u32,
    pub has_veil: u32,
    light_count: u32,
    lights: [[Vec4; 2]; MAX_LIGHTS],
}

fn tame(light: Vec3) -> Vec3 {
    light.clamp(Vec3::ZERO, Vec3::splat(1000.0))
}

impl Uniforms {
    pub fn new(frame: &Frame, view: &View, styles: &[GpuStyle]) -> Uniforms {
        let (scene, to_world) = (&frame.scene, Mat4::from(view.to_eye.inverse()));
        let mut lights = [[Vec4::ZERO; 2]; MAX_LIGHTS];
        for (packed, light) in lights.iter_mut().zip(&frame.lights.list) {
            let style = &styles[light.style];
            *packed = [
                style.place(light.position, light.back).extend(light.radius * style.scale()),
                tame(light.color).extend(0.0),
            ];
        }
        Uniforms {
            to_world: [0, 1, 2].map(|row| to_world.row(row)),
            toward_sun: view.to_eye.transform_vector3(scene.sun.direction).extend(0.0),
            sunlight: tame(scene.sun.color).extend(0.0),
            ambient: scene.ambient.map_or(Vec4::ZERO, |ambient| tame(ambient).extend(1.0)),
            up: view.to_eye.transform_vector3(Vec3::Y).extend(0.0),
            background: scene.background.clamp(Vec3::ZERO, Vec3::splat(LARGEST_HALF)).extend(0.0),
            earlier: Vec4::ZERO,
            size: view.size.map(|side| side as f32),
            focal: view.focal * view.size[1] as f32 / 2.0,
            perspective: view.is_perspective.into(),
            depth_slope: view.depth_slope,
            depth_offset: view.depth_offset,
            bloom: scene.bloom,
            margin: 0.0,
            stride: frame.quads.layout.stride as u32 / 4,
            has_solids: 0,
            has_veil: 0,
            light_count: frame.lights.list.len() as u32,
            lights,
        }
    }
}
