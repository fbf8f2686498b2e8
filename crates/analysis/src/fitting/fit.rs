//! A complete fit: the site's model, and an evaluation of the procedure on held-out users.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::choices::ChoiceData;
use super::model_file::replace_model;
use super::site_model::SiteModel;
use crate::evaluation::conclusion::Conclusion;
use crate::evaluation::policy::Policy;
use crate::evaluation::prepared_log::{PreparedLog, SetupOptions, SlateSource};
use crate::evaluation::replayer::{ReplayCounts, Replayer};
use crate::evaluation::summary::{MIN_USERS_FOR_INTERVAL, ReplaySummary, UserOutcome};
use crate::input::Log;
use crate::sampling::UserSubset;

/// Indices into the policies of [`HeldOutEvaluation::summary`], after server order.
pub const DEFAULT_MODEL_INDEX: usize = 1;
pub const FITTED_MODEL_INDEX: usize = 2;

pub struct FitResults {
    /// Fitted on the users of [`SetupOptions::user_subset`].
    pub model: SiteModel,
    pub training_data: TrainingDataSummary,
    pub slate_source: SlateSource,
    /// `None` if the development half has no choice, or the held-out half no scored slate.
    pub evaluation: Option<HeldOutEvaluation>,
}

/// The data that a model was fitted on.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TrainingDataSummary {
    #[serde(rename = "subset")]
    pub user_subset: UserSubset,
    #[serde(rename = "people")]
    pub user_count: usize,
    #[serde(rename = "slates")]
    pub slate_count: usize,
    #[serde(rename = "choices")]
    pub choice_count: usize,
    /// The probability with which each slate was kept, as a mean over the halves.
    pub sampling_rate: f64,
}

/// A replay of the held-out half, with a model that was fitted on the development half alone.
pub struct HeldOutEvaluation {
    pub training_data: TrainingDataSummary,
    /// Server order, the default model and the fitted model.
    pub summary: ReplaySummary,
    /// The fitted model against server order.
    pub conclusion: Conclusion,
    /// The fitted model against the default model.
    pub conclusion_against_default: Conclusion,
    pub counts: ReplayCounts,
    /// The fraction of the held-out users who were replayed. It is 1 unless the log is large.
    pub sampling_rate: f64,
}

/// `engine_options` are options of `createTrail`. They apply to the features and to both models,
/// except for their `model`, which is ignored.
pub fn run_fit(log: &Log, setup: &SetupOptions, engine_options: &Value) -> Result<FitResults> {
    let default_policy = Policy::new_custom("Default model", replace_model(engine_options, None))?;
    let prepared = PreparedLog::new(log, setup)?;
    let replayer = prepared.create_replayer();
    let collect_half = |half| ChoiceData::collect(&replayer, half, &default_policy.settings);

    let development = collect_half(UserSubset::Development);
    let held_out =
        (setup.user_subset != UserSubset::Development).then(|| collect_half(UserSubset::HeldOut));
    let halves: Vec<&ChoiceData> = (setup.user_subset != UserSubset::HeldOut)
        .then_some(&development)
        .into_iter()
        .chain(&held_out)
        .collect();
    let training_data = summarise_training_data(setup.user_subset, &halves);
    ensure_enough_users(&training_data, setup)?;
    Ok(FitResults {
        model: SiteModel::fit(halves.iter().flat_map(|half| &half.users))?,
        training_data,
        slate_source: prepared.describe_slate_source(),
        evaluation: evaluate_on_held_out_half(&replayer, &development, default_policy)?,
    })
}

fn summarise_training_data(user_subset: UserSubset, halves: &[&ChoiceData]) -> TrainingDataSummary {
    TrainingDataSummary {
        user_subset,
        user_count: halves.iter().map(|half| half.users.len()).sum(),
        slate_count: halves.iter().map(|half| half.count_slates()).sum(),
        choice_count: halves.iter().map(|half| half.count_choices()).sum(),
        sampling_rate: halves.iter().map(|half| half.sampling_rate).sum::<f64>()
            / halves.len() as f64,
    }
}

fn ensure_enough_users(data: &TrainingDataSummary, setup: &SetupOptions) -> Result<()> {
    let definition = match setup.slate_generator {
        Some(_) => {
            "an event of the test period whose item is in the server's slate; a lower --train-share or a higher --slate-size gives more"
        }
        None => "a click in a slate that also has an item without a click",
    };
    let scope = match data.user_subset {
        UserSubset::All => "",
        UserSubset::Development => " in the development half",
        UserSubset::HeldOut => " in the held-out half",
    };
    ensure!(
        data.user_count >= MIN_USERS_FOR_INTERVAL,
        "too little data: a fit requires at least {MIN_USERS_FOR_INTERVAL} users with a choice, got {}{scope}. A choice is {definition}",
        data.user_count
    );
    Ok(())
}

fn evaluate_on_held_out_half(
    replayer: &Replayer,
    development: &ChoiceData,
    default_policy: Policy,
) -> Result<Option<HeldOutEvaluation>> {
    if development.users.is_empty() {
        return Ok(None);
    }
    let model = SiteModel::fit(development.users.iter())?.to_json();
    let fitted_policy =
        Policy::new_custom("Fitted model", replace_model(&default_policy.options, Some(&model)))?;
    let policies = [Policy::new_server_order(), default_policy, fitted_policy];

    let all_users = replayer.select_test_users(UserSubset::HeldOut);
    let users = replayer.limit_replay_length(&all_users);
    let output = replayer.replay_users(&users, &policies, None);
    if output.outcomes.is_empty() {
        return Ok(None);
    }
    let summary = output.summarise(&policies, replayer.seed);
    // A summary compares with its first policy, which is the default model without server order.
    let drop_server_order = |outcome: &UserOutcome| UserOutcome {
        variety_seeking: None,
        accumulators: outcome.accumulators[DEFAULT_MODEL_INDEX..].to_vec(),
    };
    let summary_against_default = ReplaySummary::new(
        &output.outcomes.iter().map(drop_server_order).collect::<Vec<_>>(),
        &[String::new(), String::new()],
        output.candidates.len(),
        replayer.seed,
    );
    Ok(Some(HeldOutEvaluation {
        training_data: summarise_training_data(UserSubset::Development, &[development]),
        conclusion: Conclusion::new(&summary, FITTED_MODEL_INDEX),
        conclusion_against_default: Conclusion::new(&summary_against_default, 1),
        summary,
        counts: output.get_counts(),
        sampling_rate: users.len() as f64 / all_users.len() as f64,
    }))
}
