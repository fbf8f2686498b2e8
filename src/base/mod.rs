//! Building blocks that depend on nothing else in the engine.

mod build_id;
mod error;
mod hash;
mod interner;
mod label;
pub mod limits;
pub mod math;
mod sort;
mod sparse_counter;
pub mod text;
pub mod time;
mod vec;

pub use build_id::BUILD_ID;
pub use error::{Error, ErrorCode, ErrorDetails, FieldError};
pub use hash::Hash64;
pub(crate) use interner::KeyInterner;
pub use interner::StringInterner;
pub use label::Label;
pub(crate) use sort::IndexSorter;
pub(crate) use sparse_counter::SparseCounter;
pub use time::Timestamp;
pub(crate) use vec::{create_filled, pad_to_length};
