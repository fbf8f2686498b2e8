//! Feature-based unexpectedness, as in Adamopoulos and Tuzhilin's HOM-LIN: the distance from the
//! expected set, with a linear loss for deviating from the preferred distance.

use sidetrail_kernels::{DistanceKind, compute_weighted_sums};

use crate::ranking::features::{FeatureColumn, SlateComparison};
use crate::variety::RecentHistoryProfile;

/// The expected set is the recent consumptions, without decay.
pub(super) fn compute_feature_unexpectedness(
    comparison: &mut SlateComparison,
    profile: &RecentHistoryProfile,
    column: &mut FeatureColumn,
) {
    let preferred_distance = comparison.request.options.preferred_distance;
    comparison.for_each_batch(DistanceKind::Jaccard, &profile.rows, &mut |indices, distances| {
        let sums = compute_weighted_sums(distances, &profile.counts);
        for (&index, sum) in indices.iter().zip(sums) {
            let mean_distance = sum / profile.consumption_count as f64;
            column.values[index as usize] = 1.0 - (mean_distance - preferred_distance).abs();
        }
    });
}
