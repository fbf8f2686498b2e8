//! A session-aware recommender after SLIST (Choi et al., 2021): a ridge regression from a user's
//! last items to their next items, combined with EASE.

use std::collections::VecDeque;

use ndarray::parallel::prelude::*;
use ndarray::{Array1, Array2, ArrayView1, Axis, NdFloat, Zip};

use super::dense_matrix::{invert_in_place, multiply_into};

const RIDGE_REGULARISATION: f64 = 200.0;
/// The regression's input is the last `PAST_LENGTH` items, with weights 1, `PAST_DECAY`, and so on.
const PAST_LENGTH: usize = 12;
const PAST_DECAY: f32 = 0.75;
/// Its target is the next `FUTURE_LENGTH` items, with weights 1, `FUTURE_DECAY`, and so on.
const FUTURE_LENGTH: usize = 6;
const FUTURE_DECAY: f32 = 0.7;
/// The decay per consumption of the history that the recency-weighted EASE term scores.
const EASE_HISTORY_DECAY: f32 = 0.85;
const PLAIN_EASE_WEIGHT: f32 = 0.5;
/// The weight of ln(1 + the user's consumption count of the item). It has no effect on slates
/// that exclude consumed items.
const REPEAT_WEIGHT: f32 = 2.0;

/// Fits the transition matrix W = (XᵀX + λI)⁻¹XᵀY. X and Y have one row for each boundary between
/// two consecutive items of a sequence: X holds the items before it, and Y those after it.
pub fn fit_transition_weights(sequences: &[Vec<u32>], item_count: usize) -> Array2<f32> {
    let mut occurrences = vec![Vec::new(); item_count];
    for sequence in sequences {
        for (index, &item) in sequence.iter().enumerate() {
            occurrences[item as usize].push((&sequence[..], index));
        }
    }
    // The block frees the `f64` matrix before the next two are allocated.
    let inverse = {
        let mut gram: Array2<f64> = multiply_past_transposed(&occurrences, iter_past_items);
        gram.diag_mut().mapv_inplace(|value| value + RIDGE_REGULARISATION);
        invert_in_place(gram.view_mut());
        gram.mapv(|value| value as f32)
    };
    let cross_products: Array2<f32> = multiply_past_transposed(&occurrences, iter_future_items);
    let mut weights = Array2::zeros((item_count, item_count));
    multiply_into(weights.view_mut(), 0.0, 1.0, inverse.view(), cross_products.view());
    weights
}

/// Computes XᵀM, where `iter_row` yields the `(item, value)` entries of M's row for a boundary.
/// `occurrences` holds each item's `(sequence, index)` pairs.
fn multiply_past_transposed<'a, T: NdFloat + From<f32>, Row: Iterator<Item = (&'a u32, f32)>>(
    occurrences: &[Vec<(&'a [u32], usize)>],
    iter_row: impl Fn(&'a [u32], usize) -> Row + Sync,
) -> Array2<T> {
    let mut product = Array2::zeros((occurrences.len(), occurrences.len()));
    product.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(item, mut row)| {
        for &(sequence, index) in &occurrences[item] {
            let boundaries = (index + 1..sequence.len()).take(PAST_LENGTH);
            for (boundary, weight) in boundaries.zip(iter_powers(PAST_DECAY)) {
                for (&other, value) in iter_row(sequence, boundary) {
                    row[other as usize] += Into::<T>::into(weight * value);
                }
            }
        }
    });
    product
}

fn iter_past_items(sequence: &[u32], boundary: usize) -> impl Iterator<Item = (&u32, f32)> {
    sequence[..boundary].iter().rev().take(PAST_LENGTH).zip(iter_powers(PAST_DECAY))
}

fn iter_future_items(sequence: &[u32], boundary: usize) -> impl Iterator<Item = (&u32, f32)> {
    sequence[boundary..].iter().take(FUTURE_LENGTH).zip(iter_powers(FUTURE_DECAY))
}

fn iter_powers(base: f32) -> impl Iterator<Item = f32> {
    std::iter::successors(Some(1.0), move |power| Some(power * base))
}

/// The terms of one user's scores that depend on the order of their consumptions. An update takes
/// time linear in the number of items, whatever the length of the history.
pub struct SessionScorer<'a> {
    transition_weights: &'a Array2<f32>,
    ease_weights: &'a Array2<f32>,
    /// At most [`PAST_LENGTH`] items, oldest first.
    recent_items: VecDeque<usize>,
    transition_scores: Array1<f32>,
    decayed_ease_scores: Array1<f32>,
    repeat_scores: Array1<f32>,
}

impl<'a> SessionScorer<'a> {
    pub fn new(transition_weights: &'a Array2<f32>, ease_weights: &'a Array2<f32>) -> Self {
        let zeros = Array1::zeros(transition_weights.nrows());
        Self {
            transition_weights,
            ease_weights,
            recent_items: VecDeque::with_capacity(PAST_LENGTH),
            transition_scores: zeros.clone(),
            decayed_ease_scores: zeros.clone(),
            repeat_scores: zeros,
        }
    }

    /// `consumption_count` is the user's count for `item`, including this consumption.
    pub fn record_consumption(&mut self, item: usize, consumption_count: u32) {
        for (scores, decay, weights) in [
            (&mut self.transition_scores, PAST_DECAY, self.transition_weights),
            (&mut self.decayed_ease_scores, EASE_HISTORY_DECAY, self.ease_weights),
        ] {
            scores
                .zip_mut_with(&weights.row(item), |score, weight| *score = decay * *score + weight);
        }
        if self.recent_items.len() == PAST_LENGTH
            && let Some(expired_item) = self.recent_items.pop_front()
        {
            let expired_row = self.transition_weights.row(expired_item);
            self.transition_scores.scaled_add(-PAST_DECAY.powi(PAST_LENGTH as i32), &expired_row);
        }
        self.recent_items.push_back(item);
        self.repeat_scores[item] = REPEAT_WEIGHT * (consumption_count as f32).ln_1p();
    }

    /// The final score of each item. `ease_scores` are those of plain EASE for the same user.
    pub fn compute_scores(&self, ease_scores: ArrayView1<f32>) -> Array1<f32> {
        let standardise = create_standardiser(self.transition_scores.view());
        Zip::from(&self.transition_scores)
            .and(&self.decayed_ease_scores)
            .and(ease_scores)
            .and(&self.repeat_scores)
            .map_collect(|&transition, &decayed_ease, &ease, &repeat| {
                standardise(transition) + decayed_ease + PLAIN_EASE_WEIGHT * ease + repeat
            })
    }
}

/// Returns the function that maps an entry of `values` to its z-score, or to 0 if all are equal.
fn create_standardiser(values: ArrayView1<f32>) -> impl Fn(f32) -> f32 + use<> {
    let count = values.len() as f32;
    let mean = values.sum() / count;
    let variance = values.dot(&values) / count - mean * mean;
    let scale = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    move |value| (value - mean) * scale
}
