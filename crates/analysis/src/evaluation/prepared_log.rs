//! The steps that precede a replay or a fit: the split, the baseline recommender and the learned
//! embeddings.

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;

use super::replayer::Replayer;
use super::slate_generator::{RecommenderInfo, SlateGenerator, SlateGeneratorOptions};
use super::split::{SplitMethod, SplitOptions};
use super::timeline::{ReplayTimeline, SplitLog, build_event_timelines, build_slate_timelines};
use super::training_embeddings::learn_embeddings;
use crate::engine_adapter::EngineAdapter;
use crate::input::{ItemMetadata, Log};
use crate::sampling::UserSubset;

pub const DEFAULT_TRAIN_FRACTION: f64 = 0.5;
pub const DEFAULT_SEED: u64 = 1;

/// Where the slates and the item features come from, and which users are used.
#[derive(Clone, Debug)]
pub struct SetupOptions {
    pub split_method: SplitMethod,
    pub train_fraction: f64,
    /// The recommender and the embeddings train on all users, whatever this is.
    pub user_subset: UserSubset,
    pub max_user_count: Option<usize>,
    /// `None` uses the logged slates.
    pub slate_generator: Option<SlateGeneratorOptions>,
    /// Replaces the items' features with embeddings learned from the training events.
    pub embedding_dimensions: Option<usize>,
    pub time_zone: TimeZone,
    pub seed: u64,
}

impl Default for SetupOptions {
    /// Logged slates of all users, split in half by time.
    fn default() -> Self {
        Self {
            split_method: SplitMethod::Time,
            train_fraction: DEFAULT_TRAIN_FRACTION,
            user_subset: UserSubset::All,
            max_user_count: None,
            slate_generator: None,
            embedding_dimensions: None,
            time_zone: TimeZone::UTC,
            seed: DEFAULT_SEED,
        }
    }
}

pub struct PreparedLog<'a> {
    log: &'a Log,
    options: &'a SetupOptions,
    split: SplitOptions,
    split_log: SplitLog,
    slate_generator: Option<SlateGenerator>,
    learned_metadata: Option<Vec<ItemMetadata>>,
}

impl<'a> PreparedLog<'a> {
    pub fn new(log: &'a Log, options: &'a SetupOptions) -> Result<Self> {
        let split = SplitOptions::new(options.split_method, options.train_fraction);
        let split_log = match options.slate_generator {
            Some(_) => build_event_timelines(log, &split),
            None => build_slate_timelines(log, &split),
        };
        let mut prepared =
            Self { log, options, split, split_log, slate_generator: None, learned_metadata: None };
        prepared.select_item_features(options.embedding_dimensions)?;
        if let Some(generator_options) = options.slate_generator {
            prepared.slate_generator = Some(SlateGenerator::train(
                generator_options,
                &split,
                &prepared.collect_training_items(),
                log.items.item_count(),
            )?);
        }
        Ok(prepared)
    }

    /// Uses learned embeddings of `embedding_dimensions`, or the log's own features for `None`.
    /// The recommender does not depend on them, so it is kept.
    pub fn select_item_features(&mut self, embedding_dimensions: Option<usize>) -> Result<()> {
        let items = &self.log.items;
        ensure!(
            embedding_dimensions.is_some() || items.has_features(),
            "reranking requires topics or embeddings, and no item has either; pass --items, or learn embeddings from the training events with --embed 16"
        );
        let learn_metadata = |dimensions| {
            let training_items = self.collect_training_items();
            learn_embeddings(&training_items, items.item_count(), dimensions, self.options.seed)
        };
        self.learned_metadata = embedding_dimensions.map(learn_metadata).transpose()?;
        Ok(())
    }

    pub fn create_replayer(&self) -> Replayer<'_> {
        let Self { log, options, .. } = self;
        let metadata = self.learned_metadata.as_ref().unwrap_or(&log.items.metadata);
        Replayer {
            log,
            engine: EngineAdapter::new(
                &log.items.ids,
                metadata,
                &log.pages,
                options.time_zone.clone(),
            ),
            timelines: &self.split_log.timelines,
            slate_generator: self.slate_generator.as_ref(),
            max_device_steps: self.split.max_device_steps,
            max_user_count: options.max_user_count,
            seed: options.seed,
        }
    }

    pub fn describe_slate_source(&self) -> SlateSource {
        SlateSource {
            recommender: self.slate_generator.as_ref().map(SlateGenerator::describe_recommender),
            split_time_ms: (self.split.method == SplitMethod::Time)
                .then_some(self.split_log.split_time_ms),
        }
    }

    fn collect_training_items(&self) -> Vec<Vec<u32>> {
        self.split_log.timelines.iter().map(ReplayTimeline::collect_training_items).collect()
    }
}

/// What [`SetupOptions`] resolved to on one log.
#[derive(Clone, Copy, Debug)]
pub struct SlateSource {
    /// `None` for logged slates.
    pub recommender: Option<RecommenderInfo>,
    /// `None` unless the log was split by time.
    pub split_time_ms: Option<i64>,
}
