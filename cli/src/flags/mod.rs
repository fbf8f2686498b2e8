//! Flags and flag parsers that several commands share.

mod choices;
pub(crate) mod engine_options;
pub mod input;
pub(crate) mod log;
pub mod parsers;
pub(crate) mod setup;
