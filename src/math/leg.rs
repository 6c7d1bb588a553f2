//! The timing of a particle's leg.

/// The age at the end of `step`, from the age at the end of `leg_step`. A step's length comes as
/// the sum of two f32s, so that the age is rounded only once.
#[inline(always)]
pub(crate) fn age(step: u32, leg_step: u32, leg_age: f32, dt: [f32; 2]) -> f32 {
    let steps = step.wrapping_sub(leg_step) as i32;
    let age = (f64::from(steps) * (f64::from(dt[0]) + f64::from(dt[1])) + f64::from(leg_age)) as f32;
    age.max(0.0)
}

#[inline(always)]
pub(crate) fn is_over(age: f32, lifetime: f32, slack: f32) -> bool {
    age >= lifetime - slack
}

#[inline(always)]
pub(crate) fn progress(age: f32, lifetime: f32, slack: f32) -> f32 {
    if is_over(age, lifetime, slack) { 1.0 } else { age / lifetime }
}
