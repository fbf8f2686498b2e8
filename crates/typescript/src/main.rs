//! Prints pkg/generated/engine.ts: the types and constants that the npm package takes from Rust.

use sidetrail::base::{limits, time};
use sidetrail::{config, metrics, persistence, ranking};
use sidetrail_wasm::value_buffer::layout;
use ts_rs::{Config, TS};

macro_rules! print_types {
    ($($type:ty),* $(,)?) => {$(
        let doc_comment = <$type>::docs().unwrap_or_default();
        println!("{doc_comment}export {}\n", <$type>::decl(&Config::default()));
    )*};
}

macro_rules! print_constants {
    ($module:ident: $($name:ident),* $(,)?) => {$(
        println!("export const {} = {};", stringify!($name), $module::$name);
    )*};
}

fn main() -> serde_json::Result<()> {
    print_types!(
        sidetrail::ErrorCode,
        sidetrail::Timestamp,
        config::Aggregation,
        config::Calibration,
        config::Coefficient,
        config::Decay,
        config::Distance,
        config::Diversifier,
        config::MetricOptions,
        config::MetricsRequest,
        config::ModelFile,
        config::RankingOptions,
        config::Retention,
        config::ScoreType,
        config::Settings,
        config::Statistic,
        config::Unexpectedness,
        config::VarietyOptions,
        config::Weighting,
        metrics::ByPage,
        metrics::Frequency,
        metrics::Metrics,
        metrics::Reward,
        metrics::WindowMetrics,
        metrics::WindowSummary,
        persistence::Export,
        persistence::ExportedEmbedding,
        persistence::ExportedEvent,
        persistence::ExportedItem,
        persistence::Selection,
        ranking::PlacementRule,
        ranking::ScoreBreakdown,
        sidetrail_reports::Arm,
        sidetrail_reports::StudyOptions,
    );
    print_constants!(limits: MAX_DIMENSIONS, MAX_LABEL_LENGTH, MAX_TOPICS);
    print_constants!(limits: MAX_LIST_LENGTH, MAX_SLATE_NUMBERS);
    print_constants!(time: YEAR_1980_MS, YEAR_2200_MS);
    print_constants!(layout: TAG_BITS, UNDEFINED, NULL, FALSE, TRUE, TEXT, NUMBER, VECTOR, LIST);
    print_constants!(layout: FIELDS, CONSTANT, TOO_LONG, OTHER, BYTES);

    // The package returns these results when the engine is unavailable.
    let empty_metrics = serde_json::to_string(&metrics::Metrics::default())?;
    println!("export const createEmptyMetrics = (): Metrics => ({empty_metrics});");
    let mut empty_reasons = serde_json::to_value(ranking::ScoreBreakdown::default())?;
    // Without an engine no feature contributes, and listing their names would add to the download.
    empty_reasons["contributions"] = serde_json::json!({});
    println!("export const createEmptyReasons = (): Reasons => ({empty_reasons});");
    Ok(())
}
