//! One save: what is written, and what is left with the reason.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::literal::declaration;
use super::replace::replace;
use super::rewrite::edits_for;
use crate::assets::{Files, MAX_SCRIPT_BYTES};
use crate::effect::Parameter;
use crate::syntax::{Lexed, blank_directives, edited, text_of};

#[derive(Default)]
pub(crate) struct Saved {
    /// Each file that was written, with how many values.
    pub files: Vec<(String, usize)>,
    pub refusals: Vec<Refusal>,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    /// It also says what to do.
    pub cause: String,
    /// The values that were not saved, as lines of Lua.
    pub values: String,
}

impl Refusal {
    fn new(cause: String, parameters: &[&Parameter]) -> Self {
        let lines: Vec<_> = parameters.iter().map(|parameter| declaration(parameter)).collect();
        Self { cause, values: lines.join("\n") }
    }
}

/// Makes the value of each changed parameter its default. `files` are those of the load that declared them.
pub(crate) fn save(files: &Files, parameters: &[Parameter]) -> Saved {
    let (mut saved, mut by_file) = (Saved::default(), BTreeMap::<&Path, Vec<&Parameter>>::new());
    for parameter in parameters.iter().filter(|parameter| parameter.is_changed()) {
        by_file.entry(&parameter.declaration.file).or_default().push(parameter);
    }
    for (path, mut parameters) in by_file {
        match save_in(files, path, &mut parameters, &mut saved.refusals) {
            Ok(()) if parameters.is_empty() => {}
            Ok(()) => saved.files.push((path.display().to_string(), parameters.len())),
            Err(error) => saved.refusals.push(Refusal::new(format!("{error:#}"), &parameters)),
        }
    }
    saved
}

/// Those that cannot be rewritten leave `parameters` for `refusals`.
fn save_in(
    files: &Files,
    path: &Path,
    parameters: &mut Vec<&Parameter>,
    refusals: &mut Vec<Refusal>,
) -> Result<()> {
    let location = files.location(path).with_context(|| {
        let name = path.file_stem().unwrap_or_default().display();
        format!("{name} is built in. Make a script of it with `ennead new mine.lua --from {name}`, and put these there")
    })?;
    let loaded = files.read(path, MAX_SCRIPT_BYTES)?;
    let text = blank_directives(&text_of(&loaded));
    let (lexed, mut edits) = (Lexed::new(&text), Vec::new());
    parameters.retain(|parameter| match edits_for(&lexed, parameter) {
        Ok(more) => {
            edits.extend(more);
            true
        }
        Err(obstacle) => {
            refusals.push(Refusal::new(obstacle.explain(parameter), &[parameter]));
            false
        }
    });
    if parameters.is_empty() { Ok(()) } else { replace(&location, path, &loaded, &edited(&loaded, edits)) }
}
