//! Every distinct item, stored once. Events refer to items by index, and many users can share one
//! catalogue.

use alloc::vec::Vec;

use sidetrail_kernels::{Precision, Scale};

use super::feature_tables::{FeatureTables, collect_topic_indices};
use super::item::{EmbeddingModelId, Item, ItemInput};
use crate::base::limits::MAX_DIMENSIONS;
use crate::base::{FieldError, Hash64, KeyInterner, StringInterner};

/// Quantizing a unit vector to bytes gives a step from 1 / (127 √4096) to 1 / 127.
const VALID_STEPS: core::ops::RangeInclusive<f32> = 1e-5..=0.01;

#[derive(Default)]
pub struct Catalogue {
    pub ids: StringInterner,
    pub topics: StringInterner,
    pub pages: StringInterner,
    pub(crate) features: FeatureTables,
    pub(crate) models: Vec<EmbeddingModelId>,
    items: Vec<Item>,
    // Interned by content, so that the kernels compute each distinct row once.
    item_indices: KeyInterner,
    topics_rows: KeyInterner,
    vector_rows: KeyInterner,
    topic_scratch: Vec<u32>,
}

impl Catalogue {
    /// Returns the item's index. One id with two sets of features is two items.
    /// An invalid field is ignored and pushed to `errors`.
    pub fn add_item(
        &mut self,
        input: ItemInput,
        embedding_version: Option<Hash64>,
        errors: &mut Vec<FieldError>,
    ) -> u32 {
        let mut topics = core::mem::take(&mut self.topic_scratch);
        collect_topic_indices(input.topics, &mut topics, errors, &mut |topic| {
            self.topics.intern(topic)
        });
        let vector_row = self.features.add_vector(input.embedding, Precision::Byte, errors);
        let model =
            vector_row.map(|_| EmbeddingModelId::new(input.embedding.len(), embedding_version));
        let id_index = self.ids.intern(input.id);
        let index = self.add_interned_item(id_index, &topics, model);
        self.topic_scratch = topics;
        index
    }

    /// With a `model`, the item's vector is the one that was last pushed to `features`.
    pub(crate) fn add_interned_item(
        &mut self,
        id_index: u32,
        topics: &[u32],
        model: Option<EmbeddingModelId>,
    ) -> u32 {
        let topics_row = (!topics.is_empty()).then(|| self.intern_topic_set(topics));
        let vector_row = model.map(|model| self.intern_last_vector(model));
        let rows = [topics_row, vector_row].map(|row| row.map_or(0, |row| u64::from(row) + 1));
        let hash = Hash64::default().mix(id_index.into()).mix(rows[0] << 32 | rows[1]);
        let (index, is_new) = self.item_indices.intern(hash);
        if is_new {
            let model = model.unwrap_or_default();
            self.items.push(Item { id_index, topics_row, vector_row, model });
        }
        index
    }

    /// Pushes an already quantized vector. Returns `None` if quantizing could not have made it.
    pub(crate) fn push_quantized(&mut self, bytes: &[u8], scale: Scale) -> Option<u32> {
        let is_valid = (1..=MAX_DIMENSIONS).contains(&bytes.len())
            && VALID_STEPS.contains(&scale.step)
            && scale.length.is_normal()
            && scale.length > 0.0;
        is_valid.then(|| self.features.vectors.push_bytes(bytes, scale))
    }

    pub(crate) fn get_vector(&self, index: u32) -> Option<(&[i16], Scale)> {
        let (item, vectors) = (self.get_item(index), &self.features.vectors);
        let row = item.vector_row?;
        Some((&vectors.get_values(row)[..item.model.dimensions as usize], vectors.get_scale(row)))
    }

    fn intern_topic_set(&mut self, topics: &[u32]) -> u32 {
        // A sum of hashes does not depend on the order of the topics.
        let hashes = topics.iter().map(|&topic| Hash64::default().mix(topic.into()).0);
        let (row, is_new) = self.topics_rows.intern(Hash64(hashes.fold(0, u64::wrapping_add)));
        if is_new {
            self.features.sets.push(topics);
        }
        row
    }

    /// Returns the row of the last pushed vector, or pops it and returns that of its duplicate.
    fn intern_last_vector(&mut self, model: EmbeddingModelId) -> u32 {
        let vectors = &mut self.features.vectors;
        let last_row = self.vector_rows.len();
        let seed = Hash64(model.version.into())
            .mix(model.dimensions.into())
            .mix(vectors.get_scale(last_row).length.to_bits().into());
        let hash = vectors.iter_words(last_row).fold(seed, Hash64::mix);
        let (row, is_new) = self.vector_rows.intern(hash);
        if !is_new {
            vectors.pop();
        } else if !self.models.contains(&model) {
            self.models.push(model);
        }
        row
    }

    /// If `model` is new but its version is not, returns the earlier model of that version.
    pub(crate) fn find_conflicting_model(
        &self,
        model: EmbeddingModelId,
    ) -> Option<EmbeddingModelId> {
        let same_version = self.models.iter().find(|known| known.version == model.version);
        same_version.copied().filter(|_| !self.models.contains(&model))
    }

    #[inline]
    pub fn get_item(&self, index: u32) -> &Item {
        &self.items[index as usize]
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn get_id(&self, index: u32) -> &str {
        self.ids.get_text(self.get_item(index).id_index)
    }

    /// The indices of an item's distinct topics.
    #[inline]
    pub fn get_topics(&self, index: u32) -> &[u32] {
        self.features.get_topics(self.get_item(index))
    }
}
