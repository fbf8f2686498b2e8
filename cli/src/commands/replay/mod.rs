//! `sidetrail replay`. Its output formats are in `crate::report`.

mod args;

use anyhow::Result;
use sidetrail_analysis::replay::run_replay;

pub use self::args::ReplayArgs;
use crate::output::{
    ensure_different_files, ensure_output_is_not_input, print_results, write_file,
};
use crate::report::{ReplayReport, format_orders_csv, format_text, render_html};

pub fn run(args: &ReplayArgs) -> Result<()> {
    let options = args.to_options()?;
    for output_path in [args.report.as_deref(), args.orders.as_deref()] {
        ensure_output_is_not_input(args.setup.get_log_paths(), output_path)?;
        ensure_different_files(args.model.as_deref(), output_path)?;
    }
    let log = args.setup.read_log()?;
    let results = run_replay(&log, &options)?;

    if let Some(path) = &args.orders {
        write_file(path, format_orders_csv(&log, &results.ranked_lists).as_bytes())?;
    }
    let report = ReplayReport::new(args.setup.get_source_name(), &options, &results);
    // Printing comes first, so that an invalid --report path does not lose the results. Its error
    // is deferred, so that a closed pipe does not lose the page.
    let print_result = print_results(&report, args.json, format_text);
    if let Some(path) = &args.report {
        write_file(path, render_html(&report).as_bytes())?;
    }
    print_result
}
