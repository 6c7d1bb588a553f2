//! Where an effect is seen from.

use glam::{Affine3A, Mat3, Vec3};

use crate::math::double;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    /// Vertical, in radians.
    pub fov: f32,
    /// Makes the view orthographic.
    pub height: Option<f32>,
}

impl Default for Camera {
    fn default() -> Self {
        let (position, fov) = (Vec3::new(0.0, 4.0, 16.0), std::f32::consts::FRAC_PI_4);
        Self { position, target: Vec3::ZERO, up: Vec3::Y, fov, height: None }
    }
}

impl Camera {
    /// Right, up and back, in the world. Seen along `up`, +x stays on the right if it can.
    pub fn axes(&self) -> Mat3 {
        let back = (self.position - self.target).normalize_or(Vec3::Z);
        let right =
            [self.up.cross(back), Vec3::X.reject_from(back)].into_iter().find_map(Vec3::try_normalize);
        let right = right.unwrap_or(Vec3::Y.cross(back));
        Mat3::from_cols(right, back.cross(right), back)
    }

    /// From the world to the eye, which looks along -z.
    pub fn to_eye(self) -> Affine3A {
        let turn = self.axes().transpose();
        Affine3A::from_mat3_translation(turn, turn * -self.position)
    }

    pub fn distance(&self) -> f32 {
        self.position.distance(self.target)
    }

    /// How much of the world the picture shows from bottom to top, at the target.
    pub fn height_at_target(&self) -> f32 {
        // Scripts see this in the pointer, so it must not rest on the platform's `tan`.
        let half = f64::from(self.fov / 2.0);
        self.height.unwrap_or(2.0 * self.distance() * (double::sin(half).0 / double::cos(half).0) as f32)
    }

    /// `share` of the way back to `earlier`.
    pub fn toward(self, earlier: &Camera, share: f32) -> Camera {
        let mix = |now: f32, then: f32| now + (then - now) * share;
        let mix_vectors = |now: Vec3, then: Vec3| now + (then - now) * share;
        Camera {
            position: mix_vectors(self.position, earlier.position),
            target: mix_vectors(self.target, earlier.target),
            up: mix_vectors(self.up, earlier.up),
            fov: mix(self.fov, earlier.fov),
            height: self.height.map(|height| mix(height, earlier.height.unwrap_or(height))),
        }
    }
}
