//! What one choice adds to the posterior.
//!
//! P(choose i) ∝ exp(θ · xᵢ), where x ends with −ln(1 + displayed rank). Near the θ that ranked the
//! slate, the log-likelihood of a choice is about −(g · θ′ − t)² / 2, with the gradient
//! g = x of the choice − E[x] and the target t = 1 + g · θ. That depends on neither the prior nor
//! the other choices, so choices add up in any order and outlive a change of model.

use crate::base::math;
use crate::config::{COEFFICIENT_COUNT, FEATURE_COUNT};
use crate::history::ClickFeedback;
use crate::ranking::scores::Features;

/// Features and gradients are stored in 16ths, so that most take one byte.
pub(super) const FIXED_POINT_SCALE: f64 = 16.0;

/// A lift is stored in 60ths, which fit one byte.
pub(super) const LIFT_SCALE: f64 = 60.0;
/// The index of t among a click's values. The lift comes before it.
pub(super) const TARGET_INDEX: usize = 1;

pub(crate) type QuantizedFeatures = [i8; FEATURE_COUNT];

/// The index among a click's values of the gradient of the coefficient at `index`.
pub(super) fn to_value_index(index: usize) -> usize {
    if index == FEATURE_COUNT { TARGET_INDEX + 1 } else { TARGET_INDEX + 2 + index }
}

#[inline(always)]
pub(crate) fn quantize_features(features: &Features) -> QuantizedFeatures {
    sidetrail_kernels::quantize_to_bytes(features, FIXED_POINT_SCALE as f32)
}

/// `choice_set` yields the displayed rank and the features of each candidate, including the one at
/// `chosen_rank`.
pub(crate) fn compute_click_feedback(
    coefficients: &[f32; COEFFICIENT_COUNT],
    choice_set: &mut dyn Iterator<Item = (usize, QuantizedFeatures)>,
    chosen_rank: usize,
    server_rank: usize,
) -> ClickFeedback {
    /// Keeps the exponentials finite under any coefficients.
    const MAX_UTILITY: f64 = 300.0;

    let (mut chosen, mut sums) = ([0.0; COEFFICIENT_COUNT], [0.0; COEFFICIENT_COUNT]);
    let mut total_weight = 0.0;
    for (rank, features) in choice_set {
        let mut values = [-math::log(1.0 + rank as f64) * FIXED_POINT_SCALE; COEFFICIENT_COUNT];
        values.iter_mut().zip(features).for_each(|(value, feature)| *value = feature.into());
        let mut utility = 0.0;
        for (value, &coefficient) in values.iter().zip(coefficients) {
            utility += value * f64::from(coefficient) / FIXED_POINT_SCALE;
        }
        let weight = math::exp(utility.clamp(-MAX_UTILITY, MAX_UTILITY));
        sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += weight * value);
        total_weight += weight;
        if rank == chosen_rank {
            chosen = values;
        }
    }
    let (mut feedback, mut target) = (ClickFeedback::default(), FIXED_POINT_SCALE);
    for (index, &coefficient) in coefficients.iter().enumerate() {
        let gradient = math::round(chosen[index] - sums[index] / total_weight);
        feedback.set_value(to_value_index(index), gradient);
        target += gradient * f64::from(coefficient);
    }
    feedback.set_value(
        0,
        math::round(LIFT_SCALE / (1 + chosen_rank) as f64 - LIFT_SCALE / (1 + server_rank) as f64),
    );
    feedback.set_value(TARGET_INDEX, math::round(target));
    feedback
}
