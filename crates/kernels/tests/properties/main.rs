//! Property tests of the kernels.

mod reference;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sidetrail_kernels::{InvalidVector, Lanes, Precision, VectorTable, compute_weighted_sums};

fn create_seeded_config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// VectorTable of one dimension, at any magnitude that single precision holds.
fn generate_vectors() -> impl Strategy<Value = Vec<Vec<f32>>> {
    (1..70_usize, -30..30_i32).prop_flat_map(|(dimensions, exponent)| {
        let coordinate = (-1.0..1.0_f32).prop_map(move |value| value * 10_f32.powi(exponent));
        vec(vec(coordinate, dimensions), 1..20)
    })
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn distances_between_quantized_vectors_are_near_the_exact_ones(points in generate_vectors()) {
        reference::check_vectors(&points);
    }

    #[test]
    fn distances_between_sets_are_those_of_their_indicator_vectors(
        sets in vec(prop_oneof![1..16_u64, 1..u64::MAX], 1..20),
    ) {
        reference::check_sets(&sets);
    }

    #[test]
    fn a_vector_is_rejected_if_any_coordinate_is_not_finite(
        mut vector in vec(-1.0..1.0_f32, 1..40),
        index: prop::sample::Index,
        non_finite in prop::sample::select(&[f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY][..]),
    ) {
        *index.get_mut(&mut vector) = non_finite;
        let mut table = VectorTable::default();
        prop_assert_eq!(table.push(&vector, Precision::Byte), Err(InvalidVector::NotFinite));
        prop_assert_eq!(table.push(&[1.0], Precision::Byte), Ok(0));
    }

    #[test]
    fn long_weighted_sums_keep_single_precision(
        terms in vec((prop::array::uniform8(0.0..2.0_f32), 0.0..1.0_f32), 1..1000),
    ) {
        let (distances, weights): (Vec<Lanes>, Vec<f32>) = terms.iter().copied().unzip();
        for (lane, actual) in compute_weighted_sums(&distances, &weights).into_iter().enumerate() {
            let exact: f64 = terms.iter().map(|(row, weight)| f64::from(row[lane] * weight)).sum();
            prop_assert!((actual - exact).abs() <= 1e-6 * exact);
        }
    }
}

#[test]
fn dot_products_do_not_overflow_at_the_largest_dimension() {
    let basis_vector = (0..4096).map(|axis| f32::from(axis == 4095)).collect();
    reference::check_vectors(&[vec![1.0; 4096], vec![-1.0; 4096], basis_vector]);
}
