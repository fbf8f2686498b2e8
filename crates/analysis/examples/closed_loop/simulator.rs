//! A synthetic catalogue, recommender and click model. The click model is independent of the
//! engine's scoring.

use fastrand::Rng;
use jiff::tz::TimeZone;
use serde::Serialize;
use sidetrail_analysis::engine_adapter::EngineAdapter;
use sidetrail_analysis::input::{IdInterner, ItemMetadata};

pub const CLICKS_PER_DAY: i64 = 2;
const START_MS: i64 = 1_700_000_000_000;
const DAY_MS: i64 = 86_400_000;
/// The time between two clicks of a session.
const CLICK_INTERVAL_MS: i64 = 60_000;
const ITEM_COUNT: usize = 2400;
/// The factor by which each consumption decays [`SimulatedUser::familiarity`].
const FAMILIARITY_DECAY: f64 = 0.9;
const PREFERENCE_STANDARD_DEVIATION: f64 = 0.7;
/// The weight of a user's preferences in the server's scores, against noise of variance 1.
const SERVER_PREFERENCE_WEIGHT: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum UserKind {
    /// Prefers recently consumed topics.
    Loyalist,
    /// Has constant preferences.
    Steady,
    /// Avoids recently consumed topics.
    Seeker,
    /// Clicks by rank alone, so anything that the ranker learns is feedback from its own order.
    Skimmer,
}

impl UserKind {
    pub const ALL: [Self; 4] = [Self::Loyalist, Self::Steady, Self::Seeker, Self::Skimmer];

    fn compute_utility(self, preference: f64, familiarity: f64) -> f64 {
        match self {
            Self::Loyalist => preference + 2.0 * familiarity,
            Self::Steady => preference,
            Self::Seeker => 0.3 * preference - 20.0 * familiarity,
            Self::Skimmer => 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scenario {
    #[serde(rename = "topics")]
    pub topic_count: usize,
    #[serde(rename = "slate")]
    pub slate_size: usize,
    /// The probability that a user examines a rank is proportional to 1 / rank^exponent.
    #[serde(rename = "bias")]
    pub position_bias_exponent: i32,
    #[serde(rename = "visit")]
    pub clicks_per_session: i64,
}

/// In increasing order of feedback: with few topics and a strong position bias, the ranking
/// determines most consumptions.
pub const SCENARIOS: [Scenario; 3] = [
    Scenario { topic_count: 24, slate_size: 100, position_bias_exponent: 1, clicks_per_session: 1 },
    Scenario { topic_count: 8, slate_size: 40, position_bias_exponent: 2, clicks_per_session: 4 },
    Scenario { topic_count: 4, slate_size: 20, position_bias_exponent: 3, clicks_per_session: 2 },
];

pub struct SimulatedUser {
    kind: UserKind,
    /// Indexed by topic.
    preferences: Vec<f64>,
    /// Each topic's exponentially decayed fraction of the consumptions.
    familiarity: Vec<f64>,
    /// Separate from `click_rng`, so that every arm draws the same candidates.
    slate_rng: Rng,
    click_rng: Rng,
}

impl SimulatedUser {
    pub fn new(kind: UserKind, topic_count: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let preferences = (0..topic_count)
            .map(|_| PREFERENCE_STANDARD_DEVIATION * sample_normal(&mut rng))
            .collect();
        Self {
            kind,
            preferences,
            familiarity: vec![0.0; topic_count],
            slate_rng: rng.fork(),
            click_rng: rng.fork(),
        }
    }
}

pub struct Simulator {
    pub scenario: Scenario,
    item_ids: IdInterner,
    items: Vec<ItemMetadata>,
    /// The topic indices of each item.
    item_topics: Vec<Vec<usize>>,
}

impl Simulator {
    /// Every third item has two topics, and the others have one.
    pub fn new(scenario: Scenario) -> Self {
        let mut rng = Rng::with_seed(1);
        let (mut item_ids, mut items, mut item_topics) =
            (IdInterner::default(), Vec::new(), Vec::new());
        for index in 0..ITEM_COUNT {
            let topics = rng
                .choose_multiple(0..scenario.topic_count, 1 + usize::from(index.is_multiple_of(3)));
            item_ids.intern(&index.to_string());
            items.push(ItemMetadata {
                topics: topics.iter().map(usize::to_string).collect(),
                ..ItemMetadata::default()
            });
            item_topics.push(topics);
        }
        Self { scenario, item_ids, items, item_topics }
    }

    pub fn create_engine(&self) -> EngineAdapter<'_> {
        EngineAdapter::new(&self.item_ids, &self.items, &IdInterner::default(), TimeZone::UTC)
    }

    /// The time of a user's click, counted from their first.
    pub fn get_click_time_ms(&self, click_index: i64) -> i64 {
        let index_in_session = click_index % self.scenario.clicks_per_session;
        let session_offset_ms = (1 + click_index - index_in_session) * DAY_MS / CLICKS_PER_DAY;
        START_MS + session_offset_ms + index_in_session * CLICK_INTERVAL_MS
    }

    /// Items and their server scores. The server does not learn, so the engine is the only source
    /// of feedback.
    pub fn sample_slate(&self, user: &mut SimulatedUser) -> (Vec<u32>, Vec<f64>) {
        let first_item = user.slate_rng.usize(..ITEM_COUNT);
        let sample_candidate = |offset: usize| {
            let item = ((first_item + offset) % ITEM_COUNT) as u32;
            let preference = self.average_over_topics(item, &user.preferences);
            (item, SERVER_PREFERENCE_WEIGHT * preference + sample_normal(&mut user.slate_rng))
        };
        (0..self.scenario.slate_size).map(sample_candidate).unzip()
    }

    /// Items and their true utilities, best first. Each is the user's utility for the item's topics
    /// plus a standard normal quality that only the server knows.
    pub fn sample_accurate_slate(&self, user: &mut SimulatedUser) -> (Vec<u32>, Vec<f64>) {
        let (items, _) = self.sample_slate(user);
        let add_utility =
            |item| (item, self.compute_utility(user, item) + sample_normal(&mut user.slate_rng));
        let mut candidates: Vec<(u32, f64)> = items.into_iter().map(add_utility).collect();
        candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
        candidates.into_iter().unzip()
    }

    pub fn compute_utility(&self, user: &SimulatedUser, item: u32) -> f64 {
        let preference = self.average_over_topics(item, &user.preferences);
        user.kind.compute_utility(preference, self.average_over_topics(item, &user.familiarity))
    }

    /// Proportional to the probability of a click at each rank of a list with these `utilities`.
    pub fn compute_click_weights(&self, utilities: &[f64]) -> Vec<f64> {
        let exponent = self.scenario.position_bias_exponent;
        (utilities.iter().zip(1..))
            .map(|(utility, rank)| utility.exp() / f64::from(rank).powi(exponent))
            .collect()
    }

    /// Samples a click on `list`, whose items have `utilities`, and updates the user's familiarity.
    /// Returns the clicked rank.
    pub fn simulate_click(
        &self,
        user: &mut SimulatedUser,
        list: &[u32],
        utilities: &[f64],
    ) -> usize {
        let rank =
            sample_weighted_index(&mut user.click_rng, &self.compute_click_weights(utilities));
        let topics = &self.item_topics[list[rank] as usize];
        user.familiarity.iter_mut().for_each(|fraction| *fraction *= FAMILIARITY_DECAY);
        for &topic in topics {
            user.familiarity[topic] += (1.0 - FAMILIARITY_DECAY) / topics.len() as f64;
        }
        rank
    }

    fn average_over_topics(&self, item: u32, topic_values: &[f64]) -> f64 {
        let topics = &self.item_topics[item as usize];
        topics.iter().map(|&topic| topic_values[topic]).sum::<f64>() / topics.len() as f64
    }
}

/// Approximates a standard normal variable by a sum of three uniform ones.
fn sample_normal(rng: &mut Rng) -> f64 {
    2.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5)
}

fn sample_weighted_index(rng: &mut Rng, weights: &[f64]) -> usize {
    let mut remainder = rng.f64() * weights.iter().sum::<f64>();
    let index = weights.iter().position(|weight| {
        remainder -= weight;
        remainder <= 0.0
    });
    index.unwrap_or(0)
}
