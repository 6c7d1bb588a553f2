//! Reads the declaration of one parameter.

use mlua::{Lua, Value};

use super::curves::read_curve;
use super::{
    Record, amount, as_number, as_vector, check_limit, finite, flag, key_name, list, positive, text, wrong,
};
use crate::effect::{self, Declaration, Parameter};
use crate::error::{Fault, Result, unknown_name};
use crate::math::color::parse_hex;

const MAX_CHOICES: usize = 256;
const FIELDS: [&str; 8] = ["min", "max", "step", "choices", "doc", "range", "intensity", "handle"];

pub(super) fn read_range(name: &str, value: &Value) -> Result<effect::Value> {
    let end = |end| as_number(end).filter(|number| number.is_finite());
    match list(name, value).as_deref() {
        Ok([low, high]) if let (Some(low), Some(high)) = (end(low), end(high)) => {
            Ok(effect::Value::Range(low, high))
        }
        _ => Err(wrong(name, "two finite numbers, such as { 1, 2 }", value)),
    }
}

/// The named fields that follow the default.
fn details<'a>(lua: &Lua, record: &'a Record<'_>, name: &str, value: &Value) -> Result<Record<'a>> {
    let details = record.nested(name, value.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?);
    let mut listed = Vec::new();
    for pair in details.table.pairs::<Value, Value>() {
        let (key, detail) = pair?;
        let field = key_name(&key);
        if key.is_string() && !FIELDS.contains(&field.as_str()) {
            let message = match field.as_str() {
                "default" | "value" => {
                    format!(
                        "unknown parameter field '{field}'; the default comes first, as in {{ 1, min = 0 }}"
                    )
                }
                "smooth" => "unknown parameter field 'smooth'; it belongs to a curve, as in curve { 0, 1, smooth = true }".to_owned(),
                _ => unknown_name("parameter field", &field, FIELDS),
            };
            return Err(details.blame(&field, Fault::script(message)));
        } else if !key.is_string() && as_number(&key) != Some(1.0) {
            return Err(Fault::script(format!(
                "parameter '{name}' has one default, then named fields, as in {{ 1, min = 0, max = 2 }}; \
                 a range is {{ range = {{ 1, 2 }} }}"
            )));
        }
        listed.push((field, detail));
    }
    Ok(details.with_only(listed))
}

fn read_default(
    lua: &Lua,
    details: &Record<'_>,
    name: &str,
    given: &Value,
    has_choices: bool,
) -> Result<effect::Value> {
    let refuse = |wanted| Err(wrong(&format!("the default of '{name}'"), wanted, given));
    let hex = given.as_string().and_then(|text| parse_hex(&text.to_string_lossy()));
    let (range, intensity) = (details.get("range", read_range)?, details.get("intensity", amount)?);
    match (given, range, intensity) {
        (Value::String(_), None, None) if has_choices => text(name, given).map(effect::Value::Text),
        _ if has_choices => refuse("one of its choices"),
        (Value::Nil, Some(range), None) => Ok(range),
        (_, Some(_), _) => Err(Fault::script(format!(
            "the range of '{name}' is its default; a slider's ends are min and max, as in {{ 1, min = 0, max = 2 }}"
        ))),
        (_, _, Some(intensity)) => match hex {
            Some(color) => Ok(effect::Value::Bright(color, intensity as f32)),
            None => refuse("a hex colour, since it has an intensity"),
        },
        (Value::Boolean(flag), ..) => Ok((*flag).into()),
        (Value::Function(function), ..) => read_curve(lua, name, function).map(effect::Value::Curve),
        _ if let Some(color) = hex => Ok(effect::Value::Color(color)),
        _ if let Some(number) = as_number(given) => Ok(number.into()),
        _ if let Some(vector) = as_vector(given) => Ok(vector.into()),
        _ => refuse("a number, a boolean, a vec3, a hex colour, a curve or a string with choices"),
    }
}

/// `value` is what `record` has under `name`.
pub(super) fn read(
    lua: &Lua,
    record: &Record<'_>,
    (name, value): (&str, &Value),
    declaration: &Declaration,
) -> Result<Parameter> {
    let details = details(lua, record, name, value)?;
    let given = if value.is_table() { details.table.raw_get(1)? } else { value.clone() };
    let choices = details.get("choices", |name, value| {
        let choices = list(name, value)?;
        check_limit("choices", choices.len(), MAX_CHOICES)?;
        choices.iter().map(|choice| text("a choice", choice)).collect::<Result<Vec<_>>>()
    })?;
    let default = read_default(lua, &details, name, &given, choices.is_some())?;
    let is_handle = details.get("handle", |field, value| match flag(field, value)? {
        true if !given.is_vector() => {
            Err(wrong(&format!("the default of the handle '{name}'"), "a vec3", &given))
        }
        is_handle => Ok(is_handle),
    })?;
    let parameter = Parameter {
        name: name.to_owned(),
        value: default.clone(),
        default,
        min: details.get("min", finite)?,
        max: details.get("max", finite)?,
        step: details.get("step", positive)?,
        choices: choices.unwrap_or_default(),
        doc: details.get("doc", text)?.unwrap_or_default(),
        is_handle: is_handle.unwrap_or(false),
        declaration: declaration.clone(),
        read_at_load: false,
    };
    parameter.accept(&parameter.default).map_err(|fault| Fault::script(fault.message()))?;
    match parameter.min.zip(parameter.max) {
        Some((min, max)) if min > max => {
            Err(Fault::script(format!("parameter '{name}' has a min of {min}, above its max of {max}")))
        }
        _ => Ok(parameter),
    }
}
