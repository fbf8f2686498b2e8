//! Fold construction, hyperparameter selection and HR@10.

use std::collections::HashSet;

use sidetrail_analysis::evaluation::split::SplitMethod;
use sidetrail_lab::compare::models::Model;
use sidetrail_lab::compare::results::compute_hit_rate;
use sidetrail_lab::compare::tuning::{get_user_half, select_trials};
use sidetrail_lab::data::example::argsort_descending;
use sidetrail_lab::data::fold::{Fold, FoldOptions, NegativeSource};

use crate::synthetic::{
    add_user, create_catalogue, create_fold_options, create_single_fold, create_two_cluster_dataset,
};

fn assert_no_future_leakage(fold: &Fold, split_method: SplitMethod) {
    let training_examples = fold.build_training_examples(0);
    assert!(fold.test_examples.len() > 50 && training_examples.len() > 300);
    for test_example in &fold.test_examples {
        // A split by user orders only each user's own events.
        let latest_training_time_ms = training_examples
            .iter()
            .filter(|example| {
                split_method == SplitMethod::Time || example.user == test_example.user
            })
            .map(|example| example.time_ms)
            .max();
        assert!(latest_training_time_ms.unwrap() < test_example.time_ms);
        let history = &fold.dataset.liked_events[test_example.user][..test_example.history_length];
        let latest_history_time_ms = history.iter().map(|event| event.get_time_ms()).max();
        assert!(latest_history_time_ms.unwrap() < test_example.time_ms);
    }
}

#[test]
fn test_examples_are_later_than_training_examples_and_history() {
    let dataset = create_two_cluster_dataset();
    for split_method in [SplitMethod::User, SplitMethod::Time] {
        for negative_source in
            [NegativeSource::Rated, NegativeSource::Sampled, NegativeSource::Popular]
        {
            let options = FoldOptions { split_method, ..create_fold_options(5, negative_source) };
            for fold_number in 1..=5 {
                assert_no_future_leakage(&Fold::new(&dataset, options, fold_number), split_method);
            }
        }
    }
}

#[test]
fn each_rating_after_the_first_block_is_tested_once_with_its_label() {
    let dataset = create_two_cluster_dataset();
    let options = create_fold_options(2, NegativeSource::Rated);
    let mut tested_pairs = HashSet::new();
    for example in
        (1..=2).flat_map(|fold_number| Fold::new(&dataset, options, fold_number).test_examples)
    {
        for (item, label) in example.iter_labelled_items() {
            assert_eq!(label, example.user % 2 == item % 2);
            assert!(tested_pairs.insert((example.user, item)));
        }
    }
    assert_eq!(tested_pairs.len(), 60 * 48);
}

#[test]
fn sampled_example_has_100_distinct_unconsumed_items_in_random_order() {
    // Users consume items in ascending order, so all items below the positive one are consumed.
    let mut dataset = create_catalogue(300);
    (0..50).for_each(|_| add_user(&mut dataset, (0..60).map(|item| (item, true))));
    let examples = create_single_fold(&dataset, NegativeSource::Sampled).test_examples;
    let mut positive_index_sum = 0;
    for example in &examples {
        let positive_index = example.labels.iter().position(|&label| label).unwrap();
        assert_eq!(example.items.iter().collect::<HashSet<_>>().len(), 100);
        assert_eq!(example.items.iter().min(), Some(&example.items[positive_index]));
        positive_index_sum += positive_index;
    }
    assert!((44..56).contains(&(positive_index_sum / examples.len())));
}

#[test]
fn popular_example_has_the_500_most_popular_unconsumed_items() {
    // In training, all users consume items 700..710, and two users consume each ten of 0..600.
    let mut dataset = create_catalogue(800);
    for user in 0..120 {
        let training_items = (700..710).chain(user % 60 * 10..user % 60 * 10 + 10);
        let test_items = (100..110).chain(750..760);
        add_user(&mut dataset, training_items.chain(test_items).map(|item| (item, true)));
    }
    let examples = create_single_fold(&dataset, NegativeSource::Popular).test_examples;
    let first = examples.iter().find(|example| example.user < 10).unwrap();
    assert_eq!(first.items.len(), 500);
    assert!(first.items.iter().all(|&item| item < 520 && item as usize / 10 != first.user));
    // Items 750..760 have no training events, so they are not retrieved even when they are liked.
    assert!(examples.iter().flat_map(|example| &example.items).all(|&item| item < 750));
}

#[test]
fn each_half_of_the_users_gets_the_best_trial_of_the_other_half() {
    let dataset = create_two_cluster_dataset();
    let fold = create_single_fold(&dataset, NegativeSource::Rated);
    // Trial n has an AUC of 1 on half n, and of 0 on the other half.
    let trials = [0, 1].map(|trial_index| {
        let orders = fold.test_examples.iter().map(|example| {
            let top_label = get_user_half(&fold, example) == trial_index;
            let scores: Vec<f64> =
                example.labels.iter().map(|&label| f64::from(label == top_label)).collect();
            argsort_descending(&scores)
        });
        orders.collect()
    });
    assert_eq!(select_trials(&fold, &trials), [1, 0]);
}

#[test]
fn every_model_except_the_default_has_four_grid_values() {
    let models = Model::list_all();
    assert_eq!(models.len(), 30);
    for model in models {
        let is_untuned = model.name.ends_with("default") || model.name.ends_with("scoreType");
        let expected_count = if is_untuned { 1 } else { 4 };
        assert_eq!(model.get_grid().values.len(), expected_count, "{}", model.name);
    }
}

#[test]
fn hit_rate_uses_the_top_ten_and_is_undefined_for_ten_items() {
    let labels: Vec<bool> = (1..=12).map(|rank| [2, 10, 11].contains(&rank)).collect();
    assert_eq!(compute_hit_rate(&labels, NegativeSource::Rated), Some(0.2));
    assert_eq!(compute_hit_rate(&labels, NegativeSource::Sampled), Some(1.0));
    assert_eq!(compute_hit_rate(&labels[..10], NegativeSource::Rated), None);
}
