//! Strings that are lent to the host.

use std::ffi::c_char;

/// Each string stays where it is until this is dropped.
#[derive(Default)]
pub struct Texts(Vec<Vec<u8>>);

impl Texts {
    /// A 0 byte within `text` would cut it short, and so becomes U+FFFD.
    pub fn lend(&mut self, text: &str) -> *const c_char {
        let mut bytes = text.replace('\0', "\u{fffd}").into_bytes();
        bytes.push(0);
        let start = bytes.as_ptr();
        self.0.push(bytes);
        start.cast()
    }
}
