//! Sharing out the window's events among the panels, the shortcuts and the script.

use glam::Vec2;
use kiss3d::egui::{Context, LayerId, Order, pos2};
use kiss3d::event::{Action as Motion, Key, Modifiers, MouseButton, WindowEvent};
use kiss3d::window::Window;

use crate::device::adapters::hold_submissions;
use crate::live::Source;
use crate::live::session::Command;
use crate::runtime::Input;
use crate::viewer::actions::{Action, SHORTCUTS, command};
use crate::viewer::camera::Orbit;
use crate::viewer::inspect::Selection;
use crate::viewer::overlay::Overlay;

/// A press that moves further than this, in points, is a drag of the camera.
const CLICK_SLACK: f32 = 4.0;

#[derive(Default)]
pub(super) struct Listener {
    cursor: Vec2,
    /// The cursor's last place over the scene, and what the script was told of it.
    aim: Option<Vec2>,
    told: Option<Input>,
    /// Keys that are down: the system repeats a held key's press.
    keys: Vec<Key>,
    /// What the script believes to be down.
    buttons: Vec<String>,
    clicked_at: Option<Vec2>,
    /// A press landed on a panel, and the drag is its own wherever it goes.
    is_panel_drag: bool,
    /// The button that is dragging the scene.
    scene_drag: Option<MouseButton>,
    /// The last key came with Ctrl or Command, so its letter is no text.
    is_command: bool,
    is_shifted: bool,
    /// Such a key, by its place on a US keyboard, until its letter has come.
    command_key: Option<String>,
}

impl Listener {
    pub fn listen(
        &mut self,
        window: &mut Window,
        overlay: &mut Overlay,
        orbit: &Orbit,
        is_paused: bool,
    ) -> Vec<Action> {
        let held = hold_submissions();
        window.canvas_mut().poll_events();
        drop(held);
        let (mut actions, egui, lens) = (Vec::new(), &overlay.context().clone(), orbit.lens(window));
        let is_typing = egui.egui_wants_keyboard_input();
        let tell_aim = |listener: &mut Self, actions: &mut Vec<Action>| {
            let input = listener
                .aim
                .map(|aim| Input::Mouse { mouse: lens.mouse(aim), pointer: Some(lens.pointer(aim)) });
            if input != listener.told {
                listener.told.clone_from(&input);
                actions.extend(input.map(|input| Action::Send(Command::Input(input))));
            }
        };
        for mut event in window.events().iter() {
            // Otherwise kiss3d keeps it for a frame of its own, which never comes.
            event.inhibited = true;
            if self.is_for_panels(event.value, egui, is_typing) {
                overlay.hear(event.value, window);
            }
            match event.value {
                WindowEvent::Close => actions.push(Action::Close),
                WindowEvent::CursorPos(x, y, _) => {
                    let to = Vec2::new(x as f32, y as f32) / window.scale_factor() as f32;
                    let from = std::mem::replace(&mut self.cursor, to);
                    actions.extend(self.scene_drag.map(|button| match button {
                        MouseButton::Button1 => Action::TurnCamera(to - from),
                        _ => Action::ShiftCamera(lens.pointer(from) - lens.pointer(to)),
                    }));
                    self.clicked_at.take_if(|at| at.distance(self.cursor) > CLICK_SLACK);
                    if !(self.is_panel_drag || self.is_over_panel(egui)) {
                        self.aim = Some(self.cursor);
                    }
                }
                WindowEvent::MouseButton(button, motion, _) => {
                    let (is_down, is_left) = (motion == Motion::Press, button == MouseButton::Button1);
                    // A click that closes a menu belongs to the menu.
                    let is_taken = self.is_over_panel(egui) || egui.any_popup_open();
                    self.is_panel_drag = is_down && (is_taken || is_left && self.is_over_handle(egui));
                    if self.is_panel_drag {
                        continue;
                    }
                    self.scene_drag = is_down.then_some(button);
                    if is_left
                        && let Some(at) =
                            std::mem::replace(&mut self.clicked_at, is_down.then_some(self.cursor))
                    {
                        actions.push(Action::Select(Selection::Under(at, lens)));
                    }
                    // Looking around a paused scene must not pile up clicks for the next step.
                    if let Some(name) = button_name(button).filter(|_| !(is_down && is_paused)) {
                        tell_aim(self, &mut actions);
                        self.tell_button(name.into(), is_down, &mut actions);
                    }
                }
                WindowEvent::Scroll(_, up, _) if !self.is_over_panel(egui) => {
                    actions.push(Action::ZoomCamera(up as f32, lens.pointer(self.cursor)));
                }
                WindowEvent::Char(letter) if self.is_command => {
                    let key = self.command_key.take();
                    // A keyboard with no Latin letters has its shortcuts where a US one does.
                    let place =
                        key.as_ref().and_then(|key| key.chars().next()).filter(|_| !letter.is_ascii());
                    match command(place.unwrap_or(letter), self.is_shifted) {
                        Some(Action::Undo | Action::Redo) | None if is_typing => {
                            overlay.hear_shortcut(letter)
                        }
                        Some(action) => actions.push(action),
                        None => key.into_iter().for_each(|key| self.tell_button(key, true, &mut actions)),
                    }
                }
                WindowEvent::Key(key, motion, modifiers) => {
                    (self.is_command, self.is_shifted) =
                        (is_command(modifiers), modifiers.contains(Modifiers::Shift));
                    let (is_down, is_repeat) = (motion == Motion::Press, self.keys.contains(&key));
                    self.keys.retain(|other| *other != key);
                    self.keys.extend(is_down.then_some(key));
                    let is_letter =
                        |name: &String| name.len() == 1 && name.as_bytes()[0].is_ascii_alphabetic();
                    self.command_key = key_name(key).filter(is_letter).filter(|_| is_down && self.is_command);
                    if self.command_key.is_some() || is_down && is_typing && !is_function_key(key) {
                        continue;
                    }
                    let shortcut = SHORTCUTS.iter().find(|shortcut| shortcut.key == key);
                    let shortcut = shortcut.filter(|shortcut| is_down && (!is_repeat || shortcut.repeats));
                    actions.extend(shortcut.map(|shortcut| (shortcut.action)()));
                    if let Some(name) = key_name(key) {
                        self.tell_button(name, is_down, &mut actions);
                    }
                }
                _ => {}
            }
        }
        // The point under a still mouse moves with the camera.
        tell_aim(self, &mut actions);
        actions
            .extend(window.canvas().take_dropped_files().pop().map(|path| Action::Open(Source::file(path))));
        actions
    }

    fn is_for_panels(&self, event: WindowEvent, egui: &Context, is_typing: bool) -> bool {
        match event {
            WindowEvent::Scroll(..) => self.is_over_panel(egui),
            WindowEvent::Char(_) => !self.is_command,
            WindowEvent::Key(key, _, modifiers) => {
                let is_edit_shortcut =
                    is_command(modifiers) && key_name(key).is_some_and(|name| name.len() == 1);
                let is_answer = matches!(key, Key::Return | Key::NumpadEnter)
                    && egui.memory(|memory| memory.top_modal_layer().is_some());
                // Tab and the arrows would otherwise move egui's focus, and take the keyboard.
                !is_edit_shortcut && (is_typing || is_answer || (key == Key::Escape && egui.any_popup_open()))
            }
            _ => true,
        }
    }

    fn is_over_panel(&self, egui: &Context) -> bool {
        let layer = egui.layer_id_at(pos2(self.cursor.x, self.cursor.y));
        layer.is_some_and(|layer| layer.order != Order::Background)
    }

    fn is_over_handle(&self, egui: &Context) -> bool {
        let layer = egui.layer_id_at(pos2(self.cursor.x, self.cursor.y));
        layer.is_some_and(|layer| layer.order == Order::Background && layer != LayerId::background())
    }

    fn tell_button(&mut self, name: String, down: bool, actions: &mut Vec<Action>) {
        if self.buttons.contains(&name) != down {
            self.buttons.retain(|other| *other != name);
            self.buttons.extend(down.then(|| name.clone()));
            actions.push(Action::Send(Command::Input(Input::Button { name, down })));
        }
    }
}

/// Windows reports AltGr, which types characters, as Ctrl with Alt.
fn is_command(modifiers: Modifiers) -> bool {
    modifiers.intersects(Modifiers::Control | Modifiers::Super) && !modifiers.contains(Modifiers::Alt)
}

fn is_function_key(key: Key) -> bool {
    (Key::F1 as u32..=Key::F12 as u32).contains(&(key as u32))
}

fn button_name(button: MouseButton) -> Option<&'static str> {
    match button {
        MouseButton::Button1 => Some("mouse_left"),
        MouseButton::Button2 => Some("mouse_right"),
        MouseButton::Button3 => Some("mouse_middle"),
        _ => None,
    }
}

fn key_name(key: Key) -> Option<String> {
    let spelled = format!("{key:?}").to_lowercase();
    let name = match key {
        Key::Space | Key::Left | Key::Right | Key::Up | Key::Down | Key::Escape | Key::Tab => &spelled,
        Key::Return | Key::NumpadEnter => "enter",
        Key::Back => "backspace",
        Key::LShift | Key::RShift => "shift",
        Key::LControl | Key::RControl => "control",
        Key::LAlt | Key::RAlt => "alt",
        // Letters are `A` to `Z`, and digits `Key0` or `Numpad0` and so on.
        _ => Some(spelled.trim_start_matches("key").trim_start_matches("numpad"))
            .filter(|name| name.len() == 1)?,
    };
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_that_scripts_use() {
        let names =
            [Key::W, Key::K, Key::Key7, Key::Numpad0, Key::Space, Key::Return, Key::RShift].map(key_name);
        assert_eq!(names.map(Option::unwrap), ["w", "k", "7", "0", "space", "enter", "shift"]);
    }

    #[test]
    fn shortcuts_leave_the_script_its_keys() {
        let shared = SHORTCUTS.iter().filter_map(|shortcut| key_name(shortcut.key));
        assert_eq!(shared.collect::<Vec<_>>(), ["escape"]);
    }
}
