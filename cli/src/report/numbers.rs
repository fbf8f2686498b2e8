//! Number formats.

use sidetrail_analysis::evaluation::conclusion::is_significant;
use sidetrail_analysis::statistics::bootstrap::IntervalEstimate;

/// The placeholder for an undefined value.
pub const UNDEFINED: &str = "–";

/// The absolute value of a metric, such as `0.204`.
pub fn format_absolute(value: f64) -> String {
    format!("{value:.3}")
}

/// A relative change, such as `+5.1%` for 0.051.
pub fn format_change(change: f64) -> String {
    match format!("{:+.1}%", change * 100.0).as_str() {
        "-0.0%" | "+0.0%" => "0.0%".to_owned(),
        signed => signed.replace('-', "−"),
    }
}

/// As [`format_change`], followed by `*` if the interval excludes zero. Otherwise a space follows,
/// which aligns the digits in a column.
pub fn format_marked_change(change: Option<IntervalEstimate>) -> String {
    match change {
        Some(change) => {
            format_change(change.value) + if is_significant(change) { "*" } else { " " }
        }
        None => format!("{UNDEFINED} "),
    }
}

/// A coefficient of the model, such as `−0.204`.
pub fn format_coefficient(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000").replace('-', "−")
}

/// The confidence interval of `estimate`, with `format_bound` applied to each bound.
pub fn format_interval(estimate: IntervalEstimate, format_bound: fn(f64) -> String) -> String {
    if estimate.low.is_nan() {
        "too few users".to_owned()
    } else {
        format!("{} to {}", format_bound(estimate.low), format_bound(estimate.high))
    }
}
