//! The decision rule for whether a policy is better than server order.

use serde::Serialize;

use super::list_metrics::ListMetric;
use super::summary::{GroupSummary, ReplaySummary};
use crate::statistics::bootstrap::IntervalEstimate;

/// With fewer users, bootstrap intervals are too narrow to base a decision on.
pub const MIN_USERS_FOR_CONCLUSION: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum ConclusionKind {
    #[serde(rename = "helps")]
    Improvement,
    /// Accuracy improves overall, but the high-variety group loses hits or unexpectedness.
    #[serde(rename = "helpsAtSeekersCost")]
    ImprovementWithHighVarietyLoss,
    #[serde(rename = "noEvidence")]
    Inconclusive,
    #[serde(rename = "hurts")]
    Regression,
    #[serde(rename = "tooFewPeople")]
    TooFewUsers,
}

/// A decision and the relative changes that it is based on. A change is `None` if it is undefined
/// or has no confidence interval.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion {
    pub kind: ConclusionKind,
    pub hit_rate_change: Option<IntervalEstimate>,
    pub ndcg_change: Option<IntervalEstimate>,
    pub high_variety_hit_rate_change: Option<IntervalEstimate>,
    pub high_variety_unexpectedness_change: Option<IntervalEstimate>,
}

impl Conclusion {
    /// Compares the policy at `policy_index` with server order.
    pub fn new(summary: &ReplaySummary, policy_index: usize) -> Self {
        let ReplaySummary { all_users, high_variety_group, .. } = summary;
        let get_change = |group: &GroupSummary, metric| {
            group.policies[policy_index].get_change(metric).filter(|change| !change.low.is_nan())
        };
        let hit_rate_change = get_change(all_users, ListMetric::HitRate);
        let ndcg_change = get_change(all_users, ListMetric::Ndcg);
        let high_variety_hit_rate_change = get_change(high_variety_group, ListMetric::HitRate);
        let high_variety_unexpectedness_change =
            get_change(high_variety_group, ListMetric::Unexpectedness);

        // If no slate is longer than `TOP_K`, every order has a hit rate of 1, so NDCG decides.
        let is_hit_rate_saturated = all_users.policies.iter().all(|policy| {
            policy.get_absolute(ListMetric::HitRate).is_some_and(|rate| rate.value == 1.0)
        });
        let (primary, secondary) = if is_hit_rate_saturated {
            (ndcg_change, hit_rate_change)
        } else {
            (hit_rate_change, ndcg_change)
        };

        let mut conclusion = Self {
            kind: ConclusionKind::Improvement,
            hit_rate_change,
            ndcg_change,
            high_variety_hit_rate_change,
            high_variety_unexpectedness_change,
        };
        conclusion.kind = if all_users.user_count < MIN_USERS_FOR_CONCLUSION {
            ConclusionKind::TooFewUsers
        } else if is_decrease(primary) || (is_decrease(secondary) && !is_increase(primary)) {
            ConclusionKind::Regression
        } else if !is_increase(primary) || is_decrease(secondary) {
            ConclusionKind::Inconclusive
        } else if conclusion.has_high_variety_loss() {
            ConclusionKind::ImprovementWithHighVarietyLoss
        } else {
            ConclusionKind::Improvement
        };
        conclusion
    }

    /// Whether the high-variety group has a significant loss of hits or of unexpectedness.
    pub fn has_high_variety_loss(&self) -> bool {
        is_decrease(self.high_variety_hit_rate_change)
            || is_decrease(self.high_variety_unexpectedness_change)
    }
}

/// Whether the confidence interval of `change` excludes zero.
pub fn is_significant(change: IntervalEstimate) -> bool {
    change.low > 0.0 || change.high < 0.0
}

/// Whether the confidence interval of `change` is entirely above zero.
pub fn is_increase(change: Option<IntervalEstimate>) -> bool {
    change.is_some_and(|change| change.low > 0.0)
}

/// Whether the confidence interval of `change` is entirely below zero.
pub fn is_decrease(change: Option<IntervalEstimate>) -> bool {
    change.is_some_and(|change| change.high < 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::list_metrics::MetricAccumulator;
    use crate::evaluation::summary::UserOutcome;

    /// Each user has 10 slates. Server order has 5 hits and an unexpectedness of 1. A user's
    /// variety-seeking is their index, which is also the argument of `get_hit_count`.
    fn compute_kind(
        user_count: usize,
        get_hit_count: impl Fn(usize) -> usize,
        unexpectedness: f64,
    ) -> ConclusionKind {
        let accumulate_lists = |hit_count: usize, unexpectedness| {
            let mut accumulator = MetricAccumulator::default();
            for slate_index in 0..10 {
                let chosen_rank = if slate_index < hit_count { 0 } else { 10 };
                let labels: Vec<bool> = (0..11).map(|rank| rank == chosen_rank).collect();
                accumulator.add_list(&[0], &labels, Some(unexpectedness), None);
            }
            accumulator
        };
        let create_outcome = |user| UserOutcome {
            variety_seeking: Some(user as f64),
            accumulators: vec![
                accumulate_lists(5, 1.0),
                accumulate_lists(get_hit_count(user), unexpectedness),
            ],
        };
        let outcomes: Vec<_> = (0..user_count).map(create_outcome).collect();
        let summary = ReplaySummary::new(&outcomes, &[String::new(), String::new()], 1, 1);
        Conclusion::new(&summary, 1).kind
    }

    #[test]
    fn each_conclusion_kind_follows_from_its_conditions() {
        use ConclusionKind::*;
        assert_eq!(compute_kind(60, |_| 6, 1.0), Improvement);
        assert_eq!(compute_kind(60, |_| 6, 0.9), ImprovementWithHighVarietyLoss);
        assert_eq!(
            compute_kind(60, |user| if user < 40 { 8 } else { 4 }, 1.0),
            ImprovementWithHighVarietyLoss
        );
        assert_eq!(compute_kind(60, |user| if user % 2 == 0 { 10 } else { 1 }, 1.0), Inconclusive);
        assert_eq!(compute_kind(60, |_| 4, 1.0), Regression);
        assert_eq!(compute_kind(29, |_| 9, 1.0), TooFewUsers);
    }
}
