//! One candidate's utility, split by feature.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::model::UtilityTerms;
use super::request::RankingRequest;
use super::scores::{CandidateScores, Features};
use crate::config::{COEFFICIENT_SPECS, FEATURE_COUNT, Feature, SERVER_FEATURE_COUNT};

/// One value for each feature, and then minus the repeat penalty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contributions(pub [f64; FEATURE_COUNT + 1]);

impl Contributions {
    pub(super) fn new(
        request: &RankingRequest,
        terms: &UtilityTerms,
        features: &[Features],
        index: usize,
        scores: &CandidateScores,
    ) -> Self {
        let mut values = [0.0; FEATURE_COUNT + 1];
        values[FEATURE_COUNT] -= scores.repeat_penalty;
        if !request.slate.is_fixed(&request.slate.candidates[index]) {
            let options = request.options;
            let device_factor = match scores.distance {
                Some(_) => options.get_personal_strength() * options.affinity,
                None => 0.0,
            };
            for (feature, &value) in features[index].iter().enumerate() {
                let factor = match feature {
                    ..SERVER_FEATURE_COUNT => 1.0,
                    _ if feature < Feature::RepeatCount as usize => device_factor,
                    _ => device_factor * (1.0 - scores.repeat_damping),
                };
                values[feature] +=
                    factor * terms.factors[feature] * (f64::from(value) - terms.origins[feature]);
            }
        }
        // The floor, `explore` and a fixed `weight` all change the coefficient of this feature.
        values[Feature::Unexpectedness as usize] += scores.utility - values.iter().sum::<f64>();
        Self(values)
    }
}

impl Serialize for Contributions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut output = serializer.serialize_struct("Contributions", self.0.len())?;
        for (index, (value, spec)) in self.0.iter().zip(COEFFICIENT_SPECS).enumerate() {
            let name = if index < FEATURE_COUNT { spec.public_name } else { "withheld" };
            output.serialize_field(name, value)?;
        }
        output.end()
    }
}
