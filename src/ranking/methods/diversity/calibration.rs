//! Calibration (Steck, 2018): the list's topic distribution follows the user's own.
//!
//! Each selection maximises (1 − d)·mean utility − d·KL(user ‖ list). Steck sums the utility, so
//! his d must approach 1 as a list grows. With the mean, d has the same scale as in other methods.

use alloc::vec::Vec;

use sidetrail_kernels::{Lanes, SetTable, apply_log_one_plus, create_column, find_argmax_of_sum};

use super::pool::{GreedySelector, Pool};
use crate::base::{Hash64, KeyInterner, create_filled};

/// The fraction of the target distribution that is mixed into the list's, which keeps KL finite.
const SMOOTHING: f32 = 0.01;
/// A topic with a smaller share of the target distribution is ignored.
const MIN_TARGET_SHARE: f32 = 1e-12;

/// What an item with n topics adds to one of them: 1 / n. Its gain is the same for all such items,
/// and so is computed once.
struct TopicTerm {
    topic: usize,
    weight: f32,
}

pub(super) struct CalibrationSelector {
    diversity: f32,
    target_distribution: Vec<f32>,
    /// Not normalized: it sums to at most `list_length`.
    list_distribution: Vec<f32>,
    list_length: f32,
    gain_factors: Vec<f32>,
    terms: Vec<TopicTerm>,
    /// Pairs of a member that is not yet in the list, and one of its terms.
    member_terms: Vec<(u32, u32)>,
    term_gains: Vec<Lanes>,
    member_gains: Vec<Lanes>,
}

impl CalibrationSelector {
    /// `gain_factors` scales each member's gain. An item that was just consumed matches the target
    /// distribution, and must not be promoted for that.
    pub fn new(
        diversity: f32,
        target_distribution: Vec<f32>,
        gain_factors: Vec<f32>,
        sets: &SetTable,
        pool: &Pool,
    ) -> Self {
        let (mut term_indices, mut terms, mut member_terms) =
            (KeyInterner::default(), Vec::new(), Vec::new());
        for (member, &row) in (0..).zip(&pool.rows) {
            let topics = sets.get_members(row);
            for &topic in topics {
                if target_distribution
                    .get(topic as usize)
                    .is_some_and(|&share| share > MIN_TARGET_SHARE)
                {
                    let (term, is_new) =
                        term_indices.intern(Hash64(u64::from(topic) << 32 | topics.len() as u64));
                    if is_new {
                        terms.push(TopicTerm {
                            topic: topic as usize,
                            weight: 1.0 / topics.len() as f32,
                        });
                    }
                    member_terms.push((member, term));
                }
            }
        }
        Self {
            diversity,
            list_distribution: create_filled(0.0, target_distribution.len()),
            target_distribution,
            list_length: 0.0,
            gain_factors,
            term_gains: create_column(0.0, terms.len()),
            terms,
            member_terms,
            member_gains: pool.create_column(0.0),
        }
    }
}

impl GreedySelector for CalibrationSelector {
    fn add_to_list(&mut self, added_member: usize, _: &mut Pool) {
        self.list_length += 1.0;
        self.member_terms.retain(|&(member, term)| {
            if member as usize == added_member {
                let TopicTerm { topic, weight } = self.terms[term as usize];
                self.list_distribution[topic] += weight;
            }
            member as usize != added_member
        });
    }

    fn select_next(&mut self, pool: &Pool) -> usize {
        let next_length = self.list_length + 1.0;
        let smoothing_mass = SMOOTHING / (1.0 - SMOOTHING) * next_length;
        // A term lowers KL by target × ln(1 + weight / the topic's smoothed mass in the list).
        for (gain, term) in self.term_gains.as_flattened_mut().iter_mut().zip(&self.terms) {
            *gain = term.weight
                / (self.list_distribution[term.topic]
                    + smoothing_mass * self.target_distribution[term.topic]);
        }
        apply_log_one_plus(&mut self.term_gains);
        let term_gains = self.term_gains.as_flattened_mut();
        for (gain, term) in term_gains.iter_mut().zip(&self.terms) {
            *gain *= self.target_distribution[term.topic];
        }
        self.member_gains.fill(Lanes::default());
        let member_gains = self.member_gains.as_flattened_mut();
        for &(member, term) in &self.member_terms {
            member_gains[member as usize] +=
                term_gains[term as usize] * self.gain_factors[member as usize];
        }
        find_argmax_of_sum(&pool.base_scores, self.diversity * next_length, &self.member_gains)
    }
}
