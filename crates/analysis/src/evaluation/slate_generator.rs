//! Generates slates with a baseline recommender, for a log that has none.

use anyhow::{Result, bail};
use foldhash::HashSet;
use serde::Serialize;

use super::split::{SplitMethod, SplitOptions};
use crate::learning::recommender::{BaselineRecommender, RecommenderKind};

/// By default, slates include consumed items if more than this fraction of the training events
/// are repeats.
const REPEAT_FRACTION_THRESHOLD: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct SlateGeneratorOptions {
    pub recommender_kind: RecommenderKind,
    /// The recommender is limited to this many of the most consumed items.
    pub max_item_count: usize,
    pub slate_size: usize,
    /// Whether slates may hold items that the user has consumed. `None` decides from the fraction
    /// of repeats in the training events.
    pub include_consumed: Option<bool>,
}

impl SlateGeneratorOptions {
    pub const DEFAULT_MAX_ITEM_COUNT: usize = 5000;
    pub const DEFAULT_SLATE_SIZE: usize = 100;

    pub fn new(recommender_kind: RecommenderKind) -> Self {
        Self {
            recommender_kind,
            max_item_count: Self::DEFAULT_MAX_ITEM_COUNT,
            slate_size: Self::DEFAULT_SLATE_SIZE,
            include_consumed: None,
        }
    }
}

/// Describes the recommender that generated the slates.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecommenderInfo {
    pub kind: RecommenderKind,
    #[serde(rename = "items")]
    pub item_count: usize,
    pub slate_size: usize,
    #[serde(rename = "repeats")]
    pub include_consumed: bool,
}

pub struct SlateGenerator {
    recommender_kind: RecommenderKind,
    pub recommender: BaselineRecommender,
    pub slate_size: usize,
    pub include_consumed: bool,
}

impl SlateGenerator {
    /// `training_items` holds the items that each user consumed in the training period of `split`.
    pub(super) fn train(
        options: SlateGeneratorOptions,
        split: &SplitOptions,
        training_items: &[Vec<u32>],
        catalogue_size: usize,
    ) -> Result<Self> {
        let SlateGeneratorOptions { recommender_kind, max_item_count, slate_size, .. } = options;
        if training_items.iter().all(Vec::is_empty) {
            let SplitOptions { train_fraction, min_item_events, min_user_events, .. } = split;
            match split.method {
                SplitMethod::Time => bail!(
                    "no training events: none precedes the split at --train-share {train_fraction}; increase it"
                ),
                SplitMethod::User => bail!(
                    "no training events: --split person keeps only items with at least {min_item_events} events and users with at least {min_user_events}, and --train-share is {train_fraction}"
                ),
            }
        }
        Ok(Self {
            recommender_kind,
            recommender: BaselineRecommender::train(
                recommender_kind,
                training_items,
                catalogue_size,
                max_item_count,
            ),
            slate_size,
            include_consumed: (options.include_consumed)
                .unwrap_or_else(|| has_frequent_repeats(training_items)),
        })
    }

    pub fn get_max_slate_length(&self) -> usize {
        self.slate_size.min(self.recommender.item_count())
    }

    pub fn describe_recommender(&self) -> RecommenderInfo {
        RecommenderInfo {
            kind: self.recommender_kind,
            item_count: self.recommender.item_count(),
            slate_size: self.slate_size,
            include_consumed: self.include_consumed,
        }
    }
}

fn has_frequent_repeats(training_items: &[Vec<u32>]) -> bool {
    let event_count: usize = training_items.iter().map(Vec::len).sum();
    let distinct_count: usize =
        training_items.iter().map(|items| items.iter().collect::<HashSet<_>>().len()).sum();
    (event_count - distinct_count) as f64 > REPEAT_FRACTION_THRESHOLD * event_count as f64
}
