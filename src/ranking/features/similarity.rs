//! Each candidate's similarity to the last few consumptions, in one feature space.

use alloc::vec::Vec;

use sidetrail_kernels::{
    CENTRED_LENGTH_FLOOR, Centring, Lanes, MeanCosines, compute_similarity_sums,
};

use super::column::FeatureColumn;
use super::comparison::SlateComparison;
use crate::base::math;
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::CandidateScores;
use crate::variety::RecentHistoryProfile;

/// One for each feature from `SessionCloseness` to `Typicality`.
const COLUMN_COUNT: usize = 5;

#[derive(Default)]
pub(crate) struct Similarities {
    pub columns: [FeatureColumn; COLUMN_COUNT],
    /// The highest cosine between an unconsumed candidate and one of the latest consumptions.
    pub highest_cosine: f32,
    /// About the mean squared distance of the candidates from their mean.
    pub spread: f64,
    /// Of the members, and then of the recent rows.
    centrings: Vec<Centring>,
    member_count: usize,
    /// How many members `add_batch` has been given.
    added_count: usize,
    mean_cosines: MeanCosines,
    counted_rows: Vec<u32>,
}

impl Similarities {
    /// Computes what depends on the slate's mean. Each batch of members must then be added in turn.
    pub fn start(
        &mut self,
        comparison: &mut SlateComparison,
        profile: &RecentHistoryProfile,
        scores: &[CandidateScores],
    ) {
        let SlateComparison { request, space, members, kernel } = comparison;
        let slate = request.slate;
        let is_counted = |index: u32| scores[index as usize].is_counted;
        self.counted_rows.clear();
        for (&index, &row) in members.indices.iter().zip(&members.rows) {
            if is_counted(index) {
                self.counted_rows.push(row);
            }
        }
        // With no counted member, no column has a range and any mean will do.
        let mean_rows =
            if self.counted_rows.is_empty() { &members.rows } else { &self.counted_rows };
        let table = slate.features.get_table(*space);
        let recent = (request.catalogue.features.get_table(*space), profile.get_recent_rows());
        let cosines = self.mean_cosines.compute_cosines(
            (table, mean_rows),
            [(table, &members.rows), recent],
            kernel,
        );

        let mut mean_square = 0.0;
        for (&index, &cosine) in members.indices.iter().zip(cosines) {
            if is_counted(index) {
                mean_square += cosine / mean_rows.len() as f32;
            }
        }
        self.centrings.clear();
        cosines.iter().for_each(|&cosine| self.centrings.push(Centring::new(cosine, mean_square)));
        self.spread = (1.0 + CENTRED_LENGTH_FLOOR - mean_square).into();
        for column in &mut self.columns {
            column.reset(slate.len(), profile.cosine_resolution);
        }
        for (&index, &cosine) in members.indices.iter().zip(cosines) {
            self.columns[COLUMN_COUNT - 1].values[index as usize] = cosine.into();
        }
        (self.highest_cosine, self.member_count, self.added_count) = (0.0, members.rows.len(), 0);
    }

    /// `distances` are unit Euclidean, from the candidates at `indices` to the profile's rows.
    pub fn add_batch(
        &mut self,
        request: &RankingRequest,
        profile: &RecentHistoryProfile,
        scores: &[CandidateScores],
        indices: &[u32],
        distances: &[Lanes],
    ) {
        let (members, rows) = self.centrings.split_at(self.member_count);
        let [sums @ .., highest] = compute_similarity_sums(
            distances,
            &profile.recency_weights,
            rows,
            &members[self.added_count..],
        );
        self.added_count += indices.len();
        for (column, sums) in self.columns.iter_mut().zip(sums) {
            for (&index, sum) in indices.iter().zip(sums) {
                column.values[index as usize] = sum.into();
            }
        }
        for (&index, cosine) in indices.iter().zip(highest) {
            let candidate = &request.slate.candidates[index as usize];
            if cosine > self.highest_cosine
                && !request.is_consumed(candidate)
                && scores[index as usize].is_counted
            {
                self.highest_cosine = cosine;
            }
        }
    }

    /// Scales the resolutions of the centred columns, once every batch is added.
    pub fn finish(&mut self, scores: &[CandidateScores]) {
        for (column, is_squared) in self.columns.iter_mut().zip([true, false, true]) {
            column.resolution /= self.spread;
            if is_squared {
                // An error e in c is an error of 2ce + e² in c².
                let max = column.compute_stats(scores).get_max();
                column.resolution *= 2.0 * math::sqrt(max) + column.resolution;
            }
        }
    }
}
