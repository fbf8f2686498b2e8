//! Counts by index, with a `clear` that costs only as much as the entries that were used.

use alloc::vec::Vec;

#[derive(Default)]
pub(crate) struct SparseCounter {
    counts: Vec<u32>,
    /// The indices whose count has left zero since the last `clear`.
    touched: Vec<u32>,
    /// Whether `touched` is incomplete, so that `clear` must reset every count.
    has_overflowed: bool,
    distinct_count: u32,
    total_count: u32,
}

impl SparseCounter {
    /// Adds `delta`, which is 1 or -1, and returns the new count.
    #[inline]
    pub fn add(&mut self, index: u32, delta: i32) -> u32 {
        let before = self.get(index);
        if before == 0 {
            self.mark_touched(index);
        }
        let after = before.wrapping_add_signed(delta);
        self.counts[index as usize] = after;
        self.distinct_count = self.distinct_count + u32::from(before == 0) - u32::from(after == 0);
        self.total_count = self.total_count.wrapping_add_signed(delta);
        after
    }

    #[inline(never)]
    fn mark_touched(&mut self, index: u32) {
        if self.counts.len() <= index as usize {
            self.counts.resize(index as usize + 1, 0);
        }
        // An index is listed again each time its count returns from zero, so the list is capped.
        if self.touched.len() <= self.counts.len() {
            self.touched.push(index);
        } else {
            self.has_overflowed = true;
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> u32 {
        self.counts.get(index as usize).copied().unwrap_or(0)
    }

    /// Each counted index with its count. Valid only if nothing was subtracted since `clear`.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.touched.iter().map(|&index| (index, self.counts[index as usize]))
    }

    pub fn iter_counts(&self) -> impl Iterator<Item = u32> {
        self.iter().map(|(_, count)| count)
    }

    pub fn distinct_count(&self) -> u32 {
        self.distinct_count
    }

    pub fn total_count(&self) -> u32 {
        self.total_count
    }

    pub fn clear(&mut self) {
        for &index in &self.touched {
            self.counts[index as usize] = 0;
        }
        if core::mem::take(&mut self.has_overflowed) {
            self.counts.clear();
        }
        self.touched.clear();
        (self.distinct_count, self.total_count) = (0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clear_resets_counts_that_were_added_after_an_overflow() {
        let mut counter = SparseCounter::default();
        for _ in 0..10 {
            counter.add(1, 1);
            counter.add(1, -1);
        }
        counter.add(0, 1);
        assert_eq!((counter.get(0), counter.distinct_count(), counter.total_count()), (1, 1, 1));
        counter.clear();
        assert_eq!((counter.get(0), counter.distinct_count(), counter.total_count()), (0, 0, 0));
    }
}
