//! How far the wheel or the touchpad has scrolled, in points.
//!
//! kiss3d gives one sort of event for both: ten times a wheel's lines, or a touchpad's physical pixels. So they
//! are told apart by their numbers.

use std::time::{Duration, Instant};

use glam::{DVec2, Vec2};

/// What kiss3d gives for one line.
const LINE: f64 = 10.0;
const POINTS_PER_LINE: f64 = 40.0;
/// A touchpad's events come closer together than this.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
enum System {
    /// Its pixels are whole, and its lines are not.
    MacOs,
    /// Its lines are whole.
    Wayland,
    /// Windows and X11, which give lines for a touchpad too.
    Other,
}

pub(super) struct Scrolling {
    system: System,
    /// When the touchpad last scrolled.
    swiped_at: Option<Instant>,
}

impl Default for Scrolling {
    fn default() -> Self {
        let system = match std::env::var_os("WAYLAND_DISPLAY") {
            _ if cfg!(target_os = "macos") => System::MacOs,
            Some(name) if cfg!(unix) && !name.is_empty() => System::Wayland,
            _ => System::Other,
        };
        Self { system, swiped_at: None }
    }
}

impl Scrolling {
    pub fn points(&mut self, scrolled: DVec2, pixels_per_point: f64, now: Instant) -> Vec2 {
        let is_pixels = match self.system {
            // These could be either, and so are what came just before.
            _ if scrolled % LINE == DVec2::ZERO => self.swiped_at.is_some_and(|at| now - at < PAUSE),
            System::MacOs => scrolled == scrolled.round(),
            System::Wayland => true,
            System::Other => false,
        };
        self.swiped_at = is_pixels.then_some(now);
        if is_pixels { scrolled / pixels_per_point } else { scrolled / LINE * POINTS_PER_LINE }.as_vec2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each event is its time in milliseconds and what kiss3d gives, on a display with two pixels to a point.
    fn points<const N: usize>(system: System, events: [(u64, f64); N]) -> [f32; N] {
        let (mut scrolling, start) = (Scrolling { system, swiped_at: None }, Instant::now());
        events.map(|(time, up)| scrolling.points(DVec2::Y * up, 2.0, start + Duration::from_millis(time)).y)
    }

    #[test]
    fn a_touchpad_scrolls_as_far_as_the_fingers_move() {
        for system in [System::MacOs, System::Wayland] {
            assert_eq!(
                points(system, [(0, 2.0), (16, 20.0), (32, -10.0), (48, 6.0)]),
                [1.0, 10.0, -5.0, 3.0]
            );
        }
        assert_eq!(points(System::Wayland, [(0, 2.5)]), [1.25]);
    }

    #[test]
    fn a_line_is_forty_points_at_any_scale() {
        assert_eq!(points(System::Wayland, [(0, 10.0), (16, 2.0), (900, -20.0)]), [40.0, 1.0, -80.0]);
        assert_eq!(points(System::MacOs, [(0, 1.25), (16, 10.0)]), [5.0, 40.0]);
        assert_eq!(points(System::Other, [(0, 2.0), (16, 2.5), (32, 10.0)]), [8.0, 10.0, 40.0]);
    }
}
