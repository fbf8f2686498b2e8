//! The JSON output of a replay, from which the text and the HTML page are formatted too.

use serde::Serialize;
use serde_json::Value;
use sidetrail_analysis::evaluation::policy::Policy;
use sidetrail_analysis::evaluation::summary::ReplaySummary;
use sidetrail_analysis::fitting::model_file::has_model;
use sidetrail_analysis::replay::{ReplayOptions, ReplayResults};

use super::conclusion_text::ConclusionText;
use super::setup::ReplaySetup;
use super::tuning_report::TuningReport;

#[derive(Serialize)]
pub struct ReplayReport<'a> {
    #[serde(rename = "verdict")]
    pub(super) conclusion: ConclusionText,
    /// The policy that `conclusion` is about.
    #[serde(rename = "judged")]
    pub(super) evaluated_policy_index: usize,
    /// The options that `--tune` selected.
    #[serde(rename = "tuned")]
    tuned_options: Option<&'a Value>,
    /// Why it selected them.
    pub(super) tuning: Option<TuningReport<'a>>,
    #[serde(rename = "setUp")]
    pub(super) setup: ReplaySetup,
    pub(super) policies: &'a [Policy],
    #[serde(flatten)]
    pub(super) summary: &'a ReplaySummary,
}

impl<'a> ReplayReport<'a> {
    /// `file_name` is the input file to cite as the source of the results.
    pub fn new(file_name: String, options: &ReplayOptions, results: &'a ReplayResults) -> Self {
        let ReplayResults { policies, evaluated_policy_index, summary, conclusion, .. } = results;
        Self {
            conclusion: ConclusionText::new(conclusion, summary.all_users.user_count),
            evaluated_policy_index: *evaluated_policy_index,
            tuned_options: results.tuning.as_ref().map(|tuning| &tuning.options),
            tuning: results.tuning.as_ref().map(TuningReport::new),
            setup: ReplaySetup::new(
                file_name,
                &options.setup,
                results.slate_source,
                results.user_subset,
                results.counts,
            ),
            policies,
            summary,
        }
    }

    pub(super) fn get_evaluated_policy_name(&self) -> &str {
        &self.policies[self.evaluated_policy_index].name
    }

    /// The JavaScript call that applies the evaluated options, if they were tuned or have a model.
    pub(super) fn format_evaluated_call(&self) -> Option<String> {
        let options = &self.policies[self.evaluated_policy_index].options;
        (self.tuning.is_some() || has_model(options)).then(|| format_create_trail_call(options))
    }
}

pub(super) fn format_create_trail_call(options: &Value) -> String {
    format!("createTrail({options})")
}
