//! The few directions of the teacher's space along which descriptions tell photos apart.
//!
//! Texts land where their variance is the same in every direction. The squared error of a photo's
//! embedding is then the mean squared error of its scores, which the student should lessen.

use std::f32::consts::PI;

use anyhow::Result;
use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use sketchless_core::embedding::{Embedding, add_scaled, similarity};
use sketchless_model::{from_rows, read_rows};

use crate::directions::strongest_directions;

/// How far the photos' directions are brought towards equal variance for the student. The faint ones
/// tell the last few candidates apart, and plain squared error would hardly teach them.
const EMPHASIS: f32 = 0.3;
/// Added to each covariance, as a share of its mean variance, so that a few examples are enough.
const RIDGE: f32 = 0.01;

pub struct Space {
    pub photo: Projection,
    pub text: Projection,
    /// Multiplying photos by the first makes their faint directions stronger, and the second undoes that.
    pub emphasis: [Tensor<2>; 2],
}

pub struct Projection {
    mean: Tensor<2>,
    matrix: Tensor<2>,
}

impl Space {
    /// Projected photos and texts each have a mean squared length of 1.
    pub fn fit(photos: &[Embedding], texts: &[Embedding], size: usize) -> Result<Self> {
        let cpu = Device::flex();
        let [(photo_mean, of_photos), (text_mean, of_texts)] =
            [photos, texts].map(mean_and_covariance);
        let directions = strongest_directions(&of_photos, &of_texts, size)?;
        let of_photo = directions.clone().matmul(of_texts.clone());
        let variances = (of_photo.clone().matmul(of_photos.clone()) * of_photo).sum_dim(1);
        let variances = variances.clone() / variances.sum().unsqueeze();
        let scales = variances.clone().powf_scalar(-EMPHASIS);
        let scales = scales.clone() / (scales.square() * variances).sum().sqrt().unsqueeze();
        // A rotation spreads the strongest directions over all the numbers, which the 8-bit scan needs.
        let rotation = from_rows(&cosine_basis(size), &cpu);
        let scaling = |scales: Tensor<2>| {
            rotation
                .clone()
                .matmul(rotation.clone().transpose() * scales)
        };
        let directions = rotation.clone().matmul(directions);
        let projection = |mean, rows: Tensor<2>, covariance: Tensor<2>| {
            let variance: f32 = (rows.clone().matmul(covariance) * rows.clone())
                .sum()
                .into_scalar();
            Projection {
                mean,
                matrix: rows.transpose() / variance.sqrt(),
            }
        };
        Ok(Self {
            emphasis: [scales.clone(), scales.recip()].map(scaling),
            photo: projection(
                photo_mean,
                directions.clone().matmul(of_texts.clone()),
                of_photos,
            ),
            text: projection(text_mean, directions, of_texts),
        })
    }
}

impl Projection {
    pub fn apply(&self, embeddings: &[impl AsRef<[f32]>]) -> Result<Vec<Embedding>> {
        let centred = from_rows(embeddings, &Device::flex()) - self.mean.clone();
        read_rows(centred.matmul(self.matrix.clone()))
    }

    pub fn into_linear(self) -> Linear {
        let bias = -self.mean.matmul(self.matrix.clone());
        Linear {
            weight: Param::from_tensor(self.matrix),
            bias: Some(Param::from_tensor(bias.flatten(0, 1))),
        }
    }
}

fn mean_and_covariance(embeddings: &[Embedding]) -> (Tensor<2>, Tensor<2>) {
    let rows = from_rows(embeddings, &Device::flex());
    let ([count, width], mean) = (rows.dims(), rows.clone().mean_dim(0));
    let centred = rows - mean.clone();
    let ridge = RIDGE * centred.clone().square().mean().into_scalar::<f32>();
    let covariance = centred.clone().transpose().matmul(centred) / count as f32;
    (
        mean,
        covariance + Tensor::eye(width, &Device::flex()) * ridge,
    )
}

/// The orthogonal matrix of the fourth discrete cosine transform.
fn cosine_basis(size: usize) -> Vec<Embedding> {
    let entry = |row: usize, column: usize| {
        (2.0 / size as f32).sqrt()
            * (PI / size as f32 * (row as f32 + 0.5) * (column as f32 + 0.5)).cos()
    };
    (0..size)
        .map(|row| (0..size).map(|column| entry(row, column)).collect())
        .collect()
}

/// Takes pairs of a truth and a guess, and gives the share of the truths' variance that is explained.
pub fn explained<'a>(pairs: impl Iterator<Item = (&'a Embedding, Embedding)>) -> f32 {
    let (mut error, mut total) = (0.0, f32::MIN_POSITIVE);
    for (truth, mut guess) in pairs {
        add_scaled(&mut guess, truth, -1.0);
        error += similarity(&guess, &guess);
        total += similarity(truth, truth);
    }
    1.0 - error / total
}

#[cfg(test)]
mod tests {
    use sketchless_core::random::{random, roughly_normal};

    use super::*;

    #[test]
    fn it_keeps_the_directions_in_which_both_photos_and_texts_vary() {
        let random = &mut random(0, 0);
        let mut spread = |deviations: [f32; 4]| {
            Vec::from_iter((0..2000).map(|_| {
                deviations
                    .map(|it| 1.0 + roughly_normal(random, it))
                    .to_vec()
            }))
        };
        let (photos, texts) = (spread([1.5, 0.01, 1.0, 0.7]), spread([0.01, 1.5, 0.7, 1.0]));
        let space = Space::fit(&photos, &texts, 2).unwrap();
        let score = |axis: usize| {
            let mut moved = [vec![1.0; 4]];
            moved[0][axis] += 1.0;
            similarity(
                &space.photo.apply(&moved).unwrap()[0],
                &space.text.apply(&moved).unwrap()[0],
            )
        };
        assert!((score(2) / score(3) - 1.0).abs() < 0.15);
        assert!(score(0).abs() < score(2) / 10.0 && score(1).abs() < score(2) / 10.0);
    }
}
