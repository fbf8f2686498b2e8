//! A complete replay: prepares the log, optionally tunes the options, and evaluates every policy.

use anyhow::{Result, ensure};

use crate::evaluation::RankedList;
use crate::evaluation::conclusion::Conclusion;
use crate::evaluation::policy::{Policy, create_baselines};
use crate::evaluation::prepared_log::{PreparedLog, SetupOptions, SlateSource};
use crate::evaluation::replayer::ReplayCounts;
use crate::evaluation::summary::ReplaySummary;
use crate::fitting::tuning::{TUNED_POLICY_NAME, TuningResults, tune_options};
use crate::input::Log;
use crate::sampling::UserSubset;

pub struct ReplayOptions {
    pub setup: SetupOptions,
    /// The policy to evaluate instead of the default. With `tune`, the start of the search.
    pub custom_policy: Option<Policy>,
    /// Further policies to report.
    pub comparison_policies: Vec<Policy>,
    pub include_baselines: bool,
    /// Tunes options on the development half and evaluates them on the held-out half, whatever
    /// `setup.user_subset` is.
    pub tune: bool,
    /// Whether to fill [`ReplayResults::ranked_lists`].
    pub record_lists: bool,
}

pub struct ReplayResults {
    /// Server order, the default, and then the tuned, custom, comparison and baseline policies.
    pub policies: Vec<Policy>,
    /// The policy that `conclusion` is about: the tuned one, else the custom one, else the default.
    pub evaluated_policy_index: usize,
    pub summary: ReplaySummary,
    pub conclusion: Conclusion,
    /// The scored lists of the evaluated policy, by user and then by time.
    pub ranked_lists: Vec<RankedList>,
    /// `None` unless [`ReplayOptions::tune`] is set.
    pub tuning: Option<TuningResults>,
    pub slate_source: SlateSource,
    /// Whose lists were scored.
    pub user_subset: UserSubset,
    pub counts: ReplayCounts,
}

pub fn run_replay(log: &Log, options: &ReplayOptions) -> Result<ReplayResults> {
    let prepared = PreparedLog::new(log, &options.setup)?;
    let replayer = prepared.create_replayer();
    let starting_policy = options.custom_policy.clone().unwrap_or_else(Policy::new_default);
    let tuning = options.tune.then(|| tune_options(&replayer, &starting_policy)).transpose()?;
    let (policies, evaluated_policy_index) = assemble_policies(options, tuning.as_ref())?;

    let user_subset = if options.tune { UserSubset::HeldOut } else { options.setup.user_subset };
    let output = replayer.replay_users(
        &replayer.select_test_users(user_subset),
        &policies,
        options.record_lists.then_some(evaluated_policy_index),
    );
    ensure!(
        !output.outcomes.is_empty(),
        "no slate can be scored: none of the {} slates in the test period holds an item that its user chose",
        output.test_slate_count
    );

    let summary = output.summarise(&policies, options.setup.seed);
    Ok(ReplayResults {
        policies,
        evaluated_policy_index,
        conclusion: Conclusion::new(&summary, evaluated_policy_index),
        summary,
        counts: output.get_counts(),
        ranked_lists: output.recorded_lists,
        tuning,
        slate_source: prepared.describe_slate_source(),
        user_subset,
    })
}

/// The policies to compare, and the index of the evaluated one.
fn assemble_policies(
    options: &ReplayOptions,
    tuning: Option<&TuningResults>,
) -> Result<(Vec<Policy>, usize)> {
    let mut policies = vec![Policy::new_server_order(), Policy::new_default()];
    let is_default_evaluated = tuning.is_none() && options.custom_policy.is_none();
    let evaluated_index = if is_default_evaluated { policies.len() - 1 } else { policies.len() };
    if let Some(tuning) = tuning {
        policies.push(Policy::new_custom(TUNED_POLICY_NAME, tuning.options.clone())?);
    }
    policies.extend(options.custom_policy.iter().chain(&options.comparison_policies).cloned());
    if options.include_baselines {
        policies.extend(create_baselines());
    }
    Ok((policies, evaluated_index))
}
