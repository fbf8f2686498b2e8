//! Distances between sets as 0/1 vectors, from the size of their intersection.

use alloc::vec::Vec;

use wide::{f32x8, i16x8, i32x8};

use crate::distance_kind::{DistanceKind, convert_to_cosine_distance, convert_to_unit_euclidean};
use crate::lanes::{LANES, Lanes, resize_zeroed};
use crate::sets::SetTable;

/// An inverted index of a batch of sets, so that one addition counts a member for all eight.
#[derive(Default)]
pub(crate) struct MembershipIndex {
    /// For each member: 1 in the lanes of the query sets that contain it.
    indicators: Vec<[i16; LANES]>,
    /// The members whose indicators must be reset for the next batch.
    loaded_members: Vec<u32>,
    query_sizes: Lanes,
    query_steps: Lanes,
}

impl MembershipIndex {
    pub(crate) fn load_queries(&mut self, sets: &SetTable, rows: &[u32]) {
        for member in self.loaded_members.drain(..) {
            self.indicators[member as usize] = [0; LANES];
        }
        for (lane, &row) in rows.iter().enumerate() {
            let members = sets.get_members(row);
            self.query_sizes[lane] = members.len() as f32;
            self.query_steps[lane] = sets.get_step(row);
            self.loaded_members.extend_from_slice(members);
            for &member in members {
                if self.indicators.len() <= member as usize {
                    resize_zeroed(&mut self.indicators, member as usize + 1);
                }
                self.indicators[member as usize][lane] = 1;
            }
        }
    }

    pub(crate) fn compute_distances(
        &self,
        kind: DistanceKind,
        targets: &SetTable,
        rows: &[u32],
        output: &mut [Lanes],
    ) {
        let query_steps = f32x8::from_array(self.query_steps);
        let is_default_kind = kind == DistanceKind::UNIT_EUCLIDEAN;
        for (&row, output) in rows.iter().zip(output) {
            let members = targets.get_members(row);
            let indicators =
                members.iter().filter_map(|&member| self.indicators.get(member as usize));
            let shared = indicators.fold(i16x8::ZERO, |sum, &lanes| sum + i16x8::from_array(lanes));
            let shared = i32x8::from_i16x8(shared).round_float();
            let step = f32x8::splat(targets.get_step(row));
            let cosine_distance = convert_to_cosine_distance(shared * (query_steps * step));
            let distances = match is_default_kind {
                true => convert_to_unit_euclidean(cosine_distance),
                false => self.compute_other_kind(
                    kind,
                    cosine_distance,
                    shared,
                    members.len() as f32,
                    step,
                ),
            };
            *output = distances.to_array();
        }
    }

    #[inline(always)]
    fn compute_other_kind(
        &self,
        kind: DistanceKind,
        cosine_distance: f32x8,
        shared: f32x8,
        target_size: f32,
        target_step: f32x8,
    ) -> f32x8 {
        let query_only = f32x8::from_array(self.query_sizes) - shared;
        let target_only = f32x8::splat(target_size) - shared;
        let (query_step, target_step) = match kind {
            DistanceKind::Manhattan { normalize: true }
            | DistanceKind::Chebyshev { normalize: true } => {
                (f32x8::from_array(self.query_steps), target_step)
            }
            _ => (f32x8::ONE, f32x8::ONE),
        };
        let step_gap = (query_step - target_step).abs();
        let unshared = query_only * query_step + target_only * target_step;
        let is_positive = |count: f32x8| count.simd_gt(f32x8::ZERO);
        match kind {
            DistanceKind::Cosine => cosine_distance,
            DistanceKind::Jaccard => unshared / (unshared + shared),
            DistanceKind::Euclidean { .. } => unshared.sqrt(),
            DistanceKind::Manhattan { .. } => unshared + shared * step_gap,
            DistanceKind::Chebyshev { .. } => (step_gap & is_positive(shared))
                .fast_max(query_step & is_positive(query_only))
                .fast_max(target_step & is_positive(target_only)),
        }
    }
}
