//! Simulates a year of synthetic users who click on the engine's lists, with position bias.
//!
//! This exposes feedback loops, which a replay cannot, because its log was recorded under another
//! ranking. `cargo run --release -p sidetrail-analysis --example closed_loop` prints the results as
//! JSON.

mod accurate_server;
mod simulator;

use accurate_server::compute_click_changes;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use sidetrail::config::FEATURE_COUNT;
use sidetrail::ranking::{DEFAULT_MODEL, Slate};
use sidetrail::{Settings, UserState};
use sidetrail_analysis::engine_adapter::{EngineAdapter, to_timestamp};
use sidetrail_analysis::input::LogEvent;
use simulator::{CLICKS_PER_DAY, SCENARIOS, SimulatedUser, Simulator, UserKind};

const USERS_PER_KIND: u64 = 100;
const PERIOD_COUNT: i64 = 13;
const PERIOD_DAYS: i64 = 28;
const CLICKS_PER_PERIOD: i64 = CLICKS_PER_DAY * PERIOD_DAYS;
const ACCURATE_SERVER_USER_COUNT: u64 = 900;
const ACCURATE_SERVER_CHOICE_COUNT: i64 = 104;

/// One user's statistics over one period.
#[derive(Clone, Copy, Default, Serialize)]
struct PeriodStats {
    /// The mean unexpectedness weight.
    #[serde(rename = "weight")]
    mean_weight: f64,
    /// The exponential of the topic entropy.
    #[serde(rename = "topics")]
    effective_topic_count: f64,
    /// The mean utility of the clicked items.
    #[serde(rename = "liking")]
    mean_utility: f64,
    /// The furthest that any feature's coefficient was from its prior mean.
    #[serde(rename = "deviation")]
    max_deviation: f64,
}

/// The periods of each user. A user's seed is their index, so all `options` get the same users.
fn simulate_users(
    simulator: &Simulator,
    kind: UserKind,
    user_count: u64,
    options: &Value,
) -> Vec<Vec<PeriodStats>> {
    let engine = simulator.create_engine();
    // Unlike a replay, this keeps a device's default retention.
    let mut settings = Settings::default().merge(options).expect("the options are valid");
    settings.metrics.window_days = PERIOD_DAYS as f64;
    (0..user_count)
        .into_par_iter()
        .map(|seed| SimulatedUser::new(kind, simulator.scenario.topic_count, seed))
        .map(|user| simulate_year(simulator, &engine, &settings, user))
        .collect()
}

fn simulate_year(
    simulator: &Simulator,
    engine: &EngineAdapter,
    settings: &Settings,
    mut user: SimulatedUser,
) -> Vec<PeriodStats> {
    let (mut state, mut slate) = (UserState::default(), Slate::default());
    let simulate_period = |period_index: i64| {
        let (mut stats, mut now_ms) = (PeriodStats::default(), 0);
        for click_index in 0..CLICKS_PER_PERIOD {
            now_ms = simulator.get_click_time_ms(period_index * CLICKS_PER_PERIOD + click_index);
            let (items, scores) = simulator.sample_slate(&mut user);
            engine.fill_slate(&mut slate, &items, &scores);
            let context = engine.create_context(settings, now_ms);
            let ranking = state.rank_slate(context, &slate, &settings.ranking);
            let list: Vec<u32> = ranking.order.iter().map(|&index| items[index as usize]).collect();
            let utilities: Vec<f64> =
                list.iter().map(|&item| simulator.compute_utility(&user, item)).collect();
            let rank = simulator.simulate_click(&mut user, &list, &utilities);
            let (item, utility) = (list[rank], utilities[rank]);
            for (coefficient, mean) in
                ranking.coefficients.iter().zip(&DEFAULT_MODEL.means[..FEATURE_COUNT])
            {
                stats.max_deviation = stats.max_deviation.max((coefficient - mean).abs());
            }
            stats.mean_weight += ranking.weight / CLICKS_PER_PERIOD as f64;
            stats.mean_utility += utility / CLICKS_PER_PERIOD as f64;
            engine.record_event(&mut state, LogEvent::new_consumption(now_ms, item), settings);
        }
        let context = engine.create_context(settings, now_ms);
        let entropy = state.compute_window_metrics(context, to_timestamp(now_ms)).entropy;
        stats.effective_topic_count = entropy.expect("every item has topics").exp();
        stats
    };
    (0..PERIOD_COUNT).map(simulate_period).collect()
}

fn create_server_order_options() -> Value {
    json!({ "ranking": { "strength": 0 } })
}

/// A positive control: it shows that topic diversity can collapse in these scenarios.
fn create_negative_weight_options() -> Value {
    json!({ "ranking": { "weight": -3 } })
}

fn main() {
    let arms = [
        ("serverOrder", create_server_order_options()),
        ("default", json!({})),
        ("fixedNegative", create_negative_weight_options()),
    ];
    let (mut runs, mut accurate_server_runs) = (Vec::new(), Vec::new());
    for scenario in SCENARIOS {
        let simulator = Simulator::new(scenario);
        for (arm, options) in &arms {
            for kind in UserKind::ALL {
                let users = simulate_users(&simulator, kind, USERS_PER_KIND, options);
                runs.push(json!({ "shape": scenario, "arm": arm, "kind": kind, "people": users }));
            }
        }
        for ranking in [json!({ "learn": false }), json!({}), json!({ "scoreType": "logit" })] {
            let changes = compute_click_changes(
                &simulator,
                ACCURATE_SERVER_USER_COUNT,
                ACCURATE_SERVER_CHOICE_COUNT,
                &json!({ "ranking": ranking }),
            );
            accurate_server_runs
                .push(json!({ "shape": scenario, "ranking": ranking, "changes": changes }));
        }
    }
    println!("{}", json!({ "year": runs, "accurateServer": accurate_server_runs }));
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    const USER_COUNT: u64 = 8;
    /// The minimum ratio of a user's effective topic count to that under server order.
    const MIN_TOPIC_RATIO: f64 = 0.6;
    /// Below the engine's own limit of 3, so that reaching it fails.
    const MAX_DEVIATION: f64 = 2.5;
    const MID_YEAR: Range<usize> = 5..8;
    const LAST_QUARTER: Range<usize> = 10..13;

    fn compute_mean(periods: &[PeriodStats], get_value: fn(&PeriodStats) -> f64) -> f64 {
        periods.iter().map(get_value).sum::<f64>() / periods.len() as f64
    }

    fn compute_final_topic_count(year: &[PeriodStats]) -> f64 {
        compute_mean(&year[LAST_QUARTER], |period| period.effective_topic_count)
    }

    #[test]
    fn the_default_keeps_the_weight_bounded_and_the_topics_diverse_for_a_year() {
        SCENARIOS.map(Simulator::new).iter().for_each(assert_year_is_stable);
    }

    fn assert_year_is_stable(simulator: &Simulator) {
        let mut final_weights = Vec::new();
        for kind in UserKind::ALL {
            let [treatment, control] = [json!({}), create_server_order_options()]
                .map(|options| simulate_users(simulator, kind, USER_COUNT, &options));
            for (year, control_year) in treatment.iter().zip(&control) {
                let [middle, end] = [MID_YEAR, LAST_QUARTER]
                    .map(|periods| compute_mean(&year[periods], |period| period.mean_weight));
                assert!(
                    end.abs() < 1.0 && end.abs() - middle.abs() < 0.25,
                    "{kind:?}: the weight changed from {middle} to {end}"
                );
                let deviation = year.iter().map(|period| period.max_deviation).fold(0.0, f64::max);
                assert!(deviation < MAX_DEVIATION, "{kind:?}: a coefficient moved by {deviation}");
                let topic_count = compute_final_topic_count(year);
                let control_count = compute_final_topic_count(control_year);
                assert!(
                    topic_count > MIN_TOPIC_RATIO * control_count,
                    "{kind:?}: {topic_count} effective topics, against {control_count} in server order"
                );
            }
            final_weights.push(treatment.iter().map(|year| year[12].mean_weight).sum::<f64>());
        }
        assert!(
            final_weights[UserKind::Loyalist as usize] < 0.0
                && final_weights[UserKind::Seeker as usize] > 0.0,
            "expected a negative weight for Loyalist and a positive one for Seeker, got {final_weights:?}"
        );
    }

    #[test]
    fn the_topic_threshold_detects_a_fixed_negative_weight() {
        let simulator = Simulator::new(SCENARIOS[1]);
        let [treatment, control] =
            [create_negative_weight_options(), create_server_order_options()].map(|options| {
                simulate_users(&simulator, UserKind::Loyalist, USER_COUNT, &options)
            });
        assert!(treatment.iter().zip(&control).any(|(year, control_year)| {
            compute_final_topic_count(year)
                < MIN_TOPIC_RATIO * compute_final_topic_count(control_year)
        }));
    }
}
