//! Reads what scripts pass to Rust. Each error says what was wanted and what came.

use std::fmt::Display;

use glam::{Quat, Vec3};
use mlua::{Lua, Table, UserDataRef, Value};

use crate::effect::Pose;
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::math::color::parse_hex;
use crate::script::raw::{new_rotation, rotation_of};

const MAX_LISTED: usize = 10_000;
/// Rust keeps its own copy of a name, a path or a doc, outside the limit on Lua's memory.
pub const MAX_TEXT_BYTES: usize = 4096;

pub fn check_limit(what: impl Display, count: usize, limit: usize) -> Result<()> {
    match count > limit {
        true => Err(Fault::new(FaultKind::Limit, format!("too many {what}: the limit is {limit}"))),
        false => Ok(()),
    }
}

pub fn describe(value: &Value) -> String {
    match value {
        Value::Nil => "nil".to_owned(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(_) | Value::Number(_) => key_name(value),
        Value::Vector(v) => format!("vec3({}, {}, {})", v.x(), v.y(), v.z()),
        Value::String(_) => format!("the string \"{}\"", key_name(value)),
        Value::UserData(data) => {
            let name = data.type_name().map_or("userdata".to_owned(), |name| name.to_string_lossy());
            format!("{} {name}", if name.starts_with(['e', 'i', 'o']) { "an" } else { "a" })
        }
        _ => format!("a {}", value.type_name()),
    }
}

pub fn key_name(key: &Value) -> String {
    match (key, as_number(key)) {
        (Value::String(text), _) => {
            let mut name = text.to_string_lossy();
            name.truncate(name.char_indices().nth(80).map_or(name.len(), |(at, _)| at));
            name
        }
        (_, Some(number)) if number.abs() >= 1e16 => format!("{number:e}"),
        (_, Some(number)) => number.to_string(),
        _ => key.type_name().to_owned(),
    }
}

/// Stops at the first fault. It is quicker than a loop over `pairs`.
pub fn for_each_pair(table: &Table, mut visit: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    let ended = table.for_each(|key, value| {
        outcome = visit(key, value);
        if outcome.is_ok() { Ok(()) } else { Err(mlua::Error::StackError) }
    });
    outcome.and_then(|()| Ok(ended?))
}

/// A table's string keys, sorted.
pub fn names_in(table: &Table) -> Vec<String> {
    let keys =
        table.pairs::<Value, Value>().filter_map(|pair| Some(pair.ok()?.0.as_string()?.to_string_lossy()));
    let mut names: Vec<String> = keys.collect();
    names.sort();
    names
}

/// The sorted keys of a table whose values all need names. `unnamed` is the complaint if one has none.
pub fn only_names(table: &Table, what: &str, most: usize, unnamed: &str) -> Result<Vec<String>> {
    let count = table.pairs::<Value, Value>().take(most + 1).count();
    check_limit(what, count, most)?;
    Some(names_in(table)).filter(|names| names.len() == count).ok_or_else(|| Fault::script(unnamed))
}

/// What a userdata holds, if it is of that type.
pub fn as_handle<T: 'static>(value: &Value) -> Option<UserDataRef<T>> {
    value.as_userdata()?.borrow().ok()
}

pub fn wrong(name: &str, wanted: &str, value: &Value) -> Fault {
    Fault::script(format!("{name} must be {wanted}, not {}", describe(value)))
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

pub fn number_where(name: &str, value: &Value, wanted: &str, holds: impl Fn(f64) -> bool) -> Result<f64> {
    as_number(value).filter(|&number| holds(number)).ok_or_else(|| wrong(name, wanted, value))
}

pub fn finite(name: &str, value: &Value) -> Result<f64> {
    number_where(name, value, "a finite number", f64::is_finite)
}

/// A rate, a wait or a length.
pub fn amount(name: &str, value: &Value) -> Result<f64> {
    number_where(name, value, "a finite number, 0 or more", |number| number.is_finite() && number >= 0.0)
}

pub fn positive(name: &str, value: &Value) -> Result<f64> {
    number_where(name, value, "a finite number above 0", |number| number.is_finite() && number > 0.0)
}

pub fn count(name: &str, value: &Value) -> Result<u64> {
    Ok(amount(name, value)? as u64)
}

pub fn flag(name: &str, value: &Value) -> Result<bool> {
    value.as_boolean().ok_or_else(|| wrong(name, "true or false", value))
}

/// Reads a value for which `false` stands for none.
pub fn unless_false<T>(
    read: impl FnOnce(&str, &Value) -> Result<T>,
) -> impl FnOnce(&str, &Value) -> Result<Option<T>> {
    |name, value| if value.as_boolean() == Some(false) { Ok(None) } else { read(name, value).map(Some) }
}

pub fn text(name: &str, value: &Value) -> Result<String> {
    let text = value.as_string().ok_or_else(|| wrong(name, "a string", value))?;
    check_limit(format_args!("bytes in {name}"), text.as_bytes().len(), MAX_TEXT_BYTES)?;
    Ok(text.to_string_lossy())
}

pub fn table(name: impl Display, value: &Value) -> Result<Table> {
    value.as_table().cloned().ok_or_else(|| wrong(&name.to_string(), "a table", value))
}

/// A table with the keys 1 to n and no others.
pub fn list(name: &str, value: &Value) -> Result<Vec<Value>> {
    let table = table(name, value)?;
    // Each item held takes a slot of a stack that `mlua` cannot grow for ever.
    let items: Vec<Value> = table.sequence_values().take(MAX_LISTED + 1).collect::<mlua::Result<_>>()?;
    check_limit(format_args!("items in {name}"), items.len(), MAX_LISTED)?;
    if table.pairs::<Value, Value>().count() > items.len() {
        return Err(Fault::script(format!(
            "{name} must be a plain list, with no named fields and no nil among its items"
        )));
    }
    Ok(items)
}

pub fn as_vector(value: &Value) -> Option<Vec3> {
    if let Value::Vector(v) = value { Some(Vec3::new(v.x(), v.y(), v.z())) } else { None }
}

/// A finite vec3, or a pair of numbers for its x and y.
pub fn as_point(value: &Value) -> Option<Vec3> {
    let pair = value.as_table().filter(|pair| pair.raw_len() == 2);
    let part = |at| Some(as_number(&pair?.raw_get(at).ok()?)? as f32);
    as_vector(value).or_else(|| Some(Vec3::new(part(1)?, part(2)?, 0.0))).filter(|point| point.is_finite())
}

pub fn vector(name: &str, value: &Value) -> Result<Vec3> {
    as_vector(value).filter(|v| v.is_finite()).ok_or_else(|| wrong(name, "a finite vec3", value))
}

pub fn color(name: &str, value: &Value) -> Result<Vec3> {
    let hex = value.as_string().and_then(|text| parse_hex(&text.to_str().ok()?));
    hex.or(as_vector(value).filter(|color| color.is_finite()))
        .ok_or_else(|| wrong(name, "a vec3 or a hex colour such as \"#ff8800\"", value))
}

pub fn one_of<T: Copy>(what: &str, value: &Value, choices: &[(&str, T)]) -> Result<T> {
    let name = text(what, value)?;
    let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    found.ok_or_else(|| Fault::script(unknown_name(what, &name, choices.iter().map(|choice| choice.0))))
}

pub fn vector_value(v: Vec3) -> Value {
    Value::Vector(mlua::Vector::new(v.x, v.y, v.z))
}

pub const POSE_FIELDS: [&str; 3] = ["position", "rotation", "scale"];

/// `name` is one of [`POSE_FIELDS`].
pub fn get_pose(lua: &Lua, pose: &Pose, name: &str) -> Result<Value> {
    Ok(match name {
        "position" => vector_value(pose.position),
        "rotation" => new_rotation(lua, pose.rotation.to_array())?,
        _ => vector_value(pose.scale),
    })
}

/// `name` is one of [`POSE_FIELDS`].
pub fn set_pose(lua: &Lua, pose: &mut Pose, name: &str, value: &Value) -> Result<()> {
    match name {
        "position" => pose.position = vector(name, value)?,
        "rotation" => {
            let rotation =
                rotation_of(lua, value).map(Quat::from_array).filter(|rotation| rotation.is_finite());
            pose.rotation = rotation.ok_or_else(|| wrong(name, "a finite quat", value))?;
        }
        _ => {
            let scale = as_vector(value).or(as_number(value).map(|scale| Vec3::splat(scale as f32)));
            pose.scale = scale
                .filter(|scale| scale.is_finite())
                .ok_or_else(|| wrong(name, "a finite number or vec3", value))?;
        }
    }
    Ok(())
}
