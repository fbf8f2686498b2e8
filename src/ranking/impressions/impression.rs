//! One slate as it was displayed.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use crate::base::{Hash64, Timestamp};
use crate::config::{COEFFICIENT_COUNT, FEATURE_COUNT};
use crate::ranking::model::{QuantizedFeatures, quantize_features};
use crate::ranking::scores::Features;

/// Quantized features are at least -127.
const NOT_IN_CHOICE_SET: i8 = i8::MIN;

/// A displayed candidate. Its bytes are stored as they are.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, packed(2))]
pub(crate) struct ImpressionEntry {
    id_tag: u32,
    server_rank: u16,
    features: QuantizedFeatures,
}

impl ImpressionEntry {
    /// `features` is `None` if a click on the candidate teaches nothing.
    #[inline(always)]
    pub fn new(id_tag: u32, server_rank: u32, features: Option<&Features>) -> Self {
        Self {
            id_tag,
            server_rank: server_rank as u16,
            features: features.map_or([NOT_IN_CHOICE_SET; FEATURE_COUNT], quantize_features),
        }
    }

    /// Half of a hash is enough to tell the candidates of a few slates apart.
    pub fn to_id_tag(id_hash: Hash64) -> u32 {
        id_hash.0 as u32
    }

    pub fn get_id_tag(&self) -> u32 {
        self.id_tag
    }

    pub fn get_server_rank(&self) -> usize {
        self.server_rank.into()
    }

    pub fn get_features(&self) -> Option<QuantizedFeatures> {
        (self.features[0] != NOT_IN_CHOICE_SET).then_some(self.features)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Impression {
    /// The sum of the ids' hashes, which is the same for the same ids in any order.
    pub fingerprint: Hash64,
    pub first_ranked: Timestamp,
    pub last_ranked: Timestamp,
    /// The user's, when the slate was last ranked.
    pub coefficients: [f32; COEFFICIENT_COUNT],
    /// In displayed order.
    pub entries: Vec<ImpressionEntry>,
    /// Whether `demoteIgnored` was set, so that the top entries must be kept for days.
    pub tracks_ignored: bool,
    /// A hash of the order and the minute. A re-render that leaves it unchanged is not stored.
    pub digest: u64,
    pub is_unsaved: bool,
}
