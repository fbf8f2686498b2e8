//! Timestamps. The engine has no clock: the caller passes the current time.

use super::error::{ErrorCode, FieldError};
use super::text::{describe_mismatch, format_number};

pub const MINUTE_MS: f64 = 60_000.0;
pub const HOUR_MS: f64 = 60.0 * MINUTE_MS;
pub const DAY_MS: f64 = 24.0 * HOUR_MS;

/// The earliest valid time.
pub const YEAR_1980_MS: f64 = 315_532_800_000.0;
/// The exclusive upper bound of a valid time.
pub const YEAR_2200_MS: f64 = 7_258_118_400_000.0;

/// Whole milliseconds since the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "number | Date"))]
pub struct Timestamp(i64);

impl Timestamp {
    pub const EARLIEST: Self = Self(YEAR_1980_MS as i64);

    /// Rejects values outside the years 1980 to 2199, which are more likely in another unit.
    #[inline]
    pub fn from_millis(millis: f64) -> Result<Self, FieldError> {
        Self::from_millis_checked(millis).ok_or_else(|| create_range_error(millis))
    }

    /// The same, for a caller that needs no error message.
    #[inline]
    pub fn from_millis_checked(millis: f64) -> Option<Self> {
        (YEAR_1980_MS..YEAR_2200_MS).contains(&millis).then_some(Self(millis as i64))
    }

    pub fn as_millis(self) -> i64 {
        self.0
    }

    pub(crate) fn to_epoch_minute(self) -> i64 {
        self.0 / MINUTE_MS as i64
    }

    /// Whole UTC days since the epoch.
    pub fn to_utc_day(self) -> u32 {
        (self.0 / DAY_MS as i64).max(0) as u32
    }

    /// Negative if `earlier` is in fact later.
    pub fn millis_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64
    }

    #[inline(never)]
    pub fn add_millis(self, millis: f64) -> Self {
        Self(self.0.saturating_add(millis as i64))
    }
}

#[cold]
#[inline(never)]
fn create_range_error(millis: f64) -> FieldError {
    create_time_error(millis, &format_number(millis))
}

/// `millis` is NaN if `received` is not a number.
#[cold]
#[inline(never)]
pub(crate) fn create_time_error(millis: f64, received: &str) -> FieldError {
    let advice = if millis.is_nan() {
        "pass epoch milliseconds or a valid Date"
    } else if millis < YEAR_1980_MS {
        "was it given in seconds, not milliseconds?"
    } else {
        "was it given in a unit smaller than milliseconds?"
    };
    let reason = describe_mismatch("in the years 1980 to 2199", received);
    FieldError::new(ErrorCode::InvalidTime, "time", reason, advice)
}
