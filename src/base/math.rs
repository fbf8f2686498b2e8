//! Math functions that need no standard library and give the same bits on every platform.

pub use libm::{exp, log};
pub(crate) use sidetrail_kernels::sqrt;

/// Rounds to the nearest integer, ties to even. Adding 1.5 × 2⁵² shifts the fraction out.
pub(crate) fn round(value: f64) -> f64 {
    const SHIFT: f64 = 1.5 * (1_u64 << 52) as f64;
    value + SHIFT - SHIFT
}

/// 0 up to `start`, 1 from `end` on, and linear between them.
#[inline(never)]
pub(crate) fn linear_step(value: f64, start: f64, end: f64) -> f64 {
    ((value - start) / (end - start)).clamp(0.0, 1.0)
}
