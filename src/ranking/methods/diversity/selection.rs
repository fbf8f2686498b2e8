//! The greedy loop that all diversifiers share.

use alloc::vec::Vec;

use super::calibration::CalibrationSelector;
use super::dpp::Dpp;
use super::mmr::Mmr;
use super::pool::{GreedySelector, Pool};
use super::ssd::Ssd;
use crate::config::Diversifier;
use crate::history::FeatureSpace;
use crate::ranking::features::{FeatureColumn, SummaryStats};
use crate::ranking::model::quantize_utility;
use crate::ranking::placement::{Layout, PlacementRule};
use crate::ranking::request::RankingRequest;
use crate::ranking::scores::CandidateScores;
use crate::variety::{SpaceCaches, should_prefer_embeddings};

const MAX_SELECTIONS: usize = 1000;
/// How many of the items above the first open rank the selections are compared with.
const MAX_CONTEXT_ITEMS: usize = 100;

/// Where a member of the pool was before diversification.
#[derive(Clone, Copy)]
struct PoolSlot {
    /// Its index in the slate, or `None` for an item of `after`.
    candidate: Option<u32>,
    /// Its rank, if the diversifier may fill that rank.
    open_rank: Option<u32>,
}

/// Reorders the candidates at the open ranks. One that has no features keeps its rank.
pub(crate) fn apply_diversity(
    request: &RankingRequest,
    spaces: &mut SpaceCaches,
    scores: &[CandidateScores],
    layout: &mut Layout,
) {
    let (slate, options) = (request.slate, request.options);
    let space = select_space(request, spaces);
    let (slots, rows) = collect_pool_slots(request, space, layout);
    let Some(first_open) = slots.iter().position(|slot| slot.open_rank.is_some()) else { return };
    let topic_distribution = match options.diversifier {
        Diversifier::Calibration => {
            spaces.compute_topic_distribution(request.history, request.catalogue, request.now)
        }
        _ => Vec::new(),
    };

    let (table, kernel) = (slate.features.get_table(space), &mut spaces.kernel);
    let mut pool = Pool { table, rows, kernel, base_scores: Vec::new() };
    pool.base_scores = pool.create_column(f32::NEG_INFINITY);
    let get_base_score = normalize_utilities(request, space, scores);
    for (member, (score, slot)) in
        pool.base_scores.as_flattened_mut().iter_mut().zip(&slots).enumerate()
    {
        if member < first_open || slot.open_rank.is_some() {
            *score = slot.candidate.map_or(0.0, &get_base_score);
        }
    }

    let diversity = options.diversity as f32;
    let selector: &mut dyn GreedySelector = match options.diversifier {
        Diversifier::Mmr => &mut Mmr::new(diversity, &pool),
        Diversifier::Dpp => &mut Dpp::new(&mut pool),
        Diversifier::Ssd => &mut Ssd::new(diversity, options.diversity_window as usize, &pool),
        Diversifier::Calibration => {
            let get_penalty = |index: u32| scores[index as usize].repeat_penalty_fraction as f32;
            let mut gain_factors = Vec::new();
            for slot in &slots {
                gain_factors.push(1.0 - slot.candidate.map_or(0.0, get_penalty));
            }
            &mut CalibrationSelector::new(
                diversity,
                topic_distribution,
                gain_factors,
                &slate.features.sets,
                &pool,
            )
        }
    };
    let mut selections_left = (options.diversified_count as usize).min(MAX_SELECTIONS);
    let mut next_by_utility = first_open;
    for (position, slot) in slots.iter().enumerate() {
        let mut member = position;
        if let Some(rank) = slot.open_rank {
            while pool.base_scores.as_flattened()[next_by_utility] == f32::NEG_INFINITY {
                next_by_utility += 1;
            }
            member =
                if selections_left > 0 { selector.select_next(&pool) } else { next_by_utility };
            selections_left = selections_left.saturating_sub(1);
            let index = slots[member].candidate.unwrap_or_default();
            layout.order[rank as usize] = index;
            if member != position {
                layout.rules[index as usize] = Some(PlacementRule::Diversity);
            }
        }
        pool.base_scores.as_flattened_mut()[member] = f32::NEG_INFINITY;
        // The second bound limits the cost of a slate that is mostly pinned.
        if selections_left > 0 && position < first_open + 2 * MAX_SELECTIONS {
            selector.add_to_list(member, &mut pool);
        }
    }
}

fn select_space(request: &RankingRequest, spaces: &SpaceCaches) -> FeatureSpace {
    let may_use_embeddings =
        request.options.diversifier != Diversifier::Calibration && spaces.options.uses_embeddings();
    let count_members = |space| {
        request
            .slate
            .candidates
            .iter()
            .filter(|candidate| candidate.item.get_row(space).is_some())
            .count() as f64
    };
    match request.slate.select_model(request.catalogue).map(FeatureSpace::Embedding) {
        Some(space)
            if may_use_embeddings
                && should_prefer_embeddings(
                    count_members(space),
                    count_members(FeatureSpace::Topics),
                ) =>
        {
            space
        }
        _ => FeatureSpace::Topics,
    }
}

/// The pool's members and their rows: the context, then everything from the first open rank on.
fn collect_pool_slots(
    request: &RankingRequest,
    space: FeatureSpace,
    layout: &Layout,
) -> (Vec<PoolSlot>, Vec<u32>) {
    let slate = request.slate;
    let (mut slots, mut rows) = (Vec::new(), Vec::new());
    let mut open_ranks = layout.open_ranks.iter().copied().peekable();
    // A position counts the displayed items first, and then the ranks of the slate.
    let displayed_count = slate.displayed.len();
    let first_open = open_ranks.peek().map_or(0, |&rank| displayed_count + rank as usize);
    for position in first_open.saturating_sub(MAX_CONTEXT_ITEMS)..displayed_count + slate.len() {
        let rank = position.checked_sub(displayed_count);
        let candidate = rank.map(|rank| layout.order[rank]);
        let open_rank = open_ranks.next_if(|&open_rank| Some(open_rank as usize) == rank);
        let item = match candidate {
            Some(index) => &slate.candidates[index as usize].item,
            None => &slate.displayed[position].item,
        };
        if let Some(row) = item.get_row(space) {
            slots.push(PoolSlot { candidate, open_rank });
            rows.push(row);
        }
    }
    (slots, rows)
}

/// Maps a candidate's index to its utility times 1 − `diversity`, after the scaling that the
/// diversifier expects: min-max or z-score.
fn normalize_utilities(
    request: &RankingRequest,
    space: FeatureSpace,
    scores: &[CandidateScores],
) -> impl Fn(u32) -> f32 {
    let mut column = FeatureColumn::default();
    column.reset(scores.len(), 0.0);
    for (index, candidate) in request.slate.candidates.iter().enumerate() {
        if candidate.item.get_row(space).is_some() {
            column.values[index] = quantize_utility(scores[index].utility);
        }
    }
    let SummaryStats { mean, sd, min, range, .. } = column.compute_stats(scores);
    let (origin, unit) = match request.options.diversifier {
        Diversifier::Mmr | Diversifier::Calibration => (min, range),
        Diversifier::Dpp | Diversifier::Ssd => (mean, sd),
    };
    let factor = if range > 0.0 { (1.0 - request.options.diversity) / unit } else { 0.0 };
    move |index| ((column.values[index as usize] - origin) * factor) as f32
}
