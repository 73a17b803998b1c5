//! The layers that both towers are made of. Fields have the names of the published weights.

use burn::nn::{LayerNorm, LayerNormConfig, Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::activation::{sigmoid, softmax};

pub const WIDTH: usize = 768;
pub const HIDDEN_WIDTH: usize = 3072;
const HEADS: usize = 12;
const LAYERS: usize = 12;

#[derive(Module, Debug)]
pub struct Layer {
    layer_norm1: LayerNorm,
    q_proj: Linear,
    k_proj: Linear,
    v_proj: Linear,
    out_proj: Linear,
    layer_norm2: LayerNorm,
    fc1: Linear,
    fc2: Linear,
}

pub fn layers(device: &Device) -> Vec<Layer> {
    let square = || linear(WIDTH, WIDTH, device);
    let layer = |_| Layer {
        layer_norm1: layer_norm(device),
        q_proj: square(),
        k_proj: square(),
        v_proj: square(),
        out_proj: square(),
        layer_norm2: layer_norm(device),
        fc1: linear(WIDTH, HIDDEN_WIDTH, device),
        fc2: linear(HIDDEN_WIDTH, WIDTH, device),
    };
    (0..LAYERS).map(layer).collect()
}

pub fn linear(inputs: usize, outputs: usize, device: &Device) -> Linear {
    LinearConfig::new(inputs, outputs).init(device)
}

pub fn layer_norm(device: &Device) -> LayerNorm {
    LayerNormConfig::new(WIDTH).with_epsilon(1e-6).init(device)
}

/// Takes `[sequences, tokens, WIDTH]`, and gives a row for each token of each sequence.
pub fn encode(layers: &[Layer], tokens: Tensor<3>) -> Tensor<2> {
    let [sequences, ..] = tokens.dims();
    layers.iter().fold(tokens.flatten(0, 1), |rows, layer| {
        let normal = layer.layer_norm1.forward(rows.clone());
        let projections = [&layer.q_proj, &layer.k_proj, &layer.v_proj];
        let attended = attend(projections.map(|it| it.forward(normal.clone())), sequences);
        let rows = rows + layer.out_proj.forward(attended);
        let hidden = layer.fc1.forward(layer.layer_norm2.forward(rows.clone()));
        rows + layer.fc2.forward(gelu(hidden))
    })
}

pub fn attend(queries_keys_values: [Tensor<2>; 3], sequences: usize) -> Tensor<2> {
    let [queries, keys, values] = queries_keys_values.map(|rows| {
        let tokens = rows.dims()[0] / sequences;
        rows.reshape([sequences, tokens, HEADS, WIDTH / HEADS])
            .swap_dims(1, 2)
    });
    let scores = (queries / ((WIDTH / HEADS) as f32).sqrt()).matmul(keys.transpose());
    let mixed = softmax(scores, 3).matmul(values).swap_dims(1, 2);
    mixed.reshape([-1, WIDTH as i64])
}

/// The same as GELU's usual approximation by tanh, in fewer passes over the numbers.
pub fn gelu(values: Tensor<2>) -> Tensor<2> {
    let slope = values.clone().square() * 0.071_354_82 + 1.595_769;
    sigmoid(values.clone() * slope) * values
}
