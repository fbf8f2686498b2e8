//! Events, in about ten bytes each.

use alloc::vec::Vec;

use super::bytes::{ByteReader, ByteWriter};
use super::items::{read_items, read_labels, write_items, write_labels};
use crate::base::{KeyInterner, Timestamp};
use crate::history::{Catalogue, ClickFeedback, Event, MAX_UTC_OFFSET_MINUTES, Quality};

// The flags in an event's first byte, which say which fields follow its time.
const HAS_UTC_OFFSET: usize = 1;
const HAS_ITEM: usize = 2;
const HAS_PAGE: usize = 4;
const HAS_DWELL: usize = 8;
const HAS_COMPLETION: usize = 16;
const HAS_CLICK_FEEDBACK: usize = 32;
const IS_AMENDMENT: usize = 64;
const HAS_TIE_RANK: usize = 128;
/// Without it, click feedback has [`ClickFeedback::OPAQUE_LENGTH`] values.
const HAS_CLICK_LENGTH: usize = 256;
const ALL_FLAGS: usize = 2 * HAS_CLICK_LENGTH - 1;

/// Writes the items and pages that the events use, then the events, then the amendments.
pub(super) fn write_events(
    output: &mut ByteWriter,
    events: &[Event],
    amendments: &[Event],
    catalogue: &Catalogue,
) {
    let (mut used_items, mut used_pages) = (KeyInterner::default(), KeyInterner::default());
    let mut body = ByteWriter::default();
    let mut previous = &Event::default();
    body.write_usize(events.len() + amendments.len());
    for (list, kind_flag) in [(events, 0), (amendments, IS_AMENDMENT)] {
        for event in list {
            let Event { time, utc_offset_minutes, item, page, quality, click_feedback, tie_rank } =
                event;
            let flag_if = |flag, is_set: bool| if is_set { flag } else { 0 };
            let click_values = click_feedback.as_ref().map_or(&[][..], ClickFeedback::get_values);
            let flags = kind_flag
                | flag_if(HAS_UTC_OFFSET, *utc_offset_minutes != previous.utc_offset_minutes)
                | flag_if(HAS_ITEM, item.is_some())
                | flag_if(HAS_PAGE, page.is_some())
                | flag_if(HAS_DWELL, quality.dwell_steps.is_some())
                | flag_if(HAS_COMPLETION, quality.completion_steps.is_some())
                | flag_if(HAS_CLICK_FEEDBACK, click_feedback.is_some())
                | flag_if(HAS_TIE_RANK, *tie_rank > 0)
                | flag_if(HAS_CLICK_LENGTH, click_values.len() > ClickFeedback::OPAQUE_LENGTH);
            body.write_usize(flags);
            body.write_zigzag(time.as_millis() - previous.time.as_millis());
            if flags & HAS_UTC_OFFSET != 0 {
                body.write_zigzag((*utc_offset_minutes).into());
            }
            item.inspect(|&item| body.write_usize(used_items.intern_index(item)));
            page.inspect(|&page| body.write_usize(used_pages.intern_index(page)));
            quality.dwell_steps.inspect(|&steps| body.write_varint(steps.into()));
            quality.completion_steps.inspect(|&steps| body.write_bytes(&[steps]));
            if flags & HAS_CLICK_LENGTH != 0 {
                body.write_usize(click_values.len());
            }
            click_values.iter().for_each(|&value| body.write_zigzag(value.into()));
            if flags & HAS_TIE_RANK != 0 {
                body.write_varint((*tie_rank).into());
            }
            previous = event;
        }
    }
    write_items(output, &used_items, catalogue);
    write_labels(output, &used_pages, &catalogue.pages);
    output.write_bytes(&body.0);
}

/// Returns the events and the amendments.
pub(super) fn read_events(
    input: &mut ByteReader,
    catalogue: &mut Catalogue,
) -> Option<[Vec<Event>; 2]> {
    let items = read_items(input, catalogue)?;
    let pages = read_labels(input, &mut catalogue.pages)?;
    let event_count = input.read_length()?;
    let mut lists = [Vec::with_capacity(event_count), Vec::new()];
    let (mut millis, mut utc_offset_minutes) = (0_i64, 0);
    for _ in 0..event_count {
        let flags =
            input.read_at_most(ALL_FLAGS).filter(|flags| flags & (HAS_ITEM | HAS_PAGE) != 0)?;
        millis = millis.saturating_add(input.read_zigzag()?);
        let time = Timestamp::from_millis_checked(millis as f64)?;
        if flags & HAS_UTC_OFFSET != 0 {
            let offset = input
                .read_zigzag()
                .filter(|offset| offset.unsigned_abs() <= MAX_UTC_OFFSET_MINUTES);
            utc_offset_minutes = offset? as i16;
        }
        let mut event = Event { time, utc_offset_minutes, ..Event::default() };
        if flags & HAS_ITEM != 0 {
            event.item = Some(input.read_table_entry(&items)?);
        }
        if flags & HAS_PAGE != 0 {
            event.page = Some(input.read_table_entry(&pages)?);
        }
        if flags & HAS_DWELL != 0 {
            event.quality.dwell_steps = Some(input.read_u32()?);
        }
        if flags & HAS_COMPLETION != 0 {
            let [steps] = input.read_array()?;
            event.quality.completion_steps = Some(steps.min(Quality::MAX_COMPLETION_STEPS));
        }
        if flags & HAS_CLICK_FEEDBACK != 0 {
            let mut feedback = ClickFeedback::default();
            let length = match flags & HAS_CLICK_LENGTH {
                0 => ClickFeedback::OPAQUE_LENGTH,
                _ => input.read_at_most(ClickFeedback::MAX_LENGTH)?,
            };
            for index in 0..length {
                feedback.set_value(index, input.read_zigzag()? as f64);
            }
            event.click_feedback = Some(feedback);
        }
        if flags & HAS_TIE_RANK != 0 {
            event.tie_rank = input.read_u32()?;
        }
        lists[usize::from(flags & IS_AMENDMENT != 0)].push(event);
    }
    Some(lists)
}
