//! Options, values, views and scripts: usual, odd and bad.

use std::ffi::CStr;

use glam::{Mat4, Vec3};

use super::caller::{Caller, FAILS, Forecast, MAY_FAIL, SUCCEEDS};
use crate::capi::options::*;
use crate::capi::tests::host::value;
use crate::capi::values::*;
use crate::capi::view::*;

const FINITE: [f32; 10] = [0.0, 0.0, 1.0, 1.0, -2.5, 40.0, -0.0, 1e-42, 1e20, f32::MIN];
const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// Every script of ours starts with this.
const OPENING: &str = "local params = fx.params { size = 1, on = true, at = vec3(0, 0, 0), tint = '#f80',
    mode = { 'a', choices = { 'a', '불' } }, span = { range = { 1, 2 } } }
    local e = fx.emitter { name = 'first', init = { lifetime = 0.2, shape.sphere { speed = 3 } } }\n";

/// What loads, as long as the parameters have their defaults.
const GOOD: [&str; 22] = [
    "e:emit(20)",
    "e.rate = 120",
    "fx.emitter { rate = 90 * params.size, blend = 'add', init = { size = params.size, position = params.at } }",
    "fx.emitter { rate = 99, init = function(p) p.size, p.color, p.velocity = params.size, params.tint, params.at end }",
    "fx.emitter { rate = 99, space = 'local', process = force.gravity(50), trail = { seconds = 0.2 } }",
    "fx.emitter { rate = 99, init = shape.box {}, ribbon = { texture = fx.text('a', { height = 8 }), tile = 1 } }",
    "fx.emitter { bursts = { { count = 9 } }, init = shape.box {}, links = { within = 2 }, blend = 'multiply' }",
    "fx.emitter { rate = 60, mesh = mesh.cube(), init = { alpha = { 0.2, 1 }, lifetime = 0.1 } }",
    "fx.emitter { rate = 60, order = 1, pixel = function(p, f) return f.uv * p.age * params.size, 1 end }",
    "fx.emitter { rate = 60, mesh = mesh.quad(), blend = 'distort', pixel = function(p) return params.tint end }",
    "fx.emitter { rate = 99, init = shape.box {}, process = force.flock { radius = 1 }, sprite = 'smoke' }",
    "fx.object { mesh = mesh.cone(), wireframe = params.on }",
    "do local g = fx.grid { cells = { 4, 4 } } fx.emitter { rate = 60, process = function(p) g:add(p.position, 1) end } end",
    "fx.on('hit', function(values) e:emit(3) fx.send('echo\\0', values) end)",
    "fx.on('hit', function(values) e.position = values.at e:emit(values.size) end)",
    "fx.on('hit', function() error('on \\255 purpose') end)",
    "fx.emitter { rate = 60, process = function(p) if p.age > 0.05 then error({}) end end }",
    "fx.run(function() fx.wait(0.02) print('a\\0b', params.mode) fx.send('late', { at = params.at, on = true }) end)",
    "fx.effect(function() fx.emitter { bursts = { { count = 3 } } } fx.send('child') end):play {}",
    "do local child = fx.effect(function() fx.on('step', function() error('child') end) end)
        fx.on('hit', function() child:play { scale = params.size } end) end",
    "fx.keep('hits', function() return {} end) assert(params.on)",
    "fx.scene { reload = 'restart', hz = 30, prewarm = 1 }",
];

const BROKEN: [&str; 7] = [
    "fx.emitter {",
    "fx.emitter { raet = 5 }",
    "error('at load')",
    "require('missing')",
    "fx.image('missing.png')",
    "local text = 'x' for _ = 1, 40 do text ..= text end",
    "\0\u{feff}",
];

/// What loads or not, depending on the other files.
const DEPENDENT: [&str; 3] = ["fx.effect('a.lua'):play {}", "require('a')", "fx.image('a.lua')"];

/// With what a load of it gives.
pub fn script(caller: &mut Caller) -> (Vec<u8>, Forecast) {
    let mut parts: Vec<_> = (0..caller.below(5)).map(|_| caller.any(&GOOD)).collect();
    // Some parts may be declared only once.
    parts.sort_unstable();
    parts.dedup();
    let (last, forecast) = match caller.below(12) {
        0 | 1 => (caller.any(&BROKEN), FAILS),
        2 => (caller.any(&DEPENDENT), MAY_FAIL),
        3 => return (caller.any(&[&b"\xff\xfe\x00"[..], b"\x1bLua", b"\x06\x03\x01"]).to_vec(), FAILS),
        _ => ("", SUCCEEDS),
    };
    (format!("{OPENING}{}\n{last}", parts.join("\n")).into_bytes(), forecast)
}

/// With whether its limits leave room for any good script.
pub fn options(caller: &mut Caller) -> (ennead_options, bool) {
    let mut options = ennead_options {
        seed: caller.any(&[0, 7, u64::MAX]),
        hz: caller
            .either(&[60.0, 60.0, 1.0, 29.97, 1e4], &[0.0, 0.99, -60.0, 10_001.0, f64::NAN, f64::INFINITY]),
        threads: caller.any(&[0, 1, 1, 2]),
        interpret: caller.chance(0.3),
        jit: caller.chance(0.7),
        interpolate: caller.chance(0.7),
        watch: caller.chance(0.7),
        confine: caller.chance(0.3),
        max_particles: caller.any(&[0, 1, 50, 300, 300, 300]),
        max_memory_mib: 16,
        max_data_mib: caller.any(&[256, usize::MAX]),
        max_seconds: caller.either(&[600.0, 1e300, f64::INFINITY], &[0.0, -1.0, f64::NAN]),
        reserved: caller.reserved(),
        ..ennead_default_options()
    };
    match caller.below(30) {
        0 => options.max_memory_mib = caller.any(&[0, 1]),
        1 => options.max_data_mib = caller.any(&[0, 1]),
        2 if options.max_seconds > 0.0 => options.max_seconds = caller.any(&[1e-320, 1e-9]),
        _ => return (options, true),
    }
    (options, false)
}

pub fn position(caller: &mut Caller) -> [f32; 3] {
    let mut position = [caller.either(&FINITE, &NOT_FINITE), caller.any(&FINITE), 0.0];
    position.rotate_right(caller.below(3));
    position
}

pub fn rotation(caller: &mut Caller) -> [f32; 4] {
    let good = [[0.0, 0.0, 0.0, 1.0], [0.5; 4], [0.0, -3.0, 0.0, 0.0], [1e-9, 0.0, 0.0, 0.0], [1e9; 4]];
    caller.either(&good, &[[0.0; 4], [f32::NAN; 4], [0.0, f32::INFINITY, 0.0, 1.0]])
}

pub fn scale(caller: &mut Caller) -> f32 {
    caller.either(&[1.0, 1.0, 0.5, 1e-6, 1e6], &[0.0, -1.0, 1e-7, 2e6, f32::NAN, f32::INFINITY])
}

pub fn speed(caller: &mut Caller) -> f64 {
    caller.either(&[1.0, 1.0, 1.0, 0.0, -0.0, 1e-3, 1e3], &[-1.0, 1e-4, 1001.0, f64::NAN, f64::INFINITY])
}

/// For a parameter of [`OPENING`], or else for an event, which takes any name and any number.
pub fn named_value(caller: &mut Caller, is_parameter: bool) -> ennead_value {
    let was_bad = caller.is_bad;
    let name =
        caller.either(&[c"size", c"size", c"on", c"at", c"tint", c"mode", c"span"], &[c"", c"sise", c"불"]);
    let text = |text: &'static CStr| ennead_value { text: text.as_ptr(), ..value(name, ENNEAD_VALUE_TEXT) };
    let mut chosen = match name.to_bytes() {
        b"size" => {
            let number =
                caller.either(&[2.0, 0.5, 0.0, -1.0, 1e-320, 1e30, f64::MAX], &[f64::NAN, f64::INFINITY]);
            ennead_value { number, ..value(name, ENNEAD_VALUE_NUMBER) }
        }
        b"on" => ennead_value { number: caller.any(&[0.0, 1.0, f64::NAN]), ..value(name, ENNEAD_VALUE_BOOL) },
        b"at" | b"tint" => {
            let r#type = caller.either(&[ENNEAD_VALUE_VECTOR, ENNEAD_VALUE_COLOR], &[ENNEAD_VALUE_ROTATION]);
            let [x, y, z] = position(caller);
            ennead_value { vector: [x, y, z, f32::NAN], ..value(name, r#type) }
        }
        b"mode" => text(caller.either(&[c"a", c"불"], &[c"", c"b", c"%s%n"])),
        _ => text(caller.either(&[c"1,2", c" 3, -1e300"], &[c"1,", c"nan,1", c"#불", c"*"])),
    };
    caller.is_bad = was_bad || (caller.is_bad && is_parameter);
    chosen.name = caller.text(name);
    chosen.r#type = caller.either(&[chosen.r#type], &[-1, 6, i32::MAX]);
    if chosen.r#type == ENNEAD_VALUE_TEXT {
        chosen.text = caller.pointer(chosen.text);
    }
    chosen
}

pub fn view(caller: &mut Caller) -> ennead_view {
    let turn = Mat4::from_rotation_y(caller.any(&[0.0, 1.0, 3.0]));
    let mirror = Mat4::from_scale(Vec3::new(caller.either(&[1.0, -1.0], &[0.0, 2.0, f32::NAN]), 1.0, 1.0));
    ennead_view {
        to_eye: (Mat4::from_translation(position(caller).into()) * turn * mirror).to_cols_array(),
        pixel_size: caller.either(&[0.0, 0.01, 1e-42, f32::MAX], &[-1.0, f32::NAN, f32::INFINITY]),
        perspective: caller.chance(0.5),
        sprite_instances: caller.chance(0.5),
        reserved: caller.reserved(),
    }
}
