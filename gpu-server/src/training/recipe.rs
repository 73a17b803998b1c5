//! The network, the loss and the schedule of the default model.

use burn::prelude::*;
use burn::tensor::activation::log_softmax;
use serde::{Deserialize, Serialize};
use sketchless_shared::model::{Architecture, EncoderConfig, Layer};
use sketchless_shared::prepass::FrameFormat;

const WARM_UP_SHARE: f64 = 0.05;
/// Cosines are multiplied by this before the softmax.
const LOGIT_SCALE: f32 = 16.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: usize,
    pub batch: usize,
    pub learning_rate: f64,
    pub seed: u64,
}

impl Recipe {
    pub fn architecture(&self) -> Architecture {
        let layers = [(24, 2), (48, 2), (48, 1), (96, 2), (96, 1), (128, 2)];
        Architecture {
            frame: FrameFormat {
                side: 64,
                line_width: 1.2,
            },
            photo_side: 64,
            encoder: EncoderConfig {
                layers: layers
                    .map(|(channels, stride)| Layer { channels, stride })
                    .to_vec(),
                embedding_size: 128,
            },
        }
    }

    /// A straight rise and a straight fall to nothing, for steps counted from 1.
    pub fn learning_rate_at(&self, step: usize) -> f64 {
        let done = (step as f64 - 0.5) / self.steps as f64;

        self.learning_rate * (done / WARM_UP_SHARE).min((1.0 - done) / (1.0 - WARM_UP_SHARE))
    }
}

/// Symmetric InfoNCE: each frame must pick its photo out of the batch, and each photo its frame.
///
/// # Shapes
/// `frames` and `photos` are `[batch, embedding_size]`, with pairs in the same row.
pub fn contrastive_loss(frames: Tensor<2>, photos: Tensor<2>) -> Tensor<1> {
    let [batch, _] = frames.dims();
    let pairs = Tensor::<2>::eye(batch, &frames.device());
    let logits = frames.matmul(photos.transpose()) * LOGIT_SCALE;
    let both_ways = log_softmax(logits.clone(), 1) + log_softmax(logits, 0);
    (both_ways * pairs).sum() / (-2.0 * batch as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_is_nothing_when_right_and_log_batch_when_guessing() {
        let loss = |embeddings: Tensor<2>| {
            contrastive_loss(embeddings.clone(), embeddings).into_scalar::<f32>()
        };
        assert!(loss(Tensor::eye(4, &Device::flex())) < 1e-5);
        assert!((loss(Tensor::ones([4, 1], &Device::flex())) - 4f32.ln()).abs() < 1e-5);
    }
}
