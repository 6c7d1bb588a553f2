//! Tuned values as `--set` flags, quoted for a shell.

use anyhow::Result;

use crate::effect::Parameter;
use crate::shell::Shell;

/// For the parameters that have been changed.
pub(super) fn set_flags(shell: Shell, parameters: &[Parameter]) -> Result<String> {
    // A word of its own that began with a dash would be read as another flag.
    let flag = |Parameter { name, value, .. }: &Parameter| match name.starts_with('-') {
        true => shell.quote(format!("--set={name}={value}")),
        false => shell.quote(format!("{name}={value}")).map(|word| format!("--set {word}")),
    };
    let changed = parameters.iter().filter(|parameter| parameter.is_changed());
    Ok(changed.map(flag).collect::<Result<Vec<_>>>()?.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::{Declaration, Value};

    fn parameter(name: &str, default: Value, value: Value) -> Parameter {
        let (min, max, step, choices, doc) = (None, None, None, Vec::new(), String::new());
        let (name, declaration) =
            (name.into(), Declaration { file: std::path::Path::new("main.lua").into(), line: 1 });
        Parameter {
            name,
            default,
            value,
            min,
            max,
            step,
            choices,
            doc,
            is_handle: false,
            declaration,
            read_at_load: false,
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_the_flags_back_as_they_were() {
        let awkward = "it's $(echo run) `x`; \"불\" !! *";
        let flags = set_flags(
            Shell::Posix,
            &[
                parameter("same", 1.into(), 1.into()),
                parameter("speed", 1.into(), (-2.5).into()),
                parameter("tint", Value::Color(glam::Vec3::ONE), Value::Color(glam::Vec3::X)),
                parameter("-a b", "x".into(), awkward.into()),
            ],
        );
        let line = format!("printf '%s\\n' {}", flags.unwrap());
        let words = std::process::Command::new("sh").args(["-c", &line]).output().unwrap().stdout;
        let expected = format!("--set\nspeed=-2.5\n--set\ntint=#ff0000\n--set=-a b={awkward}\n");
        assert_eq!(String::from_utf8(words).unwrap(), expected);
    }

    #[test]
    fn windows_gets_double_quotes_unless_they_would_not_keep_the_text() {
        let flags = set_flags(
            Shell::Windows,
            &[
                parameter("tint", Value::Color(glam::Vec3::ONE), Value::Color(glam::Vec3::X)),
                parameter("-at", glam::Vec3::ZERO.into(), glam::Vec3::X.into()),
                parameter("word", "x".into(), "it's $5".into()),
            ],
        );
        assert_eq!(flags.unwrap(), r#"--set "tint=#ff0000" "--set=-at=1,0,0" --set 'word=it''s $5'"#);
    }
}
