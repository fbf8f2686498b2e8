//! Items, and the feature spaces in which two of them can be compared.

use crate::base::text::fill_template;
use crate::base::{ErrorCode, FieldError, Hash64, Label};

/// An item as the caller describes it. Empty topics or an empty embedding mean none.
#[derive(Clone, Copy)]
pub struct ItemInput<'a> {
    pub id: Label<'a>,
    pub topics: &'a [Label<'a>],
    pub embedding: &'a [f32],
}

/// Identifies the model that made an embedding. Vectors of two models are never compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EmbeddingModelId {
    pub dimensions: u32,
    /// The low half of the hash of `embeddingVersion`, or 0.
    pub version: u32,
}

impl EmbeddingModelId {
    pub(crate) fn new(dimensions: usize, version: Option<Hash64>) -> Self {
        Self { dimensions: dimensions as u32, version: version.map_or(0, |hash| hash.0 as u32) }
    }

    /// The error for an embedding of this model where one of `expected` was due.
    #[cold]
    pub(crate) fn create_mismatch_error(self, expected: Self) -> FieldError {
        let reason = fill_template(
            "must have {} dimensions like the others, got {}",
            &[expected.dimensions.into(), self.dimensions.into()],
        );
        FieldError::new(ErrorCode::InvalidEmbedding, "embedding", reason, "not compared with them")
    }
}

/// What items are compared by. Distances from two spaces have different scales, and are never
/// averaged together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSpace {
    Embedding(EmbeddingModelId),
    Topics,
    /// Items are either the same or different.
    Identity,
}

impl FeatureSpace {
    /// The stored form. No embedding has zero dimensions, so those ids serve the other spaces.
    pub(crate) fn to_model_id(self) -> EmbeddingModelId {
        match self {
            Self::Embedding(model) => model,
            Self::Topics => EmbeddingModelId { dimensions: 0, version: 0 },
            Self::Identity => EmbeddingModelId { dimensions: 0, version: 1 },
        }
    }

    pub(crate) fn from_model_id(model: EmbeddingModelId) -> Self {
        match model {
            EmbeddingModelId { dimensions: 0, version: 0 } => Self::Topics,
            EmbeddingModelId { dimensions: 0, .. } => Self::Identity,
            model => Self::Embedding(model),
        }
    }
}

/// An item as indices: of its id among the catalogue's ids, and of its rows in the feature tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Item {
    pub id_index: u32,
    pub(crate) topics_row: Option<u32>,
    pub(crate) vector_row: Option<u32>,
    pub(crate) model: EmbeddingModelId,
}

impl Item {
    /// The item's row in the table of `space`, if it has the features of that space.
    #[inline]
    pub(crate) fn get_row(&self, space: FeatureSpace) -> Option<u32> {
        match space {
            FeatureSpace::Embedding(model) => self.vector_row.filter(|_| self.model == model),
            FeatureSpace::Topics => self.topics_row,
            FeatureSpace::Identity => Some(self.id_index),
        }
    }
}
