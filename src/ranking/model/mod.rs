//! A conditional logit over the features: its prior, the user's posterior, and the utilities.

mod aggregation;
mod choice;
mod damping;
mod default_model;
mod floor;
mod posterior;
mod prior;
mod terms;
mod utility;

pub(crate) use choice::{QuantizedFeatures, compute_click_feedback, quantize_features};
pub use default_model::DEFAULT_MODEL;
pub(crate) use posterior::Posterior;
pub use prior::{Coefficients, Model};
pub use terms::MIN_SERVER_COEFFICIENTS;
pub(crate) use terms::UtilityTerms;
pub(crate) use utility::{compute_utility, quantize_utility, sort_by_utility};
