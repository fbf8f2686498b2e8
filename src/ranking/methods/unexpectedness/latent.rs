//! Latent unexpectedness, as in Li et al.'s PURS: the history is clustered into interests, and a
//! candidate's distances to their centroids are averaged, weighted by cluster size.

use alloc::vec::Vec;

use sidetrail_kernels::{Centroid, DistanceKind, LANES, create_column, sum_centroid_distances};

use super::mean_shift::PointSet;
use crate::base::math;
use crate::history::FeatureSpace;
use crate::ranking::features::{FeatureColumn, SlateComparison};
use crate::variety::RecentHistoryProfile;

/// How many of the latest distinct items are clustered. The cost is quadratic in this.
const MAX_POINTS: usize = 256;
/// As a fraction of the root mean square distance between consumptions.
const DEFAULT_BANDWIDTH: f32 = 0.75;

#[derive(Default)]
pub(super) struct InterestClusters {
    /// The clustered rows, grouped by cluster, and the weight of each within its cluster.
    rows: Vec<u32>,
    row_weights: Vec<f32>,
    centroids: Vec<Centroid>,
    /// The profile revision, space and bandwidth that the clusters were built for.
    cache_key: Option<(u64, FeatureSpace, Option<f64>)>,
}

impl InterestClusters {
    pub fn compute_distances(
        &mut self,
        comparison: &mut SlateComparison,
        profile: &RecentHistoryProfile,
        normalize: bool,
        column: &mut FeatureColumn,
    ) {
        let (options, kind) = (comparison.request.options, DistanceKind::Euclidean { normalize });
        let cache_key = Some((profile.revision, comparison.space, options.bandwidth));
        if self.cache_key != cache_key {
            self.cache_key = cache_key;
            self.build_clusters(comparison, profile, kind);
        }
        comparison.for_each_batch(kind, &self.rows, &mut |indices, distances| {
            let sums = sum_centroid_distances(distances, &self.row_weights, &self.centroids);
            for (&index, distance) in indices.iter().zip(sums.map(f64::from)) {
                let damping = if options.unimodal { math::exp(-distance) } else { 1.0 };
                column.values[index as usize] = distance * damping;
            }
        });
    }

    fn build_clusters(
        &mut self,
        comparison: &mut SlateComparison,
        profile: &RecentHistoryProfile,
        kind: DistanceKind,
    ) {
        let point_count = profile.rows.len().min(MAX_POINTS);
        let (rows, counts) = (&profile.rows[..point_count], &profile.counts[..point_count]);
        let table = comparison.request.catalogue.features.get_table(comparison.space);
        let width = point_count.div_ceil(LANES);
        let mut squared_distances = create_column(0.0, point_count * width * LANES);
        for (column, batch) in rows.chunks(LANES).enumerate() {
            let distances =
                comparison.kernel.compute_distances(kind, (table, batch), (table, rows));
            for (row, lanes) in distances.iter().enumerate() {
                squared_distances[row * width + column] = lanes.map(|distance| distance * distance);
            }
        }

        let points = PointSet { squared_distances: &squared_distances, weights: counts };
        let mut members = Vec::new();
        (0..point_count as u32).for_each(|point| members.push(point));
        let mut scratch = Vec::new();
        let total_weight = points.sum_weights(&members);
        let squared_bandwidth = match comparison.request.options.bandwidth {
            Some(bandwidth) => (bandwidth * bandwidth) as f32,
            // The mean squared distance between two points is twice their variance.
            None => {
                DEFAULT_BANDWIDTH
                    * DEFAULT_BANDWIDTH
                    * 2.0
                    * points.compute_distances_to_mean(&members, &mut scratch)
            }
        };
        let labels = points.assign_clusters(squared_bandwidth);

        self.rows.clear();
        self.row_weights.clear();
        self.centroids.clear();
        for label in 0..labels.len() as u32 {
            members.clear();
            members
                .extend((0..).zip(&labels).filter(|entry| *entry.1 == label).map(|entry| entry.0));
            if members.is_empty() {
                continue;
            }
            let cluster_weight = points.sum_weights(&members);
            for &member in &members {
                self.rows.push(rows[member as usize]);
                self.row_weights.push(counts[member as usize] / cluster_weight);
            }
            self.centroids.push(Centroid {
                member_count: members.len(),
                variance: points.compute_distances_to_mean(&members, &mut scratch),
                weight: cluster_weight / total_weight,
            });
        }
    }
}
