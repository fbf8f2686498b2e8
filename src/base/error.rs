//! The engine's error types.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;

use super::text::join;

/// The kind of an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "EngineErrorCode"))]
pub enum ErrorCode {
    #[serde(rename = "invalid-argument")]
    InvalidArgument,
    #[serde(rename = "invalid-option")]
    InvalidOption,
    #[serde(rename = "invalid-item")]
    InvalidItem,
    #[serde(rename = "invalid-id")]
    InvalidId,
    #[serde(rename = "invalid-time")]
    InvalidTime,
    #[serde(rename = "invalid-topics")]
    InvalidTopics,
    #[serde(rename = "invalid-embedding")]
    InvalidEmbedding,
    #[serde(rename = "invalid-score")]
    InvalidScore,
    #[serde(rename = "invalid-field")]
    InvalidField,
    #[serde(rename = "too-large")]
    TooLarge,
    #[serde(rename = "damaged-record")]
    CorruptRecord,
    #[serde(rename = "newer-format")]
    NewerFormat,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ErrorDetails {
    #[serde(rename = "code")]
    pub code: ErrorCode,
    #[serde(rename = "message")]
    pub message: String,
}

/// Boxed, so that `Result<(), Error>` fits in a register.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<ErrorDetails>);

impl Error {
    #[inline(never)]
    pub fn new(code: ErrorCode, message_parts: &[&str]) -> Self {
        Self(Box::new(ErrorDetails { code, message: join(message_parts) }))
    }

    /// Prepends path segments, such as `["options", ".", "ranking"]`, to the message.
    #[inline(never)]
    pub fn with_path_prefix(self, segments: &[&str]) -> Self {
        Self::new(self.code, &[&join(segments), &self.message])
    }
}

impl core::ops::Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

/// An invalid field of an item, event or record. The call that finds one continues without the
/// field, and its caller adds which item it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub code: ErrorCode,
    pub field: &'static str,
    /// The requirement and the value received: "must be in [0, 1], got 5".
    pub reason: String,
    /// What a device does about it, or the likely cause: "field ignored".
    pub advice: &'static str,
}

impl FieldError {
    /// The usual `advice`.
    pub const FIELD_IGNORED: &str = "field ignored";

    #[inline(never)]
    pub fn new(code: ErrorCode, field: &'static str, reason: String, advice: &'static str) -> Self {
        Self { code, field, reason, advice }
    }

    /// Not inlined, because each inlined `Vec::push` adds to the download.
    #[inline(never)]
    pub fn push_to(self, errors: &mut Vec<Self>) {
        errors.push(self);
    }

    /// The full error, as "`subject`: field reason; advice".
    pub fn with_subject(&self, subject: &str) -> Error {
        Error::new(self.code, &[subject, ": ", self.field, " ", &self.reason, "; ", self.advice])
    }
}

impl core::fmt::Display for FieldError {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(formatter, "{} {}; {}", self.field, self.reason, self.advice)
    }
}

impl core::error::Error for FieldError {}
