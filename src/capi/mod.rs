//! The C library: a [`Stage`](crate::Stage) behind `include/ennead.h`, which documents every item here.
//!
//! Each function runs inside `errors::report`, which turns a fault or a panic into a status. It finds its
//! stage in `registry`, reads the host's pointers through `arguments`, and keeps what it lends in the stage.
//!
//! The unsafe functions share one contract: a pointer is null, or is valid as the header describes it.

// Items go by their names in the header.
#![allow(non_camel_case_types)]

mod arguments;
mod batches;
mod effects;
mod errors;
mod events;
mod ids;
mod instances;
mod lists;
mod messages;
mod options;
mod registry;
mod stages;
#[cfg(test)]
mod tests;
mod texts;
mod values;
mod view;
