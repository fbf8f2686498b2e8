//! The results of a fit as text for a terminal.

use sidetrail_analysis::evaluation::conclusion::ConclusionKind;
use sidetrail_analysis::evaluation::list_metrics::ListMetric;
use sidetrail_analysis::evaluation::summary::ReplaySummary;
use sidetrail_analysis::fitting::fit::{DEFAULT_MODEL_INDEX, FITTED_MODEL_INDEX};
use sidetrail_analysis::fitting::site_model::CoefficientEstimate;
use sidetrail_analysis::sampling::UserSubset;

use super::conclusion_text::format_reason;
use super::fit_report::{FitReport, HeldOutReport};
use super::labels::describe_subset;
use super::numbers::{format_change, format_coefficient, format_interval, format_marked_change};
use super::replay_report::format_create_trail_call;
use crate::output::format_table;

pub fn format_fit_text(report: &FitReport) -> String {
    let evaluation = match &report.held_out {
        Some(held_out) => format_evaluation(report, held_out),
        None => "No held-out evaluation: it requires a choice in the development half and a scored slate in the held-out half.".to_owned(),
    };
    format!(
        "{inputs}\n\n{training_data}\n\n{coefficients}\n{evaluation}\n{caveat}\n\nTo rank with {path}:\n  {call}\n",
        inputs = report.setup.describe_inputs().join("\n"),
        training_data = describe_training_data(report),
        coefficients = format_coefficient_table(report.coefficients),
        caveat = report.setup.get_caveat(),
        path = report.output_path,
        call = format_create_trail_call(&report.options),
    )
}

fn describe_training_data(report: &FitReport) -> String {
    let data = report.training_data;
    let mut text = format!(
        "Wrote {}, fitted on {} choices in {} slates {}, from {} users{}.",
        report.output_path,
        data.choice_count,
        data.slate_count,
        if report.setup.has_logged_slates() { "of the whole log" } else { "of the test period" },
        data.user_count,
        describe_subset(data.user_subset),
    );
    if data.sampling_rate < 1.0 {
        text += &format!(
            "\nTo bound memory, those slates are a seeded sample of {:.1}%.",
            100.0 * data.sampling_rate
        );
    }
    if data.user_subset != UserSubset::Development {
        text += "\nThey include the held-out half, so a replay of this log would overstate this file's gain. --people development leaves that half out.";
    }
    text
}

fn format_coefficient_table(coefficients: &[CoefficientEstimate]) -> String {
    let mut rows =
        vec![["Feature", "Default", "Fitted", "95% interval"].map(str::to_owned).to_vec()];
    rows.extend(coefficients.iter().map(|coefficient| {
        vec![
            coefficient.name.to_owned(),
            format_coefficient(coefficient.default_value),
            format_coefficient(coefficient.estimate.value),
            if !coefficient.is_identified {
                "no data".to_owned()
            } else if coefficient.is_at_minimum {
                "at its minimum".to_owned()
            } else {
                format_interval(coefficient.estimate, format_coefficient)
            },
        ]
    }));
    format_table(&rows)
}

fn format_evaluation(report: &FitReport, held_out: &HeldOutReport) -> String {
    let mut lines = vec![
        match report.training_data.user_subset {
            UserSubset::Development => "Held-out evaluation of that model.".to_owned(),
            _ => format!(
                "Held-out evaluation of a second model, fitted on the {} users of the development half alone.",
                held_out.training_data.user_count
            ),
        },
        report.setup.describe_scored_slates(&held_out.summary.all_users),
    ];
    if held_out.sampling_rate < 1.0 {
        lines.push(format!(
            "To bound time, those users are a fixed sample of {:.1}%.",
            100.0 * held_out.sampling_rate
        ));
    }
    lines.push(format!("\n{}", format_gain_table(held_out.summary)));
    lines.push("Changes are against server order, over the top 10. A * marks an interval that excludes zero.\n".to_owned());
    lines.push(format!("Fitted model: {}.", held_out.conclusion.headline));
    let comparison = &held_out.against_default;
    lines.push(format!("{}.", comparison.headline));
    for (label, change) in
        [("Hit rate at 10", comparison.hit_rate), ("NDCG at 10", comparison.ndcg)]
    {
        lines.extend(
            change.map(|change| format!("  {}", format_reason(label, change, "the default"))),
        );
    }
    if held_out.conclusion.kind == ConclusionKind::Regression {
        lines.push("Server order beats the fitted model. `sidetrail replay --tune` also tries a lower strength.".to_owned());
    }
    lines.join("\n")
}

fn format_gain_table(summary: &ReplaySummary) -> String {
    let header = [
        "Policy",
        "Hit rate",
        "95% interval",
        "NDCG",
        "95% interval",
        "Seekers' hit rate",
        "Seekers' unexpectedness",
    ];
    let format_row = |index: usize| {
        let policy = &summary.all_users.policies[index];
        let mut row = vec![policy.policy_name.clone()];
        for change in
            [ListMetric::HitRate, ListMetric::Ndcg].map(|metric| policy.get_change(metric))
        {
            row.push(format_marked_change(change));
            row.push(
                change.map(|change| format_interval(change, format_change)).unwrap_or_default(),
            );
        }
        for metric in [ListMetric::HitRate, ListMetric::Unexpectedness] {
            row.push(format_marked_change(
                summary.high_variety_group.policies[index].get_change(metric),
            ));
        }
        row
    };
    format_table(&[
        header.map(str::to_owned).to_vec(),
        format_row(DEFAULT_MODEL_INDEX),
        format_row(FITTED_MODEL_INDEX),
    ])
}
