//! The rules that override utility: pins, stable order, demotions and topic caps.

mod layout;
mod rule;
mod stable_order;
mod topic_cap;

pub(crate) use layout::{Layout, is_immovable};
pub use rule::PlacementRule;
pub(crate) use stable_order::{StableOrder, StableOrders};
pub(crate) use topic_cap::apply_topic_cap;
