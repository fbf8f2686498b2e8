//! The engine's lower bounds on the server's coefficients, as constraints of a fit.

use anyhow::Result;
use sidetrail::config::{FEATURE_COUNT, SERVER_FEATURE_COUNT};
use sidetrail::ranking::MIN_SERVER_COEFFICIENTS;

use crate::statistics::conditional_logit::{
    Cluster, GaussianPrior, LogitEstimate, fit_conditional_logit,
};

/// Fixes each coefficient that falls below its bound at that bound, and refits the others. A fixed
/// coefficient has a standard error of 0.
///
/// The server's features are nearly collinear, so an unconstrained fit can offset a negative
/// coefficient with a large one. The engine would raise the first and keep the second.
pub fn fit_within_server_bounds(
    clusters: &[Cluster<FEATURE_COUNT>],
    mut prior: GaussianPrior<FEATURE_COUNT>,
) -> Result<LogitEstimate<FEATURE_COUNT>> {
    loop {
        let estimate = fit_conditional_logit(clusters, &prior)?;
        let compute_violation = |index: usize| {
            (MIN_SERVER_COEFFICIENTS[index] - estimate.coefficients[index])
                / estimate.standard_errors[index]
        };
        let most_violated_index = (0..SERVER_FEATURE_COUNT)
            .filter(|&index| {
                prior.standard_deviations[index] > 0.0 && compute_violation(index) > 0.0
            })
            .max_by(|&a, &b| compute_violation(a).total_cmp(&compute_violation(b)));
        let Some(index) = most_violated_index else { return Ok(estimate) };
        prior.means[index] = MIN_SERVER_COEFFICIENTS[index];
        prior.standard_deviations[index] = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::statistics::conditional_logit::ChoiceSet;

    #[test]
    fn a_coefficient_below_its_bound_is_fixed_and_the_others_are_refitted() {
        // In the first set, feature 0 is 1 for a candidate that is chosen 1 time in 10. In the
        // second, features 0 and 1 are 1 for a candidate that is chosen 3 times in 4.
        let create_set = |feature_count: usize, chosen_indices: Vec<u32>| ChoiceSet {
            features: vec![from_fn(|index| f32::from(index < feature_count)), [0.0; FEATURE_COUNT]],
            chosen_indices,
        };
        let choice_sets =
            [create_set(1, [vec![0], vec![1; 9]].concat()), create_set(2, vec![0, 0, 0, 1])];
        let prior = GaussianPrior {
            means: [1.0; FEATURE_COUNT],
            standard_deviations: [1e4; FEATURE_COUNT],
        };
        let clusters = [Cluster { choice_sets: &choice_sets, weight: 1.0 }];
        let [first, second, ..] = fit_within_server_bounds(&clusters, prior).unwrap().coefficients;
        assert_eq!(first, MIN_SERVER_COEFFICIENTS[0]);
        assert!((first + second - 3_f64.ln()).abs() < 1e-6, "{second}");
    }
}
