//! The latest impressions: recording, merging with stored ones, and click attribution.

use alloc::vec::Vec;

use super::impression::{Impression, ImpressionEntry};
use crate::base::time::{DAY_MS, MINUTE_MS};
use crate::base::{Hash64, Label, Timestamp};
use crate::history::{Catalogue, ClickFeedback, Event, EventLog};
use crate::ranking::model::{Coefficients, compute_click_feedback};
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::{CandidateScores, Features};

const MAX_IMPRESSIONS: usize = 32;
/// Users rarely scroll further than this.
const MAX_ENTRIES: usize = 1000;
/// Also the size of the choice set, so that a click teaches the same on the next page.
const MAX_STORED_ENTRIES: usize = 200;
/// The ranks that are assumed to have been seen.
const TOP_K: usize = 10;
/// A consumption this soon after a ranking is a click on it.
const ATTRIBUTION_WINDOW_MS: f64 = 30.0 * MINUTE_MS;
/// An impression this recent counts for `demoteIgnored`.
const IGNORED_WINDOW_MS: f64 = 14.0 * DAY_MS;

/// The latest is last.
#[derive(Default)]
pub(crate) struct ImpressionLog(pub Vec<Impression>);

fn compute_fingerprint(request: &RankingRequest) -> Hash64 {
    let hashes = request.slate.candidates.iter().filter_map(|candidate| candidate.id_hash);
    Hash64(hashes.fold(0, |sum, hash| sum.wrapping_add(hash.0)))
}

/// Whether ranking the slate with `fingerprint` at `time` is a re-render of `impression`.
fn is_rerender(impression: &Impression, fingerprint: Hash64, time: Timestamp) -> bool {
    impression.fingerprint == fingerprint
        && time.millis_since(impression.last_ranked).abs() <= ATTRIBUTION_WINDOW_MS
}

impl ImpressionLog {
    /// Returns whether the slate is new, as opposed to a re-render.
    pub fn record_ranking(
        &mut self,
        request: &RankingRequest,
        order: &[u32],
        (scores, features): (&[CandidateScores], &[Features]),
        coefficients: &Coefficients,
    ) -> bool {
        let (fingerprint, now) = (compute_fingerprint(request), request.now);
        let existing =
            self.0.iter().rposition(|impression| is_rerender(impression, fingerprint, now));
        // An evicted impression's allocation is reused.
        let reused = existing.or((self.0.len() >= MAX_IMPRESSIONS).then_some(0));
        let mut impression = reused.map(|index| self.0.remove(index)).unwrap_or_default();
        impression.first_ranked =
            if existing.is_some() { impression.first_ranked.min(now) } else { now };
        impression.tracks_ignored = request.options.demote_ignored.is_some();

        let mut digest = now.to_epoch_minute() as u64;
        impression.entries.clear();
        for (rank, &index) in order.iter().take(MAX_ENTRIES).enumerate() {
            let candidate = &request.slate.candidates[index as usize];
            let id_hash = candidate.id_hash.unwrap_or_default();
            let is_in_choice_set = rank < MAX_STORED_ENTRIES && !request.slate.is_fixed(candidate);
            digest = digest.wrapping_mul(31).wrapping_add(id_hash.0);
            impression.entries.push(ImpressionEntry::new(
                ImpressionEntry::to_id_tag(id_hash),
                scores[index as usize].server_rank,
                is_in_choice_set.then(|| &features[index as usize]),
            ));
        }
        for (slot, &coefficient) in impression.coefficients.iter_mut().zip(coefficients) {
            *slot = coefficient as f32;
        }
        impression.is_unsaved |= digest != impression.digest;
        (impression.fingerprint, impression.last_ranked, impression.digest) =
            (fingerprint, now, digest);
        self.0.push(impression);
        existing.is_none()
    }

    /// Adds a stored impression, unless the version in memory is unsaved, later or more complete.
    pub fn merge_stored(&mut self, stored: Impression) {
        let is_same =
            |known: &Impression| is_rerender(known, stored.fingerprint, stored.last_ranked);
        if let Some(index) = self.0.iter().position(is_same) {
            let known = &self.0[index];
            if known.is_unsaved
                || (known.last_ranked, known.entries.len())
                    > (stored.last_ranked, stored.entries.len())
            {
                return;
            }
            self.0.remove(index);
        }
        let earlier_count =
            self.0.iter().filter(|known| known.last_ranked <= stored.last_ranked).count();
        self.0.insert(earlier_count, stored);
        if self.0.len() > MAX_IMPRESSIONS {
            self.0.remove(0);
        }
    }

    /// Calls `visit` with each impression that another page may need, and how many entries of it.
    pub fn for_each_storable(
        &mut self,
        now: Timestamp,
        visit: &mut dyn FnMut(&mut Impression, usize),
    ) {
        for impression in &mut self.0 {
            let max_entries = match now.millis_since(impression.last_ranked).abs() {
                age_ms if age_ms <= ATTRIBUTION_WINDOW_MS => MAX_STORED_ENTRIES,
                age_ms if age_ms <= IGNORED_WINDOW_MS && impression.tracks_ignored => TOP_K,
                _ => continue,
            };
            visit(impression, impression.entries.len().min(max_entries));
        }
    }

    /// Attributes a consumption to the latest impression that had its item. Returns `None` if
    /// there is none, or if an earlier consumption of the item was already attributed to it.
    pub fn attribute_click(
        &self,
        event: &Event,
        history: &EventLog,
        catalogue: &Catalogue,
    ) -> Option<ClickFeedback> {
        let id_tag =
            ImpressionEntry::to_id_tag(Label::Text(catalogue.get_id(event.item?)).to_hash());
        let (impression, rank) = self.0.iter().rev().find_map(|impression| {
            let is_in_window = event.time >= impression.first_ranked
                && event.time.millis_since(impression.last_ranked) <= ATTRIBUTION_WINDOW_MS;
            let find_rank =
                || impression.entries.iter().position(|entry| entry.get_id_tag() == id_tag);
            Some((impression, is_in_window.then(find_rank)??))
        })?;
        let get_id = |event: &Event| event.item.map(|item| catalogue.get_item(item).id_index);
        let is_duplicate = (history.get_all_events().iter().rev())
            .take_while(|other| other.time >= impression.first_ranked)
            .any(|other| other.click_feedback.is_some() && get_id(other) == get_id(event));
        let mut choice_set = (impression.entries.iter().enumerate())
            .filter_map(|(rank, entry)| Some((rank, entry.get_features()?)));
        (!is_duplicate).then(|| match impression.entries[rank].get_features() {
            Some(_) => compute_click_feedback(
                &impression.coefficients,
                &mut choice_set,
                rank,
                impression.entries[rank].get_server_rank(),
            ),
            None => ClickFeedback::default(),
        })
    }

    /// The id tags in the top ranks of each earlier impression, other than of the slate being ranked.
    pub fn iter_top_tags(&self, request: &RankingRequest) -> impl Iterator<Item = u32> {
        let (fingerprint, now) = (compute_fingerprint(request), request.now);
        let earlier = self.0.iter().filter(move |impression| {
            !is_rerender(impression, fingerprint, now)
                && now.millis_since(impression.last_ranked) <= IGNORED_WINDOW_MS
        });
        earlier.flat_map(|impression| {
            impression.entries.iter().take(TOP_K).map(ImpressionEntry::get_id_tag)
        })
    }
}
