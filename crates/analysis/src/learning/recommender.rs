//! Baseline recommenders, which generate server slates for a log that has none.

use ndarray::{Array1, Array2, aview1};
use serde::Serialize;

use super::ease;
use super::session::{SessionScorer, fit_transition_weights};
use crate::progress;

const EASE_REGULARISATION: f64 = 300.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RecommenderKind {
    /// An item-to-item model, personalised by the user's history.
    Ease,
    /// The logarithm of each item's consumption count, equal for all users.
    Popularity,
    /// EASE plus a model of what follows the user's last items.
    Session,
}

pub struct BaselineRecommender {
    /// The recommendable items, most popular first. Scores and weights have the same order.
    items: Vec<u32>,
    /// Each catalogue item's index in `items`.
    popularity_ranks: Vec<Option<u32>>,
    /// The scores for a user without history.
    base_scores: Vec<f32>,
    ease_weights: Option<Array2<f32>>,
    transition_weights: Option<Array2<f32>>,
}

/// One user's item scores, updated with each consumption.
pub struct UserScorer<'a> {
    recommender: &'a BaselineRecommender,
    scores: Vec<f32>,
    consumption_counts: Vec<u32>,
    session_scorer: Option<SessionScorer<'a>>,
}

impl BaselineRecommender {
    /// `histories` holds each user's consumed items. Only the `max_items` most consumed items are
    /// recommendable.
    pub fn train(
        kind: RecommenderKind,
        histories: &[Vec<u32>],
        catalogue_size: usize,
        max_items: usize,
    ) -> Self {
        let _spinner = progress::create_spinner("Training the baseline recommender");
        let mut counts = vec![0_u32; catalogue_size];
        histories.iter().flatten().for_each(|&item| counts[item as usize] += 1);
        let mut items: Vec<u32> =
            (0..catalogue_size as u32).filter(|&item| counts[item as usize] > 0).collect();
        items.sort_by_key(|&item| std::cmp::Reverse(counts[item as usize]));
        items.truncate(max_items);
        let mut popularity_ranks = vec![None; catalogue_size];
        (0..).zip(&items).for_each(|(rank, &item)| popularity_ranks[item as usize] = Some(rank));

        if kind == RecommenderKind::Popularity {
            return Self {
                base_scores: items
                    .iter()
                    .map(|&item| (counts[item as usize] as f32).ln_1p())
                    .collect(),
                items,
                popularity_ranks,
                ease_weights: None,
                transition_weights: None,
            };
        }
        let to_sequence = |history: &Vec<u32>| -> Vec<u32> {
            history.iter().filter_map(|&item| popularity_ranks[item as usize]).collect()
        };
        let sequences: Vec<Vec<u32>> = histories.iter().map(to_sequence).collect();
        let transition_weights = (kind == RecommenderKind::Session)
            .then(|| fit_transition_weights(&sequences, items.len()));
        let mut item_sets = sequences;
        for item_set in &mut item_sets {
            item_set.sort_unstable();
            item_set.dedup();
        }
        Self {
            base_scores: vec![0.0; items.len()],
            ease_weights: Some(ease::fit_weights(&item_sets, items.len(), EASE_REGULARISATION)),
            transition_weights,
            items,
            popularity_ranks,
        }
    }

    /// The number of recommendable items.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Creates the scorer of a user without history.
    pub fn create_scorer(&self) -> UserScorer<'_> {
        UserScorer {
            recommender: self,
            scores: self.base_scores.clone(),
            consumption_counts: vec![0; self.items.len()],
            session_scorer: (self.transition_weights.as_ref().zip(self.ease_weights.as_ref()))
                .map(|(transition, ease)| SessionScorer::new(transition, ease)),
        }
    }
}

impl UserScorer<'_> {
    pub fn record_consumption(&mut self, item: u32) {
        let Some(rank) = self.recommender.popularity_ranks[item as usize] else { return };
        let count = &mut self.consumption_counts[rank as usize];
        *count += 1;
        if *count == 1
            && let Some(weights) = &self.recommender.ease_weights
        {
            ndarray::aview_mut1(&mut self.scores).scaled_add(1.0, &weights.row(rank as usize));
        }
        if let Some(scorer) = &mut self.session_scorer {
            scorer.record_consumption(rank as usize, *count);
        }
    }

    /// Returns the top `slate_size` items and their scores. Ties go to the more popular item.
    pub fn recommend_slate(
        &self,
        slate_size: usize,
        include_consumed: bool,
    ) -> (Vec<u32>, Vec<f64>) {
        let compare_scores =
            |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let session_scores =
            self.session_scorer.as_ref().map(|scorer| scorer.compute_scores(aview1(&self.scores)));
        let scores = session_scores.as_ref().and_then(Array1::as_slice).unwrap_or(&self.scores);
        // Top-k selection in one pass: a full buffer is reduced to its better half.
        let mut candidates = Vec::with_capacity(2 * slate_size);
        let mut min_score = f32::NEG_INFINITY;
        for (index, &score) in scores.iter().enumerate() {
            if score > min_score && (include_consumed || self.consumption_counts[index] == 0) {
                candidates.push((score, index));
                if candidates.len() == 2 * slate_size {
                    let (_, &mut (cutoff_score, _), _) =
                        candidates.select_nth_unstable_by(slate_size - 1, compare_scores);
                    min_score = cutoff_score;
                    candidates.truncate(slate_size);
                }
            }
        }
        candidates.sort_unstable_by(compare_scores);
        candidates
            .into_iter()
            .take(slate_size)
            .map(|(score, index)| (self.recommender.items[index], f64::from(score)))
            .unzip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ease_is_personalised_and_popularity_is_not() {
        let histories = [vec![0, 1], vec![0, 1], vec![0, 1], vec![2, 3], vec![2, 3], vec![1]];
        let recommend_after_item_two = |kind, include_consumed| {
            let recommender = BaselineRecommender::train(kind, &histories, 5, 10);
            let mut scorer = recommender.create_scorer();
            scorer.record_consumption(2);
            scorer.recommend_slate(4, include_consumed).0
        };
        assert_eq!(recommend_after_item_two(RecommenderKind::Ease, false)[0], 3);
        assert_eq!(recommend_after_item_two(RecommenderKind::Popularity, false), [1, 0, 3]);
        assert_eq!(recommend_after_item_two(RecommenderKind::Popularity, true), [1, 0, 2, 3]);
    }
}
