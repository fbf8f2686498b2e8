//! One user's state together with its own catalogue and settings.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::clock::ClockState;
use crate::base::{Error, KeyInterner, Timestamp};
use crate::config::{InputValue, RankingOptions, Retention, Settings};
use crate::history::{Catalogue, Event, SlateCounts};
use crate::metrics::{MetricQuery, MetricSample};
use crate::ranking::Slate;
use crate::user_state::{Context, UserState};
use crate::variety::BLOCK_LENGTH;

/// What has changed since the last record was serialized.
#[derive(Default)]
pub(super) struct PendingChanges {
    pub events: Vec<Event>,
    pub amendments: Vec<Event>,
    pub slate_counts: SlateCounts,
}

/// An export or import in progress. It refers to the catalogue, so unloading cancels it.
#[derive(Default)]
pub(super) struct Transfer {
    pub is_active: bool,
    pub events: Vec<Event>,
    /// The catalogue index of each of the export's items.
    pub items: Vec<u32>,
    /// The inverse of `items`, while exporting.
    pub item_indices: KeyInterner,
}

pub struct LocalHistory {
    /// Its `retention` is the explicit one, else the stored one, else the default.
    pub settings: Settings,
    /// Whether the host stores records. If not, no pending changes are collected.
    pub has_store: bool,
    pub(super) slate_counts: SlateCounts,
    pub(super) catalogue: Box<Catalogue>,
    pub(super) user: UserState,
    pub(super) pending: PendingChanges,
    /// Whether a loaded record amends an erased event, and so still contains its item.
    pub(super) has_orphaned_amendments: bool,
    /// The most events in one record that was loaded or serialized.
    pub(super) max_record_event_count: usize,
    pub(super) transfer: Transfer,
    pub(super) explicit_retention: Retention,
    pub(super) stored_retention: Retention,
    pub(super) clock: ClockState,
    /// The last UTC day on which a record was written only for the clock or the retention.
    pub(super) forced_day: u32,
}

/// Boxed and not inlined, so that the code that initializes its many tables is compiled once.
#[inline(never)]
pub(super) fn create_catalogue() -> Box<Catalogue> {
    Box::default()
}

impl Default for LocalHistory {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            has_store: false,
            slate_counts: SlateCounts::default(),
            catalogue: create_catalogue(),
            user: UserState::default(),
            pending: PendingChanges::default(),
            has_orphaned_amendments: false,
            max_record_event_count: 0,
            transfer: Transfer::default(),
            explicit_retention: Retention::UNSET,
            stored_retention: Retention::UNSET,
            clock: ClockState::default(),
            forced_day: 0,
        }
    }
}

impl LocalHistory {
    /// Overwrites the settings that `input` gives, or none if it is invalid.
    pub fn configure(&mut self, input: &dyn InputValue) -> Result<(), Error> {
        let previous_retention = self.explicit_retention;
        self.settings.retention = previous_retention;
        let result = self.settings.merge(input).map(|settings| self.settings = settings);
        self.explicit_retention = self.settings.retention;
        if self.explicit_retention != previous_retention {
            self.forced_day = 0;
        }
        self.set_stored_retention(self.stored_retention);
        result
    }

    #[inline(never)]
    pub(super) fn set_stored_retention(&mut self, retention: Retention) {
        self.stored_retention = retention;
        self.settings.retention =
            self.explicit_retention.with_fallback(&retention).with_fallback(&Retention::default());
    }

    /// Expires only the events that are safe to erase, and returns the clock as of `now`.
    #[inline(never)]
    pub(super) fn sync_to_trusted_time(&mut self, now: Timestamp) -> ClockState {
        let mut clock = self.clock;
        clock.observe_time(now, &self.settings.retention);
        let (user, context) = self.get_user_context(clock.trusted);
        user.sync_history(context);
        clock
    }

    /// Starts an import: each item, then each event, then `commit_import`.
    pub fn start_transfer(&mut self) {
        self.end_transfer();
        self.transfer.is_active = true;
    }

    /// Whether the export or import that was last started can continue.
    pub fn is_transfer_active(&self) -> bool {
        self.transfer.is_active
    }

    /// Frees what an export or import holds.
    #[inline(never)]
    pub fn end_transfer(&mut self) {
        self.transfer = Transfer::default();
    }

    pub fn get_catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    pub fn get_user_context(&mut self, now: Timestamp) -> (&mut UserState, Context<'_>) {
        (&mut self.user, Context { catalogue: &self.catalogue, settings: &self.settings, now })
    }

    pub fn sample_metric(&mut self, query: &MetricQuery, now: Timestamp) -> Option<MetricSample> {
        let context = Context { catalogue: &self.catalogue, settings: &self.settings, now };
        self.user.sample_metric(context, query, &|days| self.slate_counts.sum_days(days))
    }

    /// Ranks a slate that is about to be displayed, and counts it.
    // Not inlined, because the bindings are optimized for size alone.
    #[inline(never)]
    pub fn rank_slate(
        &mut self,
        slate: &Slate,
        options: &RankingOptions,
        now: Timestamp,
    ) -> &[u32] {
        let context = Context { catalogue: &self.catalogue, settings: &self.settings, now };
        let ranking = self.user.rank_slate(context, slate, options);
        if ranking.is_new {
            self.slate_counts.add(now.to_utc_day(), 1);
            if self.has_store {
                self.pending.slate_counts.add(now.to_utc_day(), 1);
            }
        }
        ranking.order
    }

    /// Computes the product varieties of the first `consumption_count` consumptions, so that a
    /// host can spread that work over several tasks. Returns whether that was all of them. With 0,
    /// it only returns whether the history is too short to need this.
    pub fn warm_variety_cache(&mut self, consumption_count: usize, now: Timestamp) -> bool {
        if consumption_count == 0 {
            return self.user.history.get_all_events().len() <= BLOCK_LENGTH;
        }
        let (user, context) = self.get_user_context(now);
        user.sync_history(context);
        let retained = user.history.get_consumption_range();
        let (cache, mut distance_context) =
            user.spaces.select_primary_space(retained.end, &user.history, context.catalogue);
        cache.aggregator.compute_before(
            retained.start.saturating_add(consumption_count),
            &mut distance_context,
        );
        consumption_count >= retained.len()
    }
}
