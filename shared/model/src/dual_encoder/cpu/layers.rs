//! The record of a training pass through an encoder's layers.

use burn::prelude::*;
use burn::tensor::Gradients;
use sketchless_encoders::Pictures;
use sketchless_kernel::Panels;

use super::convolution::{Convolution, Input};
use super::normalisation::Activation;
use crate::dual_encoder::block::Block;
use crate::rows::numbers;

/// One training pass, with what its gradients need.
pub struct RecordedPass {
    layers: Vec<(Convolution, Activation)>,
    /// The pictures, and then what each convolution gave.
    maps: Vec<Vec<f32>>,
}

impl RecordedPass {
    /// Normalises by the batch, and moves the blocks' running statistics towards it.
    pub fn record(blocks: &[Block], pictures: Pictures) -> (Self, Pictures) {
        let (mut side, layers) = (pictures.side, Vec::new());
        let maps = vec![pictures.values];
        let mut pass = Self { layers, maps };
        for (layer, block) in blocks.iter().enumerate() {
            let convolution = convolution_of(block, side);
            side = convolution.output_side();
            let maps = convolution.forward(pass.input(layer));
            let statistics = Activation::statistics(&maps, convolution.outputs, side);
            let activation = activation_of(block, statistics, side);
            let device = block.norm.gamma.val().device();
            let seen = [&activation.mean, &activation.variance];
            block.follow_statistics(seen.map(|it| Tensor::from_floats(&it[..], &device)));
            pass.layers.push((convolution, activation));
            pass.maps.push(maps);
        }
        let (convolution, activation) = pass.layers.last().expect("an encoder has layers");
        let features = Pictures {
            values: activation.applied(&pass.maps[blocks.len()]),
            channels: convolution.outputs,
            side,
        };
        (pass, features)
    }

    /// Carries the features' gradient, `[pictures, channels, side, side]`, to the blocks' weights.
    pub fn backward(self, blocks: &[Block], of_features: Tensor<4>, gradients: &mut Gradients) {
        let device = of_features.device();
        let mut gradient = numbers(of_features.permute([0, 2, 3, 1]));
        for (layer, block) in blocks.iter().enumerate().rev() {
            let (convolution, activation) = &self.layers[layer];
            let of_norm = activation.backward(&self.maps[layer + 1], &mut gradient);
            for (weight, values) in [&block.norm.gamma, &block.norm.beta].iter().zip(of_norm) {
                (weight.val()).grad_replace(gradients, Tensor::from_floats(&values[..], &device));
            }
            let of_kernel = TensorData::new(
                convolution.kernel_gradient(self.input(layer), &gradient),
                [3, 3, convolution.inputs, convolution.outputs],
            );
            let of_kernel = Tensor::<4>::from_data(of_kernel, &device).permute([3, 2, 0, 1]);
            block.conv.weight.val().grad_replace(gradients, of_kernel);
            if layer > 0 {
                gradient = convolution.input_gradient(&gradient);
            }
        }
    }

    fn input(&self, layer: usize) -> Input<'_> {
        let before = layer.checked_sub(1);
        Input {
            maps: &self.maps[layer],
            activation: before.map(|before| &self.layers[before].1),
        }
    }
}

fn convolution_of(block: &Block, side: usize) -> Convolution {
    let kernel = block.conv.weight.val().without_autodiff();
    let [outputs, inputs, ..] = kernel.dims();
    let kernel = numbers(kernel.permute([2, 3, 1, 0]));
    Convolution {
        side,
        stride: block.conv.stride[0],
        inputs,
        outputs,
        panels: Panels::new(&kernel, &vec![0.0; outputs], 3),
        kernel,
    }
}

fn activation_of(block: &Block, statistics: [Vec<f32>; 2], side: usize) -> Activation {
    let weights = [&block.norm.gamma, &block.norm.beta].map(|weight| numbers(weight.val()));
    Activation::new(statistics, weights, block.norm.epsilon as f32, side)
}
