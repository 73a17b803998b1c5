//! The image tower and the text tower. Fields have the names of the published weights.

use burn::module::Param;
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::{Embedding, EmbeddingConfig, Initializer, LayerNorm, Linear};
use burn::prelude::*;
use rayon::prelude::*;

use super::tokenizer::{TEXT_LENGTH, TOKENS};
use super::transformer::{
    HIDDEN_WIDTH, Layer, WIDTH, attend, encode, gelu, layer_norm, layers, linear,
};
use crate::rows::uploaded;

pub const PHOTO_SIDE: usize = 224;
const PATCH_SIDE: usize = 16;
const PATCHES_A_ROW: usize = PHOTO_SIDE / PATCH_SIDE;
const PATCHES: usize = PATCHES_A_ROW * PATCHES_A_ROW;
const PATCH_NUMBERS: usize = 3 * PATCH_SIDE * PATCH_SIDE;

#[derive(Module, Debug)]
pub struct Towers {
    pub vision_model: ImageTower,
    pub text_model: TextTower,
}

#[derive(Module, Debug)]
pub struct ImageTower {
    patch_embedding: Conv2d,
    position_embedding: Embedding,
    layers: Vec<Layer>,
    post_layernorm: LayerNorm,
    head: AttentionPool,
}

/// One learned query, which attends to all the patches.
#[derive(Module, Debug)]
struct AttentionPool {
    probe: Param<Tensor<3>>,
    in_proj_weight: Param<Tensor<2>>,
    in_proj_bias: Param<Tensor<1>>,
    out_proj: Linear,
    layernorm: LayerNorm,
    fc1: Linear,
    fc2: Linear,
}

#[derive(Module, Debug)]
pub struct TextTower {
    token_embedding: Embedding,
    position_embedding: Embedding,
    layers: Vec<Layer>,
    final_layer_norm: LayerNorm,
    head: Linear,
}

impl Towers {
    pub fn new(device: &Device) -> Self {
        let embedding = |rows| EmbeddingConfig::new(rows, WIDTH).init(device);
        Self {
            vision_model: ImageTower {
                patch_embedding: Conv2dConfig::new([3, WIDTH], [PATCH_SIDE; 2]).init(device),
                position_embedding: embedding(PATCHES),
                layers: layers(device),
                post_layernorm: layer_norm(device),
                head: AttentionPool {
                    probe: Initializer::Zeros.init([1, 1, WIDTH], device),
                    in_proj_weight: Initializer::Zeros.init([3 * WIDTH, WIDTH], device),
                    in_proj_bias: Initializer::Zeros.init([3 * WIDTH], device),
                    out_proj: linear(WIDTH, WIDTH, device),
                    layernorm: layer_norm(device),
                    fc1: linear(WIDTH, HIDDEN_WIDTH, device),
                    fc2: linear(HIDDEN_WIDTH, WIDTH, device),
                },
            },
            text_model: TextTower {
                token_embedding: embedding(TOKENS),
                position_embedding: embedding(TEXT_LENGTH),
                layers: layers(device),
                final_layer_norm: layer_norm(device),
                head: linear(WIDTH, WIDTH, device),
            },
        }
    }
}

impl ImageTower {
    pub fn forward(&self, photos: &[&[u8]]) -> Tensor<2> {
        let (count, positions) = (photos.len(), self.position_embedding.weight.val());
        let values: Vec<_> = photos.par_iter().map(|photo| patches(photo)).collect();
        let patches = uploaded(
            values.concat(),
            [count * PATCHES, PATCH_NUMBERS],
            &positions.device(),
        );
        // The patches do not overlap, so their convolution is one product.
        let kernel = self
            .patch_embedding
            .weight
            .val()
            .reshape([WIDTH, PATCH_NUMBERS]);
        let bias = self
            .patch_embedding
            .bias
            .as_ref()
            .expect("it is made with one")
            .val();
        let tokens = patches
            .matmul(kernel.transpose())
            .reshape([count, PATCHES, WIDTH]);
        let rows = encode(
            &self.layers,
            tokens + (positions + bias.unsqueeze()).unsqueeze(),
        );
        self.head.forward(self.post_layernorm.forward(rows), count)
    }
}

/// By patch, then channel, row and column, from -1 to 1.
fn patches(photo: &[u8]) -> Vec<f32> {
    let shade = |at: usize| {
        let (patch, within) = (at / PATCH_NUMBERS, at % PATCH_NUMBERS);
        let row = patch / PATCHES_A_ROW * PATCH_SIDE + within / PATCH_SIDE % PATCH_SIDE;
        let column = patch % PATCHES_A_ROW * PATCH_SIDE + within % PATCH_SIDE;
        f32::from(photo[3 * (row * PHOTO_SIDE + column) + within / PATCH_SIDE.pow(2)]) / 127.5 - 1.0
    };
    (0..PATCHES * PATCH_NUMBERS).map(shade).collect()
}

impl AttentionPool {
    fn forward(&self, patches: Tensor<2>, photos: usize) -> Tensor<2> {
        let project = |rows: Tensor<2>, part: usize| {
            let weight = self.in_proj_weight.val().narrow(0, part * WIDTH, WIDTH);
            let bias = self.in_proj_bias.val().narrow(0, part * WIDTH, WIDTH);
            rows.matmul(weight.transpose()) + bias.unsqueeze()
        };
        let query = project(self.probe.val().reshape([1, WIDTH]), 0).repeat_dim(0, photos);
        let attended = attend(
            [query, project(patches.clone(), 1), project(patches, 2)],
            photos,
        );
        let pooled = self.out_proj.forward(attended);
        let hidden = self.fc1.forward(self.layernorm.forward(pooled.clone()));
        pooled + self.fc2.forward(gelu(hidden))
    }
}

impl TextTower {
    /// Takes [`TEXT_LENGTH`] tokens for each text.
    pub fn forward(&self, tokens: Vec<i32>) -> Tensor<2> {
        let (count, positions) = (
            tokens.len() / TEXT_LENGTH,
            self.position_embedding.weight.val(),
        );
        let tokens = Tensor::from_data(
            TensorData::new(tokens, [count, TEXT_LENGTH]),
            &positions.device(),
        );
        let rows = encode(
            &self.layers,
            self.token_embedding.forward(tokens) + positions.unsqueeze(),
        );
        let last = rows
            .reshape([count, TEXT_LENGTH, WIDTH])
            .narrow(1, TEXT_LENGTH - 1, 1);
        self.head
            .forward(self.final_layer_norm.forward(last.reshape([count, WIDTH])))
    }
}
