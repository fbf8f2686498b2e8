//! The results of a replay as text for a terminal.

use sidetrail_analysis::evaluation::list_metrics::ListMetric;
use sidetrail_analysis::evaluation::policy::SERVER_ORDER_INDEX;
use sidetrail_analysis::evaluation::summary::PolicySummary;

use super::labels::{get_metric_label, label_groups};
use super::numbers::{
    UNDEFINED, format_absolute, format_change, format_interval, format_marked_change,
};
use super::replay_report::ReplayReport;
use crate::output::format_table;

pub fn format_text(report: &ReplayReport) -> String {
    format!(
        "{method}\n\n{policy_table}\n{tercile_table}\n\
         Changes are against server order, over the top 10. A * marks an interval that excludes zero.\n\n\
         {policy_name}: {headline}.\n  {reasons}\n{caveat}\n{options_section}",
        options_section = format_options_section(report),
        method = report.setup.describe_method(&report.summary.all_users).join("\n"),
        policy_table = format_policy_table(report),
        tercile_table = format_tercile_table(report),
        policy_name = report.get_evaluated_policy_name(),
        headline = report.conclusion.headline,
        reasons = report.conclusion.reasons.join("\n  "),
        caveat = report.setup.get_caveat(),
    )
}

/// The call that applies the evaluated options, after the reasons for them if they were tuned.
fn format_options_section(report: &ReplayReport) -> String {
    let Some(call) = report.format_evaluated_call() else { return String::new() };
    match &report.tuning {
        Some(tuning) => format!(
            "\n{}\n{}\n\nTuned on the other half of the users:\n  {call}\n",
            format_table(&tuning.format_rows()),
            tuning.reasons.join("\n"),
        ),
        None => format!("\nTo rank with this model:\n  {call}\n"),
    }
}

/// Every policy, over all users.
fn format_policy_table(report: &ReplayReport) -> String {
    let mut rows = vec![format_header("Policy")];
    for (index, policy) in report.summary.all_users.policies.iter().enumerate() {
        rows.push(match index {
            SERVER_ORDER_INDEX => format_absolute_row(policy),
            _ => format_change_row(&policy.policy_name, policy),
        });
    }
    format_table(&rows)
}

/// The evaluated policy, for each tercile of variety-seeking.
fn format_tercile_table(report: &ReplayReport) -> String {
    let title = format!("{}, by variety-seeking", report.get_evaluated_policy_name());
    let mut rows = vec![format_header(&title)];
    let [_, terciles @ ..] = label_groups(report.summary);
    for (label, group) in terciles {
        let policy = &group.policies[report.evaluated_policy_index];
        rows.push(format_change_row(&format!("{label} ({})", group.user_count), policy));
    }
    format_table(&rows)
}

fn format_header(title: &str) -> Vec<String> {
    format_row(title, |metric| get_metric_label(metric).to_owned(), "95% interval".to_owned())
}

fn format_absolute_row(policy: &PolicySummary) -> Vec<String> {
    // The trailing space aligns the digits with those of the rows that have a significance marker.
    let format_cell = |metric| match policy.get_absolute(metric) {
        Some(estimate) => format!("{} ", format_absolute(estimate.value)),
        None => format!("{UNDEFINED} "),
    };
    let interval = (policy.get_absolute(ListMetric::HitRate))
        .map(|estimate| format_interval(estimate, format_absolute));
    format_row(&policy.policy_name, format_cell, interval.unwrap_or_default())
}

fn format_change_row(label: &str, policy: &PolicySummary) -> Vec<String> {
    let format_cell = |metric| format_marked_change(policy.get_change(metric));
    let interval =
        policy.get_change(ListMetric::HitRate).map(|change| format_interval(change, format_change));
    format_row(label, format_cell, interval.unwrap_or_default())
}

/// `label` and one cell per metric, with `hit_rate_interval` after the hit rate.
fn format_row(
    label: &str,
    format_cell: impl Fn(ListMetric) -> String,
    hit_rate_interval: String,
) -> Vec<String> {
    let [hit_rate, other_metrics @ ..] = ListMetric::ALL.map(format_cell);
    [label.to_owned(), hit_rate, hit_rate_interval].into_iter().chain(other_metrics).collect()
}
