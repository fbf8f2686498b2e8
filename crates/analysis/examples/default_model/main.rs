//! Fits the default ranking model to the development halves of public logs.
//!
//! ```sh
//! cargo run --release -p sidetrail-analysis --example default_model -- DATA_DIRECTORY
//! ```
//!
//! That rewrites `src/ranking/model/default_model.rs`. With `--output-directory` it writes model
//! files instead, including those of the ablations that `bench/cli/evaluate.py` replays.

mod model;
mod setups;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sidetrail::config::FEATURE_NAMES;

use self::model::{Exclusions, PooledModel};
use self::setups::{collect_setup_choices, list_setups};

const SOURCE_PATH: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../src/ranking/model/default_model.rs");

/// Fits the default ranking model.
#[derive(Parser)]
struct Args {
    /// Holds movielens/, movietweetings/, complete-journey/ and ranklens/
    data_directory: PathBuf,
    /// Writes default.json and the ablations here, and leaves the source file unchanged
    #[arg(long, value_name = "DIRECTORY")]
    output_directory: Option<PathBuf>,
    /// Also writes without-log-NAME.json, fitted on the other logs. Repeatable
    #[arg(long, value_name = "NAME", requires = "output_directory")]
    without_log: Vec<String>,
    /// Also writes without-feature-A,B.json, in which those features have mean 0 and variance 0.
    /// Repeatable
    #[arg(long, value_name = "A,B", requires = "output_directory")]
    without_feature: Vec<String>,
    /// The same as --without-feature once for each feature
    #[arg(long, requires = "output_directory")]
    without_each_feature: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let setups = list_setups();
    let log_names: Vec<&str> = setups.iter().map(|setup| setup.log.name).collect();
    let variants = list_variants(&args, &log_names)?;
    if let Some(directory) = &args.output_directory {
        fs::create_dir_all(directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
    }

    let choices = collect_setup_choices(&setups, &args.data_directory)?;
    let Some(directory) = &args.output_directory else {
        let model = PooledModel::fit(&choices, &Exclusions::default())?;
        return write_file(Path::new(SOURCE_PATH), &model.format_rust_source());
    };
    for (name, exclusions) in variants {
        let model = PooledModel::fit(&choices, &exclusions)?;
        write_file(&directory.join(format!("{name}.json")), &model.format_model_file())?;
    }
    Ok(())
}

/// The name and the exclusions of each model file. Fails for an unknown log or feature.
fn list_variants<'a>(args: &'a Args, log_names: &[&str]) -> Result<Vec<(String, Exclusions<'a>)>> {
    let mut variants = vec![("default".to_owned(), Exclusions::default())];
    for name in &args.without_log {
        let mut log_names = log_names.to_vec();
        log_names.dedup();
        ensure!(
            log_names.contains(&name.as_str()),
            "--without-log must be one of {}, got {name}",
            log_names.join(", ")
        );
        let exclusions = Exclusions { log_name: Some(name), ..Exclusions::default() };
        variants.push((format!("without-log-{name}"), exclusions));
    }
    let single_features = FEATURE_NAMES.into_iter().filter(|_| args.without_each_feature);
    for group in single_features.chain(args.without_feature.iter().map(String::as_str)) {
        let feature_names: Vec<&str> = group.split(',').collect();
        ensure!(
            feature_names.iter().all(|name| FEATURE_NAMES.contains(name)),
            "--without-feature must list some of {}, got {group}",
            FEATURE_NAMES.join(", ")
        );
        let exclusions = Exclusions { feature_names, ..Exclusions::default() };
        variants.push((format!("without-feature-{group}"), exclusions));
    }
    Ok(variants)
}

fn write_file(path: &Path, contents: &str) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}
