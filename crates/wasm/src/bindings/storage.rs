//! The calls that serialize and load records, and that erase events.

use sidetrail::config::apply_options;
use sidetrail::persistence::Selection;

use super::engine::{Engine, NO_RESULT, ResultAddress, read_argument, write_record};
use crate::value_buffer::layout::UNDEFINED;

impl Engine {
    #[unsafe(export_name = "serializePendingChanges")]
    pub extern "C" fn serialize_pending_changes(&mut self, now: f64) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        write_record(&mut self.output, self.history.serialize_pending_changes(now))
    }

    #[unsafe(export_name = "serializeSnapshotSegment")]
    pub extern "C" fn serialize_snapshot_segment(
        &mut self,
        index: usize,
        is_split: bool,
        now: f64,
    ) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        let segment = self.history.serialize_snapshot_segment(index, is_split, now);
        write_record(&mut self.output, segment)
    }

    /// The record is at the start of the input buffer. The result is the error, if the record was rejected.
    #[unsafe(export_name = "loadRecord")]
    pub extern "C" fn load_record(
        &mut self,
        byte_count: usize,
        now: f64,
        is_copy: bool,
    ) -> ResultAddress {
        let now = self.resolve_timestamp(now);
        let record = &bytemuck::cast_slice(&self.input)[..byte_count];
        let Err(error) = self.history.load_record(record, is_copy, now) else { return NO_RESULT };
        self.write_error_result(error.with_subject("storage"))
    }

    #[unsafe(export_name = "unloadRecords")]
    pub extern "C" fn unload_records(&mut self) {
        self.history.unload_records();
    }

    #[unsafe(export_name = "needsSnapshot")]
    pub extern "C" fn needs_snapshot(&mut self, now: f64) -> bool {
        let now = self.resolve_timestamp(now);
        self.history.needs_snapshot(now)
    }

    #[unsafe(export_name = "warmVarietyCache")]
    pub extern "C" fn warm_variety_cache(&mut self, consumption_count: usize, now: f64) -> bool {
        let now = self.resolve_timestamp(now);
        self.history.warm_variety_cache(consumption_count, now)
    }

    /// The argument is a `Selection` that the package has validated, or undefined to erase everything.
    #[unsafe(export_name = "eraseEvents")]
    pub extern "C" fn erase_events(&mut self, now: f64) -> ResultAddress {
        let (now, argument) = (self.resolve_timestamp(now), read_argument(&self.input));
        let mut selection = Selection::default();
        match apply_options(&mut selection, &argument, "selection") {
            _ if argument.get_tag() == UNDEFINED => self.history.erase_all(),
            Ok(()) => self.history.erase_selection(&selection, now),
            Err(error) => return self.write_error_result(error),
        }
        NO_RESULT
    }
}
