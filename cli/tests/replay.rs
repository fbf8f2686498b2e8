//! `sidetrail replay`, on synthetic logs with known results.

mod support;

use std::fmt::Write as _;
use std::path::Path;

use serde_json::Value;
use support::{
    DAY_SECONDS, START_EPOCH_SECONDS, TestDirectory, create_items_csv, get_number, parse_csv,
};

/// 80 users with 12 slates of 20 items each. Item n has topic n mod 5. `choose_rank` takes the
/// user and a shuffled slate, and returns the clicked rank.
fn create_slate_log(
    choose_rank: fn(usize, &[usize], &mut fastrand::Rng) -> usize,
) -> TestDirectory {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut slates = "user,time,shown,clicked\n".to_owned();
    for (user, day) in (0..80).flat_map(|user| (0..12).map(move |day| (user, day))) {
        let mut shown: Vec<usize> = (20 * day..20 * day + 20).collect();
        rng.shuffle(&mut shown);
        let ids: Vec<String> = shown.iter().map(usize::to_string).collect();
        writeln!(
            slates,
            "{user},{},{},{}",
            START_EPOCH_SECONDS + day as i64 * DAY_SECONDS,
            ids.join("|"),
            shown[choose_rank(user, &shown, &mut rng)]
        )
        .unwrap();
    }
    let items = create_items_csv(240, 5);
    TestDirectory::with_files(&[("slates.csv", &slates), ("items.csv", &items)])
}

/// Each user always clicks an item of the same topic.
fn create_single_topic_log() -> TestDirectory {
    create_slate_log(|user, shown, rng| {
        rng.choice((0..20).filter(|&rank| shown[rank] % 5 == user % 5).collect::<Vec<_>>()).unwrap()
    })
}

const REPLAY_SLATES: &str = "replay --slates slates.csv --items items.csv --no-baselines";

#[test]
fn a_single_slate_has_the_expected_metrics() {
    let directory = TestDirectory::with_files(&[
        ("events.csv", "user,item,time\n1,heard,2024-01-01\n"),
        ("slates.csv", "user,time,shown,clicked,scores\n1,2024-01-02,c|b|a,c,1|2|3\n"),
        ("items.csv", "item,topics\nheard,jazz\na,opera\nb,opera\nc,jazz\n"),
    ]);
    let results = directory.capture_json(&format!(r#"{REPLAY_SLATES} events.csv --train-share 0 --report report.html --orders orders.csv --options {{"ranking":{{"weight":-5}}}}"#));
    // By score the click is third. Two of three items are √2 from the history, as are two of three pairs.
    let mean_distance = 2_f64.sqrt() * 2.0 / 3.0;
    for (metric, expected) in [
        ("ndcg", 0.5),
        ("auc", 0.0),
        ("unexpectedness", mean_distance),
        ("listDiversity", mean_distance),
        ("coverage", 1.0),
    ] {
        assert!(
            (get_number(&results, &format!("/everyone/policies/0/{metric}/value")) - expected)
                .abs()
                < 1e-6,
            "{metric}"
        );
    }
    assert_eq!(get_number(&results, "/everyone/policies/2/ndcg/change/value"), 1.0);
    assert_eq!(parse_csv(&directory.read_file("orders.csv"))[0]["order"], "c|a|b");
    assert_eq!(results["verdict"]["finding"], "tooFewPeople");
    assert!(results["everyone"]["policies"][2]["ndcg"]["change"]["low"].is_null());
    let html = directory.read_file("report.html");
    assert!(html.contains("too few users") && !html.contains("NaN"));
}

#[test]
fn the_conclusion_matches_the_click_model() {
    let topic_clicks = create_single_topic_log().capture_json(REPLAY_SLATES);
    assert!(
        topic_clicks["verdict"]["finding"].as_str().unwrap().starts_with("helps"),
        "{}",
        topic_clicks["verdict"]
    );
    assert_eq!(get_number(&topic_clicks, "/everyone/slates"), 80.0 * 6.0);
    let random_clicks = create_slate_log(|_, _, rng| rng.usize(..20)).capture_stdout(REPLAY_SLATES);
    assert!(random_clicks.contains("No evidence that it helps"), "{random_clicks}");
    let top_rank_clicks = create_slate_log(|_, _, rng| rng.usize(..10))
        .capture_json(&format!(r#"{REPLAY_SLATES} --options {{"ranking":{{"weight":2}}}}"#));
    assert_eq!(top_rank_clicks["verdict"]["finding"], "hurts");
}

#[test]
fn tuned_options_are_evaluated_on_the_held_out_half_and_are_reproducible() {
    let directory = create_single_topic_log();
    let tuned = directory.capture_json(&format!("{REPLAY_SLATES} --tune --train-share 0.8"));
    let rerun = directory.capture_json(&format!(
        "{REPLAY_SLATES} --people held-out --train-share 0.8 --options {}",
        tuned["tuned"]
    ));
    // By zlib, 42 of the ids from 0 to 79 have an odd CRC-32.
    assert_eq!(get_number(&tuned, "/everyone/people"), 42.0);
    assert_eq!(tuned["everyone"]["policies"][2]["ndcg"], rerun["everyone"]["policies"][2]["ndcg"]);
    // Even the high-variety tercile clicks one topic, so every gain reduces its unexpectedness.
    // That is reported, and is no reason to select server order.
    assert_eq!(tuned["tuning"]["rule"], "highestGainAtSeekersCost");
    assert!(tuned["tuning"]["reasons"][1].as_str().unwrap().contains("of their unexpectedness"));
    assert_eq!(get_number(&tuned, "/everyone/policies/2/hitRate/value"), 1.0);
}

#[test]
fn tuning_gives_its_reasons_and_its_model_in_every_format() {
    // Each user cycles through the topics, so the next is the least recent. The default favours
    // recent topics.
    let directory = create_slate_log(|user, shown, _| {
        let day = shown[0] / 20;
        shown.iter().position(|item| item % 5 == (user + day) % 5).unwrap()
    });
    let command = format!("{REPLAY_SLATES} --tune --train-share 0.8 --report report.html");
    let results = directory.capture_json(&command);
    let tuning = &results["tuning"];
    let selected = &tuning["trials"][tuning["selected"].as_u64().unwrap() as usize];
    assert!(selected["name"].as_str().unwrap().starts_with("Fitted model"), "{tuning}");
    assert_eq!(results["tuned"]["model"]["sidetrailModel"], 1);

    let (text, html) = (directory.capture_stdout(&command), directory.read_file("report.html"));
    let reason = tuning["reasons"][1].as_str().unwrap();
    assert!(reason.contains(selected["name"].as_str().unwrap()), "{reason}");
    for expected in [reason, &format!("createTrail({})", results["tuned"])] {
        assert!(text.contains(expected), "{text}");
        assert!(html.contains(&expected.replace('"', "&quot;")), "{expected}");
    }
}

#[test]
fn tuning_selects_server_order_if_nothing_beats_it() {
    let directory = create_slate_log(|_, _, _| 0);
    let results = directory.capture_json(&format!("{REPLAY_SLATES} --tune --train-share 0.8"));
    assert_eq!(results["tuning"]["rule"], "serverOrder");
    assert_eq!(results["tuned"]["ranking"]["strength"], 0);
    let error = directory.capture_error(&format!("{REPLAY_SLATES} --tune --sample 29"));
    assert!(error.contains("at least 30 users") && error.contains("got 29"), "{error}");
}

#[test]
fn a_split_by_time_does_not_train_on_later_events() {
    // Early users consume items 0 to 19, and late ones items 20 to 39.
    let mut events = "user,item,time\n".to_owned();
    for (user, step) in (0..12).flat_map(|user| (0..20).map(move |step| (user, step))) {
        writeln!(
            events,
            "{user},{},{}",
            user / 6 * 20 + (user * 7 + step) % 20,
            START_EPOCH_SECONDS + user * DAY_SECONDS + step
        )
        .unwrap();
    }
    let directory = TestDirectory::with_files(&[("events.csv", &events)]);
    assert!(
        directory.capture_error("replay events.csv --embed 4").contains("none of the 120 slates")
    );
    let split_by_user =
        directory.capture_json("replay events.csv --embed 4 --split person --no-baselines");
    assert_eq!(
        (
            get_number(&split_by_user, "/everyone/slates"),
            &split_by_user["setUp"]["server"]["repeats"]
        ),
        (120.0, &Value::Bool(false))
    );
}

#[test]
fn the_report_is_self_contained_and_escapes_policy_names() {
    let directory = create_single_topic_log();
    let results = directory.capture_json("replay --slates slates.csv --items items.csv --sample 30 --train-share 0.9 --report report.html --compare <script>={}");
    let html = directory.read_file("report.html");
    assert!(html.contains(results["verdict"]["headline"].as_str().unwrap()));
    assert_eq!(html.matches("<svg").count(), 5);
    for name in ["&lt;script&gt;", "Fixed weight +0.25", "Paper's recipe", "DPP 0.3"] {
        assert!(html.contains(name), "{name}");
    }
    for forbidden in ["<script", "href=", "src=\"", "NaN"] {
        assert!(!html.contains(forbidden), "{forbidden}");
    }
}

#[test]
#[cfg_attr(not(has_movielens), ignore = "the movielens dataset is not in SIDETRAIL_DATA")]
fn movielens_is_read_without_format_flags() {
    let dataset_directory = Path::new(env!("MOVIELENS_DIRECTORY"));
    let [ratings, movies] = ["ratings.csv", "movies.csv"]
        .map(|name| std::fs::read_to_string(dataset_directory.join(name)).unwrap());
    let directory =
        TestDirectory::with_files(&[("ratings.csv", &ratings), ("movies.csv", &movies)]);
    let buckets = parse_csv(
        &directory.capture_stdout("metrics ratings.csv --items movies.csv --measures consumptions"),
    );
    assert_eq!(
        buckets.iter().map(|row| row["consumptions"].parse::<u32>().unwrap()).sum::<u32>(),
        100_836
    );
    let results = directory.capture_json("replay ratings.csv --items movies.csv --server popularity --sample 5 --no-baselines --split person");
    assert!(get_number(&results, "/everyone/policies/0/auc/value") > 0.5);
}
