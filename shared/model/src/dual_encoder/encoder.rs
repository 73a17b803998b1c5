use burn::nn::conv::Conv2dConfig;
use burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig, PaddingConfig2d};
use burn::prelude::*;
use burn::tensor::Gradients;
use serde::{Deserialize, Serialize};
use sketchless_core::embedding::Embedding;
use sketchless_encoders::{PictureEncoder, Pictures, ShapeEncoder};

use super::block::Block;
use super::cpu::RecordedPass;
use crate::rows::{maps_of, planes_of, read_rows};

/// A 3x3 convolution with BatchNorm and ReLU.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub channels: usize,
    pub stride: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EncoderConfig {
    pub layers: Vec<Layer>,
    pub embedding_size: usize,
}

impl EncoderConfig {
    /// An encoder for square pictures of `side` pixels and `channels` channels.
    pub fn init(&self, mut channels: usize, mut side: usize, device: &Device) -> Encoder {
        let mut blocks = Vec::new();
        for layer in &self.layers {
            let conv = Conv2dConfig::new([channels, layer.channels], [3, 3])
                .with_stride([layer.stride; 2])
                .with_padding(PaddingConfig2d::Explicit(1, 1, 1, 1))
                .with_bias(false)
                .init(device);
            let norm = BatchNormConfig::new(layer.channels).init(device);
            blocks.push(Block { conv, norm });
            channels = layer.channels;
            side = side.div_ceil(layer.stride);
        }
        let head = LinearConfig::new(channels * side * side, self.embedding_size)
            .with_bias(false)
            .init(device);
        let centring = BatchNormConfig::new(self.embedding_size).init(device);
        Encoder {
            blocks,
            head,
            centring,
        }
    }
}

/// Pictures to `[pictures, embedding_size]`, in rows of any length.
#[derive(Module, Debug)]
pub struct Encoder {
    pub(super) blocks: Vec<Block>,
    pub(super) head: Linear,
    /// Takes away what all embeddings have in common, which would let a few photos match everything.
    pub(super) centring: BatchNorm,
}

/// The part of a training pass that Burn has not recorded, if there is one.
pub(super) struct PendingBackward(Option<(RecordedPass, Tensor<4>)>);

impl PictureEncoder for Encoder {
    fn embed_pictures(&self, pictures: Pictures) -> anyhow::Result<Vec<Embedding>> {
        read_rows(self.forward(pictures))
    }
}

impl Encoder {
    fn forward(&self, pictures: Pictures) -> Tensor<2> {
        let maps = maps_of(pictures, &self.device());
        let maps = (self.blocks.iter()).fold(maps, |maps, block| block.forward(maps));
        self.project(maps.permute([0, 3, 1, 2]))
    }

    /// The quickest way to embed on this encoder's device.
    pub(super) fn frozen(&self) -> Box<dyn PictureEncoder> {
        match self.device() == Device::flex() {
            true => Box::new(ShapeEncoder::new(&self.plain_weights())),
            false => Box::new(self.clone()),
        }
    }

    pub(super) fn record(&self, pictures: Pictures) -> (Tensor<2>, PendingBackward) {
        let device = self.device();
        if device != Device::flex() {
            return (self.forward(pictures), PendingBackward(None));
        }
        let (pass, features) = RecordedPass::record(&self.blocks, pictures);
        let features = planes_of(features, &device).detach().require_grad();
        let embeddings = self.project(features.clone());
        (embeddings, PendingBackward(Some((pass, features))))
    }

    pub(super) fn complete(&self, pending: PendingBackward, gradients: &mut Gradients) {
        if let Some((pass, features)) = pending.0
            && let Some(of_features) = features.grad_remove(gradients)
        {
            pass.backward(&self.blocks, of_features, gradients);
        }
    }

    fn device(&self) -> Device {
        self.head.weight.val().device()
    }

    /// Flattened and not pooled, because where a line lies is much of what tells faces apart.
    fn project(&self, features: Tensor<4>) -> Tensor<2> {
        let embeddings = self.head.forward(features.flatten::<2>(1, 3));
        self.centring.forward(embeddings)
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Tolerance;
    use burn::tensor::activation::relu;

    use super::*;

    /// More pictures than one thread takes, with a side that one stride divides and the other does not.
    fn pictures() -> Pictures {
        let values = (0..40 * 10 * 10 * 2).map(|at| (at as f32).powf(1.3).sin() + 0.5);
        Pictures {
            values: values.collect(),
            side: 10,
            channels: 2,
        }
    }

    fn assert_close<const D: usize>(found: Tensor<D>, expected: Tensor<D>) {
        let tolerance = Tolerance::rel_abs(1e-3, 1e-4);
        (found.into_data()).assert_approx_eq::<f32>(&expected.into_data(), tolerance);
    }

    fn with_burns_layers(encoder: &Encoder) -> Tensor<2> {
        let planes = planes_of(pictures(), &encoder.device());
        encoder.project(encoder.blocks.iter().fold(planes, |planes, block| {
            relu(block.norm.forward(block.conv.forward(planes)))
        }))
    }

    #[test]
    fn the_cpus_layers_train_and_embed_as_burn_does() {
        assert_as_burn(true);
    }

    #[test]
    fn the_gpus_blocks_train_and_embed_as_burn_does() {
        assert_as_burn(false);
    }

    fn assert_as_burn(is_on_cpu: bool) {
        let device = Device::flex().autodiff();
        let layers = [(6, 2), (5, 1), (7, 2)].map(|(channels, stride)| Layer { channels, stride });
        let config = EncoderConfig {
            layers: layers.into(),
            embedding_size: 4,
        };
        device.seed(1);
        let ours = config.init(2, 10, &device);
        let burns = config.init(2, 10, &device);
        let burns = burns.load_record(ours.clone().into_record());
        let loss = |embeddings: Tensor<2>| (embeddings + 0.3).sin().sum();

        let (embeddings, pending) = match is_on_cpu {
            true => ours.record(pictures()),
            false => (ours.forward(pictures()), PendingBackward(None)),
        };
        let mut found = loss(embeddings).backward();
        ours.complete(pending, &mut found);
        let expected = loss(with_burns_layers(&burns)).backward();
        for (ours, burns) in ours.blocks.iter().zip(&burns.blocks) {
            assert_close(
                ours.conv.weight.grad(&found).unwrap(),
                burns.conv.weight.grad(&expected).unwrap(),
            );
            for (ours, burns) in [
                (&ours.norm.gamma, &burns.norm.gamma),
                (&ours.norm.beta, &burns.norm.beta),
            ] {
                assert_close(ours.grad(&found).unwrap(), burns.grad(&expected).unwrap());
            }
        }

        // The pass has moved the running statistics, which embedding uses.
        let (ours, burns) = (ours.valid(), burns.valid());
        let rows = match is_on_cpu {
            true => ours.frozen().embed_pictures(pictures()),
            false => ours.embed_pictures(pictures()),
        };
        assert_close(
            crate::from_rows(&rows.unwrap(), &Device::flex()),
            with_burns_layers(&burns),
        );
    }
}
