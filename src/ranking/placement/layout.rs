//! The order before diversification. Immovable candidates keep their indices. The other ranks take
//! first the items of the stable order, then the rest by utility, then the demoted ones.

use alloc::vec::Vec;

use super::rule::PlacementRule;
use crate::base::pad_to_length;
use crate::base::{Hash64, IndexSorter, KeyInterner, SparseCounter};
use crate::ranking::impressions::{ImpressionEntry, ImpressionLog};
use crate::ranking::request::RankingRequest;

// Sort keys that follow every rank of a stable order.
const NORMAL_GROUP: f64 = f64::MAX;
const DEMOTED_GROUP: f64 = f64::INFINITY;

#[derive(Default)]
pub(crate) struct Layout {
    /// The index of the candidate at each rank.
    pub order: Vec<u32>,
    /// The ranks whose candidates a diversifier or a topic cap may exchange.
    pub open_ranks: Vec<u32>,
    /// By index in the slate: the rule that moved the candidate, if one did.
    pub rules: Vec<Option<PlacementRule>>,
    /// Maps an id's hash to its rank in the stable order of the request's `key`.
    pub stable_ranks: KeyInterner,
    displayed_ids: KeyInterner,
    /// The id tags at the top of earlier impressions. Their indices key `impression_counts`.
    impression_tags: KeyInterner,
    impression_counts: SparseCounter,
}

/// Whether the candidate at `index` keeps that index: it is fixed, or within `keep`.
pub(crate) fn is_immovable(request: &RankingRequest, index: usize) -> bool {
    index < request.options.keep_count as usize
        || request.slate.is_fixed(&request.slate.candidates[index])
}

impl Layout {
    /// `movable` holds the indices of the other candidates, by utility.
    pub fn place_candidates(
        &mut self,
        request: &RankingRequest,
        movable: &mut [u32],
        impressions: &ImpressionLog,
        sorter: &mut IndexSorter,
    ) {
        let options = request.options;
        self.rules.clear();
        pad_to_length(&mut self.rules, request.slate.len(), None);
        let may_demote = options.demote_consumed
            || options.demote_ignored.is_some()
            || !request.slate.displayed.is_empty();
        // The part of `movable` that is neither in the stable order nor demoted.
        let mut open_range = 0..movable.len();
        if may_demote || self.stable_ranks.len() > 0 {
            self.index_demotion_inputs(request, impressions);
            sorter.clear();
            for (position, &index) in movable.iter().enumerate() {
                let id_hash = request.slate.candidates[index as usize].id_hash;
                let group = if let Some(rank) =
                    id_hash.and_then(|hash| self.stable_ranks.find_index(hash))
                {
                    open_range.start += 1;
                    self.rules[index as usize] = Some(PlacementRule::Key);
                    f64::from(rank)
                } else if let rule @ Some(_) = self.find_demotion(request, index as usize) {
                    self.rules[index as usize] = rule;
                    open_range.end -= 1;
                    DEMOTED_GROUP
                } else {
                    NORMAL_GROUP
                };
                sorter.push(group, position);
            }
            self.order.clear();
            self.order.extend_from_slice(movable);
            for (slot, position) in movable.iter_mut().zip(sorter.sort_ascending()) {
                *slot = self.order[position];
            }
        }

        self.order.clear();
        self.open_ranks.clear();
        let mut position = 0;
        for rank in 0..request.slate.len() {
            if is_immovable(request, rank) {
                self.order.push(rank as u32);
                continue;
            }
            self.order.push(movable[position]);
            if open_range.contains(&position) {
                self.open_ranks.push(rank as u32);
            }
            position += 1;
        }
    }

    fn index_demotion_inputs(&mut self, request: &RankingRequest, impressions: &ImpressionLog) {
        self.displayed_ids.clear();
        for id_hash in request.slate.displayed.iter().filter_map(|candidate| candidate.id_hash) {
            self.displayed_ids.intern(id_hash);
        }
        self.impression_tags.clear();
        self.impression_counts.clear();
        if request.options.demote_ignored.is_some() {
            for tag in impressions.iter_top_tags(request) {
                self.impression_counts.add(self.impression_tags.intern(Hash64(tag.into())).0, 1);
            }
        }
    }

    fn find_demotion(&self, request: &RankingRequest, index: usize) -> Option<PlacementRule> {
        let candidate = &request.slate.candidates[index];
        let id_hash = candidate.id_hash?;
        if self.displayed_ids.find_index(id_hash).is_some() {
            return Some(PlacementRule::After);
        }
        if request.is_consumed(candidate) {
            return request.options.demote_consumed.then_some(PlacementRule::DemoteConsumed);
        }
        let tag_index =
            self.impression_tags.find_index(Hash64(ImpressionEntry::to_id_tag(id_hash).into()))?;
        let is_ignored =
            Some(self.impression_counts.get(tag_index)) >= request.options.demote_ignored;
        is_ignored.then_some(PlacementRule::DemoteIgnored)
    }
}
