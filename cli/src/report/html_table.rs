//! The tables of the HTML page.

use maud::{Markup, html};
use sidetrail_analysis::evaluation::conclusion::is_significant;
use sidetrail_analysis::evaluation::list_metrics::ListMetric;
use sidetrail_analysis::evaluation::policy::SERVER_ORDER_INDEX;
use sidetrail_analysis::evaluation::summary::{GroupSummary, PolicySummary};

use super::labels::get_metric_label;
use super::numbers::{UNDEFINED, format_absolute, format_change, format_interval};

/// The first of `rows` is the header. `highlighted_index` counts from the row after it.
pub fn render_text_table(rows: &[Vec<String>], highlighted_index: Option<usize>) -> Markup {
    html! {
        table {
            tr { @for cell in &rows[0] { th scope="col" { (cell) } } }
            @for (index, row) in rows[1..].iter().enumerate() {
                tr class=[(Some(index) == highlighted_index).then_some("evaluated")] {
                    th scope="row" { (row[0]) }
                    @for cell in &row[1..] { td { (cell) } }
                }
            }
        }
    }
}

/// Every policy and metric, for one group of users.
pub fn render_table(group: &GroupSummary, evaluated_policy_index: usize) -> Markup {
    html! {
        table {
            tr {
                th scope="col" { "Policy" }
                @for metric in ListMetric::ALL { th scope="col" { (get_metric_label(metric)) } }
            }
            @for (index, policy) in group.policies.iter().enumerate() {
                tr class=[(index == evaluated_policy_index).then_some("evaluated")] {
                    th scope="row" { (policy.policy_name) }
                    @for metric in ListMetric::ALL {
                        (render_cell(policy, metric, index == SERVER_ORDER_INDEX))
                    }
                }
            }
        }
    }
}

/// Shows the change from server order, or else the absolute value.
fn render_cell(policy: &PolicySummary, metric: ListMetric, is_server_order: bool) -> Markup {
    let Some(absolute) = policy.get_absolute(metric) else {
        return html! { td { (UNDEFINED) } };
    };
    let Some(change) = policy.get_change(metric).filter(|_| !is_server_order) else {
        return html! {
            td {
                (format_absolute(absolute.value))
                small { (format_interval(absolute, format_absolute)) }
            }
        };
    };
    // Only accuracy is coloured, because some users prefer less unexpectedness or diversity.
    let is_accuracy = matches!(metric, ListMetric::HitRate | ListMetric::Ndcg | ListMetric::Auc);
    let class = is_significant(change).then_some(match (is_accuracy, change.low > 0.0) {
        (false, _) => "significant",
        (true, true) => "significant better",
        (true, false) => "significant worse",
    });
    html! {
        td class=[class] title=(format!("{:.4}", absolute.value)) {
            (format_change(change.value))
            small { (format_interval(change, format_change)) }
        }
    }
}
