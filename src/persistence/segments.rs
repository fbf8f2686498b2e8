//! Splitting a snapshot into independent records, so that one corrupt record costs little.

use alloc::vec::Vec;

use crate::base::create_filled;
use crate::history::Event;

/// Each then holds less than a tenth of the events.
const MAX_SEGMENT_COUNT: usize = 12;
/// With fewer, a segment's own tables and checksum would outweigh its events.
const MIN_EVENTS_PER_SEGMENT: usize = 45;

pub(super) fn count_segments(event_count: usize) -> usize {
    (event_count / MIN_EVENTS_PER_SEGMENT).clamp(1, MAX_SEGMENT_COUNT)
}

/// Whether a record holds over a tenth of a history that a snapshot would split more finely.
pub(super) fn is_record_oversized(record_event_count: usize, total_event_count: usize) -> bool {
    count_segments(total_event_count) == MAX_SEGMENT_COUNT
        && record_event_count > total_event_count / 10
}

/// The events of one segment, in time order. Consumptions are divided in order of their items, so
/// that an item's features are rarely stored twice. Page views are divided in order of time.
pub(super) fn select_segment(
    events: &[Event],
    item_count: usize,
    segment_index: usize,
    segment_count: usize,
) -> Vec<Event> {
    let page_view_group = item_count;
    let get_group = |event: &Event| event.item.map_or(page_view_group, |item| item as usize);
    // A counting sort: each entry becomes the position after its group's last event.
    let mut group_ends = create_filled(0_u32, item_count + 1);
    for event in events {
        group_ends[get_group(event)] += 1;
    }
    let mut consumption_count = 0;
    for end in &mut group_ends[..page_view_group] {
        consumption_count += *end;
        *end = consumption_count;
    }
    let page_view_count = group_ends[page_view_group];

    let (mut selected, mut later) = (Vec::new(), Event::default());
    for event in events.iter().rev() {
        let tie_rank = if event.time == later.time { later.tie_rank + 1 } else { 0 };
        later = Event { tie_rank, ..*event };
        let position = &mut group_ends[get_group(event)];
        *position -= 1;
        let total = if event.item.is_some() { consumption_count } else { page_view_count };
        if *position as usize * segment_count / total as usize == segment_index {
            selected.push(later);
        }
    }
    selected.reverse();
    selected
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::base::Timestamp;
    use crate::config::Retention;
    use crate::history::{Catalogue, EventLog, ItemInput};

    const ITEM_COUNT: u32 = 5;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Most steps are 0 ms, so most events tie.
        #[test]
        fn segments_are_small_and_merge_into_the_original_order(
            steps in prop::collection::vec((-3..2_i32, prop::option::of(0..ITEM_COUNT)), 540..900),
        ) {
            let mut catalogue = Catalogue::default();
            for id in 0..ITEM_COUNT {
                let id = crate::base::Label::Integer(id.into());
                let item = ItemInput { id, topics: &[], embedding: &[] };
                catalogue.add_item(item, None, &mut Vec::new());
            }
            let (mut events, mut time) = (Vec::new(), Timestamp::EARLIEST);
            for (step_ms, item) in steps {
                time = time.add_millis(step_ms.max(0).into());
                events.push(Event { item, ..Event::new_page_view(time, events.len() as u32) });
            }

            let (mut log, segment_count) = (EventLog::default(), count_segments(events.len()));
            for index in 0..segment_count {
                let segment = select_segment(&events, ITEM_COUNT as usize, index, segment_count);
                prop_assert!(segment.len() * 10 <= events.len());
                log.extend(segment);
            }
            log.sort_and_apply_retention(&catalogue, &Retention::EVERYTHING, time);
            let list_pages = |events: &[Event]| events.iter().map(|event| event.page).collect();
            let expected: Vec<_> = list_pages(&events);
            prop_assert_eq!(list_pages(log.get_all_events()), expected);
        }
    }
}
