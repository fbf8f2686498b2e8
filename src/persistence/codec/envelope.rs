//! What surrounds every record's body: the format version before it, and a checksum after it.

use alloc::vec;
use alloc::vec::Vec;

use super::bytes::{ByteReader, ByteWriter};
use crate::base::text::fill_template;
use crate::base::{ErrorCode, FieldError, Hash64};

pub const FORMAT_VERSION: u8 = 2;
pub(super) const FIRST_FORMAT_VERSION: u8 = 1;

pub(super) fn start_record() -> ByteWriter {
    ByteWriter(vec![FORMAT_VERSION])
}

/// `record` holds the version and the body.
pub fn append_checksum(mut record: Vec<u8>) -> Vec<u8> {
    record.extend_from_slice(&compute_checksum(&record));
    record
}

/// Returns the version and a reader of the body, if the version is known and the checksum matches.
#[inline(never)]
pub(super) fn verify_record(record: &[u8]) -> Option<(u8, ByteReader<'_>)> {
    match record.split_last_chunk()? {
        (content @ [version @ FIRST_FORMAT_VERSION..=FORMAT_VERSION, body @ ..], checksum)
            if compute_checksum(content) == *checksum =>
        {
            Some((*version, ByteReader(body)))
        }
        _ => None,
    }
}

/// The error for a record that could not be read. A corrupt one is erased, so a record that a later
/// release may have written must not count as corrupt.
#[cold]
pub(super) fn create_read_error(record: &[u8]) -> FieldError {
    let is_newer = match record.first() {
        // It is intact, so it has a flag or a section that this release does not know.
        Some(&FORMAT_VERSION) => verify_record(record).is_some(),
        // A later format may have another checksum, unless only the version byte is corrupt.
        Some(&version) if version > FORMAT_VERSION => {
            let mut repaired = record.to_vec();
            (FIRST_FORMAT_VERSION..FORMAT_VERSION + 1).all(|known_version| {
                repaired[0] = known_version;
                verify_record(&repaired).is_none()
            })
        }
        _ => false,
    };
    let (code, template, advice) = match is_newer {
        true => {
            (ErrorCode::NewerFormat, "of {} bytes is of a newer format", "record left untouched")
        }
        false => (ErrorCode::CorruptRecord, "of {} bytes is damaged", "record skipped"),
    };
    FieldError::new(code, "record", fill_template(template, &[record.len() as f64]), advice)
}

fn compute_checksum(bytes: &[u8]) -> [u8; 4] {
    let (words, tail) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    let hash = words.fold(Hash64(bytes.len() as u64), Hash64::mix);
    (tail.iter().map(|&byte| u64::from(byte)).fold(hash, Hash64::mix).0 as u32).to_le_bytes()
}
