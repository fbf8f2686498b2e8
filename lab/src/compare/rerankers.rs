//! The methods that reorder a ranker's slates. All except Re-Ranking are options of the engine.

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};
use sidetrail::UserState;
use sidetrail_analysis::engine_adapter::{EngineAdapter, parse_settings, to_timestamp};
use sidetrail_analysis::evaluation::list_metrics::TOP_K;
use sidetrail_analysis::evaluation::population_weight::PopulationWeight;

use super::slate::build_slate;
use crate::data::dataset::iter_liked_consumptions;
use crate::data::engine_replay::EngineReplay;
use crate::data::example::{Example, Order, Scores, argsort_descending, rank_by_score};
use crate::data::fold::Fold;
use crate::rankers::HyperparameterGrid;

/// The names in Li and Tuzhilin's table 5. In lower case they are the engine's option values.
pub const UNEXPECTEDNESS_METHODS: [&str; 2] = ["Latent", "Feature"];
pub const AGGREGATIONS: [&str; 3] = ["Multiply", "Exponential", "Power"];

const WEIGHT_VALUES: &[f64] = &[0.05, 0.15, 0.4, 1.0];
/// The largest magnitude that [`PopulationWeight::Quantile`] returns.
const MAX_QUANTILE_WEIGHT: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reranker {
    /// Li and Tuzhilin's eq. 3, weighted by each user's variety-seeking.
    VarietySeeking { unexpectedness: &'static str, aggregation: &'static str },
    /// Feature-based unexpectedness, with the same weight for all users.
    HomLin,
    /// Adomavicius and Kwon: sorts the items above a probability threshold by ascending popularity.
    ReRanking,
    /// Diversification with a determinantal point process.
    Dpp,
    /// Sidetrail with its default options, and told that the scores are log-odds.
    SidetrailDefault,
    /// Sidetrail with its default options alone.
    SidetrailWithoutScoreType,
    /// As [`Self::SidetrailDefault`], with a tuned `strength`.
    SidetrailTuned,
}

impl Reranker {
    pub fn get_grid(self) -> HyperparameterGrid {
        let (name, values): (_, &[f64]) = match self {
            Self::VarietySeeking { .. } => ("largest weight", WEIGHT_VALUES),
            Self::HomLin => ("weight", WEIGHT_VALUES),
            Self::ReRanking => ("threshold", &[0.95, 0.9, 0.8, 0.7]),
            Self::Dpp => ("diversity", &[0.05, 0.1, 0.2, 0.4]),
            Self::SidetrailDefault | Self::SidetrailWithoutScoreType => ("strength", &[1.0]),
            Self::SidetrailTuned => ("strength", WEIGHT_VALUES),
        };
        HyperparameterGrid { name, values }
    }
}

/// Applies rerankers to the test examples of one fold.
pub struct RerankerRunner<'a> {
    fold: &'a Fold<'a>,
    engine: &'a EngineAdapter<'a>,
    /// For each user, in [−1, 1].
    variety_seeking_levels: Vec<f64>,
}

impl<'a> RerankerRunner<'a> {
    pub fn new(fold: &'a Fold<'a>, engine: &'a EngineAdapter<'a>) -> Self {
        Self { fold, engine, variety_seeking_levels: compute_variety_seeking_levels(fold, engine) }
    }

    /// Returns each test example's order for one `grid_value`. `scores` are the ranker's log-odds.
    pub fn run_trial(
        &self,
        reranker: Reranker,
        grid_value: f64,
        scores: &Scores,
    ) -> Result<Vec<Order>> {
        let mut user_weights = None;
        let ranking_options = match reranker {
            Reranker::ReRanking => return Ok(self.rerank_by_popularity(grid_value, scores)),
            Reranker::VarietySeeking { unexpectedness, aggregation } => {
                let levels = self.variety_seeking_levels.iter();
                user_weights = Some(levels.map(|level| grid_value * level).collect());
                json!({
                    "unexpectedness": unexpectedness.to_lowercase(),
                    "aggregation": aggregation.to_lowercase(),
                    "learn": false,
                })
            }
            Reranker::HomLin => {
                json!({ "unexpectedness": "feature", "weight": grid_value, "learn": false })
            }
            Reranker::Dpp => json!({
                "strength": 0,
                "diversity": grid_value,
                "diversifier": "dpp",
                "top": TOP_K,
                "learn": false,
            }),
            Reranker::SidetrailDefault => json!({ "scoreType": "logit" }),
            Reranker::SidetrailWithoutScoreType => json!({}),
            Reranker::SidetrailTuned => json!({ "scoreType": "logit", "strength": grid_value }),
        };
        self.rerank_with_engine(&ranking_options, user_weights, scores)
    }

    /// The engine reorders only each example's slate. The remaining items stay in score order.
    fn rerank_with_engine(
        &self,
        ranking_options: &Value,
        user_weights: Option<Vec<f64>>,
        scores: &Scores,
    ) -> Result<Vec<Order>> {
        let settings = parse_settings(&json!({ "ranking": ranking_options }))?;
        let replay = EngineReplay {
            dataset: self.fold.dataset,
            engine: self.engine,
            settings,
            user_weights,
        };

        let mut orders = rank_by_score(scores);
        let scored_examples = self.fold.test_examples.iter().zip(scores).zip(&orders);
        let (slates, slate_scores): (Vec<Example>, Scores) = scored_examples
            .map(|((example, scores), order)| build_slate(example, scores, order))
            .unzip();
        let slate_orders =
            replay.rank_examples(&slates, &slate_scores, |ranking| ranking.order.to_vec());
        for (order, slate_order) in orders.iter_mut().zip(slate_orders) {
            let reranked: Order =
                slate_order.iter().map(|&server_rank| order[server_rank as usize]).collect();
            order[..reranked.len()].copy_from_slice(&reranked);
        }
        Ok(orders)
    }

    fn rerank_by_popularity(&self, min_probability: f64, scores: &Scores) -> Vec<Order> {
        let min_logit = (min_probability / (1.0 - min_probability)).ln();
        let rerank_example = |(example, scores): (&Example, &Vec<f64>)| {
            let mut order = argsort_descending(scores);
            let eligible_count =
                order.partition_point(|&index| scores[index as usize] >= min_logit);
            order[..eligible_count]
                .sort_by_key(|&index| self.fold.popularity[example.items[index as usize] as usize]);
            order
        };
        self.fold.test_examples.iter().zip(scores).map(rerank_example).collect()
    }
}

/// Returns the population quantile of each user's variety-seeking in their training events, scaled to
/// [−1, 1]. It is 0 for a user whose variety-seeking is undefined.
fn compute_variety_seeking_levels(fold: &Fold, engine: &EngineAdapter) -> Vec<f64> {
    let settings = parse_settings(&json!({})).expect("the default options are valid");
    let compute_for_user = |state: &mut UserState, user: usize| {
        let events = fold.get_training_events(user);
        let now_ms = events.last()?.time_ms;
        engine.load_history(state, iter_liked_consumptions(events), &settings);
        let context = engine.create_context(&settings, now_ms);
        state.compute_variety_seeking(context, to_timestamp(now_ms)).0
    };
    let variety_seeking: Vec<Option<f64>> = (0..fold.dataset.user_count())
        .into_par_iter()
        .map_init(UserState::default, compute_for_user)
        .collect();
    let weights = PopulationWeight::Quantile.compute_weights(&variety_seeking);
    weights.into_iter().map(|weight| weight / MAX_QUANTILE_WEIGHT).collect()
}
