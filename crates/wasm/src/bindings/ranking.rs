//! The calls that rank a slate: `beginSlate`, then `readCandidates` each time that the input buffer
//! fills, then `rankSlate` or `explainSlate`.

use alloc::vec::Vec;

use sidetrail::base::Label;
use sidetrail::base::limits::{MAX_CANDIDATES, MAX_SLATE_NUMBERS};
use sidetrail::base::text::describe_excess;
use sidetrail::config::apply_options;
use sidetrail::ranking::{CandidateInput, find_probability_error};
use sidetrail::{ErrorCode, FieldError};

use super::engine::{Engine, NO_RESULT, ResultAddress, read_argument, write_result};
use super::items::{read_item, read_number};
use crate::value_buffer::ValueReader;
use crate::value_buffer::layout::TRUE;

impl Engine {
    /// Returns false if the slate is too long to rank.
    #[unsafe(export_name = "beginSlate")]
    pub extern "C" fn begin_slate(&mut self, candidate_count: f64) -> bool {
        self.slate.clear(self.history.settings.embedding_version);
        self.slate_options = self.history.settings.ranking;
        self.slate_number_count = 0;
        self.first_of_each_dimension.clear();
        self.check_slate_limit(candidate_count as usize, MAX_CANDIDATES, "candidates")
    }

    /// Overrides the options for the current slate.
    #[unsafe(export_name = "setRankingOptions")]
    pub extern "C" fn set_ranking_options(&mut self) -> ResultAddress {
        let result = apply_options(&mut self.slate_options, &read_argument(&self.input), "options");
        result.map_or_else(|error| self.write_error_result(error), |()| NO_RESULT)
    }

    /// Adds the items in the input buffer, whose further fields are `score` and `pinned`. Returns
    /// false once the slate is too large to rank.
    #[unsafe(export_name = "readCandidates")]
    pub extern "C" fn read_candidates(&mut self, word_count: usize, is_displayed: bool) -> bool {
        let Self { slate, errors, history, .. } = self;
        let (mut input, mut topics) = (ValueReader(&self.input[..word_count]), Vec::new());
        while !input.is_empty() {
            // An item that is not an object keeps its index.
            let mut candidate = CandidateInput { pinned: true, ..CandidateInput::default() };
            if let Some(mut item) =
                read_item(input.read_value(), &mut topics, &mut errors.field_errors)
            {
                let score = Some(item.remaining.read_value()).filter(|_| !is_displayed);
                let (code, advice) =
                    (ErrorCode::InvalidScore, CandidateInput::INVALID_SCORE_ADVICE);
                candidate = CandidateInput {
                    id: item.id,
                    topics: &topics,
                    embedding: item.embedding,
                    score: score.and_then(|score| {
                        read_number(score, code, "score", advice, &mut errors.field_errors)
                    }),
                    pinned: item.remaining.read_value().get_tag() == TRUE,
                };
            }
            self.slate_number_count += candidate.embedding.len();
            let (index, dimension_count) = (slate.len(), slate.count_distinct_dimensions());
            slate.push(candidate, history.get_catalogue(), &mut errors.field_errors);
            let has_new_dimension = slate.count_distinct_dimensions() > dimension_count;
            if let Some(id) = candidate.id.filter(|_| has_new_dimension && !is_displayed) {
                self.first_of_each_dimension.push((index, id.to_text()));
            }
            if !errors.field_errors.is_empty() {
                errors.flush_field_errors(
                    if is_displayed { "after" } else { "slate" },
                    Some(index),
                    candidate.id,
                );
            }
        }
        self.check_number_count(self.slate_number_count)
    }

    /// Returns false if a slate with `number_count` numbers in its embeddings is too large to rank.
    #[unsafe(export_name = "checkNumberCount")]
    pub extern "C" fn check_number_count(&mut self, number_count: usize) -> bool {
        self.check_slate_limit(number_count, MAX_SLATE_NUMBERS, "numbers in its embeddings")
    }

    /// Makes the candidates read so far the items of `after`.
    #[unsafe(export_name = "markAsDisplayed")]
    pub extern "C" fn mark_as_displayed(&mut self) {
        self.slate.mark_as_displayed();
    }

    /// Returns the address of the candidates' indices, in ranked order.
    #[unsafe(export_name = "rankSlate")]
    pub extern "C" fn rank_slate(&mut self, now: f64) -> *const u32 {
        let now = self.resolve_timestamp(now);
        self.report_slate_errors();
        self.history.rank_slate(&self.slate, &self.slate_options, now).as_ptr()
    }

    #[unsafe(export_name = "explainSlate")]
    pub extern "C" fn explain_slate(&mut self, now: f64) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        self.report_slate_errors();
        let (user, context) = self.history.get_user_context(now);
        write_result(
            &mut self.output,
            &user.explain_slate(context, &self.slate, &self.slate_options),
        )
    }
}

impl Engine {
    /// Returns whether `count` is within `limit`, and queues an error if it is not.
    fn check_slate_limit(&mut self, count: usize, limit: usize, unit: &str) -> bool {
        if count > limit {
            let reason = describe_excess(limit, unit, count);
            let error = FieldError::new(ErrorCode::TooLarge, "slate", reason, "it keeps its order");
            self.errors.push_error("rerank", error);
        }
        count <= limit
    }

    /// Reports the errors that show only in the slate as a whole.
    fn report_slate_errors(&mut self) {
        if let Some((index, error)) =
            find_probability_error(&self.slate, self.slate_options.score_type)
        {
            error.push_to(&mut self.errors.field_errors);
            self.errors.flush_field_errors("slate", Some(index), None);
        }
        if let Some((index, error)) =
            self.slate.find_dimension_mismatch(self.history.get_catalogue())
        {
            error.push_to(&mut self.errors.field_errors);
            let first = self.first_of_each_dimension.iter().find(|first| first.0 == index);
            self.errors.flush_field_errors(
                "slate",
                Some(index),
                first.map(|(_, id)| Label::Text(id)),
            );
        }
    }
}
