//! The inputs that every stage of one ranking reads.

use super::slate::{Candidate, Slate};
use crate::base::Timestamp;
use crate::config::{MetricOptions, ModelFile, RankingOptions};
use crate::history::{Catalogue, EventLog};

pub(crate) struct RankingRequest<'a> {
    pub slate: &'a Slate,
    pub options: &'a RankingOptions,
    pub history: &'a EventLog,
    pub catalogue: &'a Catalogue,
    pub metric_options: &'a MetricOptions,
    pub model_file: Option<&'a ModelFile>,
    pub now: Timestamp,
}

impl RankingRequest<'_> {
    pub fn is_consumed(&self, candidate: &Candidate) -> bool {
        self.history.consumption_counts.get(candidate.item.id_index) > 0
    }
}
