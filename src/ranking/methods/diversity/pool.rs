//! The items that a diversifier compares, and the interface of a diversifier.

use alloc::vec::Vec;

use sidetrail_kernels::{BatchDistanceKernel, DistanceKind, Lanes, Table};

/// Its *members* are indexed in the order that they had before diversification.
pub(super) struct Pool<'a> {
    pub table: Table<'a>,
    pub rows: Vec<u32>,
    pub kernel: &'a mut BatchDistanceKernel,
    /// The part of each member's score that no selection changes, or −∞ if it cannot be selected.
    pub base_scores: Vec<Lanes>,
}

impl Pool<'_> {
    /// One copy of `value` for each member, padded to full lanes.
    pub fn create_column(&self, value: f32) -> Vec<Lanes> {
        sidetrail_kernels::create_column(value, self.rows.len())
    }

    pub fn compute_cosine_distances(&mut self, member: usize) -> &[Lanes] {
        let query = (self.table, self.rows[member]);
        self.kernel.compute_distances_from_one(
            DistanceKind::Cosine,
            query,
            (self.table, &self.rows),
        )
    }
}

pub(super) trait GreedySelector {
    /// Updates the selector's state for a member that is now in the list.
    fn add_to_list(&mut self, member: usize, pool: &mut Pool);

    /// A tie goes to the earlier member, which has the higher utility.
    fn select_next(&mut self, pool: &Pool) -> usize;
}
