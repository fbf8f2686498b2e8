//! The SIMD shapes that all kernels share.

use alloc::vec::Vec;

use bytemuck::Zeroable;
use wide::{f32x4, f64x2, i16x8};

/// Query items in one batch.
pub const LANES: usize = 8;

/// One number for each item of a batch.
pub type Lanes = [f32; LANES];

/// Target rows in one tile. Their eight sums, a coordinate pair and a product fill the 16
/// registers of x86.
pub(crate) const TILE_ROWS: usize = 4;

/// Two adjacent coordinates of each of a batch's eight vectors.
pub(crate) type CoordinatePair = [i16x8; 2];

/// Extends a short last tile by repeating its last row.
#[inline(always)]
pub(crate) fn pad_tile(rows: &[u32]) -> [u32; TILE_ROWS] {
    core::array::from_fn(|index| rows[index.min(rows.len() - 1)])
}

/// `Vec::resize` with zeros. Not inlined, and a plain loop, because this crate is compiled for speed.
#[inline(never)]
pub(crate) fn resize_zeroed<T: Zeroable>(values: &mut Vec<T>, length: usize) {
    values.truncate(length);
    while values.len() < length {
        values.push(T::zeroed());
    }
}

/// One copy of `value` for each of `item_count` items, padded to full lanes.
#[inline(never)]
pub fn create_column(value: f32, item_count: usize) -> Vec<Lanes> {
    let mut column = Vec::with_capacity(item_count.div_ceil(LANES));
    (0..item_count.div_ceil(LANES)).for_each(|_| column.push([value; LANES]));
    column
}

/// The square root, which `core` lacks.
#[inline]
pub fn sqrt(value: f64) -> f64 {
    f64x2::splat(value).sqrt().to_array()[0]
}

#[inline(always)]
pub(crate) fn sqrt_f32(value: f32) -> f32 {
    f32x4::splat(value).sqrt().to_array()[0]
}
