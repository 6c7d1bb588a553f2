//! What surrounds the particles: the scene's settings, its objects, and poses.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::{Camera, Look};
use crate::assets::Mesh;
use crate::math::space::Space;

/// A place, a turn and a size in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where it is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its size along its own axes.
    pub scale: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Pose {
    /// The transform from this pose's own space to the world.
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    pub(crate) fn space(&self) -> Space<f32> {
        Space { position: self.position.into(), rotation: self.rotation.into(), scale: self.scale.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scene {
    /// Linear.
    pub background: Vec3,
    pub camera: Camera,
    /// Strength of the glow around bright light; 0 is none, and `true` in a script is 1.
    pub bloom: f32,
    pub sun: Sun,
    /// In place of the studio's sky, and its light from the viewer.
    pub ambient: Option<Vec3>,
    /// The seconds in which earlier steps fade from the picture.
    pub persist: f64,
    pub hz: f64,
    pub prewarm: f64,
    pub reload: ReloadMode,
    pub gpu: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            background: Vec3::new(0.003, 0.004, 0.008),
            camera: Camera::default(),
            bloom: 1.0,
            sun: Sun::default(),
            ambient: None,
            persist: 0.0,
            hz: 60.0,
            prewarm: 0.0,
            reload: ReloadMode::Keep,
            gpu: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sun {
    /// Toward it, with a length of 1.
    pub direction: Vec3,
    pub color: Vec3,
}

impl Default for Sun {
    /// Warm, above the default camera's left shoulder.
    fn default() -> Self {
        Self { direction: Vec3::new(-0.42, 0.72, 0.55).normalize(), color: Vec3::new(0.76, 0.72, 0.65) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReloadMode {
    Keep,
    Restart,
    Replay,
}

/// A single mesh in the scene.
#[derive(Clone)]
pub(crate) struct Object {
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub pose: Pose,
    /// Its pose before the last step, for drawing between steps.
    pub previous: Pose,
    pub color: Vec3,
    pub alpha: f32,
    pub visible: bool,
    pub wireframe: bool,
    /// Its `mesh` is the first that the object had.
    pub look: Arc<Look>,
}
