//! The features of candidates that the user has consumed before, and the constraint on them.

use crate::base::SparseCounter;
use crate::base::math::{self, linear_step};
use crate::base::time::MINUTE_MS;
use crate::config::Feature;
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::{CandidateScores, Features};

/// How many of the latest consumptions are counted.
const COUNTED_LENGTH: usize = 300;
/// The same id again this soon is one consumption that was recorded twice, as by a double click.
const DOUBLE_RECORD_MS: f64 = 10_000.0;
const JUST_CONSUMED_MS: f64 = 30.0 * MINUTE_MS;
/// An item that was consumed this often is a staple, which may rise even if just consumed.
const STAPLE_COUNT: u32 = 3;
/// The share of repeats in a history from which no gain is withheld.
const HABITUAL_REPEAT_SHARE: f64 = 1.0 / 15.0;

/// Consumptions by id index. The buffers are reused.
#[derive(Default)]
pub(crate) struct RepeatCounts {
    latest: SparseCounter,
    just_consumed: SparseCounter,
}

impl RepeatCounts {
    /// Also sets each consumed candidate's `repeat_penalty_fraction`. `movable` holds the indices
    /// of the candidates that are not fixed.
    pub fn write_features(
        &mut self,
        request: &RankingRequest,
        movable: &[u32],
        scores: &mut [CandidateScores],
        features: &mut [Features],
    ) {
        let candidates = &request.slate.candidates;
        let is_consumed = |index: &&u32| request.is_consumed(&candidates[**index as usize]);
        let consumed_count = movable.iter().filter(is_consumed).count();
        if consumed_count == 0 {
            return;
        }
        let latest_id_index = self.count_consumptions(request);
        let (total, distinct) = (self.latest.total_count(), self.latest.distinct_count());
        let repeat_count = f64::from(total - distinct);
        let user_odds = (repeat_count + 0.5) / (f64::from(distinct) + 0.5);
        let slate_odds =
            (consumed_count as f64 + 0.5) / ((movable.len() - consumed_count) as f64 + 0.5);
        let log_odds_ratio = math::log(user_odds / slate_odds) as f32;
        // A single repeat may be an accident.
        let repeat_share = (repeat_count - 1.0) / (f64::from(total) + 10.0);
        let penalty_fraction = 1.0 - linear_step(repeat_share, 0.0, HABITUAL_REPEAT_SHARE);

        for index in movable.iter().filter(is_consumed).map(|&index| index as usize) {
            if scores[index].distance.is_some() {
                let id_index = candidates[index].item.id_index;
                let count = self.latest.get(id_index);
                features[index][Feature::RepeatCount as usize] =
                    math::log(f64::from(count + 1)) as f32;
                features[index][Feature::RepeatOdds as usize] = log_odds_ratio;
                let is_held = count < STAPLE_COUNT && self.just_consumed.get(id_index) > 0;
                scores[index].is_latest = is_held && id_index == latest_id_index;
                scores[index].repeat_penalty_fraction =
                    if is_held { 1.0 } else { penalty_fraction };
            }
        }
    }

    /// Returns the id index of the latest consumption.
    fn count_consumptions(&mut self, request: &RankingRequest) -> u32 {
        self.latest.clear();
        self.just_consumed.clear();
        let (mut next_id_index, mut next_time) = (u32::MAX, request.now);
        for index in request.history.get_consumption_range().rev().take(COUNTED_LENGTH) {
            let (time, item) = request.history.get_consumption(index);
            let id_index = request.catalogue.get_item(item).id_index;
            if id_index != next_id_index || next_time.millis_since(time) >= DOUBLE_RECORD_MS {
                self.latest.add(id_index, 1);
                if request.now.millis_since(time) < JUST_CONSUMED_MS {
                    self.just_consumed.add(id_index, 1);
                }
            }
            (next_id_index, next_time) = (id_index, time);
        }
        self.latest.iter().next().map_or(u32::MAX, |(id_index, _)| id_index)
    }
}
