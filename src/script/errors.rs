//! Between Lua's errors and [`Fault`]s.

use mlua::Value;

use super::host::Host;
use super::source::BUILT_IN;
use crate::error::{Fault, FaultKind};

/// Luau's words when an allocation fails.
const NO_MEMORY: &str = "not enough memory";

impl From<Fault> for mlua::Error {
    fn from(fault: Fault) -> Self {
        mlua::Error::external(fault)
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        match error {
            mlua::Error::CallbackError { cause, .. } => Fault::from((*cause).clone()),
            mlua::Error::MemoryError(_) => Fault::script(NO_MEMORY),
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
    let text = fault.message();
    // Lua puts "chunk:line: " before its messages, and a path may hold colons of its own.
    let prefixed = text.match_indices(": ").find_map(|(end, _)| {
        let (chunk, line) = text[..end].rsplit_once(':')?;
        Some((host.source(chunk)?, line.parse().ok()?, &text[end + 2..]))
    });
    match prefixed {
        Some((source, _, message)) if source.name.starts_with(BUILT_IN) => explain(host, message),
        Some((source, line, message)) => explain(host, message).at(&source.name, Some(line)),
        None => explain(host, text),
    }
}

fn explain(host: &Host, message: &str) -> Fault {
    match message {
        NO_MEMORY => {
            let limit = host.options.limits.memory_mib;
            Fault::new(
                FaultKind::Limit,
                format!("the script's Lua memory passed the limit of {limit} MiB (--max-memory)"),
            )
        }
        "attempt to modify a readonly table" => {
            Fault::script(format!("{message} (fx, fx.input, parameters and kinds can be read but not set)"))
        }
        _ => Fault::script(message),
    }
}
