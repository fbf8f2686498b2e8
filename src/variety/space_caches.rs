//! What is derived from a history in each feature space, cached until the history or options change.

use alloc::vec::Vec;

use sidetrail_kernels::BatchDistanceKernel;

use super::cache::DistanceContext;
use super::distance::should_prefer_embeddings;
use super::recent_profile::RecentHistoryProfile;
use super::seeking::VarietySeekingAggregator;
use crate::base::time::DAY_MS;
use crate::base::{Timestamp, create_filled};
use crate::config::VarietyOptions;
use crate::history::{Catalogue, EventLog, FeatureSpace};

/// The embedding model in use is the most frequent among this many of the latest consumptions, so
/// that a few vectors of another model change nothing.
const MODEL_VOTE_LENGTH: usize = 16;
/// Timestamps from a server may be ahead of the device's clock by this much and still count.
const MAX_CLOCK_SKEW_MS: f64 = DAY_MS;

/// Both fields are 0 if variety-seeking is undefined.
#[derive(Clone, Copy, Default)]
pub(crate) struct VarietySeeking {
    pub value: f64,
    /// How many product varieties it summarises.
    pub sample_count: f64,
}

/// What a [`RecentHistoryProfile`] was built for.
#[derive(Clone, Copy, PartialEq)]
struct ProfileKey {
    history_revision: u64,
    consumption_end: usize,
    /// The default when the weights do not depend on the current time.
    time: Timestamp,
}

pub(crate) struct SpaceCache {
    pub aggregator: VarietySeekingAggregator,
    pub profile: RecentHistoryProfile,
    profile_key: Option<ProfileKey>,
    /// As of `profile_key`, computed on first use.
    variety_seeking: Option<VarietySeeking>,
}

#[derive(Default)]
pub(crate) struct SpaceCaches {
    pub options: VarietyOptions,
    pub caches: Vec<SpaceCache>,
    pub kernel: BatchDistanceKernel,
    profile_revision: u64,
    profile_slots: Vec<u32>,
}

impl SpaceCaches {
    pub fn clear(&mut self) {
        self.caches.iter_mut().for_each(|cache| cache.aggregator.truncate(0));
    }

    /// Drops what was computed with other options, or from the consumptions past `unchanged_count`.
    pub fn invalidate(&mut self, options: &VarietyOptions, unchanged_count: usize) {
        if self.options != *options {
            self.options = *options;
            self.caches.clear();
        }
        self.caches.iter_mut().for_each(|cache| cache.aggregator.truncate(unchanged_count));
    }

    /// Brings the cache of `space` up to date, and returns its index.
    pub fn sync_space(
        &mut self,
        space: FeatureSpace,
        history: &EventLog,
        catalogue: &Catalogue,
    ) -> usize {
        let existing = self.caches.iter().position(|cache| cache.aggregator.cache.space == space);
        let index = existing.unwrap_or_else(|| {
            self.caches.push(SpaceCache {
                aggregator: VarietySeekingAggregator::new(space),
                profile: RecentHistoryProfile::default(),
                profile_key: None,
                variety_seeking: None,
            });
            self.caches.len() - 1
        });
        let (cache, mut context) = self.borrow_cache(index, catalogue);
        cache.aggregator.cache.sync_with_history(history, &mut context);
        index
    }

    pub fn borrow_cache<'a>(
        &'a mut self,
        index: usize,
        catalogue: &'a Catalogue,
    ) -> (&'a mut SpaceCache, DistanceContext<'a>) {
        let context =
            DistanceContext { catalogue, options: &self.options, kernel: &mut self.kernel };
        (&mut self.caches[index], context)
    }

    /// The cache that variety-seeking is reported from, for the consumptions before
    /// `consumption_end`: that of the embedding model then in use, or of the fallback space.
    pub fn select_primary_space<'a>(
        &'a mut self,
        consumption_end: usize,
        history: &EventLog,
        catalogue: &'a Catalogue,
    ) -> (&'a mut SpaceCache, DistanceContext<'a>) {
        let fallback = self.sync_space(self.options.get_fallback_space(), history, catalogue);
        let models = if self.options.uses_embeddings() { &catalogue.models[..] } else { &[] };
        let (mut best_index, mut best_score, mut best_sample_count) = (fallback, (0, 0), 0);
        for &model in models {
            let index = self.sync_space(FeatureSpace::Embedding(model), history, catalogue);
            let aggregator = &self.caches[index].aggregator;
            let count = aggregator.count_retained_before(consumption_end);
            if count > 1 {
                let vote_end = consumption_end.min(history.get_consumption_range().end);
                let votes = count
                    - aggregator.count_retained_before(vote_end.saturating_sub(MODEL_VOTE_LENGTH));
                // The more recently used model wins a tie.
                let last_use = aggregator.cache.consumption_indices
                    [aggregator.cache.first_retained + count - 1];
                if (votes, last_use) >= best_score {
                    (best_index, best_score, best_sample_count) =
                        (index, (votes, last_use), count - 1);
                }
            }
        }
        let fallback_sample_count = self.caches[fallback]
            .aggregator
            .count_retained_before(consumption_end)
            .saturating_sub(1);
        let uses_embeddings =
            should_prefer_embeddings(best_sample_count as f64, fallback_sample_count as f64);
        self.borrow_cache(if uses_embeddings { best_index } else { fallback }, catalogue)
    }

    /// As [`Self::sync_space`], and also updates the cache's `profile` for a slate ranked at `now`.
    pub fn sync_profile(
        &mut self,
        space: FeatureSpace,
        history: &EventLog,
        catalogue: &Catalogue,
        now: Timestamp,
    ) -> usize {
        let index = self.sync_space(space, history, catalogue);
        let key = ProfileKey {
            history_revision: history.revision,
            consumption_end: history.find_consumption_end(now.add_millis(MAX_CLOCK_SKEW_MS)),
            time: if self.options.has_memoryless_decay() { Timestamp::default() } else { now },
        };
        let SpaceCache { aggregator, profile, profile_key, variety_seeking } =
            &mut self.caches[index];
        if *profile_key != Some(key) {
            profile.rebuild(
                &aggregator.cache,
                key.consumption_end,
                now,
                &self.options,
                &mut self.profile_slots,
            );
            profile.update_resolutions(space, catalogue, &self.options);
            (*profile_key, *variety_seeking) = (Some(key), None);
            self.profile_revision += 1;
            profile.revision = self.profile_revision;
        }
        index
    }

    /// Each topic's share of the recent consumptions, by topic index. An item's weight is split
    /// evenly among its topics.
    pub fn compute_topic_distribution(
        &mut self,
        history: &EventLog,
        catalogue: &Catalogue,
        now: Timestamp,
    ) -> Vec<f32> {
        let index = self.sync_profile(FeatureSpace::Topics, history, catalogue, now);
        let profile = &self.caches[index].profile;
        let mut shares = create_filled(0.0, catalogue.topics.len());
        for (&row, &weight) in profile.rows.iter().zip(&profile.weights) {
            let topics = catalogue.features.sets.get_members(row);
            topics.iter().for_each(|&topic| shares[topic as usize] += weight / topics.len() as f32);
        }
        shares
    }

    /// The highest product variety among the latest `count` consumptions of the profile at `index`.
    pub fn find_highest_variety(
        &mut self,
        index: usize,
        count: usize,
        catalogue: &Catalogue,
    ) -> f64 {
        let (cache, mut context) = self.borrow_cache(index, catalogue);
        let (key, cache) = (cache.profile_key, &mut cache.aggregator.cache);
        let end = cache.count_entries_before(key.map_or(0, |key| key.consumption_end));
        let mut highest = 0.0;
        for entry in end.saturating_sub(count)..end {
            let variety = cache.get_variety(entry, &mut context).unwrap_or(0.0);
            highest = if variety > highest { variety } else { highest };
        }
        highest
    }

    /// `index` must come from [`Self::sync_profile`].
    pub fn get_variety_seeking(&mut self, index: usize, catalogue: &Catalogue) -> VarietySeeking {
        let (cache, mut context) = self.borrow_cache(index, catalogue);
        let end = cache.profile_key.map_or(0, |key| key.consumption_end);
        *cache.variety_seeking.get_or_insert_with(|| {
            let value = cache.aggregator.compute_before(end, &mut context);
            value.map_or_else(VarietySeeking::default, |value| {
                let sample_count = (cache.aggregator.count_retained_before(end) - 1) as f64;
                VarietySeeking { value, sample_count }
            })
        })
    }
}
