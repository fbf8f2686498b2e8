//! A whole record: its events, followed by tagged sections.

use alloc::vec::Vec;

use super::block_sums::{StoredBlockSums, read_block_sums, write_block_sums};
use super::bytes::{ByteReader, ByteWriter};
use super::envelope::{
    FIRST_FORMAT_VERSION, append_checksum, create_read_error, start_record, verify_record,
};
use super::events::{read_events, write_events};
use super::slates::{read_impression, read_stable_order, write_impression, write_stable_order};
use crate::base::{FieldError, Timestamp};
use crate::config::Retention;
use crate::history::{Catalogue, Event};
use crate::ranking::{Impression, StableOrder};

// Sections may come in any number and order. A later release adds data under a new tag.
const ID_IMPRESSION_SECTION: u64 = 1;
const STABLE_ORDER_SECTION: u64 = 2;
const SLATE_COUNT_SECTION: u64 = 3;
const BLOCK_SUMS_SECTION: u64 = 4;
const RETENTION_SECTION: u64 = 5;
const CLOCK_SECTION: u64 = 6;
const IMPRESSION_SECTION: u64 = 7;

/// Later than any valid timestamp.
const MAX_UTC_DAY: usize = 100_000;
/// Above any real count or offset, and far from overflowing a 32-bit `usize`.
const MAX_COUNT: usize = 1 << 30;

pub(crate) struct RecordWriter {
    output: ByteWriter,
    /// Whether there is nothing to store yet.
    pub is_empty: bool,
}

impl RecordWriter {
    pub fn new(events: &[Event], amendments: &[Event], catalogue: &Catalogue) -> Self {
        let mut output = start_record();
        write_events(&mut output, events, amendments, catalogue);
        Self { output, is_empty: events.is_empty() && amendments.is_empty() }
    }

    #[inline(never)]
    fn start_section(&mut self, tag: u64) -> &mut ByteWriter {
        self.is_empty = false;
        self.output.write_varint(tag);
        &mut self.output
    }

    pub fn write_impression(&mut self, impression: &Impression, entry_count: usize) {
        write_impression(self.start_section(IMPRESSION_SECTION), impression, entry_count);
    }

    /// Writes the ids from `start` on.
    pub fn write_stable_order(&mut self, order: &StableOrder, start: usize) {
        let output = self.start_section(STABLE_ORDER_SECTION);
        output.write_usize(start);
        write_stable_order(output, order, start);
    }

    pub fn write_slate_counts(&mut self, counts: &[(u32, u32)]) {
        for &(day, count) in counts {
            let output = self.start_section(SLATE_COUNT_SECTION);
            output.write_varint(day.into());
            output.write_varint(count.into());
        }
    }

    pub fn write_block_sums(&mut self, sums: &StoredBlockSums) {
        let output = self.start_section(BLOCK_SUMS_SECTION);
        output.write_usize(sums.event_count);
        write_block_sums(output, sums);
    }

    pub fn write_retention(&mut self, retention: &Retention) {
        let output = self.start_section(RETENTION_SECTION);
        output.write_bytes(&retention.days.to_le_bytes());
        output.write_varint(retention.events.into());
    }

    pub fn write_clock_reading(&mut self, time: Timestamp) {
        self.start_section(CLOCK_SECTION).write_time(time);
    }

    pub fn finish(self) -> Vec<u8> {
        append_checksum(self.output.0)
    }
}

#[derive(Default)]
pub(crate) struct RecordContents {
    pub events: Vec<Event>,
    pub amendments: Vec<Event>,
    pub impressions: Vec<Impression>,
    pub stable_orders: Vec<StableOrder>,
    pub slate_counts: Vec<(u32, u32)>,
    pub block_sums: Vec<StoredBlockSums>,
    pub retention: Option<Retention>,
    /// The earlier first: a delta has one, and a snapshot its trusted and suspect times.
    pub clock_readings: [Option<Timestamp>; 2],
}

impl RecordContents {
    /// Fills the empty `self`. Adds the record's items to `catalogue`, where they stay unused if the rest is unreadable.
    pub fn read(&mut self, record: &[u8], catalogue: &mut Catalogue) -> Result<(), FieldError> {
        self.read_body(record, catalogue).ok_or_else(|| create_read_error(record))
    }

    fn read_body(&mut self, record: &[u8], catalogue: &mut Catalogue) -> Option<()> {
        let (version, mut input) = verify_record(record)?;
        let (is_format_1, input) = (version == FIRST_FORMAT_VERSION, &mut input);
        [self.events, self.amendments] = read_events(input, catalogue)?;
        if is_format_1 {
            self.clock_readings[1] = self.events.last().map(|event| event.time);
        }
        let read_count_or = |input: &mut ByteReader, format_1_count| match is_format_1 {
            true => Some(format_1_count),
            false => input.read_at_most(MAX_COUNT),
        };
        while !input.0.is_empty() {
            match input.read_varint()? {
                tag @ (ID_IMPRESSION_SECTION | IMPRESSION_SECTION) => {
                    self.impressions.push(read_impression(input, tag == IMPRESSION_SECTION)?);
                }
                STABLE_ORDER_SECTION => {
                    let start = read_count_or(input, 0)?;
                    self.stable_orders.push(read_stable_order(input, start)?);
                }
                SLATE_COUNT_SECTION => {
                    let day = input.read_at_most(MAX_UTC_DAY)? as u32;
                    self.slate_counts.push((day, input.read_u32()?));
                }
                BLOCK_SUMS_SECTION => {
                    let event_count = read_count_or(input, self.events.len())?;
                    self.block_sums.push(read_block_sums(input, event_count)?);
                }
                RETENTION_SECTION => {
                    let days = f64::from_le_bytes(input.read_array()?);
                    let events = input.read_at_most(MAX_COUNT)? as u32;
                    self.retention = Some(Retention { days, events });
                }
                CLOCK_SECTION => {
                    self.clock_readings = [self.clock_readings[1], Some(input.read_time()?)];
                }
                _ => return None,
            }
        }
        Some(())
    }
}
