//! The result of `explain()`: the terms behind each candidate's rank.

use alloc::vec::Vec;

use serde::Serialize;
use sidetrail_kernels::DistanceKind;

use super::contributions::Contributions;
use super::features::SlateComparison;
use super::placement::PlacementRule;
use super::ranker::Ranker;
use super::request::RankingRequest;
use super::scores::CandidateScores;
use crate::base::create_filled;
use crate::history::Catalogue;
use crate::variety::SpaceCaches;

/// At a cosine distance of 1, less rounding error, two items have nothing in common.
const UNRELATED_DISTANCE: f32 = 0.999;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Reasons"))]
pub struct ScoreBreakdown<'a> {
    /// The candidate's index in the slate as given.
    #[serde(rename = "index")]
    pub index: u32,
    /// `serverRelevance + affinity − withheld`.
    #[serde(rename = "relevance")]
    pub relevance: f64,
    /// The server's score and rank, scaled from -1 to 1.
    #[serde(rename = "serverRelevance")]
    pub server_relevance: f64,
    /// Relevance that only the device knows.
    #[serde(rename = "affinity")]
    pub affinity: f64,
    /// From -1 to 1 within the slate, and 0 when unknown.
    #[serde(rename = "unexpectedness")]
    pub unexpectedness: f64,
    /// The same before scaling, or null when the candidate cannot be compared with the history.
    #[serde(rename = "distance")]
    pub distance: Option<f64>,
    /// The penalty for having been consumed already.
    #[serde(rename = "withheld")]
    pub repeat_penalty: f64,
    /// `relevance + weight × unexpectedness`, or as `aggregation` says.
    #[serde(rename = "utility")]
    pub utility: f64,
    /// Each feature's share of `utility` by name, and that of `withheld`. They sum to it.
    #[serde(rename = "contributions")]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
    pub contributions: Contributions,
    /// What overrode `utility` for this candidate, or null.
    #[serde(rename = "placementRule")]
    pub placement_rule: Option<PlacementRule>,
    /// Ranks gained on the server's order; negative when it fell.
    #[serde(rename = "moved")]
    pub rank_change: i32,
    /// The id of the most similar recent consumption, if any has something in common with it.
    #[serde(rename = "nearestId")]
    pub nearest_id: Option<&'a str>,
    /// Of the candidate's topics, the one that the user has consumed most of recently.
    #[serde(rename = "nearestTopic")]
    pub nearest_topic: Option<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation<'a> {
    #[serde(rename = "weight")]
    pub weight: f64,
    /// In ranked order.
    #[serde(rename = "items")]
    pub items: Vec<ScoreBreakdown<'a>>,
}

impl Ranker {
    /// Explains the latest ranking, which was of `request`.
    pub(crate) fn explain_ranking<'a>(
        &mut self,
        request: &RankingRequest,
        catalogue: &'a Catalogue,
        spaces: &mut SpaceCaches,
    ) -> Explanation<'a> {
        self.unexpectedness.select_spaces(request, spaces);
        let nearest_items = self.find_nearest_items(request, spaces);
        let topic_shares =
            spaces.compute_topic_distribution(request.history, catalogue, request.now);
        let (ranking, slate) = (self.get_ranking(), request.slate);
        let mut items = Vec::new();
        for (rank, &index) in (0..).zip(ranking.order) {
            let scores = ranking.scores[index as usize];
            let topics = slate.features.get_topics(&slate.candidates[index as usize].item);
            let nearest_topic = find_most_consumed_topic(topics, &topic_shares);
            items.push(ScoreBreakdown {
                index,
                relevance: scores.relevance + scores.affinity - scores.repeat_penalty,
                server_relevance: scores.relevance,
                affinity: scores.affinity,
                unexpectedness: scores.unexpectedness,
                distance: scores.distance,
                repeat_penalty: scores.repeat_penalty,
                utility: scores.utility,
                contributions: Contributions::new(
                    request,
                    &self.terms,
                    &self.features,
                    index as usize,
                    &scores,
                ),
                placement_rule: self.find_placement_rule(request, index as usize, &scores),
                rank_change: scores.server_rank as i32 - rank,
                nearest_id: nearest_items[index as usize].map(|item| catalogue.get_id(item)),
                nearest_topic: nearest_topic.map(|topic| catalogue.topics.get_text(topic)),
            });
        }
        Explanation { weight: ranking.weight, items }
    }

    fn find_placement_rule(
        &self,
        request: &RankingRequest,
        index: usize,
        scores: &CandidateScores,
    ) -> Option<PlacementRule> {
        let candidate = &request.slate.candidates[index];
        if request.slate.is_fixed(candidate) {
            return Some(if candidate.pinned {
                PlacementRule::Pinned
            } else {
                PlacementRule::NoScore
            });
        }
        if index < request.options.keep_count as usize {
            return Some(PlacementRule::Keep);
        }
        // If no candidate can be compared, the server's order is that of the utilities.
        let keeps_rank =
            scores.distance.is_none() && self.unexpectedness.distances[0].space.is_some();
        self.layout.rules[index].or(keeps_rank.then_some(PlacementRule::NoFeatures))
    }

    /// For each candidate, the catalogue index of the most similar recent consumption.
    fn find_nearest_items(
        &self,
        request: &RankingRequest,
        spaces: &mut SpaceCaches,
    ) -> Vec<Option<u32>> {
        let mut nearest_items = create_filled(None, request.slate.len());
        for distances in &self.unexpectedness.distances {
            let Some(space) = distances.space else { break };
            let profile = &spaces.caches[distances.cache_index].profile;
            let (members, kernel) = (&distances.members, &mut spaces.kernel);
            let mut comparison = SlateComparison { request, space, members, kernel };
            comparison.for_each_batch(
                DistanceKind::Cosine,
                &profile.rows,
                &mut |indices, distances| {
                    for (lane, &index) in indices.iter().enumerate() {
                        let (mut nearest, mut min_distance) = (None, UNRELATED_DISTANCE);
                        for (lanes, &consumption) in
                            distances.iter().zip(&profile.consumption_indices)
                        {
                            if lanes[lane] < min_distance {
                                (nearest, min_distance) = (Some(consumption), lanes[lane]);
                            }
                        }
                        let item = nearest
                            .map(|nearest| request.history.get_consumption(nearest as usize).1);
                        nearest_items[index as usize] = nearest_items[index as usize].or(item);
                    }
                },
            );
        }
        nearest_items
    }
}

fn find_most_consumed_topic(topics: &[u32], topic_shares: &[f32]) -> Option<u32> {
    let (mut best_topic, mut best_share) = (None, 0.0);
    for &topic in topics {
        if let Some(&share) = topic_shares.get(topic as usize).filter(|&&share| share > best_share)
        {
            (best_topic, best_share) = (Some(topic), share);
        }
    }
    best_topic
}
