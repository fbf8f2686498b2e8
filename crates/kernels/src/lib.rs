//! The loops that run over every pair of items.
//!
//! Each is written once over the vector types of `wide`, which are SIMD instructions where the
//! target has them and plain arrays elsewhere. Dot products are taken in integers, so every
//! build gives the same bits. This is a separate crate so that it can be optimised for speed
//! while the rest of the engine is optimised for size.
//!
//! Distances are computed from a *batch* of up to [`LANES`] query items, one in each SIMD lane, to
//! any number of target rows. The innermost loops take the targets in *tiles* of four.

#![no_std]

extern crate alloc;

mod batch;
mod coordinates;
mod cosine;
mod distance_kind;
mod dot_products;
mod elementwise;
mod lanes;
mod mean_cosines;
mod overlap;
mod reduce;
mod residuals;
mod sets;
mod similarity;
mod vectors;

pub use batch::{BatchDistanceKernel, Table};
pub use distance_kind::DistanceKind;
pub use elementwise::{apply_log_one_plus, apply_min, find_argmax_of_sum, subtract_scaled};
pub use lanes::{LANES, Lanes, create_column, sqrt};
pub use mean_cosines::MeanCosines;
pub use reduce::{
    Centroid, DecayedSum, compute_decayed_sums, compute_weighted_sums, sum_centroid_distances,
};
pub use residuals::Residuals;
pub use sets::SetTable;
pub use similarity::{CENTRED_LENGTH_FLOOR, Centring, RecencyWeights, compute_similarity_sums};
pub use vectors::{InvalidVector, Precision, Scale, VectorTable, quantize_to_bytes};
