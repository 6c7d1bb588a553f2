//! The user's hold on the camera, and the mapping between the world and the window.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec2, Vec3};
use kiss3d::window::Window;

use crate::effect::Camera;
use crate::frame::Bounds;

const RADIANS_PER_POINT: f32 = 0.005;
/// How near to straight above or below an orbit comes, in radians.
const POLE: f32 = 0.01;
/// A notch of the wheel is 40 points of scrolling; a touchpad can send far more at once.
const ZOOM_PER_POINT: f32 = 1.0025;
const MOST_POINTS: f32 = 120.0;
const NEAREST: f32 = 1e-4;
const FARTHEST: f32 = 1e12;
/// The least distance from which anything is framed.
const NEAREST_FRAMING: f32 = 0.1;

#[derive(Default)]
pub(super) struct Orbit {
    scripted: Camera,
    declared: Camera,
    /// The user's view, once they have moved it.
    own: Option<Camera>,
    /// The view that last framed the action.
    framed: Option<Camera>,
}

impl Orbit {
    /// `declared` is the camera as the script's top level left it. The user's view stays through reloads,
    /// unless the edit was to that.
    pub fn heed_script(&mut self, scripted: Camera, declared: Camera) {
        if declared != self.declared {
            self.reset();
        }
        (self.scripted, self.declared) = (scripted, declared);
    }

    /// What is shown when the script's camera is `scripted`.
    pub fn camera_for(&self, scripted: Camera) -> Camera {
        self.own.unwrap_or(scripted)
    }

    pub fn camera(&self) -> Camera {
        self.camera_for(self.scripted)
    }

    pub fn reset(&mut self) {
        (self.own, self.framed) = (None, None);
    }

    /// Looks at `target` from `offset`, which an orbit needs to have some length.
    fn place(&mut self, target: Vec3, offset: Vec3, height: Option<f32>) {
        let offset = if offset == Vec3::ZERO { Vec3::Z } else { offset };
        self.own = Some(Camera { position: target + offset, target, height, ..self.camera() });
    }

    pub fn turn(&mut self, drag: Vec2) {
        let camera = self.camera();
        let (axes, up) = (camera.axes(), camera.up.normalize_or(Vec3::Y));
        let from_pole = axes.z_axis.angle_between(up);
        let pitch = (from_pole - drag.y * RADIANS_PER_POINT).clamp(POLE, PI - POLE) - from_pole;
        let turn = Quat::from_axis_angle(up, -drag.x * RADIANS_PER_POINT)
            * Quat::from_axis_angle(axes.x_axis, pitch);
        self.place(camera.target, turn * (camera.position - camera.target), camera.height);
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.look_toward(self.camera().target + offset);
    }

    /// Scrolling up comes closer, and `point` stays where it is in the window.
    pub fn zoom(&mut self, scrolled: f32, point: Vec3) {
        let camera = self.camera();
        let before = camera.height.unwrap_or(camera.distance()).max(NEAREST);
        let after = (before * ZOOM_PER_POINT.powf(-scrolled.clamp(-MOST_POINTS, MOST_POINTS)))
            .clamp(NEAREST, FARTHEST);
        let distance = if camera.height.is_some() { camera.distance() } else { after };
        self.place(
            point.lerp(camera.target, after / before),
            camera.axes().z_axis * distance,
            camera.height.and(Some(after)),
        );
    }

    pub fn look_toward(&mut self, point: Vec3) {
        let camera = self.camera();
        self.place(point, camera.position - camera.target, camera.height);
    }

    /// Frames the action or, if that was the last thing done, everything. `None` if nothing is drawn.
    /// `covered` is how far panels reach in from a side of the window, and from its top or bottom.
    pub fn frame(&mut self, bounds: Bounds, lens: &Lens, covered: Vec2) -> Option<()> {
        let is_repeat = self.framed.take() == Some(self.camera());
        self.fit(bounds.action.filter(|_| !is_repeat).or(bounds.everything)?, lens, covered);
        self.framed = (!is_repeat).then(|| self.camera());
        Some(())
    }

    /// Moves along the line of sight until the whole box is in view.
    fn fit(&mut self, (low, high): (Vec3, Vec3), lens: &Lens, covered: Vec2) {
        let (camera, center) = (self.camera(), low.midpoint(high));
        let free = (lens.size / 2.0 - covered).max(lens.size / 5.0);
        // How far toward the eye each corner is, and the height of a picture that holds it there.
        let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner: u32| {
            let corner =
                Vec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), low, high);
            let seen = lens.to_eye.transform_vector3(corner - center);
            (seen.z, (seen.truncate().abs() / free).max_element() * lens.size.y)
        });
        let most =
            |of: &dyn Fn((f32, f32)) -> f32| corners.map(of).into_iter().fold(NEAREST_FRAMING, f32::max);
        let distance = most(&|(near, height)| near + height / 2.0 / (camera.fov / 2.0).tan());
        if distance.is_finite() {
            self.place(
                center,
                camera.axes().z_axis * distance,
                camera.height.map(|_| most(&|(_, height)| height)),
            );
        }
    }

    pub fn lens(&self, window: &Window) -> Lens {
        self.lens_for(Vec2::new(window.width() as f32, window.height() as f32) / window.scale_factor() as f32)
    }

    pub fn lens_for(&self, size: Vec2) -> Lens {
        let camera = self.camera();
        Lens {
            to_eye: camera.to_eye(),
            focal: size.y / camera.height.unwrap_or(2.0 * (camera.fov / 2.0).tan()),
            is_perspective: camera.height.is_none(),
            target: camera.target,
            target_depth: camera.distance(),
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
    is_perspective: bool,
    target: Vec3,
    target_depth: f32,
    size: Vec2,
}

const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);

impl Lens {
    fn points_per_unit(&self, depth: f32) -> f32 {
        if self.is_perspective { self.focal / depth } else { self.focal }
    }

    /// How far in front of the eye something is.
    pub fn depth(&self, world: Vec3) -> f32 {
        -self.to_eye.transform_point3(world).z
    }

    /// Where something in front of the eye appears, and the points for each unit there.
    pub fn project(&self, world: Vec3) -> Option<(Vec2, f32)> {
        let seen = self.to_eye.transform_point3(world);
        let zoom = self.points_per_unit(-seen.z);
        (seen.z < 0.0).then(|| (self.size / 2.0 + seen.truncate() * FLIP_Y * zoom, zoom))
    }

    /// `fx.input.mouse` for a point in the window.
    pub fn mouse(&self, point: Vec2) -> Vec2 {
        (Vec2::Y + point / self.size * FLIP_Y).clamp(Vec2::ZERO, Vec2::ONE)
    }

    /// `fx.input.pointer`: the world under a point, on the plane through the camera's target.
    pub fn pointer(&self, point: Vec2) -> Vec3 {
        // Measured from the eye it would round off that plane, and a flat crowd that follows it would buckle.
        self.target + self.to_eye.matrix3.transpose() * self.across(point, self.target_depth).extend(0.0)
    }

    /// How far right of the line of sight a point is, and how far above, at that depth.
    fn across(&self, point: Vec2, depth: f32) -> Vec2 {
        (point - self.size / 2.0) * FLIP_Y / self.points_per_unit(depth)
    }

    /// The world under a point, so far in front of the eye.
    pub fn unproject(&self, point: Vec2, depth: f32) -> Vec3 {
        self.to_eye.inverse().transform_point3(self.across(point, depth).extend(-depth))
    }

    /// How far along a line of the world is the place that looks nearest to a point. `None` once the point has passed
    /// where the line vanishes.
    pub fn along(&self, point: Vec2, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (depth, (seen, points_per_unit)) = (self.depth(origin), self.project(origin)?);
        let way = self.project(origin + direction * 64.0 / points_per_unit)?.0 - seen;
        let point = seen + (point - seen).project_onto(way);
        let start = self.unproject(point, depth);
        let sight = (self.unproject(point, 2.0 * depth) - start).normalize();
        let across = direction.reject_from_normalized(sight);
        let distance = (start - origin).dot(across) / across.length_squared();
        Some(distance)
            .filter(|distance| distance.is_finite() && self.depth(origin + direction * *distance) > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    fn orbit_of(position: Vec3, height: Option<f32>) -> Orbit {
        let (mut orbit, camera) =
            (Orbit::default(), Camera { position, fov: FRAC_PI_2, height, ..Camera::default() });
        orbit.heed_script(camera, camera);
        orbit
    }

    #[test]
    fn framing_again_takes_turns_between_the_action_and_everything() {
        let cube = |half: f32| Some((Vec3::splat(-half), Vec3::splat(half)));
        for height in [None, Some(1.0)] {
            let mut orbit = orbit_of(Vec3::Z, height);
            // At a right angle, the near face fills the view from its own half width away.
            for side in [2.0, 20.0, 2.0] {
                orbit.frame(
                    Bounds { action: cube(1.0), everything: cube(10.0) },
                    &orbit.lens_for(Vec2::ONE),
                    Vec2::ZERO,
                );
                let camera = orbit.camera();
                assert!((camera.distance() - side).abs() < 1e-3, "{camera:?}");
                assert_eq!(camera.height, height.and(Some(side)));
            }
        }
    }

    #[test]
    fn the_users_view_takes_over_from_a_moving_camera_until_it_is_reset() {
        let mut orbit = orbit_of(Vec3::Z * 40_000.0, None);
        let declared = orbit.camera();
        let moved = |z: f32| Camera { position: Vec3::Z * z, ..declared };
        orbit.heed_script(moved(8.0), declared);
        assert_eq!(orbit.camera(), moved(8.0));
        orbit.turn(Vec2::X * FRAC_PI_2 / RADIANS_PER_POINT);
        orbit.heed_script(moved(3.0), declared);
        assert!(orbit.camera().position.abs_diff_eq(Vec3::NEG_X * 8.0, 1e-4), "{:?}", orbit.camera());
        orbit.reset();
        assert_eq!(orbit.camera(), moved(3.0));
    }

    #[test]
    fn a_drag_down_lifts_the_eye_but_not_over_the_pole() {
        let mut orbit = orbit_of(Vec3::Z, None);
        orbit.turn(Vec2::Y * 1e4);
        assert!(orbit.camera().position.abs_diff_eq(Vec3::new(0.0, POLE.cos(), POLE.sin()), 1e-3));
    }

    #[test]
    fn a_point_in_the_window_leads_back_to_its_place_on_a_line() {
        for height in [None, Some(6.0)] {
            let (lens, origin) = (
                orbit_of(Vec3::new(3.0, 4.0, 5.0), height).lens_for(Vec2::splat(600.0)),
                Vec3::new(1.0, 0.0, -2.0),
            );
            for axis in Vec3::AXES {
                let (point, _) = lens.project(origin + axis * 1.5).unwrap();
                assert!((lens.along(point, origin, axis).unwrap() - 1.5).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn the_pointer_lies_exactly_on_the_plane_that_the_camera_faces() {
        for distance in (1..200).map(|tenths| tenths as f32 / 10.0) {
            let lens = orbit_of(Vec3::Z * distance, None).lens_for(Vec2::splat(600.0));
            let corner = lens.pointer(Vec2::ZERO);
            assert_eq!(corner.z, 0.0, "from {distance}");
            assert!(corner.abs_diff_eq(Vec3::new(-distance, distance, 0.0), 1e-4), "{corner}");
        }
        let askew = orbit_of(Vec3::new(3.0, 4.0, 5.0), None).lens_for(Vec2::splat(600.0));
        assert_eq!(askew.pointer(Vec2::splat(300.0)), Vec3::ZERO);
    }

    #[test]
    fn zooming_holds_the_point_under_the_cursor() {
        for height in [None, Some(6.0)] {
            let (mut orbit, size, cursor) =
                (orbit_of(Vec3::new(3.0, 4.0, 5.0), height), Vec2::splat(600.0), Vec2::new(100.0, 450.0));
            let point = orbit.lens_for(size).pointer(cursor);
            let (_, before) = orbit.lens_for(size).project(point).unwrap();
            orbit.zoom(40.0, point);
            let (place, after) = orbit.lens_for(size).project(point).unwrap();
            assert!(place.distance(cursor) < 0.01 && (after / before - 1.0025f32.powi(40)).abs() < 1e-4);
        }
    }
}
