//! Writing values to a buffer.

use alloc::vec::Vec;

use super::layout::{BYTES, CONSTANT, NUMBER, TAG_BITS, TAG_MASK, TEXT};

#[derive(Default)]
pub struct ValueWriter {
    pub words: Vec<u32>,
    /// The index of the innermost unfinished value. Until a value is finished, the length field of
    /// its header holds the index of its parent, which makes the headers a stack.
    open_index: usize,
    /// Owns what a `BYTES` value points to.
    bytes: Vec<u8>,
}

impl ValueWriter {
    #[inline(never)]
    pub(super) fn write_word(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Starts a value whose payload is everything written until [`Self::finish_value`].
    #[inline(never)]
    pub(super) fn start_value(&mut self, tag: u32) {
        let parent_index = core::mem::replace(&mut self.open_index, self.words.len());
        self.write_word(tag | (parent_index as u32) << TAG_BITS);
    }

    #[inline(never)]
    pub(super) fn finish_value(&mut self) {
        let payload_length = (self.words.len() - self.open_index - 1) as u32;
        let header = &mut self.words[self.open_index];
        self.open_index = (*header >> TAG_BITS) as usize;
        *header = *header & TAG_MASK | payload_length << TAG_BITS;
    }

    #[inline(never)]
    fn write_word_pair(&mut self, tag: u32, first: u32, second: u32) {
        self.write_word(tag | 2 << TAG_BITS);
        self.write_word(first);
        self.write_word(second);
    }

    #[inline(never)]
    pub(super) fn write_number(&mut self, number: f64) {
        self.write_word_pair(NUMBER, number.to_bits() as u32, (number.to_bits() >> 32) as u32);
    }

    /// Writes `bytes` by address. Each writer can hold one such value.
    pub fn write_bytes(&mut self, bytes: Vec<u8>) {
        self.write_word_pair(BYTES, bytes.as_ptr() as u32, bytes.len() as u32);
        self.bytes = bytes;
    }

    /// Static text is written by address, so that JavaScript decodes each field name only once.
    #[inline(never)]
    pub(super) fn write_text(&mut self, text: &str) {
        if is_static(text) {
            return self.write_word_pair(CONSTANT, text.as_ptr() as u32, text.len() as u32);
        }
        self.start_value(TEXT);
        for unit in text.encode_utf16().map(u32::from) {
            // The tag's lowest bit says whether the last word has only one code unit.
            self.words[self.open_index] ^= 1;
            match (self.words[self.open_index] & 1, self.words.last_mut()) {
                (0, Some(last_word)) => *last_word |= unit << 16,
                _ => self.write_word(unit),
            }
        }
        self.finish_value();
    }
}

#[cfg(target_arch = "wasm32")]
fn is_static(text: &str) -> bool {
    // The linker defines these as the bounds of the module's static data.
    unsafe extern "C" {
        static __global_base: u8;
        static __data_end: u8;
    }
    (&raw const __global_base..&raw const __data_end).contains(&text.as_ptr())
}

#[cfg(not(target_arch = "wasm32"))]
fn is_static(_: &str) -> bool {
    false
}
