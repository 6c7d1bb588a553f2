//! The header's functions, called as a host calls them. `tests/c` has the built libraries.
//!
//! Every `unsafe` block here is sound for the same reason: it gives the header's functions pointers that are
//! valid or null, or reads what they lent while that lasts.

mod drawing;
mod fuzz;
#[cfg(unix)]
mod header;
mod host;
mod mistakes;
mod playing;
