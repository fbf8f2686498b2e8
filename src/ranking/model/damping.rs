//! A limit on the feedback loop. Users click what is near the top, so what the device promotes
//! enters the history and is promoted again. Unchecked, that narrows a user to one topic.

use super::choice::LIFT_SCALE;
use crate::history::EventLog;
use crate::ranking::features::VarietyHabits;

/// How many of the latest consumptions are averaged.
const WINDOW_LENGTH: usize = 64;
/// The count of consumptions without a lift that the mean starts from.
const PRIOR_COUNT: f64 = 8.0;
/// The pressure at which the damping is a half.
const HALF_PRESSURE: f64 = 0.1;

/// The mean of 1 / (1 + displayed rank) − 1 / (1 + server rank) over the latest consumptions: about
/// the share of them that the device's order caused.
pub(super) fn compute_mean_lift(history: &EventLog) -> f64 {
    let (mut sum, mut count) = (0.0, PRIOR_COUNT);
    let events = history.get_retained_events().iter().rev();
    for event in events.filter(|event| event.item.is_some()).take(WINDOW_LENGTH) {
        let lift = event.click_feedback.as_ref().and_then(|feedback| feedback.get_lift());
        sum += f64::from(lift.unwrap_or(0));
        count += 1.0;
    }
    sum / count / LIFT_SCALE
}

/// From 1 down to 0. A lift is no cause of clicks without position bias, and does little harm
/// while the history stays broad.
pub(super) fn compute_damping(mean_lift: f64, position_bias: f64, habits: &VarietyHabits) -> f64 {
    let pressure = mean_lift.max(0.0) * position_bias.max(0.0) * (1.0 + 9.0 * habits.concentration);
    let square = (pressure / HALF_PRESSURE) * (pressure / HALF_PRESSURE);
    1.0 / (1.0 + square * square)
}
