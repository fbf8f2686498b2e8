//! Manhattan and Chebyshev distances, which cannot be derived from a dot product.

use alloc::vec::Vec;

use wide::{f32x8, i32x8};

use crate::lanes::{CoordinatePair, Lanes, TILE_ROWS, pad_tile, resize_zeroed};
use crate::vectors::VectorTable;

/// The coordinates of the batch and of one tile, as floats.
#[derive(Default)]
pub(crate) struct CoordinateBuffers {
    queries: Vec<f32x8>,
    tile: Vec<f32x8>,
}

impl CoordinateBuffers {
    pub(crate) fn load_queries(&mut self, pairs: &[CoordinatePair], steps: f32x8) {
        resize_zeroed(&mut self.queries, pairs.len() * 2);
        for (slots, &pair) in self.queries.as_chunks_mut::<2>().0.iter_mut().zip(pairs) {
            let packed: i32x8 = bytemuck::cast(pair);
            let halves = [(packed << 16_u32) >> 16_u32, packed >> 16_u32];
            *slots = halves.map(|half| half.round_float() * steps);
        }
    }

    /// Folds the absolute differences of all coordinates with `combine`.
    #[inline(always)]
    pub(crate) fn compute_distances(
        &mut self,
        targets: &VectorTable,
        rows: &[u32],
        normalize: bool,
        output: &mut [Lanes],
        combine: impl Fn(f32x8, f32x8) -> f32x8,
    ) {
        let width = self.queries.len();
        for (rows, output) in rows.chunks(TILE_ROWS).zip(output.as_chunks_mut::<TILE_ROWS>().0) {
            self.load_tile(targets, pad_tile(rows), normalize);
            let values: &[f32] = bytemuck::cast_slice(&self.tile);
            let rows: [_; TILE_ROWS] = core::array::from_fn(|row| &values[row * width..][..width]);
            let mut totals = [f32x8::ZERO; TILE_ROWS];
            for (index, &column) in self.queries.iter().enumerate() {
                for (total, row) in totals.iter_mut().zip(rows) {
                    *total = combine(*total, (column - f32x8::splat(row[index])).abs());
                }
            }
            *output = totals.map(f32x8::to_array);
        }
    }

    #[inline(never)]
    fn load_tile(&mut self, targets: &VectorTable, rows: [u32; TILE_ROWS], normalize: bool) {
        let block_count = self.queries.len() / 8;
        resize_zeroed(&mut self.tile, block_count * TILE_ROWS);
        for (slots, row) in self.tile.chunks_mut(block_count).zip(rows) {
            let scale = targets.get_scale(row);
            let step = f32x8::splat(if normalize { scale.step } else { scale.step * scale.length });
            for (slot, &block) in slots.iter_mut().zip(targets.get_blocks(row)) {
                *slot = i32x8::from_i16x8(block).round_float() * step;
            }
        }
    }
}
