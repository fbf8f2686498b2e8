//! The ranking policies that a replay compares. Each is a named set of engine options.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};
use sidetrail::Settings;

use super::list_metrics::TOP_K;
use super::population_weight::PopulationWeight;
use crate::engine_adapter::parse_settings;

/// The index of [`Policy::new_server_order`] in every list of policies.
pub const SERVER_ORDER_INDEX: usize = 0;
/// The `diversity` option of the baselines that use a diversifier.
const DIVERSIFIER_WEIGHT: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PolicyFamily {
    /// No reranking.
    Server,
    /// The default options, with any value of `explore`.
    Default,
    /// The same unexpectedness weight for all users.
    Fixed,
    /// A [`PopulationWeight`].
    #[serde(rename = "paper")]
    Population,
    Diversifier,
    /// Options given by the caller, or found by tuning.
    Custom,
}

#[derive(Clone, Debug, Serialize)]
pub struct Policy {
    pub name: String,
    pub family: PolicyFamily,
    /// In the format of the options of `createTrail`.
    pub options: Value,
    /// `options`, parsed.
    #[serde(skip)]
    pub(crate) settings: Settings,
    /// If set, overrides `settings.ranking.weight` for each user.
    #[serde(skip)]
    pub(super) population_weight: Option<PopulationWeight>,
}

impl Policy {
    /// Fails if `options` are not valid options of `createTrail`.
    pub fn new_custom(name: &str, options: Value) -> Result<Self> {
        Self::new(name, PolicyFamily::Custom, options)
    }

    fn new(name: &str, family: PolicyFamily, options: Value) -> Result<Self> {
        let mut settings = parse_settings(&options)
            .with_context(|| format!("invalid options for policy \"{name}\""))?;
        // All embeddings of a log come from one model, so there is no version to check.
        settings.embedding_version = None;
        Ok(Self { name: name.to_owned(), family, options, settings, population_weight: None })
    }

    fn new_built_in(name: &str, family: PolicyFamily, options: Value) -> Self {
        Self::new(name, family, options).expect("the built-in options are valid")
    }

    /// The reference policy. Its settings also compute the unexpectedness of every other policy's
    /// lists, so that the values are comparable.
    pub(crate) fn new_server_order() -> Self {
        let options = json!({ "ranking": { "strength": 0, "learn": false } });
        Self::new_built_in("Server order", PolicyFamily::Server, options)
    }

    pub(crate) fn new_default() -> Self {
        Self::new_built_in("Default", PolicyFamily::Default, json!({}))
    }
}

/// The built-in policies other than server order and the default.
pub(crate) fn create_baselines() -> Vec<Policy> {
    let format_signed = |value: f64| format!("{value:+}").replace('-', "−");
    let mut policies = Vec::new();
    for explore in [0.1, 0.25, 0.5] {
        policies.push(Policy::new_built_in(
            &format!("Default, explore {}", format_signed(explore)),
            PolicyFamily::Default,
            json!({ "ranking": { "explore": explore } }),
        ));
    }
    for weight in [-0.5, -0.25, 0.25, 0.5] {
        policies.push(Policy::new_built_in(
            &format!("Fixed weight {}", format_signed(weight)),
            PolicyFamily::Fixed,
            json!({ "ranking": { "weight": weight, "learn": false } }),
        ));
    }
    for (name, population_weight, weighting) in [
        ("Paper's recipe", PopulationWeight::Literal, "sum"),
        ("Population quantile", PopulationWeight::Quantile, "average"),
    ] {
        let options =
            json!({ "variety": { "weighting": weighting }, "ranking": { "learn": false } });
        policies.push(Policy {
            population_weight: Some(population_weight),
            ..Policy::new_built_in(name, PolicyFamily::Population, options)
        });
    }
    for (name, diversifier) in
        [("MMR", "mmr"), ("DPP", "dpp"), ("SSD", "ssd"), ("Calibration", "calibration")]
    {
        let ranking = json!({
            "strength": 0,
            "diversity": DIVERSIFIER_WEIGHT,
            "diversifier": diversifier,
            "top": TOP_K,
            "learn": false,
        });
        policies.push(Policy::new_built_in(
            &format!("{name} {DIVERSIFIER_WEIGHT}"),
            PolicyFamily::Diversifier,
            json!({ "ranking": ranking }),
        ));
    }
    policies
}
