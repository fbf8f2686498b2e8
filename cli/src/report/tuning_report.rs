//! What `--tune` tried and why it selected its options: the `tuning` field of the JSON output.

use serde::Serialize;
use sidetrail_analysis::evaluation::conclusion::{ConclusionKind, is_decrease};
use sidetrail_analysis::fitting::tuning::{FOLD_COUNT, Selection, Trial, TuningResults};
use sidetrail_analysis::statistics::bootstrap::IntervalEstimate;

use super::numbers::{format_change, format_marked_change};

#[derive(Serialize)]
pub struct TuningReport<'a> {
    #[serde(flatten)]
    pub selection: Selection,
    pub reasons: Vec<String>,
    #[serde(rename = "people")]
    user_count: usize,
    trials: Vec<TrialReport<'a>>,
}

/// The changes of one candidate from server order.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TrialReport<'a> {
    name: &'a str,
    gain: f64,
    hit_rate: Option<IntervalEstimate>,
    ndcg: Option<IntervalEstimate>,
    #[serde(rename = "seekersHitRate")]
    high_variety_hit_rate: Option<IntervalEstimate>,
    #[serde(rename = "seekersUnexpectedness")]
    high_variety_unexpectedness: Option<IntervalEstimate>,
}

impl<'a> TuningReport<'a> {
    pub fn new(results: &'a TuningResults) -> Self {
        let create_trial_report = |trial: &'a Trial| TrialReport {
            name: &trial.name,
            gain: trial.compute_gain(),
            hit_rate: trial.conclusion.hit_rate_change,
            ndcg: trial.conclusion.ndcg_change,
            high_variety_hit_rate: trial.conclusion.high_variety_hit_rate_change,
            high_variety_unexpectedness: trial.conclusion.high_variety_unexpectedness_change,
        };
        Self {
            selection: results.selection,
            reasons: format_reasons(results),
            user_count: results.user_count,
            trials: results.trials.iter().map(create_trial_report).collect(),
        }
    }

    /// A header, then one row per trial.
    pub fn format_rows(&self) -> Vec<Vec<String>> {
        let header = [
            "Candidate",
            "Gain",
            "Hit rate",
            "NDCG",
            "Seekers' hit rate",
            "Seekers' unexpectedness",
        ];
        let format_row = |trial: &TrialReport| {
            let changes = [
                trial.hit_rate,
                trial.ndcg,
                trial.high_variety_hit_rate,
                trial.high_variety_unexpectedness,
            ];
            ([trial.name.to_owned(), format_change(trial.gain)].into_iter())
                .chain(changes.map(format_marked_change))
                .collect()
        };
        std::iter::once(header.map(str::to_owned).to_vec())
            .chain(self.trials.iter().map(format_row))
            .collect()
    }
}

fn format_reasons(
    TuningResults { trials, selection, user_count, .. }: &TuningResults,
) -> Vec<String> {
    let describe_trial = |index: usize| {
        format!("\"{}\" ({})", trials[index].name, format_change(trials[index].compute_gain()))
    };
    let mut reasons = vec![format!(
        "{} candidates were compared on {user_count} users of the development half, by {FOLD_COUNT}-fold cross-validation. The gain is the mean of the changes in hit rate and NDCG, and a * marks an interval that excludes zero.",
        trials.len()
    )];
    reasons.push(match *selection {
        Selection::HighestGain { selected } => format!(
            "Selected {}: no candidate gains appreciably more, and seekers show no significant loss.",
            describe_trial(selected)
        ),
        Selection::HighestGainWithoutLoss { selected, rejected } => format!(
            "Selected {}: it has the highest significant gain without a significant loss for seekers. {} gains more, but seekers lose {}.",
            describe_trial(selected),
            describe_trial(rejected),
            describe_loss(&trials[rejected])
        ),
        Selection::HighestGainWithLoss { selected } => format!(
            "Selected {}: no candidate gains appreciably more. Seekers lose {}, but no candidate has a significant gain without such a loss.",
            describe_trial(selected),
            describe_loss(&trials[selected])
        ),
        Selection::ServerOrder => {
            "Selected strength 0, which is server order: no candidate has a gain above zero.".to_owned()
        }
    });
    let selected_kind = selection.get_trial_index().map(|index| trials[index].conclusion.kind);
    if matches!(selected_kind, Some(ConclusionKind::Inconclusive | ConclusionKind::Regression)) {
        reasons.push("Its gain on the development half could be chance.".to_owned());
    }
    reasons
}

/// The significant losses of the high-variety tercile, such as "3.1% of their hits".
fn describe_loss(Trial { conclusion, .. }: &Trial) -> String {
    let changes = [
        ("hits", conclusion.high_variety_hit_rate_change),
        ("unexpectedness", conclusion.high_variety_unexpectedness_change),
    ];
    let losses: Vec<String> = (changes.into_iter())
        .filter(|&(_, change)| is_decrease(change))
        .filter_map(|(name, change)| {
            Some(format!("{:.1}% of their {name}", -100.0 * change?.value))
        })
        .collect();
    losses.join(" and ")
}
