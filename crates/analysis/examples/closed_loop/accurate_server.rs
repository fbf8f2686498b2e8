//! A world whose server already knows each item's utility, so that any reordering loses clicks.

use rayon::prelude::*;
use serde_json::Value;
use sidetrail::ranking::Slate;
use sidetrail::{Settings, UserState};
use sidetrail_analysis::input::LogEvent;

use crate::simulator::{SimulatedUser, Simulator, UserKind};

/// For each choice in turn, the change in expected clicks against server order, over all users.
pub fn compute_click_changes(
    simulator: &Simulator,
    user_count: u64,
    choice_count: i64,
    options: &Value,
) -> Vec<f64> {
    let engine = simulator.create_engine();
    let settings = Settings::default().merge(options).expect("the options are valid");
    let simulate_user = |seed: u64| {
        // A skimmer has no utilities for the server to know.
        let kind = UserKind::ALL[seed as usize % 3];
        let mut user = SimulatedUser::new(kind, simulator.scenario.topic_count, seed);
        let (mut state, mut slate) = (UserState::default(), Slate::default());
        let simulate_choice = |choice_index| {
            let now_ms = simulator.get_click_time_ms(choice_index);
            let (items, utilities) = simulator.sample_accurate_slate(&mut user);
            engine.fill_slate(&mut slate, &items, &utilities);
            let context = engine.create_context(&settings, now_ms);
            let order = state.rank_slate(context, &slate, &settings.ranking).order;
            let list: Vec<u32> = order.iter().map(|&index| items[index as usize]).collect();
            let listed: Vec<f64> = order.iter().map(|&index| utilities[index as usize]).collect();
            let rank = simulator.simulate_click(&mut user, &list, &listed);
            engine.record_event(
                &mut state,
                LogEvent::new_consumption(now_ms, list[rank]),
                &settings,
            );
            [listed, utilities].map(|list| simulator.compute_click_weights(&list).iter().sum())
        };
        (0..choice_count).map(simulate_choice).collect()
    };
    let users: Vec<Vec<[f64; 2]>> = (0..user_count).into_par_iter().map(simulate_user).collect();
    let compute_change = |choice_index: usize| {
        let sum_clicks = |arm: usize| users.iter().map(|user| user[choice_index][arm]).sum::<f64>();
        sum_clicks(0) / sum_clicks(1) - 1.0
    };
    (0..choice_count as usize).map(compute_change).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::simulator::SCENARIOS;

    /// The mean change over the 26th to 34th choices.
    fn compute_change_at_choice_30(simulator: &Simulator, options: &Value) -> f64 {
        compute_click_changes(simulator, 450, 34, options)[25..].iter().sum::<f64>() / 9.0
    }

    #[test]
    fn the_loss_is_small_by_the_30th_choice() {
        // Under a steeper position bias a misplaced item costs more, and a click teaches less.
        for (scenario, max_loss) in SCENARIOS.into_iter().zip([0.02, 0.03, 0.03]) {
            let change = compute_change_at_choice_30(&Simulator::new(scenario), &json!({}));
            assert!(change > -max_loss, "{scenario:?}: expected clicks changed by {change}");
        }
    }

    #[test]
    fn the_loss_is_larger_without_learning() {
        let options = json!({ "ranking": { "learn": false } });
        let change = compute_change_at_choice_30(&Simulator::new(SCENARIOS[0]), &options);
        assert!(change < -0.04, "expected clicks changed by {change}");
    }
}
