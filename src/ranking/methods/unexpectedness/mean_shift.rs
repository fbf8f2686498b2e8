//! Mean shift with a flat kernel. It needs only squared distances, so it works on topic sets as
//! well as vectors. For a weighted mean c of points j:
//! |x − c|² = Σ aⱼ |x − j|² − ½ Σ Σ aⱼ aₖ |j − k|².

use alloc::vec::Vec;

use sidetrail_kernels::{Lanes, subtract_scaled};

use crate::base::{create_filled, pad_to_length};

const MAX_ITERATIONS: usize = 20;
/// A later mode takes a point only if it is closer by more than rounding error.
const CLOSER_RATIO: f32 = 0.9999;

pub(super) struct PointSet<'a> {
    /// A row-major square matrix, each row padded to full lanes.
    pub squared_distances: &'a [Lanes],
    pub weights: &'a [f32],
}

impl PointSet<'_> {
    fn get_row(&self, point: usize) -> &[Lanes] {
        let width = self.squared_distances.len() / self.weights.len();
        &self.squared_distances[point * width..][..width]
    }

    pub fn sum_weights(&self, members: &[u32]) -> f32 {
        members.iter().map(|&member| self.weights[member as usize]).sum()
    }

    /// Fills `output` with every point's squared distance to the mean of `members`, and returns
    /// the variance of `members`.
    pub fn compute_distances_to_mean(&self, members: &[u32], output: &mut Vec<Lanes>) -> f32 {
        let total_weight = self.sum_weights(members);
        let get_fraction = |member: u32| self.weights[member as usize] / total_weight;
        output.clear();
        pad_to_length(output, self.get_row(0).len(), Lanes::default());
        for &member in members {
            subtract_scaled(output, -get_fraction(member), self.get_row(member as usize));
        }
        let output = output.as_flattened_mut();
        let variance =
            members.iter().map(|&j| get_fraction(j) * output[j as usize]).sum::<f32>() / 2.0;
        output.iter_mut().for_each(|value| *value -= variance);
        variance
    }

    /// Labels each point with the seed of its nearest mode. Seeds are the points, in order, that
    /// no earlier mode covers. A mode is dropped if earlier ones cover most of its weight.
    pub fn assign_clusters(&self, squared_bandwidth: f32) -> Vec<u32> {
        let point_count = self.weights.len();
        let mut is_covered = create_filled(false, point_count);
        let mut nearest_squared = create_filled(f32::INFINITY, point_count);
        let mut labels = create_filled(0, point_count);
        let (mut members, mut previous_members, mut squared_to_mode) =
            (Vec::new(), Vec::new(), Vec::new());
        for seed in 0..point_count as u32 {
            if is_covered[seed as usize] {
                continue;
            }
            members.clear();
            members.push(seed);
            for _ in 0..MAX_ITERATIONS {
                self.compute_distances_to_mean(&members, &mut squared_to_mode);
                core::mem::swap(&mut members, &mut previous_members);
                members.clear();
                for (point, &squared) in (0..point_count as u32).zip(squared_to_mode.as_flattened())
                {
                    if squared <= squared_bandwidth {
                        members.push(point);
                    }
                }
                if members == previous_members || members.is_empty() {
                    break;
                }
            }

            let mut net_new_weight = 0.0;
            for &member in &members {
                let was_covered = core::mem::replace(&mut is_covered[member as usize], true);
                net_new_weight +=
                    self.weights[member as usize] * if was_covered { -1.0 } else { 1.0 };
            }
            for (point, &squared) in (0..point_count).zip(squared_to_mode.as_flattened()) {
                if net_new_weight >= 0.0 && squared < nearest_squared[point] * CLOSER_RATIO {
                    (nearest_squared[point], labels[point]) = (squared, seed);
                }
            }
        }
        labels
    }
}
