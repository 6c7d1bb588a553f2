//! Hooks against their own versions by hand. They stand for users' hooks, so nothing is to be tuned for them.

use ennead::glam::Vec3;

use crate::by_hand::{Particle, compare};
use crate::math::simplex::{curl, simplex};
use crate::measure::DT;

const COUNT: usize = 100_000;

#[inline(always)]
fn choose(first: bool, a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(if first { a.x } else { b.x }, if first { a.y } else { b.y }, if first { a.z } else { b.z })
}

#[inline(always)]
fn updraft(p: &mut Particle) {
    let Particle { position, velocity, age, lifetime, .. } = *p;
    let sinking = velocity * (1.0 - 2.0 * DT) + Vec3::new(0.0, -9.8 * DT, 0.0);
    let rising = velocity + Vec3::new(-position.z, 6.0, position.x) * DT;
    let drawn_in = velocity - position * (4.0 * DT / position.length());
    let is_in_column = position.x * position.x + position.z * position.z < 9.0;
    let velocity = choose(position.y > 4.0, sinking, choose(is_in_column, rising, drawn_in));
    let speed = velocity.length();
    p.velocity = choose(speed > 3.0, velocity * (3.0 / speed), velocity);
    let fading = if lifetime - age < 1.0 { lifetime - age } else { 1.0 };
    p.alpha = if age < 0.5 { age * 2.0 } else { fading };
}

#[inline(always)]
fn wind(p: &mut Particle) {
    let wind = Vec3::from(curl((p.position * 0.4).to_array())) * 3.0 + Vec3::X;
    p.velocity += (wind - p.velocity) * (2.0 * DT);
    p.alpha = 0.6 + 0.4 * simplex((p.position * 2.0 + Vec3::new(0.0, p.age, 0.0)).to_array());
}

#[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined")]
pub fn run() {
    compare(
        "branches",
        include_str!("lua/updraft_hook.lua"),
        COUNT,
        1.5,
        #[inline(always)]
        |p| updraft(p),
    );
    compare(
        "noise",
        include_str!("lua/wind_hook.lua"),
        COUNT,
        1.5,
        #[inline(always)]
        |p| wind(p),
    );
}
