//! The inputs of the model, with one file for each group of features.

mod column;
mod comparison;
mod habits;
mod history;
mod repeats;
mod server;
mod similarity;
mod space_distances;

pub(crate) use column::{FeatureColumn, SummaryStats};
pub(crate) use comparison::SlateComparison;
pub(crate) use habits::VarietyHabits;
pub(crate) use history::write_history_features;
pub(crate) use repeats::RepeatCounts;
pub(crate) use server::ServerOrder;
pub use server::find_probability_error;
pub(crate) use space_distances::SpaceDistances;
