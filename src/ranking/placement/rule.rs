//! Why a candidate's rank is not the one that its utility would give.

use serde::Serialize;

/// The option or the property of a candidate that overrode its utility.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum PlacementRule {
    Pinned,
    /// It has no valid score among candidates that do, and keeps its index.
    NoScore,
    /// It cannot be compared with the history, and keeps its rank in the server's order.
    NoFeatures,
    Keep,
    Key,
    After,
    DemoteConsumed,
    DemoteIgnored,
    MaxPerTopic,
    Diversity,
}
