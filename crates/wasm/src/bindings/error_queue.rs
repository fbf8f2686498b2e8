//! Errors about invalid data. They are queued until the call returns, because the host's `onError`
//! may call the engine again.

use alloc::vec::Vec;

use sidetrail::base::Label;
use sidetrail::base::text::fill_template;
use sidetrail::{Error, FieldError};

/// A slate that is invalid throughout does not need an error for each candidate.
const MAX_ERRORS_PER_CODE: usize = 5;

#[derive(Default)]
pub(super) struct ErrorQueue {
    /// The errors of the item being read, which do not name that item yet.
    pub field_errors: Vec<FieldError>,
    queue: Vec<Error>,
}

impl ErrorQueue {
    /// Moves the field errors to the queue, prefixed with `subject[index] (id "id")`.
    #[inline(never)]
    pub fn flush_field_errors(&mut self, subject: &str, index: Option<usize>, id: Option<Label>) {
        while let Some(field_error) = self.field_errors.pop() {
            if self.queue.iter().filter(|error| error.code == field_error.code).count()
                >= MAX_ERRORS_PER_CODE
            {
                continue;
            }
            let mut error = field_error.with_subject("");
            if let Some(id) = id {
                error = error.with_path_prefix(&[" (id \"", &id.to_text(), "\")"]);
            }
            if let Some(index) = index {
                error = error.with_path_prefix(&[&fill_template("[{}]", &[index as f64])]);
            }
            self.queue.push(error.with_path_prefix(&[subject]));
        }
    }

    #[inline(never)]
    pub fn push_error(&mut self, subject: &str, error: FieldError) {
        error.push_to(&mut self.field_errors);
        self.flush_field_errors(subject, None, None);
    }

    pub fn pop_oldest(&mut self) -> Option<Error> {
        (!self.queue.is_empty()).then(|| self.queue.remove(0))
    }
}
