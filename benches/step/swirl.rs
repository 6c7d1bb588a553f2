//! One hook, run in every way: compiled, interpreted, by LuaJIT, and in Rust.

use std::hint::black_box;
use std::process::Command;

use ennead::glam::Vec3;
use mlua::{Function, Lua, UserData, UserDataFields, Vector};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::by_hand::{Particle, compare};
use crate::measure::{DT, Setup, at_least, at_most, cost, peer, race, step};

const COUNT: usize = 100_000;
pub const HOOK: &str = include_str!("lua/swirl_hook.lua");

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

fn particles() -> Vec<Particle> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    (0..COUNT).map(|_| Particle::born(&mut random, [1000.0, 2000.0])).collect()
}

#[inline(always)]
fn swirl(p: &mut Particle) {
    let toward = Vec3::new(0.0, 3.0, 0.0) - p.position;
    let distance = toward.length() + 0.1;
    let pull = toward * (20.0 / (distance * distance * distance));
    let around = Vec3::new(toward.z, 0.0, -toward.x) * (2.0 / distance);
    p.velocity = (p.velocity + (pull + around) * DT) * (1.0 - 0.3 * DT);
    p.velocity.y *= if (p.position.y < 0.0) & (p.velocity.y < 0.0) { -0.5 } else { 1.0 };
    p.alpha = 1.0 - p.age / p.lifetime;
}

fn scalar_step(particles: &mut Vec<Particle>) -> usize {
    particles.retain_mut(|particle| {
        particle.advance();
        swirl(particle);
        particle.age < particle.lifetime
    });
    black_box(particles).len()
}

pub fn run() {
    let (mut effect, mut structs) = (Setup::new(COUNT, 0.1).load(&script()), particles());
    let [compiled, scalar] = race([&mut || step(&mut effect), &mut || scalar_step(&mut structs)]);
    cost("Lua, compiled", compiled);
    cost("scalar Rust", scalar);
    if let Some(luajit) =
        peer("luajit", Command::new("luajit").args(["lua/swirl_luajit.lua", &COUNT.to_string()]))
    {
        cost("LuaJIT, FFI structs", luajit);
        at_least("times faster than LuaJIT", luajit / compiled, 3.0);
    }
    at_least("times faster than scalar Rust", scalar / compiled, 2.0);
}

#[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined")]
pub fn against_hand() {
    for (count, most) in [(COUNT, 1.5), (10 * COUNT, 1.25)] {
        compare(
            "swirl",
            HOOK,
            count,
            most,
            #[inline(always)]
            |p| swirl(p),
        );
    }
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
