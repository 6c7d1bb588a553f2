//! In place of `sound_device` for MinGW, with which maudio does not compile.

pub(super) enum Output {}

impl Output {
    pub fn open<Latest>(_: Latest) -> Option<Output> {
        None
    }

    pub fn has_played(&self) -> bool {
        match *self {}
    }
}
