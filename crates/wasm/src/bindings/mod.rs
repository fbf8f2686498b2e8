//! The module's exports, which `pkg/engine/exports.ts` declares. Each takes an engine's address and
//! numbers. A call's argument is the value at the start of the input buffer, and its result is
//! returned as the address of a value. So they need no generated glue, which would add 1.7 KB.
//!
//! No call imports a host function, so none can be re-entered while it borrows its engine.

mod engine;
mod error_queue;
mod history;
mod items;
mod ranking;
mod storage;
mod transfer;

pub use engine::Engine;
