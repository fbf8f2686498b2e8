//! Embeddings, quantized to rows of 16-bit integers.

use alloc::vec::Vec;

use bytemuck::{cast, cast_slice};
use wide::{f32x4, f32x8, i16x8, i32x8};

use crate::lanes::sqrt_f32;

/// Rows are padded with zeros to full blocks, so no kernel has a tail to handle.
pub(crate) type Block = i16x8;
const BLOCK_LENGTH: usize = 8;
/// Brings any non-zero `f32` into the range where its square is representable.
const RESCALE: f32 = (1_u128 << 80) as f32;

/// How finely a vector is quantized.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// To -127..=127, for what is stored.
    Byte,
    /// To a length of 32,767, the most whose dot products cannot overflow.
    Word,
}

/// Why a vector has no direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InvalidVector {
    NotFinite,
    Zero,
}

/// What turns a row's integers back into the vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scale {
    /// The size of one integer step, once the vector has unit length.
    pub step: f32,
    /// The vector's length as given.
    pub length: f32,
}

#[derive(Clone, Copy)]
struct VectorRow {
    start: u32,
    block_count: u32,
    scale: Scale,
}

/// A growing table of quantized vectors, of any dimensions.
#[derive(Default)]
pub struct VectorTable {
    blocks: Vec<Block>,
    rows: Vec<VectorRow>,
}

impl VectorTable {
    /// Quantizes a vector and returns its row.
    pub fn push(&mut self, vector: &[f32], precision: Precision) -> Result<u32, InvalidVector> {
        let (full_blocks, rest) = vector.as_chunks::<BLOCK_LENGTH>();
        let mut padded = [0.0; BLOCK_LENGTH];
        for (slot, &value) in padded.iter_mut().zip(rest) {
            *slot = value;
        }
        let block_count = vector.len().div_ceil(BLOCK_LENGTH);
        let get_block =
            |index: usize| f32x8::from_array(*full_blocks.get(index).unwrap_or(&padded));

        // Huge and tiny vectors take a second pass, scaled so that their squares are in range.
        let mut prescale = 1.0;
        let (peaks, squares) = loop {
            let (mut peaks, mut squares) = (f32x8::ZERO, f32x8::ZERO);
            for values in (0..block_count).map(|index| get_block(index) * f32x8::splat(prescale)) {
                (peaks, squares) = (peaks.fast_max(values.abs()), squares + values * values);
            }
            match sum_lanes(squares) {
                squares @ 1e-30..1e36 => break (peaks, squares),
                ..1.0 if prescale == 1.0 => prescale = RESCALE,
                _ if prescale == 1.0 => prescale = 1.0 / RESCALE,
                ..1.0 => return Err(InvalidVector::Zero),
                _ => return Err(InvalidVector::NotFinite),
            }
        };
        let scaled_length = sqrt_f32(squares);
        let factor = match precision {
            Precision::Byte => 127.0 / peaks.to_array().into_iter().fold(0.0, max_of),
            Precision::Word => 32_767.0 / scaled_length,
        };

        let start = self.blocks.len();
        let mut projection = f32x8::ZERO;
        self.blocks.extend((0..block_count).map(|index| {
            let scaled = get_block(index) * f32x8::splat(prescale);
            let (rounded, integers) = round_lanes(scaled * f32x8::splat(factor));
            projection += rounded * scaled;
            Block::from_i32x8_saturate(integers)
        }));
        // With this step the rounding error is perpendicular to the vector: its cosine with
        // itself stays 1, and no cosine is biased.
        let step = scaled_length / sum_lanes(projection);
        let length = (scaled_length / prescale).clamp(f32::MIN_POSITIVE, f32::MAX);
        Ok(self.finish_row(start, Scale { step, length }))
    }

    /// Adds a row that was quantized to [`Precision::Byte`] earlier.
    pub fn push_bytes(&mut self, bytes: &[u8], scale: Scale) -> u32 {
        let start = self.blocks.len();
        let (full_blocks, rest) = bytes.as_chunks::<BLOCK_LENGTH>();
        let mut padded = [0; BLOCK_LENGTH];
        padded[..rest.len()].copy_from_slice(rest);
        self.blocks.extend((0..bytes.len().div_ceil(BLOCK_LENGTH)).map(|index| {
            let word = u64::from_ne_bytes(*full_blocks.get(index).unwrap_or(&padded));
            // The shifts extend each byte's sign.
            (Block::from_u8x16_low(cast([word; 2])) << 8_u32) >> 8_u32
        }));
        self.finish_row(start, scale)
    }

    fn finish_row(&mut self, start: usize, scale: Scale) -> u32 {
        let block_count = (self.blocks.len() - start) as u32;
        self.rows.push(VectorRow { start: start as u32, block_count, scale });
        self.rows.len() as u32 - 1
    }

    /// Removes the latest row.
    pub fn pop(&mut self) {
        if let Some(row) = self.rows.pop() {
            self.blocks.truncate(row.start as usize);
        }
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.rows.clear();
    }

    /// A row's integers, with its padding.
    pub fn get_values(&self, row: u32) -> &[i16] {
        cast_slice(self.get_blocks(row))
    }

    /// The same, four at a time, for hashing.
    pub fn iter_words(&self, row: u32) -> impl Iterator<Item = u64> {
        cast_slice(self.get_blocks(row)).iter().copied()
    }

    #[inline]
    pub fn get_scale(&self, row: u32) -> Scale {
        self.rows[row as usize].scale
    }

    #[inline(always)]
    pub(crate) fn get_blocks(&self, row: u32) -> &[Block] {
        let VectorRow { start, block_count, .. } = self.rows[row as usize];
        &self.blocks[start as usize..][..block_count as usize]
    }
}

/// Rounds each of at most 16 values times `factor` to -127..=127.
pub fn quantize_to_bytes<const LENGTH: usize>(values: &[f32; LENGTH], factor: f32) -> [i8; LENGTH] {
    let mut padded = [0.0; 16];
    padded[..LENGTH].copy_from_slice(values);
    let limit = f32x8::splat(127.0);
    let words = cast::<_, [f32x8; 2]>(padded).map(|lanes| {
        Block::from_i32x8_saturate(round_lanes((lanes * factor).fast_min(limit).fast_max(-limit)).1)
    });
    let bytes = wide::i8x16::from_i16x16_saturate(cast(words)).to_array();
    core::array::from_fn(|index| bytes[index])
}

/// Rounds to nearest by adding 1.5 × 2²³, which leaves the integer in the low bits. Wasm's own
/// conversion is several times slower, because it also saturates.
#[inline(always)]
fn round_lanes(values: f32x8) -> (f32x8, i32x8) {
    let shift = f32x8::splat(12_582_912.0);
    let shifted = values + shift;
    (shifted - shift, cast::<_, i32x8>(shifted) - cast::<_, i32x8>(shift))
}

/// Unlike `f32::max`, has no NaN handling to compile.
fn max_of(one: f32, other: f32) -> f32 {
    if one < other { other } else { one }
}

/// Adds lanes in a fixed order, which `reduce_add` does not promise across targets.
#[inline(always)]
fn sum_lanes(lanes: f32x8) -> f32 {
    let [low, high]: [f32x4; 2] = cast(lanes);
    let [a, b, c, d] = (low + high).to_array();
    (a + b) + (c + d)
}
