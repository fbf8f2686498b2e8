//! Variety-seeking in one feature space: Li and Tuzhilin, eq. 2. The arithmetic mean is kept in
//! block sums, so that it does not need every product variety each time.

use alloc::vec::Vec;
use core::ops::Range;

use super::cache::{DistanceContext, VarietyCache};
use super::statistic::compute_statistic;
use crate::base::Timestamp;
use crate::config::{Statistic, VarietyOptions};
use crate::history::FeatureSpace;

/// Cache entries in a [`BlockSum`]. Part of the stored format.
pub(crate) const BLOCK_LENGTH: usize = 128;

/// The sum of a block of product varieties. Block sums are stored, so that opening a long history
/// does not recompute all of its distances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BlockSum {
    pub first_entry: usize,
    pub sum: f64,
    /// How many of the block's entries have a product variety.
    pub count: u32,
}

impl BlockSum {
    pub fn get_end(&self) -> usize {
        self.first_entry + BLOCK_LENGTH
    }
}

pub(crate) struct VarietySeekingAggregator {
    pub cache: VarietyCache,
    /// In order, and without overlap.
    pub block_sums: Vec<BlockSum>,
}

impl VarietySeekingAggregator {
    pub fn new(space: FeatureSpace) -> Self {
        Self { cache: VarietyCache::new(space), block_sums: Vec::new() }
    }

    /// Drops what depends on the consumptions from `consumption_index` on.
    pub fn truncate(&mut self, consumption_index: usize) {
        if consumption_index < self.cache.synced_range.end {
            let entry_count = self.cache.truncate(consumption_index);
            self.drop_blocks_after(entry_count);
        }
    }

    /// Drops the block sums that end after `entry_count` entries.
    #[inline(never)]
    pub fn drop_blocks_after(&mut self, entry_count: usize) {
        while self.block_sums.pop_if(|block| block.get_end() > entry_count).is_some() {}
    }

    pub fn count_retained_before(&self, consumption_index: usize) -> usize {
        self.cache.count_entries_before(consumption_index).saturating_sub(self.cache.first_retained)
    }

    /// Variety-seeking over the retained consumptions before `consumption_index`.
    pub fn compute_before(
        &mut self,
        consumption_index: usize,
        context: &mut DistanceContext,
    ) -> Option<f64> {
        if context.options.statistic != Statistic::Arithmetic {
            let varieties = self.collect_varieties_before(consumption_index, context);
            return compute_statistic(&varieties, context.options);
        }
        let total = self.sum_varieties(self.cache.count_entries_before(consumption_index), context);
        (total.count > 0).then(|| total.sum / f64::from(total.count))
    }

    pub fn collect_varieties_before(
        &mut self,
        consumption_index: usize,
        context: &mut DistanceContext,
    ) -> Vec<(Timestamp, f64)> {
        let mut varieties = Vec::new();
        for entry in self.cache.first_retained..self.cache.count_entries_before(consumption_index) {
            if let Some(variety) = self.cache.get_variety(entry, context) {
                varieties.push((self.cache.times[entry], variety));
            }
        }
        varieties
    }

    /// The block sums that are still valid, with entries counted from the first retained one.
    pub fn collect_storable_blocks(&self, options: &VarietyOptions) -> Vec<BlockSum> {
        let (mut blocks, first_unaffected) =
            (Vec::new(), self.find_first_unaffected_entry(options));
        for block in self.block_sums.iter().filter(|block| block.first_entry >= first_unaffected) {
            let first_entry = block.first_entry - self.cache.first_retained;
            blocks.push(BlockSum { first_entry, ..*block });
        }
        blocks
    }

    /// The first entry that was never compared with one that has since expired.
    fn find_first_unaffected_entry(&self, options: &VarietyOptions) -> usize {
        if self.cache.first_retained == 0 {
            return 0;
        }
        self.cache.count_entries_before(self.cache.synced_range.start + options.depth as usize)
    }

    /// Sums the retained entries before `end`, and caches any complete blocks among them.
    fn sum_varieties(&mut self, end: usize, context: &mut DistanceContext) -> BlockSum {
        let first_unaffected = self.find_first_unaffected_entry(context.options);
        let mut start = self.block_sums.last().map_or(0, BlockSum::get_end).max(first_unaffected);
        while start + BLOCK_LENGTH <= end {
            let mut block = BlockSum { first_entry: start, ..BlockSum::default() };
            self.add_entries(&mut block, start..start + BLOCK_LENGTH, context);
            self.block_sums.push(block);
            start += BLOCK_LENGTH;
        }

        let (mut total, mut next_entry) = (BlockSum::default(), self.cache.first_retained);
        for index in 0..self.block_sums.len() {
            let block = self.block_sums[index];
            if block.first_entry >= first_unaffected && block.get_end() <= end {
                self.add_entries(&mut total, next_entry..block.first_entry, context);
                total.sum += block.sum;
                total.count += block.count;
                next_entry = block.get_end();
            }
        }
        self.add_entries(&mut total, next_entry..end, context);
        total
    }

    fn add_entries(
        &mut self,
        total: &mut BlockSum,
        entries: Range<usize>,
        context: &mut DistanceContext,
    ) {
        for entry in entries {
            if let Some(variety) = self.cache.get_variety(entry, context) {
                total.sum += variety;
                total.count += 1;
            }
        }
    }
}
