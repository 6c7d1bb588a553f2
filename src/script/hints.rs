//! Help with a name that has no value: which one was nil, where Luau does not say, and what to do.

use mlua::{Table, Value};

use super::read::names_in;
use super::source::LuaFile;
use crate::error::{nearest, unknown_name};
use crate::syntax::Tree;

/// How a fault starts where Lua itself would raise an error in a `pixel`: in every pixel, and in some.
pub(super) const PIXEL_FAILS: &str = "this pixel fails: ";
pub(super) const PIXEL_FAILED: &str = "this pixel failed: ";

/// What other Luas have and the sandbox leaves out, and what to do without it.
const LEFT_OUT: [(&[&str], &str); 5] = [
    (
        &["load", "loadstring", "loadfile", "dofile", "string.dump"],
        "it leaves out loading code; put the code in a module, and use require",
    ),
    (&["io"], "it leaves out files; use print for output, and a module for data"),
    (&["os"], "it leaves out the system; fx.time is the clock"),
    (&["debug"], "it leaves out the debug library"),
    (&["ffi", "jit", "package.loadlib"], "it leaves out native code"),
];

const OUR_GLOBALS: &str = "fx, vec3, quat, rgb, hsv, random, noise, ease, curve, over_life, shape, force, collide, flow, spawn and mesh";

/// Why `line` may have met a nil, if `message` is about one and a name on the line has no value.
pub(super) fn missing_name(source: &LuaFile, globals: &Table, line: u32, message: &str) -> Option<String> {
    let (is_call, is_index) =
        (message.starts_with("attempt to call"), message.starts_with("attempt to index"));
    // A `pixel` is never run by Luau, and the compiler does not say which values it met.
    let about_nil = [PIXEL_FAILS, PIXEL_FAILED].into_iter().any(|start| message.starts_with(start))
        || ["not nil", "got nil"].into_iter().any(|words| message.contains(words))
        || (message.starts_with("attempt to") && message.contains(" nil"));
    let (tree, text) = (source.tree().filter(|_| about_nil)?, source.line(line)?);
    let suspect = |after: &str| {
        let after = after.trim_start();
        if is_call {
            after.starts_with(['(', '{', '"', '\''])
        } else if is_index {
            after.starts_with(['.', ':', '['])
        } else {
            !["=", "~=", "or ", "and ", "then"].iter().any(|next| after.starts_with(next))
        }
    };
    words(&text).rev().find_map(|(name, after)| {
        // A module often starts with `local load = loadstring or load`.
        let may_be_a_copy = left_out(name).is_some() && suspect(after);
        tree.globals.iter().find(|(global, at)| &**global == name && (*at == line || may_be_a_copy))?;
        match globals.raw_get(name).ok()? {
            Value::Nil if !suspect(after) => left_out(name).filter(|_| after.trim_start().starts_with(')')),
            Value::Nil => Some(missing_global(tree, globals, name)),
            Value::Table(library) => {
                let (field, after) = words(after.strip_prefix('.')?).next()?;
                let is_missing = library.raw_get::<Value>(field).ok()?.is_nil() && suspect(after);
                (is_missing && name != "fx").then(|| match name {
                    "_G" => missing_global(tree, globals, field),
                    _ => left_out(&format!("{name}.{field}"))
                        .unwrap_or_else(|| unknown_name(&format!("{name} field"), field, names_in(&library))),
                })
            }
            _ => None,
        }
    })
}

/// Words for a global, a library's field or a module that the sandbox leaves out.
pub(super) fn left_out(path: &str) -> Option<String> {
    let library = path.split('.').next()?;
    let (_, advice) = LEFT_OUT.iter().find(|(names, _)| names.contains(&path) || names.contains(&library))?;
    Some(format!("the sandbox has no '{path}': {advice}"))
}

/// Why the global `name` may have no value.
pub(super) fn missing_global(tree: &Tree, globals: &Table, name: &str) -> String {
    let locals = tree.local_names.iter().map(|local| local.to_string());
    match name {
        _ if let Some(words) = left_out(name) => words,
        "p" | "dt" => format!("'{name}' must be a parameter of the hook, as in function(p, dt)"),
        _ if locals.clone().any(|local| local == name) => {
            format!(
                "the local '{name}' is not in scope here; declare it on an earlier line, and assign it later"
            )
        }
        "params" => "keep what fx.params returns, as in local params = fx.params { ... }".to_owned(),
        _ => match nearest(name, &Vec::from_iter(names_in(globals).into_iter().chain(locals))) {
            Some(guess) => format!("unknown global '{name}'; did you mean '{}'?", guess.name),
            None => format!("unknown global '{name}'; besides Lua's own there are {OUR_GLOBALS}"),
        },
    }
}

/// Each word that is not a field or a method, with the text after it.
fn words(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.char_indices().filter_map(move |(at, first)| {
        let (before, rest) = text.split_at(at);
        let is_field = before.ends_with(['.', ':']) && !before.ends_with("..");
        let end = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
        (in_word(first) && !before.ends_with(in_word) && !is_field).then(|| rest.split_at(end))
    })
}
