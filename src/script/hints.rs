//! Help that the source gives where Luau gives none: which value was nil, and which hook is unused.

use mlua::{Table, Value};

use super::api::names_in;
use super::host::Host;
use super::source::Source;
use crate::error::unknown_name;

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
        let left_out = |path: &str| format!("the sandbox has no '{path}'");
        match globals.raw_get(name).ok()? {
            Value::Nil if !suspect(after) => None,
            Value::Nil if LEFT_OUT.contains(&name) => Some(left_out(name)),
            Value::Nil if ["p", "dt"].contains(&name) => {
                Some(format!("'{name}' must be a parameter of the hook, as in function(p, dt)"))
            }
            Value::Nil if tree.local_names.iter().any(|local| &**local == name) => Some(format!(
                "the local '{name}' is not in scope here; declare it on an earlier line, and assign it later"
            )),
            Value::Nil if name == "params" => {
                Some("keep what fx.params returns, as in local params = fx.params { ... }".to_owned())
            }
            Value::Nil => {
                let locals = tree.local_names.iter().map(|local| local.to_string());
                Some(unknown_name("global", name, names_in(globals).into_iter().chain(locals)))
            }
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

/// A warning for the first call in `source` that makes a hook and throws it away.
pub(super) fn unused_hook(host: &Host, source: &Source) -> Option<String> {
    let makers = &host.state().declarations.makers;
    let is_maker = |path: &str| {
        // The script may have a function of its own by that name.
        let start = Some(Value::Table(host.prelude().globals.clone()));
        let found = path.split('.').fold(start, |table, name| table?.as_table()?.raw_get(name).ok());
        found.is_some_and(|function| makers.contains_key(&(function.to_pointer() as usize)))
    };
    let (name, line) = source.tree()?.bare_calls.iter().find(|call| is_maker(&call.0))?;
    let hook = if name.starts_with("shape.") { "init" } else { "process" };
    Some(format!(
        "{}:{line}: {name} only makes a hook, which is not used; list it, as in {hook} = {{ {name} ... }}",
        source.name
    ))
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
