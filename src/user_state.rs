//! One user's history, and everything that is computed from it.

use alloc::vec::Vec;
use core::ops::Range;

use crate::base::Timestamp;
use crate::base::time::DAY_MS;
use crate::config::{RankingOptions, Settings};
use crate::history::{Catalogue, Event, EventLog, FeatureSpace};
use crate::metrics::{
    self, Frequency, Metric, MetricQuery, MetricSample, Metrics, Reward, WindowMetrics,
    WindowScratch,
};
use crate::ranking::{Explanation, Features, Ranker, Ranking, RankingRequest, Slate};
use crate::variety::SpaceCaches;

/// What a [`UserState`] needs besides its own events. Between calls the catalogue may gain items,
/// but its existing indices must not change.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub catalogue: &'a Catalogue,
    pub settings: &'a Settings,
    pub now: Timestamp,
}

/// Methods take `&mut self` because results are computed on demand and cached.
#[derive(Default)]
pub struct UserState {
    pub(crate) history: EventLog,
    pub(crate) spaces: SpaceCaches,
    pub(crate) ranker: Ranker,
    window_scratch: WindowScratch,
}

impl UserState {
    /// Keeps the allocations, so that the state can be reused for another user.
    pub fn clear(&mut self) {
        self.history.clear();
        self.spaces.clear();
        self.ranker.impressions.0.clear();
        self.ranker.stable_orders.0.clear();
    }

    /// Adds an event, in any time order. Returns it with its click feedback, if it is a
    /// consumption from a recently ranked slate.
    pub fn record_event(&mut self, mut event: Event, catalogue: &Catalogue) -> Event {
        let impressions = &self.ranker.impressions;
        if !impressions.0.is_empty() {
            event.click_feedback = impressions.attribute_click(&event, &self.history, catalogue);
        }
        self.history.push(event);
        event
    }

    /// Sorts in new events, applies retention, and invalidates what was cached from changed events.
    pub(crate) fn sync_history(&mut self, Context { catalogue, settings, now }: Context) {
        let unchanged_count =
            self.history.sort_and_apply_retention(catalogue, &settings.retention, now);
        self.spaces.invalidate(&settings.variety, unchanged_count);
    }

    /// The retained events, in time order.
    pub fn get_events(&mut self, context: Context) -> &[Event] {
        self.sync_history(context);
        self.history.get_retained_events()
    }

    /// All metrics but variety-seeking, for the window that ends at `end`.
    pub fn compute_window_metrics(&mut self, context: Context, end: Timestamp) -> WindowMetrics {
        self.sync_history(context);
        let (events, options) = (self.history.get_events_until(end), &context.settings.metrics);
        metrics::compute_window_metrics(
            events,
            end,
            context.catalogue,
            options,
            &mut self.window_scratch,
        )
    }

    /// Variety-seeking up to `end`, and the space that it was computed in. Values from two spaces
    /// cannot be compared.
    pub fn compute_variety_seeking(
        &mut self,
        context: Context,
        end: Timestamp,
    ) -> (Option<f64>, FeatureSpace) {
        self.sync_history(context);
        let consumption_end = self.history.find_consumption_end(end);
        let (cache, mut distance_context) =
            self.spaces.select_primary_space(consumption_end, &self.history, context.catalogue);
        let aggregator = &mut cache.aggregator;
        (aggregator.compute_before(consumption_end, &mut distance_context), aggregator.cache.space)
    }

    /// The series that variety-seeking summarises, in time order.
    pub fn compute_product_varieties(&mut self, context: Context) -> Vec<(Timestamp, f64)> {
        self.sync_history(context);
        let (cache, mut distance_context) =
            self.spaces.select_primary_space(usize::MAX, &self.history, context.catalogue);
        cache.aggregator.collect_varieties_before(usize::MAX, &mut distance_context)
    }

    /// The window that ends at `end`, the one before it, and the change.
    pub fn compute_metrics(&mut self, context: Context, end: Timestamp) -> Metrics {
        let options = &context.settings.metrics;
        let previous_end = end.add_millis(-options.get_window_ms());
        let mut result = Metrics::default();
        let (current, previous) = (&mut result.current.metrics, &mut result.previous.metrics);
        let space = self.fill_window_metrics(current, context, end);
        let previous_space = self.fill_window_metrics(previous, context, previous_end);
        result.change = metrics::compute_change(current, previous);
        if space != previous_space {
            result.change.variety_seeking = None;
        }

        // The previous window's frequency needs the active days of a third window.
        let third_end = previous_end.add_millis(-options.get_window_ms());
        let events = self.history.get_events_until(third_end);
        let active_days = [
            current.active_days.unwrap_or(0.0),
            previous.active_days.unwrap_or(0.0),
            metrics::count_active_days(events, third_end, options, &mut self.window_scratch),
        ];
        let get_frequency = |window: usize| {
            Some(Frequency::from_active_days(
                [active_days[window], active_days[window + 1]],
                options,
            ))
        };
        let first_event = self.history.get_events_until(end).first();
        result.current.frequency = get_frequency(0);
        result.previous.frequency = get_frequency(1);
        result.history_days = first_event.map(|event| end.millis_since(event.time) / DAY_MS);
        result
    }

    /// Includes variety-seeking, and returns its space. In place, because each move of so large a
    /// struct adds to the download.
    #[inline(never)]
    fn fill_window_metrics(
        &mut self,
        window: &mut WindowMetrics,
        context: Context,
        end: Timestamp,
    ) -> FeatureSpace {
        let (variety_seeking, space) = self.compute_variety_seeking(context, end);
        *window = self.compute_window_metrics(context, end);
        window.variety_seeking = variety_seeking;
        space
    }

    /// One metric over whole UTC days. `count_slates` gives the slates ranked in a range of days.
    pub fn sample_metric(
        &mut self,
        context: Context,
        query: &MetricQuery,
        count_slates: &dyn Fn(Range<u32>) -> u32,
    ) -> Option<MetricSample> {
        let end = query.get_end_time();
        if query.metric == Metric::VarietySeeking {
            let (value, space) = self.compute_variety_seeking(context, end);
            return Some(MetricSample::new(value?, space));
        }
        let mut settings = context.settings.clone();
        settings.metrics.window_days = query.day_count.into();
        let context = Context { settings: &settings, ..context };
        let value = if query.metric.is_window_metric() {
            self.compute_window_metrics(context, end).get(query.metric, &query.page)
        } else {
            self.sync_history(context);
            let events = self.history.get_events_until(end);
            let window = &events[metrics::find_window_start(events, end, &settings.metrics)..];
            metrics::compute_event_metric(query.metric, window, count_slates(query.get_days()))
        };
        Some(MetricSample::new(value?, FeatureSpace::Identity))
    }

    /// The shaped rewards of each retained consumption, in time order.
    pub fn compute_rewards<'a>(&mut self, context: Context<'a>) -> Vec<Reward<'a>> {
        let Context { catalogue, settings, now } = context;
        metrics::compute_rewards(self.get_events(context), now, catalogue, &settings.metrics)
    }

    /// Ranks a slate, and records that it is being displayed.
    pub fn rank_slate(
        &mut self,
        context: Context,
        slate: &Slate,
        options: &RankingOptions,
    ) -> Ranking<'_> {
        self.sync_history(context);
        let request = create_request(&self.history, context, slate, options);
        self.ranker.rank_slate(&request, &mut self.spaces);
        self.ranker.record_impression(&request);
        self.ranker.get_ranking()
    }

    /// The features that a ranking of `slate` would use, by index. They depend on no model.
    pub fn compute_features(
        &mut self,
        context: Context,
        slate: &Slate,
        options: &RankingOptions,
    ) -> &[Features] {
        self.sync_history(context);
        let request = create_request(&self.history, context, slate, options);
        self.ranker.compute_features(&request, &mut self.spaces);
        &self.ranker.features
    }

    /// The order of [`Self::rank_slate`] with the terms behind it. It has no effect on later calls.
    pub fn explain_slate<'a>(
        &mut self,
        context: Context<'a>,
        slate: &Slate,
        options: &RankingOptions,
    ) -> Explanation<'a> {
        self.sync_history(context);
        let request = create_request(&self.history, context, slate, options);
        self.ranker.rank_slate(&request, &mut self.spaces);
        self.ranker.explain_ranking(&request, context.catalogue, &mut self.spaces)
    }
}

fn create_request<'a>(
    history: &'a EventLog,
    Context { catalogue, settings, now }: Context<'a>,
    slate: &'a Slate,
    options: &'a RankingOptions,
) -> RankingRequest<'a> {
    let (metric_options, model_file) =
        (&settings.metrics, options.model.as_ref().or(settings.model.as_ref()));
    RankingRequest { slate, options, history, catalogue, metric_options, model_file, now }
}
