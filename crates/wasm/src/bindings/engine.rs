//! The state of one trail, and the calls that all others rely on.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use sidetrail::config::RankingOptions;
use sidetrail::persistence::LocalHistory;
use sidetrail::ranking::Slate;
use sidetrail::{Error, Timestamp};

use super::error_queue::ErrorQueue;
use crate::value_buffer::{BufferValue, ValueReader, ValueWriter};

/// The address of a value, or null for undefined. A usage error is the value `{ code, message }`.
pub(super) type ResultAddress = *const u32;

pub(super) const NO_RESULT: ResultAddress = core::ptr::null();

#[derive(Default)]
pub struct Engine {
    pub(super) history: LocalHistory,
    pub(super) errors: ErrorQueue,
    pub(super) input: Vec<u32>,
    pub(super) output: ValueWriter,
    pub(super) slate: Slate,
    pub(super) slate_options: RankingOptions,
    /// How many numbers the slate's embeddings hold so far.
    pub(super) slate_number_count: usize,
    /// Index and id of the first candidate with each embedding dimension. Kept for the mismatch
    /// error, which is detected after the input buffer is overwritten.
    pub(super) first_of_each_dimension: Vec<(usize, String)>,
    pub(super) adopted_dwell_seconds: f64,
    /// Replaces an invalid `now`.
    fallback_time: f64,
}

impl Engine {
    #[unsafe(export_name = "createEngine")]
    pub extern "C" fn new(has_store: bool) -> Box<Self> {
        let mut engine = Box::<Self>::default();
        engine.history.has_store = has_store;
        engine
    }

    #[unsafe(export_name = "freeEngine")]
    pub extern "C" fn free(self: Box<Self>) {}

    #[unsafe(export_name = "setSettings")]
    pub extern "C" fn set_settings(&mut self) -> ResultAddress {
        let result = self.history.configure(&read_argument(&self.input));
        result.map_or_else(|error| self.write_error_result(error), |()| NO_RESULT)
    }

    /// Returns the input buffer's address. Growing keeps its contents, and shrinking frees it.
    #[unsafe(export_name = "resizeBuffer")]
    pub extern "C" fn resize_buffer(&mut self, word_count: usize) -> *mut u32 {
        if word_count < self.input.len() {
            self.input = Vec::new();
        }
        self.input.resize(word_count, 0);
        self.input.as_mut_ptr()
    }

    /// The oldest error about invalid data that has not been taken yet.
    #[unsafe(export_name = "takeError")]
    pub extern "C" fn take_error(&mut self) -> ResultAddress {
        self.errors.pop_oldest().map_or(NO_RESULT, |error| self.write_error_result(error))
    }

    #[unsafe(export_name = "setFallbackTime")]
    pub extern "C" fn set_fallback_time(&mut self, time: f64) {
        self.fallback_time = time;
    }

    /// `now` if it is valid, and otherwise the fallback time.
    #[unsafe(export_name = "resolveTime")]
    pub extern "C" fn resolve_time(&mut self, now: f64) -> f64 {
        self.resolve_timestamp(now).as_millis() as f64
    }
}

impl Engine {
    #[inline(never)]
    pub(super) fn write_error_result(&mut self, error: Error) -> ResultAddress {
        write_result(&mut self.output, &*error)
    }

    #[inline(never)]
    pub(super) fn resolve_timestamp(&mut self, now: f64) -> Timestamp {
        Timestamp::from_millis(now).unwrap_or_else(|error| {
            self.errors.push_error("clock", error);
            // A device whose clock has been reset starts in 1970.
            Timestamp::from_millis_checked(self.fallback_time).unwrap_or(Timestamp::EARLIEST)
        })
    }
}

#[inline(never)]
pub(super) fn read_argument(input: &[u32]) -> BufferValue<'_> {
    ValueReader(input).read_value_outlined()
}

pub(super) fn write_result(output: &mut ValueWriter, value: &impl Serialize) -> ResultAddress {
    free_output(output);
    let Ok(()) = value.serialize(&mut *output);
    output.words.as_ptr()
}

/// Returns `record` as a value of bytes, or no result if there is none.
#[inline(never)]
pub(super) fn write_record(output: &mut ValueWriter, record: Option<Vec<u8>>) -> ResultAddress {
    free_output(output);
    let Some(record) = record else { return NO_RESULT };
    output.write_bytes(record);
    output.words.as_ptr()
}

/// So that the memory of one large result is not held for good.
#[inline(never)]
fn free_output(output: &mut ValueWriter) {
    *output = ValueWriter::default();
}
