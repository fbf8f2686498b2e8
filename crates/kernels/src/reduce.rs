//! Per-lane reductions of a batch's distances.

use core::ops::Range;

use wide::f32x8;

use crate::lanes::{LANES, Lanes};

/// Single precision is exact enough for this many terms; their totals add up in double.
const F32_TERM_COUNT: usize = 32;

/// Each lane's Σ weight × distance.
pub fn compute_weighted_sums(distances: &[Lanes], weights: &[f32]) -> [f64; LANES] {
    let mut totals = [0.0; LANES];
    for (distances, weights) in distances.chunks(F32_TERM_COUNT).zip(weights.chunks(F32_TERM_COUNT))
    {
        let mut sums = f32x8::ZERO;
        for (&distance, &weight) in distances.iter().zip(weights) {
            sums += f32x8::from_array(distance) * f32x8::splat(weight);
        }
        for (total, sum) in totals.iter_mut().zip(sums.to_array()) {
            *total += f64::from(sum);
        }
    }
    totals
}

/// A weighted sum whose earlier terms decay as later ones are added, and its total weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DecayedSum {
    pub sum: f64,
    pub weight: f64,
}

impl DecayedSum {
    /// Horner's rule needs no power per term, and cannot underflow as a whole.
    #[inline(always)]
    pub fn add(&mut self, distance: f32, decay_factor: f64) {
        self.sum = self.sum * decay_factor + f64::from(distance);
        self.weight = self.weight * decay_factor + 1.0;
    }
}

/// Each lane's decayed sum over its own span of rows. Spans start and end in ascending order.
pub fn compute_decayed_sums(
    distances: &[Lanes],
    decay_factors: &[f64],
    spans: &[Range<usize>],
) -> [DecayedSum; LANES] {
    let mut lanes = [DecayedSum::default(); LANES];
    let shared_start = spans[spans.len() - 1].start;
    let shared_end = spans[0].end.max(shared_start);
    let add_unshared_rows = |lanes: &mut [DecayedSum; LANES], limits: Range<usize>| {
        for (lane, (sum, span)) in lanes.iter_mut().zip(spans).enumerate() {
            for row in span.start.max(limits.start)..span.end.min(limits.end) {
                sum.add(distances[row][lane], decay_factors[row]);
            }
        }
    };

    add_unshared_rows(&mut lanes, 0..shared_start);
    let mut sums = lanes.map(|lane| lane.sum);
    let mut weights = lanes.map(|lane| lane.weight);
    let shared = shared_start..shared_end;
    for (distances, &decay_factor) in distances[shared.clone()].iter().zip(&decay_factors[shared]) {
        for lane in 0..LANES {
            let mut lane_sum = DecayedSum { sum: sums[lane], weight: weights[lane] };
            lane_sum.add(distances[lane], decay_factor);
            (sums[lane], weights[lane]) = (lane_sum.sum, lane_sum.weight);
        }
    }
    lanes = core::array::from_fn(|lane| DecayedSum { sum: sums[lane], weight: weights[lane] });
    add_unshared_rows(&mut lanes, shared_end..usize::MAX);
    lanes
}

/// The weighted mean of consecutive rows.
#[derive(Clone, Copy)]
pub struct Centroid {
    pub member_count: usize,
    /// The members' mean squared distance from it.
    pub variance: f32,
    pub weight: f32,
}

/// Each lane's Σ weight × distance to centroid, from its Euclidean distances to their members.
/// `fractions` holds each member's weight in its centroid.
pub fn sum_centroid_distances(
    distances: &[Lanes],
    fractions: &[f32],
    centroids: &[Centroid],
) -> Lanes {
    let mut members = distances.iter().zip(fractions);
    let mut total = f32x8::ZERO;
    for centroid in centroids {
        let mut square = f32x8::splat(-centroid.variance);
        for (&distance, &fraction) in members.by_ref().take(centroid.member_count) {
            square +=
                f32x8::from_array(distance) * f32x8::from_array(distance) * f32x8::splat(fraction);
        }
        total += square.fast_max(f32x8::ZERO).sqrt() * f32x8::splat(centroid.weight);
    }
    total.to_array()
}
