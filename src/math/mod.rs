//! Numbers: colours, hashed random draws, noise, easing, rotations and elementary functions.
//!
//! Each function is written once, for one particle and for any [`number::Number`]. On `f32` it has no calls
//! or data-dependent jumps, so the tape's loops over it become vector code; on the kernel's symbols
//! it writes itself out as IR. None uses fused multiply-add, so each gives the same bits on every
//! processor.

pub(crate) mod cache;
pub(crate) mod color;
pub(crate) mod compress;
pub(crate) mod double;
pub(crate) mod ease;
pub(crate) mod elementary;
pub(crate) mod jump;
pub(crate) mod leg;
pub(crate) mod number;
pub(crate) mod offset;
pub(crate) mod pair;
pub(crate) mod perlin;
pub(crate) mod quat;
pub(crate) mod random;
pub(crate) mod simd;
pub(crate) mod simplex;
pub(crate) mod simplex4;
pub(crate) mod single;
pub(crate) mod space;
pub(crate) mod tables;
pub(crate) mod texels;
pub(crate) mod transpose;
pub(crate) mod vector;
