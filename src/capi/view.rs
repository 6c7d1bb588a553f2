//! The host's camera.

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use super::arguments::check_reserved;
use super::errors::{Failure, Outcome};
use crate::draw::View;

#[repr(C)]
pub struct ennead_view {
    pub to_eye: [f32; 16],
    pub pixel_size: f32,
    pub perspective: bool,
    pub sprite_instances: bool,
    pub reserved: [u64; 8],
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_default_view() -> ennead_view {
    let to_eye = Mat4::from_translation(Vec3::new(0.0, 0.0, -1000.0)).to_cols_array();
    ennead_view { to_eye, pixel_size: 0.0, perspective: false, sprite_instances: false, reserved: [0; 8] }
}

impl ennead_view {
    pub fn read(&self) -> Outcome<View> {
        /// Room for the rounding in a host's own arithmetic.
        const SLACK: f32 = 0.01;
        check_reserved(&self.reserved, "view")?;
        let matrix = Mat4::from_cols_array(&self.to_eye);
        let axes = Mat3::from_mat4(matrix);
        let complaint = if !matrix.is_finite() {
            "`view->to_eye` must be finite"
        } else if !matrix.row(3).abs_diff_eq(Vec4::W, SLACK) {
            "`view->to_eye` must go column by column, with its translation in elements 12 to 14 and no projection"
        } else if !(axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, SLACK) {
            "`view->to_eye` may turn, move and mirror, but not scale"
        } else if !(self.pixel_size.is_finite() && self.pixel_size >= 0.0) {
            "`view->pixel_size` must be finite and not negative"
        } else {
            let to_eye = Affine3A::from_mat4(matrix);
            return Ok(View { to_eye, is_perspective: self.perspective, pixel_size: self.pixel_size });
        };
        Err(Failure::argument(complaint.into()))
    }
}
