//! Each reranker on synthetic data with a known best order.

use sidetrail_analysis::evaluation::list_metrics::compute_auc;
use sidetrail_lab::compare::rerankers::{
    AGGREGATIONS, Reranker, RerankerRunner, UNEXPECTEDNESS_METHODS,
};
use sidetrail_lab::data::dataset::Dataset;
use sidetrail_lab::data::fold::{Fold, NegativeSource};

use crate::synthetic::{TOPIC_COUNT, add_user, create_catalogue, create_single_fold};

/// A test example in reranked order.
struct RerankedList {
    user: usize,
    items: Vec<u32>,
    auc: f64,
}

/// Even users have low variety-seeking: they consume topics 0 and 1, and like only those. Odd users
/// have high variety-seeking: they consume topics 0 to 3, then like only the new topics 4 and 5.
fn create_variety_seeking_dataset() -> Dataset {
    let mut dataset = create_catalogue(240);
    for user in 0..20 {
        let seeks_variety = user % 2 == 1;
        let training_topic_count = if seeks_variety { 4 } else { 2 };
        let training_ratings =
            (0..16).map(|index| (index * TOPIC_COUNT + index % training_topic_count, true));
        let test_ratings = (0..16).map(|index| {
            let topic = [0, 1, 4, 5][index as usize % 4];
            ((20 + index) * TOPIC_COUNT + topic, seeks_variety == (topic >= 4))
        });
        add_user(&mut dataset, training_ratings.chain(test_ratings));
    }
    dataset
}

/// Reranks each test example, with `get_score(item)` as the ranker's score.
fn rerank_fold(
    fold: &Fold,
    reranker: Reranker,
    grid_value: f64,
    get_score: impl Fn(usize) -> f64,
) -> Vec<RerankedList> {
    let engine = fold.dataset.create_engine();
    let scores = fold.score_test_examples(|_, item| get_score(item));
    let orders =
        RerankerRunner::new(fold, &engine).run_trial(reranker, grid_value, &scores).unwrap();
    assert_eq!(orders.len(), fold.test_examples.len());
    let lists = fold.test_examples.iter().zip(orders).map(|(example, order)| RerankedList {
        user: example.user,
        items: order.iter().map(|&index| example.items[index as usize]).collect(),
        auc: compute_auc(&example.get_ranked_labels(&order)).unwrap(),
    });
    lists.collect()
}

/// Returns one list for each user, of the items that they rated.
fn rerank_rated_items(
    dataset: &Dataset,
    reranker: Reranker,
    grid_value: f64,
    get_score: impl Fn(usize) -> f64,
) -> Vec<RerankedList> {
    let fold = create_single_fold(dataset, NegativeSource::Rated);
    let lists = rerank_fold(&fold, reranker, grid_value, get_score);
    assert_eq!(lists.len(), dataset.user_count());
    lists
}

#[test]
fn every_variety_seeking_variant_ranks_both_user_groups_correctly() {
    let dataset = create_variety_seeking_dataset();
    for unexpectedness in UNEXPECTEDNESS_METHODS {
        for aggregation in AGGREGATIONS {
            let reranker = Reranker::VarietySeeking { unexpectedness, aggregation };
            let lists = rerank_rated_items(&dataset, reranker, 1.0, |_| 0.0);
            assert!(lists.iter().all(|list| list.auc == 1.0), "{reranker:?}");
        }
    }
}

#[test]
fn hom_lin_promotes_new_topics_even_for_low_variety_users() {
    let dataset = create_variety_seeking_dataset();
    for list in rerank_rated_items(&dataset, Reranker::HomLin, 0.4, |_| 0.0) {
        assert_eq!(list.auc, (list.user % 2) as f64);
    }
}

#[test]
fn sidetrail_default_promotes_familiar_topics_for_low_variety_users() {
    let dataset = create_variety_seeking_dataset();
    let lists = rerank_rated_items(&dataset, Reranker::SidetrailDefault, 1.0, |_| 0.0);
    assert!(lists.iter().step_by(2).all(|list| list.auc == 1.0));
}

#[test]
fn sidetrail_default_respects_a_large_gap_in_log_odds() {
    let dataset = create_variety_seeking_dataset();
    // The new topics lead by 20 logits, which only calibrated scores can say.
    let score_new_topics = |item| if item as u32 % TOPIC_COUNT >= 4 { 20.0 } else { 0.0 };
    let get_low_variety_aucs = |reranker| -> Vec<f64> {
        let lists = rerank_rated_items(&dataset, reranker, 1.0, score_new_topics);
        lists.iter().step_by(2).map(|list| list.auc).collect()
    };
    assert_eq!(get_low_variety_aucs(Reranker::SidetrailDefault), [0.0; 10]);
    assert!(get_low_variety_aucs(Reranker::SidetrailWithoutScoreType).iter().all(|&auc| auc > 0.0));
}

#[test]
fn dpp_ranks_one_item_of_each_topic_first() {
    let dataset = create_variety_seeking_dataset();
    // By score alone, the first four items would all have topic 5.
    let score_by_topic = |item| f64::from(item as u32 % TOPIC_COUNT);
    for list in rerank_rated_items(&dataset, Reranker::Dpp, 0.4, score_by_topic) {
        let topics: Vec<u32> = list.items[..4].iter().map(|item| item % TOPIC_COUNT).collect();
        assert_eq!(topics, [5, 4, 1, 0]);
    }
}

#[test]
fn re_ranking_sorts_by_popularity_above_the_threshold_and_by_score_below() {
    let mut dataset = create_catalogue(4);
    // Item 0 has three training events, and item 1 has one.
    add_user(&mut dataset, [0, 0, 0, 1, 0, 1, 2, 3].map(|item| (item, item < 2)));
    // A probability of 0.8 corresponds to log-odds of 1.39.
    let lists =
        rerank_rated_items(&dataset, Reranker::ReRanking, 0.8, |item| [3.0, 1.4, 0.0, 1.3][item]);
    assert_eq!(lists[0].items, [1, 0, 3, 2]);
}

#[test]
fn engine_reorders_only_the_top_100_items() {
    let mut dataset = create_catalogue(300);
    add_user(&mut dataset, (0..20).map(|index| (index * TOPIC_COUNT, true)));
    let fold = create_single_fold(&dataset, NegativeSource::Popular);
    let lists = rerank_fold(&fold, Reranker::HomLin, 1.0, |item| item as f64);
    let (top_items, other_items) = lists[0].items.split_at(100);
    assert!(top_items.iter().all(|&item| item >= 200) && !top_items.iter().rev().is_sorted());
    assert!(other_items.len() > 150 && other_items.iter().rev().is_sorted());
}
