//! Losses over `[batch, dimension]` embeddings, with pairs in the same row.

use burn::prelude::*;
use burn::tensor::activation::{log_softmax, relu};
use sketchless_model::dual_encoder::Example;
use sketchless_model::{from_rows, unit_rows};

/// The cosines of a frame whose numbers are about 1 are multiplied by this before the softmax.
const LOGIT_SCALE: f32 = 12.0;
const MARGIN: f32 = 0.3;

/// Symmetric InfoNCE: each frame must pick its photo out of the batch, and each photo its frame.
/// A frame's row keeps its length, so that one which shows little can be unsure.
fn contrastive(frames: Tensor<2>, photos: Tensor<2>) -> Tensor<1> {
    let [batch, size] = frames.dims();
    let pairs = Tensor::<2>::eye(batch, &frames.device());
    let logits =
        frames.matmul(unit_rows(photos).transpose()) * (LOGIT_SCALE / (size as f32).sqrt());
    let both_ways = log_softmax(logits.clone(), 1) + log_softmax(logits, 0);
    (both_ways * pairs).sum() / (-2.0 * batch as f32)
}

/// [`contrastive`] for shape and, apart from it, for meaning if the model has that. Under one loss,
/// the encoder would trust the shape of a head above all, and people draw shapes badly.
pub fn shape_and_meaning(frames: Tensor<2>, shapes: Tensor<2>, examples: &[Example]) -> Tensor<1> {
    let meanings: Option<Vec<_>> = examples.iter().map(|it| it.meaning.as_ref()).collect();
    let Some(meanings) = meanings.map(|rows| from_rows(&rows, &frames.device())) else {
        return contrastive(frames, shapes);
    };
    let [shape_size, meaning_size] = [&shapes, &meanings].map(|rows| rows.dims()[1]);
    contrastive(frames.clone().narrow(1, 0, shape_size), shapes)
        + contrastive(frames.narrow(1, shape_size, meaning_size), meanings)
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
