//! The set-ups that the default model is fitted on. Each is a log, a server and item features.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use sidetrail_analysis::engine_adapter::parse_settings;
use sidetrail_analysis::evaluation::SlateGeneratorOptions;
use sidetrail_analysis::evaluation::prepared_log::{PreparedLog, SetupOptions};
use sidetrail_analysis::fitting::choices::ChoiceData;
use sidetrail_analysis::input::{Log, LogPaths, ReadOptions};
use sidetrail_analysis::learning::recommender::RecommenderKind;
use sidetrail_analysis::sampling::UserSubset;

const EMBEDDING_DIMENSIONS: usize = 16;

#[derive(Clone, Copy)]
pub struct LogSource {
    pub name: &'static str,
    /// Takes the subdirectory `name` of the data directory.
    pub load: fn(&Path) -> Result<Log>,
}

pub struct Setup {
    pub log: LogSource,
    /// `None` uses the logged slates.
    pub server: Option<RecommenderKind>,
    /// `None` uses the log's topics.
    pub embedding_dimensions: Option<usize>,
}

impl Setup {
    fn format_label(&self) -> String {
        let server = self.server.map_or("logged slates".to_owned(), |kind| format!("{kind:?}"));
        let features = if self.embedding_dimensions.is_some() { "embeddings" } else { "topics" };
        format!("{}, {server}, {features}", self.log.name)
    }
}

pub struct SetupChoices {
    pub log_name: &'static str,
    pub choices: ChoiceData,
}

pub fn list_setups() -> Vec<Setup> {
    let mut setups = Vec::new();
    for log in [
        LogSource { name: "movielens", load: read_movielens },
        LogSource { name: "movietweetings", load: read_event_log },
        LogSource { name: "complete-journey", load: read_event_log },
    ] {
        for server in [RecommenderKind::Popularity, RecommenderKind::Ease, RecommenderKind::Session]
        {
            for embedding_dimensions in [None, Some(EMBEDDING_DIMENSIONS)] {
                setups.push(Setup { log, server: Some(server), embedding_dimensions });
            }
        }
    }
    let log = LogSource { name: "ranklens", load: read_slate_log };
    setups.push(Setup { log, server: None, embedding_dimensions: None });
    setups
}

/// The choices of each set-up's development half, under the default flags of `sidetrail fit`.
pub fn collect_setup_choices(setups: &[Setup], data_directory: &Path) -> Result<Vec<SetupChoices>> {
    let settings = parse_settings(&serde_json::json!({}))?;
    let mut results = Vec::new();
    // Adjacent set-ups with the same log and server share one trained recommender.
    for group in setups.chunk_by(|a, b| a.log.name == b.log.name && a.server == b.server) {
        let Setup { log: LogSource { name, load }, server, embedding_dimensions } = group[0];
        let log =
            load(&data_directory.join(name)).with_context(|| format!("cannot load {name}"))?;
        let options = SetupOptions {
            slate_generator: server.map(SlateGeneratorOptions::new),
            embedding_dimensions,
            ..SetupOptions::default()
        };
        let mut prepared = PreparedLog::new(&log, &options)?;
        for (index, setup) in group.iter().enumerate() {
            if index > 0 {
                prepared.select_item_features(setup.embedding_dimensions)?;
            }
            let choices = ChoiceData::collect(
                &prepared.create_replayer(),
                UserSubset::Development,
                &settings,
            );
            let label = setup.format_label();
            ensure!(!choices.users.is_empty(), "{label}: the development half has no choice");
            eprintln!("{label}: {} choices", choices.count_choices());
            results.push(SetupChoices { log_name: name, choices });
        }
    }
    Ok(results)
}

fn read_movielens(directory: &Path) -> Result<Log> {
    let (events, items) = (directory.join("ratings.csv"), directory.join("movies.csv"));
    let paths = LogPaths { events: Some(&events), items: Some(&items), slates: None };
    Log::read(paths, &ReadOptions { min_rating: Some(3.5), ..ReadOptions::default() })
}

fn read_event_log(directory: &Path) -> Result<Log> {
    let (events, items) = (directory.join("events.csv"), directory.join("items.csv"));
    let paths = LogPaths { events: Some(&events), items: Some(&items), slates: None };
    Log::read(paths, &ReadOptions::default())
}

fn read_slate_log(directory: &Path) -> Result<Log> {
    let (slates, items) = (directory.join("slates.csv"), directory.join("items.csv"));
    let paths = LogPaths { events: None, items: Some(&items), slates: Some(&slates) };
    Log::read(paths, &ReadOptions::default())
}
