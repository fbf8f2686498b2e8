//! Validating the elements of an export, and adding its events to a local history.

use alloc::vec::Vec;

use sidetrail_kernels::Scale;

use super::export::{ExportedEmbedding, ExportedEvent, ExportedItem};
use super::loading::remove_duplicate_events;
use super::local_history::LocalHistory;
use crate::base::text::fill_template;
use crate::base::{Error, ErrorCode, Label, Timestamp};
use crate::config::invalid_option_error;
use crate::history::{
    ClickFeedback, EmbeddingModelId, Event, Quality, QualityThresholds, collect_topic_indices,
};

impl LocalHistory {
    /// Adds the staged events that the history lacks, and returns how many of them are retained.
    pub fn commit_import(&mut self, now: Timestamp) -> usize {
        let mut events = core::mem::take(&mut self.transfer.events);
        remove_duplicate_events(&mut events, self.user.history.get_all_events(), &self.catalogue);
        if self.has_store {
            self.pending.events.extend_from_slice(&events);
        }
        self.user.history.extend(events.clone());
        let added_count = events.len();
        let (user, context) = self.get_user_context(now);
        remove_duplicate_events(&mut events, user.get_events(context), context.catalogue);
        added_count - events.len()
    }

    /// An error's message starts after the item's own path.
    pub fn import_item(&mut self, item: &ExportedItem) -> Result<(), Error> {
        let catalogue = &mut self.catalogue;
        let labels: Vec<_> = item.topics.iter().map(|topic| Label::Text(topic)).collect();
        let (mut topics, mut errors) = (Vec::new(), Vec::new());
        collect_topic_indices(&labels, &mut topics, &mut errors, &mut |topic| {
            catalogue.topics.intern(topic)
        });
        if let Some(error) = errors.first() {
            return Err(Error::new(ErrorCode::InvalidOption, &[".topics ", &error.reason]));
        }
        if item.id.is_empty() {
            return Err(invalid_option_error(".id", "non-empty", "\"\""));
        }
        let mut model = None;
        if let Some(ExportedEmbedding { values, step, length, version_hash }) = &item.embedding {
            let bytes: Vec<u8> = values.iter().map(|&value| value as i8 as u8).collect();
            let scale = Scale { step: *step as f32, length: *length as f32 };
            if catalogue.push_quantized(&bytes, scale).is_none() {
                let numbers = [bytes.len() as f64, *step, *length];
                let received = fill_template("{} values, step {} and length {}", &numbers);
                return Err(invalid_option_error(".embedding", "as export() writes", &received));
            }
            model =
                Some(EmbeddingModelId { dimensions: bytes.len() as u32, version: *version_hash });
        }
        let id_index = catalogue.ids.intern(Label::Text(&item.id));
        self.transfer.items.push(catalogue.add_interned_item(id_index, &topics, model));
        Ok(())
    }

    /// Stages an event. An error's message starts after the event's own path.
    pub fn import_event(&mut self, event: &ExportedEvent) -> Result<(), Error> {
        let items = &self.transfer.items;
        if event.time == Timestamp::default() || (event.item.is_none() && event.page.is_none()) {
            return Err(Error::new(
                ErrorCode::InvalidOption,
                &[" must have a time, and an item or a page"],
            ));
        }
        if let Some(index) = event.item.filter(|&index| index as usize >= items.len()) {
            let numbers = [index.into(), items.len() as f64];
            let message = fill_template(".item is {}, but history.items has {} entries", &numbers);
            return Err(Error::new(ErrorCode::InvalidOption, &[&message]));
        }
        let thresholds = QualityThresholds::from_options(&self.settings.metrics);
        self.transfer.events.push(Event {
            time: event.time,
            utc_offset_minutes: event.utc_offset_minutes as i16,
            item: event.item.map(|index| items[index as usize]),
            page: event.page.as_ref().map(|page| self.catalogue.pages.intern(Label::Text(page))),
            quality: Quality::new(
                event.dwell_seconds,
                event.completion,
                thresholds,
                &mut Vec::new(),
            ),
            click_feedback: event.click_feedback.as_ref().map(|values| {
                let mut feedback = ClickFeedback::default();
                for (index, &value) in values.iter().take(ClickFeedback::MAX_LENGTH).enumerate() {
                    feedback.set_value(index, value);
                }
                feedback
            }),
            tie_rank: 0,
        });
        Ok(())
    }
}
