//! The server's candidates, in the layout that the kernels read.

use alloc::vec::Vec;

use sidetrail_kernels::Precision;

use crate::base::text::fill_template;
use crate::base::{ErrorCode, FieldError, Hash64, KeyInterner, Label, SparseCounter};
use crate::history::{
    Catalogue, EmbeddingModelId, FeatureSpace, FeatureTables, Item, collect_topic_indices,
};

/// A candidate as the caller describes it. Empty topics or an empty embedding mean none.
#[derive(Clone, Copy, Default)]
pub struct CandidateInput<'a> {
    pub id: Option<Label<'a>>,
    pub topics: &'a [Label<'a>],
    pub embedding: &'a [f32],
    pub score: Option<f64>,
    pub pinned: bool,
}

impl CandidateInput<'_> {
    /// The `advice` of an error about `score`.
    pub const INVALID_SCORE_ADVICE: &'static str = "the candidate keeps its index";
}

pub(crate) struct Candidate {
    pub id_hash: Option<Hash64>,
    /// Its `id_index` is `u32::MAX` when the catalogue does not have the id.
    pub item: Item,
    pub score: Option<f64>,
    pub pinned: bool,
}

/// Reusable: `clear` it, `push` each candidate, and rank it before the catalogue changes.
#[derive(Default)]
pub struct Slate {
    pub(crate) candidates: Vec<Candidate>,
    /// The items on screen before the slate: an earlier page, or another list.
    pub(crate) displayed: Vec<Candidate>,
    pub(crate) features: FeatureTables,
    pub(crate) has_scores: bool,
    embedding_version: Option<Hash64>,
    /// How many embeddings have each dimension.
    dimension_counts: SparseCounter,
    /// Topics that the catalogue lacks get indices after its own.
    unknown_topics: KeyInterner,
    topic_scratch: Vec<u32>,
}

impl Slate {
    pub fn clear(&mut self, embedding_version: Option<Hash64>) {
        self.candidates.clear();
        self.displayed.clear();
        self.features.sets.clear();
        self.features.vectors.clear();
        self.dimension_counts.clear();
        self.unknown_topics.clear();
        (self.has_scores, self.embedding_version) = (false, embedding_version);
    }

    pub fn len(&self) -> usize {
        self.candidates.len()
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// An invalid field is ignored and pushed to `errors`.
    // Not inlined, because the bindings are optimized for size alone.
    #[inline(never)]
    pub fn push(
        &mut self,
        input: CandidateInput,
        catalogue: &Catalogue,
        errors: &mut Vec<FieldError>,
    ) {
        let id_hash = input.id.map(Label::to_hash);
        let (topics, known_topic_count) = (&mut self.topic_scratch, catalogue.topics.len() as u32);
        collect_topic_indices(input.topics, topics, errors, &mut |topic| {
            let hash = topic.to_hash();
            let known_index = catalogue.topics.find_index(hash);
            known_index.unwrap_or_else(|| known_topic_count + self.unknown_topics.intern(hash).0)
        });
        let item = Item {
            id_index: id_hash.and_then(|hash| catalogue.ids.find_index(hash)).unwrap_or(u32::MAX),
            topics_row: (!topics.is_empty()).then(|| self.features.sets.push(topics)),
            vector_row: self.features.add_vector(input.embedding, Precision::Word, errors),
            model: EmbeddingModelId::new(input.embedding.len(), self.embedding_version),
        };
        if item.vector_row.is_some() {
            self.dimension_counts.add(item.model.dimensions, 1);
        }

        let score = input.score.filter(|score| score.is_finite());
        if let (None, Some(invalid_score)) = (score, input.score) {
            let reason = fill_template("must be a finite number, got {}", &[invalid_score]);
            FieldError::new(
                ErrorCode::InvalidScore,
                "score",
                reason,
                CandidateInput::INVALID_SCORE_ADVICE,
            )
            .push_to(errors);
        }
        self.has_scores |= score.is_some() && !input.pinned;
        self.candidates.push(Candidate { id_hash, item, score, pinned: input.pinned });
    }

    /// A pinned candidate keeps its index, and so does one without a score among scored ones.
    #[inline]
    pub(crate) fn is_fixed(&self, candidate: &Candidate) -> bool {
        candidate.pinned || (self.has_scores && candidate.score.is_none())
    }

    /// Moves the candidates pushed so far to `displayed`. The slate itself is pushed next.
    pub fn mark_as_displayed(&mut self) {
        core::mem::swap(&mut self.displayed, &mut self.candidates);
        self.has_scores = false;
        self.dimension_counts.clear();
    }

    /// The model of the slate's embeddings. If their dimensions differ, it prefers a model that
    /// the catalogue knows, and then the most frequent.
    pub(crate) fn select_model(&self, catalogue: &Catalogue) -> Option<EmbeddingModelId> {
        let (mut best_model, mut best_score) = (None, (false, 0));
        for (dimensions, count) in self.dimension_counts.iter() {
            let model = EmbeddingModelId::new(dimensions as usize, self.embedding_version);
            let score = (catalogue.models.contains(&model), count);
            if score > best_score {
                (best_model, best_score) = (Some(model), score);
            }
        }
        best_model
    }

    pub fn count_distinct_dimensions(&self) -> u32 {
        self.dimension_counts.distinct_count()
    }

    /// The index of the first candidate whose embedding cannot be compared, because its dimension
    /// differs from that of the history or of the other candidates.
    pub fn find_dimension_mismatch(&self, catalogue: &Catalogue) -> Option<(usize, FieldError)> {
        let model = self.select_model(catalogue)?;
        let conflicting_model = catalogue.find_conflicting_model(model);
        if conflicting_model.is_none() && self.count_distinct_dimensions() == 1 {
            return None;
        }
        let expected = conflicting_model.unwrap_or(model);
        let index = self.candidates.iter().position(|Candidate { item, .. }| {
            item.vector_row.is_some() && item.model != expected
        })?;
        Some((index, self.candidates[index].item.model.create_mismatch_error(expected)))
    }
}

/// The candidates that have features in one space.
#[derive(Default)]
pub(crate) struct SpaceMembers {
    /// Their indices in the slate.
    pub indices: Vec<u32>,
    /// Their rows in the slate's table for that space.
    pub rows: Vec<u32>,
}

impl SpaceMembers {
    pub fn collect_from(&mut self, slate: &Slate, space: FeatureSpace) {
        self.indices.clear();
        self.rows.clear();
        for (index, candidate) in slate.candidates.iter().enumerate() {
            // Without an id, a candidate cannot be compared by identity.
            let is_comparable = space != FeatureSpace::Identity || candidate.id_hash.is_some();
            if let Some(row) = candidate.item.get_row(space).filter(|_| is_comparable) {
                self.indices.push(index as u32);
                self.rows.push(row);
            }
        }
    }
}
