//! Recently ranked slates, so that a consumption can be attributed to one as a click.

mod impression;
mod log;

pub(crate) use impression::{Impression, ImpressionEntry};
pub(crate) use log::ImpressionLog;
