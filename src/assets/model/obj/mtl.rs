//! Material libraries. tobj's reader names no line, and takes a texture's options for part of its path.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::lines::{first_word, numbered, statements, uncommented, words};
use crate::assets::model::file::{ModelFile, damaged};
use crate::error::Result;
use crate::limits::{Lease, MIB};

const MAX_LIBRARY_BYTES: usize = 16 * MIB;

#[derive(Clone)]
pub(super) struct Map {
    /// From the model's folder.
    pub path: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub clamps: bool,
}

#[derive(Default)]
pub(super) struct Definition {
    pub diffuse: Option<Vec3>,
    /// `d`, which wins over its opposite, `Tr`.
    pub dissolve: Option<f32>,
    pub transparency: Option<f32>,
    pub texture: Option<Map>,
    pub mask: Option<Map>,
}

#[derive(Default)]
pub(super) struct Library {
    pub definitions: FxHashMap<String, Definition>,
    /// By path.
    files: FxHashMap<String, Lease>,
}

impl Library {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Reads the files of one `mtllib` statement. Only their endings tell several from one with spaces.
    pub fn include(&mut self, names: &str, model: ModelFile) -> Result<()> {
        for name in uncommented(names).split_inclusive(".mtl ") {
            let path = model.locate("", name.trim().trim_matches('"'));
            if !self.files.contains_key(&path) {
                self.read(path, model)?;
            }
        }
        Ok(())
    }

    fn read(&mut self, path: String, model: ModelFile) -> Result<()> {
        let text = statements(&model.part(&path, MAX_LIBRARY_BYTES)?);
        let bytes = text.len() + text.matches("newmtl").count() * 2 * size_of::<(String, Definition)>();
        let lease = model.budget.lease(bytes, "its materials")?;
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let mut present = None;
        for (number, line) in numbered(&text) {
            let (keyword, rest) = first_word(line);
            if keyword == "newmtl" {
                present = Some(self.definitions.entry(uncommented(rest).to_owned()).or_default());
            }
            let Some(definition) = present.as_deref_mut() else { continue };
            let bad = |wanted| {
                damaged(format!("{path}, line {number}: {keyword} needs {wanted}, not '{rest:.60}'"))
            };
            let numbers =
                || words(rest).filter(|word| *word != "-halo").map(|word| word.parse().ok()).collect();
            let share = || match numbers() {
                Some::<Vec<f32>>(numbers) if !numbers.is_empty() => Ok(Some(numbers[0])),
                _ => Err(bad("a number")),
            };
            let texture = || map(rest, folder, model).map(Some).ok_or_else(|| bad("the name of a file"));
            match keyword.to_ascii_lowercase().as_str() {
                "kd" => match numbers().as_deref() {
                    Some(&[grey]) => definition.diffuse = Some(Vec3::splat(grey)),
                    Some(&[r, g, b, ..]) => definition.diffuse = Some(Vec3::new(r, g, b)),
                    _ => return Err(bad("one or three numbers")),
                },
                "d" => definition.dissolve = share()?,
                "tr" => definition.transparency = share()?,
                // Some programs write these for every material, with nothing after them.
                "map_kd" | "map_d" if rest.is_empty() => {}
                "map_kd" => definition.texture = texture()?,
                "map_d" => definition.mask = texture()?,
                _ => {}
            }
        }
        self.files.insert(path, lease);
        Ok(())
    }
}

/// Options, and then a path.
fn map(mut rest: &str, folder: &str, model: ModelFile) -> Option<Map> {
    let mut map = Map { path: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamps: false };
    loop {
        let (option, after) = first_word(rest);
        match option {
            "-s" | "-o" | "-t" | "-mm" | "-bm" | "-boost" | "-texres" => {
                rest = after;
                for axis in 0..3 {
                    let (word, after) = first_word(rest);
                    let Ok(number) = word.parse() else { break };
                    rest = after;
                    match (option, axis) {
                        ("-s", 0..2) => map.scale[axis] = number,
                        ("-o", 0..2) => map.offset[axis] = number,
                        _ => {}
                    }
                }
            }
            "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                let (value, after) = first_word(after);
                map.clamps |= option == "-clamp" && value == "on";
                rest = after;
            }
            "" => return None,
            _ => return Some(Map { path: model.locate(folder, uncommented(rest).trim_matches('"')), ..map }),
        }
    }
}
