//! Sessions, and the page that each consumption came from. Both are derived from timestamps alone,
//! so tabs share no state and the order of recording does not matter.

use crate::config::MetricOptions;
use crate::history::{Event, QualityThresholds};

pub(super) struct SessionEvent<'a> {
    pub event: &'a Event,
    /// Counts from 1.
    pub session_number: u32,
    /// For a consumption that is not known to be low quality: its source, or else the page last
    /// viewed in its session.
    pub satisfying_source: Option<u32>,
}

pub(super) fn iter_session_events<'a>(
    events: &'a [Event],
    options: &MetricOptions,
) -> impl Iterator<Item = SessionEvent<'a>> {
    let max_gap_ms = options.get_session_gap_ms();
    let thresholds = QualityThresholds::from_options(options);
    let (mut session_number, mut last_page) = (0, None);
    events.iter().enumerate().map(move |(index, event)| {
        if is_session_start(events, index, max_gap_ms) {
            (session_number, last_page) = (session_number + 1, None);
        }
        if event.item.is_none() {
            last_page = event.page;
        }
        let is_satisfying =
            event.item.is_some() && event.quality.is_high(thresholds) != Some(false);
        let satisfying_source = event.page.or(last_page).filter(|_| is_satisfying);
        SessionEvent { event, session_number, satisfying_source }
    })
}

pub(super) fn is_session_start(events: &[Event], index: usize, max_gap_ms: f64) -> bool {
    index == 0 || events[index].time.millis_since(events[index - 1].time) > max_gap_ms
}
