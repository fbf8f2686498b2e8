//! Runs the `sidetrail` binary in a temporary directory.

#![allow(dead_code, reason = "each test binary uses a part of this module")]

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// 2024-01-01T00:00:00Z.
pub const START_EPOCH_SECONDS: i64 = 1_704_067_200;
pub const DAY_SECONDS: i64 = 86_400;

/// Cells by column name.
pub type CsvRow = HashMap<String, String>;

/// The working directory of the commands of one test. `arguments` are split at whitespace.
pub struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    /// `files` are pairs of a name and its contents.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, contents)| directory.write_file(name, contents));
        directory
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: &str) {
        std::fs::write(self.get_path(name), contents).unwrap();
    }

    pub fn run_command(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_sidetrail"))
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    /// Asserts that the command succeeds, and returns its standard output.
    pub fn capture_stdout(&self, arguments: &str) -> String {
        let output = self.run_command(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the command with `--json`, and parses its standard output.
    pub fn capture_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.capture_stdout(&format!("{arguments} --json"))).unwrap()
    }

    /// Asserts that the command exits with code 1, and returns its standard error.
    pub fn capture_error(&self, arguments: &str) -> String {
        let output = self.run_command(arguments);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }
}

pub fn get_number(results: &Value, pointer: &str) -> f64 {
    results
        .pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("{pointer} is missing"))
}

pub fn parse_csv(csv: &str) -> Vec<CsvRow> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// An items file in which item n has the topic n mod `topic_count`.
pub fn create_items_csv(item_count: usize, topic_count: usize) -> String {
    let rows = (0..item_count).map(|item| format!("{item},{}\n", item % topic_count));
    ["item,topics\n".to_owned()].into_iter().chain(rows).collect()
}
