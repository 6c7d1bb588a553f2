//! What keys mean: a shortcut, an edit of the field in use, or input for the script.

use kiss3d::event::{Key, Modifiers};

use crate::live::session::Command;
use crate::runtime::Input;
use crate::viewer::actions::{Action, SHORTCUTS, command};

const MODIFIERS: [(Modifiers, &str); 3] =
    [(Modifiers::Shift, "shift"), (Modifiers::Control, "control"), (Modifiers::Alt, "alt")];

/// The names of those that the script believes to be down.
#[derive(Default)]
pub(super) struct Buttons(Vec<String>);

impl Buttons {
    pub fn tell(&mut self, name: String, down: bool, actions: &mut Vec<Action>) {
        if self.0.contains(&name) != down {
            self.0.retain(|other| *other != name);
            self.0.extend(down.then(|| name.clone()));
            actions.push(Action::Send(Command::Input(Input::Button { name, down })));
        }
    }
}

/// macOS and Wayland send no releases when a window loses the keyboard, and kiss3d does not say that it has. So keys
/// are let go at the signs of that which do arrive.
pub(super) struct Keyboard {
    /// The system repeats a held key's press.
    down: Vec<Key>,
    told: Buttons,
    /// Those of the latest event.
    modifiers: Modifiers,
    /// A letter's key that came with Ctrl or Command, by its place on a US keyboard, until its letter has come.
    command_key: Option<String>,
}

impl Default for Keyboard {
    fn default() -> Self {
        Self { down: Vec::new(), told: Buttons::default(), modifiers: Modifiers::empty(), command_key: None }
    }
}

impl Keyboard {
    /// Whether a letter that comes now is a shortcut's, and no text.
    pub fn is_command(&self) -> bool {
        is_command(self.modifiers)
    }

    pub fn is_shifted(&self) -> bool {
        self.modifiers.contains(Modifiers::Shift)
    }

    /// Call it for each event that has them. A modifier that has gone may have been let go in another window.
    pub fn note_modifiers(&mut self, modifiers: Modifiers, actions: &mut Vec<Action>) {
        let gone = std::mem::replace(&mut self.modifiers, modifiers) - modifiers;
        for (_, name) in MODIFIERS.into_iter().filter(|(modifier, _)| gone.contains(*modifier)) {
            self.told.tell(name.into(), false, actions);
        }
    }

    pub fn hear_key(&mut self, key: Key, is_down: bool, is_typing: bool, actions: &mut Vec<Action>) {
        // Command, or the Windows key, begins most of the system's shortcuts for leaving a window.
        if is_down && matches!(key, Key::LWin | Key::RWin) {
            self.down.clear();
            self.told.0.clone().into_iter().for_each(|name| self.told.tell(name, false, actions));
        }
        // A modifier's press comes before the change that it makes, and with Alt-Tab no event may come after.
        if is_down && key == Key::LAlt {
            self.modifiers.insert(Modifiers::Alt);
        }
        let is_repeat = self.down.contains(&key);
        self.down.retain(|other| *other != key);
        self.down.extend(is_down.then_some(key));
        let is_letter = |name: &String| name.len() == 1 && name.as_bytes()[0].is_ascii_alphabetic();
        self.command_key = key_name(key).filter(is_letter).filter(|_| is_down && self.is_command());
        if self.command_key.is_some() || is_down && is_typing && !is_function_key(key) {
            return;
        }
        let shortcut = SHORTCUTS.iter().find(|shortcut| shortcut.key == key);
        let shortcut = shortcut.filter(|shortcut| is_down && (!is_repeat || shortcut.repeats));
        actions.extend(shortcut.map(|shortcut| (shortcut.action)()));
        self.tell(key_name(key), is_down, actions);
    }

    /// For a letter that came with Ctrl or Command. Returns whether it is for the field in use.
    pub fn hear_command(&mut self, letter: char, is_typing: bool, actions: &mut Vec<Action>) -> bool {
        let key = self.command_key.take();
        // A keyboard with no Latin letters has its shortcuts where a US one does.
        let place = key.as_ref().and_then(|key| key.chars().next()).filter(|_| !letter.is_ascii());
        match command(place.unwrap_or(letter), self.is_shifted()) {
            Some(Action::Undo | Action::Redo) | None if is_typing => return true,
            Some(action) => actions.push(action),
            None => self.tell(key, true, actions),
        }
        false
    }

    fn tell(&mut self, name: Option<String>, is_down: bool, actions: &mut Vec<Action>) {
        if let Some(name) = name.filter(|_| !(is_down && self.modifiers.contains(Modifiers::Super))) {
            self.told.tell(name, is_down, actions);
        }
    }
}

/// Whether it is a letter or a digit with Ctrl or Command.
pub(super) fn is_edit_shortcut(key: Key, modifiers: Modifiers) -> bool {
    is_command(modifiers) && key_name(key).is_some_and(|name| name.len() == 1)
}

/// On Windows, Ctrl with Alt types characters, as AltGr does.
fn is_command(modifiers: Modifiers) -> bool {
    modifiers.intersects(Modifiers::Control | Modifiers::Super) && !modifiers.contains(Modifiers::Alt)
}

fn is_function_key(key: Key) -> bool {
    (Key::F1 as u32..=Key::F12 as u32).contains(&(key as u32))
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

    /// What the script is told of these keys, each of which goes down or up with those modifiers.
    fn told(events: &[(Key, bool, Modifiers)]) -> Vec<String> {
        let (mut keyboard, mut actions) = (Keyboard::default(), Vec::new());
        for &(key, is_down, modifiers) in events {
            keyboard.note_modifiers(modifiers, &mut actions);
            keyboard.hear_key(key, is_down, false, &mut actions);
        }
        let spell = |action| match action {
            Action::Send(Command::Input(Input::Button { name, down })) => {
                format!("{}{name}", if down { '+' } else { '-' })
            }
            _ => "shortcut".to_owned(),
        };
        actions.into_iter().map(spell).collect()
    }

    #[test]
    fn no_key_stays_down_after_command_tab() {
        let (none, command) = (Modifiers::empty(), Modifiers::Super);
        let leaving =
            [(Key::W, true, none), (Key::F5, true, none), (Key::LWin, true, none), (Key::Tab, true, command)];
        let back = [(Key::W, true, none), (Key::F5, true, none)];
        assert_eq!(told(&[&leaving[..], &back].concat()), ["+w", "shortcut", "-w", "+w", "shortcut"]);
    }

    #[test]
    fn a_modifier_that_was_let_go_elsewhere_is_let_go_at_the_next_event() {
        let (none, alt) = (Modifiers::empty(), Modifiers::Alt);
        let events = [(Key::LAlt, true, none), (Key::A, true, alt), (Key::B, true, none)];
        assert_eq!(told(&events), ["+alt", "+a", "-alt", "+b"]);
        assert_eq!(told(&[events[0], events[2]]), ["+alt", "-alt", "+b"]);
    }
}
