//! From a slate to its order, stage by stage.

use alloc::vec::Vec;

use super::features::{RepeatCounts, ServerOrder};
use super::impressions::ImpressionLog;
use super::methods::{UnexpectednessScorer, apply_diversity};
use super::model::{Coefficients, Posterior, UtilityTerms, compute_utility, sort_by_utility};
use super::placement::{Layout, StableOrders, apply_topic_cap, is_immovable};
use super::request::RankingRequest;
use super::scores::{CandidateScores, Features};
use crate::base::pad_to_length;
use crate::base::{IndexSorter, SparseCounter};
use crate::config::Unexpectedness;
use crate::variety::SpaceCaches;

/// As for the `weight` option. It keeps every aggregation finite.
const MAX_WEIGHT: f64 = 100.0;

/// A ranked slate.
#[derive(Clone, Copy)]
pub struct Ranking<'a> {
    /// The candidates' indices, best first.
    pub order: &'a [u32],
    /// By index in the slate.
    pub scores: &'a [CandidateScores],
    pub weight: f64,
    /// The user's posterior means, in logits.
    pub coefficients: &'a Coefficients,
    /// Whether it counts as a new impression: clicks are learnt from, and it is no re-render.
    pub is_new: bool,
}

/// Keeps its buffers between calls, so that a ranking with default options allocates nothing.
#[derive(Default)]
pub(crate) struct Ranker {
    pub impressions: ImpressionLog,
    pub stable_orders: StableOrders,
    pub(super) unexpectedness: UnexpectednessScorer,
    /// By index in the slate.
    pub features: Vec<Features>,
    pub(super) terms: UtilityTerms,
    pub(super) layout: Layout,
    /// Its indices are those of the candidates that can move: in server order, then by utility.
    server_order: ServerOrder,
    repeat_counts: RepeatCounts,
    posterior: Posterior,
    scores: Vec<CandidateScores>,
    weight: f64,
    is_new: bool,
    sort_scratch: Vec<u32>,
    sorter: IndexSorter,
    topic_counts: SparseCounter,
}

impl Ranker {
    pub fn compute_features(&mut self, request: &RankingRequest, spaces: &mut SpaceCaches) {
        let Self { scores, features, server_order, sorter, .. } = self;
        scores.clear();
        pad_to_length(scores, request.slate.len(), CandidateScores::default());
        features.clear();
        pad_to_length(features, request.slate.len(), Features::default());
        server_order.sort(request.slate, scores, sorter);
        server_order.write_features(request.slate, request.options.score_type, scores, features);
        let tie_sorter = server_order.has_ties.then_some(sorter);
        self.unexpectedness.compute_variety(request, spaces, scores, features, tie_sorter);
        self.repeat_counts.write_features(request, &server_order.indices, scores, features);
    }

    /// Has no effect on later rankings.
    pub fn rank_slate(&mut self, request: &RankingRequest, spaces: &mut SpaceCaches) {
        self.compute_features(request, spaces);
        self.posterior.update(request);
        let Self { scores, features, layout, sorter, unexpectedness, terms, .. } = self;
        let ServerOrder { indices: movable, has_ties, .. } = &mut self.server_order;
        let options = request.options;
        let is_calibrated = spaces.options.calibration.is_some();
        let user = (&self.posterior, &unexpectedness.habits);
        terms.update(request, user, is_calibrated, (movable, features), scores);
        if options.unexpectedness != Unexpectedness::Variety {
            unexpectedness.compute_alternative(request, spaces, scores, has_ties.then_some(sorter));
        }
        let strength = options.get_personal_strength();
        let fixed_weight = options.weight.filter(|_| options.strength > 0.0);
        self.weight = fixed_weight
            .unwrap_or((strength * terms.weight).clamp(-MAX_WEIGHT, MAX_WEIGHT))
            + options.explore;
        compute_utility(request, self.weight, strength, scores);

        if options.keep_count > 0 {
            movable.retain(|&index| !is_immovable(request, index as usize));
        }
        sort_by_utility(movable, scores, sorter, &mut self.sort_scratch);
        self.stable_orders.load_order(request, &mut layout.stable_ranks);
        layout.place_candidates(request, movable, &self.impressions, sorter);
        if options.diversity > 0.0 {
            apply_diversity(request, spaces, scores, layout);
        }
        if let Some(max_per_topic) = options.max_per_topic {
            apply_topic_cap(request.slate, max_per_topic, layout, &mut self.topic_counts);
        }
    }

    /// Records that the latest ranking, which was of `request`, is being displayed.
    pub fn record_impression(&mut self, request: &RankingRequest) {
        let Layout { order, stable_ranks, .. } = &mut self.layout;
        self.stable_orders.save_order(request, order, stable_ranks);
        self.is_new = request.options.learn
            && !order.is_empty()
            && self.impressions.record_ranking(
                request,
                order,
                (&self.scores, &self.features),
                &self.posterior.coefficients,
            );
    }

    pub fn get_ranking(&self) -> Ranking<'_> {
        let Self { layout, scores, weight, is_new, .. } = self;
        let coefficients = &self.posterior.coefficients;
        Ranking { order: &layout.order, scores, weight: *weight, coefficients, is_new: *is_new }
    }
}
