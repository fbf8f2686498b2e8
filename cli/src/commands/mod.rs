//! One module per subcommand. Each has a struct of flags and a `run` function, which reads the
//! input, calls `sidetrail_analysis` and writes the result.

pub mod fit;
pub mod metrics;
pub mod replay;
pub mod rewards;
pub mod stationarity;
pub mod surrogates;
pub mod topics;
