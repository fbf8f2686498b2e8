//! The `sidetrail` binary, except `replay` and `fit`, on small logs with known values and on synthetic ones.

mod support;

use std::fmt::Write as _;

use support::{
    CsvRow, DAY_SECONDS, START_EPOCH_SECONDS, TestDirectory, create_items_csv, parse_csv,
};

const EVENTS: &str = "user,item,time,source,dwell_seconds
=ann,a,2024-01-02T10:00:00Z,home,95
=ann,b,2024-01-02T23:30:00Z,home,5
=ann,a,2024-01-03T06:00:00Z,home,31
=ann,c,2024-02-10T12:00:00Z,mail,
";
const ITEMS: &str = "item,topics\na,jazz\nb,opera\nc,jazz|opera\n";

fn create_small_log() -> TestDirectory {
    TestDirectory::with_files(&[("events.csv", EVENTS), ("items.csv", ITEMS)])
}

fn assert_close(cell: &str, expected: f64) {
    assert!(
        (cell.parse::<f64>().unwrap() - expected).abs() < 1e-6,
        "expected {expected}, got {cell}"
    );
}

#[test]
fn metrics_writes_the_expected_values_for_each_bucket() {
    let rows =
        parse_csv(&create_small_log().capture_stdout("metrics events.csv --items items.csv"));
    assert_eq!(rows.len(), 2);
    let first = &rows[0];
    assert_eq!(
        [&first["user"], &first["start"], &first["end"]],
        ["'=ann", "2023-12-21T00:00:00Z", "2024-01-04T00:00:00Z"]
    );
    assert_close(&first["entropy"], 3_f64.ln() - 2.0 / 3.0 * 2_f64.ln());
    assert_close(&first["repeatRatio"], 1.0 / 3.0);
    assert_close(&first["highQualityRatio"], 2.0 / 3.0);
    assert_close(&first["revisitHours.home"], 20.0);
    // b is √2 from a. Then a is √2 from b and 0 from itself, which is 13.5 hours older.
    let decay_factor = 0.5_f64.powf(13.5 / 24.0 / 14.0);
    assert_close(&first["varietySeeking"], 2_f64.sqrt() * (1.0 + 1.0 / (1.0 + decay_factor)) / 2.0);
    assert_eq!(
        [&first["activeDays"], &first["frequency"], &first["revisitHours.mail"]],
        ["2", "low", ""]
    );
    assert_eq!([&rows[1]["diversityRatio"], &rows[1]["highQualityRatio"]], ["2", ""]);
}

#[test]
fn metrics_applies_its_flags_and_the_engine_options() {
    let directory = create_small_log();
    let read_column = |flags: &str, name: &str| {
        let rows = parse_csv(
            &directory.capture_stdout(&format!("metrics events.csv --measures {name} {flags}")),
        );
        rows.iter().map(|row| row[name].clone()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(read_column("--keep-empty", "consumptions"), "3 0 0 1");
    assert_eq!(read_column("--at 2024-01-02T23:30:00Z", "consumptions"), "2");
    assert_eq!(read_column("--timezone America/Los_Angeles", "activeDays"), "1 1");
    assert_eq!(
        read_column(r#"--options {"metrics":{"highDwellSeconds":100}}"#, "highQualityRatio"),
        "0 "
    );
}

#[test]
fn errors_name_the_invalid_flag_value_and_no_input_is_overwritten() {
    let directory = create_small_log();
    assert!(
        directory.capture_error("metrics events.csv --measures entropi").contains("\"entropi\"")
    );
    assert!(
        directory
            .capture_error(r#"metrics events.csv --options {"metrics":{"days":7}}"#)
            .contains("days")
    );
    assert!(directory.capture_error("metrics events.csv -o ./events.csv").contains("overwritten"));
    assert!(directory.capture_error("replay events.csv").contains("--embed"));
    assert_eq!(directory.read_file("events.csv"), EVENTS);
}

#[test]
fn rewards_follow_equations_10_and_11() {
    let rows =
        parse_csv(&create_small_log().capture_stdout("rewards events.csv --items items.csv"));
    // The second item takes the entropy from 0 to ln 2, and exp(5 ln 2) = 32.
    assert_close(&rows[1]["entropy"], 32.0);
    let revisits: Vec<&str> = rows.iter().map(|row| row["revisit"].as_str()).collect();
    assert_eq!(revisits, ["11", "11", "1", ""]);
}

#[test]
fn topics_recovers_synthetic_clusters_and_writes_a_readable_items_file() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut events = "user,item,time\n".to_owned();
    for row in 0..3000 {
        let group = if rng.f64() < 0.9 { row / 20 % 4 } else { rng.i64(0..4) };
        writeln!(events, "{},@{group}-{},{}", row / 20, rng.u8(..12), START_EPOCH_SECONDS + row)
            .unwrap();
    }
    let directory = TestDirectory::with_files(&[("events.csv", &events)]);
    directory.capture_stdout("topics events.csv --dimensions 4 --clusters 4 -o items.csv");
    let items = parse_csv(&directory.read_file("items.csv"));
    assert_eq!(items.len(), 48);
    let get_first_topic = |item: &CsvRow| item["topics"].split('|').next().unwrap().to_owned();
    for (a, b) in items.iter().flat_map(|a| items.iter().map(move |b| (a, b))) {
        assert_eq!(
            get_first_topic(a) == get_first_topic(b),
            a["item"][..3] == b["item"][..3],
            "{a:?} and {b:?}"
        );
    }
    assert_eq!(items[0]["topics"].split('|').count(), 3);
    assert!(
        !parse_csv(&directory.capture_stdout("metrics events.csv --items items.csv"))[0]["entropy"]
            .is_empty()
    );

    let sdk_items = directory.capture_json("topics events.csv --dimensions 4");
    assert_eq!(
        (sdk_items[0]["id"].as_str(), sdk_items[0]["embedding"].as_array().map(Vec::len)),
        (Some("@0-0"), Some(4))
    );
}

/// Low-frequency users, some of whom are active daily in the last two buckets. `get_probability`
/// returns the probability of that, given whether the user repeated items in the second bucket.
fn create_cohort_log(user_count: usize, get_probability: fn(bool) -> f64) -> TestDirectory {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut events = "user,item,time,source,dwell_seconds\n".to_owned();
    for user in 0..user_count {
        let has_repeats = rng.bool();
        let mut add_event = |day: i64, item: u32, rng: &mut fastrand::Rng| {
            let source = ["home", "search", "consumption"][rng.usize(..3)];
            writeln!(
                events,
                "{user},{item},{},{source},{}",
                START_EPOCH_SECONDS + day * DAY_SECONDS + rng.i64(0..9000),
                rng.u8(10..90)
            )
            .unwrap();
        };
        for index in 0..rng.i64(1..13) {
            add_event(index % 3 * 4, rng.u32(..40), &mut rng);
        }
        // All users have the same topic distribution. Only the items within a topic differ.
        for index in 0..8 {
            add_event(
                15 + index % 3 * 4,
                rng.u32(..4) + 4 * if has_repeats { 0 } else { index as u32 },
                &mut rng,
            );
        }
        if rng.f64() < get_probability(has_repeats) {
            (28..56).for_each(|day| add_event(day, 0, &mut rng));
        }
    }
    let items = create_items_csv(40, 4);
    TestDirectory::with_files(&[("events.csv", &events), ("items.csv", &items)])
}

const SURROGATES_COMMAND: &str = "surrogates events.csv --items items.csv --buckets 4";

#[test]
fn surrogates_finds_the_predictive_metric_overall_and_in_all_six_slices() {
    let results = create_cohort_log(1500, |has_repeats| if has_repeats { 0.6 } else { 0.05 })
        .capture_json(SURROGATES_COMMAND);
    let slices = results["slices"].as_array().unwrap();
    assert_eq!(slices.len(), 6);
    for slice in slices.iter().chain([&results["overall"]]) {
        let importances = slice["forest"]["importances"].as_array().unwrap();
        assert_eq!(importances.len(), 20);
        assert!(importances[0]["name"].as_str().unwrap().ends_with("repeatRatio"), "{slice}");
    }
    // The optimal classifier has an AUC of 0.81.
    assert!(results["overall"]["forest"]["auc"]["value"].as_f64().unwrap() > 0.75);
}

#[test]
fn surrogates_reports_no_surrogate_too_few_transitions_and_too_short_a_log() {
    assert!(
        create_cohort_log(400, |_| 0.3)
            .capture_stdout(SURROGATES_COMMAND)
            .contains("No surrogate was found")
    );
    let small_cohort = create_cohort_log(100, |_| 0.2);
    assert!(small_cohort.capture_stdout(SURROGATES_COMMAND).contains("Too few transitions"));
    assert!(
        small_cohort
            .capture_error("surrogates events.csv")
            .contains("needs 10 whole buckets, and the log has 4")
    );
}

#[test]
fn with_constant_preferences_only_the_sum_without_decay_is_not_stationary() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut events = "user,item,time\n".to_owned();
    for row in 0..600 {
        writeln!(
            events,
            "{},{},{}",
            row % 4,
            ["a", "b", "c"][rng.usize(..3)],
            START_EPOCH_SECONDS + row * DAY_SECONDS
        )
        .unwrap();
    }
    let results = TestDirectory::with_files(&[("events.csv", &events), ("items.csv", ITEMS)])
        .capture_json("stationarity events.csv --items items.csv");
    let rows = results["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 6 * 3 * 2);
    for row in rows {
        let is_stationary =
            row["meanStatistic"].as_f64().unwrap() < row["meanCriticalValue"].as_f64().unwrap();
        match (row["decay"].as_str().unwrap(), row["weighting"].as_str().unwrap()) {
            ("none", "sum") => assert!(!is_stationary, "{row}"),
            ("exponential", _) | (_, "average") => assert!(is_stationary, "{row}"),
            _ => {}
        }
    }
}

#[test]
fn topics_or_pages_that_differ_only_in_case_cause_a_warning() {
    let capture_warnings = |source: &str, topic: &str| {
        let events = format!("user,item,time,source\nann,a,{START_EPOCH_SECONDS},{source}\n");
        let items = format!("item,topics\na,jazz\nb,{topic}\n");
        let directory =
            TestDirectory::with_files(&[("events.csv", &events), ("items.csv", &items)]);
        String::from_utf8(directory.run_command("metrics events.csv --items items.csv").stderr)
            .unwrap()
    };
    assert_eq!(capture_warnings("home", "jazz"), "");
    assert!(capture_warnings("home", "Jazz").contains(r#""jazz" and "Jazz" count as two topics"#));
    assert!(capture_warnings("Home", "jazz").contains(r#""home" and "Home" count as two pages"#));
}
