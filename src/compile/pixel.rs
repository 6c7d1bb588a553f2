//! What only a `pixel` has: `f`, a colour and an alpha as results, and no way to reach the CPU.

use super::outside::Route;
use super::tracer::{Traced, Tracer};
use super::value::Value;
use crate::error::unknown_name;
use crate::particles::{Column, FRAGMENT_ALPHA, FRAGMENT_COLOR, FRAGMENT_FIELDS};

/// Why a `pixel` may not call one of the sandbox's functions, if a hook may.
pub(super) fn why_not_in_pixel(name: &str) -> Option<String> {
    let (owner, method) = name.split_once(':').unwrap_or(("", name));
    let cause = match (owner, method) {
        (_, "host.print") => {
            return Some("it prints, which the GPU cannot; return the value as a colour".to_owned());
        }
        ("emitter", "to_world" | "to_local") => return None,
        ("p", "kill" | "restart" | "teleport")
        | ("emitter", "emit")
        | ("grid", "add" | "clear")
        | (_, "fx.send") => "a pixel changes nothing; do that in a hook",
        ("p" | "emitter" | "mesh", _) | ("image", "sample") => {
            "do that in a hook, and keep the result in an attribute"
        }
        _ => return None,
    };
    Some(format!("it calls {name}; {cause}"))
}

impl Tracer<'_> {
    pub fn run_pixel(&mut self) -> Traced<()> {
        let function = self.read(Route::Hook)?;
        let mut results = self.call(function, vec![Value::Particle, Value::Fragment])?.into_iter();
        let [color, alpha] =
            [(); 2].map(|()| results.next().map_or(Value::Nil, |result| self.or_nil(result)));
        self.each_case(color, &mut |this, color| {
            let parts = match color {
                Value::Nil => return Ok(()),
                Value::Vector(parts) => parts.to_vec(),
                Value::Number(grey) | Value::Single(grey) => vec![grey; 3],
                _ if color.is_text() => this.hex(&color)?.parts().to_vec(),
                _ => return this.raise("its first result is not a colour"),
            };
            this.store(FRAGMENT_COLOR, &parts)
        })?;
        self.each_case(alpha, &mut |this, alpha| match alpha {
            Value::Nil => Ok(()),
            Value::Number(alpha) | Value::Single(alpha) => this.store([FRAGMENT_ALPHA], &[alpha]),
            _ => this.raise("its second result, the alpha, is not a number"),
        })
    }

    pub fn fragment_field(&mut self, name: &str) -> Traced<Value> {
        let Some((_, ty, first)) = FRAGMENT_FIELDS.into_iter().find(|field| field.0 == name) else {
            return self.refuse(unknown_name("field of f", name, FRAGMENT_FIELDS.map(|field| field.0)));
        };
        Ok(self.load(ty, (first.0..).map(Column).take(ty.width())))
    }
}
