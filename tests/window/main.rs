//! The viewer in a real X11 window, driven with `xdotool` and photographed with ImageMagick.
//!
//!     xvfb-run -a -s '-screen 0 1280x720x24 -noreset' cargo test --test window -- --ignored

#![cfg(all(target_os = "linux", feature = "viewer"))]

#[path = "../common/mod.rs"]
mod common;
mod failing;
mod harness;
mod input;
mod performing;
mod tuning;
mod watching;
