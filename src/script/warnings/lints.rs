//! Judges the parser's lints, now that the globals have their values.

use mlua::Value;

use super::arity::arity;
use crate::effect::Value as ParameterValue;
use crate::script::hints::missing_global;
use crate::script::host::Host;
use crate::script::source::{BUILT_IN, LuaFile};
use crate::syntax::Lint;

/// What other engines call our events. Any other name may be one that a host program sends.
const EVENTS: [(&str, &[&str]); 3] = [
    ("step", &["step", "update", "frame"]),
    ("key", &["key", "keydown", "keypress", "keypressed"]),
    ("click", &["click", "mousedown", "mousepressed"]),
];

const FRACTIONAL_BOUND: &str =
    "math.random drops the fractions of its bounds, and gives a whole number; use random.between(a, b)";

fn value_at(host: &Host, path: &str) -> Option<Value> {
    let globals = Some(Value::Table(host.globals().clone()));
    path.split('.').fold(globals, |table, name| table?.as_table()?.raw_get(name).ok())
}

/// The script may have put a function of its own in the library's place.
fn is_built_in(host: &Host, path: &str) -> bool {
    let info = value_at(host, path).and_then(|value| Some(value.as_function()?.info()));
    info.is_some_and(|info| info.what == "C" || info.source.is_some_and(|chunk| chunk.contains(BUILT_IN)))
}

fn too_many_arguments(path: &str, most: usize) -> String {
    let takes = match most {
        0 => "no arguments, and ignores any".to_owned(),
        1 => "1 argument, and ignores any more".to_owned(),
        _ => format!("{most} arguments, and ignores any more"),
    };
    let instead = match path {
        "noise.perlin" => "; for three dimensions, use noise.simplex(vec3(x, y, z))",
        "noise.simplex" => "; for noise that changes with time, use noise.simplex4(v, t)",
        "random.normal" => "; write mean + deviation * random.normal()",
        "math.atan" => "; for the angle of a point, use math.atan2(y, x)",
        "rgb" | "hsv" => "; alpha is an attribute of its own",
        "force.gravity" => "; for a direction, give it a vec3",
        "random.on_sphere" | "random.in_sphere" => "; multiply the result by the radius",
        _ => "",
    };
    format!("{path} takes {takes}{instead}")
}

pub(super) fn judge(host: &Host, source: &LuaFile, lint: &Lint) -> Option<String> {
    let globals = host.globals();
    match lint {
        Lint::BareCall(path) => {
            // The script may have a function of its own by that name.
            let function = value_at(host, path)?;
            let hook = if path.starts_with("shape.") { "init" } else { "process" };
            host.maker(function.to_pointer() as usize).map(|_| {
                format!(
                    "{path} only makes a hook, which is not used; list it, as in {hook} = {{ {path} ... }}"
                )
            })
        }
        // Modules from elsewhere look for globals that other Luas have.
        Lint::GlobalField { field, global } if source.path == host.files.main_path() => {
            let is_nil = globals.metatable().is_none() && globals.raw_get::<Value>(&**global).ok()?.is_nil();
            let hint = missing_global(source.tree().filter(|_| is_nil)?, globals, global);
            Some(format!("{field} is nil, and so is left out ({hint})"))
        }
        Lint::GlobalField { .. } => None,
        Lint::ByteColor([red, green, blue]) => Some(format!(
            "rgb takes numbers from 0 to 1; for bytes, write \"#{red:02x}{green:02x}{blue:02x}\""
        )),
        Lint::Event(name) => {
            let plain = name.to_lowercase().replace('_', "");
            let (ours, _) =
                EVENTS.iter().find(|(ours, theirs)| *ours != &**name && theirs.contains(&&*plain))?;
            Some(format!("only a host program or OSC can send the event '{name}'; did you mean '{ours}'?"))
        }
        Lint::Arguments { path, count } => {
            let most = arity(path).filter(|most| count > most && is_built_in(host, path))?;
            Some(too_many_arguments(path, most))
        }
        Lint::FractionalBound => is_built_in(host, "math.random").then(|| FRACTIONAL_BOUND.to_owned()),
        Lint::ParameterBound(name) => {
            let parameters = host.state().parameters.list();
            match parameters.iter().find(|parameter| parameter.name == **name)?.default {
                ParameterValue::Number(bound) if bound.fract() != 0.0 => {
                    judge(host, source, &Lint::FractionalBound)
                }
                _ => None,
            }
        }
    }
}
