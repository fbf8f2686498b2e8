//! Cosine and unit Euclidean distances between vectors, from 16-bit dot products.

use alloc::vec::Vec;

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x4, i32x8};

use crate::distance_kind::{convert_to_cosine_distance, convert_to_unit_euclidean};
use crate::dot_products::{compute_dot_products, pack_queries};
use crate::lanes::{CoordinatePair, LANES, Lanes, TILE_ROWS, pad_tile, resize_zeroed};
use crate::vectors::{Block, VectorTable};

/// Transposes eight vectors, so that each is in one lane of `pairs`.
pub(crate) fn interleave_queries(
    vectors: &VectorTable,
    rows: [u32; LANES],
    pairs: &mut Vec<CoordinatePair>,
) {
    let rows = rows.map(|row| vectors.get_blocks(row));
    resize_zeroed(pairs, rows[0].len() * 4);
    for (half, rows) in rows.as_chunks::<4>().0.iter().enumerate() {
        for (index, slots) in pairs.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let columns = transpose_4x4(rows.map(|row| cast(row[index])));
            for (slot, column) in slots.iter_mut().zip(columns) {
                slot[half] = cast(column);
            }
        }
    }
}

/// Eight shuffles. In WebAssembly, the `transpose` of `wide` moves one number at a time.
#[inline(always)]
fn transpose_4x4(rows: [i32x4; 4]) -> [i32x4; 4] {
    let interleave = |[a, b, c, d]: [f32x4; 4]| {
        [a.interleave_low(c), a.interleave_high(c), b.interleave_low(d), b.interleave_high(d)]
    };
    cast(interleave(interleave(cast(rows))))
}

/// Cosine distances from eight vectors to each row, or unit Euclidean ones if `is_euclidean`.
/// The square root is taken here, where it overlaps with the next tile's products.
pub(crate) fn compute_from_batch(
    query_pairs: &[CoordinatePair],
    query_steps: f32x8,
    targets: &VectorTable,
    rows: &[u32],
    is_euclidean: bool,
    output: &mut [Lanes],
) {
    let queries = pack_queries(query_pairs);
    for (rows, output) in rows.chunks(TILE_ROWS).zip(output.as_chunks_mut::<TILE_ROWS>().0) {
        let rows = pad_tile(rows);
        let products = compute_dot_products(&queries, rows.map(|row| targets.get_blocks(row)));
        for ((output, product), row) in output.iter_mut().zip(products).zip(rows) {
            let steps = query_steps * f32x8::splat(targets.get_scale(row).step);
            *output = convert_to_distances(product, steps, is_euclidean);
        }
    }
}

/// The same from one vector, eight rows to each element of `output`.
pub(crate) fn compute_from_one(
    query: &[Block],
    query_step: f32,
    targets: &VectorTable,
    rows: &[u32],
    is_euclidean: bool,
    output: &mut [Lanes],
) {
    for (rows, output) in rows.chunks(LANES).zip(output) {
        let mut products = [i32x4::ZERO; 2];
        let mut steps = [[0.0; TILE_ROWS]; 2];
        for ((rows, products), steps) in rows.chunks(TILE_ROWS).zip(&mut products).zip(&mut steps) {
            let rows = pad_tile(rows);
            let blocks = rows.map(|row| &targets.get_blocks(row)[..query.len()]);
            let mut sums = [i32x4::ZERO; TILE_ROWS];
            for (index, block) in query.iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(blocks) {
                    *sum += block.dot(row[index]);
                }
            }
            let [a, b, c, d] = transpose_4x4(sums);
            *products = a + b + c + d;
            *steps = rows.map(|row| targets.get_scale(row).step);
        }
        let steps = cast::<_, f32x8>(steps) * f32x8::splat(query_step);
        *output = convert_to_distances(cast(products), steps, is_euclidean);
    }
}

#[inline(always)]
fn convert_to_distances(dot_products: i32x8, steps: f32x8, is_euclidean: bool) -> Lanes {
    let distances = convert_to_cosine_distance(dot_products.round_float() * steps);
    if is_euclidean { convert_to_unit_euclidean(distances) } else { distances }.to_array()
}
