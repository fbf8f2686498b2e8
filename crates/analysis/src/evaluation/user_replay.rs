//! The state of one user's replay: a simulated device for each policy.

use foldhash::HashSet;
use sidetrail::config::VarietyOptions;
use sidetrail::history::Catalogue;
use sidetrail::ranking::Slate;
use sidetrail::variety::DistanceCalculator;
use sidetrail::{Settings, UserState};

use super::list_metrics::{MetricAccumulator, TOP_K};
use super::policy::SERVER_ORDER_INDEX;
use super::timeline::{ReplayedSlate, TimelineVisitor};
use crate::engine_adapter::EngineAdapter;
use crate::input::LogEvent;

/// A scored slate, in the order of one policy.
#[derive(Clone, Debug)]
pub struct RankedList {
    pub user: usize,
    pub time_ms: i64,
    pub items: Vec<u32>,
}

struct SimulatedDevice {
    settings: Settings,
    state: UserState,
    accumulator: MetricAccumulator,
}

pub struct UserReplay<'a> {
    engine: &'a EngineAdapter<'a>,
    user: usize,
    /// One per policy.
    devices: Vec<SimulatedDevice>,
    /// The index of the policy whose lists are kept in `recorded_lists`.
    recorded_policy_index: Option<usize>,
    recorded_lists: Vec<RankedList>,
    /// Receives the items of the scored slates.
    candidates: &'a mut HashSet<u32>,
    /// Reused for every slate, to avoid allocations.
    slate: Slate,
    distance_calculator: DistanceCalculator,
}

impl<'a> UserReplay<'a> {
    /// `policy_settings` yields the settings of each policy for this user.
    pub fn new(
        engine: &'a EngineAdapter<'a>,
        user: usize,
        policy_settings: impl Iterator<Item = Settings>,
        recorded_policy_index: Option<usize>,
        candidates: &'a mut HashSet<u32>,
    ) -> Self {
        let create_device = |settings| SimulatedDevice {
            settings,
            state: UserState::default(),
            accumulator: MetricAccumulator::default(),
        };
        Self {
            engine,
            user,
            devices: policy_settings.map(create_device).collect(),
            recorded_policy_index,
            recorded_lists: Vec::new(),
            candidates,
            slate: Slate::default(),
            distance_calculator: DistanceCalculator::default(),
        }
    }

    /// The metrics of each policy, and the recorded lists.
    pub fn into_results(self) -> (Vec<MetricAccumulator>, Vec<RankedList>) {
        (self.devices.into_iter().map(|device| device.accumulator).collect(), self.recorded_lists)
    }
}

impl TimelineVisitor for UserReplay<'_> {
    fn visit_event(&mut self, event: LogEvent) {
        for device in &mut self.devices {
            self.engine.record_event(&mut device.state, event, &device.settings);
        }
    }

    /// Ranks a slate on every device, and scores the lists if it is a test slate with a choice. An
    /// unscored slate must be ranked too, because a device learns from what it displayed.
    fn visit_slate(&mut self, slate: ReplayedSlate) {
        let ReplayedSlate { time_ms, items, scores, chosen_items, is_test } = slate;
        let is_scored = is_test && !chosen_items.is_empty();
        if is_scored {
            self.candidates.extend(items);
        }
        let engine = self.engine;
        engine.fill_slate(&mut self.slate, items, scores);
        // Embedding distances and topic distances have different scales, so the metrics cover
        // only the items in the feature space of the slate's majority.
        let embedded_count = items.iter().filter(|&&item| engine.has_embedding(item)).count();
        let uses_embeddings = 2 * embedded_count >= items.len();
        let is_comparable = |item: u32| engine.has_embedding(item) == uses_embeddings;
        // Each candidate's distance from the history, under the settings of server order.
        let mut history_distances: Vec<Option<f64>> = Vec::new();

        for (policy_index, device) in self.devices.iter_mut().enumerate() {
            let context = engine.create_context(&device.settings, time_ms);
            let ranking = device.state.rank_slate(context, &self.slate, &device.settings.ranking);
            if !is_scored {
                continue;
            }
            if policy_index == SERVER_ORDER_INDEX {
                history_distances = (ranking.scores.iter().zip(items))
                    .map(|(scores, &item)| scores.distance.filter(|_| is_comparable(item)))
                    .collect();
            }
            let order = ranking.order.iter().map(|&index| index as usize);
            let unexpectedness = compute_mean(
                order.clone().take(TOP_K).filter_map(|index| history_distances[index]),
            );
            let list: Vec<u32> = order.map(|index| items[index]).collect();
            let top_items: Vec<u32> =
                list.iter().take(TOP_K).copied().filter(|&item| is_comparable(item)).collect();
            let diversity = compute_list_diversity(
                &mut self.distance_calculator,
                &engine.catalogue,
                &top_items,
            );
            let labels: Vec<bool> = list.iter().map(|item| chosen_items.contains(item)).collect();
            device.accumulator.add_list(&list, &labels, unexpectedness, diversity);
            if self.recorded_policy_index == Some(policy_index) {
                self.recorded_lists.push(RankedList { user: self.user, time_ms, items: list });
            }
        }
    }
}

/// The mean pairwise distance between `items`, under the default options.
fn compute_list_diversity(
    calculator: &mut DistanceCalculator,
    catalogue: &Catalogue,
    items: &[u32],
) -> Option<f64> {
    let options = VarietyOptions::default();
    let pairs = (items.iter().enumerate())
        .flat_map(|(index, &second)| items[..index].iter().map(move |&first| [first, second]));
    compute_mean(pairs.filter_map(|pair| calculator.compute_distance(catalogue, &options, pair)))
}

fn compute_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
