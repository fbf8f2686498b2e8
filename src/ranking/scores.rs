//! What the stages of a ranking compute for each candidate.

use crate::config::FEATURE_COUNT;

/// One candidate's features, in the order of [`crate::config::FEATURE_NAMES`].
pub type Features = [f32; FEATURE_COUNT];

/// The terms of one candidate's utility.
#[derive(Clone, Copy, Debug, Default)]
pub struct CandidateScores {
    /// The server's score and rank, scaled to [-1, 1].
    pub relevance: f64,
    /// Scaled to [-1, 1] within the slate, and 0 when unknown.
    pub unexpectedness: f64,
    /// The same before scaling, or `None` if the candidate cannot be compared with the history.
    pub distance: Option<f64>,
    /// Relevance that only the device knows.
    pub affinity: f64,
    /// Subtracted from the utility because the candidate was already consumed.
    pub repeat_penalty: f64,
    pub utility: f64,
    /// Its product variety, scaled to [-1, 1], whichever unexpectedness the options select.
    pub(crate) variety: f64,
    /// The fraction of its personal gain that becomes `repeat_penalty`.
    pub(crate) repeat_penalty_fraction: f64,
    /// Whether it is the latest consumption, which no model may promote.
    pub(crate) is_latest: bool,
    /// The fraction of its repeat terms that is taken back against a feedback loop.
    pub(crate) repeat_damping: f64,
    /// Whether it counts in the slate's statistics: it is neither fixed nor a filler.
    pub(crate) is_counted: bool,
    pub server_rank: u32,
    /// Equal for all candidates to which the server gave the same score.
    pub(crate) tie_group: u32,
}
