//! Warnings of what is almost surely a mistake, although the script runs.

use mlua::Value;

use super::hints::missing_global;
use super::host::Host;
use super::source::Source;
use crate::syntax::Doubt;

/// What other engines call our events. Any other name may be one that a host program sends.
const EVENTS: [(&str, &[&str]); 3] = [
    ("step", &["step", "update", "frame"]),
    ("key", &["key", "keydown", "keypress", "keypressed"]),
    ("click", &["click", "mousedown", "mousepressed"]),
];
/// For one file, so that a generated one does not flood the console.
const MOST_WARNINGS: usize = 3;

pub(super) fn warnings(host: &Host, source: &Source) -> Vec<String> {
    let doubts = source.tree().into_iter().flat_map(|tree| &tree.doubts);
    let warning = |(line, doubt): &(u32, Doubt)| {
        Some(format!("{}:{line}: {}", source.name, judge(host, source, doubt)?))
    };
    doubts.filter_map(warning).take(MOST_WARNINGS).collect()
}

fn judge(host: &Host, source: &Source, doubt: &Doubt) -> Option<String> {
    let globals = &host.prelude().globals;
    match doubt {
        Doubt::BareCall(path) => {
            // The script may have a function of its own by that name.
            let start = Some(Value::Table(globals.clone()));
            let function =
                path.split('.').fold(start, |table, name| table?.as_table()?.raw_get(name).ok())?;
            let hook = if path.starts_with("shape.") { "init" } else { "process" };
            host.state().declarations.makers.contains_key(&(function.to_pointer() as usize)).then(|| {
                format!(
                    "{path} only makes a hook, which is not used; list it, as in {hook} = {{ {path} ... }}"
                )
            })
        }
        // Modules from elsewhere look for globals that other Luas have.
        Doubt::GlobalField { field, global } if source.path == host.files.main_path() => {
            let is_nil = globals.metatable().is_none() && globals.raw_get::<Value>(&**global).ok()?.is_nil();
            let hint = missing_global(source.tree().filter(|_| is_nil)?, globals, global);
            Some(format!("{field} is nil, and so is left out ({hint})"))
        }
        Doubt::GlobalField { .. } => None,
        Doubt::ByteColor([red, green, blue]) => Some(format!(
            "rgb takes numbers from 0 to 1; for bytes, write \"#{red:02x}{green:02x}{blue:02x}\""
        )),
        Doubt::Event(name) => {
            let plain = name.to_lowercase().replace('_', "");
            let (ours, _) =
                EVENTS.iter().find(|(ours, theirs)| *ours != &**name && theirs.contains(&&*plain))?;
            Some(format!("only a host program can send the event '{name}'; did you mean '{ours}'?"))
        }
    }
}
