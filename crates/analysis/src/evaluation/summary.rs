//! Compares each policy with server order, for all users and by tercile of variety-seeking.

use std::collections::BTreeMap;

use serde::Serialize;

use super::list_metrics::{ListMetric, MeanAccumulator, MetricAccumulator};
use super::policy::SERVER_ORDER_INDEX;
use crate::statistics::bootstrap::{Bootstrap, IntervalEstimate};
use crate::statistics::compute_gini;

/// Smaller groups get no confidence interval, because the bootstrap underestimates its width.
pub const MIN_USERS_FOR_INTERVAL: usize = 10;
const MEAN_RESAMPLE_COUNT: usize = 1000;
/// Lower than [`MEAN_RESAMPLE_COUNT`], because each resample sorts the catalogue once per policy.
const EXPOSURE_RESAMPLE_COUNT: usize = 200;

/// The result of replaying one user.
#[derive(Clone, Debug)]
pub struct UserOutcome {
    /// Computed from training events only, so that groups do not depend on the scored choices.
    pub variety_seeking: Option<f64>,
    /// One per policy.
    pub accumulators: Vec<MetricAccumulator>,
}

/// One metric of one policy. The bounds of an interval are NaN if the group is too small.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MetricSummary {
    #[serde(flatten)]
    pub absolute: IntervalEstimate,
    /// Relative to server order: 0.05 is 5% more.
    pub change: Option<IntervalEstimate>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PolicySummary {
    #[serde(rename = "policy")]
    pub policy_name: String,
    /// Has no entry for an undefined metric.
    #[serde(flatten)]
    pub metrics: BTreeMap<ListMetric, MetricSummary>,
}

impl PolicySummary {
    pub fn get_absolute(&self, metric: ListMetric) -> Option<IntervalEstimate> {
        Some(self.metrics.get(&metric)?.absolute)
    }

    pub fn get_change(&self, metric: ListMetric) -> Option<IntervalEstimate> {
        self.metrics.get(&metric)?.change
    }
}

/// The results of every policy for one group of users.
#[derive(Clone, Debug, Serialize)]
pub struct GroupSummary {
    #[serde(rename = "people")]
    pub user_count: usize,
    #[serde(rename = "slates")]
    pub slate_count: usize,
    pub policies: Vec<PolicySummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReplaySummary {
    #[serde(rename = "everyone")]
    pub all_users: GroupSummary,
    #[serde(rename = "loyalists")]
    pub low_variety_group: GroupSummary,
    #[serde(rename = "middle")]
    pub medium_variety_group: GroupSummary,
    #[serde(rename = "seekers")]
    pub high_variety_group: GroupSummary,
}

impl ReplaySummary {
    /// `candidate_count` is the number of distinct items in the scored slates, which is the
    /// denominator of coverage.
    pub fn new(
        outcomes: &[UserOutcome],
        policy_names: &[String],
        candidate_count: usize,
        seed: u64,
    ) -> Self {
        let summarise_group = |users: Vec<&UserOutcome>| {
            GroupSummary::new(&users, policy_names, candidate_count, seed)
        };
        let all_users = summarise_group(outcomes.iter().collect());
        let [low_variety_group, medium_variety_group, high_variety_group] =
            split_into_terciles(outcomes).map(summarise_group);
        Self { all_users, low_variety_group, medium_variety_group, high_variety_group }
    }
}

impl GroupSummary {
    fn new(
        users: &[&UserOutcome],
        policy_names: &[String],
        candidate_count: usize,
        seed: u64,
    ) -> Self {
        let policy_count = policy_names.len();
        let means = estimate_metrics(
            Bootstrap { resample_count: MEAN_RESAMPLE_COUNT, seed, recentre: false },
            users.len(),
            |draw_counts| compute_means(users, draw_counts, policy_count),
        );
        let exposures = estimate_metrics(
            Bootstrap { resample_count: EXPOSURE_RESAMPLE_COUNT, seed, recentre: true },
            users.len(),
            |draw_counts| {
                (0..policy_count)
                    .map(|index| compute_exposure(users, draw_counts, index, candidate_count))
                    .collect()
            },
        );
        let summarise_policy = |(index, name): (usize, &String)| {
            let summaries = means[index].into_iter().chain(exposures[index]);
            let metrics = (ListMetric::ALL.into_iter().zip(summaries))
                .filter_map(|(metric, summary)| Some((metric, summary?)))
                .collect();
            PolicySummary { policy_name: name.clone(), metrics }
        };
        Self {
            user_count: users.len(),
            slate_count: (users.iter())
                .map(|user| user.accumulators[SERVER_ORDER_INDEX].slate_count())
                .sum(),
            policies: policy_names.iter().enumerate().map(summarise_policy).collect(),
        }
    }
}

/// The users whose variety-seeking is defined, from the lowest tercile to the highest.
fn split_into_terciles(outcomes: &[UserOutcome]) -> [Vec<&UserOutcome>; 3] {
    let mut sorted: Vec<(f64, &UserOutcome)> =
        outcomes.iter().filter_map(|outcome| Some((outcome.variety_seeking?, outcome))).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    [0, 1, 2].map(|tercile| {
        sorted[tercile * sorted.len() / 3..(tercile + 1) * sorted.len() / 3]
            .iter()
            .map(|&(_, outcome)| outcome)
            .collect()
    })
}

/// Each policy's means over the slates of `users`, indexed by `ListMetric as usize`. Each user is
/// weighted by their entry of `draw_counts`. An undefined mean is NaN.
fn compute_means(
    users: &[&UserOutcome],
    draw_counts: &[u32],
    policy_count: usize,
) -> Vec<[f64; ListMetric::MEAN_COUNT]> {
    let mut totals = vec![[MeanAccumulator::default(); ListMetric::MEAN_COUNT]; policy_count];
    for (user, &draw_count) in users.iter().zip(draw_counts).filter(|(_, count)| **count > 0) {
        for (policy_totals, accumulator) in totals.iter_mut().zip(&user.accumulators) {
            for (total, mean) in policy_totals.iter_mut().zip(&accumulator.means) {
                total.sum += f64::from(draw_count) * mean.sum;
                total.count += f64::from(draw_count) * mean.count;
            }
        }
    }
    totals.into_iter().map(|means| means.map(|mean| mean.sum / mean.count)).collect()
}

/// One policy's `[coverage, Gini coefficient]` of item exposure, or NaNs if it exposed no item.
fn compute_exposure(
    users: &[&UserOutcome],
    draw_counts: &[u32],
    policy_index: usize,
    candidate_count: usize,
) -> [f64; 2] {
    let mut item_counts: Vec<u64> = Vec::new();
    for (user, &draw_count) in users.iter().zip(draw_counts).filter(|(_, count)| **count > 0) {
        let exposure_counts = &user.accumulators[policy_index].exposure_counts;
        let required_length = exposure_counts.last().map_or(0, |&(item, _)| item as usize + 1);
        item_counts.resize(item_counts.len().max(required_length), 0);
        for &(item, count) in exposure_counts {
            item_counts[item as usize] += u64::from(count) * u64::from(draw_count);
        }
    }
    item_counts.retain(|&count| count > 0);
    let coverage = item_counts.len() as f64 / candidate_count as f64;
    // The Gini coefficient includes the candidates that were never exposed.
    item_counts.resize(candidate_count, 0);
    compute_gini(&item_counts).map_or([f64::NAN; 2], |gini| [coverage, gini])
}

/// Bootstraps `N` metrics of each policy, and their changes from server order.
///
/// `compute_metrics` takes the number of times that each user was drawn, and returns one array
/// per policy. An undefined metric is NaN there, and `None` in the result.
fn estimate_metrics<const N: usize>(
    bootstrap: Bootstrap,
    user_count: usize,
    compute_metrics: impl Fn(&[u32]) -> Vec<[f64; N]> + Sync,
) -> Vec<[Option<MetricSummary>; N]> {
    // The bootstrap takes a flat list, in which each value is followed by its change.
    let estimates = bootstrap.estimate_intervals(user_count, |draw_counts| {
        let policies = compute_metrics(draw_counts);
        (policies.iter())
            .flat_map(|values| values.iter().zip(policies[SERVER_ORDER_INDEX]))
            .flat_map(|(&value, baseline)| [value, value / baseline - 1.0])
            .collect()
    });
    let clear_unreliable_interval = |estimate: IntervalEstimate| {
        if user_count < MIN_USERS_FOR_INTERVAL {
            IntervalEstimate { low: f64::NAN, high: f64::NAN, ..estimate }
        } else {
            estimate
        }
    };
    let summarise_metric = |&[absolute, change]: &[Option<IntervalEstimate>; 2]| {
        Some(MetricSummary {
            absolute: clear_unreliable_interval(absolute?),
            change: change.map(clear_unreliable_interval),
        })
    };
    let (pairs, _) = estimates.as_chunks::<2>();
    let (policies, _) = pairs.as_chunks::<N>();
    policies.iter().map(|pairs| pairs.each_ref().map(summarise_metric)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A user who was shown items 0 to 11, `slate_count` times. The second policy reverses them.
    fn create_outcome(variety_seeking: f64, chosen_item: u32, slate_count: usize) -> UserOutcome {
        let accumulate_lists = |items: Vec<u32>| {
            let mut accumulator = MetricAccumulator::default();
            let labels: Vec<bool> = items.iter().map(|&item| item == chosen_item).collect();
            (0..slate_count).for_each(|_| accumulator.add_list(&items, &labels, None, None));
            accumulator
        };
        UserOutcome {
            variety_seeking: Some(variety_seeking),
            accumulators: vec![
                accumulate_lists((0..12).collect()),
                accumulate_lists((0..12).rev().collect()),
            ],
        }
    }

    fn create_summary(outcomes: &[UserOutcome]) -> ReplaySummary {
        ReplaySummary::new(outcomes, &["forward".to_owned(), "reverse".to_owned()], 20, 1)
    }

    fn get_hit_rate_change(group: &GroupSummary) -> IntervalEstimate {
        group.policies[1].get_change(ListMetric::HitRate).unwrap()
    }

    #[test]
    fn changes_are_relative_to_the_first_policy_and_grouped_by_variety_seeking() {
        let summary = create_summary(&[
            create_outcome(0.9, 11, 3),
            create_outcome(0.1, 0, 1),
            create_outcome(0.5, 5, 1),
        ]);
        let metrics = &summary.all_users.policies[1].metrics;
        assert_eq!(metrics[&ListMetric::HitRate].absolute.value, 0.8);
        assert_eq!(get_hit_rate_change(&summary.all_users).value, 1.0);
        assert_eq!(metrics[&ListMetric::Coverage].absolute.value, 0.5);
        assert!((metrics[&ListMetric::Gini].absolute.value - 0.5).abs() < 1e-12);
        assert!(!metrics.contains_key(&ListMetric::Unexpectedness));
        assert!(get_hit_rate_change(&summary.all_users).low.is_nan(), "3 users give no interval");
        assert_eq!(summary.high_variety_group.slate_count, 3);
        assert_eq!(summary.low_variety_group.slate_count, 1);
        assert_eq!(get_hit_rate_change(&summary.low_variety_group).value, -1.0);
    }

    #[test]
    fn more_slates_from_the_same_users_do_not_narrow_the_interval() {
        let estimate_change = |slate_count| {
            let outcomes: Vec<_> =
                (0..36).map(|user| create_outcome(0.0, user % 12, slate_count)).collect();
            get_hit_rate_change(&create_summary(&outcomes).all_users)
        };
        assert_eq!(estimate_change(1), estimate_change(8));
        assert!(estimate_change(1).low < 0.0 && estimate_change(1).high > 0.0);
    }
}
