//! The sequence of events and logged slates that is replayed for each user.

use rayon::prelude::*;

use super::split::{SplitOptions, find_split_time};
use crate::input::{Log, LogEvent};

/// A consumption of a clicked item at most this long after the slate is the same as the click.
const CLICK_MATCH_WINDOW_MS: i64 = 30 * 60_000;

#[derive(Clone, Copy, Debug)]
pub enum TimelineStep {
    Event(LogEvent),
    /// An index into the user's logged slates.
    Slate(usize),
}

/// One user's steps, in time order.
#[derive(Clone, Debug, Default)]
pub struct ReplayTimeline {
    pub steps: Vec<TimelineStep>,
    /// The steps before this index are for training, and the others are scored.
    pub first_test_index: usize,
}

impl ReplayTimeline {
    pub fn iter_training_events(&self) -> impl DoubleEndedIterator<Item = LogEvent> {
        self.steps[..self.first_test_index].iter().filter_map(|step| match step {
            TimelineStep::Event(event) => Some(*event),
            TimelineStep::Slate(_) => None,
        })
    }

    pub fn collect_training_items(&self) -> Vec<u32> {
        self.iter_training_events().filter_map(LogEvent::get_item).collect()
    }

    pub fn count_test_steps(&self) -> usize {
        self.steps.len() - self.first_test_index
    }
}

/// A logged or generated slate, at its step of a timeline.
#[derive(Clone, Copy)]
pub struct ReplayedSlate<'a> {
    pub time_ms: i64,
    pub items: &'a [u32],
    /// Empty, or one per item.
    pub scores: &'a [f64],
    pub chosen_items: &'a [u32],
    pub is_test: bool,
}

/// Receives one user's steps in time order. A slate precedes the consumptions chosen from it.
pub trait TimelineVisitor {
    fn visit_event(&mut self, event: LogEvent);

    /// Returning false skips the next slate, and the cost of generating it.
    fn accept_next_slate(&mut self) -> bool {
        true
    }

    fn visit_slate(&mut self, slate: ReplayedSlate);
}

/// A log after the train/test split.
pub struct SplitLog {
    /// Indexed by user.
    pub timelines: Vec<ReplayTimeline>,
    /// Where the test period starts if the log is split by time.
    pub split_time_ms: i64,
}

/// Builds timelines of consumptions, for a log without slates. A user who has too few
/// consumptions gets an empty timeline.
pub(super) fn build_event_timelines(log: &Log, options: &SplitOptions) -> SplitLog {
    let mut item_counts = vec![0; log.items.item_count()];
    for (_, item) in (0..log.user_count()).flat_map(|user| log.iter_consumptions(user)) {
        item_counts[item as usize] += 1;
    }
    let has_frequent_item = |event: &LogEvent| {
        event.get_item().is_some_and(|item| item_counts[item as usize] >= options.min_item_events)
    };
    let filter_history = |user| {
        let events: Vec<_> =
            log.get_events(user).iter().copied().filter(has_frequent_item).collect();
        if events.len() >= options.min_user_events { events } else { Vec::new() }
    };
    let histories: Vec<Vec<LogEvent>> =
        (0..log.user_count()).into_par_iter().map(filter_history).collect();

    let times_ms = histories.iter().flatten().map(|event| event.get_time_ms()).collect();
    let split_time_ms = find_split_time(times_ms, options.train_fraction);
    let build_timeline = |events: Vec<LogEvent>| {
        let times_ms = events.iter().map(|event| event.get_time_ms());
        ReplayTimeline {
            first_test_index: options.count_training_entries(times_ms, split_time_ms),
            steps: events.into_iter().map(TimelineStep::Event).collect(),
        }
    };
    SplitLog { timelines: histories.into_iter().map(build_timeline).collect(), split_time_ms }
}

/// Builds timelines that interleave logged slates and events. The split counts slates only.
pub(super) fn build_slate_timelines(log: &Log, options: &SplitOptions) -> SplitLog {
    let iter_slate_times = |user| log.get_slates(user).iter().map(|slate| slate.time_ms);
    let times_ms = (0..log.user_count()).flat_map(iter_slate_times).collect();
    let split_time_ms = find_split_time(times_ms, options.train_fraction);
    let build_timeline = |user| {
        let training_count = options.count_training_entries(iter_slate_times(user), split_time_ms);
        interleave_slates_and_events(log, user, training_count)
    };
    let timelines = (0..log.user_count()).into_par_iter().map(build_timeline).collect();
    SplitLog { timelines, split_time_ms }
}

/// A click without a matching consumption event is added as one. Events after the last slate are
/// dropped, because they cannot affect a ranking.
fn interleave_slates_and_events(
    log: &Log,
    user: usize,
    training_slate_count: usize,
) -> ReplayTimeline {
    let mut remaining_events = log.get_events(user);
    let mut steps = Vec::new();
    let mut first_test_index = None;
    for (slate_index, slate) in log.get_slates(user).iter().enumerate() {
        let (earlier_events, later_events) = remaining_events.split_at(
            remaining_events.partition_point(|event| event.get_time_ms() < slate.time_ms),
        );
        remaining_events = later_events;
        steps.extend(earlier_events.iter().copied().map(TimelineStep::Event));
        if slate_index == training_slate_count {
            first_test_index = Some(steps.len());
        }
        steps.push(TimelineStep::Slate(slate_index));

        let window_end_ms = slate.time_ms + CLICK_MATCH_WINDOW_MS;
        let window_events = &later_events
            [..later_events.partition_point(|event| event.get_time_ms() <= window_end_ms)];
        for &item in &slate.clicked {
            if window_events.iter().all(|event| event.get_item() != Some(item)) {
                steps.push(TimelineStep::Event(LogEvent::new_consumption(slate.time_ms, item)));
            }
        }
    }
    ReplayTimeline { first_test_index: first_test_index.unwrap_or(steps.len()), steps }
}
