//! Numbers: colours, hashed random draws, noise, easing, rotations and elementary functions.
//!
//! Functions marked `#[inline(always)]` are written for one particle, without calls or
//! data-dependent jumps, so that the tape's loops over them become vector code. None uses fused
//! multiply-add, so each gives the same bits on every processor.

pub(crate) mod color;
pub(crate) mod ease;
pub(crate) mod elementary;
pub(crate) mod leg;
pub(crate) mod perlin;
pub(crate) mod quat;
pub(crate) mod random;
pub(crate) mod simd;
pub(crate) mod simplex;
pub(crate) mod vector;
