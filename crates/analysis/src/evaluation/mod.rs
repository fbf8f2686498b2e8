//! Offline evaluation: replays a log through the engine under several ranking policies, and
//! compares each with server order. [`crate::replay`] and [`crate::fitting`] build on it.
//!
//! ```text
//! log → prepared_log (split, timeline) → replayer (user_replay for each user) → summary → conclusion
//! ```

pub mod conclusion;
pub mod list_metrics;
pub mod policy;
pub mod population_weight;
pub mod prepared_log;
pub mod replayer;
mod slate_generator;
pub mod split;
pub mod summary;
pub(crate) mod timeline;
mod training_embeddings;
mod user_replay;

pub use slate_generator::{RecommenderInfo, SlateGeneratorOptions};
pub use user_replay::RankedList;
