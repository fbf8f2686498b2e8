//! What a user did, and to which items.

mod catalogue;
mod click_feedback;
mod event;
mod event_log;
mod feature_tables;
mod item;
mod quality;
mod slate_counts;

pub use catalogue::Catalogue;
pub use click_feedback::ClickFeedback;
pub(crate) use click_feedback::ClickTotals;
pub use event::{Event, MAX_UTC_OFFSET_MINUTES};
pub(crate) use event_log::EventLog;
pub(crate) use feature_tables::{FeatureTables, collect_topic_indices};
pub use feature_tables::{create_dimension_limit_error, create_topic_limit_error};
pub use item::{EmbeddingModelId, FeatureSpace, Item, ItemInput};
pub use quality::{Quality, QualityThresholds};
pub use slate_counts::SlateCounts;
