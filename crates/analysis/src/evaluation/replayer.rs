//! Replays the timelines of many users in parallel, under several policies at once.

use foldhash::HashSet;
use rayon::prelude::*;
use sidetrail::history::FeatureSpace;
use sidetrail::{Settings, UserState};

use super::policy::{Policy, SERVER_ORDER_INDEX};
use super::slate_generator::SlateGenerator;
use super::summary::{ReplaySummary, UserOutcome};
use super::timeline::{ReplayTimeline, ReplayedSlate, TimelineStep, TimelineVisitor};
use super::user_replay::{RankedList, UserReplay};
use crate::engine_adapter::{EngineAdapter, to_timestamp};
use crate::input::{Log, LogEvent};
use crate::progress;
use crate::sampling::{UserSubset, sample_users};

/// Timelines vary widely in length, so small tasks keep the threads evenly loaded.
const MAX_USERS_PER_TASK: usize = 16;
/// The number of test steps above which [`Replayer::limit_replay_length`] samples users.
const MAX_TEST_STEP_COUNT: usize = 150_000;
/// The fewest users that it keeps, however long their timelines are.
const MIN_SAMPLED_USER_COUNT: usize = 300;

pub struct Replayer<'a> {
    pub log: &'a Log,
    pub engine: EngineAdapter<'a>,
    /// Indexed by user.
    pub timelines: &'a [ReplayTimeline],
    /// `None` if the timelines hold logged slates.
    pub slate_generator: Option<&'a SlateGenerator>,
    /// A simulated device receives only this many of its user's most recent steps.
    pub max_device_steps: usize,
    /// The most users that one selection returns.
    pub max_user_count: Option<usize>,
    pub seed: u64,
}

#[derive(Default)]
pub struct ReplayerOutput {
    /// One per user who had a scored slate.
    pub outcomes: Vec<UserOutcome>,
    /// The slates of the test period, including those that hold no chosen item.
    pub test_slate_count: usize,
    /// The distinct items of the scored slates.
    pub candidates: HashSet<u32>,
    pub recorded_lists: Vec<RankedList>,
}

/// The sizes of a replay that its summary lacks.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplayCounts {
    /// The slates of the test period, including those that hold no chosen item.
    pub test_slate_count: usize,
    /// The number of distinct items in the scored slates.
    pub candidate_count: usize,
}

impl ReplayerOutput {
    pub fn get_counts(&self) -> ReplayCounts {
        ReplayCounts {
            test_slate_count: self.test_slate_count,
            candidate_count: self.candidates.len(),
        }
    }

    /// `policies` are those that were replayed.
    pub fn summarise(&self, policies: &[Policy], seed: u64) -> ReplaySummary {
        let policy_names: Vec<String> = policies.iter().map(|policy| policy.name.clone()).collect();
        ReplaySummary::new(&self.outcomes, &policy_names, self.candidates.len(), seed)
    }

    fn merge(mut self, other: Self) -> Self {
        self.outcomes.extend(other.outcomes);
        self.test_slate_count += other.test_slate_count;
        self.candidates.extend(other.candidates);
        self.recorded_lists.extend(other.recorded_lists);
        self
    }
}

/// The cross-validation fold of `user`.
pub fn get_fold(user: usize, fold_count: usize) -> usize {
    user % fold_count
}

impl Replayer<'_> {
    /// At most `max_user_count` of the users in `subset` who satisfy `is_eligible`.
    pub fn select_users(
        &self,
        subset: UserSubset,
        is_eligible: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let users = (0..self.log.user_count())
            .filter(|&user| is_eligible(user) && subset.contains(self.log.users.get_id(user)))
            .collect();
        match self.max_user_count {
            Some(max_count) => sample_users(self.log, users, max_count),
            None => users,
        }
    }

    /// Selects among the users who have steps in the test period.
    pub fn select_test_users(&self, subset: UserSubset) -> Vec<usize> {
        self.select_users(subset, |user| self.count_test_steps(user) > 0)
    }

    pub fn count_test_steps(&self, user: usize) -> usize {
        self.timelines[user].count_test_steps().min(self.max_device_steps)
    }

    /// All of `users`, or a sample of them with about [`MAX_TEST_STEP_COUNT`] test steps.
    pub fn limit_replay_length(&self, users: &[usize]) -> Vec<usize> {
        let step_count: usize = users.iter().map(|&user| self.count_test_steps(user)).sum();
        let max_count = users.len() as f64 * MAX_TEST_STEP_COUNT as f64 / step_count.max(1) as f64;
        sample_users(self.log, users.to_vec(), (max_count as usize).max(MIN_SAMPLED_USER_COUNT))
    }

    /// `policies` must have server order at [`SERVER_ORDER_INDEX`]. The output keeps the scored
    /// lists of the policy at `recorded_policy_index`, and follows the order of `users`.
    pub fn replay_users(
        &self,
        users: &[usize],
        policies: &[Policy],
        recorded_policy_index: Option<usize>,
    ) -> ReplayerOutput {
        self.replay_folds(users, &[policies.to_vec()], recorded_policy_index)
    }

    /// As [`Self::replay_users`], but each user gets the policies of their [fold](get_fold). Those
    /// of different folds may differ only in their models.
    pub fn replay_folds(
        &self,
        users: &[usize],
        policies_by_fold: &[Vec<Policy>],
        recorded_policy_index: Option<usize>,
    ) -> ReplayerOutput {
        let policies = &policies_by_fold[0];
        let variety_seeking =
            self.compute_variety_seeking(users, &policies[SERVER_ORDER_INDEX].settings);
        let compute_population_weights = |policy: &Policy| {
            let method = policy.population_weight?;
            Some(method.compute_weights(&self.compute_variety_seeking(users, &policy.settings)))
        };
        let population_weights: Vec<Option<Vec<f64>>> =
            policies.iter().map(compute_population_weights).collect();

        let progress_bar = progress::create_bar("Replaying", users.len());
        let add_user = |mut output: ReplayerOutput, (index, &user): (usize, &usize)| {
            let policies = &policies_by_fold[get_fold(user, policies_by_fold.len())];
            let policy_settings =
                policies.iter().zip(&population_weights).map(|(policy, weights)| {
                    let mut settings = policy.settings.clone();
                    if let Some(weights) = weights {
                        settings.ranking.weight = Some(weights[index]);
                    }
                    settings
                });
            let mut replay = UserReplay::new(
                &self.engine,
                user,
                policy_settings,
                recorded_policy_index,
                &mut output.candidates,
            );
            output.test_slate_count += self.visit_timeline(user, &mut replay);
            let (accumulators, recorded_lists) = replay.into_results();
            output.recorded_lists.extend(recorded_lists);
            if accumulators[SERVER_ORDER_INDEX].slate_count() > 0 {
                let variety_seeking = variety_seeking[index];
                output.outcomes.push(UserOutcome { variety_seeking, accumulators });
            }
            progress_bar.inc(1);
            output
        };
        (users.par_iter().enumerate().with_max_len(MAX_USERS_PER_TASK))
            .fold(ReplayerOutput::default, add_user)
            .reduce(ReplayerOutput::default, ReplayerOutput::merge)
    }

    /// Each user's variety-seeking at their last training event.
    ///
    /// Values from topics and from embeddings have different scales, so only those from the
    /// feature space of the majority are returned.
    fn compute_variety_seeking(&self, users: &[usize], settings: &Settings) -> Vec<Option<f64>> {
        let compute_for_user = |state: &mut UserState, &user: &usize| {
            let newest_first: Vec<LogEvent> = self.timelines[user]
                .iter_training_events()
                .rev()
                .take(self.max_device_steps)
                .collect();
            let now_ms = newest_first.first()?.get_time_ms();
            self.engine.load_history(state, newest_first.into_iter().rev(), settings);
            let context = self.engine.create_context(settings, now_ms);
            let (value, space) = state.compute_variety_seeking(context, to_timestamp(now_ms));
            Some((value?, space == FeatureSpace::Topics))
        };
        let values: Vec<Option<(f64, bool)>> =
            users.par_iter().map_init(UserState::default, compute_for_user).collect();
        let topic_user_count =
            values.iter().flatten().filter(|(_, uses_topics)| *uses_topics).count();
        let majority_uses_topics = 2 * topic_user_count > values.iter().flatten().count();
        let keep_if_in_majority = |entry: Option<(f64, bool)>| {
            let (value, uses_topics) = entry?;
            (uses_topics == majority_uses_topics).then_some(value)
        };
        values.into_iter().map(keep_if_in_majority).collect()
    }

    /// Feeds the timeline of `user` to `visitor`, and returns the number of accepted slates in the
    /// test period. A generated slate that lacks its chosen item is counted, but not visited.
    pub fn visit_timeline(&self, user: usize, visitor: &mut impl TimelineVisitor) -> usize {
        let ReplayTimeline { steps, first_test_index } = &self.timelines[user];
        let mut generator_state = self
            .slate_generator
            .map(|generator| (generator, generator.recommender.create_scorer()));
        let mut test_slate_count = 0;
        for (index, step) in steps.iter().enumerate() {
            let is_on_device = steps.len() - index <= self.max_device_steps;
            let is_test = is_on_device && index >= *first_test_index;
            match *step {
                TimelineStep::Slate(slate_index) if is_on_device && visitor.accept_next_slate() => {
                    let slate = &self.log.get_slates(user)[slate_index];
                    test_slate_count += usize::from(is_test);
                    visitor.visit_slate(ReplayedSlate {
                        time_ms: slate.time_ms,
                        items: &slate.shown,
                        scores: &slate.scores,
                        chosen_items: &slate.clicked,
                        is_test,
                    });
                }
                TimelineStep::Slate(_) => {}
                TimelineStep::Event(event) => {
                    if let Some((generator, scorer)) = &mut generator_state
                        && let Some(item) = event.get_item()
                    {
                        if is_test && visitor.accept_next_slate() {
                            let (items, scores) = scorer
                                .recommend_slate(generator.slate_size, generator.include_consumed);
                            test_slate_count += 1;
                            // No reordering can find an item that the slate lacks.
                            if items.contains(&item) {
                                visitor.visit_slate(ReplayedSlate {
                                    time_ms: event.get_time_ms(),
                                    items: &items,
                                    scores: &scores,
                                    chosen_items: &[item],
                                    is_test,
                                });
                            }
                        }
                        scorer.record_consumption(item);
                    }
                    if is_on_device {
                        visitor.visit_event(event);
                    }
                }
            }
        }
        test_slate_count
    }
}
