//! The model file, which is the value of the `model` option of `createTrail`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value, json};
use sidetrail::config::FEATURE_NAMES;

use crate::engine_adapter::parse_settings;

/// The key of the model in the options of `createTrail`, and in their `ranking`.
const MODEL_OPTION: &str = "model";
const FORMAT_VERSION: u32 = 1;
const POSITION_BIAS_NAME: &str = "positionBias";
/// Means are rounded to four decimals, which is far below their standard errors.
const ROUNDING_SCALE: f64 = 1e4;

/// The names of a model's coefficients: the features, then the position bias.
pub fn iter_coefficient_names() -> impl Iterator<Item = &'static str> {
    FEATURE_NAMES.into_iter().chain([POSITION_BIAS_NAME])
}

pub fn round_coefficient(value: f64) -> f64 {
    // Adding 0 turns −0 into 0.
    (value * ROUNDING_SCALE).round() / ROUNDING_SCALE + 0.0
}

/// `means` and `variances` are in the order of [`iter_coefficient_names`].
pub fn create_model_json(means: &[f64], variances: &[f64]) -> Value {
    let coefficients: Map<String, Value> = (iter_coefficient_names().zip(means).zip(variances))
        .map(|((name, mean), variance)| {
            (name.to_owned(), json!({ "mean": mean, "variance": variance }))
        })
        .collect();
    json!({ "sidetrailModel": FORMAT_VERSION, "coefficients": coefficients })
}

/// Formats the result of [`create_model_json`] with one line per coefficient, in the engine's order.
pub fn format_model_file(model: &Value) -> String {
    let lines: Vec<String> = iter_coefficient_names()
        .map(|name| {
            let [mean, variance] =
                ["mean", "variance"].map(|key| &model["coefficients"][name][key]);
            format!(r#"    "{name}": {{ "mean": {mean}, "variance": {variance} }}"#)
        })
        .collect();
    format!(
        "{{\n  \"sidetrailModel\": {FORMAT_VERSION},\n  \"coefficients\": {{\n{}\n  }}\n}}\n",
        lines.join(",\n")
    )
}

/// Whether the options of `createTrail` replace the default model.
pub fn has_model(options: &Value) -> bool {
    !(options[MODEL_OPTION].is_null() && options["ranking"][MODEL_OPTION].is_null())
}

/// A copy of `options` whose only model is `model`, or that has no model for `None`.
pub fn replace_model(options: &Value, model: Option<&Value>) -> Value {
    let mut fields = options.as_object().cloned().unwrap_or_default();
    if let Some(Value::Object(ranking)) = fields.get_mut("ranking") {
        ranking.remove(MODEL_OPTION);
    }
    match model {
        Some(model) => fields.insert(MODEL_OPTION.to_owned(), model.clone()),
        None => fields.remove(MODEL_OPTION),
    };
    Value::Object(fields)
}

/// Reads a model file, and validates it with the engine's parser. Every error names `path`.
pub fn read_model_file(path: &Path) -> Result<Value> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| {
            DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_string(&mut text)
        })
        .with_context(|| format!("cannot read the model file {}", path.display()))?;
    parse_model(&text).with_context(|| format!("invalid model file {}", path.display()))
}

fn parse_model(text: &str) -> Result<Value> {
    let model: Value = serde_json::from_str(text).context("invalid JSON")?;
    ensure!(
        model.get("sidetrailModel").is_some(),
        "expected a JSON object with the field sidetrailModel, as `sidetrail fit -o` writes it"
    );
    parse_settings(&json!({ MODEL_OPTION: model }))?;
    Ok(model)
}
