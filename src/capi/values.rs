//! Named values, from the host and for it.

use std::ffi::c_char;

use glam::{Quat, Vec3};

use super::arguments::{array, text};
use super::errors::{Failure, Outcome};
use super::texts::Texts;
use crate::effect::Value;

pub type ennead_value_type = i32;
pub const ENNEAD_VALUE_NUMBER: ennead_value_type = 0;
pub const ENNEAD_VALUE_BOOL: ennead_value_type = 1;
pub const ENNEAD_VALUE_VECTOR: ennead_value_type = 2;
pub const ENNEAD_VALUE_COLOR: ennead_value_type = 3;
pub const ENNEAD_VALUE_ROTATION: ennead_value_type = 4;
pub const ENNEAD_VALUE_TEXT: ennead_value_type = 5;

#[repr(C)]
pub struct ennead_value {
    pub name: *const c_char,
    pub r#type: ennead_value_type,
    pub vector: [f32; 4],
    pub number: f64,
    pub text: *const c_char,
}

impl ennead_value {
    /// # Safety
    /// Its `name`, and the `text` of a text, are as [`text`] needs them.
    pub unsafe fn read<'a>(&self) -> Outcome<(&'a str, Value)> {
        // SAFETY: the caller vouches for `name`.
        let name = unsafe { text(self.name, "ennead_value.name") }?;
        let value = match self.r#type {
            ENNEAD_VALUE_NUMBER => Value::Number(self.number),
            ENNEAD_VALUE_BOOL => Value::Bool(self.number != 0.0),
            ENNEAD_VALUE_VECTOR => Value::Vector(Vec3::from_slice(&self.vector)),
            ENNEAD_VALUE_COLOR => Value::Color(Vec3::from_slice(&self.vector)),
            ENNEAD_VALUE_ROTATION => Value::Rotation(Quat::from_array(self.vector)),
            // SAFETY: the caller vouches for the `text` of a text.
            ENNEAD_VALUE_TEXT => unsafe { text(self.text, "ennead_value.text") }?.into(),
            other => {
                return Err(Failure::argument(format!("the value '{name}' has the unknown type {other}")));
            }
        };
        Ok((name, value))
    }

    fn lend(name: &str, value: &Value, texts: &mut Texts) -> Self {
        let (mut vector, mut number, mut text) = ([0.0; 4], 0.0, c"".as_ptr());
        let r#type;
        match value {
            Value::Number(value) => (r#type, number) = (ENNEAD_VALUE_NUMBER, *value),
            Value::Bool(value) => (r#type, number) = (ENNEAD_VALUE_BOOL, f64::from(*value)),
            Value::Vector(value) => (r#type, vector) = (ENNEAD_VALUE_VECTOR, value.extend(0.0).into()),
            Value::Color(value) => (r#type, vector) = (ENNEAD_VALUE_COLOR, value.extend(0.0).into()),
            Value::Rotation(value) => (r#type, vector) = (ENNEAD_VALUE_ROTATION, value.to_array()),
            Value::Text(value) => (r#type, text) = (ENNEAD_VALUE_TEXT, texts.lend(value)),
            Value::Range(..) | Value::Bright(..) | Value::Curve(_) => {
                (r#type, text) = (ENNEAD_VALUE_TEXT, texts.lend(&value.to_string()))
            }
        }
        Self { name: texts.lend(name), r#type, vector, number, text }
    }
}

/// # Safety
/// As [`array`], and as [`ennead_value::read`] for each value.
pub unsafe fn read_values<'a>(
    start: *const ennead_value,
    count: usize,
    name: &str,
) -> Outcome<Vec<(&'a str, Value)>> {
    // SAFETY: the caller vouches for the array and for its values.
    unsafe { array(start, count, name)?.iter().map(|value| value.read()).collect() }
}

/// Values with the strings that they point to.
#[derive(Default)]
pub struct LentValues {
    values: Vec<ennead_value>,
    _texts: Texts,
}

// SAFETY: its pointers lead only to its own strings and to constants.
unsafe impl Send for LentValues {}

impl LentValues {
    pub fn new(values: &[(String, Value)]) -> Self {
        let mut texts = Texts::default();
        let values = values.iter().map(|(name, value)| ennead_value::lend(name, value, &mut texts)).collect();
        Self { values, _texts: texts }
    }

    pub fn as_slice(&self) -> &[ennead_value] {
        &self.values
    }
}
