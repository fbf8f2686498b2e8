//! The metrics of one window: Wang et al., section 3.

use serde::Serialize;

use super::by_page::ByPage;
use super::entropy::compute_entropy;
use super::metric::Metric;
use super::revisit::{PageStatsTable, compute_page_stats};
use crate::base::{SparseCounter, Timestamp, math};
use crate::config::MetricOptions;
use crate::history::{Catalogue, Event, QualityThresholds};

/// A metric that is undefined for the window is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Measures"))]
pub struct WindowMetrics {
    /// How many items were consumed, repeats included.
    #[serde(rename = "consumptions")]
    pub consumptions: Option<f64>,
    /// Local calendar days with any event.
    #[serde(rename = "activeDays")]
    pub active_days: Option<f64>,
    /// Distinct topics per consumption.
    #[serde(rename = "diversityRatio")]
    pub diversity_ratio: Option<f64>,
    /// The entropy of the topics consumed, in nats.
    #[serde(rename = "entropy")]
    pub entropy: Option<f64>,
    /// Entropy minus the log of the number of topics: 0 when they are consumed evenly.
    #[serde(rename = "klDiversity")]
    pub kl_diversity: Option<f64>,
    /// The fraction of consumptions whose item was consumed earlier in the window.
    #[serde(rename = "repeatRatio")]
    pub repeat_ratio: Option<f64>,
    /// The fraction that is high quality, among consumptions with a dwell time or a completion.
    #[serde(rename = "highQualityRatio")]
    pub high_quality_ratio: Option<f64>,
    /// The fraction of topics consumed more than twice.
    #[serde(rename = "persistentTopicRatio")]
    pub persistent_topic_ratio: Option<f64>,
    /// The mean distance of each consumption from those before it, over the retained history.
    #[serde(rename = "varietySeeking")]
    pub variety_seeking: Option<f64>,
    /// Mean hours between sessions with a satisfying consumption from each source.
    #[serde(rename = "revisitHours")]
    pub revisit_hours: ByPage,
    /// Mean hours between sessions that include each page, whatever was consumed.
    #[serde(rename = "returnHours")]
    pub return_hours: ByPage,
}

impl WindowMetrics {
    /// The metrics that have one value, and not one for each page.
    #[inline(never)]
    pub(super) fn list_scalars_mut(&mut self) -> [&mut Option<f64>; 9] {
        [
            &mut self.consumptions,
            &mut self.active_days,
            &mut self.diversity_ratio,
            &mut self.entropy,
            &mut self.kl_diversity,
            &mut self.repeat_ratio,
            &mut self.high_quality_ratio,
            &mut self.persistent_topic_ratio,
            &mut self.variety_seeking,
        ]
    }

    /// `page` is used only by the metrics that have a value for each page.
    #[inline(never)]
    pub fn get(&self, metric: Metric, page: &str) -> Option<f64> {
        match metric {
            Metric::Consumptions => self.consumptions,
            Metric::ActiveDays => self.active_days,
            Metric::DiversityRatio => self.diversity_ratio,
            Metric::Entropy => self.entropy,
            Metric::KlDiversity => self.kl_diversity,
            Metric::RepeatRatio => self.repeat_ratio,
            Metric::HighQualityRatio => self.high_quality_ratio,
            Metric::PersistentTopicRatio => self.persistent_topic_ratio,
            Metric::VarietySeeking => self.variety_seeking,
            Metric::RevisitHours => self.revisit_hours.get(page),
            Metric::ReturnHours => self.return_hours.get(page),
            Metric::ChoiceRate | Metric::Completion | Metric::DwellSeconds => None,
        }
    }
}

/// Reusable buffers for [`compute_window_metrics`].
#[derive(Default)]
pub(crate) struct WindowScratch {
    id_counts: SparseCounter,
    topic_counts: SparseCounter,
    day_counts: SparseCounter,
    page_stats: PageStatsTable,
}

/// Computes all but variety-seeking for the window that ends at `end`. No event may be later.
pub(crate) fn compute_window_metrics(
    events: &[Event],
    end: Timestamp,
    catalogue: &Catalogue,
    options: &MetricOptions,
    scratch: &mut WindowScratch,
) -> WindowMetrics {
    let window_start = find_window_start(events, end, options);
    let active_days = Some(count_active_days(events, end, options, scratch));
    let WindowScratch { id_counts, topic_counts, page_stats, .. } = scratch;
    id_counts.clear();
    topic_counts.clear();

    let thresholds = QualityThresholds::from_options(options);
    let (mut known_quality_count, mut high_quality_count) = (0, 0);
    for event in &events[window_start..] {
        let Some(item) = event.item.map(|item| catalogue.get_item(item)) else { continue };
        id_counts.add(item.id_index, 1);
        for &topic in catalogue.features.get_topics(item) {
            topic_counts.add(topic, 1);
        }
        if let Some(is_high) = event.quality.is_high(thresholds) {
            known_quality_count += 1;
            high_quality_count += u32::from(is_high);
        }
    }

    let (consumption_count, topic_count) = (id_counts.total_count(), topic_counts.distinct_count());
    let entropy = compute_entropy(topic_counts);
    let persistent_count =
        topic_counts.iter_counts().filter(|&count| count > options.persistent_count).count();
    let mut metrics = WindowMetrics {
        consumptions: Some(consumption_count.into()),
        active_days,
        // Eq. 1. Without topics it is undefined, not zero.
        diversity_ratio: entropy.and(compute_ratio(topic_count, consumption_count)),
        entropy,
        // Eq. 3.
        kl_diversity: entropy.map(|nats| (nats - math::log(topic_count.into())).min(0.0)),
        // Eq. 4.
        repeat_ratio: compute_ratio(
            consumption_count - id_counts.distinct_count(),
            consumption_count,
        ),
        // Eq. 5.
        high_quality_ratio: compute_ratio(high_quality_count, known_quality_count),
        // Eq. 6.
        persistent_topic_ratio: compute_ratio(persistent_count as u32, topic_count),
        ..WindowMetrics::default()
    };
    if !catalogue.pages.is_empty() {
        for stats in compute_page_stats(events, window_start, options, page_stats) {
            if stats.is_in_window || stats.is_source() {
                let page = catalogue.pages.get_text(stats.page);
                metrics.revisit_hours.insert(page, stats.get_revisit_hours());
                if stats.is_in_window {
                    metrics.return_hours.insert(page, stats.get_return_hours());
                }
            }
        }
    }
    metrics
}

/// Local calendar days with an event in the window that ends at `end`.
pub(crate) fn count_active_days(
    events: &[Event],
    end: Timestamp,
    options: &MetricOptions,
    WindowScratch { day_counts, .. }: &mut WindowScratch,
) -> f64 {
    let window = &events[find_window_start(events, end, options)..];
    // A change of time zone can move the local day back by up to two.
    let base_day = window.first().map_or(0, |event| event.get_local_day() - 2);
    let mut previous_day = base_day;
    day_counts.clear();
    for event in window {
        if event.get_local_day() != previous_day {
            previous_day = event.get_local_day();
            day_counts.add((previous_day - base_day) as u32, 1);
        }
    }
    day_counts.distinct_count().into()
}

/// The index of the first event in the window that ends at `end`.
pub(crate) fn find_window_start(
    events: &[Event],
    end: Timestamp,
    options: &MetricOptions,
) -> usize {
    let start_time = end.add_millis(-options.get_window_ms());
    events.partition_point(|event| event.time <= start_time)
}

fn compute_ratio(numerator: u32, denominator: u32) -> Option<f64> {
    (denominator > 0).then(|| f64::from(numerator) / f64::from(denominator))
}
