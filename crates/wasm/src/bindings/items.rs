//! Reading items from the input buffer. Each is a list of its id, topics and embedding, followed
//! by the fields that are specific to the call.

use alloc::string::String;
use alloc::vec::Vec;

use bytemuck::cast_slice;
use sidetrail::base::Label;
use sidetrail::config::ValueKind;
use sidetrail::history::{create_dimension_limit_error, create_topic_limit_error};
use sidetrail::{ErrorCode, FieldError};

use crate::value_buffer::layout::{LIST, NUMBER, VECTOR};
use crate::value_buffer::{BufferValue, ValueReader};

pub(super) struct ItemFields<'a> {
    pub id: Option<Label<'a>>,
    pub embedding: &'a [f32],
    pub remaining: ValueReader<'a>,
}

/// Fills `topics` with the item's. Returns `None` if the item is not an object.
pub(super) fn read_item<'a>(
    item: BufferValue<'a>,
    topics: &mut Vec<Label<'a>>,
    errors: &mut Vec<FieldError>,
) -> Option<ItemFields<'a>> {
    topics.clear();
    if item.get_tag() != LIST {
        let reason = "must be an object".into();
        FieldError::new(ErrorCode::InvalidItem, "the item", reason, "item ignored").push_to(errors);
        return None;
    }
    let mut remaining = item.read_children();
    let id = read_id(remaining.read_value(), errors);
    read_topics(remaining.read_value(), topics, errors);
    let embedding = read_embedding(remaining.read_value(), errors);
    Some(ItemFields { id, embedding, remaining })
}

/// `None` if the name is missing, empty or invalid.
pub(super) fn read_page<'a>(
    value: BufferValue<'a>,
    field: &'static str,
    errors: &mut Vec<FieldError>,
) -> Option<Label<'a>> {
    if value.is_nullish() {
        return None;
    }
    let reason = match read_label(value) {
        // Page names become the keys of an object, where this one would set the prototype.
        Ok(label) if label.to_hash() == Label::Text("__proto__").to_hash() => {
            "must not be __proto__".into()
        }
        Ok(label) => return Some(label).filter(|label| !label.is_empty()),
        Err(reason) => reason,
    };
    push_ignored_field(ErrorCode::InvalidField, field, reason, errors);
    None
}

/// Says why a page view was not recorded, unless `errors` does already.
#[inline(never)]
pub(super) fn report_missing_page(value: BufferValue, errors: &mut Vec<FieldError>) {
    if errors.is_empty() {
        let reason = value.to_kind().describe_mismatch("non-empty");
        FieldError::new(ErrorCode::InvalidField, "page", reason, "not recorded").push_to(errors);
    }
}

/// `None` if the value is missing or not a number. The engine checks a number's range.
#[inline(never)]
pub(super) fn read_number(
    value: BufferValue,
    code: ErrorCode,
    field: &'static str,
    advice: &'static str,
    errors: &mut Vec<FieldError>,
) -> Option<f64> {
    if value.get_tag() == NUMBER {
        return Some(value.to_number());
    }
    if !value.is_nullish() {
        let reason = value.to_kind().describe_mismatch("a number");
        FieldError::new(code, field, reason, advice).push_to(errors);
    }
    None
}

#[inline(always)]
fn read_label(value: BufferValue<'_>) -> Result<Label<'_>, String> {
    match value.as_utf16() {
        Some(units) => Ok(Label::Utf16(units)),
        None => value.to_kind().to_label(),
    }
}

fn read_id<'a>(value: BufferValue<'a>, errors: &mut Vec<FieldError>) -> Option<Label<'a>> {
    let reason = match read_label(value) {
        Ok(id) if id.is_empty() => value.to_kind().describe_mismatch("non-empty"),
        Ok(id) => return Some(id),
        Err(reason) => reason,
    };
    FieldError::new(ErrorCode::InvalidId, "id", reason, "the item cannot be recorded")
        .push_to(errors);
    None
}

fn read_topics<'a>(
    value: BufferValue<'a>,
    topics: &mut Vec<Label<'a>>,
    errors: &mut Vec<FieldError>,
) {
    if value.get_tag() == LIST {
        let mut entries = value.read_children();
        while !entries.is_empty() {
            match read_label(entries.read_value()) {
                Ok(topic) => topics.push(topic),
                Err(reason) => push_ignored_field(
                    ErrorCode::InvalidTopics,
                    "an entry of topics",
                    reason,
                    errors,
                ),
            }
        }
        return;
    }
    match value.to_kind() {
        ValueKind::Undefined | ValueKind::Null => {}
        ValueKind::TooLong(topic_count) => create_topic_limit_error(topic_count).push_to(errors),
        kind => {
            let single_topic = kind.to_label().ok();
            let advice = if single_topic.is_some() {
                "used as one topic"
            } else {
                FieldError::FIELD_IGNORED
            };
            let reason = kind.describe_mismatch("an array");
            FieldError::new(ErrorCode::InvalidTopics, "topics", reason, advice).push_to(errors);
            single_topic.inspect(|&topic| topics.push(topic));
        }
    }
}

fn read_embedding<'a>(value: BufferValue<'a>, errors: &mut Vec<FieldError>) -> &'a [f32] {
    if value.get_tag() == VECTOR {
        return cast_slice(value.get_payload());
    }
    if !value.is_nullish() {
        match value.to_kind() {
            ValueKind::TooLong(dimensions) => {
                create_dimension_limit_error(dimensions).push_to(errors)
            }
            kind => {
                let reason = kind.describe_mismatch("an array or a typed array");
                push_ignored_field(ErrorCode::InvalidEmbedding, "embedding", reason, errors);
            }
        }
    }
    &[]
}

#[cold]
#[inline(never)]
fn push_ignored_field(
    code: ErrorCode,
    field: &'static str,
    reason: String,
    errors: &mut Vec<FieldError>,
) {
    FieldError::new(code, field, reason, FieldError::FIELD_IGNORED).push_to(errors);
}
