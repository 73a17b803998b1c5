//! The base model of "Sketch Less Face Image Retrieval": equations 1 to 3.

use burn::nn::{BatchNorm, BatchNormConfig, Initializer, Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::activation::{relu, softmax};

use super::inception::{CHANNELS, Inception};
use super::{Picture, unit_rows};

const ATTENTION_WIDTH: usize = 512;

/// One network for sketches and photos, with a linear map for each size of embedding.
#[derive(Module, Debug)]
pub struct B1 {
    pub backbone: Backbone,
    pub heads: LinearHeads,
}

/// InceptionV3 with soft spatial attention.
#[derive(Module, Debug)]
pub struct Backbone {
    inception: Inception,
    attention_hidden: Linear,
    attention_norm: BatchNorm,
    attention_score: Linear,
}

#[derive(Module, Debug)]
pub struct LinearHeads {
    maps: Vec<Linear>,
}

impl B1 {
    pub fn new(inception: Inception, dimensions: &[usize], device: &Device) -> Self {
        let map = |&dimension: &usize| kaiming(CHANNELS, dimension, device);
        Self {
            backbone: Backbone::new(inception, device),
            heads: LinearHeads {
                maps: dimensions.iter().map(map).collect(),
            },
        }
    }
}

impl LinearHeads {
    /// # Shapes
    /// `[batch, 2048]` to `[batch, dimension]` for each head
    pub fn forward(&self, features: Tensor<2>) -> Vec<Tensor<2>> {
        let project = |map: &Linear| unit_rows(map.forward(features.clone()));
        self.maps.iter().map(project).collect()
    }
}

impl Backbone {
    pub fn new(inception: Inception, device: &Device) -> Self {
        Self {
            inception,
            attention_hidden: kaiming(CHANNELS, ATTENTION_WIDTH, device),
            attention_norm: BatchNormConfig::new(ATTENTION_WIDTH).init(device),
            attention_score: kaiming(ATTENTION_WIDTH, 1, device),
        }
    }

    /// # Shapes
    /// `[pictures, 2048]`, in rows of unit length
    pub fn forward(&self, pictures: &[Picture], device: &Device) -> Tensor<2> {
        let maps = self.inception.forward(pictures, device);
        let positions = maps.side * maps.side;
        let rows = unit_rows(maps.rows);
        let hidden = self.attention_hidden.forward(rows.clone());
        let scores = self
            .attention_score
            .forward(relu(self.attention_norm.forward(hidden)));
        let attention = softmax(scores.reshape([pictures.len(), positions, 1]), 1);
        let attended = rows.reshape([pictures.len(), positions, CHANNELS]) * (attention + 1.0);
        unit_rows(attended.max_dim(1).flatten(0, 1))
    }
}

fn kaiming(inputs: usize, outputs: usize, device: &Device) -> Linear {
    LinearConfig::new(inputs, outputs)
        .with_initializer(Initializer::KaimingNormal {
            gain: std::f64::consts::SQRT_2,
            fan_out_only: false,
        })
        .init(device)
}
