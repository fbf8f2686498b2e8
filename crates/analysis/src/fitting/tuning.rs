//! Selects a model and options on the development half, by cross-validation over its users.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::choices::ChoiceData;
use super::model_file::{has_model, replace_model};
use super::site_model::SiteModel;
use crate::evaluation::conclusion::{Conclusion, ConclusionKind, MIN_USERS_FOR_CONCLUSION};
use crate::evaluation::policy::{Policy, SERVER_ORDER_INDEX};
use crate::evaluation::replayer::{Replayer, get_fold};
use crate::sampling::UserSubset;

pub const TUNED_POLICY_NAME: &str = "Tuned";
pub const FOLD_COUNT: usize = 5;
/// The first candidate is the starting options. Another must exceed its gain by this much, so that
/// a negligible difference changes nothing.
const MIN_IMPROVEMENT: f64 = 0.002;
/// The `ranking` options that are tried, one at a time, with the starting model and the fitted one.
const STARTING_MODEL_OVERRIDES: [(&str, f64); 2] = [("strength", 0.5), ("strength", 0.75)];
const FITTED_MODEL_OVERRIDES: [(&str, f64); 6] = [
    ("strength", 0.5),
    ("strength", 0.75),
    ("strength", 1.5),
    ("explore", 0.1),
    ("explore", 0.25),
    ("explore", 0.5),
];

pub struct TuningResults {
    /// The selected options of `createTrail`.
    pub options: Value,
    pub trials: Vec<Trial>,
    pub selection: Selection,
    /// The users of the development half who had a scored slate.
    pub user_count: usize,
}

/// The cross-validated result of one candidate.
pub struct Trial {
    pub name: String,
    /// Against server order.
    pub conclusion: Conclusion,
}

impl Trial {
    /// The mean of the relative changes in hit rate and NDCG. An undefined change counts as 0.
    pub fn compute_gain(&self) -> f64 {
        let [hit_rate, ndcg] = [self.conclusion.hit_rate_change, self.conclusion.ndcg_change]
            .map(|change| change.map_or(0.0, |change| change.value));
        hit_rate.midpoint(ndcg)
    }
}

/// The selected trial, and the rule that selected it. Indices are into [`TuningResults::trials`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "rule", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Selection {
    /// No significant loss for the high-variety tercile, and the highest gain.
    HighestGain { selected: usize },
    /// The trial with the highest gain, `rejected`, has a significant loss for the high-variety
    /// tercile. `selected` is the best of those that have a significant gain and no such loss.
    #[serde(rename = "protectsSeekers")]
    HighestGainWithoutLoss { selected: usize, rejected: usize },
    /// The highest gain. Every trial with a significant gain has such a loss, as does this one.
    #[serde(rename = "highestGainAtSeekersCost")]
    HighestGainWithLoss { selected: usize },
    /// No trial has a gain above 0.
    ServerOrder,
}

impl Selection {
    pub fn get_trial_index(self) -> Option<usize> {
        match self {
            Self::HighestGain { selected }
            | Self::HighestGainWithoutLoss { selected, .. }
            | Self::HighestGainWithLoss { selected } => Some(selected),
            Self::ServerOrder => None,
        }
    }
}

/// Tries variations of `start`, with its own model and with a fitted one. Each user is replayed
/// with a model that was fitted without them. The result's model is fitted on all of them.
pub fn tune_options(replayer: &Replayer, start: &Policy) -> Result<TuningResults> {
    let choices = ChoiceData::collect(replayer, UserSubset::Development, &start.settings);
    let fit_candidates = |excluded_fold: Option<usize>| {
        let users = (choices.users.iter())
            .filter(|choices| Some(get_fold(choices.user, FOLD_COUNT)) != excluded_fold);
        create_candidates(&start.options, &SiteModel::fit(users)?.to_json())
    };
    let policies_by_fold = (0..FOLD_COUNT)
        .map(|fold| Ok([vec![Policy::new_server_order()], fit_candidates(Some(fold))?].concat()))
        .collect::<Result<Vec<_>>>()?;

    let users = replayer.limit_replay_length(&replayer.select_test_users(UserSubset::Development));
    let output = replayer.replay_folds(&users, &policies_by_fold, None);
    let user_count = output.outcomes.len();
    ensure!(
        user_count >= MIN_USERS_FOR_CONCLUSION,
        "--tune requires at least {MIN_USERS_FOR_CONCLUSION} users with a scored slate in the development half, got {user_count}"
    );
    let summary = output.summarise(&policies_by_fold[0], replayer.seed);
    let trials: Vec<Trial> = (policies_by_fold[0].iter().enumerate().skip(SERVER_ORDER_INDEX + 1))
        .map(|(index, policy)| Trial {
            name: policy.name.clone(),
            conclusion: Conclusion::new(&summary, index),
        })
        .collect();

    let selection = select_trial(&trials);
    let options = match selection.get_trial_index() {
        Some(index) => fit_candidates(None)?.swap_remove(index).options,
        None => override_ranking(
            &start.options,
            &[("strength", 0.0), ("explore", 0.0), ("diversity", 0.0)],
        ),
    };
    Ok(TuningResults { options, trials, selection, user_count })
}

fn create_candidates(start_options: &Value, fitted_model: &Value) -> Result<Vec<Policy>> {
    let start_name = if has_model(start_options) { "Your model" } else { "Default model" };
    let fitted_options = replace_model(start_options, Some(fitted_model));
    let mut candidates = Vec::new();
    for (model_name, options, overrides) in [
        (start_name, start_options, &STARTING_MODEL_OVERRIDES[..]),
        ("Fitted model", &fitted_options, &FITTED_MODEL_OVERRIDES[..]),
    ] {
        candidates.push(Policy::new_custom(model_name, options.clone())?);
        for &(option, value) in overrides {
            candidates.push(Policy::new_custom(
                &format!("{model_name}, {option} {value}"),
                override_ranking(options, &[(option, value)]),
            )?);
        }
    }
    Ok(candidates)
}

fn override_ranking(options: &Value, overrides: &[(&str, f64)]) -> Value {
    let mut options = options.clone();
    for &(name, value) in overrides {
        // An integer is printed without a decimal point.
        options["ranking"][name] =
            if value.fract() == 0.0 { json!(value as i64) } else { json!(value) };
    }
    options
}

fn select_trial(trials: &[Trial]) -> Selection {
    let compute_objective = |index: usize| {
        trials[index].compute_gain() + if index == 0 { MIN_IMPROVEMENT } else { 0.0 }
    };
    // In reverse, so that the first of equal trials wins.
    let find_best = |is_eligible: fn(&Trial) -> bool| {
        ((0..trials.len()).rev().filter(|&index| is_eligible(&trials[index])))
            .max_by(|&a, &b| compute_objective(a).total_cmp(&compute_objective(b)))
    };
    let Some(best) = find_best(|trial| trial.compute_gain() > 0.0) else {
        return Selection::ServerOrder;
    };
    if !trials[best].conclusion.has_high_variety_loss() {
        return Selection::HighestGain { selected: best };
    }
    match find_best(|trial| {
        trial.compute_gain() > 0.0 && trial.conclusion.kind == ConclusionKind::Improvement
    }) {
        Some(selected) => Selection::HighestGainWithoutLoss { selected, rejected: best },
        None => Selection::HighestGainWithLoss { selected: best },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::conclusion::ConclusionKind::*;
    use crate::statistics::bootstrap::IntervalEstimate;

    /// Each trial is its conclusion kind, its gain, and the change in the hit rate of the
    /// high-variety tercile. Every interval is ±0.03.
    fn select_from(trials: &[(ConclusionKind, f64, f64)]) -> Selection {
        let to_change =
            |value| Some(IntervalEstimate { value, low: value - 0.03, high: value + 0.03 });
        let create_trial = |&(kind, gain, high_variety_change)| Trial {
            name: String::new(),
            conclusion: Conclusion {
                kind,
                hit_rate_change: to_change(gain),
                ndcg_change: to_change(gain),
                high_variety_hit_rate_change: to_change(high_variety_change),
                high_variety_unexpectedness_change: None,
            },
        };
        select_trial(&trials.iter().map(create_trial).collect::<Vec<_>>())
    }

    #[test]
    fn an_insignificant_high_variety_loss_does_not_reject_a_trial() {
        assert_eq!(
            select_from(&[(Improvement, 0.04, 0.0), (Improvement, 0.055, -0.02)]),
            Selection::HighestGain { selected: 1 }
        );
    }

    #[test]
    fn a_significant_high_variety_loss_rejects_a_trial_only_for_another_significant_gain() {
        let lossy_trial = (ImprovementWithHighVarietyLoss, 0.2, -0.05);
        assert_eq!(
            select_from(&[(Improvement, 0.05, 0.0), lossy_trial, (Improvement, 0.1, 0.0)]),
            Selection::HighestGainWithoutLoss { selected: 2, rejected: 1 }
        );
        assert_eq!(
            select_from(&[(Inconclusive, 0.01, 0.0), lossy_trial]),
            Selection::HighestGainWithLoss { selected: 1 }
        );
    }

    #[test]
    fn server_order_is_selected_only_if_no_trial_has_a_gain() {
        let losing_trial = (Regression, -0.1, 0.0);
        assert_eq!(
            select_from(&[(Inconclusive, -0.001, 0.0), losing_trial]),
            Selection::ServerOrder
        );
        assert_eq!(
            select_from(&[losing_trial, (Inconclusive, 0.001, 0.0)]),
            Selection::HighestGain { selected: 1 }
        );
    }

    #[test]
    fn a_negligible_improvement_keeps_the_starting_options() {
        assert_eq!(
            select_from(&[(Improvement, 0.1, 0.0), (Improvement, 0.101, 0.0)]),
            Selection::HighestGain { selected: 0 }
        );
    }
}
