//! Writes θ · x in the form of Li and Tuzhilin's eq. 3: relevance + weight × unexpectedness.
//!
//! Utilities are scaled so that the server's terms span −1 to 1. Several features rise or fall
//! with unexpectedness. The weight is the slope of their sum on it, and affinity is the residual.

use alloc::vec::Vec;
use core::ops::Range;

use super::damping::compute_damping;
use super::floor::{FloorEntry, find_min_weight};
use super::posterior::{HISTORY_FEATURES, Posterior};
use crate::base::math::{self, linear_step};
use crate::config::{FEATURE_COUNT, Feature, SERVER_FEATURE_COUNT};
use crate::ranking::features::VarietyHabits;
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::{CandidateScores, Features};

/// Keeps the server's order strict, so that `strength: 0` restores it under any coefficients.
pub const MIN_SERVER_COEFFICIENTS: [f64; SERVER_FEATURE_COUNT] = [0.05, 0.0, 0.0, 0.05];
/// Bounds the scaling when calibrated scores are nearly equal.
const MIN_SERVER_SPAN: f64 = 0.02;
/// A smaller variance of values in [-1, 1] is cancellation error.
const MIN_VARIANCE: f64 = 1e-12;
/// In logits per standard deviation of unexpectedness: the most that the floor adds, and how far
/// above the floor a seeker's weight ends.
const MAX_FLOOR_RAISE: f64 = 2.0;
const FLOOR_MARGIN: f64 = 0.07;

/// One factor for each feature.
type Factors = [f64; FEATURE_COUNT];

#[derive(Default)]
pub(crate) struct UtilityTerms {
    /// The user's weight on unexpectedness, at `strength` 1.
    pub weight: f64,
    /// A feature adds `factor × (value − origin)` to the utility, at `strength` and `affinity` 1.
    pub factors: Factors,
    pub origins: Factors,
    /// The candidates that the slope and the floor are computed over, in the server's order.
    counted_indices: Vec<u32>,
    floor_entries: Vec<FloorEntry>,
}

impl UtilityTerms {
    /// Sets the `relevance` and `affinity` of the `movable` candidates, which must be in the
    /// server's order. With `is_calibrated`, the weight is centred on the audience.
    pub fn update(
        &mut self,
        request: &RankingRequest,
        (posterior, habits): (&Posterior, &VarietyHabits),
        is_calibrated: bool,
        (movable, features): (&[u32], &[Features]),
        scores: &mut [CandidateScores],
    ) {
        self.weight = 0.0;
        let (Some(&first), Some(&last)) = (movable.first(), movable.last()) else { return };
        let position_bias = posterior.coefficients[FEATURE_COUNT];
        let damping = compute_damping(posterior.mean_lift, position_bias, habits);
        let trust = posterior.trust * (damping + (1.0 - damping) * habits.exclusivity);
        let ends = [&features[first as usize], &features[last as usize]];
        let scale = self.update_factors(request, posterior, trust, ends);

        let (mean, inverse_sd) = self.collect_counted(movable, scores);
        let compute_slope = |factors: &Factors| {
            let mut sum = 0.0;
            for index in self.counted_indices.iter().map(|&index| index as usize) {
                let term = self.sum_terms(factors, &features[index], HISTORY_FEATURES);
                sum += term * (scores[index].variety - mean);
            }
            sum * inverse_sd * inverse_sd / self.counted_indices.len().max(1) as f64
        };
        let slope = compute_slope(&self.factors);
        let mut weight = slope;
        if is_calibrated {
            let mut prior_factors = Factors::default();
            prior_factors.copy_from_slice(&posterior.prior.means[..FEATURE_COUNT]);
            prior_factors[Feature::VarietySeeking as usize] = 0.0;
            weight -= trust * scale * compute_slope(&prior_factors);
        }

        // On a site whose model shows that users return to items at once, nothing is withheld.
        let site_repeat_share =
            linear_step(posterior.prior.means[Feature::RepeatCount as usize], 1.2, 1.5);
        for &index in movable {
            let (values, scores) = (&features[index as usize], &mut scores[index as usize]);
            let sum_terms = |range| self.sum_terms(&self.factors, values, range);
            scores.relevance = sum_terms(0..SERVER_FEATURE_COUNT).clamp(-1.0, 1.0);
            if scores.distance.is_none() {
                continue;
            }
            let log_count = f64::from(values[Feature::RepeatCount as usize]);
            if log_count > 0.0 {
                if !scores.is_latest {
                    scores.repeat_penalty_fraction *= 1.0 - site_repeat_share;
                }
                scores.repeat_damping = (1.0 - damping) * (1.0 - linear_step(log_count, 1.4, 2.2));
            }
            let residual = sum_terms(HISTORY_FEATURES) - slope * (scores.variety - mean);
            let repeat_term = sum_terms(HISTORY_FEATURES.end..FEATURE_COUNT);
            scores.affinity =
                request.options.affinity * (residual + repeat_term * (1.0 - scores.repeat_damping));
        }

        let floor_share = habits.seeker_score * trust;
        if floor_share > 0.0 && request.options.weight.is_none() {
            self.floor_entries.clear();
            for &index in &self.counted_indices {
                self.floor_entries.push(FloorEntry::new(&scores[index as usize]));
            }
            let unit = scale * inverse_sd;
            let floor =
                find_min_weight(&self.floor_entries, weight, weight + MAX_FLOOR_RAISE * unit);
            weight += floor_share * (floor - weight + FLOOR_MARGIN * unit);
        }
        self.weight = weight;
    }

    /// Returns the mean of the counted candidates' scaled varieties, and 1 / their sd or 0.
    fn collect_counted(&mut self, movable: &[u32], scores: &[CandidateScores]) -> (f64, f64) {
        self.counted_indices.clear();
        let (mut sum, mut sum_of_squares) = (0.0, 0.0);
        for &index in movable {
            let CandidateScores { distance, is_counted, variety, .. } = scores[index as usize];
            if distance.is_some() && is_counted {
                self.counted_indices.push(index);
                sum += variety;
                sum_of_squares += variety * variety;
            }
        }
        let count = self.counted_indices.len().max(1) as f64;
        let variance = (sum_of_squares - sum * sum / count) / count;
        (sum / count, if variance > MIN_VARIANCE { 1.0 / math::sqrt(variance) } else { 0.0 })
    }

    fn sum_terms(&self, factors: &Factors, values: &Features, range: Range<usize>) -> f64 {
        range.map(|index| factors[index] * (f64::from(values[index]) - self.origins[index])).sum()
    }

    /// `ends` are the features of the server's first and last candidates. Returns the factor from
    /// logits to utilities.
    fn update_factors(
        &mut self,
        request: &RankingRequest,
        posterior: &Posterior,
        trust: f64,
        ends: [&Features; 2],
    ) -> f64 {
        // A control arm must not depend on the user's choices.
        let is_personal = request.options.get_personal_strength() > 0.0;
        let coefficients =
            if is_personal { &posterior.coefficients } else { &posterior.prior.means };
        self.factors.copy_from_slice(&coefficients[..FEATURE_COUNT]);
        let mut span = 0.0;
        for (index, &minimum) in MIN_SERVER_COEFFICIENTS.iter().enumerate() {
            let (first, last) = (f64::from(ends[0][index]), f64::from(ends[1][index]));
            self.factors[index] = self.factors[index].max(minimum);
            self.origins[index] = (first + last) / 2.0;
            span += self.factors[index] * (first - last);
        }
        let scale = if span > 0.0 { 2.0 / span.max(MIN_SERVER_SPAN) } else { 1.0 };
        self.factors[HISTORY_FEATURES].iter_mut().for_each(|factor| *factor *= trust);
        self.factors.iter_mut().for_each(|factor| *factor *= scale);
        scale
    }
}
