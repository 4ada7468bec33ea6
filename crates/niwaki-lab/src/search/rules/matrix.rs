//! The one matrix operation that fitting sums needs, in arithmetic that is the same on every platform.

/// Gauss-Jordan elimination in place, for a positive definite matrix.
pub(in crate::search) fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for index in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[index][index], 1.0);
        matrix[index].iter_mut().for_each(|value| *value /= pivot);
        let pivot_row = matrix[index].clone();
        for (_, row) in matrix
            .iter_mut()
            .enumerate()
            .filter(|&(other, _)| other != index)
        {
            let factor = std::mem::take(&mut row[index]);
            row.iter_mut()
                .zip(&pivot_row)
                .for_each(|(value, own)| *value -= factor * own);
        }
    }
    matrix
}
