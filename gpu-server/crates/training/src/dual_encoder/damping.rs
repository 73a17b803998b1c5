//! Fits [`sketchless_model::dual_encoder::DualEncoder::damping`] to real people's doodles.

use anyhow::Result;
use burn::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_model::{from_rows, read_rows};

use crate::directions::strongest_directions;

pub const DAMPED_DIRECTIONS: usize = 8;
/// At 0.5, the doodles would vary as little along the damped directions as along the next one.
const STRENGTH: f32 = 0.35;
/// Keeps the directions apart where there are only a few doodles.
const RIDGE: f32 = 1e-4;

/// `doodles` are embeddings of unit length. Their mean is not taken away, since it is the main thing to damp.
pub fn damping(doodles: &[Embedding], count: usize) -> Result<Vec<Embedding>> {
    let cpu = Device::flex();
    let (rows, identity) = (
        from_rows(doodles, &cpu),
        Tensor::eye(doodles[0].len(), &cpu),
    );
    let moments =
        rows.clone().transpose().matmul(rows) / doodles.len() as f32 + identity.clone() * RIDGE;
    let directions = strongest_directions(&moments, &identity, count + 1)?;
    let strengths = (directions.clone().matmul(moments) * directions.clone()).sum_dim(1);
    let kept = (strengths.clone().narrow(0, count, 1) / strengths).powf_scalar(STRENGTH);
    read_rows((directions * (-kept + 1.0).clamp_min(0.0).sqrt()).narrow(0, 0, count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_doodles_share_is_damped_and_what_tells_them_apart_is_not() {
        let doodles = [
            vec![0.8, 0.0, 0.6],
            vec![0.8, 0.0, -0.6],
            vec![0.8, 0.6, 0.0],
            vec![0.8, -0.6, 0.0],
        ];
        let [shared, across, down] = damping(&doodles, 1).unwrap()[0][..] else {
            panic!("a row has three numbers")
        };
        assert!((1.0 - shared * shared - (0.18f32 / 0.64).powf(STRENGTH)).abs() < 1e-3);
        assert!(across.abs() + down.abs() < 1e-3);
    }
}
