//! The flags of `sidetrail replay`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use sidetrail_analysis::evaluation::policy::Policy;
use sidetrail_analysis::fitting::model_file::{has_model, read_model_file, replace_model};
use sidetrail_analysis::replay::ReplayOptions;

use crate::flags::engine_options::EngineOptionsFlag;
use crate::flags::parsers::parse_json_or_file;
use crate::flags::setup::SetupArgs;

/// The name of the policy that `--options` defines, with or without `--model`.
const CUSTOM_OPTIONS_NAME: &str = "Your options";
/// The name of the policy that `--model` defines alone.
const CUSTOM_MODEL_NAME: &str = "Your model";

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// Evaluates this model, from `sidetrail fit`, beside the default one
    #[arg(long, value_name = "FILE")]
    pub(super) model: Option<PathBuf>,
    /// Also writes a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// Fits a model and picks options on half of the users, and evaluates them on the other half
    #[arg(long, conflicts_with = "user_subset")]
    tune: bool,
    #[command(flatten)]
    engine: EngineOptionsFlag,
    /// Adds a policy to the comparison. Repeatable
    #[arg(long, value_name = "NAME=JSON", value_parser = parse_named_options)]
    compare: Vec<(String, Value)>,
    /// Omits the fixed weights, the population weights and the diversifiers
    #[arg(long)]
    no_baselines: bool,
    /// Prints JSON instead of tables
    #[arg(long)]
    pub(super) json: bool,
    /// Also writes each scored list, as the evaluated policy ranked it, to this CSV file
    #[arg(long, value_name = "FILE")]
    pub(super) orders: Option<PathBuf>,
    #[command(flatten)]
    pub(super) setup: SetupArgs,
}

impl ReplayArgs {
    /// Fails if `--model`, `--options` or `--compare` is invalid.
    pub(super) fn to_options(&self) -> Result<ReplayOptions> {
        let comparison_policies = (self.compare.iter())
            .map(|(name, options)| Policy::new_custom(name, options.clone()))
            .collect::<Result<_>>()?;
        Ok(ReplayOptions {
            setup: self.setup.to_options(),
            custom_policy: self.create_custom_policy()?,
            comparison_policies,
            include_baselines: !self.no_baselines,
            tune: self.tune,
            record_lists: self.orders.is_some(),
        })
    }

    fn create_custom_policy(&self) -> Result<Option<Policy>> {
        let policy = (self.engine.options.clone())
            .map(|options| Policy::new_custom(CUSTOM_OPTIONS_NAME, options))
            .transpose()?;
        let Some(path) = &self.model else { return Ok(policy) };
        let (name, options) = match &policy {
            Some(policy) => (CUSTOM_OPTIONS_NAME, &policy.options),
            None => (CUSTOM_MODEL_NAME, &Value::Null),
        };
        ensure!(
            !has_model(options),
            "--model {} conflicts with the model in --options; remove one of them",
            path.display()
        );
        Policy::new_custom(name, replace_model(options, Some(&read_model_file(path)?))).map(Some)
    }
}

fn parse_named_options(text: &str) -> Result<(String, Value), String> {
    let (name, options) =
        text.split_once('=').ok_or_else(|| format!("must have the form NAME=JSON, got {text}"))?;
    Ok((name.to_owned(), parse_json_or_file(options)?))
}
