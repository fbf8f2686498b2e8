//! Each candidate's component orthogonal to the span of those picked: an incremental Cholesky
//! factorisation, which needs cosines alone and so serves vectors and sets alike.

use alloc::vec::Vec;

use wide::f32x8;

use crate::elementwise::subtract_scaled;
use crate::lanes::{LANES, Lanes, create_column, resize_zeroed, sqrt_f32};

/// A smaller squared residual is rounding error in the cosines.
const MIN_SQUARED_RESIDUAL: f32 = 1e-3;

pub struct Residuals {
    /// Each item's squared length: 1, plus that of any coordinate that all of them share.
    squared_length: f32,
    window: usize,
    pick_count: usize,
    squared_residuals: Vec<Lanes>,
    /// A ring buffer with a column for each recent pick: every item's component along it.
    columns: Vec<Lanes>,
    column: Vec<Lanes>,
}

impl Residuals {
    /// Only the latest `window` selections count.
    pub fn new(item_count: usize, squared_length: f32, window: usize) -> Self {
        Self {
            squared_length,
            window,
            pick_count: 0,
            column: create_column(squared_length, item_count),
            squared_residuals: create_column(squared_length, item_count),
            columns: Vec::new(),
        }
    }

    pub fn reset(&mut self) {
        self.squared_residuals.fill([self.squared_length; LANES]);
        self.columns.clear();
        self.pick_count = 0;
    }

    /// Removes from every item its component along `pick`, whose cosine `distances` are given.
    pub fn project_out(&mut self, pick: usize, distances: &[Lanes]) {
        let column_length = self.squared_residuals.len();
        self.column.fill([self.squared_length; LANES]);
        subtract_scaled(&mut self.column, 1.0, distances);
        for earlier in self.columns.chunks_exact(column_length) {
            subtract_scaled(&mut self.column, earlier.as_flattened()[pick], earlier);
        }
        let pivot = self.squared_residuals.as_flattened()[pick];
        let scale =
            f32x8::splat(if pivot > MIN_SQUARED_RESIDUAL { 1.0 / sqrt_f32(pivot) } else { 0.0 });

        if self.pick_count < self.window {
            let length = self.columns.len() + column_length;
            resize_zeroed(&mut self.columns, length);
        }
        let slot = &mut self.columns[self.pick_count % self.window * column_length..];
        for ((square, slot), &column) in
            self.squared_residuals.iter_mut().zip(slot).zip(&self.column)
        {
            let (evicted, added) = (f32x8::from_array(*slot), f32x8::from_array(column) * scale);
            *square = (f32x8::from_array(*square) + evicted * evicted - added * added).to_array();
            *slot = added.to_array();
        }
        self.pick_count += 1;
    }

    /// Each item's residual length, times its weight.
    pub fn compute_weighted_lengths(&mut self, weights: &[Lanes]) -> &[Lanes] {
        for ((output, &square), &weight) in
            self.column.iter_mut().zip(&self.squared_residuals).zip(weights)
        {
            let square = f32x8::from_array(square);
            let length = (square & square.simd_gt(f32x8::splat(MIN_SQUARED_RESIDUAL))).sqrt();
            *output = (length * f32x8::from_array(weight)).to_array();
        }
        &self.column
    }
}
