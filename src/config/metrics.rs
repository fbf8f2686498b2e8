//! Options of the metrics. Wang et al. do not publish their thresholds, so the defaults are ours.

use crate::base::Timestamp;
use crate::base::time::{DAY_MS, MINUTE_MS};
use crate::declare_options;

declare_options! {
    /// The windows and thresholds of `metrics` and `rewards`.
    #[derive(Copy)]
    pub struct MetricOptions {
        /// The length of a window. Default 14.
        window_days as "windowDays": f64 = 14.0, 0.01 => 3650;
        /// A longer gap between two events starts a new session. Default 30.
        session_gap_minutes as "visitGapMinutes": f64 = 30.0, 0 => 10080;
        /// A consumption with a greater completion is high quality. Default 0.5.
        high_completion as "highCompletion": f64 = 0.5, 0 => 1;
        /// A consumption with a longer dwell time is high quality. Default 30.
        high_dwell_seconds as "highDwellSeconds": f64 = 30.0, 0 => 86400;
        /// A topic consumed more often than this in a window is persistent (the paper's Z).
        /// Default 2.
        persistent_count as "persistentCount": u32 = 2, 0 => 1000000;
        /// With fewer active days in both windows, `frequency` is low. Default 4.
        low_active_days as "lowActiveDays": u32 = 4, 0 => 3650;
        /// With more active days in both windows, `frequency` is high. Default 9.
        high_active_days as "highActiveDays": u32 = 9, 0 => 3650;
        /// Multiplies the entropy gain in the entropy reward (the paper's m). Default 5.
        entropy_reward_scale as "entropyRewardScale": f64 = 5.0, 0 => 100;
        /// Added to the revisit reward when the user returns in time (the paper's c). Default 10.
        revisit_reward_boost as "revisitRewardBoost": f64 = 10.0, 0 => 1000;
        /// How soon a return must come to earn that boost (the paper's T₀). Default 24.
        revisit_reward_hours as "revisitRewardHours": f64 = 24.0, 0 => 8760;
    }
}

impl MetricOptions {
    pub fn get_window_ms(&self) -> f64 {
        self.window_days * DAY_MS
    }

    pub fn get_session_gap_ms(&self) -> f64 {
        self.session_gap_minutes * MINUTE_MS
    }
}

declare_options! {
    pub struct MetricsRequest {
        /// The end of the window. Default now.
        window_end as "at": Option<Timestamp> = None;
    }
}
