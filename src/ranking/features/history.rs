//! The features that compare a candidate with the history: each is a z-score within the slate,
//! times how much history stands behind it.

use super::habits::VarietyHabits;
use super::server::MAX_LEAD;
use super::space_distances::SpaceDistances;
use crate::base::math::linear_step;
use crate::config::Feature;
use crate::history::FeatureSpace;
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::{CandidateScores, Features};
use crate::variety::RecentHistoryProfile;

/// A history of this many consumptions has half of the full weight.
const HALF_CONFIDENCE_COUNT: f64 = 5.0;
/// The same for the summed weights of a session.
const HALF_CONFIDENCE_SESSION_WEIGHT: f64 = 0.3;
/// The features fade as the slate's range of product varieties falls below this fraction of the
/// highest, since a z-score would magnify differences that nobody notices.
const MIN_CONTRAST: f64 = 0.02;
/// Among unrelated candidates typicality is noise. This is relative to the slate's spread.
const MIN_TYPICALITY_SD: f64 = 0.03;

/// Writes the features of the members of `distances` that have no `distance` from another space.
pub(crate) fn write_history_features(
    request: &RankingRequest,
    distances: &SpaceDistances,
    profile: &RecentHistoryProfile,
    habits: &VarietyHabits,
    scores: &[CandidateScores],
    features: &mut [Features],
) {
    let variety_stats = &distances.variety_stats;
    if variety_stats.range == 0.0 {
        return;
    }
    let contrast = linear_step(variety_stats.range / variety_stats.get_max(), 0.0, MIN_CONTRAST);
    let count = profile.consumption_count as f64;
    let confidence = contrast * count / (count + HALF_CONFIDENCE_COUNT);
    let session_weight = profile.compute_session_weight(request.now);
    let session = contrast * session_weight / (session_weight + HALF_CONFIDENCE_SESSION_WEIGHT);
    let is_embedding = matches!(distances.space, Some(FeatureSpace::Embedding(_)));
    // What attracts most users repels one who never repeats.
    let sign = 1.0 - 2.0 * habits.repeat_avoidance;

    // Each similarity's factor, which then becomes the factor of its distance from the mean.
    let direction = if is_embedding { session } else { 0.0 };
    let mut factors =
        [session * sign, direction * sign, confidence * sign, confidence * sign, confidence];
    let (columns, mut means) = (&distances.similarities.columns, factors);
    let [.., typicalities] = columns;
    for ((factor, mean), column) in factors.iter_mut().zip(&mut means).zip(columns) {
        let mut stats = column.compute_stats(scores);
        if core::ptr::eq(column, typicalities) {
            stats.sd = stats.sd.max(MIN_TYPICALITY_SD * distances.similarities.spread);
        }
        (*factor, *mean) = (if stats.range > 0.0 { *factor / stats.sd } else { 0.0 }, stats.mean);
    }

    for index in distances.members.indices.iter().map(|&index| index as usize) {
        let candidate = &request.slate.candidates[index];
        // However unlike the history it is, the server's clear leader is not pushed down.
        let is_leader = f64::from(features[index][Feature::ServerLead as usize]) == MAX_LEAD;
        if scores[index].distance.is_some() || request.slate.is_fixed(candidate) || is_leader {
            continue;
        }
        let (values, variety) = (&mut features[index], distances.varieties.values[index]);
        let unexpectedness = confidence * (variety - variety_stats.mean) / variety_stats.sd;
        values[Feature::Unexpectedness as usize] = (unexpectedness * sign) as f32;
        values[Feature::VarietySeeking as usize] = (unexpectedness * habits.leaning) as f32;
        values[Feature::Loyalty as usize] = (contrast
            * habits.loyalty
            * 2.0
            * (variety_stats.mean - variety)
            / variety_stats.range) as f32;
        let slots = values[Feature::SessionCloseness as usize..].iter_mut();
        for (((slot, column), factor), mean) in slots.zip(columns).zip(&factors).zip(&means) {
            *slot = ((column.values[index] - mean) * factor) as f32;
        }
        // An item's similarity to itself is no sign that the session will return to it.
        if request.is_consumed(candidate) {
            values[Feature::SessionCloseness as usize] = 0.0;
            values[Feature::SessionDirection as usize] = 0.0;
        }
    }
}
