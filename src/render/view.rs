//! Where a picture is seen from.

use glam::Affine3A;
use kiss3d::camera::Camera3d;

use crate::effect::Camera;

/// `NEAR` in `scene.wgsl`.
const NEAR: f32 = 0.01;
/// An orthographic view sees this many times as far as its target, or as it is high.
const ORTHOGRAPHIC_REACH: f32 = 128.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    /// From the world to the eye, which looks along -z.
    pub to_eye: Affine3A,
    /// Half heights of the picture across something one unit high and, in perspective, one unit away.
    pub focal: f32,
    pub is_perspective: bool,
    /// A distance's depth in clip space is the offset, less the slope times the distance.
    pub depth_slope: f32,
    pub depth_offset: f32,
    pub size: [u32; 2],
}

impl View {
    /// In perspective it has no far plane.
    pub fn of_camera(camera: &Camera, size: [u32; 2]) -> View {
        let (focal, depth_slope, depth_offset) = match camera.height {
            Some(height) => (2.0 / height, (ORTHOGRAPHIC_REACH * camera.distance().max(height)).recip(), 1.0),
            None => ((camera.fov / 2.0).tan().recip(), 0.0, NEAR),
        };
        View {
            to_eye: camera.to_eye(),
            focal,
            is_perspective: camera.height.is_none(),
            depth_slope,
            depth_offset,
            size,
        }
    }

    /// With the depths of that camera's own projection.
    pub fn of_kiss3d(camera: &dyn Camera3d, size: [u32; 2]) -> View {
        let (pose, projection) = camera.view_transform_pair(0);
        View {
            to_eye: Affine3A::from_mat4(pose.to_mat4()),
            focal: projection.y_axis.y,
            is_perspective: projection.z_axis.w != 0.0,
            depth_slope: projection.z_axis.z,
            depth_offset: projection.w_axis.z,
            size,
        }
    }
}
