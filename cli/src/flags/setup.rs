//! The arguments that `replay` and `fit` share: the log, the split and the source of the slates.

use std::path::PathBuf;

use anyhow::Result;
use sidetrail_analysis::evaluation::SlateGeneratorOptions;
use sidetrail_analysis::evaluation::prepared_log::{
    DEFAULT_SEED, DEFAULT_TRAIN_FRACTION, SetupOptions,
};
use sidetrail_analysis::input::{Log, LogPaths};

use super::choices::{RecommenderChoice, SplitChoice, UserSubsetChoice};
use super::input::InputFlags;
use super::parsers::{MAX_EMBEDDING_DIMENSIONS, MAX_USER_COUNT, parse_fraction, parse_in_range};

#[derive(clap::Args)]
pub struct SetupArgs {
    /// The log: user, item and time. With --slates it is optional, and adds to the history
    #[arg(required_unless_present = "slates")]
    events: Option<PathBuf>,
    /// Each item's topics and embedding
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    /// Your server's slates: user, time, shown, clicked and optionally scores
    #[arg(long, value_name = "FILE")]
    slates: Option<PathBuf>,
    /// Replaces topics and embeddings with an SVD of the training events, of this many dimensions
    #[arg(long, value_name = "DIMENSIONS")]
    #[arg(value_parser = parse_in_range::<2, MAX_EMBEDDING_DIMENSIONS>)]
    embed: Option<usize>,
    /// Seeds the bootstrap, --embed and the sampling of a large log
    #[arg(long, default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    split: SplitFlags,
    #[command(flatten)]
    recommender: RecommenderFlags,
    #[command(flatten)]
    input: InputFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Split")]
struct SplitFlags {
    /// How the log is divided into training and test
    #[arg(long = "split", value_name = "SPLIT", default_value = "time")]
    method: SplitChoice,
    /// The fraction of the events, or of the logged slates, that precedes the test
    #[arg(long = "train-share", value_name = "SHARE", default_value_t = DEFAULT_TRAIN_FRACTION)]
    #[arg(value_parser = parse_fraction)]
    train_fraction: f64,
    /// Whose lists `replay` scores, or whose choices `fit` writes a model of. The
    /// server always trains on all users
    #[arg(long = "people", value_name = "SUBSET", default_value = "all")]
    user_subset: UserSubsetChoice,
    /// Uses at most this many users. With --tune or `fit`, this many of each half
    #[arg(long, value_name = "USERS", value_parser = parse_in_range::<1, MAX_USER_COUNT>)]
    sample: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Built-in server")]
struct RecommenderFlags {
    /// The baseline recommender that generates the slates
    #[arg(long, default_value = "ease", conflicts_with = "slates")]
    server: RecommenderChoice,
    /// The number of items in each slate
    #[arg(long, value_name = "ITEMS", conflicts_with = "slates")]
    #[arg(default_value_t = SlateGeneratorOptions::DEFAULT_SLATE_SIZE)]
    #[arg(value_parser = parse_in_range::<2, 10_000>)]
    slate_size: usize,
    /// Limits the server to this many of the most consumed items. Training takes 12 bytes of
    /// memory per pair of items for ease, and 16 for session
    #[arg(long, value_name = "ITEMS", conflicts_with = "slates")]
    #[arg(default_value_t = SlateGeneratorOptions::DEFAULT_MAX_ITEM_COUNT)]
    #[arg(value_parser = parse_in_range::<2, 30_000>)]
    server_items: usize,
    /// Whether slates hold items consumed before [default: if over 5% of events are repeats]
    #[arg(long, value_name = "BOOL", conflicts_with = "slates")]
    repeats: Option<bool>,
}

impl SetupArgs {
    pub fn get_log_paths(&self) -> LogPaths<'_> {
        let slates = self.slates.as_deref();
        // A slates file that is also given as the positional argument is read only as slates.
        let events = self.events.as_deref().filter(|&events| Some(events) != slates);
        LogPaths { events, items: self.items.as_deref(), slates }
    }

    /// The name of the slates file, or else of the events file.
    pub fn get_source_name(&self) -> String {
        let path = self.slates.as_ref().or(self.events.as_ref());
        path.and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn read_log(&self) -> Result<Log> {
        Log::read(self.get_log_paths(), &self.input.to_read_options())
    }

    pub fn to_options(&self) -> SetupOptions {
        let slate_generator = self.slates.is_none().then(|| SlateGeneratorOptions {
            recommender_kind: self.recommender.server.into(),
            max_item_count: self.recommender.server_items,
            slate_size: self.recommender.slate_size,
            include_consumed: self.recommender.repeats,
        });
        SetupOptions {
            split_method: self.split.method.into(),
            train_fraction: self.split.train_fraction,
            user_subset: self.split.user_subset.into(),
            max_user_count: self.split.sample,
            slate_generator,
            embedding_dimensions: self.embed,
            time_zone: self.input.to_read_options().get_time_zone(),
            seed: self.seed,
        }
    }
}
