//! The models in the comparison. A model is a ranker, optionally followed by a reranker.

use super::rerankers::{AGGREGATIONS, Reranker, UNEXPECTEDNESS_METHODS};
use crate::rankers::{HyperparameterGrid, Ranker};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    pub name: String,
    pub ranker: Ranker,
    pub reranker: Option<Reranker>,
}

impl Model {
    /// Returns the models in output order, in which those without a reranker come first.
    pub fn list_all() -> Vec<Self> {
        let mut models = Vec::from(Ranker::ALL.map(Self::from_ranker));
        let mut add_model = |name: String, ranker, reranker| {
            models.push(Self { name, ranker, reranker: Some(reranker) });
        };
        add_model("HOM-LIN".into(), Ranker::Din, Reranker::HomLin);
        add_model("Re-Ranking".into(), Ranker::Din, Reranker::ReRanking);
        add_model("DPP".into(), Ranker::Din, Reranker::Dpp);
        for ranker in [Ranker::Din, Ranker::Ncf] {
            for unexpectedness in UNEXPECTEDNESS_METHODS {
                for aggregation in AGGREGATIONS {
                    let name = format!("{}+{unexpectedness}+{aggregation}", ranker.as_str());
                    add_model(
                        name,
                        ranker,
                        Reranker::VarietySeeking { unexpectedness, aggregation },
                    );
                }
            }
        }
        for (suffix, reranker) in [
            ("default", Reranker::SidetrailDefault),
            ("without scoreType", Reranker::SidetrailWithoutScoreType),
        ] {
            for ranker in [Ranker::Din, Ranker::Ncf, Ranker::DeepFm] {
                add_model(format!("{}+Sidetrail {suffix}", ranker.as_str()), ranker, reranker);
            }
        }
        add_model("DIN+Sidetrail tuned".into(), Ranker::Din, Reranker::SidetrailTuned);
        models
    }

    pub fn from_ranker(ranker: Ranker) -> Self {
        Self { name: ranker.as_str().into(), ranker, reranker: None }
    }

    /// Ignores ASCII case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::list_all().into_iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }

    /// A model with a reranker tunes only the reranker, on the ranker's already tuned scores.
    pub fn get_grid(&self) -> HyperparameterGrid {
        self.reranker.map_or(self.ranker.get_grid(), Reranker::get_grid)
    }

    /// Returns what this model's gain is relative to: its own ranker if it has a reranker, and
    /// otherwise popularity, which has no baseline itself.
    pub fn get_baseline(&self) -> Option<Ranker> {
        match (self.reranker, self.ranker) {
            (Some(_), ranker) => Some(ranker),
            (None, Ranker::Popularity) => None,
            (None, _) => Some(Ranker::Popularity),
        }
    }

    /// Returns the `requested` models and their direct and indirect baselines, in output order.
    pub fn include_baselines(requested: &[Self]) -> Vec<Self> {
        let is_baseline = |model: &Self| {
            model.reranker.is_none()
                && requested
                    .iter()
                    .any(|other| [other.ranker, Ranker::Popularity].contains(&model.ranker))
        };
        Self::list_all()
            .into_iter()
            .filter(|model| requested.contains(model) || is_baseline(model))
            .collect()
    }
}
