//! The display names of metrics and user groups.

use sidetrail_analysis::evaluation::list_metrics::ListMetric;
use sidetrail_analysis::evaluation::summary::{GroupSummary, ReplaySummary};
use sidetrail_analysis::sampling::UserSubset;

pub fn get_metric_label(metric: ListMetric) -> &'static str {
    match metric {
        ListMetric::HitRate => "Hit rate",
        ListMetric::Ndcg => "NDCG",
        ListMetric::Auc => "AUC",
        ListMetric::Unexpectedness => "Unexpectedness",
        ListMetric::ListDiversity => "List diversity",
        ListMetric::Coverage => "Coverage",
        ListMetric::Gini => "Gini",
    }
}

/// The words that follow "users" to name `subset`.
pub fn describe_subset(subset: UserSubset) -> &'static str {
    match subset {
        UserSubset::All => "",
        UserSubset::Development => " of the development half",
        UserSubset::HeldOut => " of the held-out half",
    }
}

/// All users, followed by the terciles of variety-seeking in ascending order.
pub fn label_groups(summary: &ReplaySummary) -> [(&'static str, &GroupSummary); 4] {
    [
        ("Everyone", &summary.all_users),
        ("Loyalists", &summary.low_variety_group),
        ("Middle third", &summary.medium_variety_group),
        ("Seekers", &summary.high_variety_group),
    ]
}
