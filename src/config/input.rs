//! The caller's untyped data, such as a JavaScript object or parsed JSON, as the parser sees it.

use alloc::string::String;

use crate::base::limits::MAX_LABEL_LENGTH;
use crate::base::text::{describe_excess, describe_mismatch, format_number, join};
use crate::base::time::create_time_error;
use crate::base::{Error, FieldError, Label, Timestamp};

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// Longer strings are not quoted in error messages.
const MAX_QUOTED_BYTES: usize = 100;

/// Takes a child's key, which is a field name or a list index, and its value.
pub type ChildVisitor<'a> = &'a mut dyn FnMut(Label, &dyn InputValue) -> Result<(), Error>;

/// Each host implements this for its own representation of values.
pub trait InputValue {
    fn get_kind(&self) -> ValueKind<'_>;

    /// Visits each element of a list or field of an object, and stops at the first error.
    fn visit_children(&self, visit: ChildVisitor) -> Result<(), Error>;
}

#[derive(Clone, Copy, Debug)]
pub enum ValueKind<'a> {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(Label<'a>),
    /// A value of this length, which the host did not copy because it exceeds a limit.
    TooLong(usize),
    List,
    Object,
    Unsupported,
}

impl<'a> ValueKind<'a> {
    /// NaN for anything but a number, so that every range check rejects it.
    pub fn to_number(self) -> f64 {
        if let Self::Number(number) = self { number } else { f64::NAN }
    }

    #[inline(never)]
    pub fn to_timestamp(self) -> Result<Timestamp, FieldError> {
        match self {
            Self::Number(millis) => Timestamp::from_millis(millis),
            _ => Err(create_time_error(f64::NAN, &self.describe_value())),
        }
    }

    /// A string or a safe integer as a label. The error is the reason for rejecting it.
    #[inline(never)]
    pub fn to_label(self) -> Result<Label<'a>, String> {
        let expected = match self {
            Self::Text(label) => return Ok(label),
            Self::TooLong(length) => {
                return Err(describe_excess(MAX_LABEL_LENGTH, "characters", length));
            }
            Self::Number(number) if number.abs() > MAX_SAFE_INTEGER && number.is_finite() => {
                "passed as a string, since a number this large loses digits"
            }
            Self::Number(number) if (number as i64) as f64 == number => {
                return Ok(Label::Integer(number as i64));
            }
            _ => "a string or an integer",
        };
        Err(self.describe_mismatch(expected))
    }

    /// "must be `expected`, got" and this value.
    #[inline(never)]
    pub fn describe_mismatch(self, expected: &str) -> String {
        describe_mismatch(expected, &self.describe_value())
    }

    /// The value as an error message shows it.
    #[inline(never)]
    pub fn describe_value(self) -> String {
        String::from(match self {
            Self::Number(number) => return format_number(number),
            Self::Text(label) => match label.to_text() {
                text if text.len() <= MAX_QUOTED_BYTES => return join(&["\"", &text, "\""]),
                _ => "a long string",
            },
            Self::TooLong(_) => "a long string or array",
            Self::Undefined => "undefined",
            Self::Null => "null",
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
            Self::List => "an array",
            Self::Object => "an object",
            Self::Unsupported => "another type",
        })
    }
}
