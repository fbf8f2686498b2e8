//! Shaped reward multipliers: Wang et al., eq. 10 and 11.

use alloc::vec::Vec;

use serde::Serialize;

use super::by_page::HOME_PAGE;
use super::entropy::RunningEntropy;
use super::sessions::iter_session_events;
use crate::base::time::HOUR_MS;
use crate::base::{Label, Timestamp, math};
use crate::config::MetricOptions;
use crate::history::{Catalogue, Event};

/// What to multiply a consumption's reward by, when training a recommender.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Reward<'a> {
    #[serde(rename = "id")]
    pub id: &'a str,
    /// Epoch milliseconds.
    #[serde(rename = "time")]
    pub time: f64,
    /// Above 1 when the consumption raised the topic entropy of its window, and below when it
    /// lowered it.
    #[serde(rename = "entropy")]
    pub entropy: f64,
    /// 11 when a later session within 24 hours had a satisfying consumption from the home page,
    /// 1 when none did, and null until that is decided.
    #[serde(rename = "revisit")]
    pub revisit: Option<f64>,
}

/// One reward for each consumption, in time order.
pub(crate) fn compute_rewards<'a>(
    events: &[Event],
    now: Timestamp,
    catalogue: &'a Catalogue,
    options: &MetricOptions,
) -> Vec<Reward<'a>> {
    let home_page = catalogue.pages.find_index(Label::Text(HOME_PAGE).to_hash());
    let deadline_ms = options.revisit_reward_hours * HOUR_MS;
    let get_topics = |event: &Event| event.item.map_or(&[][..], |item| catalogue.get_topics(item));

    let mut window = RunningEntropy::default();
    let mut window_start = 0;
    let mut rewards: Vec<Reward> = Vec::new();
    // The rewards of earlier sessions that no revisit has followed yet.
    let (mut awaiting_revisit, mut session_number) = (0..0, 0);
    for entry in iter_session_events(events, options) {
        let Event { item: Some(item), time, .. } = *entry.event else { continue };
        while time.millis_since(events[window_start].time) >= options.get_window_ms() {
            window.add_topics(get_topics(&events[window_start]), -1);
            window_start += 1;
        }
        let topics = catalogue.get_topics(item);
        let entropy_gain = window.compute_gain(topics);
        window.add_topics(topics, 1);

        if entry.session_number != session_number {
            (awaiting_revisit.end, session_number) = (rewards.len(), entry.session_number);
        }
        let millis = time.as_millis() as f64;
        if home_page.is_some() && entry.satisfying_source == home_page {
            for index in &mut awaiting_revisit {
                if millis - rewards[index].time < deadline_ms {
                    rewards[index].revisit = Some(1.0 + options.revisit_reward_boost);
                }
            }
        }
        rewards.push(Reward {
            id: catalogue.get_id(item),
            time: millis,
            entropy: math::exp(options.entropy_reward_scale * entropy_gain),
            revisit: (now.millis_since(time) >= deadline_ms).then_some(1.0),
        });
    }
    rewards
}
