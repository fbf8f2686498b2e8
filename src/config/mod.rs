//! Every option's public name, default and range, and the parser that enforces them.

mod declare;
mod input;
#[cfg(feature = "json")]
mod json;
mod metrics;
mod model;
mod parse;
mod ranking;
mod retention;
mod settings;
mod variety;

pub(crate) use declare::declare_choices;
pub use input::{ChildVisitor, InputValue, ValueKind};
pub use metrics::{MetricOptions, MetricsRequest};
pub use model::{
    COEFFICIENT_COUNT, Coefficient, FEATURE_COUNT, FEATURE_NAMES, ModelFile, SERVER_FEATURE_COUNT,
};
pub(crate) use model::{COEFFICIENT_SPECS, Feature};
pub use parse::{
    FieldSpec, ParseOption, Range, apply_options, invalid_option_error, parse_enum, parse_fields,
};
pub use ranking::{Aggregation, Diversifier, RankingOptions, ScoreType, Unexpectedness};
pub use retention::Retention;
pub use settings::Settings;
pub use variety::{Calibration, Decay, Distance, Statistic, VarietyOptions, Weighting};
