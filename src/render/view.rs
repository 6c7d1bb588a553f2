//! Where a picture is seen from.

use glam::{Affine3A, Mat3, Vec3};
use kiss3d::camera::Camera3d;

use crate::effect::Camera;

/// A perspective view. It has no far plane, and its near plane is in the shaders.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    /// From the world to the eye, which looks along -z.
    pub to_eye: Affine3A,
    /// The cotangent of half the vertical field of view.
    pub focal: f32,
    pub size: [u32; 2],
}

impl View {
    pub fn of_scene(camera: &Camera, size: [u32; 2]) -> View {
        let back = (camera.position - camera.target).normalize_or(Vec3::Z);
        // Seen from straight above or below, +x stays on the right.
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        let turn = Mat3::from_cols(right, back.cross(right), back).transpose();
        let to_eye = Affine3A::from_mat3_translation(turn, turn * -camera.position);
        View { to_eye, focal: (camera.fov / 2.0).tan().recip(), size }
    }

    pub fn of_kiss3d(camera: &dyn Camera3d, size: [u32; 2]) -> View {
        let (pose, projection) = camera.view_transform_pair(0);
        View { to_eye: Affine3A::from_mat4(pose.to_mat4()), focal: projection.y_axis.y, size }
    }
}
