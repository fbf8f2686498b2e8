//! The recent consumptions in one feature space, with the weights that a slate is compared by.

use alloc::vec::Vec;

use sidetrail_kernels::RecencyWeights;

use super::cache::VarietyCache;
use crate::base::pad_to_length;
use crate::base::time::MINUTE_MS;
use crate::base::{Timestamp, math};
use crate::config::{Distance, VarietyOptions, Weighting};
use crate::history::{Catalogue, FeatureSpace};

/// How many of the latest consumptions have recency weights.
const RECENT_LENGTH: usize = 32;
/// How many of them are searched for a repeated topic.
const LATEST_LENGTH: usize = 16;
/// The session's weights halve in this time, and also with every second consumption.
const SESSION_HALF_LIFE_MS: f64 = 5.0 * MINUTE_MS;
/// 2^(−1/16): the weights of interests halve with every 16th consumption.
const INTEREST_DECAY: f32 = 0.957_603_3;
/// Keeps denormal numbers, which are slow, out of the kernels.
const MIN_WEIGHT: f64 = 1e-20;
/// Keeps the squares of product varieties from underflowing.
const MIN_DECAY: f64 = 1e-30;

/// Lists each distinct row once, the latest first. The weights of a row's repeats are added up.
#[derive(Default)]
pub(crate) struct RecentHistoryProfile {
    pub rows: Vec<u32>,
    /// Decayed by time, and normalized to a sum of 1.
    pub weights: Vec<f32>,
    /// For the leading rows only. Each kind but `latest` is normalized to a sum of 1.
    pub recency_weights: Vec<RecencyWeights>,
    /// How often each row was consumed.
    pub counts: Vec<f32>,
    /// The consumption index of each row's latest consumption.
    pub consumption_indices: Vec<u32>,
    pub consumption_count: usize,
    /// The quantization error of a mean distance under `weights`: closer values count as equal.
    pub resolution: f64,
    /// The same for a cosine with the latest row.
    pub cosine_resolution: f64,
    /// Differs after every rebuild, so that derived results can be cached by it.
    pub revision: u64,
    latest_time: Timestamp,
    /// The sum of `weights` at `latest_time`, before normalization.
    total_weight: f64,
    /// The same for the session's weights.
    session_weight: f32,
}

impl RecentHistoryProfile {
    /// Collects the consumptions that an item at `consumption_index` would be compared with.
    /// `slots` is scratch space.
    pub(super) fn rebuild(
        &mut self,
        cache: &VarietyCache,
        consumption_index: usize,
        now: Timestamp,
        options: &VarietyOptions,
        slots: &mut Vec<u32>,
    ) {
        let entries = cache.get_compared_entries(consumption_index, options);
        self.rows.clear();
        self.weights.clear();
        self.recency_weights.clear();
        self.counts.clear();
        self.consumption_indices.clear();
        (self.consumption_count, self.total_weight) = (entries.len(), 0.0);
        self.latest_time = if entries.is_empty() { now } else { cache.times[entries.end - 1] };

        let (mut weight, mut interest, mut totals) = (1.0, 1.0, RecencyWeights::default());
        for (recency, entry) in entries.rev().enumerate() {
            if !options.has_memoryless_decay() {
                weight = options.compute_decay(now.millis_since(cache.times[entry]));
            }
            let row = cache.rows[entry];
            if slots.len() <= row as usize {
                pad_to_length(slots, row as usize + 1, 0);
            }
            // A sparse set: a slot is valid only if `rows` points back at it.
            let slot = &mut slots[row as usize];
            if self.rows.get(*slot as usize) != Some(&row) {
                *slot = self.rows.len() as u32;
                self.rows.push(row);
                self.weights.push(0.0);
                self.counts.push(0.0);
                self.consumption_indices.push(cache.consumption_indices[entry]);
            }
            self.weights[*slot as usize] += weight.max(MIN_WEIGHT) as f32;
            self.counts[*slot as usize] += 1.0;
            if recency < RECENT_LENGTH {
                let age_ms = self.latest_time.millis_since(cache.times[entry]);
                let session = halve(age_ms / SESSION_HALF_LIFE_MS + recency as f64 / 2.0) as f32;
                pad_to_length(
                    &mut self.recency_weights,
                    self.rows.len(),
                    RecencyWeights::default(),
                );
                let row_weights = &mut self.recency_weights[*slot as usize];
                if recency < LATEST_LENGTH {
                    row_weights.latest = 1.0;
                }
                for sums in [row_weights, &mut totals] {
                    sums.session += session;
                    sums.recent += 1.0 / (1 + recency) as f32;
                    sums.interest += interest;
                }
                interest *= INTEREST_DECAY;
            }
            self.total_weight += weight;
            weight *= cache.decay_factors[entry];
        }
        let total: f64 = self.weights.iter().map(|&weight| f64::from(weight)).sum();
        self.weights.iter_mut().for_each(|weight| *weight *= (1.0 / total) as f32);
        for weights in &mut self.recency_weights {
            weights.session /= totals.session;
            weights.recent /= totals.recent;
            weights.interest /= totals.interest;
        }
        self.session_weight = totals.session;
    }

    /// The rows that have recency weights.
    pub fn get_recent_rows(&self) -> &[u32] {
        &self.rows[..self.recency_weights.len()]
    }

    /// The rows of the latest consumptions, or `None` if two of them have the same row.
    pub fn get_latest_rows_if_distinct(&self) -> Option<&[u32]> {
        let count = self.consumption_count.min(LATEST_LENGTH);
        let last_weights = self.recency_weights.get(count.wrapping_sub(1))?;
        (last_weights.latest > 0.0).then(|| &self.rows[..count])
    }

    /// The sum of the session's weights at `now`, before normalization.
    pub fn compute_session_weight(&self, now: Timestamp) -> f64 {
        let age_ms = now.millis_since(self.latest_time).max(0.0);
        f64::from(self.session_weight) * halve(age_ms / SESSION_HALF_LIFE_MS)
    }

    pub(super) fn update_resolutions(
        &mut self,
        space: FeatureSpace,
        catalogue: &Catalogue,
        options: &VarietyOptions,
    ) {
        const F32_RESOLUTION: f64 = 1e-5;
        /// A rounding error has a standard deviation of 0.29 steps. This spans four on either side.
        const ERROR_SPAN_STEPS: f64 = 2.3;
        const CANDIDATE_STEP: f64 = 1.0 / 32_767.0;

        (self.resolution, self.cosine_resolution) = (F32_RESOLUTION, F32_RESOLUTION);
        let (FeatureSpace::Embedding(model), Some(&latest_row)) = (space, self.rows.first()) else {
            return;
        };
        let vectors = &catalogue.features.vectors;
        self.cosine_resolution =
            ERROR_SPAN_STEPS * (f64::from(vectors.get_scale(latest_row).step) + CANDIDATE_STEP);
        let (mut squared_step, mut mean_length) = (0.0, 0.0);
        for (&row, &weight) in self.rows.iter().zip(&self.weights) {
            let (scale, weight) = (vectors.get_scale(row), f64::from(weight));
            squared_step += weight * weight * f64::from(scale.step * scale.step);
            mean_length += weight * f64::from(scale.length);
        }
        self.resolution = ERROR_SPAN_STEPS * (math::sqrt(squared_step) + CANDIDATE_STEP);
        if options.distance == Distance::Manhattan {
            self.resolution *= math::sqrt(model.dimensions.into());
        }
        if !options.normalize && options.distance != Distance::Cosine {
            self.resolution *= mean_length;
        }
    }

    /// The factor that turns a mean distance into the product variety that `options` define.
    pub fn get_weighting_factor(&self, now: Timestamp, options: &VarietyOptions) -> f64 {
        match options.weighting {
            Weighting::Average => 1.0,
            Weighting::Sum if options.has_memoryless_decay() => {
                self.total_weight
                    * options.compute_decay(now.millis_since(self.latest_time)).max(MIN_DECAY)
            }
            Weighting::Sum => self.total_weight,
        }
    }
}

/// 2^(−`half_life_count`), but large enough that no product with it is denormal.
fn halve(half_life_count: f64) -> f64 {
    math::exp(-core::f64::consts::LN_2 * half_life_count.min(40.0))
}
