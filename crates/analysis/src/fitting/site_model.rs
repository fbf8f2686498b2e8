//! One site's model: a conditional logit of its choices, shrunk towards the default model.

use std::array::from_fn;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use sidetrail::config::{FEATURE_COUNT, FEATURE_NAMES, SERVER_FEATURE_COUNT};
use sidetrail::ranking::DEFAULT_MODEL;

use super::choices::UserChoices;
use super::model_file::{create_model_json, round_coefficient};
use super::server_bounds::fit_within_server_bounds;
use crate::statistics::bootstrap::IntervalEstimate;
use crate::statistics::conditional_logit::GaussianPrior;

/// The prior standard deviation of a server feature's coefficient. Servers differ widely.
const SERVER_PRIOR_SD: f64 = 0.25;
/// The minimum for a device feature. If the default model expects a coefficient to vary more than
/// this between users, as for repeats, it may vary as much between sites.
const MIN_DEVICE_PRIOR_SD: f64 = 0.1;
/// The 97.5% quantile of the standard normal distribution.
const INTERVAL_Z_SCORE: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CoefficientEstimate {
    pub name: &'static str,
    #[serde(rename = "default")]
    pub default_value: f64,
    #[serde(flatten)]
    pub estimate: IntervalEstimate,
    /// False if the feature never differed between the candidates of a slate. The estimate is then
    /// the prior.
    #[serde(rename = "identified")]
    pub is_identified: bool,
    /// Whether the estimate is the lowest value that the engine applies. It then has no interval.
    #[serde(rename = "atMinimum")]
    pub is_at_minimum: bool,
}

pub struct SiteModel {
    /// In the order of `FEATURE_NAMES`.
    pub coefficients: [CoefficientEstimate; FEATURE_COUNT],
}

impl SiteModel {
    /// The likelihood has no position term, because a log cannot separate a slate's order from its
    /// server's ranking. The whole effect of rank goes to the server's features.
    pub fn fit<'a>(users: impl Iterator<Item = &'a UserChoices>) -> Result<Self> {
        let clusters: Vec<_> = users.map(|user| user.to_cluster(1.0)).collect();
        let prior = create_prior();
        let fit = fit_within_server_bounds(&clusters, prior)?;
        let create_estimate = |index: usize| {
            let value = fit.coefficients[index];
            let margin = INTERVAL_Z_SCORE * fit.standard_errors[index];
            let [value, low, high] = [value, value - margin, value + margin].map(round_coefficient);
            CoefficientEstimate {
                name: FEATURE_NAMES[index],
                default_value: prior.means[index],
                estimate: IntervalEstimate { value, low, high },
                is_at_minimum: margin == 0.0,
                is_identified: (clusters.iter().flat_map(|cluster| cluster.choice_sets))
                    .any(|set| set.features.iter().any(|row| row[index] != set.features[0][index])),
            }
        };
        Ok(Self { coefficients: from_fn(create_estimate) })
    }

    /// The model file. The position bias and all variances are those of the default model.
    pub fn to_json(&self) -> Value {
        let mut means = DEFAULT_MODEL.means;
        for (mean, coefficient) in means.iter_mut().zip(&self.coefficients) {
            *mean = coefficient.estimate.value;
        }
        create_model_json(&means, &DEFAULT_MODEL.variances)
    }
}

fn create_prior() -> GaussianPrior<FEATURE_COUNT> {
    let get_standard_deviation = |index: usize| {
        if index < SERVER_FEATURE_COUNT {
            SERVER_PRIOR_SD
        } else {
            DEFAULT_MODEL.variances[index].sqrt().max(MIN_DEVICE_PRIOR_SD)
        }
    };
    GaussianPrior {
        means: from_fn(|index| DEFAULT_MODEL.means[index]),
        standard_deviations: from_fn(get_standard_deviation),
    }
}
