//! Offline analysis of interaction logs: readers, fitted models, evaluation and statistics.
//!
//! The command line and the lab build on this crate. It defines no command-line flags.

pub mod bucket_metrics;
pub mod engine_adapter;
pub mod evaluation;
pub mod fitting;
pub mod input;
pub mod learning;
pub mod metric_column;
pub mod progress;
pub mod replay;
pub mod rewards;
pub mod sampling;
pub mod stationarity;
pub mod statistics;
pub mod surrogates;
pub mod topic_items;
