//! Values as a person would write them in Lua.

use glam::Vec3;

use crate::effect::{Curve, CurveKey, Parameter, Value};
use crate::error::is_lua_name;
use crate::math::color::{exact_hex, nearest_hex, to_hex};

pub(super) fn string(text: &str, quote: char) -> String {
    let escaped = |letter: char| match letter {
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\{:03}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}

fn vector(Vec3 { x, y, z }: Vec3) -> String {
    format!("vec3({x}, {y}, {z})")
}

/// The first form that gives exactly this colour: hex, hex times a brightness, or three numbers.
pub(super) fn color(color: Vec3, quote: char) -> String {
    let brightness = color.max_element();
    let base = Some(nearest_hex(color / brightness)).filter(|base| *base * brightness == color);
    match (exact_hex(color), base) {
        (Some(hex), _) => string(&hex, quote),
        (None, Some(base)) => format!("rgb({}) * {brightness}", string(&to_hex(base), quote)),
        (None, None) => vector(color),
    }
}

pub(super) fn key(curve: &Curve, key: &CurveKey, has_time: bool, quote: char) -> String {
    let value = if curve.is_color { color(key.value.as_vec3(), quote) } else { key.value.x.to_string() };
    if has_time { format!("{{ {}, {value} }}", key.time) } else { value }
}

fn curve(curve: &Curve) -> String {
    let has_times = !curve.is_evenly_spread();
    let keys = curve.keys.iter().map(|own| key(curve, own, has_times, '"'));
    let items: Vec<_> = keys.chain(curve.is_smooth.then(|| "smooth = true".into())).collect();
    format!("curve {{ {} }}", items.join(", "))
}

/// A field for `fx.params`, with the parameter's present value.
pub(super) fn declaration(Parameter { name, value, .. }: &Parameter) -> String {
    let value = match value {
        Value::Vector(point) => vector(*point),
        Value::Color(tint) => color(*tint, '"'),
        Value::Text(text) => string(text, '"'),
        Value::Range(low, high) => format!("{{ range = {{ {low}, {high} }} }}"),
        Value::Bright(tint, intensity) => {
            // Only a hex colour may have an intensity.
            let excess = tint.max_element().max(1.0);
            format!("{{ \"{}\", intensity = {} }}", to_hex(*tint / excess), intensity * excess)
        }
        Value::Curve(keys) => curve(keys),
        Value::Number(_) | Value::Bool(_) | Value::Rotation(_) => value.to_string(),
    };
    if is_lua_name(name) {
        format!("{name} = {value},")
    } else {
        format!("[{}] = {value},", string(name, '"'))
    }
}
