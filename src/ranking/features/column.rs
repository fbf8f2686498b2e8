//! One feature's values over a slate, and their scaling to [-1, 1].

use alloc::vec::Vec;

use crate::base::pad_to_length;
use crate::base::{IndexSorter, create_filled, math};
use crate::ranking::scores::CandidateScores;

#[derive(Default)]
pub(crate) struct FeatureColumn {
    /// By index in the slate, and NaN where unknown.
    pub values: Vec<f64>,
    /// Values closer than this differ only by rounding error.
    pub resolution: f64,
}

/// Statistics of a column, over the candidates that are counted.
#[derive(Clone, Copy, Default)]
pub(crate) struct SummaryStats {
    pub mean: f64,
    pub sd: f64,
    pub min: f64,
    /// Zero if all values are within the column's resolution.
    pub range: f64,
}

impl SummaryStats {
    pub fn get_max(&self) -> f64 {
        self.min + self.range
    }

    /// Min-max scaling to [-1, 1].
    pub fn scale_value(&self, value: f64) -> f64 {
        if self.range == 0.0 {
            return 0.0;
        }
        ((value - self.min) / self.range * 2.0 - 1.0).clamp(-1.0, 1.0)
    }
}

impl FeatureColumn {
    #[inline(never)]
    pub fn reset(&mut self, candidate_count: usize, resolution: f64) {
        self.values.clear();
        pad_to_length(&mut self.values, candidate_count, f64::NAN);
        self.resolution = resolution;
    }

    /// Among candidates with equal relevance, makes values within the resolution equal. Otherwise
    /// rounding error would decide their order.
    pub fn merge_near_ties(&mut self, sorter: &mut IndexSorter, scores: &[CandidateScores]) {
        sorter.clear();
        for (index, &value) in self.values.iter().enumerate() {
            if value.is_finite() {
                sorter.push(value, index);
            }
        }
        let mut group_values = create_filled(f64::NEG_INFINITY, scores.len());
        for index in sorter.sort_ascending() {
            let group_value = &mut group_values[scores[index].tie_group as usize];
            if self.values[index] - *group_value > self.resolution {
                *group_value = self.values[index];
            }
            self.values[index] = *group_value;
        }
    }

    pub fn compute_stats(&self, scores: &[CandidateScores]) -> SummaryStats {
        // Sums are relative to the first value, so that a small variance survives cancellation.
        let (mut count, mut origin, mut sum, mut sum_of_squares) = (0.0, 0.0, 0.0, 0.0);
        let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
        for (&value, scores) in self.values.iter().zip(scores) {
            if value.is_finite() && scores.is_counted {
                if count == 0.0 {
                    origin = value;
                }
                count += 1.0;
                sum += value - origin;
                sum_of_squares += (value - origin) * (value - origin);
                min = if value < min { value } else { min };
                max = if value > max { value } else { max };
            }
        }
        if count == 0.0 {
            return SummaryStats::default();
        }
        let offset = sum / count;
        let range = if max - min > self.resolution { max - min } else { 0.0 };
        let sd = math::sqrt((sum_of_squares / count - offset * offset).abs());
        SummaryStats { mean: origin + offset, sd, min, range }
    }
}
