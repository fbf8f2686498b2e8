//! `sidetrail fit` and `replay --model`, on synthetic logs whose choices follow a known model.

mod support;

use std::fmt::Write as _;

use jiff::tz::TimeZone;
use serde_json::{Value, json};
use sidetrail::config::{FEATURE_COUNT, FEATURE_NAMES, SERVER_FEATURE_COUNT};
use sidetrail::ranking::{DEFAULT_MODEL, MIN_SERVER_COEFFICIENTS, Slate};
use sidetrail::{Settings, UserState};
use sidetrail_analysis::engine_adapter::EngineAdapter;
use sidetrail_analysis::input::{Log, LogEvent, LogPaths, ReadOptions};
use sidetrail_analysis::sampling::UserSubset;
use support::{
    DAY_SECONDS, START_EPOCH_SECONDS, TestDirectory, create_items_csv, get_number, parse_csv,
};

const ITEM_COUNT: usize = 60;
const SLATE_LENGTH: usize = 30;
const INPUTS: &str = "--slates slates.csv --items items.csv";

type Coefficients = [f64; FEATURE_COUNT];

fn get_default_coefficients() -> Coefficients {
    std::array::from_fn(|index| DEFAULT_MODEL.means[index])
}

/// The default's coefficients, shifted by up to three prior standard deviations. Those of the server
/// only rise, because the engine does not reverse the server's order.
fn get_planted_coefficients() -> Coefficients {
    let get_shift =
        |index| if index < SERVER_FEATURE_COUNT { 0.2 } else { [-0.3, -0.3, 0.3, -0.3][index % 4] };
    std::array::from_fn(|index| DEFAULT_MODEL.means[index] + get_shift(index))
}

/// Each user chooses one item of each slate, by a conditional logit over the engine's features.
fn simulate_log(
    user_count: usize,
    slate_count: usize,
    coefficients: Coefficients,
) -> TestDirectory {
    let directory = TestDirectory::with_files(&[("items.csv", &create_items_csv(ITEM_COUNT, 6))]);
    let items_path = directory.get_path("items.csv");
    let paths = LogPaths { items: Some(&items_path), ..LogPaths::default() };
    let log = Log::read(paths, &ReadOptions::default()).unwrap();
    let engine = EngineAdapter::new(&log.items.ids, &log.items.metadata, &log.pages, TimeZone::UTC);
    let (settings, mut slate) = (Settings::default(), Slate::default());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut csv = "user,time,shown,clicked,scores\n".to_owned();
    for user in 0..user_count {
        let mut state = UserState::default();
        let mut time_ms = START_EPOCH_SECONDS * 1000;
        for _ in 0..slate_count {
            time_ms +=
                1000 * if rng.bool() { rng.i64(60..600) } else { rng.i64(3600..DAY_SECONDS) };
            let items = rng.choose_multiple(0..ITEM_COUNT as u32, SLATE_LENGTH);
            let scores: Vec<f64> = items.iter().map(|_| f64::from(rng.u8(..))).collect();
            engine.fill_slate(&mut slate, &items, &scores);
            let context = engine.create_context(&settings, time_ms);
            // The maximum of utility plus Gumbel noise is a draw from the softmax.
            let sample_utility = |row: &[f32; FEATURE_COUNT]| {
                let utility: f64 =
                    row.iter().zip(coefficients).map(|(&x, beta)| f64::from(x) * beta).sum();
                utility - (-rng.f64().ln()).ln()
            };
            let features = state.compute_features(context, &slate, &settings.ranking);
            let (_, &chosen_item) = (features.iter().map(sample_utility).zip(&items))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap();
            engine.record_event(
                &mut state,
                LogEvent::new_consumption(time_ms, chosen_item),
                &settings,
            );

            let get_id = |&item: &u32| log.items.ids.get_id(item as usize);
            let shown = items.iter().map(get_id).collect::<Vec<_>>().join("|");
            let scores = scores.iter().map(f64::to_string).collect::<Vec<_>>().join("|");
            writeln!(csv, "{user},{time_ms},{shown},{},{scores}", get_id(&chosen_item)).unwrap();
        }
    }
    directory.write_file("slates.csv", &csv);
    directory
}

fn simulate_short_log() -> TestDirectory {
    simulate_log(12, 3, get_default_coefficients())
}

fn read_model(directory: &TestDirectory, name: &str) -> Value {
    serde_json::from_str(&directory.read_file(name)).unwrap()
}

#[test]
fn planted_coefficients_are_recovered_and_beat_the_default() {
    let planted = get_planted_coefficients();
    let directory = simulate_log(300, 25, planted);
    let results = directory.capture_json(&format!("fit {INPUTS} -o model.json"));
    assert_eq!(results["fittedOn"]["slates"], 300 * 25, "logged slates of both periods are used");

    let model = read_model(&directory, "model.json");
    assert_eq!(model["sidetrailModel"], 1);
    assert_eq!(results["options"], json!({ "model": model }));
    let mut rejected_default_count = 0;
    for (index, name) in FEATURE_NAMES.into_iter().enumerate() {
        let row = &results["coefficients"][index];
        let [value, low, high] = ["/value", "/low", "/high"].map(|key| get_number(row, key));
        assert_eq!(row["name"], name);
        assert_eq!(
            model["coefficients"][name],
            json!({ "mean": value, "variance": DEFAULT_MODEL.variances[index] })
        );
        if row["identified"] == true {
            // The width of a 95% interval is 3.9 standard errors.
            assert!(
                (value - planted[index]).abs() < high - low,
                "{row}, planted {}",
                planted[index]
            );
            rejected_default_count +=
                usize::from(!(low..high).contains(&DEFAULT_MODEL.means[index]));
        } else {
            assert_eq!(value, DEFAULT_MODEL.means[index], "{name}");
        }
    }
    assert!(rejected_default_count >= FEATURE_COUNT / 3, "{}", results["coefficients"]);
    assert_eq!(model["coefficients"]["positionBias"]["mean"], DEFAULT_MODEL.means[FEATURE_COUNT]);
    let comparison = &results["heldOut"]["againstDefault"];
    assert!(get_number(comparison, "/ndcg/low") > 0.0, "{comparison}");
    assert!(!comparison["headline"].as_str().unwrap().contains("no better"));
}

#[test]
fn a_server_coefficient_stops_at_the_minimum_that_the_engine_applies() {
    let mut coefficients = get_default_coefficients();
    coefficients[..SERVER_FEATURE_COUNT].fill(-1.0);
    let directory = simulate_log(20, 10, coefficients);
    let command = format!("fit {INPUTS} -o model.json");
    let row = &directory.capture_json(&command)["coefficients"][0];
    assert_eq!(
        (&row["value"], &row["atMinimum"]),
        (&json!(MIN_SERVER_COEFFICIENTS[0]), &json!(true))
    );
    assert!(directory.capture_stdout(&command).contains("at its minimum"));
}

#[test]
fn a_short_log_shrinks_towards_the_default() {
    let directory = simulate_log(10, 2, get_default_coefficients().map(|value| -3.0 * value));
    let results = directory.capture_json(&format!("fit {INPUTS} -o model.json"));
    for index in SERVER_FEATURE_COUNT..FEATURE_COUNT {
        let row = &results["coefficients"][index];
        let default_value = DEFAULT_MODEL.means[index];
        assert!(
            (get_number(row, "/low")..get_number(row, "/high")).contains(&default_value),
            "{row}"
        );
    }
    assert_eq!(results["heldOut"]["againstDefault"]["finding"], "tooFewPeople");
}

#[test]
fn the_text_names_the_training_data_and_says_when_the_fit_is_no_better() {
    let directory = simulate_log(80, 8, get_default_coefficients());
    let text = directory.capture_stdout(&format!("fit {INPUTS} -o model.json"));
    let call = format!("createTrail({})", json!({ "model": read_model(&directory, "model.json") }));
    for expected in [
        "Wrote model.json, fitted on 640 choices in 640 slates of the whole log, from 80 users.",
        // By zlib, 38 of the ids from 0 to 79 have an even CRC-32.
        "a second model, fitted on the 38 users of the development half alone",
        "no better than the default",
        &call,
    ] {
        assert!(text.contains(expected), "{expected} is missing from:\n{text}");
    }
}

#[test]
fn a_development_model_ignores_held_out_users_and_replays_as_reported() {
    let directory = simulate_log(40, 8, get_planted_coefficients());
    let options = r#"--options {"ranking":{"explore":0.1}}"#;
    let fit_command = format!("fit {INPUTS} {options} --people development");
    let fit = directory.capture_json(&format!("{fit_command} -o model.json"));
    let replay = directory.capture_json(&format!(
        "replay {INPUTS} {options} --model model.json --people held-out --no-baselines"
    ));
    assert_eq!(replay["policies"][2]["options"], fit["options"]);
    for metric in ["hitRate", "ndcg"] {
        let pointer = format!("/everyone/policies/2/{metric}");
        assert_eq!(replay.pointer(&pointer).unwrap(), fit["heldOut"].pointer(&pointer).unwrap());
    }
    let fit_on_all = directory.capture_json(&format!("fit {INPUTS} {options} -o all.json"));
    assert_eq!(fit_on_all["heldOut"], fit["heldOut"]);
    assert_ne!(directory.read_file("all.json"), directory.read_file("model.json"));

    let mut development_csv = "user,time,shown,clicked,scores\n".to_owned();
    for row in parse_csv(&directory.read_file("slates.csv")).iter().rev() {
        if UserSubset::Development.contains(&row["user"]) {
            let cells = ["user", "time", "shown", "clicked", "scores"].map(|name| &row[name][..]);
            writeln!(development_csv, "{}", cells.join(",")).unwrap();
        }
    }
    directory.write_file("slates.csv", &development_csv);
    let text = directory.capture_stdout(&format!("{fit_command} -o alone.json"));
    assert!(text.contains("No held-out evaluation"), "{text}");
    assert_eq!(directory.read_file("alone.json"), directory.read_file("model.json"));
}

#[test]
fn generated_slates_come_from_the_test_period_only() {
    let mut events = "user,item,time\n".to_owned();
    for (user, step) in (0..12).flat_map(|user| (0..8).map(move |step| (user, step))) {
        let time = START_EPOCH_SECONDS + step * DAY_SECONDS;
        writeln!(events, "{user},{},{time}", (user + step) % 12).unwrap();
    }
    let items = create_items_csv(12, 3);
    let directory = TestDirectory::with_files(&[("events.csv", &events), ("items.csv", &items)]);
    for server in ["popularity", "ease", "session"] {
        let results = directory.capture_json(&format!(
            "fit events.csv --items items.csv --server {server} --train-share 0.75 -o model.json"
        ));
        // Every slate holds all unconsumed items, and each user has 2 test events.
        assert_eq!(results["fittedOn"]["choices"], 24);
        assert_eq!(results["setUp"]["server"]["kind"], server);
    }
}

#[test]
fn too_little_data_is_an_error_that_keeps_the_existing_file() {
    let directory = simulate_log(9, 3, get_default_coefficients());
    directory.write_file("model.json", "previous");
    let error = directory.capture_error(&format!("fit {INPUTS} -o model.json"));
    assert!(error.contains("at least 10 users with a choice, got 9"), "{error}");
    assert_eq!(directory.read_file("model.json"), "previous");
    assert_eq!(std::fs::read_dir(directory.get_path(".")).unwrap().count(), 3, "no temporary file");

    let rows: String = (0..20).map(|user| format!("{user},2024-01-01,1|2,1|2\n")).collect();
    directory.write_file("slates.csv", &format!("user,time,shown,clicked\n{rows}"));
    let error = directory.capture_error(&format!("fit {INPUTS} -o model.json"));
    assert!(error.contains("got 0") && error.contains("an item without a click"), "{error}");
}

#[test]
fn the_output_path_and_the_options_are_checked_before_the_log_is_read() {
    let directory = TestDirectory::with_files(&[("items.csv", "item\n")]);
    for (flags, expected) in [
        ("-o missing/model.json", "cannot write missing/model.json"),
        ("-o .", "cannot write .: it is a directory"),
        ("-o models/", "cannot write models/: it is a directory"),
        ("-o items.csv", "is an input file"),
        (r#"-o model.json --options {"ranking":{"strength":-1}}"#, "ranking.strength"),
    ] {
        let error = directory.capture_error(&format!("fit {INPUTS} {flags}"));
        assert!(error.contains(expected), "{flags}: {error}");
    }
    assert_eq!(directory.run_command(&format!("fit {INPUTS}")).status.code(), Some(2));
}

#[test]
#[cfg(unix)]
fn the_model_is_written_through_a_symbolic_link_with_the_permissions_of_a_new_file() {
    let directory = simulate_short_log();
    directory.write_file("target.json", "");
    std::os::unix::fs::symlink("target.json", directory.get_path("link.json")).unwrap();
    for name in ["link.json", "new.json"] {
        directory.capture_stdout(&format!("fit {INPUTS} -o {name}"));
    }
    assert_eq!(directory.read_file("target.json"), directory.read_file("new.json"));
    let get_permissions = |name| directory.get_path(name).metadata().unwrap().permissions();
    assert_eq!(get_permissions("new.json"), get_permissions("items.csv"));
}

#[test]
fn replay_ranks_with_the_model_and_prints_it_in_the_code_to_paste() {
    // The user consumed topic 1. The default model would not move item 0, of topic 0, to the top.
    let model =
        json!({ "sidetrailModel": 1, "coefficients": { "unexpectedness": { "mean": 50 } } });
    let directory = TestDirectory::with_files(&[
        ("events.csv", "user,item,time\n1,5,2024-01-01\n"),
        ("slates.csv", "user,time,shown,clicked\n1,2024-01-02,1|3|0,0\n"),
        ("items.csv", &create_items_csv(6, 2)),
        ("model.json", &format!("\u{feff}{model:#}")),
    ]);
    let command = format!("replay events.csv {INPUTS} --train-share 0 --orders orders.csv");
    let read_order = || parse_csv(&directory.read_file("orders.csv"))[0]["order"].clone();
    assert!(!directory.capture_stdout(&command).contains("createTrail"));
    assert_eq!(read_order(), "1|3|0");
    let text =
        directory.capture_stdout(&format!("{command} --model model.json --report report.html"));
    assert_eq!(read_order(), "0|1|3");
    let call = format!("createTrail({})", json!({ "model": model }));
    assert!(text.contains("Your model") && text.contains(&call), "{text}");
    assert!(directory.read_file("report.html").contains(&call.replace('"', "&quot;")));
}

#[test]
fn an_invalid_model_file_is_refused_by_name_and_field() {
    let directory = simulate_short_log();
    let command = format!("replay {INPUTS} --model site.json");
    assert!(directory.capture_error(&command).contains("cannot read the model file site.json"));
    let with_coefficients =
        |value: Value| json!({ "sidetrailModel": 1, "coefficients": value }).to_string();
    for (contents, expected) in [
        (r#"{"sidetrailModel": 1,"#.to_owned(), "invalid JSON"),
        ("null".to_owned(), "sidetrailModel"),
        (r#"{"ranking": {}}"#.to_owned(), "sidetrailModel"),
        (r#"{"sidetrailModel": 2, "coefficients": {}}"#.to_owned(), "sidetrailModel"),
        (with_coefficients(json!({ "colour": { "mean": 1, "variance": 0 } })), "colour"),
        (
            with_coefficients(json!({ "serverRank": { "mean": "1", "variance": 0 } })),
            "serverRank.mean",
        ),
        (
            with_coefficients(json!({ "serverRank": { "mean": 1, "variance": -1 } })),
            "serverRank.variance",
        ),
    ] {
        directory.write_file("site.json", &contents);
        let error = directory.capture_error(&command);
        assert!(
            error.contains("invalid model file site.json") && error.contains(expected),
            "{error}"
        );
    }

    let model = with_coefficients(json!({}));
    directory.write_file("site.json", &model);
    for options in
        [format!(r#"{{"model":{model}}}"#), format!(r#"{{"ranking":{{"model":{model}}}}}"#)]
    {
        let error = directory.capture_error(&format!("{command} --options {options}"));
        assert!(error.contains("--model site.json conflicts"), "{error}");
    }
    assert!(
        directory
            .capture_error(&format!("{command} --report site.json"))
            .contains("is an input file")
    );
}
