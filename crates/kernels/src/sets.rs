//! Topic sets as rows of topic indices.

use alloc::vec::Vec;

use crate::lanes::sqrt_f32;

#[derive(Clone, Copy)]
struct SetRow {
    start: u32,
    size: u32,
    step: f32,
}

/// A growing table of sets.
#[derive(Default)]
pub struct SetTable {
    members: Vec<u32>,
    rows: Vec<SetRow>,
}

impl SetTable {
    /// Adds a set of 1 to 32,767 distinct members and returns its row.
    pub fn push(&mut self, members: &[u32]) -> u32 {
        let (start, size) = (self.members.len() as u32, members.len() as u32);
        self.rows.push(SetRow { start, size, step: 1.0 / sqrt_f32(size as f32) });
        self.members.extend_from_slice(members);
        self.rows.len() as u32 - 1
    }

    pub fn clear(&mut self) {
        self.members.clear();
        self.rows.clear();
    }

    #[inline(always)]
    pub fn get_members(&self, row: u32) -> &[u32] {
        let SetRow { start, size, .. } = self.rows[row as usize];
        &self.members[start as usize..][..size as usize]
    }

    /// The value of each non-zero coordinate of the set as a unit vector.
    #[inline(always)]
    pub(crate) fn get_step(&self, row: u32) -> f32 {
        self.rows[row as usize].step
    }
}
