//! Collects the training data of a fit: the engine's features of each slate that holds a choice.

use rayon::prelude::*;
use sidetrail::config::FEATURE_COUNT;
use sidetrail::ranking::Slate;
use sidetrail::{Settings, UserState};

use crate::engine_adapter::EngineAdapter;
use crate::evaluation::replayer::Replayer;
use crate::evaluation::timeline::{ReplayedSlate, TimelineVisitor};
use crate::input::LogEvent;
use crate::progress;
use crate::sampling::{UserSubset, hash_user_id};
use crate::statistics::conditional_logit::{ChoiceSet, Cluster};

/// Bounds the memory of one [`ChoiceData`] to about this many rows of `FEATURE_COUNT` floats.
const MAX_CANDIDATE_COUNT: usize = 4_000_000;

pub struct UserChoices {
    pub user: usize,
    pub choice_sets: Vec<ChoiceSet<FEATURE_COUNT>>,
}

impl UserChoices {
    pub fn to_cluster(&self, weight: f64) -> Cluster<'_, FEATURE_COUNT> {
        Cluster { choice_sets: &self.choice_sets, weight }
    }
}

pub struct ChoiceData {
    /// The users who have at least one choice set, in ascending order.
    pub users: Vec<UserChoices>,
    /// The probability with which each slate was kept. It is 1 unless the log is large.
    pub sampling_rate: f64,
}

impl ChoiceData {
    /// Collects the choices of the users in `subset`, with the features that `settings` give.
    ///
    /// Generated slates come from the test period only, because the recommender was trained on the
    /// choices before it. Logged slates come from both periods.
    pub fn collect(replayer: &Replayer, subset: UserSubset, settings: &Settings) -> Self {
        Self::collect_with_limit(replayer, subset, settings, MAX_CANDIDATE_COUNT)
    }

    fn collect_with_limit(
        replayer: &Replayer,
        subset: UserSubset,
        settings: &Settings,
        max_candidate_count: usize,
    ) -> Self {
        let users = replayer.select_users(subset, |user| count_candidates(replayer, user) > 0);
        let candidate_count: usize =
            users.iter().map(|&user| count_candidates(replayer, user)).sum();
        let sampling_rate = (max_candidate_count as f64 / candidate_count as f64).min(1.0);

        let progress_bar = progress::create_bar("Computing features", users.len());
        let collect_user = |user: usize| {
            // Seeded by the id, so that the sample depends on neither threads nor row order.
            let user_hash = hash_user_id(replayer.log.users.get_id(user));
            let mut collector = ChoiceCollector {
                engine: &replayer.engine,
                settings,
                state: UserState::default(),
                slate: Slate::default(),
                rng: fastrand::Rng::with_seed(replayer.seed.rotate_left(32) ^ u64::from(user_hash)),
                sampling_rate,
                choice_sets: Vec::new(),
            };
            replayer.visit_timeline(user, &mut collector);
            progress_bar.inc(1);
            let choice_sets = collector.choice_sets;
            (!choice_sets.is_empty()).then_some(UserChoices { user, choice_sets })
        };
        let users = users.into_par_iter().with_max_len(1).filter_map(collect_user).collect();
        Self { users, sampling_rate }
    }

    pub fn count_slates(&self) -> usize {
        self.users.iter().map(|user| user.choice_sets.len()).sum()
    }

    pub fn count_choices(&self) -> usize {
        let choice_sets = self.users.iter().flat_map(|user| &user.choice_sets);
        choice_sets.map(|set| set.chosen_indices.len()).sum()
    }
}

/// An upper bound on the total length of the choice sets of `user`.
fn count_candidates(replayer: &Replayer, user: usize) -> usize {
    match replayer.slate_generator {
        Some(generator) => replayer.count_test_steps(user) * generator.get_max_slate_length(),
        None => (replayer.log.get_slates(user).iter())
            .filter(|slate| !slate.clicked.is_empty())
            .map(|slate| slate.shown.len())
            .sum(),
    }
}

struct ChoiceCollector<'a> {
    engine: &'a EngineAdapter<'a>,
    settings: &'a Settings,
    state: UserState,
    slate: Slate,
    rng: fastrand::Rng,
    sampling_rate: f64,
    choice_sets: Vec<ChoiceSet<FEATURE_COUNT>>,
}

impl TimelineVisitor for ChoiceCollector<'_> {
    fn visit_event(&mut self, event: LogEvent) {
        self.engine.record_event(&mut self.state, event, self.settings);
    }

    fn accept_next_slate(&mut self) -> bool {
        self.rng.f64() < self.sampling_rate
    }

    fn visit_slate(&mut self, slate: ReplayedSlate) {
        let ReplayedSlate { time_ms, items, scores, chosen_items, .. } = slate;
        let chosen_indices: Vec<u32> = ((0..).zip(items))
            .filter_map(|(index, item)| chosen_items.contains(item).then_some(index))
            .collect();
        // A slate shows a preference only if some candidates were chosen and some were not.
        if chosen_indices.is_empty() || chosen_indices.len() == items.len() {
            return;
        }
        self.engine.fill_slate(&mut self.slate, items, scores);
        let context = self.engine.create_context(self.settings, time_ms);
        let features = self.state.compute_features(context, &self.slate, &self.settings.ranking);
        self.choice_sets.push(ChoiceSet { features: features.to_vec(), chosen_indices });
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write as _;

    use super::*;
    use crate::evaluation::prepared_log::{PreparedLog, SetupOptions};
    use crate::input::{Log, LogPaths, ReadOptions};

    #[test]
    fn a_log_above_the_limit_is_sampled_reproducibly() {
        // 1,000 slates of 4 candidates.
        let mut slates = "user,time,shown,clicked\n".to_owned();
        for index in 0..1000 {
            writeln!(slates, "{},{},a|b|c|d,b", index % 20, 1_700_000_000 + index).unwrap();
        }
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("slates.csv");
        std::fs::write(&path, slates).unwrap();
        let paths = LogPaths { slates: Some(&path), ..LogPaths::default() };
        let log = Log::read(paths, &ReadOptions::default()).unwrap();
        let options = SetupOptions { embedding_dimensions: Some(2), ..SetupOptions::default() };
        let prepared = PreparedLog::new(&log, &options).unwrap();
        let replayer = prepared.create_replayer();
        let collect_choices = |limit| {
            ChoiceData::collect_with_limit(&replayer, UserSubset::All, &Settings::default(), limit)
        };

        let complete = collect_choices(4000);
        assert_eq!((complete.sampling_rate, complete.count_slates()), (1.0, 1000));
        let sample = collect_choices(1000);
        assert_eq!(sample.sampling_rate, 0.25);
        // The binomial standard deviation is 13.7.
        assert!(sample.count_slates().abs_diff(250) < 50, "{}", sample.count_slates());
        assert_eq!(sample.count_slates(), collect_choices(1000).count_slates());
    }
}
