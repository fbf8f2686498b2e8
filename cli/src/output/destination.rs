//! Output files, standard output and the exit code.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use sidetrail_analysis::input::LogPaths;

/// Creates the file at `path`, or returns standard output for `None`.
pub fn open_output(path: Option<&Path>) -> Result<Box<dyn Write + Send>> {
    let Some(path) = path else { return Ok(Box::new(io::stdout())) };
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Box::new(file))
}

pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails if `output_path` resolves to the same file as one of `input_paths`.
pub fn ensure_output_is_not_input(input_paths: LogPaths, output_path: Option<&Path>) -> Result<()> {
    let LogPaths { events, items, slates } = input_paths;
    [events, items, slates]
        .into_iter()
        .try_for_each(|path| ensure_different_files(path, output_path))
}

/// Fails if `output_path` resolves to the same file as `input_path`.
pub fn ensure_different_files(input_path: Option<&Path>, output_path: Option<&Path>) -> Result<()> {
    let [input_path, output_path] = [input_path, output_path].map(|path| path?.canonicalize().ok());
    match output_path {
        Some(path) if input_path.as_ref() == Some(&path) => {
            bail!("the output path {} is an input file, which would be overwritten", path.display())
        }
        _ => Ok(()),
    }
}

/// Prints `results` to standard output, as JSON or with `format_text`.
pub fn print_results<T: Serialize>(
    results: &T,
    as_json: bool,
    format_text: impl Fn(&T) -> String,
) -> Result<()> {
    let text =
        if as_json { serde_json::to_string_pretty(results)? + "\n" } else { format_text(results) };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Prints the error of a failed command to standard error, and returns the exit code.
pub fn report_result(result: Result<()>) -> ExitCode {
    match result {
        // A broken pipe is not a failure: a consumer such as `head` closed its input early.
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(ErrorKind::BrokenPipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
