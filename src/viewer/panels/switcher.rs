//! The menu of built-in effects, and of the scripts beside the open one.

use std::path::{Path, PathBuf};

use kiss3d::egui::{ComboBox, RichText, Ui};

use super::theme::faint;
use crate::live::{Source, builtin_names};
use crate::viewer::actions::Action;
use crate::viewer::open_script::OpenScript;

const MOST_SCRIPTS: usize = 200;

/// A heading, and the names and scripts under it.
type Section = (&'static str, Vec<(String, Source)>);

#[derive(Default)]
pub struct Switcher {
    /// It is remembered while a built-in effect is open, so that there is a way back.
    folder: Option<PathBuf>,
    /// Listed when the menu opens, since that reads the disk.
    sections: Option<[Section; 2]>,
}

impl Switcher {
    pub fn greet(&mut self, script: &Path) {
        let is_builtin = builtin_names().any(|name| script.ends_with(format!("scripts/{name}.lua")));
        if script.is_file() && !(is_builtin && self.folder.is_some()) {
            self.folder = script.parent().map(Path::to_owned);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = kiss3d::egui::Color32::TRANSPARENT;
        ui.spacing_mut().button_padding.x = 1.0;
        let title = RichText::new(script.title()).heading();
        let menu =
            ComboBox::from_id_salt("effects").selected_text(title).width(196.0).height(480.0).truncate();
        let menu = ui.allocate_ui(kiss3d::egui::vec2(200.0, 24.0), |ui| {
            menu.show_ui(ui, |ui| self.entries(ui, script, actions))
        });
        if menu.inner.inner.is_none() {
            self.sections = None;
        }
        menu.inner.response.on_hover_text(script.path.display().to_string());
    }

    fn entries(&mut self, ui: &mut Ui, script: &OpenScript, actions: &mut Vec<Action>) {
        for (heading, entries) in self.sections.get_or_insert_with(|| sections(self.folder.as_deref())) {
            if !entries.is_empty() {
                ui.label(faint(*heading).small());
            }
            for (name, source) in entries {
                let is_open = source.0.main_path() == script.path;
                if ui.selectable_label(is_open, name.as_str()).clicked() && !is_open {
                    actions.push(Action::Open(source.clone()));
                }
            }
        }
    }
}

fn sections(folder: Option<&Path>) -> [Section; 2] {
    let builtin = |name: &str| Some((name.to_owned(), Source::editable_builtin(name).ok()?));
    let builtins: Vec<_> = builtin_names().filter_map(builtin).collect();
    let mut scripts = folder.map(scripts_in).unwrap_or_default();
    scripts.retain(|path| builtins.iter().all(|(_, source)| source.0.main_path() != path));
    let file =
        |path: PathBuf| (path.file_name().unwrap_or_default().display().to_string(), Source::file(path));
    [("In this folder", scripts.into_iter().map(file).collect()), ("Built in", builtins)]
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let is_script = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // `.d.lua` holds annotations, and editors keep hidden copies.
        let is_wanted = !name.starts_with('.') && !name.ends_with(".d.lua");
        is_wanted && (name.ends_with(".lua") || name.ends_with(".luau")) && path.is_file()
    };
    let mut scripts: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).filter(is_script).collect();
    scripts.sort();
    scripts.truncate(MOST_SCRIPTS);
    scripts
}
