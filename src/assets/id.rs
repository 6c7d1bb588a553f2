//! Numbers by which a host tells assets apart. An address would be used again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Never 0, and never the same twice.
pub(crate) fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
