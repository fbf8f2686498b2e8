//! Adding stored records to a local history.

use alloc::vec::Vec;
use core::mem::take;

use super::clock::ClockState;
use super::codec::{RecordContents, StoredBlockSums};
use super::local_history::{LocalHistory, PendingChanges, create_catalogue};
use crate::base::{FieldError, Hash64, KeyInterner, SparseCounter, Timestamp};
use crate::config::Retention;
use crate::history::{Catalogue, Event};

impl LocalHistory {
    /// Adds a record's contents, or nothing if it cannot be read. With `is_copy`, events that are
    /// already in the history are skipped.
    pub fn load_record(
        &mut self,
        record: &[u8],
        is_copy: bool,
        now: Timestamp,
    ) -> Result<(), FieldError> {
        let mut contents = RecordContents::default();
        contents.read(record, &mut self.catalogue)?;
        let event_count = contents.events.len();
        self.max_record_event_count = self.max_record_event_count.max(event_count);
        if let Some(retention) = &contents.retention {
            // A copy may be old, or from another history.
            self.set_stored_retention(match is_copy {
                true => self.stored_retention.with_fallback(retention),
                false => retention.with_fallback(&self.stored_retention),
            });
        }
        for &time in contents.clock_readings.iter().flatten() {
            self.clock.observe_time(time, &self.settings.retention);
        }
        if is_copy {
            let known_events = self.user.history.get_all_events();
            remove_duplicate_events(&mut contents.events, known_events, &self.catalogue);
        }
        // A duplicate event shows that the original's slates have been counted too.
        if contents.events.len() == event_count {
            for &(day, count) in &contents.slate_counts {
                self.slate_counts.add(day, count);
            }
        }
        self.user.history.extend(take(&mut contents.events));
        for amendment in &contents.amendments {
            self.has_orphaned_amendments |=
                !self.user.history.amend_event(amendment, &self.catalogue);
        }
        for impression in &mut contents.impressions {
            self.user.ranker.impressions.merge_stored(take(impression));
        }
        for order in &contents.stable_orders {
            self.user.ranker.stable_orders.merge_stored(order);
        }
        for sums in &mut contents.block_sums {
            self.adopt_block_sums(sums, now);
        }
        Ok(())
    }

    /// Ignores `sums` unless the history so far is exactly their snapshot.
    fn adopt_block_sums(&mut self, sums: &mut StoredBlockSums, now: Timestamp) {
        let (user, context) = self.get_user_context(now);
        if sums.event_count == user.history.get_all_events().len()
            && sums.options_fingerprint == context.settings.variety.compute_fingerprint()
        {
            user.sync_history(context);
            let index = user.spaces.sync_space(sums.space, &user.history, context.catalogue);
            let aggregator = &mut user.spaces.caches[index].aggregator;
            core::mem::swap(&mut aggregator.block_sums, &mut sums.blocks);
            aggregator.drop_blocks_after(aggregator.cache.count_entries_before(usize::MAX));
        }
    }

    /// Empties the history, so that all records can be loaded again. Impressions and stable
    /// orders stay, since they describe what is on screen.
    pub fn unload_records(&mut self) {
        self.catalogue = create_catalogue();
        self.user.history.clear_and_free();
        self.user.spaces.caches.clear();
        self.slate_counts.0.clear();
        self.has_orphaned_amendments = false;
        self.max_record_event_count = 0;
        self.pending = PendingChanges::default();
        self.end_transfer();
        self.clock = ClockState::default();
        self.set_stored_retention(Retention::UNSET);
    }
}

/// Removes from `events` those that are in `known_events`. Two purchases can share a time and an
/// id, so each known event cancels only one.
pub(super) fn remove_duplicate_events(
    events: &mut Vec<Event>,
    known_events: &[Event],
    catalogue: &Catalogue,
) {
    let (mut identities, mut counts) = (KeyInterner::default(), SparseCounter::default());
    let mut get_identity = |event: &Event| {
        let subject = match event.item {
            Some(item) => u64::from(catalogue.get_item(item).id_index),
            None => u64::from(event.page.unwrap_or_default()) | 1 << 32,
        };
        identities.intern(Hash64::default().mix(event.time.as_millis() as u64).mix(subject)).0
    };
    known_events.iter().for_each(|event| _ = counts.add(get_identity(event), 1));
    events.retain(|event| {
        let identity = get_identity(event);
        let is_duplicate = counts.get(identity) > 0;
        if is_duplicate {
            counts.add(identity, -1);
        }
        !is_duplicate
    });
}
