//! Selects the feature spaces for a slate, and scales the chosen unexpectedness to [-1, 1].

use super::entropy::EntropyGain;
use super::feature::compute_feature_unexpectedness;
use super::latent::InterestClusters;
use crate::base::IndexSorter;
use crate::config::Unexpectedness;
use crate::history::FeatureSpace;
use crate::ranking::features::{
    FeatureColumn, SlateComparison, SpaceDistances, SummaryStats, VarietyHabits,
    write_history_features,
};
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::{CandidateScores, Features};
use crate::variety::{SpaceCaches, should_prefer_embeddings};

#[derive(Default)]
pub(crate) struct UnexpectednessScorer {
    /// The primary space, and a secondary one for the candidates that are not in it.
    pub distances: [SpaceDistances; 2],
    /// In the primary space.
    pub habits: VarietyHabits,
    column: FeatureColumn,
    clusters: [InterestClusters; 2],
    entropy_gain: EntropyGain,
}

impl UnexpectednessScorer {
    /// Sets each candidate's product variety, which is also its default unexpectedness, and its
    /// history features.
    /// `tie_sorter` is given when some candidates have equal relevance.
    pub fn compute_variety(
        &mut self,
        request: &RankingRequest,
        spaces: &mut SpaceCaches,
        scores: &mut [CandidateScores],
        features: &mut [Features],
        mut tie_sorter: Option<&mut IndexSorter>,
    ) {
        self.select_spaces(request, spaces);
        let mut primary_mean = None;
        for (index, distances) in self.distances.iter_mut().enumerate() {
            distances.compute_columns(request, spaces, tie_sorter.as_deref_mut(), scores);
            if index == 0 {
                self.habits = VarietyHabits::estimate(request, distances, spaces);
            }
            if distances.space.is_some() {
                let profile = &spaces.caches[distances.cache_index].profile;
                write_history_features(request, distances, profile, &self.habits, scores, features);
                fill_unexpectedness(
                    &distances.varieties,
                    &distances.variety_stats,
                    &mut primary_mean,
                    scores,
                );
            }
        }
        scores.iter_mut().for_each(|scores| scores.variety = scores.unexpectedness);
    }

    /// Replaces each candidate's unexpectedness with the latent, feature or entropy kind.
    pub fn compute_alternative(
        &mut self,
        request: &RankingRequest,
        spaces: &mut SpaceCaches,
        scores: &mut [CandidateScores],
        mut tie_sorter: Option<&mut IndexSorter>,
    ) {
        let method = request.options.unexpectedness;
        if method != Unexpectedness::Latent {
            self.distances[0].select_space(Some(FeatureSpace::Topics), request, spaces);
            self.distances[1].space = None;
        }
        for scores in scores.iter_mut() {
            (scores.distance, scores.unexpectedness) = (None, 0.0);
        }
        let (column, mut primary_mean) = (&mut self.column, None);
        for (distances, clusters) in self.distances.iter().zip(&mut self.clusters) {
            let Some(space) = distances.space else { break };
            let profile = &spaces.caches[distances.cache_index].profile;
            let (members, kernel) = (&distances.members, &mut spaces.kernel);
            let comparison = &mut SlateComparison { request, space, members, kernel };
            column.reset(request.slate.len(), profile.resolution);
            match method {
                Unexpectedness::Feature => {
                    compute_feature_unexpectedness(comparison, profile, column)
                }
                Unexpectedness::Entropy => self.entropy_gain.compute_gains(request, column),
                _ => clusters.compute_distances(
                    comparison,
                    profile,
                    spaces.options.normalize,
                    column,
                ),
            }
            if let Some(sorter) = &mut tie_sorter {
                column.merge_near_ties(sorter, scores);
            }
            fill_unexpectedness(column, &column.compute_stats(scores), &mut primary_mean, scores);
        }
    }

    pub fn select_spaces(&mut self, request: &RankingRequest, spaces: &mut SpaceCaches) {
        let is_usable = |model: &_| {
            spaces.options.uses_embeddings() && request.catalogue.models.contains(model)
        };
        let model = request.slate.select_model(request.catalogue).filter(is_usable);
        let embedding_space = model.map(FeatureSpace::Embedding);
        let fallback_space = Some(spaces.options.get_fallback_space());
        let [primary, secondary] = &mut self.distances;
        if embedding_space.is_none() {
            primary.select_space(fallback_space, request, spaces);
            secondary.space = None;
            return;
        }
        let embedding_pair_count = primary.select_space(embedding_space, request, spaces);
        let fallback_pair_count = secondary.select_space(fallback_space, request, spaces);
        if !should_prefer_embeddings(embedding_pair_count, fallback_pair_count) {
            core::mem::swap(primary, secondary);
        }
        if primary.members.indices.len() == request.slate.len() {
            secondary.space = None;
        }
    }
}

/// Scales `column` into the candidates that have no unexpectedness yet. The secondary space is
/// shifted to `primary_mean`, so that lacking an embedding is neither an advantage nor a penalty.
fn fill_unexpectedness(
    column: &FeatureColumn,
    stats: &SummaryStats,
    primary_mean: &mut Option<f64>,
    scores: &mut [CandidateScores],
) {
    let mean = stats.scale_value(stats.mean);
    let shift = *primary_mean.get_or_insert(mean) - mean;
    for (scores, &value) in scores.iter_mut().zip(&column.values) {
        if scores.distance.is_none() && value.is_finite() {
            scores.distance = Some(value);
            scores.unexpectedness = (stats.scale_value(value) + shift).clamp(-1.0, 1.0);
        }
    }
}
