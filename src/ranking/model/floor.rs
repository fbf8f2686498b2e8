//! A lower bound on the unexpectedness at the top of a variety-seeker's list. Without it, affinity
//! would gain clicks overall by narrowing the lists of the users who most want variety.

use crate::ranking::scores::CandidateScores;

const TOP_K: usize = 10;
const BISECTION_STEPS: usize = 7;
/// The same varieties have a different sum in another order.
const SUM_TOLERANCE: f64 = 1e-9;

/// The terms of a candidate's utility that the search needs.
#[derive(Clone, Copy)]
pub(super) struct FloorEntry {
    relevance: f64,
    affinity: f64,
    variety: f64,
    repeat_penalty_fraction: f64,
}

impl FloorEntry {
    pub fn new(scores: &CandidateScores) -> Self {
        let CandidateScores { relevance, affinity, variety, repeat_penalty_fraction, .. } = *scores;
        Self { relevance, affinity, variety, repeat_penalty_fraction }
    }

    fn compute_gain(&self, weight: f64) -> f64 {
        self.affinity + weight * self.variety
    }

    fn compute_utility(&self, weight: f64, min_gain: f64) -> f64 {
        let gain = self.compute_gain(weight);
        self.relevance + gain - self.repeat_penalty_fraction * (gain - min_gain)
    }
}

/// The smallest weight from `low` to `high` at which the top of the list is as unexpected as the
/// server's. `entries` must be in the server's order.
pub(super) fn find_min_weight(entries: &[FloorEntry], mut low: f64, mut high: f64) -> f64 {
    let top_count = TOP_K.min(entries.len() / 2);
    let floor = entries[..top_count].iter().map(|entry| entry.variety).sum::<f64>() - SUM_TOLERANCE;
    let has_penalties = entries.iter().any(|entry| entry.repeat_penalty_fraction > 0.0);
    let meets_floor =
        |weight| sum_top_varieties(entries, top_count, weight, has_penalties) >= floor;
    if meets_floor(low) {
        return low;
    }
    for _ in 0..BISECTION_STEPS {
        let middle = (low + high) / 2.0;
        if meets_floor(middle) { high = middle } else { low = middle }
    }
    high
}

fn find_min_gain(entries: &[FloorEntry], weight: f64) -> f64 {
    let gains = entries.iter().map(|entry| entry.compute_gain(weight));
    gains.fold(f64::INFINITY, |min, gain| if gain < min { gain } else { min })
}

/// The summed variety of the `top_count` entries with the highest utility at `weight`.
fn sum_top_varieties(
    entries: &[FloorEntry],
    top_count: usize,
    weight: f64,
    has_penalties: bool,
) -> f64 {
    let min_gain = if has_penalties { find_min_gain(entries, weight) } else { 0.0 };
    // Pairs of utility and variety, kept in descending order by insertion.
    let mut top = [(f64::NEG_INFINITY, 0.0); TOP_K];
    let top = &mut top[..top_count];
    for entry in entries {
        let utility = entry.compute_utility(weight, min_gain);
        let mut rank = top_count;
        while rank > 0 && top[rank - 1].0 < utility {
            if rank < top_count {
                top[rank] = top[rank - 1];
            }
            rank -= 1;
        }
        if rank < top_count {
            top[rank] = (utility, entry.variety);
        }
    }
    top.iter().map(|&(_, variety)| variety).sum()
}
