//! The server's order, and the features of its ranks and scores.

use alloc::vec::Vec;

use crate::base::text::fill_template;
use crate::base::{ErrorCode, FieldError, IndexSorter, math};
use crate::config::{Feature, ScoreType};
use crate::ranking::scores::{CandidateScores, Features};
use crate::ranking::slate::Slate;

/// The discount of a rank is −ln(this + rank), since attention falls fastest over the first ranks.
const RANK_OFFSET: f64 = 3.0;
/// The part of a z-score above this is a lead over the whole slate.
const MAX_Z_SCORE: f64 = 3.0;
pub(super) const MAX_LEAD: f64 = 8.0;
/// A candidate in the last quarter whose score is this many times as far below the top as the score
/// before it is a *filler*, and so are those after it. Fillers count in no statistic, so that
/// appending one reorders nothing.
const FILLER_DROP_RATIO: f64 = 1.5 * RATIO_MARGIN;
/// The first candidate is a sole leader if the gap below it is this share of the scores' range.
const LEADER_GAP_SHARE: f64 = 0.75 * RATIO_MARGIN;
/// Integer scores meet those ratios exactly, where the rounding of rescaled ones would decide.
const RATIO_MARGIN: f64 = 1.000_001;
const MIN_COUNTED: usize = 5;
/// Keeps the logits of 0 and 1 finite.
const PROBABILITY_MARGIN: f64 = 1e-12;
const MIN_LOGIT: f64 = -100.0;

#[derive(Default)]
pub(crate) struct ServerOrder {
    /// The candidates that are not fixed, best first.
    pub indices: Vec<u32>,
    /// Whether any two of those have equal scores.
    pub has_ties: bool,
    /// Σ −ln(3 + r) over the ranks r below each index. It grows as needed.
    discount_sums: Vec<f64>,
}

/// With `'probability'`, the index and the error of the first score outside [0, 1].
pub fn find_probability_error(slate: &Slate, score_type: ScoreType) -> Option<(usize, FieldError)> {
    let candidates = if score_type == ScoreType::Probability { &slate.candidates[..] } else { &[] };
    candidates.iter().enumerate().find_map(|(index, candidate)| {
        let score =
            candidate.score.filter(|score| !candidate.pinned && !(0.0..=1.0).contains(score))?;
        let reason = fill_template("must be a probability in [0, 1], got {}", &[score]);
        Some((
            index,
            FieldError::new(ErrorCode::InvalidScore, "score", reason, "scoreType ignored"),
        ))
    })
}

impl ServerOrder {
    /// Also sets each candidate's `server_rank`.
    pub fn sort(
        &mut self,
        slate: &Slate,
        scores: &mut [CandidateScores],
        sorter: &mut IndexSorter,
    ) {
        let get_score = |index: u32| slate.candidates[index as usize].score.unwrap_or(0.0);
        let order = &mut self.indices;
        order.clear();
        let mut is_sorted = true;
        for (index, candidate) in (0..).zip(&slate.candidates) {
            scores[index as usize].server_rank = index;
            if !slate.is_fixed(candidate) {
                is_sorted &=
                    order.last().is_none_or(|&previous| get_score(previous) >= get_score(index));
                order.push(index);
            }
        }
        if !is_sorted {
            sorter.clear();
            order.iter().for_each(|&index| sorter.push(-get_score(index), index as usize));
            for (slot, index) in order.iter_mut().zip(sorter.sort_ascending()) {
                scores[index].server_rank = core::mem::replace(slot, index as u32);
            }
        }
    }

    /// Also sets each candidate's `tie_group` and `is_counted`. No feature rises with the rank.
    pub fn write_features(
        &mut self,
        slate: &Slate,
        score_type: ScoreType,
        scores: &mut [CandidateScores],
        features: &mut [Features],
    ) {
        let Self { indices, has_ties, discount_sums } = self;
        *has_ties = false;
        let Some(last_rank) = indices.len().checked_sub(1) else { return };
        while discount_sums.len() <= indices.len() {
            let rank = discount_sums.len() as f64 - 1.0;
            let sum = discount_sums.last().map_or(0.0, |sum| sum - math::log(RANK_OFFSET + rank));
            discount_sums.push(sum);
        }
        let get_score = |rank: usize| slate.candidates[indices[rank] as usize].score.unwrap_or(0.0);
        let is_probability = score_type == ScoreType::Probability;
        let is_calibrated = slate.has_scores
            && score_type != ScoreType::Unknown
            && !(is_probability && (get_score(0) > 1.0 || get_score(last_rank) < 0.0));
        let to_logit = |score: f64| match is_probability {
            true => math::log((score + PROBABILITY_MARGIN) / (1.0 - score + PROBABILITY_MARGIN)),
            false => score,
        };
        let top_logit = if is_calibrated { to_logit(get_score(0)) } else { 0.0 };

        // Halving keeps the difference of any two finite scores finite.
        let get_drop = |rank: usize| get_score(0) / 2.0 - get_score(rank) / 2.0;
        let first_checked = (indices.len() * 3 / 4).max(MIN_COUNTED);
        let is_cliff = |rank: &usize| get_drop(*rank) > FILLER_DROP_RATIO * get_drop(rank - 1);
        let counted_count = (first_checked..indices.len()).find(is_cliff).unwrap_or(indices.len());
        let range = get_drop(counted_count - 1).max(f64::MIN_POSITIVE);
        let (mut mean, mut mean_square) = (0.0, 0.0);
        for rank in 0..counted_count {
            let fraction = get_drop(rank) / range;
            mean += fraction / counted_count as f64;
            mean_square += fraction * fraction / counted_count as f64;
            scores[indices[rank] as usize].is_counted = true;
        }
        let inverse_sd = 1.0 / math::sqrt(mean_square - mean * mean + f64::MIN_POSITIVE);

        // A z-score is at most √count, so on a short slate it would understate any lead.
        let has_sole_leader =
            counted_count >= 2 * MIN_COUNTED && get_drop(1) > LEADER_GAP_SHARE * range;

        let mut start = 0;
        while start <= last_rank {
            let (score, mut end) = (get_score(start), start + 1);
            while slate.has_scores && end <= last_rank && get_score(end) == score {
                end += 1;
            }
            *has_ties |= end > start + 1;
            let mut values = Features::default();
            if is_calibrated {
                values[Feature::ServerLogit as usize] =
                    (to_logit(score) - top_logit).max(MIN_LOGIT) as f32;
            } else {
                let discount = (discount_sums[end] - discount_sums[start]) / (end - start) as f64;
                let z_score = (mean - get_drop(start) / range) * inverse_sd;
                let lead = match start {
                    0 if has_sole_leader => MAX_LEAD,
                    _ => (z_score - MAX_Z_SCORE).clamp(0.0, MAX_LEAD),
                };
                values[Feature::ServerRank as usize] = discount as f32;
                values[Feature::ServerScore as usize] =
                    z_score.clamp(-MAX_Z_SCORE, MAX_Z_SCORE) as f32;
                values[Feature::ServerLead as usize] = (lead * lead / MAX_LEAD) as f32;
            }
            for &index in &indices[start..end] {
                scores[index as usize].tie_group = start as u32;
                features[index as usize] = values;
            }
            start = end;
        }
    }
}
