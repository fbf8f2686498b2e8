//! EASE (Steck, 2019): a linear item-to-item recommender with a closed-form solution.

use ndarray::parallel::prelude::*;
use ndarray::{Array2, Axis};

use super::dense_matrix::invert_in_place;

/// Fits the weight matrix B. A consumption of item i adds row i to the scores of all items.
///
/// With P = (XᵀX + λI)⁻¹, Bᵢⱼ = −Pᵢⱼ / Pⱼⱼ and the diagonal is 0. X is the binary user-item matrix:
/// `item_sets` holds each user's distinct items.
pub fn fit_weights(item_sets: &[Vec<u32>], item_count: usize, regularisation: f64) -> Array2<f32> {
    let mut sets_by_item = vec![Vec::new(); item_count];
    for item_set in item_sets {
        item_set.iter().for_each(|&item| sets_by_item[item as usize].push(item_set));
    }
    let mut gram = Array2::zeros((item_count, item_count));
    gram.axis_iter_mut(Axis(0)).into_par_iter().enumerate().for_each(|(item, mut row)| {
        sets_by_item[item].iter().copied().flatten().for_each(|&other| row[other as usize] += 1.0);
        row[item] += regularisation;
    });
    let mut inverse = gram;
    invert_in_place(inverse.view_mut());
    let diagonal = inverse.diag().to_owned();
    Array2::from_shape_fn((item_count, item_count), |(row, column)| {
        if row == column { 0.0 } else { (-inverse[[row, column]] / diagonal[column]) as f32 }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_of_two_items_equal_ridge_regression_coefficients() {
        // 3 users consumed item 0, and 2 of them item 1: B₀₁ = 2 / (3 + λ), B₁₀ = 2 / (2 + λ).
        let weights = fit_weights(&[vec![0, 1], vec![0, 1], vec![0]], 2, 2.0);
        assert_eq!(weights, ndarray::array![[0.0, 0.4], [0.5, 0.0]]);
    }
}
