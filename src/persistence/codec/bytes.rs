//! The primitive encodings: LEB128 varints, zigzag integers, hashes, times and length-prefixed text.

use alloc::vec::Vec;

use crate::base::{Hash64, Timestamp};

#[derive(Default)]
pub(super) struct ByteWriter(pub Vec<u8>);

impl ByteWriter {
    /// Seven bits to a byte, the lowest first.
    #[inline(never)]
    pub fn write_varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    pub fn write_usize(&mut self, value: usize) {
        self.write_varint(value as u64);
    }

    /// The sign goes in the lowest bit, so that small values of either sign are short.
    pub fn write_zigzag(&mut self, value: i64) {
        self.write_varint((value << 1 ^ value >> 63) as u64);
    }

    #[inline(never)]
    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn write_hash(&mut self, hash: Hash64) {
        self.write_bytes(&hash.0.to_le_bytes());
    }

    pub fn write_time(&mut self, time: Timestamp) {
        self.write_varint(time.as_millis() as u64);
    }

    pub fn write_text(&mut self, text: &str) {
        self.write_usize(text.len());
        self.write_bytes(text.as_bytes());
    }
}

/// Holds the unread bytes. Every method returns `None` for corrupt input.
pub(super) struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    /// Inlined into its two callers, because decoding a history is mostly this loop.
    #[inline(always)]
    fn decode_varint(&mut self) -> Option<u64> {
        let (mut value, mut shift) = (0, 0);
        while let [byte, rest @ ..] = self.0
            && shift < u64::BITS
        {
            self.0 = rest;
            value |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
        None
    }

    #[inline(never)]
    pub fn read_varint(&mut self) -> Option<u64> {
        self.decode_varint()
    }

    #[inline(never)]
    pub fn read_at_most(&mut self, max: usize) -> Option<usize> {
        self.decode_varint().filter(|&value| value <= max as u64).map(|value| value as usize)
    }

    pub fn read_u32(&mut self) -> Option<u32> {
        self.read_at_most(u32::MAX as usize).map(|value| value as u32)
    }

    /// The length of a list. Each element takes at least a byte, so a corrupt length cannot cause
    /// an allocation out of proportion to the record.
    pub fn read_length(&mut self) -> Option<usize> {
        self.read_at_most(self.0.len())
    }

    /// Reads an index, and returns the element of `table` at that index.
    pub fn read_table_entry(&mut self, table: &[u32]) -> Option<u32> {
        table.get(self.read_at_most(table.len())?).copied()
    }

    pub fn read_zigzag(&mut self) -> Option<i64> {
        self.read_varint().map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
    }

    pub fn read_bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn read_array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.read_bytes(N)?.try_into().ok()
    }

    pub fn read_hash(&mut self) -> Option<Hash64> {
        self.read_array().map(|bytes| Hash64(u64::from_le_bytes(bytes)))
    }

    pub fn read_time(&mut self) -> Option<Timestamp> {
        Timestamp::from_millis_checked(self.read_varint()? as f64)
    }

    pub fn read_text(&mut self) -> Option<&'a str> {
        let length = self.read_length()?;
        str::from_utf8(self.read_bytes(length)?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varints_match_the_leb128_examples_of_the_dwarf_standard() {
        let examples: [(u64, &[u8]); 5] =
            [(2, &[2]), (127, &[127]), (128, &[0x80, 1]), (130, &[0x82, 1]), (12857, &[0xb9, 100])];
        for (value, bytes) in examples {
            let mut writer = ByteWriter::default();
            writer.write_varint(value);
            assert_eq!(writer.0, bytes);
            assert_eq!(ByteReader(bytes).read_varint(), Some(value));
        }
    }

    #[test]
    fn zigzag_alternates_signs() {
        let mut writer = ByteWriter::default();
        [0, -1, 1, -2, 2].into_iter().for_each(|value| writer.write_zigzag(value));
        assert_eq!(writer.0, [0, 1, 2, 3, 4]);
    }

    #[test]
    fn zigzag_round_trips_at_every_bit_length() {
        let powers = (0..63).flat_map(|bit| [1 << bit, (1 << bit) - 1, -(1 << bit)]);
        for value in powers.chain([i64::MIN, i64::MAX]) {
            let mut writer = ByteWriter::default();
            writer.write_zigzag(value);
            let mut reader = ByteReader(&writer.0);
            assert_eq!((reader.read_zigzag(), reader.0.len()), (Some(value), 0));
        }
    }

    #[test]
    fn corrupt_input_is_rejected() {
        assert_eq!(ByteReader(&[0x80]).read_varint(), None);
        assert_eq!(ByteReader(&[[0x80; 10].as_slice(), &[0]].concat()).read_varint(), None);
        assert_eq!(ByteReader(&[9, 0, 0]).read_length(), None);
        assert_eq!(ByteReader(&[2]).read_table_entry(&[7, 8]), None);
        assert_eq!(ByteReader(&[1, 0xff]).read_text(), None);
    }
}
