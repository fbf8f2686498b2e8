//! Parallel inversion and multiplication of large dense matrices.

use linfa_linalg::cholesky::InverseC;
use ndarray::linalg::general_mat_mul;
use ndarray::parallel::prelude::*;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, LinalgScalar, s};

/// Matrices with at most this many rows are inverted by Cholesky decomposition, without recursion.
const MAX_DIRECT_INVERSE_ROWS: usize = 64;
const ROWS_PER_TASK: usize = 256;

/// Inverts a symmetric positive definite matrix by recursive block inversion, so that nearly all
/// the work is matrix multiplication, which runs in parallel.
pub fn invert_in_place(mut matrix: ArrayViewMut2<f64>) {
    if matrix.nrows() <= MAX_DIRECT_INVERSE_ROWS {
        let inverse = matrix.invc().expect("a regularised Gram matrix is positive definite");
        return matrix.assign(&inverse);
    }
    // The matrix is [A B; Bᵀ D], and S = D − BᵀA⁻¹B is the Schur complement of A.
    let half = matrix.nrows() / 2;
    let (mut top_left, mut top_right, mut bottom_left, mut bottom_right) = matrix.multi_slice_mut(
        (s![..half, ..half], s![..half, half..], s![half.., ..half], s![half.., half..]),
    );
    // top_left = A⁻¹, bottom_left = BᵀA⁻¹
    invert_in_place(top_left.view_mut());
    multiply_into(bottom_left.view_mut(), 0.0, 1.0, top_right.t(), top_left.view());
    // bottom_right = S⁻¹
    multiply_into(bottom_right.view_mut(), 1.0, -1.0, bottom_left.view(), top_right.view());
    invert_in_place(bottom_right.view_mut());
    // top_right = −A⁻¹BS⁻¹, top_left = A⁻¹ + A⁻¹BS⁻¹BᵀA⁻¹
    multiply_into(top_right.view_mut(), 0.0, -1.0, bottom_left.t(), bottom_right.view());
    multiply_into(top_left, 1.0, -1.0, top_right.view(), bottom_left.view());
    bottom_left.assign(&top_right.t());
}

/// Computes `target = target_scale × target + product_scale × left × right`.
pub fn multiply_into<T: LinalgScalar + Send + Sync>(
    mut target: ArrayViewMut2<T>,
    target_scale: T,
    product_scale: T,
    left: ArrayView2<T>,
    right: ArrayView2<T>,
) {
    target
        .axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK)
        .into_par_iter()
        .zip(left.axis_chunks_iter(Axis(0), ROWS_PER_TASK))
        .for_each(|(mut target_rows, left_rows)| {
            general_mat_mul(product_scale, &left_rows, &right, target_scale, &mut target_rows);
        });
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn large_matrix_times_its_inverse_is_the_identity() {
        let mut rng = fastrand::Rng::with_seed(1);
        let factor = Array2::from_shape_simple_fn((131, 131), || rng.f64());
        let matrix = factor.t().dot(&factor) + Array2::<f64>::eye(131);
        let mut inverse = matrix.clone();
        invert_in_place(inverse.view_mut());
        let errors = matrix.dot(&inverse) - Array2::<f64>::eye(131);
        assert!(errors.iter().all(|error| error.abs() < 1e-8));
    }
}
