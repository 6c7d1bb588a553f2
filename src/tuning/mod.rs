//! Saves the values of parameters into the scripts that declare them.
//!
//! `literal` spells values, `rewrite` and `keys` make the fewest edits with an `editor`, and `replace` writes a file.

mod editor;
mod keys;
mod literal;
mod replace;
mod rewrite;
mod saving;
#[cfg(test)]
mod tests;

pub(crate) use saving::{Refusal, Saved, save};
