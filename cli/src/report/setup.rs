//! How a replay was configured, which is the `setUp` field of the JSON output.

use serde::Serialize;
use sidetrail_analysis::evaluation::RecommenderInfo;
use sidetrail_analysis::evaluation::prepared_log::{SetupOptions, SlateSource};
use sidetrail_analysis::evaluation::replayer::ReplayCounts;
use sidetrail_analysis::evaluation::split::SplitMethod;
use sidetrail_analysis::evaluation::summary::GroupSummary;
use sidetrail_analysis::learning::recommender::RecommenderKind;
use sidetrail_analysis::sampling::UserSubset;

use super::labels::describe_subset;
use crate::output::format_iso_time;

#[derive(Serialize)]
pub struct ReplaySetup {
    #[serde(rename = "file")]
    pub file_name: String,
    /// `None` for logged slates.
    #[serde(rename = "server")]
    recommender: Option<RecommenderInfo>,
    #[serde(rename = "split")]
    split_method: SplitMethod,
    #[serde(rename = "trainShare")]
    train_fraction: f64,
    #[serde(rename = "splitAt")]
    split_time: Option<String>,
    #[serde(rename = "people")]
    user_subset: UserSubset,
    #[serde(rename = "embeddingDimensions")]
    embedding_dimensions: Option<usize>,
    #[serde(rename = "slatesOffered")]
    test_slate_count: usize,
    #[serde(rename = "candidates")]
    pub candidate_count: usize,
}

impl ReplaySetup {
    /// `user_subset` is the replayed one, which need not be that of `options`.
    pub fn new(
        file_name: String,
        options: &SetupOptions,
        source: SlateSource,
        user_subset: UserSubset,
        counts: ReplayCounts,
    ) -> Self {
        Self {
            file_name,
            recommender: source.recommender,
            split_method: options.split_method,
            train_fraction: options.train_fraction,
            split_time: source.split_time_ms.map(format_iso_time),
            user_subset,
            embedding_dimensions: options.embedding_dimensions,
            test_slate_count: counts.test_slate_count,
            candidate_count: counts.candidate_count,
        }
    }

    /// The method of the replay, one sentence per element.
    pub fn describe_method(&self, all_users: &GroupSummary) -> Vec<String> {
        let mut sentences = self.describe_inputs();
        sentences.push(self.describe_scored_slates(all_users));
        sentences
    }

    /// The slates, the split and the item features, one sentence per element.
    pub fn describe_inputs(&self) -> Vec<String> {
        let mut sentences = vec![self.describe_slates(), self.describe_split()];
        if let Some(dimensions) = self.embedding_dimensions {
            sentences.push(format!(
                "Items are compared by {dimensions}-dimensional embeddings learned from the training events."
            ));
        }
        sentences
    }

    pub fn describe_scored_slates(&self, all_users: &GroupSummary) -> String {
        format!(
            "{} of {} slates held a choice and were scored, from {} users{}.",
            all_users.slate_count,
            self.test_slate_count,
            all_users.user_count,
            describe_subset(self.user_subset)
        )
    }

    pub fn has_logged_slates(&self) -> bool {
        self.recommender.is_none()
    }

    /// The main limitation of this kind of replay.
    pub fn get_caveat(&self) -> &'static str {
        match self.recommender {
            None => {
                "Users clicked in the logged order, and click more near the top, which favours server order. Confirm with an A/B test."
            }
            Some(_) => {
                "The server is a stand-in for yours, and nobody saw these lists. Confirm with your own slates (--slates), then with an A/B test."
            }
        }
    }

    fn describe_slates(&self) -> String {
        let file_name = &self.file_name;
        let Some(RecommenderInfo { kind, item_count, slate_size, include_consumed }) =
            self.recommender
        else {
            return format!("The slates are those logged in {file_name}.");
        };
        let model = match kind {
            RecommenderKind::Ease => "an EASE",
            RecommenderKind::Popularity => "a popularity",
            RecommenderKind::Session => "a session-aware",
        };
        format!(
            "For each test event in {file_name}, {model} server offered its top {} of {item_count} items, {} those consumed before.",
            slate_size.min(item_count),
            if include_consumed { "including" } else { "without" },
        )
    }

    fn describe_split(&self) -> String {
        match &self.split_time {
            Some(time) => format!("The test starts at {time} for everyone."),
            None => format!(
                "The test is the last {:.0}% of each user's history.",
                100.0 * (1.0 - self.train_fraction)
            ),
        }
    }
}
