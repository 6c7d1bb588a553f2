//! Help that the source gives where Luau gives none: which value was nil.

use mlua::{Table, Value};

use super::api::names_in;
use super::source::Source;
use crate::error::unknown_name;
use crate::syntax::Tree;

/// What other Luas have, and the sandbox leaves out.
const LEFT_OUT: [&str; 7] = ["debug", "dofile", "io", "load", "loadfile", "loadstring", "os"];

/// Why `line` may have met a nil, if `message` is about one and a name on the line has no value.
pub(super) fn missing_name(source: &Source, globals: &Table, line: u32, message: &str) -> Option<String> {
    let about_nil = ["not nil", "got nil"].iter().any(|words| message.contains(words))
        || (message.starts_with("attempt to") && message.contains(" nil"));
    let (tree, text) = (source.tree().filter(|_| about_nil)?, source.line(line)?);
    let suspect = |after: &str| {
        let after = after.trim_start();
        if message.starts_with("attempt to call") {
            after.starts_with(['(', '{', '"', '\''])
        } else if message.starts_with("attempt to index") {
            after.starts_with(['.', ':', '['])
        } else {
            !["=", "~=", "or ", "and ", "then"].iter().any(|next| after.starts_with(next))
        }
    };
    words(&text).rev().find_map(|(name, after)| {
        tree.globals.iter().find(|global| global.1 == line && &*global.0 == name)?;
        match globals.raw_get(name).ok()? {
            Value::Nil if !suspect(after) => None,
            Value::Nil => Some(missing_global(tree, globals, name)),
            Value::Table(library) => {
                let (field, after) = words(after.strip_prefix('.')?).next()?;
                (library.raw_get::<Value>(field).ok()?.is_nil() && suspect(after) && name != "fx").then(
                    || match LEFT_OUT.contains(&name) {
                        true => left_out(&format!("{name}.{field}")),
                        false => unknown_name(&format!("{name} field"), field, names_in(&library)),
                    },
                )
            }
            _ => None,
        }
    })
}

fn left_out(path: &str) -> String {
    format!("the sandbox has no '{path}'")
}

/// Why the global `name` may have no value.
pub(super) fn missing_global(tree: &Tree, globals: &Table, name: &str) -> String {
    let locals = tree.local_names.iter().map(|local| local.to_string());
    match name {
        _ if LEFT_OUT.contains(&name) => left_out(name),
        "p" | "dt" => format!("'{name}' must be a parameter of the hook, as in function(p, dt)"),
        _ if locals.clone().any(|local| local == name) => {
            format!(
                "the local '{name}' is not in scope here; declare it on an earlier line, and assign it later"
            )
        }
        "params" => "keep what fx.params returns, as in local params = fx.params { ... }".to_owned(),
        _ => unknown_name("global", name, names_in(globals).into_iter().chain(locals)),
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
