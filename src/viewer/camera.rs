//! The orbit camera, and the mapping between the world and the window.

use glam::{Affine3A, Vec2, Vec3};
use kiss3d::camera::{Camera3d, OrbitCamera3d};
use kiss3d::window::Window;

use crate::effect::Camera;
use crate::render::Bounds;

/// kiss3d wants clip planes, though our own passes use neither.
const PLANES: (f32, f32) = (0.1, 1000.0);

const RADIANS_PER_POINT: f32 = 0.005;
/// A notch of the wheel is 10 units of scrolling; a touchpad can send far more at once.
const ZOOM_PER_UNIT: f32 = 1.01;
const MOST_UNITS: f32 = 30.0;
const FARTHEST: f32 = 1e12;

pub(super) struct Orbit {
    pub camera: OrbitCamera3d,
    scripted: Camera,
    /// The target and distance that last framed the action.
    framed: Option<(Vec3, f32)>,
}

impl Default for Orbit {
    fn default() -> Self {
        Self::at(Camera::default())
    }
}

impl Orbit {
    fn at(scripted: Camera) -> Self {
        let Camera { position, target, fov } = scripted;
        // An orbit needs a distance, and from straight above it needs a side to lean to.
        let mut offset = Some(position - target).filter(|offset| offset.length() > 1e-4).unwrap_or(Vec3::Z);
        if offset.x == 0.0 && offset.z == 0.0 {
            offset.z = offset.length() * 0.01;
        }
        let mut camera = OrbitCamera3d::new_with_frustum(fov, PLANES.0, PLANES.1, target + offset, target);
        camera.set_max_dist(FARTHEST);
        camera.look_at(target + offset, target);
        // Enter belongs to the script.
        camera.rebind_reset_key(None);
        // kiss3d's own drags jump when they start soon after the pointer has left a panel.
        camera.rebind_rotate_button(None);
        camera.rebind_drag_button(None);
        Self { camera, scripted, framed: None }
    }

    /// The user's view stays through reloads, unless the edit was to the script's camera.
    pub fn heed_script(&mut self, camera: Camera) {
        if camera != self.scripted {
            *self = Self::at(camera);
        }
    }

    pub fn reset(&mut self) {
        *self = Self::at(self.scripted);
    }

    pub fn turn(&mut self, drag: Vec2) {
        self.camera.set_yaw(self.camera.yaw() + drag.x * RADIANS_PER_POINT);
        self.camera.set_pitch(self.camera.pitch() - drag.y * RADIANS_PER_POINT);
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.camera.set_at(self.camera.at() + offset);
    }

    /// Scrolling up comes closer, and `point` stays where it is in the window.
    pub fn zoom(&mut self, scrolled: f32, point: Vec3) {
        let before = self.camera.dist();
        self.camera.set_dist(before * ZOOM_PER_UNIT.powf(-scrolled.clamp(-MOST_UNITS, MOST_UNITS)));
        self.camera.set_at(point.lerp(self.camera.at(), self.camera.dist() / before));
    }

    pub fn look_toward(&mut self, point: Vec3) {
        self.camera.set_at(point);
    }

    /// Frames the action or, if that was the last thing done, everything. `None` if nothing is drawn.
    /// `covered` is how far panels reach in from a side of the window, and from its top or bottom.
    pub fn frame(&mut self, bounds: Bounds, lens: &Lens, covered: Vec2) -> Option<()> {
        let is_repeat = self.framed.take() == Some((self.camera.at(), self.camera.dist()));
        self.fit(bounds.action.filter(|_| !is_repeat).or(bounds.everything)?, lens, covered);
        self.framed = (!is_repeat).then(|| (self.camera.at(), self.camera.dist()));
        Some(())
    }

    /// Moves along the line of sight until the whole box is in view.
    fn fit(&mut self, (low, high): (Vec3, Vec3), lens: &Lens, covered: Vec2) {
        let center = low.midpoint(high);
        let slopes = (lens.size / 2.0 - covered).max(lens.size / 5.0) / lens.focal;
        let distance_for = |corner: u32| {
            let corner =
                Vec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), low, high);
            let seen = lens.to_eye.transform_vector3(corner - center);
            (seen.truncate().abs() / slopes).max_element() + seen.z
        };
        let distance = (0..8).map(distance_for).fold(PLANES.0, f32::max);
        if distance.is_finite() {
            self.camera.set_at(center);
            self.camera.set_dist(distance);
        }
    }

    pub fn lens(&self, window: &Window) -> Lens {
        self.lens_for(Vec2::new(window.width() as f32, window.height() as f32) / window.scale_factor() as f32)
    }

    pub fn lens_for(&self, size: Vec2) -> Lens {
        Lens {
            to_eye: Affine3A::from_mat4(self.camera.view_transform().to_mat4()),
            focal: size.y / 2.0 / (self.scripted.fov / 2.0).tan(),
            target_depth: self.camera.dist(),
            size,
        }
    }
}

/// A view at one moment. Points in the window are egui's: logical, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lens {
    to_eye: Affine3A,
    /// Points for each unit of the world, one unit from the eye.
    focal: f32,
    target_depth: f32,
    size: Vec2,
}

const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);

impl Lens {
    /// Where something in front of the eye appears, and the points for each unit there.
    pub fn project(&self, world: Vec3) -> Option<(Vec2, f32)> {
        let seen = self.to_eye.transform_point3(world);
        let zoom = self.focal / -seen.z;
        (seen.z < 0.0).then(|| (self.size / 2.0 + seen.truncate() * FLIP_Y * zoom, zoom))
    }

    /// `fx.input.mouse` for a point in the window.
    pub fn mouse(&self, point: Vec2) -> Vec2 {
        (Vec2::Y + point / self.size * FLIP_Y).clamp(Vec2::ZERO, Vec2::ONE)
    }

    /// `fx.input.pointer`: the world under a point, on the plane through the camera's target.
    pub fn pointer(&self, point: Vec2) -> Vec3 {
        let across = (point - self.size / 2.0) * FLIP_Y * self.target_depth / self.focal;
        self.to_eye.inverse().transform_point3(across.extend(-self.target_depth))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_again_takes_turns_between_the_action_and_everything() {
        let cube = |half: f32| Some((Vec3::splat(-half), Vec3::splat(half)));
        let fov = std::f32::consts::FRAC_PI_2;
        let mut orbit = Orbit::at(Camera { position: Vec3::Z, target: Vec3::ZERO, fov });
        // At a right angle, the near face fills the view from its own half width away.
        for distance in [2.0, 20.0, 2.0] {
            orbit.frame(
                Bounds { action: cube(1.0), everything: cube(10.0) },
                &orbit.lens_for(Vec2::ONE),
                Vec2::ZERO,
            );
            assert!((orbit.camera.dist() - distance).abs() < 1e-3, "{}", orbit.camera.dist());
        }
    }

    #[test]
    fn a_distant_camera_stays_where_the_script_put_it() {
        let position = Vec3::Z * 40_000.0;
        assert_eq!(Orbit::at(Camera { position, target: Vec3::ZERO, fov: 1.0 }).camera.dist(), 40_000.0);
    }
}
