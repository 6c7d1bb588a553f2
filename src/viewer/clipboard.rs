//! The system's clipboard, and the shortcuts that edit a field.

use kiss3d::egui::{Context, Event, Key, Modifiers, OutputCommand};

/// On X11, what was copied is gone once its owner is.
#[derive(Default)]
pub(super) struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(clipboard))
    }

    pub fn copy(&mut self, text: String) -> Result<(), arboard::Error> {
        self.open()?.set_text(text)
    }

    /// What a letter that was typed with Ctrl or Command means to the field being edited.
    pub fn shortcut(&mut self, letter: char, is_shifted: bool) -> Option<Event> {
        Key::from_name(&letter.to_string()).and_then(|key| match key {
            Key::C => Some(Event::Copy),
            Key::X => Some(Event::Cut),
            Key::V => self.open().and_then(|clipboard| clipboard.get_text()).ok().map(Event::Paste),
            key => Some(Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Modifiers { shift: is_shifted, ..Modifiers::COMMAND },
            }),
        })
    }

    /// Takes what a field has copied in this frame.
    pub fn collect(&mut self, egui: &Context) {
        for command in egui.output_mut(|output| std::mem::take(&mut output.commands)) {
            if let OutputCommand::CopyText(text) = command {
                let _ = self.copy(text);
            }
        }
    }
}
