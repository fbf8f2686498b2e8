//! The result of `metrics()`: a window, the one before it, and the change.

use serde::Serialize;

use super::by_page::subtract_values;
use super::window::WindowMetrics;
use crate::config::MetricOptions;

/// How often a user is active: Wang et al., section 4.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Frequency {
    #[serde(rename = "low")]
    Low,
    #[serde(rename = "medium")]
    Medium,
    #[serde(rename = "high")]
    High,
}

impl Frequency {
    /// `active_days` are those of two consecutive windows.
    pub fn from_active_days(active_days: [f64; 2], options: &MetricOptions) -> Self {
        if active_days.iter().all(|&days| days < options.low_active_days.into()) {
            Self::Low
        } else if active_days.iter().all(|&days| days > options.high_active_days.into()) {
            Self::High
        } else {
            Self::Medium
        }
    }
}

/// A window's metrics, and the frequency over it and the window before.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MetricsWindow"))]
pub struct WindowSummary {
    #[serde(flatten)]
    pub metrics: WindowMetrics,
    #[serde(rename = "frequency")]
    pub frequency: Option<Frequency>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Metrics {
    #[serde(flatten)]
    pub current: WindowSummary,
    /// The window before.
    #[serde(rename = "previous")]
    pub previous: WindowSummary,
    /// This window's metrics minus the previous one's.
    #[serde(rename = "change")]
    pub change: WindowMetrics,
    /// Days since the oldest retained event. Some browsers erase storage after a week's absence,
    /// so a short history does not prove that a user is new.
    #[serde(rename = "historyDays")]
    pub history_days: Option<f64>,
}

/// Subtracts `previous` from `current`, and gives both the same pages.
pub fn compute_change(current: &mut WindowMetrics, previous: &mut WindowMetrics) -> WindowMetrics {
    let mut change = WindowMetrics::default();
    let operands = current.list_scalars_mut().into_iter().zip(previous.list_scalars_mut());
    for (difference, (current, previous)) in change.list_scalars_mut().into_iter().zip(operands) {
        *difference = subtract_values(*current, *previous);
    }
    change
        .revisit_hours
        .align_and_subtract(&mut current.revisit_hours, &mut previous.revisit_hours);
    change.return_hours.align_and_subtract(&mut current.return_hours, &mut previous.return_hours);
    change
}
