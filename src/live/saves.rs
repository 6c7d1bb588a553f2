//! What an effect that a host program steps by itself knows of saves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::assets::Files;
use crate::live::Watcher;

#[derive(Default)]
pub(super) struct Saves {
    /// The files of the last reload, if it failed.
    pub rejected: Option<Files>,
    /// The files of the last reload, if a save began while it read them.
    pub overtaken: Option<Files>,
    pub watcher: Option<Watcher>,
    pub noticed: Arc<AtomicBool>,
}
