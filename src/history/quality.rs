//! How thoroughly an item was consumed: dwell time and completion.

use alloc::vec::Vec;

use crate::base::text::fill_template;
use crate::base::{ErrorCode, FieldError};
use crate::config::MetricOptions;

/// Stored steps per second.
const DWELL_SCALE: f64 = 10.0;
/// Stored steps for a completion of 1.
const COMPLETION_SCALE: f64 = 200.0;
/// About 13 years, which still fits a `u32` of steps.
const MAX_DWELL_SECONDS: f64 = 4e8;
/// A player's position can slightly exceed its duration. Such a value is stored as 1.
const MAX_COMPLETION: f64 = 1.1;

/// The values above which a consumption is high quality.
#[derive(Clone, Copy)]
pub struct QualityThresholds {
    dwell_seconds: f64,
    completion: f64,
    /// The same two, quantized.
    dwell_steps: u32,
    completion_steps: u32,
}

impl QualityThresholds {
    pub fn from_options(options: &MetricOptions) -> Self {
        let (dwell_seconds, completion) = (options.high_dwell_seconds, options.high_completion);
        Self {
            dwell_seconds,
            completion,
            dwell_steps: quantize(dwell_seconds, DWELL_SCALE, dwell_seconds),
            completion_steps: quantize(completion, COMPLETION_SCALE, completion),
        }
    }
}

/// Dwell in tenths of a second and completion in 200ths, as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quality {
    pub(crate) dwell_steps: Option<u32>,
    pub(crate) completion_steps: Option<u8>,
}

impl Quality {
    pub(crate) const MAX_COMPLETION_STEPS: u8 = COMPLETION_SCALE as u8;

    /// An invalid value is ignored and pushed to `errors`.
    pub fn new(
        dwell_seconds: Option<f64>,
        completion: Option<f64>,
        thresholds: QualityThresholds,
        errors: &mut Vec<FieldError>,
    ) -> Self {
        let mut keep_if_valid = |value: Option<f64>, result: Result<(), FieldError>| {
            result.map_err(|error| error.push_to(errors)).ok().and(value)
        };
        let dwell_seconds = keep_if_valid(dwell_seconds, Self::validate(dwell_seconds, None));
        let completion = keep_if_valid(completion, Self::validate(None, completion));
        Self {
            dwell_steps: dwell_seconds
                .map(|value| quantize(value, DWELL_SCALE, thresholds.dwell_seconds)),
            completion_steps: completion.map(|value| {
                quantize(value.min(1.0), COMPLETION_SCALE, thresholds.completion) as u8
            }),
        }
    }

    #[inline(always)]
    pub fn validate(dwell_seconds: Option<f64>, completion: Option<f64>) -> Result<(), FieldError> {
        let find_invalid = |value: Option<f64>, max| value.filter(|v| !(0.0..=max).contains(v));
        if let Some(value) = find_invalid(dwell_seconds, MAX_DWELL_SECONDS) {
            return Err(create_range_error("dwellSeconds", MAX_DWELL_SECONDS, value));
        }
        match find_invalid(completion, MAX_COMPLETION) {
            Some(value) => Err(create_range_error("completion", 1.0, value)),
            None => Ok(()),
        }
    }

    pub fn get_dwell_seconds(self) -> Option<f64> {
        self.dwell_steps.map(|steps| f64::from(steps) / DWELL_SCALE)
    }

    pub fn get_completion(self) -> Option<f64> {
        self.completion_steps.map(|steps| f64::from(steps) / COMPLETION_SCALE)
    }

    /// Wang et al., section 3.3. `None` when neither value is known.
    #[inline(always)]
    pub fn is_high(self, thresholds: QualityThresholds) -> Option<bool> {
        let is_high = self.dwell_steps.is_some_and(|steps| steps > thresholds.dwell_steps)
            || self
                .completion_steps
                .is_some_and(|steps| u32::from(steps) > thresholds.completion_steps);
        (self != Self::default()).then_some(is_high)
    }
}

#[cold]
#[inline(never)]
fn create_range_error(field: &'static str, max: f64, value: f64) -> FieldError {
    let reason = fill_template("must be in [0, {}], got {}", &[max, value]);
    FieldError::new(ErrorCode::InvalidField, field, reason, FieldError::FIELD_IGNORED)
}

/// Converts `value` to steps without changing which side of `threshold` it is on: rounds up,
/// unless that would cross the threshold.
#[inline(never)]
fn quantize(value: f64, steps_per_unit: f64, threshold: f64) -> u32 {
    let nearest = (value * steps_per_unit + 0.5) as u32;
    let ceiling = nearest + u32::from(f64::from(nearest) / steps_per_unit < value);
    ceiling - u32::from(f64::from(ceiling) / steps_per_unit > threshold && value <= threshold)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantizing_keeps_a_value_on_its_side_of_the_threshold() {
        assert_eq!(quantize(30.0, DWELL_SCALE, 30.0), 300);
        assert_eq!(quantize(30.01, DWELL_SCALE, 30.0), 301);
        assert_eq!(quantize(30.01, DWELL_SCALE, 30.05), 300);
    }

    #[test]
    fn an_invalid_value_is_named_with_its_range() {
        let error = Quality::validate(Some(1.7e12), None).unwrap_err();
        let expected = "dwellSeconds must be in [0, 400000000], got 1700000000000; field ignored";
        assert_eq!(error.to_string(), expected);
    }
}
