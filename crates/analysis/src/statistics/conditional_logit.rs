//! A conditional logit with a Gaussian prior, fitted by Newton's method.
//!
//! ```text
//! P(candidate i is chosen) = exp(βᵀxᵢ) / Σⱼ exp(βᵀxⱼ)
//! ```
//!
//! The choices of one cluster, such as a user, may be correlated. The standard errors allow for
//! that with the sandwich estimator (Liang and Zeger, 1986).

use std::array::from_fn;

use anyhow::{Context, Result, bail};
use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis, aview1, aview2};
use rayon::prelude::*;

const MAX_ITERATION_COUNT: usize = 200;
/// The fit has converged when a Newton step would raise the log posterior by less than about this.
const CONVERGENCE_TOLERANCE: f64 = 1e-6;
/// Fixed, so that the order of the sums does not depend on the number of threads.
const CLUSTERS_PER_TASK: usize = 16;

/// The candidates of one slate, with `N` features each, and those that were chosen.
#[derive(Clone, Debug)]
pub struct ChoiceSet<const N: usize> {
    pub features: Vec<[f32; N]>,
    /// Indices into `features`. Each is one choice from all of the candidates.
    pub chosen_indices: Vec<u32>,
}

/// Choice sets that need not be independent of each other.
#[derive(Clone, Copy, Debug)]
pub struct Cluster<'a, const N: usize> {
    pub choice_sets: &'a [ChoiceSet<N>],
    /// Multiplies the cluster's log likelihood.
    pub weight: f64,
}

/// Independent normal distributions. A standard deviation of 0 fixes a coefficient at its mean.
#[derive(Clone, Copy, Debug)]
pub struct GaussianPrior<const N: usize> {
    pub means: [f64; N],
    pub standard_deviations: [f64; N],
}

#[derive(Clone, Copy, Debug)]
pub struct LogitEstimate<const N: usize> {
    /// The mode of the posterior.
    pub coefficients: [f64; N],
    /// A feature that never varies within a choice set has the prior's standard deviation.
    pub standard_errors: [f64; N],
}

/// Maximises the posterior. The parameters are the coefficients' z-scores under the prior, in which
/// the prior's precision is the identity, so the Hessian is invertible for any data.
pub fn fit_conditional_logit<const N: usize>(
    clusters: &[Cluster<N>],
    prior: &GaussianPrior<N>,
) -> Result<LogitEstimate<N>> {
    let scales = aview1(&prior.standard_deviations);
    let scale_matrix =
        |matrix: &[[f64; N]; N]| &aview2(matrix) * &scales * scales.insert_axis(Axis(1));
    let to_coefficients =
        |z_scores: &Array1<f64>| from_fn(|k| prior.means[k] + scales[k] * z_scores[k]);
    let evaluate_posterior = |z_scores: &Array1<f64>| {
        let likelihood = evaluate_likelihood(clusters, &to_coefficients(z_scores));
        (likelihood.log_value - z_scores.dot(z_scores) / 2.0, likelihood)
    };

    let mut z_scores = Array1::zeros(N);
    let (mut log_posterior, mut likelihood) = evaluate_posterior(&z_scores);
    let mut step_size = 1.0;
    for _ in 0..MAX_ITERATION_COUNT {
        let gradient = &aview1(&likelihood.gradient) * &scales - &z_scores;
        let inverse_hessian = (scale_matrix(&likelihood.information) + Array2::<f64>::eye(N))
            .invc()
            .context("cannot invert the Hessian of the conditional logit")?;
        let step = inverse_hessian.dot(&gradient);
        if step.dot(&gradient) < CONVERGENCE_TOLERANCE {
            // The prior adds its precision to the variance of the gradient, so that with
            // independent choices the result is the posterior covariance.
            let gradient_covariance =
                scale_matrix(&likelihood.estimate_gradient_covariance(clusters.len()))
                    + Array2::<f64>::eye(N);
            let covariance = inverse_hessian.dot(&gradient_covariance).dot(&inverse_hessian);
            return Ok(LogitEstimate {
                coefficients: to_coefficients(&(z_scores + step)),
                standard_errors: from_fn(|k| scales[k] * covariance[[k, k]].sqrt()),
            });
        }
        // A full step can overshoot far from the optimum, so it is halved until it is an ascent.
        let next_z_scores = &z_scores + step * step_size;
        let next = evaluate_posterior(&next_z_scores);
        if next.0 >= log_posterior {
            (z_scores, (log_posterior, likelihood), step_size) = (next_z_scores, next, 1.0);
        } else {
            step_size /= 2.0;
        }
    }
    bail!("the conditional logit did not converge in {MAX_ITERATION_COUNT} iterations")
}

/// The log likelihood of some clusters and its derivatives, at one value of the coefficients.
struct Likelihood<const N: usize> {
    log_value: f64,
    gradient: [f64; N],
    /// The negative Hessian.
    information: [[f64; N]; N],
    /// The sum of the outer products of each cluster's gradient with itself.
    gradient_products: [[f64; N]; N],
}

fn evaluate_likelihood<const N: usize>(
    clusters: &[Cluster<N>],
    coefficients: &[f64; N],
) -> Likelihood<N> {
    let evaluate_chunk = |clusters: &[Cluster<N>]| {
        let mut likelihood = Likelihood::ZERO;
        clusters.iter().for_each(|cluster| likelihood.add_cluster(cluster, coefficients));
        likelihood
    };
    let parts: Vec<_> = clusters.par_chunks(CLUSTERS_PER_TASK).map(evaluate_chunk).collect();
    parts.iter().fold(Likelihood::ZERO, Likelihood::merge)
}

impl<const N: usize> Likelihood<N> {
    const ZERO: Self = Self {
        log_value: 0.0,
        gradient: [0.0; N],
        information: [[0.0; N]; N],
        gradient_products: [[0.0; N]; N],
    };

    fn add_cluster(&mut self, cluster: &Cluster<N>, coefficients: &[f64; N]) {
        let mut gradient = [0.0; N];
        let (mut utilities, mut probabilities) = (Vec::new(), Vec::new());
        for ChoiceSet { features, chosen_indices } in cluster.choice_sets {
            utilities.clear();
            utilities.extend(features.iter().map(|row| {
                row.iter().zip(coefficients).map(|(&x, beta)| f64::from(x) * beta).sum::<f64>()
            }));
            let log_normaliser = compute_softmax(&utilities, &mut probabilities);
            let mut expected = [0.0; N];
            for (row, &probability) in features.iter().zip(&probabilities) {
                add_scaled(&mut expected, probability, &row.map(f64::from));
            }
            let centre_row = |row: &[f32; N]| from_fn(|k| f64::from(row[k]) - expected[k]);
            for &index in chosen_indices {
                self.log_value += cluster.weight * (utilities[index as usize] - log_normaliser);
                add_scaled(&mut gradient, cluster.weight, &centre_row(&features[index as usize]));
            }
            let weight = cluster.weight * chosen_indices.len() as f64;
            for (row, probability) in features.iter().zip(&probabilities) {
                add_outer_product(&mut self.information, weight * probability, &centre_row(row));
            }
        }
        add_scaled(&mut self.gradient, 1.0, &gradient);
        add_outer_product(&mut self.gradient_products, 1.0, &gradient);
    }

    fn merge(mut self, other: &Self) -> Self {
        self.log_value += other.log_value;
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        for k in 0..N {
            add_scaled(&mut self.information[k], 1.0, &other.information[k]);
            add_scaled(&mut self.gradient_products[k], 1.0, &other.gradient_products[k]);
        }
        self
    }

    /// The covariance of `gradient`, from the sample covariance of the clusters' gradients. They
    /// are centred, because under a prior their sum is not 0 at the optimum.
    fn estimate_gradient_covariance(&self, cluster_count: usize) -> [[f64; N]; N] {
        if cluster_count < 2 {
            return self.information;
        }
        let count = cluster_count as f64;
        let mut products = self.gradient_products;
        add_outer_product(&mut products, -count.recip(), &self.gradient);
        products.map(|row| row.map(|value| value * count / (count - 1.0)))
    }
}

/// Replaces `probabilities` with the softmax of `utilities`, and returns ln Σ exp(utility).
fn compute_softmax(utilities: &[f64], probabilities: &mut Vec<f64>) -> f64 {
    let max_utility = utilities.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    probabilities.clear();
    probabilities.extend(utilities.iter().map(|utility| (utility - max_utility).exp()));
    let sum: f64 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|probability| *probability /= sum);
    max_utility + sum.ln()
}

fn add_scaled<const N: usize>(target: &mut [f64; N], scale: f64, vector: &[f64; N]) {
    for k in 0..N {
        target[k] += scale * vector[k];
    }
}

fn add_outer_product<const N: usize>(target: &mut [[f64; N]; N], scale: f64, vector: &[f64; N]) {
    for k in 0..N {
        add_scaled(&mut target[k], scale * vector[k], vector);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first candidate has the features `[1, 5]`, and the second `[0, 5]`.
    fn create_choice_sets(first_count: usize, second_count: usize) -> Vec<ChoiceSet<2>> {
        let create_set = |index| ChoiceSet {
            features: vec![[1.0, 5.0], [0.0, 5.0]],
            chosen_indices: vec![u32::from(index >= first_count)],
        };
        (0..first_count + second_count).map(create_set).collect()
    }

    fn fit_independent_sets(sets: &[ChoiceSet<2>], prior: GaussianPrior<2>) -> LogitEstimate<2> {
        let clusters: Vec<_> =
            sets.chunks(1).map(|choice_sets| Cluster { choice_sets, weight: 1.0 }).collect();
        fit_conditional_logit(&clusters, &prior).unwrap()
    }

    #[test]
    fn a_binary_choice_gives_the_log_odds_from_a_distant_start() {
        let prior = GaussianPrior { means: [30.0, 0.5], standard_deviations: [1e4, 0.2] };
        let estimate = fit_independent_sets(&create_choice_sets(75, 25), prior);
        assert!((estimate.coefficients[0] - 3_f64.ln()).abs() < 1e-6, "{estimate:?}");
        // 1 / √((n − 1) × p × (1 − p))
        assert!((estimate.standard_errors[0] - 0.232_104).abs() < 1e-4, "{estimate:?}");
        // The second feature is constant, so its posterior is its prior.
        assert!((estimate.coefficients[1] - 0.5).abs() < 1e-9);
        assert!((estimate.standard_errors[1] - 0.2).abs() < 1e-9);
    }

    #[test]
    fn a_prior_without_variance_fixes_its_coefficient() {
        let prior = GaussianPrior { means: [-1.0, 0.0], standard_deviations: [0.0, 1.0] };
        let estimate = fit_independent_sets(&create_choice_sets(75, 25), prior);
        assert_eq!((estimate.coefficients[0], estimate.standard_errors[0]), (-1.0, 0.0));
    }

    #[test]
    fn separable_choices_have_a_finite_estimate() {
        let prior = GaussianPrior { means: [0.0; 2], standard_deviations: [1.0; 2] };
        let coefficient = fit_independent_sets(&create_choice_sets(10, 0), prior).coefficients[0];
        // At the mode, the gradients of the likelihood and of the prior cancel.
        assert!((10.0 / (1.0 + coefficient.exp()) - coefficient).abs() < 1e-6);
    }

    #[test]
    fn duplicating_choices_within_clusters_does_not_narrow_the_interval() {
        let compute_standard_error = |copy_count: usize| {
            let sets: Vec<_> =
                create_choice_sets(30, 10).into_iter().map(|set| vec![set; copy_count]).collect();
            let clusters: Vec<_> =
                sets.iter().map(|choice_sets| Cluster { choice_sets, weight: 1.0 }).collect();
            let prior = GaussianPrior { means: [0.0; 2], standard_deviations: [1e4, 0.0] };
            fit_conditional_logit(&clusters, &prior).unwrap().standard_errors[0]
        };
        assert!((compute_standard_error(1) - compute_standard_error(20)).abs() < 1e-3);
    }
}
