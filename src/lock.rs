//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing that our locks guard is left half-changed by a panic, so a poisoned one is still used.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
