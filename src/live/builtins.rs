//! The effects that ship inside the library: one for each file in `scripts/`.

use crate::error::{Fault, FaultKind, Result, unknown_name};

macro_rules! builtins {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../scripts/", $name, ".lua")))),*]
    };
}

/// In the order that lists show them.
#[rustfmt::skip]
const BUILTINS: &[(&str, &str)] = builtins![
    "sphere_flow",
    "cup",
    "snow",
    "magic_balls",
    "planet",
    "fireworks",
    "campfire",
    "galaxy",
    "nebula",
    "rain",
    "bullets",
    "morph",
    "word",
    "lorenz",
    "slime",
    "murmuration",
    "tank",
    "life",
    "cloth",
    "slash",
    "explosion",
    "lightning",
    "portal",
    "pixel_hit",
    "plexus",
    "ink",
    "pulse",
];

/// The files that they load: each effect's name, then the file's, and its bytes.
const ASSETS: [(&str, &str, &[u8]); 1] = [("pulse", "pulse.ogg", include_bytes!("../../scripts/pulse.ogg"))];

/// The names that [`Source::builtin`](crate::Source::builtin) takes.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|(name, _)| *name)
}

pub(crate) fn builtin_text(name: &str) -> Result<&'static str> {
    let found = BUILTINS.iter().find(|(other, _)| *other == name).map(|(_, text)| *text);
    found.ok_or_else(|| Fault::new(FaultKind::File, unknown_name("built-in effect", name, builtin_names())))
}

/// Each file's name, and its bytes.
pub(crate) fn builtin_assets(name: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    ASSETS.into_iter().filter(move |(effect, ..)| *effect == name).map(|(_, file, bytes)| (file, bytes))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_list_matches_the_scripts_folder() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts"));
        let on_disk: BTreeSet<String> = (folder.into_iter().flatten())
            .filter_map(|entry| Some(entry.ok()?.file_name().to_str()?.strip_suffix(".lua")?.to_owned()))
            .collect();
        assert_eq!(super::builtin_names().map(str::to_owned).collect::<BTreeSet<_>>(), on_disk);
    }
}
