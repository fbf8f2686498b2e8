//! How a log is divided into a training period and a test period.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SplitMethod {
    /// One timestamp divides the events of all users, so no model trains on the future.
    Time,
    /// Each user's history is divided separately.
    #[serde(rename = "person")]
    User,
}

/// A split method and the filters that belong to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct SplitOptions {
    pub method: SplitMethod,
    /// The fraction of the events, or of the logged slates, that precedes the test period.
    pub train_fraction: f64,
    /// Items with fewer consumptions are dropped.
    pub min_item_events: usize,
    /// Users with fewer consumptions of the remaining items are dropped.
    pub min_user_events: usize,
    /// A simulated device receives only this many of its user's most recent steps.
    pub max_device_steps: usize,
}

impl SplitOptions {
    pub fn new(method: SplitMethod, train_fraction: f64) -> Self {
        match method {
            SplitMethod::Time => Self {
                method,
                train_fraction,
                min_item_events: 1,
                min_user_events: 1,
                max_device_steps: usize::MAX,
            },
            SplitMethod::User => Self {
                method,
                train_fraction,
                min_item_events: 5,
                min_user_events: 15,
                max_device_steps: 400,
            },
        }
    }

    /// How many of one user's ascending `times_ms` are in the training period. Only
    /// [`SplitMethod::Time`] uses `split_time_ms`.
    pub fn count_training_entries(
        &self,
        times_ms: impl ExactSizeIterator<Item = i64>,
        split_time_ms: i64,
    ) -> usize {
        match self.method {
            SplitMethod::Time => times_ms.take_while(|&time_ms| time_ms < split_time_ms).count(),
            SplitMethod::User => (times_ms.len() as f64 * self.train_fraction) as usize,
        }
    }
}

/// The `train_fraction` quantile of `times_ms`, or `i64::MAX` if no time would be left for testing.
pub fn find_split_time(mut times_ms: Vec<i64>, train_fraction: f64) -> i64 {
    let index = (times_ms.len() as f64 * train_fraction) as usize;
    if index < times_ms.len() { *times_ms.select_nth_unstable(index).1 } else { i64::MAX }
}
