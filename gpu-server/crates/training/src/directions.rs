//! The directions along which some embeddings vary most.

use anyhow::Result;
use burn::prelude::*;
use sketchless_core::embedding::{Embedding, add_scaled, similarity};
use sketchless_model::{from_rows, read_rows};

const ITERATIONS: usize = 20;

/// The first `count` eigenvectors of `covariance` as rows, by subspace iteration. `metric` measures
/// lengths and angles.
pub fn strongest_directions(
    covariance: &Tensor<2>,
    metric: &Tensor<2>,
    count: usize,
) -> Result<Tensor<2>> {
    let device = metric.device();
    let mut directions = Tensor::eye(metric.dims()[0], &device).narrow(0, 0, count);
    for _ in 0..ITERATIONS {
        let stretched = directions.matmul(metric.clone()).matmul(covariance.clone());
        directions = from_rows(&orthonormal(stretched, metric)?, &device);
    }
    Ok(directions)
}

/// Gram-Schmidt, where the inner product of `a` and `b` is `a · metric · b`.
fn orthonormal(rows: Tensor<2>, metric: &Tensor<2>) -> Result<Vec<Embedding>> {
    let measured = read_rows(rows.clone().matmul(metric.clone()))?;
    let mut done: Vec<(Embedding, Embedding)> = Vec::new();
    for (mut row, mut measured) in read_rows(rows)?.into_iter().zip(measured) {
        for (earlier, its_measured) in &done {
            let overlap = similarity(&row, its_measured);
            add_scaled(&mut row, earlier, -overlap);
            add_scaled(&mut measured, its_measured, -overlap);
        }
        let length = similarity(&row, &measured)
            .abs()
            .sqrt()
            .max(f32::MIN_POSITIVE);
        row.iter_mut()
            .chain(&mut measured)
            .for_each(|value| *value /= length);
        done.push((row, measured));
    }
    Ok(done.into_iter().map(|(row, _)| row).collect())
}
