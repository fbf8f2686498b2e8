//! The session-aware recommender against NumPy. `fixtures/generate.py` writes the expected values.

use serde::Deserialize;
use sidetrail_analysis::learning::recommender::{BaselineRecommender, RecommenderKind};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fixture {
    item_count: usize,
    histories: Vec<Vec<u32>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    history: Vec<u32>,
    /// Indexed by item.
    scores: Vec<f64>,
}

#[test]
fn incremental_scores_match_a_dense_numpy_implementation() {
    let Fixture { item_count, histories, cases } =
        serde_json::from_str(include_str!("fixtures/session.json")).unwrap();
    let recommender =
        BaselineRecommender::train(RecommenderKind::Session, &histories, item_count, item_count);
    for case in cases {
        let mut scorer = recommender.create_scorer();
        case.history.iter().for_each(|&item| scorer.record_consumption(item));
        let (items, scores) = scorer.recommend_slate(item_count, true);
        assert_eq!(items.len(), item_count);
        assert!(scores.is_sorted_by(|a, b| a >= b));
        for (item, score) in items.into_iter().zip(scores) {
            let expected = case.scores[item as usize];
            assert!(
                (score - expected).abs() < 1e-3,
                "item {item} after {:?}: {score}, expected {expected}",
                case.history
            );
        }
    }
}

#[test]
fn a_user_without_history_gets_the_most_popular_items() {
    let histories = [vec![2, 1, 2], vec![0, 2, 1]];
    let recommender = BaselineRecommender::train(RecommenderKind::Session, &histories, 3, 3);
    assert_eq!(recommender.create_scorer().recommend_slate(2, false), (vec![2, 1], vec![0.0; 2]));
}
