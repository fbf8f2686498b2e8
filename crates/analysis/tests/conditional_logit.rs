//! The conditional logit against statsmodels and SciPy. `fixtures/generate.py` writes the expected
//! values.

use serde::Deserialize;
use sidetrail_analysis::statistics::conditional_logit::{
    ChoiceSet, Cluster, GaussianPrior, LogitEstimate, fit_conditional_logit,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fixture {
    users: Vec<User>,
    /// Without weights and without a prior.
    maximum_likelihood: [f64; 3],
    prior_means: [f64; 3],
    prior_sds: [f64; 3],
    posterior_mode: [f64; 3],
    standard_errors: [f64; 3],
}

#[derive(Deserialize)]
struct User {
    weight: f64,
    slates: Vec<Slate>,
}

#[derive(Deserialize)]
struct Slate {
    features: Vec<[f32; 3]>,
    chosen: u32,
}

const FLAT_PRIOR: GaussianPrior<3> =
    GaussianPrior { means: [0.0; 3], standard_deviations: [1e5; 3] };

fn read_fixture() -> Fixture {
    serde_json::from_str(include_str!("fixtures/conditional-logit.json")).unwrap()
}

/// Each slate's choice is repeated `choice_count` times.
fn fit_users(
    users: &[User],
    get_weight: fn(&User) -> f64,
    choice_count: usize,
    prior: GaussianPrior<3>,
) -> LogitEstimate<3> {
    let to_choice_set = |slate: &Slate| ChoiceSet {
        features: slate.features.clone(),
        chosen_indices: vec![slate.chosen; choice_count],
    };
    let sets: Vec<Vec<_>> =
        users.iter().map(|user| user.slates.iter().map(to_choice_set).collect()).collect();
    let clusters: Vec<_> = (sets.iter().zip(users))
        .map(|(choice_sets, user)| Cluster { choice_sets, weight: get_weight(user) })
        .collect();
    fit_conditional_logit(&clusters, &prior).unwrap()
}

fn assert_close(actual: [f64; 3], expected: [f64; 3]) {
    let is_close =
        actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 1e-5);
    assert!(is_close, "{actual:?}, expected {expected:?}");
}

#[test]
fn a_flat_prior_gives_the_estimate_of_statsmodels() {
    let fixture = read_fixture();
    let estimate = fit_users(&fixture.users, |_| 1.0, 1, FLAT_PRIOR);
    assert_close(estimate.coefficients, fixture.maximum_likelihood);
}

#[test]
fn a_prior_and_weights_give_the_mode_of_scipy_and_its_clustered_standard_errors() {
    let fixture = read_fixture();
    let prior =
        GaussianPrior { means: fixture.prior_means, standard_deviations: fixture.prior_sds };
    // Two choices of half the weight have the same likelihood as one.
    for estimate in [
        fit_users(&fixture.users, |user| user.weight, 1, prior),
        fit_users(&fixture.users, |user| user.weight / 2.0, 2, prior),
    ] {
        assert_close(estimate.coefficients, fixture.posterior_mode);
        assert_close(estimate.standard_errors, fixture.standard_errors);
    }
}
