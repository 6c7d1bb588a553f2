//! One hook, run in every way: compiled, interpreted, by LuaJIT, and in Rust.

use std::hint::black_box;
use std::process::Command;

use ennead::glam::Vec3;
use mlua::{Function, Lua, UserData, UserDataFields, Vector};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::{DT, Setup, at_least, at_most, cost, peer, race, ratio, step};

const COUNT: usize = 100_000;
const HOOK: &str = include_str!("lua/swirl_hook.lua");

fn script() -> String {
    format!(
        "local params = fx.params {{ count = 1 }}
        fx.emitter {{
          bursts = {{ {{ count = params.count }} }},
          init = {{ position = {{ vec3(-5, 0, -5), vec3(5, 6, 5) }}, velocity = {{ -vector.one, vector.one }}, lifetime = {{ 1000, 2000 }} }},
          process = (function() {HOOK} end)(),
        }}"
    )
}

#[derive(Clone, Copy)]
struct Particle {
    position: Vec3,
    velocity: Vec3,
    age: f32,
    lifetime: f32,
    alpha: f32,
}

fn particles() -> Vec<Particle> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let particle = |_| Particle {
        position: Vec3::from_array(random.random()) * Vec3::new(10.0, 6.0, 10.0) - Vec3::new(5.0, 0.0, 5.0),
        velocity: Vec3::from_array(random.random()) * 2.0 - 1.0,
        age: 0.0,
        lifetime: random.random_range(1000.0..2000.0),
        alpha: 1.0,
    };
    (0..COUNT).map(particle).collect()
}

impl Particle {
    #[inline(always)]
    fn advance(&mut self) {
        self.age += DT;
        self.position += self.velocity * DT;
    }

    /// Returns whether its time is up.
    #[inline(always)]
    fn step(&mut self) -> bool {
        self.advance();
        let toward = Vec3::new(0.0, 3.0, 0.0) - self.position;
        let distance = toward.length() + 0.1;
        let pull = toward * (20.0 / (distance * distance * distance));
        let around = Vec3::new(toward.z, 0.0, -toward.x) * (2.0 / distance);
        self.velocity = (self.velocity + (pull + around) * DT) * (1.0 - 0.3 * DT);
        self.velocity.y *= if (self.position.y < 0.0) & (self.velocity.y < 0.0) { -0.5 } else { 1.0 };
        self.alpha = 1.0 - self.age / self.lifetime;
        self.age >= self.lifetime
    }
}

fn scalar_step(particles: &mut Vec<Particle>) -> usize {
    particles.retain_mut(|particle| !particle.step());
    black_box(particles).len()
}

/// The whole step in one loop over columns, with the best vector instructions at hand.
fn fused_step(columns: &mut [Vec<f32>; 9]) -> usize {
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn sweep(
        x: &mut [f32],
        y: &mut [f32],
        z: &mut [f32],
        vx: &mut [f32],
        vy: &mut [f32],
        vz: &mut [f32],
        age: &mut [f32],
        lifetime: &[f32],
        alpha: &mut [f32],
    ) -> u32 {
        assert!([&*x, y, z, vx, vy, vz, age, lifetime, alpha].iter().all(|column| column.len() == COUNT));
        let mut ended = 0;
        for i in 0..COUNT {
            let (position, velocity) = (Vec3::new(x[i], y[i], z[i]), Vec3::new(vx[i], vy[i], vz[i]));
            let mut p = Particle { position, velocity, age: age[i], lifetime: lifetime[i], alpha: 0.0 };
            ended += u32::from(p.step());
            ((x[i], y[i], z[i]), (vx[i], vy[i], vz[i]), age[i], alpha[i]) =
                (p.position.into(), p.velocity.into(), p.age, p.alpha);
        }
        ended
    }
    let [x, y, z, vx, vy, vz, age, lifetime, alpha] = columns;
    COUNT
        - crate::math::simd::dispatch!(crate::math::simd::Level::widest(), simd => sweep(x, y, z, vx, vy, vz, age, lifetime, alpha))
            as usize
}

pub fn run() {
    let (mut effect, mut structs) = (Setup::new(COUNT, 0.1).load(&script()), particles());
    let words = |p: &Particle| [p.position.to_array(), p.velocity.to_array(), [p.age, p.lifetime, p.alpha]];
    let mut columns = std::array::from_fn(|at| structs.iter().map(|p| words(p).as_flattened()[at]).collect());
    let [compiled, scalar, fused] =
        race([&mut || step(&mut effect), &mut || scalar_step(&mut structs), &mut || {
            fused_step(&mut columns)
        }]);
    cost("Lua, compiled", compiled);
    cost("scalar Rust", scalar);
    cost("Rust fused by hand over columns", fused);
    if let Some(luajit) =
        peer("luajit", Command::new("luajit").args(["lua/swirl_luajit.lua", &COUNT.to_string()]))
    {
        cost("LuaJIT, FFI structs", luajit);
        at_least("times faster than LuaJIT", luajit / compiled, 3.0);
    }
    at_least("times faster than scalar Rust", scalar / compiled, 2.0);
    ratio("times slower than Rust fused by hand", compiled / fused);
}

impl UserData for Particle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        let vector = |v: Vec3| Ok(Vector::new(v.x, v.y, v.z));
        fields.add_field_method_get("position", move |_, p| vector(p.position));
        fields.add_field_method_get("velocity", move |_, p| vector(p.velocity));
        fields.add_field_method_get("age", |_, p| Ok(p.age));
        fields.add_field_method_get("lifetime", |_, p| Ok(p.lifetime));
        fields.add_field_method_set("velocity", |_, p, v: Vector| {
            p.velocity = Vec3::new(v.x(), v.y(), v.z());
            Ok(())
        });
        fields.add_field_method_set("alpha", |_, p, alpha| {
            p.alpha = alpha;
            Ok(())
        });
    }
}

/// The usual binding: a call from Rust for each particle, on userdata.
fn call_for_each() -> impl FnMut() -> usize {
    let lua = Lua::new();
    let methods = lua.load("return { __index = { length = vector.magnitude } }").eval().expect("a metatable");
    lua.set_type_metatable::<Vector>(Some(methods));
    let hook: Function = lua.load(format!("local vec3 = vector.create\n{HOOK}")).eval().expect("the hook");
    let mut structs = particles();
    move || {
        let shared = lua.create_userdata(structs[0]).expect("userdata");
        for particle in &mut structs {
            particle.advance();
            *shared.borrow_mut().expect("a particle") = *particle;
            hook.call::<()>((&shared, DT)).expect("the hook runs");
            *particle = *shared.borrow().expect("a particle");
        }
        COUNT
    }
}

pub fn interpreter() {
    let mut effect = Setup { interpret: true, ..Setup::new(COUNT, 0.05) }.load(&script());
    let [interpreted, plain] = race([&mut || step(&mut effect), &mut call_for_each()]);
    cost("Lua, interpreted", interpreted);
    cost("a call from Rust for each particle", plain);
    at_least("times faster than that", plain / interpreted, 3.0);
}

pub fn scaling() {
    let setups = [
        Setup::new(1_000_000, 0.1),
        Setup { threads: 2, ..Setup::new(1_000_000, 0.1) },
        Setup::new(10_000_000, 0.05),
    ];
    let [mut one, mut two, mut large] = setups.map(|setup| setup.load(&script()));
    let [one, two, large] = race([&mut || step(&mut one), &mut || step(&mut two), &mut || step(&mut large)]);
    cost("1,000,000, one thread", one);
    cost("1,000,000, two threads", two);
    cost("10,000,000, one thread", large);
    at_least("two threads against one", one / two, 1.6);
    at_most("10,000,000 against 1,000,000", large / one, 1.5);
}
