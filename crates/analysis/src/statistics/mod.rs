//! Descriptive statistics, confidence intervals, a conditional logit, a stationarity test and
//! feature selection.

pub mod adf;
pub mod bootstrap;
pub mod conditional_logit;
mod descriptive;
pub mod feature_selection;
pub mod forest;

pub use descriptive::{compute_auc, compute_gini, compute_quantile};
