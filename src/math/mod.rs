//! Numbers: colours, hashed random draws, noise, easing, rotations and fast elementary functions.

pub(crate) mod color;
