//! What the panels and the shortcuts can ask of the viewer.

use glam::{Vec2, Vec3};
use kiss3d::event::Key;

use crate::live::Source;
use crate::live::session::Command;
use crate::viewer::inspect::Selection;
use crate::viewer::mixing::Mix;
use crate::viewer::tuner::Values;

pub(super) enum Action {
    Send(Command),
    Open(Source),
    Select(Selection),
    TogglePause,
    StepBack,
    TurnCamera(Vec2),
    ShiftCamera(Vec3),
    /// By how many points of scrolling, and toward what.
    ZoomCamera(f32, Vec3),
    FrameEffect,
    ResetCamera,
    Screenshot,
    Tune(Values),
    Undo,
    Redo,
    Save,
    CopyFlags,
    /// Copies these lines of Lua.
    CopyValues(String),
    Mix(Mix),
    ToggleSound,
    TogglePanels,
    ToggleHelp,
    ToggleFullScreen,
    Dismiss,
    /// It asks first if that would lose tuned values.
    Close,
    SaveAndClose,
    CloseAnyway,
}

impl Action {
    /// Whether a show takes it, where a passer-by may have the keyboard.
    pub fn is_for_shows(&self) -> bool {
        matches!(self, Action::Send(Command::Input(_)) | Action::Close)
    }
}

/// Either key serves anywhere, and this is the one to name.
pub(super) const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

/// Each shortcut's modifier, letter and meaning. The menu of macOS takes Cmd+Q, and quits without asking.
pub(super) const COMMANDS: [(&str, char, &str); 4] = [
    (COMMAND_KEY, 'S', "Save tuned values to the script"),
    (COMMAND_KEY, 'Z', "Undo"),
    (COMMAND_KEY, 'Y', "Redo"),
    ("Ctrl", 'Q', "Close"),
];

pub(super) fn command(letter: char, is_shifted: bool) -> Option<Action> {
    match letter.to_ascii_lowercase() {
        's' => Some(Action::Save),
        'z' if !is_shifted => Some(Action::Undo),
        'z' | 'y' => Some(Action::Redo),
        'q' => Some(Action::Close),
        _ => None,
    }
}

pub(super) struct Shortcut {
    pub key: Key,
    pub meaning: &'static str,
    pub action: fn() -> Action,
    /// Holding the key does it again.
    pub repeats: bool,
}

const fn once(key: Key, meaning: &'static str, action: fn() -> Action) -> Shortcut {
    Shortcut { key, meaning, action, repeats: false }
}

/// Letters, digits, arrows and the space bar are left to scripts.
pub(super) const SHORTCUTS: [Shortcut; 11] = [
    once(Key::F1, "Show these keys", || Action::ToggleHelp),
    once(Key::F2, "Hide the panels", || Action::TogglePanels),
    once(Key::F4, "Restart", || Action::Send(Command::Restart)),
    once(Key::F5, "Pause or play", || Action::TogglePause),
    Shortcut { repeats: true, ..once(Key::F6, "One step back", || Action::StepBack) },
    Shortcut { repeats: true, ..once(Key::F7, "One step on", || Action::Send(Command::Step)) },
    once(Key::F11, "Full screen", || Action::ToggleFullScreen),
    once(Key::F12, "Save a screenshot", || Action::Screenshot),
    once(Key::Home, "Frame the effect, then its backdrop", || Action::FrameEffect),
    once(Key::End, "Back to the script's camera", || Action::ResetCamera),
    once(Key::Escape, "Cancel a seek, or close what is open", || Action::Dismiss),
];
