//! The `sidetrail` command.

use std::process::ExitCode;

use clap::Parser;
use sidetrail_cli::commands::{fit, metrics, replay, rewards, stationarity, surrogates, topics};
use sidetrail_cli::output::report_result;

/// Runs Sidetrail's engine over your logs.
#[derive(Parser)]
#[command(name = "sidetrail", version)]
enum Command {
    /// Writes every metric for each user and 14-day bucket, as CSV
    Metrics(metrics::MetricsArgs),
    /// Writes the shaped reward multipliers of each consumption, as CSV
    Rewards(rewards::RewardsArgs),
    /// Learns topics and embeddings for a catalogue that has neither
    Topics(topics::TopicsArgs),
    /// Replays each user through the reranker, and compares the result with server order
    Replay(replay::ReplayArgs),
    /// Fits the ranking model to a log, and evaluates the fit on held-out users
    Fit(fit::FitArgs),
    /// Finds the metrics that predict which users become high-frequency users
    Surrogates(surrogates::SurrogatesArgs),
    /// Tests whether product variety is stationary, for each distance and decay
    Stationarity(stationarity::StationarityArgs),
    #[cfg(feature = "collector")]
    Serve(sidetrail_collector::ServeArgs),
    #[cfg(feature = "collector")]
    Plan(sidetrail_collector::PlanArgs),
}

fn main() -> ExitCode {
    report_result(match Command::parse() {
        Command::Metrics(args) => metrics::run(&args),
        Command::Rewards(args) => rewards::run(&args),
        Command::Topics(args) => topics::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Fit(args) => fit::run(&args),
        Command::Surrogates(args) => surrogates::run(&args),
        Command::Stationarity(args) => stationarity::run(&args),
        #[cfg(feature = "collector")]
        Command::Serve(args) => sidetrail_collector::run_serve(args),
        #[cfg(feature = "collector")]
        Command::Plan(args) => sidetrail_collector::run_plan(args),
    })
}
