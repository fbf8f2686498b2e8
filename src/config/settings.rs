//! All of the engine's options together.

use super::input::InputValue;
use super::metrics::MetricOptions;
use super::model::ModelFile;
use super::parse::{apply_options, invalid_option_error};
use super::ranking::RankingOptions;
use super::retention::Retention;
use super::variety::{Calibration, VarietyOptions};
use crate::base::text::fill_template;
use crate::base::{Error, Hash64};
use crate::declare_options;

declare_options! {
    /// The options that can also be changed later, with `configure`.
    pub struct Settings {
        metrics as "metrics": MetricOptions = MetricOptions::default();
        variety as "variety": VarietyOptions = VarietyOptions::default();
        /// Defaults for `rerank` and `explain`.
        ranking as "ranking": RankingOptions = RankingOptions::default();
        /// A ranking model from `sidetrail fit`, as parsed JSON. `null` restores the default.
        model as "model": Option<ModelFile> = None;
        retention as "retention": Retention = Retention::default();
        /// Names the model that makes the embeddings. Vectors recorded under another version,
        /// or of another length, are never compared with the current ones.
        embedding_version as "embeddingVersion": Option<Hash64> = None;
    }
}

impl Settings {
    /// A copy of these settings, overwritten with those that `input` gives.
    pub fn merge(&self, input: &dyn InputValue) -> Result<Self, Error> {
        let mut settings = self.clone();
        apply_options(&mut settings, input, "options")?;
        if let Some(Calibration { mean, sd }) = settings.variety.calibration
            && !(mean.is_finite() && sd > 0.0)
        {
            return Err(invalid_option_error(
                "options.variety.calibration",
                "an object with a mean and an sd above 0",
                &fill_template("mean {} and sd {}", &[mean, sd]),
            ));
        }
        Ok(settings)
    }
}
