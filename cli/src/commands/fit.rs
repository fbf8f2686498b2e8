//! `sidetrail fit`. Its output formats are in `crate::report`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use sidetrail_analysis::fitting::fit::run_fit;
use sidetrail_analysis::fitting::model_file::format_model_file;

use crate::flags::engine_options::EngineOptionsFlag;
use crate::flags::setup::SetupArgs;
use crate::output::{AtomicFile, ensure_output_is_not_input, print_results};
use crate::report::{FitReport, format_fit_text};

#[derive(clap::Args)]
pub struct FitArgs {
    /// The model file to write, for `createTrail({ model })` and `replay --model`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    engine: EngineOptionsFlag,
    /// Prints JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: SetupArgs,
}

pub fn run(args: &FitArgs) -> Result<()> {
    // The options and the output path are checked first, because a fit can take minutes.
    args.engine.to_settings()?;
    ensure_output_is_not_input(args.setup.get_log_paths(), Some(&args.output))?;
    let output_file = AtomicFile::new(&args.output)?;

    let engine_options = args.engine.options.clone().unwrap_or(json!({}));
    let setup = args.setup.to_options();
    let results = run_fit(&args.setup.read_log()?, &setup, &engine_options)?;
    output_file.write_contents(format_model_file(&results.model.to_json()).as_bytes())?;
    let report = FitReport::new(
        args.setup.get_source_name(),
        &args.output,
        &setup,
        &engine_options,
        &results,
    );
    print_results(&report, args.json, format_fit_text)
}
