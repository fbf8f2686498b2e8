//! Models fitted to a log: item embeddings, topic clusters and baseline recommenders.

mod dense_matrix;
mod ease;
pub mod recommender;
mod session;
pub mod svd;
pub mod topics;
