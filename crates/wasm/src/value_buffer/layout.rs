//! A value is a header word followed by its payload. The header has a tag in its low bits, and the
//! number of payload words above them. The package's TypeScript is generated from these constants.

pub const TAG_BITS: u32 = 4;
pub(super) const TAG_MASK: u32 = (1 << TAG_BITS) - 1;

pub const UNDEFINED: u32 = 0;
pub const NULL: u32 = 1;
pub const FALSE: u32 = 2;
pub const TRUE: u32 = 3;
/// UTF-16 code units, two to a word. `TEXT + 1` is the tag for an odd number of them.
pub const TEXT: u32 = 4;
/// An `f64`, low word first.
pub const NUMBER: u32 = 6;
/// One `f32` in each word.
pub const VECTOR: u32 = 7;
/// A sequence of values.
pub const LIST: u32 = 8;
/// Alternating names and values.
pub const FIELDS: u32 = 9;
/// The address and length of static ASCII text, which JavaScript can cache by address.
pub const CONSTANT: u32 = 10;
/// The length of a value that exceeds a limit, and was not copied.
pub const TOO_LONG: u32 = 11;
/// A value of any other type.
pub const OTHER: u32 = 12;
/// The address and length of a result's bytes, which are valid until the next call.
pub const BYTES: u32 = 13;
