//! An item's mean cosine with many rows, which is one dot product with their mean.

use alloc::vec::Vec;

use bytemuck::cast_slice;
use wide::{f32x8, i32x8};

use crate::batch::{BatchDistanceKernel, Table};
use crate::distance_kind::DistanceKind;
use crate::lanes::resize_zeroed;
use crate::vectors::{Precision, VectorTable};

/// Holds reusable buffers.
#[derive(Default)]
pub struct MeanCosines {
    vector_sum: Vec<f32x8>,
    quantized_sum: VectorTable,
    /// By member. All are zero between calls.
    member_sums: Vec<f32>,
    cosines: Vec<f32>,
}

impl MeanCosines {
    /// For each row of both `queries` in turn, its mean cosine with `rows`, which must not be
    /// empty. All tables must hold vectors of one dimension, or all sets.
    pub fn compute_cosines(
        &mut self,
        (table, rows): (Table, &[u32]),
        queries: [(Table, &[u32]); 2],
        kernel: &mut BatchDistanceKernel,
    ) -> &[f32] {
        let Self { vector_sum, quantized_sum, member_sums, cosines } = self;
        let fraction = 1.0 / rows.len() as f32;
        cosines.clear();
        match table {
            Table::Vectors(vectors) => {
                vector_sum.clear();
                resize_zeroed(vector_sum, vectors.get_blocks(rows[0]).len());
                for &row in rows {
                    let step = f32x8::splat(vectors.get_scale(row).step * fraction);
                    for (sum, &block) in vector_sum.iter_mut().zip(vectors.get_blocks(row)) {
                        *sum += i32x8::from_i16x8(block).round_float() * step;
                    }
                }
                quantized_sum.clear();
                // Opposite vectors have a mean of zero.
                if quantized_sum.push(cast_slice(vector_sum), Precision::Word).is_ok() {
                    let mean = (Table::Vectors(quantized_sum), 0);
                    let length = quantized_sum.get_scale(0).length;
                    for query in queries {
                        let distances =
                            kernel.compute_distances_from_one(DistanceKind::Cosine, mean, query);
                        for distance in &distances.as_flattened()[..query.1.len()] {
                            cosines.push((1.0 - distance) * length);
                        }
                    }
                }
            }
            Table::Sets(sets) => {
                for &row in rows {
                    for &member in sets.get_members(row) {
                        if member_sums.len() <= member as usize {
                            resize_zeroed(member_sums, member as usize + 1);
                        }
                        member_sums[member as usize] += sets.get_step(row) * fraction;
                    }
                }
                for query in queries {
                    let (Table::Sets(query_sets), query_rows) = query else { break };
                    for &row in query_rows {
                        let members = query_sets.get_members(row).iter();
                        let sums = members.filter_map(|&member| member_sums.get(member as usize));
                        cosines.push(sums.sum::<f32>() * query_sets.get_step(row));
                    }
                }
                for &row in rows {
                    sets.get_members(row)
                        .iter()
                        .for_each(|&member| member_sums[member as usize] = 0.0);
                }
            }
            Table::Identities => {}
        }
        resize_zeroed(cosines, queries[0].1.len() + queries[1].1.len());
        cosines
    }
}
