//! The conclusion of a replay as text, which is the `verdict` field of the JSON output.

use serde::Serialize;
use sidetrail_analysis::evaluation::conclusion::{
    Conclusion, ConclusionKind, MIN_USERS_FOR_CONCLUSION, is_significant,
};
use sidetrail_analysis::statistics::bootstrap::IntervalEstimate;

use super::numbers::{format_change, format_interval};

#[derive(Serialize)]
pub struct ConclusionText {
    #[serde(rename = "finding")]
    pub kind: ConclusionKind,
    pub headline: &'static str,
    pub reasons: Vec<String>,
}

impl ConclusionText {
    /// `user_count` is the number of users who had a scored slate.
    pub fn new(conclusion: &Conclusion, user_count: usize) -> Self {
        let kind = conclusion.kind;
        Self { kind, headline: get_headline(kind), reasons: format_reasons(conclusion, user_count) }
    }
}

fn get_headline(kind: ConclusionKind) -> &'static str {
    match kind {
        ConclusionKind::Improvement => "It helps on this log",
        ConclusionKind::ImprovementWithHighVarietyLoss => {
            "It helps overall, at a cost to users who seek variety"
        }
        ConclusionKind::Inconclusive => "No evidence that it helps on this log",
        ConclusionKind::Regression => "It hurts on this log",
        ConclusionKind::TooFewUsers => "Too few users to tell",
    }
}

fn format_reasons(conclusion: &Conclusion, user_count: usize) -> Vec<String> {
    if conclusion.kind == ConclusionKind::TooFewUsers {
        return vec![format!(
            "Users with a slate to score: {user_count}. An interval needs at least {MIN_USERS_FOR_CONCLUSION}."
        )];
    }
    let changes = [
        ("Hit rate at 10", conclusion.hit_rate_change),
        ("NDCG at 10", conclusion.ndcg_change),
        ("Hit rate for the third who seek most variety", conclusion.high_variety_hit_rate_change),
        ("Unexpectedness of their lists", conclusion.high_variety_unexpectedness_change),
    ];
    changes
        .into_iter()
        .filter_map(|(label, change)| Some(format_reason(label, change?, "server order")))
        .collect()
}

pub fn format_reason(label: &str, change: IntervalEstimate, baseline: &str) -> String {
    let qualifier = if is_significant(change) { "" } else { ", which could be chance" };
    let (value, interval) = (format_change(change.value), format_interval(change, format_change));
    format!("{label}: {value} against {baseline} ({interval}){qualifier}.")
}
