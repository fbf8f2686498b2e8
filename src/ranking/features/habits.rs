//! How varied the user's own history is, compared with picking from this slate at random.
//!
//! Li and Tuzhilin centre variety-seeking on the population. A device does not know the
//! population, so it centres on the slate.

use sidetrail_kernels::DistanceKind;

use super::space_distances::SpaceDistances;
use crate::base::math::{self, linear_step};
use crate::history::FeatureSpace;
use crate::ranking::request::RankingRequest;
use crate::variety::{SpaceCaches, VarietySeeking};

/// A user who never repeats is recognized only on a slate that offers a cosine this high.
const MIN_REPEAT_COSINE: f32 = 0.5;
/// Two consumptions are alike if their cosine is above this fraction of the slate's highest.
const ALIKE_FRACTION: f32 = 0.6;
/// How many of the latest consumptions must all be familiar for a user to count as exclusive.
const EXCLUSIVE_LENGTH: usize = 64;
/// Embeddings have more distant outliers than topic sets, which lowers the variety ratio.
const EMBEDDING_RATIO_OFFSET: f64 = 0.05;

/// All but `leaning` are in [0, 1].
#[derive(Clone, Copy, Default)]
pub(crate) struct VarietyHabits {
    /// tanh of variety-seeking as a z-score.
    pub leaning: f64,
    /// How surely the user consumes only what is as familiar as the slate's nearest candidate.
    pub loyalty: f64,
    /// The same by a stricter test, which a feedback loop does not pass.
    pub exclusivity: f64,
    /// How much nearer the nearest candidate is than the average: about the history's share of its
    /// main topic.
    pub concentration: f64,
    /// How surely the user never returns to what they consumed lately.
    pub repeat_avoidance: f64,
    /// How surely the user is in the third of an audience that seeks most variety.
    pub seeker_score: f64,
}

impl VarietyHabits {
    pub fn estimate(
        request: &RankingRequest,
        distances: &SpaceDistances,
        spaces: &mut SpaceCaches,
    ) -> Self {
        let stats = &distances.variety_stats;
        let Some(space) = distances.space.filter(|_| stats.range > 0.0) else {
            return Self::default();
        };
        let VarietySeeking { value, sample_count } =
            spaces.get_variety_seeking(distances.cache_index, request.catalogue);
        if sample_count == 0.0 {
            return Self::default();
        }
        let calibration = spaces.options.calibration.as_ref();
        let z_score = calibration.map_or((value - stats.mean) / stats.sd, |audience| {
            (value - audience.mean) / audience.sd
        });
        let leaning = 1.0 - 2.0 / (math::exp(2.0 * z_score) + 1.0);
        let concentration = 1.0 - (stats.min / stats.mean) * (stats.min / stats.mean);
        if calibration.is_some() {
            return Self { leaning, concentration, ..Self::default() };
        }

        let familiarity = (stats.mean - value) / (stats.mean - stats.min);
        let loyalty = linear_step(familiarity, 0.5, 0.8) * linear_step(sample_count, 4.0, 14.0);
        // Further topics on an item lower familiarity. So it also suffices that no recent
        // consumption was as far from the history as the slate's farthest candidate.
        let mut exclusivity = linear_step(familiarity, 0.55, 0.75);
        if exclusivity > 0.0 {
            let highest = spaces.find_highest_variety(
                distances.cache_index,
                EXCLUSIVE_LENGTH,
                request.catalogue,
            );
            let closeness = linear_step((stats.get_max() - highest) / stats.range, 0.15, 0.3);
            exclusivity *= closeness + (1.0 - closeness) * linear_step(familiarity, 0.85, 0.95);
        }
        let highest_cosine = distances.similarities.highest_cosine;
        let avoids_repeats = z_score > -1.0
            && highest_cosine > MIN_REPEAT_COSINE
            && !has_alike_pair(request, distances, space, ALIKE_FRACTION * highest_cosine, spaces);
        let is_embedding = matches!(space, FeatureSpace::Embedding(_));
        let variety_ratio =
            value / stats.get_max() + if is_embedding { EMBEDDING_RATIO_OFFSET } else { 0.0 };
        Self {
            leaning,
            loyalty,
            exclusivity: exclusivity * linear_step(sample_count, 4.0, 10.0),
            concentration,
            repeat_avoidance: if avoids_repeats {
                linear_step(sample_count, 4.0, 7.0)
            } else {
                0.0
            },
            // Where items have many topics every ratio is high, so the z-score must agree.
            seeker_score: linear_step(variety_ratio, 0.8, 0.85)
                * linear_step(z_score, -1.2, -0.7)
                * (1.0 - loyalty),
        }
    }
}

/// Whether any two of the latest consumptions have a cosine above `min_cosine`.
fn has_alike_pair(
    request: &RankingRequest,
    distances: &SpaceDistances,
    space: FeatureSpace,
    min_cosine: f32,
    spaces: &mut SpaceCaches,
) -> bool {
    let profile = &spaces.caches[distances.cache_index].profile;
    let Some(rows) = profile.get_latest_rows_if_distinct() else { return true };
    let table = request.catalogue.features.get_table(space);
    (1..rows.len()).any(|index| {
        let (query, later) = ((table, rows[index]), (table, &rows[..index]));
        let distances =
            spaces.kernel.compute_distances_from_one(DistanceKind::Cosine, query, later);
        distances.as_flattened()[..index].iter().any(|&distance| 1.0 - distance > min_cosine)
    })
}
