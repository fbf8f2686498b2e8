//! Reordering a slate by the user's weight on unexpectedness: Li and Tuzhilin, section 4.
//!
//! [`Ranker`] runs the stages in order: `features`, `model`, `placement`, then any diversifier of
//! `methods`. `impressions` keeps the result, so that a later click can be learnt from.

mod contributions;
mod explain;
mod features;
mod impressions;
mod methods;
mod model;
mod placement;
mod ranker;
mod request;
mod scores;
mod slate;

pub use contributions::Contributions;
pub use explain::{Explanation, ScoreBreakdown};
pub use features::find_probability_error;
pub(crate) use impressions::{Impression, ImpressionEntry};
pub use model::{Coefficients, DEFAULT_MODEL, MIN_SERVER_COEFFICIENTS, Model};
pub use placement::PlacementRule;
pub(crate) use placement::StableOrder;
pub(crate) use ranker::Ranker;
pub use ranker::Ranking;
pub(crate) use request::RankingRequest;
pub use scores::{CandidateScores, Features};
pub use slate::{CandidateInput, Slate};
