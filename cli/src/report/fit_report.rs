//! The JSON output of a fit, from which the text is formatted too.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use sidetrail_analysis::evaluation::conclusion::{Conclusion, ConclusionKind, is_increase};
use sidetrail_analysis::evaluation::prepared_log::SetupOptions;
use sidetrail_analysis::evaluation::summary::ReplaySummary;
use sidetrail_analysis::fitting::fit::{FitResults, HeldOutEvaluation, TrainingDataSummary};
use sidetrail_analysis::fitting::model_file::replace_model;
use sidetrail_analysis::fitting::site_model::CoefficientEstimate;
use sidetrail_analysis::sampling::UserSubset;
use sidetrail_analysis::statistics::bootstrap::IntervalEstimate;

use super::conclusion_text::ConclusionText;
use super::setup::ReplaySetup;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FitReport<'a> {
    #[serde(rename = "output")]
    pub(super) output_path: String,
    /// The data of the written model.
    #[serde(rename = "fittedOn")]
    pub(super) training_data: TrainingDataSummary,
    pub(super) coefficients: &'a [CoefficientEstimate],
    /// The options of `createTrail` that apply the written model.
    pub(super) options: Value,
    /// The counts are those of the held-out replay.
    #[serde(rename = "setUp")]
    pub(super) setup: ReplaySetup,
    pub(super) held_out: Option<HeldOutReport<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HeldOutReport<'a> {
    /// The data of the evaluated model.
    #[serde(rename = "fittedOn")]
    pub training_data: TrainingDataSummary,
    pub sampling_rate: f64,
    /// The fitted model against server order.
    #[serde(rename = "verdict")]
    pub conclusion: ConclusionText,
    pub against_default: DefaultComparison,
    #[serde(flatten)]
    pub summary: &'a ReplaySummary,
}

/// The fitted model against the default model.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DefaultComparison {
    #[serde(rename = "finding")]
    kind: ConclusionKind,
    pub headline: &'static str,
    pub hit_rate: Option<IntervalEstimate>,
    pub ndcg: Option<IntervalEstimate>,
}

impl<'a> FitReport<'a> {
    /// `file_name` is the input file to cite as the source of the results.
    pub fn new(
        file_name: String,
        output_path: &Path,
        setup_options: &SetupOptions,
        engine_options: &Value,
        results: &'a FitResults,
    ) -> Self {
        let counts =
            results.evaluation.as_ref().map(|held_out| held_out.counts).unwrap_or_default();
        let setup = ReplaySetup::new(
            file_name,
            setup_options,
            results.slate_source,
            UserSubset::HeldOut,
            counts,
        );
        Self {
            output_path: output_path.display().to_string(),
            training_data: results.training_data,
            coefficients: &results.model.coefficients,
            options: replace_model(engine_options, Some(&results.model.to_json())),
            setup,
            held_out: results.evaluation.as_ref().map(HeldOutReport::new),
        }
    }
}

impl<'a> HeldOutReport<'a> {
    fn new(evaluation: &'a HeldOutEvaluation) -> Self {
        let HeldOutEvaluation { summary, conclusion, conclusion_against_default, .. } = evaluation;
        Self {
            training_data: evaluation.training_data,
            sampling_rate: evaluation.sampling_rate,
            conclusion: ConclusionText::new(conclusion, summary.all_users.user_count),
            against_default: DefaultComparison {
                kind: conclusion_against_default.kind,
                headline: get_comparison_headline(conclusion_against_default),
                hit_rate: conclusion_against_default.hit_rate_change,
                ndcg: conclusion_against_default.ndcg_change,
            },
            summary,
        }
    }
}

fn get_comparison_headline(conclusion: &Conclusion) -> &'static str {
    match conclusion.kind {
        ConclusionKind::Improvement | ConclusionKind::ImprovementWithHighVarietyLoss => {
            "The fitted model is better than the default"
        }
        ConclusionKind::Inconclusive if is_increase(conclusion.ndcg_change) => {
            "The fitted model has a higher NDCG than the default, but no clearly higher hit rate"
        }
        ConclusionKind::Inconclusive => {
            "The fitted model is no better than the default, as far as this log can show"
        }
        ConclusionKind::Regression => {
            "The fitted model is worse than the default, so keep the default"
        }
        ConclusionKind::TooFewUsers => {
            "Too few held-out users to tell whether the fitted model is better than the default"
        }
    }
}
