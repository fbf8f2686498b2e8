//! Reading values from a buffer without copying them.

use bytemuck::cast_slice;
use sidetrail::Error;
use sidetrail::base::Label;
use sidetrail::config::{ChildVisitor, InputValue, ValueKind};

use super::layout::{
    FALSE, FIELDS, LIST, NULL, NUMBER, TAG_BITS, TAG_MASK, TEXT, TOO_LONG, TRUE, UNDEFINED,
};

/// One value: its header and its payload.
#[derive(Clone, Copy)]
pub struct BufferValue<'a>(&'a [u32]);

/// Reads consecutive values.
#[derive(Clone, Copy)]
pub struct ValueReader<'a>(pub &'a [u32]);

impl<'a> BufferValue<'a> {
    #[inline(always)]
    pub fn get_tag(self) -> u32 {
        self.0.first().map_or(UNDEFINED, |header| header & TAG_MASK)
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        matches!(self.get_tag(), UNDEFINED | NULL)
    }

    #[inline(always)]
    pub fn get_payload(self) -> &'a [u32] {
        self.0.get(1..).unwrap_or_default()
    }

    /// The elements of a list, or the names and values of an object.
    #[inline(always)]
    pub fn read_children(self) -> ValueReader<'a> {
        ValueReader(self.get_payload())
    }

    /// NaN for anything but a number, so that every range check rejects it.
    #[inline(always)]
    pub fn to_number(self) -> f64 {
        match *self.0 {
            [_, low, high] if self.get_tag() == NUMBER => {
                f64::from_bits(u64::from(high) << 32 | u64::from(low))
            }
            _ => f64::NAN,
        }
    }

    #[inline(always)]
    pub fn as_utf16(self) -> Option<&'a [u16]> {
        let units: &[u16] = cast_slice(self.get_payload());
        let padding = self.get_tag().checked_sub(TEXT).filter(|&padding| padding < 2)?;
        units.get(..units.len() - padding as usize)
    }

    #[inline(never)]
    pub fn to_kind(self) -> ValueKind<'a> {
        match self.get_tag() {
            UNDEFINED => ValueKind::Undefined,
            NULL => ValueKind::Null,
            tag @ (FALSE | TRUE) => ValueKind::Bool(tag == TRUE),
            NUMBER => ValueKind::Number(self.to_number()),
            LIST => ValueKind::List,
            FIELDS => ValueKind::Object,
            TOO_LONG => ValueKind::TooLong(self.get_payload().first().map_or(0, |&n| n as usize)),
            _ => self
                .as_utf16()
                .map_or(ValueKind::Unsupported, |units| ValueKind::Text(Label::Utf16(units))),
        }
    }
}

impl InputValue for BufferValue<'_> {
    fn get_kind(&self) -> ValueKind<'_> {
        self.to_kind()
    }

    fn visit_children(&self, visit: ChildVisitor) -> Result<(), Error> {
        let (mut children, mut index) = (self.read_children(), 0);
        while !children.is_empty() {
            let key = match self.get_tag() {
                FIELDS => {
                    Label::Utf16(children.read_value_outlined().as_utf16().unwrap_or_default())
                }
                _ => Label::Integer(index),
            };
            visit(key, &children.read_value_outlined())?;
            index += 1;
        }
        Ok(())
    }
}

impl<'a> ValueReader<'a> {
    /// Past the end, every value is undefined.
    #[inline(always)]
    pub fn read_value(&mut self) -> BufferValue<'a> {
        let length = self.0.first().map_or(0, |header| 1 + (header >> TAG_BITS) as usize);
        BufferValue(self.0.split_off(..length).unwrap_or_else(|| core::mem::take(&mut self.0)))
    }

    /// The same for a call that reads only a few values, where inlining would just add code.
    #[inline(never)]
    pub fn read_value_outlined(&mut self) -> BufferValue<'a> {
        self.read_value()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}
