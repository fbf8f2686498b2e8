//! The `maxPerTopic` option. Candidates over the cap move to the end; none is dropped.

use alloc::vec::Vec;

use super::layout::Layout;
use super::rule::PlacementRule;
use crate::base::SparseCounter;
use crate::ranking::slate::Slate;

pub(crate) fn apply_topic_cap(
    slate: &Slate,
    max_per_topic: u32,
    layout: &mut Layout,
    topic_counts: &mut SparseCounter,
) {
    let Layout { order, open_ranks, rules, .. } = layout;
    let get_topics = |index: u32| slate.features.get_topics(&slate.candidates[index as usize].item);
    topic_counts.clear();
    let (mut filled_count, mut counted_end, mut overflow) = (0, 0, Vec::new());
    for &source_rank in open_ranks.iter() {
        // Every candidate above the rank being filled counts, including the immovable ones.
        let target_rank = open_ranks[filled_count] as usize;
        for &index in &order[counted_end..target_rank] {
            get_topics(index).iter().for_each(|&topic| _ = topic_counts.add(topic, 1));
        }
        counted_end = target_rank;
        let index = order[source_rank as usize];
        if get_topics(index).iter().any(|&topic| topic_counts.get(topic) >= max_per_topic) {
            overflow.push(index);
            rules[index as usize] = Some(PlacementRule::MaxPerTopic);
        } else {
            order[target_rank] = index;
            filled_count += 1;
        }
    }
    for (&rank, index) in open_ranks[filled_count..].iter().zip(overflow) {
        order[rank as usize] = index;
    }
}
