//! One pass over the distances between a slate and the history, in one feature space.

use sidetrail_kernels::{DistanceKind, compute_weighted_sums};

use super::column::{FeatureColumn, SummaryStats};
use super::comparison::SlateComparison;
use super::similarity::Similarities;
use crate::base::IndexSorter;
use crate::history::FeatureSpace;
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::CandidateScores;
use crate::ranking::slate::SpaceMembers;
use crate::variety::SpaceCaches;

#[derive(Default)]
pub(crate) struct SpaceDistances {
    /// `None` if the slate or the history has no items in the space.
    pub space: Option<FeatureSpace>,
    /// An index into `SpaceCaches::caches`.
    pub cache_index: usize,
    pub members: SpaceMembers,
    /// The product variety that each candidate would have if it were consumed now.
    pub varieties: FeatureColumn,
    pub variety_stats: SummaryStats,
    pub(super) similarities: Similarities,
}

impl SpaceDistances {
    /// Returns how many pairs of a candidate and a consumption can be compared in `space`.
    pub fn select_space(
        &mut self,
        space: Option<FeatureSpace>,
        request: &RankingRequest,
        spaces: &mut SpaceCaches,
    ) -> f64 {
        self.space = None;
        let Some(space) = space else { return 0.0 };
        self.members.collect_from(request.slate, space);
        if self.members.indices.is_empty() {
            return 0.0;
        }
        self.cache_index =
            spaces.sync_profile(space, request.history, request.catalogue, request.now);
        let consumption_count = spaces.caches[self.cache_index].profile.consumption_count;
        self.space = (consumption_count > 0).then_some(space);
        self.members.indices.len() as f64 * consumption_count as f64
    }

    /// `tie_sorter` is given when some candidates have equal relevance.
    pub fn compute_columns(
        &mut self,
        request: &RankingRequest,
        spaces: &mut SpaceCaches,
        tie_sorter: Option<&mut IndexSorter>,
        scores: &[CandidateScores],
    ) {
        let Self { space: Some(space), members, varieties, similarities, .. } = self else {
            return;
        };
        let profile = &spaces.caches[self.cache_index].profile;
        let factor = profile.get_weighting_factor(request.now, &spaces.options);
        varieties.reset(request.slate.len(), profile.resolution * factor);
        let mut comparison =
            SlateComparison { request, space: *space, members, kernel: &mut spaces.kernel };
        similarities.start(&mut comparison, profile, scores);

        // The default distance gives the cosines too. Another needs a second, short pass.
        let kind = spaces.options.get_distance_kind();
        let gives_cosines = kind == DistanceKind::UNIT_EUCLIDEAN;
        comparison.for_each_batch(kind, &profile.rows, &mut |indices, distances| {
            for (&index, mean) in
                indices.iter().zip(compute_weighted_sums(distances, &profile.weights))
            {
                varieties.values[index as usize] = mean * factor;
            }
            if gives_cosines {
                similarities.add_batch(request, profile, scores, indices, distances);
            }
        });
        if !gives_cosines {
            comparison.for_each_batch(
                DistanceKind::UNIT_EUCLIDEAN,
                profile.get_recent_rows(),
                &mut |indices, distances| {
                    similarities.add_batch(request, profile, scores, indices, distances)
                },
            );
        }
        similarities.finish(scores);
        if let Some(sorter) = tie_sorter {
            varieties.merge_near_ties(sorter, scores);
            similarities
                .columns
                .iter_mut()
                .for_each(|column| column.merge_near_ties(sorter, scores));
        }
        self.variety_stats = varieties.compute_stats(scores);
    }
}
