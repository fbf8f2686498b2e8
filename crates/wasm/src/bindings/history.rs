//! The calls that record events and compute metrics.

use alloc::vec::Vec;

use sidetrail::config::{MetricsRequest, apply_options};
use sidetrail::history::ItemInput;
use sidetrail::metrics::MetricQuery;
use sidetrail::persistence::Consumption;
use sidetrail::{ErrorCode, FieldError, Timestamp};

use super::engine::{Engine, NO_RESULT, ResultAddress, read_argument, write_result};
use super::items::{read_item, read_number, read_page, report_missing_page};
use crate::value_buffer::ValueReader;

/// How a consumption is written to the history. `pkg/engine` repeats these numbers.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum WriteMode {
    /// Adds a new event.
    Insert = 0,
    /// Amends the session's latest consumption of that id, or inserts if there is none.
    Upsert = 1,
    /// Amends the consumption of that id and time.
    Update = 2,
}

/// Reads a time, which defaults to `now`. Returns `None` if it is invalid.
#[inline(never)]
fn read_time(
    input: &mut ValueReader,
    now: Timestamp,
    errors: &mut Vec<FieldError>,
) -> Option<Timestamp> {
    match input.read_value_outlined() {
        value if value.is_nullish() => Some(now),
        value => value.to_kind().to_timestamp().map_err(|error| error.push_to(errors)).ok(),
    }
}

impl Engine {
    /// The item's further fields are its time, source, dwell time and completion. Returns the time
    /// of the consumption, or NaN if it was rejected.
    #[unsafe(export_name = "recordConsumption")]
    pub extern "C" fn record_consumption(
        &mut self,
        word_count: usize,
        mode: WriteMode,
        now: f64,
        utc_offset_minutes: i16,
    ) -> f64 {
        let now = self.resolve_timestamp(now);
        let errors = &mut self.errors.field_errors;
        let mut topics = Vec::new();
        let mut item = read_item(read_argument(&self.input[..word_count]), &mut topics, errors);
        let mut recorded_time = f64::NAN;
        if let Some(item) = &mut item
            && let (Some(time), Some(id)) = (read_time(&mut item.remaining, now, errors), item.id)
        {
            let existing = match mode {
                WriteMode::Upsert => self.history.find_in_session(id.to_hash(), now),
                _ => None,
            };
            let source = read_page(item.remaining.read_value_outlined(), "source", errors);
            let mut read_quality = |field| {
                let (code, advice) = (ErrorCode::InvalidField, FieldError::FIELD_IGNORED);
                read_number(item.remaining.read_value_outlined(), code, field, advice, errors)
            };
            let consumption = Consumption {
                item: ItemInput { id, topics: &topics, embedding: item.embedding },
                time: existing.map_or(time, |event| event.time),
                utc_offset_minutes,
                source,
                dwell_seconds: read_quality("dwellSeconds"),
                completion: read_quality("completion"),
            };
            self.adopted_dwell_seconds =
                existing.and_then(|event| event.quality.get_dwell_seconds()).unwrap_or(0.0);
            match mode == WriteMode::Update || existing.is_some() {
                true => self.history.amend_consumption(consumption, errors),
                false => self.history.record_consumption(consumption, now, errors),
            }
            recorded_time = consumption.time.as_millis() as f64;
        }
        self.errors.flush_field_errors("record", None, item.and_then(|item| item.id));
        recorded_time
    }

    /// The dwell time that the consumption of the last upsert already had.
    #[unsafe(export_name = "getAdoptedDwellSeconds")]
    pub extern "C" fn get_adopted_dwell_seconds(&self) -> f64 {
        self.adopted_dwell_seconds
    }

    /// The argument is a list of the page and the time.
    #[unsafe(export_name = "recordPageView")]
    pub extern "C" fn record_page_view(
        &mut self,
        now: f64,
        utc_offset_minutes: i16,
    ) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        let errors = &mut self.errors.field_errors;
        let mut input = read_argument(&self.input).read_children();
        let page_value = input.read_value_outlined();
        match (read_page(page_value, "page", errors), read_time(&mut input, now, errors)) {
            (Some(page), Some(time)) => {
                self.history.record_page_view(page, (time, utc_offset_minutes), now, errors)
            }
            _ => report_missing_page(page_value, errors),
        }
        self.errors.flush_field_errors("visit", None, None);
        NO_RESULT
    }

    /// The argument is a `MetricsRequest`.
    #[unsafe(export_name = "getMetrics")]
    pub extern "C" fn get_metrics(&mut self, now: f64) -> ResultAddress {
        let mut request = MetricsRequest::default();
        if let Err(error) = apply_options(&mut request, &read_argument(&self.input), "options") {
            return self.write_error_result(error);
        }
        let now = self.resolve_timestamp(now);
        let (user, context) = self.history.get_user_context(now);
        write_result(
            &mut self.output,
            &user.compute_metrics(context, request.window_end.unwrap_or(now)),
        )
    }

    #[unsafe(export_name = "getRewards")]
    pub extern "C" fn get_rewards(&mut self, now: f64) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        let (user, context) = self.history.get_user_context(now);
        write_result(&mut self.output, &user.compute_rewards(context))
    }

    /// For the reports module. The argument is a `MetricQuery`, and the result a `MetricSample` or null.
    #[unsafe(export_name = "sampleMetric")]
    pub extern "C" fn sample_metric(&mut self, now: f64) -> ResultAddress {
        let mut query = MetricQuery::default();
        if let Err(error) = apply_options(&mut query, &read_argument(&self.input), "query") {
            return self.write_error_result(error);
        }
        let now = self.resolve_timestamp(now);
        write_result(&mut self.output, &self.history.sample_metric(&query, now))
    }

    /// The time of the oldest retained event, or NaN if there is none.
    #[unsafe(export_name = "getFirstEventTime")]
    pub extern "C" fn get_first_event_time(&mut self, now: f64) -> f64 {
        let now = self.resolve_timestamp(now);
        let (user, context) = self.history.get_user_context(now);
        user.get_events(context).first().map_or(f64::NAN, |event| event.time.as_millis() as f64)
    }
}
