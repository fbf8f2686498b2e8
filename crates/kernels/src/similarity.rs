//! Per-lane sums of a batch's similarities to the recent history.
//!
//! The *centred cosine* of two items is their cosine once the slate's mean is subtracted from
//! both. It ignores what all candidates share, which in text embeddings is most of each vector.

use wide::f32x8;

use crate::lanes::{Lanes, sqrt_f32};

/// Added to a centred item's squared length, which is zero if the item equals the mean.
pub const CENTRED_LENGTH_FLOOR: f32 = 0.02;

/// The weights of one row of the history in each of the sums.
#[derive(Clone, Copy, Default)]
pub struct RecencyWeights {
    pub session: f32,
    pub recent: f32,
    pub interest: f32,
    /// 1 if the row counts towards the highest cosine, and otherwise 0.
    pub latest: f32,
}

/// What centres one item's cosines.
#[derive(Clone, Copy, Default)]
pub struct Centring {
    offset: f32,
    inverse_length: f32,
}

impl Centring {
    /// `mean_cosine` is the item's with the slate, and `mean_square` the mean's squared length.
    pub fn new(mean_cosine: f32, mean_square: f32) -> Self {
        let offset = mean_cosine - mean_square / 2.0;
        Self { offset, inverse_length: 1.0 / sqrt_f32(1.0 + CENTRED_LENGTH_FLOOR - 2.0 * offset) }
    }
}

/// From unit Euclidean `distances`, with s the cosine, c the centred cosine and p = max(c, 0)²:
/// Σ session × p, Σ session × c, Σ recent × p, Σ interest × s, and the highest s.
pub fn compute_similarity_sums(
    distances: &[Lanes],
    weights: &[RecencyWeights],
    row_centrings: &[Centring],
    lane_centrings: &[Centring],
) -> [Lanes; 5] {
    let (mut offsets, mut inverse_lengths) = (Lanes::default(), Lanes::default());
    for ((offset, inverse_length), lane) in
        offsets.iter_mut().zip(&mut inverse_lengths).zip(lane_centrings)
    {
        (*offset, *inverse_length) = (lane.offset, lane.inverse_length);
    }
    let (offsets, inverse_lengths) = (f32x8::from(offsets), f32x8::from(inverse_lengths));
    let mut sums = [f32x8::ZERO; 5];
    for ((&distance, weight), row) in distances.iter().zip(weights).zip(row_centrings) {
        let cosine = f32x8::ONE - f32x8::from(distance) * f32x8::from(distance) * 0.5;
        let centred = (cosine - offsets - row.offset) * inverse_lengths * row.inverse_length;
        let closeness = centred.fast_max(f32x8::ZERO) * centred;
        sums[0] += closeness * weight.session;
        sums[1] += centred * weight.session;
        sums[2] += closeness * weight.recent;
        sums[3] += cosine * weight.interest;
        sums[4] = sums[4].fast_max(cosine * weight.latest);
    }
    bytemuck::cast(sums)
}
