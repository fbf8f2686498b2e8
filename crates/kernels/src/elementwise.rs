//! Element-wise operations that a greedy diversifier applies to all candidates at each pick.
//!
//! All slices here hold one number per candidate, padded to whole [`Lanes`].

use wide::{f32x4, f32x8};

use crate::lanes::{LANES, Lanes};

/// The fraction of a bonus that may be quantization error.
const RELATIVE_ERROR: f32 = 2e-4;

/// The first index at which `base + factor × bonus` is greatest. A later index wins only if
/// it exceeds the earlier one by more than that error.
pub fn find_argmax_of_sum(base: &[Lanes], factor: f32, bonus: &[Lanes]) -> usize {
    let mut best = (0, f32::NEG_INFINITY);
    for (index, (&base, &bonus)) in base.iter().zip(bonus).enumerate() {
        let sums = f32x8::from_array(base) + f32x8::splat(factor) * f32x8::from_array(bonus);
        if sums.simd_gt(f32x8::splat(best.1)).any() {
            for (lane, sum) in sums.to_array().into_iter().enumerate() {
                if sum > best.1 {
                    best = (index * LANES + lane, sum + RELATIVE_ERROR * factor * bonus[lane]);
                }
            }
        }
    }
    best.0
}

/// `values -= factor × other`.
#[inline(never)]
pub fn subtract_scaled(values: &mut [Lanes], factor: f32, other: &[Lanes]) {
    for (values, &other) in values.iter_mut().zip(other) {
        *values = (f32x8::from_array(*values) - f32x8::splat(factor) * f32x8::from_array(other))
            .to_array();
    }
}

/// `values = min(values, other)`.
pub fn apply_min(values: &mut [Lanes], other: &[Lanes]) {
    for (values, &other) in values.iter_mut().zip(other) {
        *values = f32x8::from_array(*values).fast_min(f32x8::from_array(other)).to_array();
    }
}

/// Replaces each x by ln(1 + x).
pub fn apply_log_one_plus(values: &mut [Lanes]) {
    // Four lanes at a time, because eight would compile the polynomial twice.
    for values in values.as_flattened_mut().as_chunks_mut().0 {
        *values = (f32x4::from_array(*values) + f32x4::ONE).ln().to_array();
    }
}
