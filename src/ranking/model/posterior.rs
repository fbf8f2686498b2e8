//! The user's own coefficients: the mean of the prior, updated by their choices.
//!
//! In the prior, θ = means + Σ wⱼ × directionⱼ with each wⱼ standard normal. There is a direction
//! for each coefficient, and one that scales all history features together, since a server that
//! already follows the history makes all of them redundant at once.

use core::ops::Range;

use super::choice::{FIXED_POINT_SCALE, TARGET_INDEX, to_value_index};
use super::damping::compute_mean_lift;
use super::default_model::DEFAULT_MODEL;
use super::prior::{Coefficients, Model};
use crate::base::math::{self, linear_step};
use crate::config::{COEFFICIENT_COUNT, Feature};
use crate::history::ClickTotals;
use crate::ranking::request::RankingRequest;

/// The features that compare a candidate with the history.
pub(super) const HISTORY_FEATURES: Range<usize> =
    Feature::Unexpectedness as usize..Feature::RepeatCount as usize;
/// The prior standard deviation of their shared scale, whose mean is 1.
const SCALE_SD: f64 = 0.7;
/// No coefficient moves further than this from its prior mean, whatever was imported.
const MAX_DEVIATION: f64 = 3.0;

/// The index of the shared scale among the unknowns.
const SCALE: usize = COEFFICIENT_COUNT;
const UNKNOWN_COUNT: usize = SCALE + 1;

#[derive(Default)]
pub(crate) struct Posterior {
    pub prior: Model,
    pub coefficients: Coefficients,
    /// The fallback to server order: multiplies the history features, and is 0 once choices show
    /// that they predict nothing.
    pub trust: f64,
    pub mean_lift: f64,
    /// What `coefficients` were computed from, besides `prior`.
    history_revision: u64,
}

impl Posterior {
    pub fn update(&mut self, request: &RankingRequest) {
        let mut prior = DEFAULT_MODEL;
        request.model_file.inspect(|file| prior.apply_file(file));
        let history = request.history;
        if prior == self.prior && history.revision == self.history_revision {
            return;
        }
        (self.coefficients, self.trust, self.history_revision) =
            (prior.means, 1.0, history.revision);
        (self.prior, self.mean_lift) = (prior, 0.0);
        if history.click_totals.count > 0 {
            self.mean_lift = compute_mean_lift(history);
            self.add_choices(&history.click_totals);
        }
    }

    fn add_choices(&mut self, totals: &ClickTotals) {
        let Model { means, variances } = &self.prior;
        let get_product = |first, second| {
            totals.get_product(first, second) / (FIXED_POINT_SCALE * FIXED_POINT_SCALE)
        };
        let (mut sds, mut scale_direction) = (*variances, Coefficients::default());
        sds.iter_mut().for_each(|sd| *sd = math::sqrt(*sd));
        HISTORY_FEATURES.for_each(|index| scale_direction[index] = SCALE_SD * means[index]);

        // The normal equations (I + Dᵀ Σggᵀ D) w = Dᵀ Σg(t − g · means), with the right side last.
        let mut system = [[0.0; UNKNOWN_COUNT + 1]; UNKNOWN_COUNT];
        for row in 0..COEFFICIENT_COUNT {
            let (mut residual, mut along_scale) =
                (get_product(to_value_index(row), TARGET_INDEX), 0.0);
            for column in 0..COEFFICIENT_COUNT {
                let product = get_product(to_value_index(row), to_value_index(column));
                system[row][column] = sds[row] * product * sds[column];
                residual -= product * means[column];
                along_scale += product * scale_direction[column];
            }
            system[row][SCALE] = sds[row] * along_scale;
            system[row][UNKNOWN_COUNT] = sds[row] * residual;
            system[SCALE][row] = sds[row] * along_scale;
            system[SCALE][SCALE] += scale_direction[row] * along_scale;
            system[SCALE][UNKNOWN_COUNT] += scale_direction[row] * residual;
        }
        solve_with_identity(&mut system);

        let scale_weight = system[SCALE][UNKNOWN_COUNT];
        for (index, coefficient) in self.coefficients.iter_mut().enumerate() {
            let deviation =
                sds[index] * system[index][UNKNOWN_COUNT] + scale_direction[index] * scale_weight;
            *coefficient += deviation.clamp(-MAX_DEVIATION, MAX_DEVIATION);
        }
        // A clearly negative scale is a user who prefers the opposite, and that helps too.
        let scale = 1.0 + SCALE_SD * scale_weight;
        self.trust = linear_step(scale, 0.1, 0.7) + linear_step(-scale, 0.4, 1.0);
    }
}

/// Solves (I + A) w = b in place, where each row holds A and then b. A is positive semi-definite,
/// so Gauss-Jordan elimination needs no pivoting.
fn solve_with_identity(system: &mut [[f64; UNKNOWN_COUNT + 1]; UNKNOWN_COUNT]) {
    for pivot in 0..UNKNOWN_COUNT {
        let mut pivot_row = system[pivot];
        let inverse = 1.0 / (1.0 + pivot_row[pivot]);
        pivot_row.iter_mut().for_each(|value| *value *= inverse);
        for row in system.iter_mut() {
            let factor = row[pivot];
            if factor != 0.0 {
                (pivot..=UNKNOWN_COUNT)
                    .for_each(|column| row[column] -= factor * pivot_row[column]);
            }
        }
        system[pivot] = pivot_row;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solver_inverts_the_identity_plus_a_matrix() {
        // [[3, 1], [1, 2]] w = [5, 5] has w = [1, 2], and an uncoupled unknown equals its right side.
        let mut system = [[0.0; UNKNOWN_COUNT + 1]; UNKNOWN_COUNT];
        (system[0][0], system[0][SCALE], system[SCALE][0], system[SCALE][SCALE]) =
            (2.0, 1.0, 1.0, 1.0);
        for (row, right_side) in [(0, 5.0), (SCALE, 5.0), (3, -4.0)] {
            system[row][UNKNOWN_COUNT] = right_side;
        }
        solve_with_identity(&mut system);
        for (row, expected) in [(0, 1.0), (SCALE, 2.0), (3, -4.0), (4, 0.0)] {
            assert!((system[row][UNKNOWN_COUNT] - expected).abs() < 1e-12, "row {row}");
        }
    }
}
