use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig, PaddingConfig2d};
use burn::prelude::*;
use burn::tensor::activation::relu;
use serde::{Deserialize, Serialize};

use super::unit_rows;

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
            blocks.push(Block {
                conv,
                norm: BatchNormConfig::new(layer.channels).init(device),
            });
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

#[derive(Module, Debug)]
struct Block {
    conv: Conv2d,
    norm: BatchNorm,
}

/// Pictures to embeddings of unit length.
#[derive(Module, Debug)]
pub struct Encoder {
    blocks: Vec<Block>,
    head: Linear,
    /// Takes away what all embeddings have in common, which would let a few photos match everything.
    centring: BatchNorm,
}

impl Encoder {
    /// # Shapes
    /// `[batch, channels, side, side]` to `[batch, embedding_size]`
    pub fn forward(&self, pictures: Tensor<4>) -> Tensor<2> {
        let features = self.blocks.iter().fold(pictures, |features, block| {
            relu(block.norm.forward(block.conv.forward(features)))
        });
        // Flattened and not pooled, because where a line lies is much of what tells faces apart.
        let embeddings = self.head.forward(features.flatten::<2>(1, 3));
        unit_rows(self.centring.forward(embeddings))
    }
}
