//! Adding consumptions and page views to a local history.

use alloc::vec::Vec;

use super::local_history::LocalHistory;
use crate::base::text::fill_template;
use crate::base::time::DAY_MS;
use crate::base::{ErrorCode, FieldError, Hash64, Label, Timestamp};
use crate::history::{EmbeddingModelId, Event, ItemInput, Quality, QualityThresholds};

/// A consumption as the caller describes it.
#[derive(Clone, Copy)]
pub struct Consumption<'a> {
    pub item: ItemInput<'a>,
    pub time: Timestamp,
    pub utc_offset_minutes: i16,
    pub source: Option<Label<'a>>,
    pub dwell_seconds: Option<f64>,
    pub completion: Option<f64>,
}

impl LocalHistory {
    /// An invalid field is ignored and pushed to `errors`; the event is still recorded.
    pub fn record_consumption(
        &mut self,
        consumption: Consumption,
        now: Timestamp,
        errors: &mut Vec<FieldError>,
    ) {
        let event = self.create_event(consumption, errors);
        self.add_event(event, now, errors);
    }

    pub fn record_page_view(
        &mut self,
        page: Label,
        (time, utc_offset_minutes): (Timestamp, i16),
        now: Timestamp,
        errors: &mut Vec<FieldError>,
    ) {
        let page = self.catalogue.pages.intern(page);
        self.add_event(
            Event { utc_offset_minutes, ..Event::new_page_view(time, page) },
            now,
            errors,
        );
    }

    /// Merges later details into the consumption of the same id and time, unless it was erased.
    pub fn amend_consumption(&mut self, consumption: Consumption, errors: &mut Vec<FieldError>) {
        let amendment = self.create_event(consumption, errors);
        if self.user.history.amend_event(&amendment, &self.catalogue) && self.has_store {
            self.pending.amendments.push(amendment);
        }
    }

    /// The latest consumption of an id in the session in progress.
    pub fn find_in_session(&mut self, id_hash: Hash64, now: Timestamp) -> Option<Event> {
        let id_index = self.catalogue.ids.find_index(id_hash)?;
        let (user, context) = self.get_user_context(now);
        user.sync_history(context);
        let session = user.history.iter_session(now, context.settings.metrics.get_session_gap_ms());
        session.copied().find(|event| {
            event.item.is_some_and(|item| context.catalogue.get_item(item).id_index == id_index)
        })
    }

    fn create_event(&mut self, consumption: Consumption, errors: &mut Vec<FieldError>) -> Event {
        let Consumption { item, time, utc_offset_minutes, source, dwell_seconds, completion } =
            consumption;
        let version = self.settings.embedding_version;
        let model = EmbeddingModelId::new(item.embedding.len(), version);
        let conflicting_model = self.catalogue.find_conflicting_model(model);
        let item = self.catalogue.add_item(item, version, errors);
        if let Some(expected) = conflicting_model
            && self.catalogue.get_item(item).vector_row.is_some()
        {
            model.create_mismatch_error(expected).push_to(errors);
        }
        let thresholds = QualityThresholds::from_options(&self.settings.metrics);
        Event {
            utc_offset_minutes,
            page: source.map(|page| self.catalogue.pages.intern(page)),
            quality: Quality::new(dwell_seconds, completion, thresholds, errors),
            ..Event::new_consumption(time, item)
        }
    }

    fn add_event(&mut self, event: Event, now: Timestamp, errors: &mut Vec<FieldError>) {
        let retention_days = self.settings.retention.days;
        if now.millis_since(event.time) >= retention_days * DAY_MS {
            let reason = fill_template(
                "must be within retention.days ({}) of now, got {}",
                &[retention_days, event.time.as_millis() as f64],
            );
            FieldError::new(ErrorCode::InvalidTime, "time", reason, "the event has expired")
                .push_to(errors);
        }
        let event = self.user.record_event(event, &self.catalogue);
        match self.has_store {
            true => self.pending.events.push(event),
            false => {
                self.clock.observe_time(now, &self.settings.retention);
                self.compact_if_oversized(now);
            }
        }
    }
}
