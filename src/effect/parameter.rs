//! Parameters: the values of a script that its user may change while it runs.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::Curve;
use crate::error::{Fault, FaultKind, Result, unknown_name};
use crate::math::color;

/// A value that a host gives to a script, as a parameter or in an event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number.
    Number(f64),
    /// A boolean.
    Bool(bool),
    /// A `vec3`.
    Vector(Vec3),
    /// A linear colour, which scripts see as a `vec3`.
    Color(Vec3),
    /// A `quat`.
    Rotation(Quat),
    /// A string. Given to a parameter of another type, it is read as `--set` reads it.
    Text(String),
    /// The two ends of a range, which scripts see as a list.
    Range(f64, f64),
    /// A linear colour and its intensity. Scripts see their product.
    Bright(Vec3, f32),
    /// A curve, which scripts see as a function.
    Curve(Curve),
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Value::$variant(value.into())
            }
        }
    )*};
}
value_from!(f64 => Number, f32 => Number, i32 => Number, bool => Bool, Vec3 => Vector, Quat => Rotation, &str => Text, String => Text);

impl Value {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Value>()
            + match self {
                Value::Text(text) => text.len(),
                Value::Curve(curve) => size_of_val(&*curve.keys),
                _ => 0,
            }
    }
}

pub(crate) fn bytes_of_values(values: &[(String, Value)]) -> usize {
    values.iter().map(|(name, value)| size_of::<String>() + name.len() + value.bytes()).sum()
}

pub(crate) fn bytes_of_message(name: &str, values: &[Value]) -> usize {
    name.len() + values.iter().map(Value::bytes).sum::<usize>()
}

/// The form that `--set` reads back as the same value.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Number(number) => number.fmt(f),
            Value::Bool(flag) => flag.fmt(f),
            Value::Color(c) => color::written_color(*c).fmt(f),
            Value::Vector(v) => write!(f, "{},{},{}", v.x, v.y, v.z),
            Value::Rotation(q) => write!(f, "{},{},{},{}", q.x, q.y, q.z, q.w),
            Value::Text(text) => text.fmt(f),
            Value::Range(low, high) => write!(f, "{low},{high}"),
            Value::Bright(c, intensity) => write!(f, "{}*{intensity}", color::written_color(*c)),
            Value::Curve(curve) => curve.fmt(f),
        }
    }
}

/// A call of `fx.params`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Declaration {
    pub file: Arc<Path>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub name: String,
    pub default: Value,
    pub value: Value,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
    /// The strings allowed, for a `Text` parameter.
    pub choices: Vec<String>,
    pub doc: String,
    /// A point that is dragged in the scene.
    pub is_handle: bool,
    pub declaration: Declaration,
    /// The script's top level read it, so that a change needs a reload.
    pub read_at_load: bool,
}

/// A parameter's value set by hand, which outlives a reload.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    pub name: String,
    pub value: Value,
    /// The script's default when it was set: a load with another default, or without the
    /// parameter, drops the setting. With `None` it must apply, or the load fails.
    pub over_default: Option<Value>,
}

impl Parameter {
    pub fn bytes(&self) -> usize {
        let choices = self.choices.iter().map(|choice| size_of::<String>() + choice.len());
        size_of::<Parameter>() + self.name.len() + self.doc.len() + choices.sum::<usize>()
    }

    pub fn is_changed(&self) -> bool {
        self.value != self.default
    }

    /// `value` as one set by hand, which holds for as long as this default does.
    pub fn setting(&self, value: Value) -> Setting {
        Setting { name: self.name.clone(), value, over_default: Some(self.default.clone()) }
    }

    /// Turns `value` into one of this parameter's type.
    pub fn accept(&self, value: &Value) -> Result<Value> {
        let invalid = |message| Fault::new(FaultKind::Argument, message);
        let given = match (value, &self.default) {
            (Value::Text(text), Value::Text(_)) if !self.choices.contains(text) => {
                let choice = unknown_name("choice", text, &self.choices);
                return Err(invalid(format!("parameter '{}': {choice}", self.name)));
            }
            (Value::Text(_), Value::Text(_)) => return Ok(value.clone()),
            (Value::Text(text), Value::Curve(_)) => Curve::parse(text).map(Value::Curve),
            (Value::Text(text), _) => parse(text),
            _ => Some(value.clone()),
        };
        let wanted = match (given, &self.default) {
            (Some(Value::Number(n)), Value::Number(_)) if n.is_finite() => return Ok(n.into()),
            (Some(Value::Bool(flag)), Value::Bool(_)) => return Ok(flag.into()),
            (Some(Value::Vector(v) | Value::Color(v)), Value::Vector(_)) if v.is_finite() => {
                return Ok(v.into());
            }
            (Some(Value::Vector(v) | Value::Color(v)), Value::Color(_)) if v.is_finite() => {
                return Ok(Value::Color(v));
            }
            (Some(Value::Vector(v) | Value::Color(v)), &Value::Bright(_, intensity)) if v.is_finite() => {
                return Ok(Value::Bright(v, intensity));
            }
            (Some(Value::Bright(v, intensity)), Value::Bright(..))
                if intensity >= 0.0 && (v * intensity).is_finite() =>
            {
                return Ok(Value::Bright(v, intensity));
            }
            (Some(Value::Range(low, high)), Value::Range(..)) if low.is_finite() && high.is_finite() => {
                return Ok(Value::Range(low, high));
            }
            (Some(Value::Curve(curve)), Value::Curve(like))
                if curve.is_color == like.is_color && curve.is_valid() =>
            {
                return Ok(Value::Curve(curve));
            }
            (_, Value::Bright(..)) => "a colour and an intensity, such as #ff8800*4",
            (_, Value::Range(..)) => "two numbers, such as 1,2",
            (_, Value::Curve(like)) if like.is_color => {
                "up to 256 colours in order of time, such as 0:#fff;1:#f80"
            }
            (_, Value::Curve(_)) => "up to 256 keys in order of time, such as 0:0;0.2:1;1:0",
            (_, Value::Number(_)) => "a finite number, such as 1.5",
            (_, Value::Bool(_)) => "true or false",
            (_, Value::Vector(_)) => "three numbers, such as 1,2,3",
            (_, Value::Color(_)) => "a colour, such as #ff8800",
            _ => "one of its choices",
        };
        Err(invalid(format!("parameter '{}' takes {wanted}, not '{value}'", self.name)))
    }
}

fn parse(text: &str) -> Option<Value> {
    if let Ok(flag) = text.trim().to_lowercase().parse() {
        return Some(Value::Bool(flag));
    }
    if let Some((base, intensity)) = text.split_once('*') {
        return Some(Value::Bright(color::parse_color(base)?, intensity.trim().parse().ok()?));
    }
    // The parameter decides whether three numbers are a colour.
    color::parse_color(text).map(Value::Vector).or_else(|| match text.split_once(',') {
        Some((low, high)) => Some(Value::Range(low.trim().parse().ok()?, high.trim().parse().ok()?)),
        None => text.trim().parse().ok().map(Value::Number),
    })
}
