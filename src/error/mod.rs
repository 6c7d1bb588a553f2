//! A fault: what went wrong, and where.

mod nearest;

use std::fmt;

pub(crate) use nearest::{nearest, unknown_attribute, unknown_name};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// The first so many characters, with an ellipsis in place of the last if there are more.
pub(crate) fn shortened(text: &str, characters: usize) -> String {
    match text.chars().nth(characters) {
        Some(_) => text.chars().take(characters - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Whether Lua that a message suggests can have it as a key with no brackets.
pub(crate) fn is_lua_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && full_moon::tokenizer::Symbol::from_str(text, full_moon::LuaVersion::luau()).is_none()
}

/// The broad cause of a [`Fault`], for hosts that treat causes differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The script has a mistake in it, or raised an error.
    Script,
    /// A script, model or image is missing or damaged.
    File,
    /// The script went past one of its [`Limits`](crate::Limits).
    Limit,
    /// The host or the command line gave a name or value that the script does not take.
    Argument,
    /// The host stopped the work before it finished.
    Cancelled,
}

/// An error in loading or running an effect. It displays as `file:line: message`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: FaultKind,
    message: String,
    file: Option<String>,
    line: Option<u32>,
    source_line: Option<String>,
    /// The limit that it went past is the one on data.
    is_over_budget: bool,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            message,
            file: None,
            line: None,
            source_line: None,
            is_over_budget: false,
        }))
    }

    pub(crate) fn over_budget(message: String) -> Self {
        let mut fault = Self::new(FaultKind::Limit, message);
        fault.0.is_over_budget = true;
        fault
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.0.is_over_budget
    }

    pub(crate) fn script(message: impl Into<String>) -> Self {
        Self::new(FaultKind::Script, message)
    }

    /// Places a fault that has no place yet; the innermost place wins.
    pub(crate) fn at(mut self, file: &str, line: Option<u32>) -> Self {
        if self.0.file.is_none() {
            self.0.file = Some(file.to_owned());
            self.0.line = line;
        }
        self
    }

    /// Adds a circumstance to the cause.
    pub(crate) fn noting(mut self, note: impl fmt::Display) -> Self {
        self.0.message = format!("{} ({note})", self.0.message);
        self
    }

    pub(crate) fn with_source_line(mut self, text: Option<String>) -> Self {
        self.0.source_line = text;
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// The cause in words, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The script file at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// The text of the line at fault.
    pub fn source_line(&self) -> Option<&str> {
        self.0.source_line.as_deref()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            _ => {}
        }
        f.write_str(self.message())
    }
}
