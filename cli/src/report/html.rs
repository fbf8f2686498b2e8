//! The results of a replay as one HTML page, which has no script and makes no request.

use maud::{Markup, PreEscaped, html};
use sidetrail_analysis::evaluation::conclusion::ConclusionKind;
use sidetrail_analysis::evaluation::list_metrics::ListMetric;
use sidetrail_analysis::evaluation::policy::SERVER_ORDER_INDEX;
use sidetrail_charts::render_document;

use super::html_table::{render_table, render_text_table};
use super::interval_chart::{IntervalRow, render_interval_chart};
use super::labels::{get_metric_label, label_groups};
use super::replay_report::ReplayReport;
use super::trade_off_chart::{render_trade_off_chart, render_trade_off_legend};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const FULL_CHART_WIDTH_PX: f64 = 900.0;
const HALF_CHART_WIDTH_PX: f64 = 440.0;

pub fn render_html(report: &ReplayReport) -> String {
    let title = format!("Sidetrail replay of {}", report.setup.file_name);
    let head = html! {
        meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
        style { (PreEscaped(include_str!("style.css"))) }
    };
    let body = html! {
        (render_header(report, &title))
        (render_options_section(report))
        (render_hit_rate_section(report))
        (render_tercile_section(report))
        (render_trade_off_section(report))
        (render_table_section(report))
        (render_method_section(report))
    };
    render_document(&title, head, body)
}

fn render_header(report: &ReplayReport, title: &str) -> Markup {
    let class = match report.conclusion.kind {
        ConclusionKind::Improvement => "better",
        ConclusionKind::Regression => "worse",
        _ => "inconclusive",
    };
    html! {
        header class=(class) {
            p.muted { (title) " · " (report.get_evaluated_policy_name()) }
            h1 { (report.conclusion.headline) }
            ul { @for reason in &report.conclusion.reasons { li { (reason) } } }
            p.muted { (report.setup.get_caveat()) }
        }
    }
}

fn render_options_section(report: &ReplayReport) -> Markup {
    let Some(call) = report.format_evaluated_call() else { return html! {} };
    html! {
        @if let Some(tuning) = &report.tuning {
            h2 { "Tuned options" }
            p { "Picked on half of the users. Every figure outside this section comes from the other half." }
            pre { (call) }
            ul { @for reason in &tuning.reasons { li { (reason) } } }
            div.scrollable {
                (render_text_table(&tuning.format_rows(), tuning.selection.get_trial_index()))
            }
        } @else {
            h2 { "To rank with this model" }
            pre { (call) }
        }
    }
}

fn render_hit_rate_section(report: &ReplayReport) -> Markup {
    let rows: Vec<IntervalRow> = (report.summary.all_users.policies.iter().enumerate())
        .filter(|&(index, _)| index != SERVER_ORDER_INDEX)
        .map(|(index, policy)| IntervalRow {
            label: &policy.policy_name,
            change: policy.get_change(ListMetric::HitRate),
            is_highlighted: index == report.evaluated_policy_index,
        })
        .collect();
    html! {
        h2 { "Does it find more of what users chose?" }
        p {
            "Change in hit rate at 10 against server order, with 95% intervals. "
            "A line that crosses zero could be chance."
        }
        figure.scrollable { (render_interval_chart(&rows, FULL_CHART_WIDTH_PX)) }
    }
}

fn render_tercile_section(report: &ReplayReport) -> Markup {
    let render_chart = |metric| {
        let rows = label_groups(report.summary).map(|(label, group)| IntervalRow {
            label,
            change: group.policies[report.evaluated_policy_index].get_change(metric),
            is_highlighted: true,
        });
        render_interval_chart(&rows, HALF_CHART_WIDTH_PX)
    };
    html! {
        h2 { "Who gains?" }
        p {
            (report.get_evaluated_policy_name()) ", by thirds of variety-seeking before the test. "
            "Loyalists should get more of what they know. "
            "Seekers should get lists at least as unexpected as the server's, and lose no hits."
        }
        div.columns {
            @for metric in [ListMetric::HitRate, ListMetric::Unexpectedness] {
                figure { figcaption { (get_metric_label(metric)) } (render_chart(metric)) }
            }
        }
    }
}

fn render_trade_off_section(report: &ReplayReport) -> Markup {
    let [all_users, .., high_variety_group] = label_groups(report.summary);
    html! {
        h2 { "What does variety cost?" }
        p {
            "Showing everyone more of the same often raises the hit rate, "
            "so the top left is easy to reach. "
            "The shaded corner has more hits and more variety than server order."
        }
        div.columns {
            @for (label, group) in [all_users, high_variety_group] {
                figure {
                    figcaption { (label) }
                    (render_trade_off_chart(group, report.policies, report.evaluated_policy_index))
                }
            }
        }
        (render_trade_off_legend())
    }
}

fn render_table_section(report: &ReplayReport) -> Markup {
    html! {
        h2 { "All measures" }
        p {
            "The first row gives levels, and the others changes from it. "
            "Bold changes have an interval that excludes zero."
        }
        @for (index, (label, group)) in label_groups(report.summary).into_iter().enumerate() {
            details open[index == 0] {
                summary {
                    (label) ": " (group.user_count) " users, " (group.slate_count) " slates"
                }
                div.scrollable { (render_table(group, report.evaluated_policy_index)) }
            }
        }
    }
}

fn render_method_section(report: &ReplayReport) -> Markup {
    html! {
        h2 { "Method" }
        ul {
            @for sentence in report.setup.describe_method(&report.summary.all_users) {
                li { (sentence) }
            }
            li {
                "Intervals come from resampling users, "
                "since one user's slates are not independent."
            }
        }
        dl {
            @for metric in ListMetric::ALL {
                dt { (get_metric_label(metric)) }
                dd { (render_definition(metric, report.setup.candidate_count)) }
            }
        }
    }
}

fn render_definition(metric: ListMetric, candidate_count: usize) -> Markup {
    html! {
        @match metric {
            ListMetric::HitRate => "The share of slates with a chosen item in the top 10.",
            ListMetric::Ndcg => "The same, with more credit for higher ranks.",
            ListMetric::Auc => {
                "The chance that a chosen item stands above one that was passed over."
            }
            ListMetric::Unexpectedness => {
                "The top 10's mean distance from what the user consumed lately."
            }
            ListMetric::ListDiversity => "The mean distance between two items of the top 10.",
            ListMetric::Coverage => {
                "The share of the slates' " (candidate_count)
                " distinct items that reached anyone's top 10."
            }
            ListMetric::Gini => {
                "How unequally those items share the top ranks: "
                "0 is equal, and 1 is one item alone."
            }
        }
    }
}
