//! The export format: a history as readable data. It is produced one element at a time, so that a
//! long history needs neither much memory nor a long task.

use alloc::string::String;
use alloc::vec::Vec;

use super::local_history::LocalHistory;
use crate::base::Timestamp;
use crate::declare_options;

declare_options! {
    /// A quantized embedding: `values × step × length`.
    pub struct ExportedEmbedding: Serialize {
        values as "values": Vec<f64> = Vec::new(), -127 => 127;
        step as "step": f64 = 0.0;
        length as "length": f64 = 0.0;
        /// A hash of its `embeddingVersion`, or 0.
        version_hash as "model": u32 = 0;
    }
}

declare_options! {
    pub struct ExportedItem: Serialize {
        id as "id": String = String::new();
        topics as "topics": Vec<String> = Vec::new();
        embedding as "embedding": Option<ExportedEmbedding> = None;
    }
}

declare_options! {
    /// A consumption if it has an `item`, and otherwise a page view.
    pub struct ExportedEvent: Serialize {
        time as "time": Timestamp = Timestamp::default();
        /// Minutes by which the local clock was ahead of UTC.
        utc_offset_minutes as "utcOffset": f64 = 0.0, -1440 => 1440;
        /// For readability only: `import` uses `item`.
        id as "id": Option<String> = None;
        /// An index into `items`.
        item as "item": Option<u32> = None;
        /// The page that was viewed, or the consumption's source.
        page as "page": Option<String> = None;
        dwell_seconds as "dwellSeconds": Option<f64> = None, 0 => 400000000;
        completion as "completion": Option<f64> = None, 0 => 1;
        /// What the ranking learnt from it, if it was a click on a ranked slate.
        click_feedback as "choice": Option<Vec<f64>> = None, -32768 => 32767;
    }
}

declare_options! {
    /// A user's whole history.
    pub struct Export {
        /// The version of this format.
        version as "sidetrail": u32 = 0, 1 => 1;
        events as "events": Vec<ExportedEvent> = Vec::new();
        items as "items": Vec<ExportedItem> = Vec::new();
    }
}

impl LocalHistory {
    /// Fixes the events to export.
    pub fn start_export(&mut self, now: Timestamp) {
        self.start_transfer();
        let (user, context) = self.get_user_context(now);
        self.transfer.events = user.get_events(context).to_vec();
    }

    /// Events must be exported in order. Returns `None` past the last one.
    pub fn export_event(&mut self, index: usize) -> Option<ExportedEvent> {
        let (transfer, catalogue) = (&mut self.transfer, &self.catalogue);
        let event = *transfer.events.get(index)?;
        let item = event.item.map(|item| {
            let item_index = transfer.item_indices.intern_index(item);
            if item_index == transfer.items.len() {
                transfer.items.push(item);
            }
            item_index as u32
        });
        Some(ExportedEvent {
            time: event.time,
            utc_offset_minutes: event.utc_offset_minutes.into(),
            id: event.item.map(|item| catalogue.get_id(item).into()),
            item,
            page: event.page.map(|page| catalogue.pages.get_text(page).into()),
            dwell_seconds: event.quality.get_dwell_seconds(),
            completion: event.quality.get_completion(),
            click_feedback: event
                .click_feedback
                .map(|feedback| convert_to_floats(feedback.get_values())),
        })
    }

    /// One of the items that the exported events use. Returns `None` past the last one.
    pub fn export_item(&self, index: usize) -> Option<ExportedItem> {
        let (item, catalogue) = (*self.transfer.items.get(index)?, &self.catalogue);
        let mut topics = Vec::new();
        for &topic in catalogue.get_topics(item) {
            topics.push(catalogue.topics.get_text(topic).into());
        }
        let embedding = catalogue.get_vector(item).map(|(values, scale)| ExportedEmbedding {
            values: convert_to_floats(values),
            step: scale.step.into(),
            length: scale.length.into(),
            version_hash: catalogue.get_item(item).model.version,
        });
        Some(ExportedItem { id: catalogue.get_id(item).into(), topics, embedding })
    }
}

fn convert_to_floats(values: &[i16]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}
