//! Impressions and stable orders, which are stored for as long as the next page may need them.

use super::bytes::{ByteReader, ByteWriter};
use crate::ranking::{Impression, ImpressionEntry, StableOrder};

/// Writes only the first `entry_count` entries.
pub(super) fn write_impression(
    output: &mut ByteWriter,
    impression: &Impression,
    entry_count: usize,
) {
    output.write_hash(impression.fingerprint);
    output.write_time(impression.first_ranked);
    output.write_time(impression.last_ranked);
    output.write_varint(impression.tracks_ignored.into());
    output.write_bytes(bytemuck::cast_slice(&impression.coefficients));
    output.write_usize(entry_count);
    output.write_bytes(bytemuck::cast_slice(&impression.entries[..entry_count]));
}

/// Without `has_features`, reads the section of version 0.1.0. Its ids still attribute clicks.
pub(super) fn read_impression(input: &mut ByteReader, has_features: bool) -> Option<Impression> {
    let mut impression = Impression {
        fingerprint: input.read_hash()?,
        first_ranked: input.read_time()?,
        last_ranked: input.read_time()?,
        tracks_ignored: input.read_varint()? != 0,
        ..Impression::default()
    };
    if has_features {
        let coefficients = bytemuck::cast_slice_mut(&mut impression.coefficients);
        coefficients.copy_from_slice(input.read_bytes(coefficients.len())?);
    } else {
        input.read_bytes(4)?;
    }
    for _ in 0..input.read_length()? {
        impression.entries.push(match has_features {
            true => bytemuck::pod_read_unaligned(input.read_bytes(size_of::<ImpressionEntry>())?),
            false => ImpressionEntry::new(u64::from_le_bytes(input.read_array()?) as u32, 0, None),
        });
    }
    Some(impression)
}

pub(super) fn write_stable_order(output: &mut ByteWriter, order: &StableOrder, start: usize) {
    let id_hashes = &order.id_hashes[start..];
    output.write_hash(order.key);
    output.write_time(order.last_used);
    output.write_usize(id_hashes.len());
    id_hashes.iter().for_each(|&id_hash| output.write_hash(id_hash));
}

/// The result has only the ids after the first `saved_count`, which earlier records have.
pub(super) fn read_stable_order(input: &mut ByteReader, saved_count: usize) -> Option<StableOrder> {
    let mut order = StableOrder {
        key: input.read_hash()?,
        last_used: input.read_time()?,
        saved_count,
        ..StableOrder::default()
    };
    for _ in 0..input.read_length()? {
        order.id_hashes.push(input.read_hash()?);
    }
    Some(order)
}
