//! Losses over `[batch, dimension]` embeddings, with pairs in the same row.

use burn::prelude::*;
use burn::tensor::activation::{log_softmax, relu};
use sketchless_model::dual_encoder::{Example, TRAITS, split_traits};
use sketchless_model::{from_rows, unit_rows};

/// The cosines of a frame whose numbers are about 1 are multiplied by this before the softmax.
const LOGIT_SCALE: f32 = 12.0;
const TRAITS_SHARE: f32 = 1.0;
const MARGIN: f32 = 0.3;

/// Symmetric InfoNCE: each frame must pick its photo out of the batch, and each photo its frame.
/// A frame's row keeps its length, so that one which shows little can be unsure.
pub fn contrastive(frames: Tensor<2>, photos: Tensor<2>) -> Tensor<1> {
    let [batch, size] = frames.dims();
    let pairs = Tensor::<2>::eye(batch, &frames.device());
    let logits =
        frames.matmul(unit_rows(photos).transpose()) * (LOGIT_SCALE / (size as f32).sqrt());
    let both_ways = log_softmax(logits.clone(), 1) + log_softmax(logits, 0);
    (both_ways * pairs).sum() / (-2.0 * batch as f32)
}

/// [`contrastive`] on the columns for shape, and the squared error of those for traits. A frame is
/// held to its photo's traits, so it learns to say "usual" of what is not drawn yet.
pub fn with_traits(frames: Tensor<2>, photos: Tensor<2>, examples: &[Example]) -> Tensor<1> {
    let column = |of: fn(&Example) -> [f32; TRAITS]| {
        from_rows(&Vec::from_iter(examples.iter().map(of)), &frames.device())
    };
    let truth = column(|example| example.traits.unwrap_or_default());
    let is_known = column(|example| [example.traits.is_some().into(); TRAITS]);
    let error = |found: Tensor<2>| ((found - truth.clone()).square() * is_known.clone()).mean();
    let [(frames, drawn), (photos, seen)] = [frames, photos].map(split_traits);
    contrastive(frames, photos) + (error(drawn) + error(seen)) * TRAITS_SHARE
}

/// The triplet loss of unit rows, averaged over the heads. Each other photo of the batch is the negative in
/// turn, which has the expectation of one random negative and needs no third picture.
pub fn triplet(heads: impl IntoIterator<Item = (Tensor<2>, Tensor<2>)>) -> Tensor<1> {
    let of_head = |(frames, photos): (Tensor<2>, Tensor<2>)| {
        let [batch, _] = frames.dims();
        let pairs = Tensor::<2>::eye(batch, &frames.device());
        // The root's slope is infinite at zero.
        let squares = (frames.matmul(photos.transpose()) * -2.0 + 2.0).clamp_min(1e-8);
        let distances = squares.sqrt();
        let own = (distances.clone() * pairs.clone()).sum_dim(1);
        let hinges = relu(own - distances + MARGIN) * (-pairs + 1.0);
        hinges.sum() / (batch * (batch - 1)) as f32
    };
    Tensor::cat(heads.into_iter().map(of_head).collect(), 0).mean()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contrastive_loss_is_nothing_when_right_and_log_batch_when_guessing() {
        let loss = |rows: Tensor<2>| contrastive(rows.clone(), rows).into_scalar::<f32>();
        assert!(loss(Tensor::eye(4, &Device::flex()) * 3.0) < 1e-5);
        assert!((loss(Tensor::ones([4, 1], &Device::flex())) - 4f32.ln()).abs() < 1e-5);
    }

    #[test]
    fn the_triplet_loss_is_the_margin_plus_how_much_closer_the_negative_is() {
        let loss = |frames: [[f32; 2]; 2]| {
            let photos = Tensor::eye(2, &Device::flex());
            triplet([(Tensor::from_floats(frames, &photos.device()), photos)]).into_scalar::<f32>()
        };
        assert_eq!(loss([[1.0, 0.0], [0.0, 1.0]]), 0.0);
        assert!((loss([[0.0, 1.0], [0.0, 1.0]]) - (2f32.sqrt() + 0.3) / 2.0).abs() < 1e-3);
    }
}
