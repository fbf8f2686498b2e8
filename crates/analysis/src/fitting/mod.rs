//! Fits the ranking model's coefficients to a log. [`fit::run_fit`] is the entry point.
//!
//! ```text
//! prepared log → choices (the engine's features) → conditional logit → model file
//! ```

pub mod choices;
pub mod fit;
pub mod model_file;
pub mod server_bounds;
pub mod site_model;
pub mod tuning;
