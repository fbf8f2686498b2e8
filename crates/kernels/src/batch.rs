//! The entry point for every distance: a batch of query items against many target rows.

use alloc::vec::Vec;

use bytemuck::cast;
use wide::{f32x8, i32x8};

use crate::coordinates::CoordinateBuffers;
use crate::cosine;
use crate::distance_kind::{DistanceKind, convert_to_euclidean};
use crate::lanes::{CoordinatePair, LANES, Lanes, TILE_ROWS, resize_zeroed};
use crate::overlap::MembershipIndex;
use crate::sets::SetTable;
use crate::vectors::VectorTable;

/// Where rows come from. Both sides of a comparison must be of one variant and dimension.
#[derive(Clone, Copy)]
pub enum Table<'a> {
    Vectors(&'a VectorTable),
    Sets(&'a SetTable),
    /// Rows are at distance 0 from themselves and 1 from all others.
    Identities,
}

/// Holds reusable buffers, so that computing distances allocates nothing.
#[derive(Default)]
pub struct BatchDistanceKernel {
    query_pairs: Vec<CoordinatePair>,
    coordinates: CoordinateBuffers,
    membership: MembershipIndex,
    distances: Vec<Lanes>,
}

impl BatchDistanceKernel {
    /// For each target row, its distances from the one to eight query rows. Lanes past the last
    /// query row are unspecified.
    pub fn compute_distances(
        &mut self,
        kind: DistanceKind,
        (query_table, query_rows): (Table, &[u32]),
        (target_table, target_rows): (Table, &[u32]),
    ) -> &[Lanes] {
        self.reserve_output(target_rows.len());
        let batch = core::array::from_fn(|lane| query_rows[lane.min(query_rows.len() - 1)]);
        match (query_table, target_table) {
            (Table::Vectors(queries), Table::Vectors(targets)) => {
                self.compute_vector_distances(kind, queries, batch, targets, target_rows);
            }
            (Table::Sets(queries), Table::Sets(targets)) => {
                self.membership.load_queries(queries, query_rows);
                self.membership.compute_distances(kind, targets, target_rows, &mut self.distances);
            }
            _ => {
                for (output, &row) in self.distances.iter_mut().zip(target_rows) {
                    let is_same = cast::<_, i32x8>(batch).simd_eq(i32x8::splat(row as i32));
                    *output = (f32x8::ONE & !cast::<_, f32x8>(is_same)).to_array();
                }
            }
        }
        &self.distances[..target_rows.len()]
    }

    /// Distances from one query row, eight target rows to an element, with the same bits as
    /// [`Self::compute_distances`] gives.
    pub fn compute_distances_from_one(
        &mut self,
        kind: DistanceKind,
        (query_table, query_row): (Table, u32),
        (target_table, target_rows): (Table, &[u32]),
    ) -> &[Lanes] {
        let is_euclidean = kind == DistanceKind::UNIT_EUCLIDEAN;
        if let (Table::Vectors(queries), Table::Vectors(targets)) = (query_table, target_table)
            && (is_euclidean || kind == DistanceKind::Cosine)
        {
            self.reserve_output(target_rows.len().div_ceil(LANES));
            let (query, step) = (queries.get_blocks(query_row), queries.get_scale(query_row).step);
            let output = &mut self.distances;
            cosine::compute_from_one(query, step, targets, target_rows, is_euclidean, output);
        } else {
            self.compute_distances(kind, (query_table, &[query_row]), (target_table, target_rows));
            let flat = self.distances.as_flattened_mut();
            for index in 0..target_rows.len() {
                flat[index] = flat[index * LANES];
            }
        }
        &self.distances[..target_rows.len().div_ceil(LANES)]
    }

    /// Leaves room for the padding of the last tile.
    fn reserve_output(&mut self, row_count: usize) {
        if self.distances.len() < row_count + TILE_ROWS {
            resize_zeroed(&mut self.distances, row_count + TILE_ROWS);
        }
    }

    fn compute_vector_distances(
        &mut self,
        kind: DistanceKind,
        queries: &VectorTable,
        batch: [u32; LANES],
        targets: &VectorTable,
        rows: &[u32],
    ) {
        cosine::interleave_queries(queries, batch, &mut self.query_pairs);
        let scales = batch.map(|row| queries.get_scale(row));
        let steps = f32x8::from_array(scales.map(|scale| scale.step));
        let lengths = f32x8::from_array(scales.map(|scale| scale.length));
        let (coordinates, output) = (&mut self.coordinates, &mut self.distances);

        if let DistanceKind::Manhattan { normalize } | DistanceKind::Chebyshev { normalize } = kind
        {
            coordinates
                .load_queries(&self.query_pairs, if normalize { steps } else { steps * lengths });
            return match kind {
                DistanceKind::Manhattan { .. } => {
                    coordinates.compute_distances(targets, rows, normalize, output, |a, b| a + b)
                }
                _ => {
                    coordinates.compute_distances(targets, rows, normalize, output, f32x8::fast_max)
                }
            };
        }
        let is_euclidean = kind == DistanceKind::UNIT_EUCLIDEAN;
        cosine::compute_from_batch(&self.query_pairs, steps, targets, rows, is_euclidean, output);
        if kind == (DistanceKind::Euclidean { normalize: false }) {
            for (output, &row) in output.iter_mut().zip(rows) {
                let target_length = targets.get_scale(row).length;
                *output = convert_to_euclidean(f32x8::from_array(*output), lengths, target_length)
                    .to_array();
            }
        }
    }
}
