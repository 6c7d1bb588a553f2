//! Between Lua's errors and [`Fault`]s.

use std::sync::Arc;

use mlua::Value;

use super::host::Host;
use super::source::LuaFile;
use crate::error::{Fault, FaultKind};
use crate::lock::lock;

/// Luau's words when an allocation fails.
const NO_MEMORY: &str = "not enough memory";
const MAX_WORD: usize = 80;

impl From<Fault> for mlua::Error {
    fn from(fault: Fault) -> Self {
        mlua::Error::external(fault)
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::CallbackError { cause, .. } | mlua::Error::BadArgument { cause, .. } => {
                Fault::from((*cause).clone())
            }
            // The stack on which `mlua` keeps what Rust holds is part of Lua's memory.
            mlua::Error::MemoryError(_) | mlua::Error::StackError => Fault::script(NO_MEMORY),
            mlua::Error::RuntimeError(text) => {
                Fault::script(text.split("\nstack traceback:").next().unwrap_or(""))
            }
            error => {
                error.downcast_ref::<Fault>().cloned().unwrap_or_else(|| Fault::script(error.to_string()))
            }
        }
    }
}

/// The fault behind a value that Lua raised. `raised` is the last that a C function raised.
pub(super) fn fault_from(host: &Host, cause: &Value, raised: Option<Fault>) -> Fault {
    let fault = match cause {
        Value::Error(error) => Fault::from((**error).clone()),
        Value::String(text) => {
            Fault::script(String::from_utf8_lossy(&text.as_bytes()[..text.as_bytes().len().min(4096)]))
        }
        Value::Integer(_) | Value::Number(_) => Fault::script(cause.to_string().unwrap_or_default()),
        Value::Table(table) if let Ok(message) = table.raw_get::<String>("message") => Fault::script(message),
        _ => Fault::script(format!("the script raised {} as an error", cause.type_name())),
    };
    if let Some(raised) = raised.filter(|raised| raised.message() == fault.message()) {
        return raised;
    }
    if fault.file().is_some() || fault.kind() != FaultKind::Script {
        return fault;
    }
    // Lua puts "chunk:line: " before its messages, and again each time that one is raised anew.
    let (mut text, mut place) = (fault.message(), None);
    while let Some((source, line, rest)) = split_place(host, text) {
        text = rest;
        place = if source.is_built_in() { place } else { Some((source, line)) };
    }
    place.into_iter().fold(Fault::script(text), |fault, (source, line)| fault.at(&source.name, Some(line)))
}

fn split_place<'a>(host: &Host, text: &'a str) -> Option<(Arc<LuaFile>, u32, &'a str)> {
    // A path may hold colons of its own.
    text.match_indices(": ").find_map(|(end, _)| {
        let (chunk, line) = text[..end].rsplit_once(':')?;
        Some((host.source(chunk)?, line.parse().ok()?, &text[end + 2..]))
    })
}

pub(super) fn stack_overflow() -> Fault {
    Fault::new(
        FaultKind::Limit,
        "stack overflow: calls nest too deeply; does a function call itself without end?",
    )
}

/// Rewords those of Luau's messages that do not say what to do, and shortens the rest.
pub(super) fn explain(host: &Host, fault: Fault) -> Fault {
    let message = fault.message();
    let explained = match message {
        NO_MEMORY => {
            let limit = host.options.limits.memory_mib;
            Fault::new(
                FaultKind::Limit,
                format!("the script's Lua memory passed the limit of {limit} MiB (--max-memory)"),
            )
        }
        "attempt to modify a readonly table" => Fault::script(format!(
            "{message} (fx, fx.input, parameters, kinds and data can be read but not set)"
        )),
        // Luau says the last when there is no stack left even for the handler of an error.
        "stack overflow" | "C stack overflow" | "error in error handling" => stack_overflow(),
        _ if message.starts_with("attempt to index boolean with")
            && message.ends_with('\'')
            && !lock(&host.realm.modules).is_empty() =>
        {
            Fault::script(shorten_words(message))
                .noting("require gives true for a module that returns nothing")
        }
        "attempt to call a native hook value" => {
            Fault::script("flow.sphere and spawn cannot be called from Lua; list them in process")
        }
        "attempt to yield across metamethod/C-call boundary" => Fault::script(format!(
            "{message} (only a timeline can pause, and not inside a sort, a gsub or a metamethod)"
        )),
        _ => Fault::new(fault.kind(), shorten_words(message)),
    };
    fault
        .file()
        .into_iter()
        .fold(explained, |explained, file| explained.at(file, fault.line()))
        .with_source_line(fault.source_line().map(str::to_owned))
}

/// A name or a number that a script made may be thousands of characters long.
fn shorten_words(message: &str) -> String {
    let mut length = 0;
    let shorten = |c: char| {
        length = if c.is_ascii_alphanumeric() { length + 1 } else { 0 };
        (length <= MAX_WORD + 1).then_some(if length > MAX_WORD { '…' } else { c })
    };
    message.chars().filter_map(shorten).collect()
}
