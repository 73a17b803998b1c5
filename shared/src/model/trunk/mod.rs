//! An encoder's convolutions on the CPU, with their gradients worked out by hand.
//!
//! Burn's CPU backend spends most of such small layers on moving numbers about. The weights stay
//! in the Burn module, and a test holds these results to Burn's own.

mod convolution;
mod normalisation;
mod panels;

use burn::prelude::*;
use burn::tensor::Gradients;

use super::batch::Pictures;
use super::encoder::Block;
use convolution::{Convolution, Input};
use normalisation::Activation;
use panels::Panels;

/// The blocks as they stand, for embedding.
#[derive(Debug)]
pub(super) struct Trunk(Vec<(Convolution, Activation)>);

impl Trunk {
    pub fn new(blocks: &[Block], mut side: usize) -> Self {
        let freeze = |block: &Block| {
            let convolution = convolution_of(block, side);
            side = convolution.output_side();
            let running = [&block.norm.running_mean, &block.norm.running_var];
            let statistics = running.map(|state| numbers(state.value_sync()));
            (convolution, activation_of(block, statistics, side))
        };
        Self(blocks.iter().map(freeze).collect())
    }

    pub fn forward(&self, pictures: Pictures) -> Pictures {
        let (mut maps, mut pending) = (pictures.values, None);
        for (convolution, activation) in &self.0 {
            maps = convolution.forward(Input {
                maps: &maps,
                activation: pending.replace(activation),
            });
        }
        self.finished(&maps)
    }

    fn finished(&self, maps: &[f32]) -> Pictures {
        let (convolution, activation) = self.0.last().expect("an encoder has layers");
        Pictures {
            values: activation.applied(maps),
            side: convolution.output_side(),
            channels: convolution.outputs,
        }
    }
}

/// One training pass, with what its gradients need.
pub(super) struct Tape {
    trunk: Trunk,
    /// The pictures, and then what each convolution gave.
    maps: Vec<Vec<f32>>,
}

impl Tape {
    /// Normalises by the batch, and moves the blocks' running statistics towards it.
    pub fn record(blocks: &[Block], pictures: Pictures) -> (Self, Pictures) {
        let (mut side, trunk) = (pictures.side, Trunk(Vec::new()));
        let maps = vec![pictures.values];
        let mut tape = Self { trunk, maps };
        for (layer, block) in blocks.iter().enumerate() {
            let convolution = convolution_of(block, side);
            side = convolution.output_side();
            let maps = convolution.forward(tape.input(layer));
            let statistics = Activation::statistics(&maps, convolution.outputs, side);
            let activation = activation_of(block, statistics, side);
            let device = block.norm.gamma.val().device();
            let seen = [&activation.mean, &activation.variance];
            block.follow_statistics(seen.map(|it| Tensor::from_floats(&it[..], &device)));
            tape.trunk.0.push((convolution, activation));
            tape.maps.push(maps);
        }
        let features = tape.trunk.finished(&tape.maps[blocks.len()]);
        (tape, features)
    }

    /// Carries the features' gradient, `[pictures, channels, side, side]`, to the blocks' weights.
    pub fn backward(self, blocks: &[Block], of_features: Tensor<4>, gradients: &mut Gradients) {
        let device = of_features.device();
        let mut gradient = numbers(of_features.permute([0, 2, 3, 1]));
        for (layer, block) in blocks.iter().enumerate().rev() {
            let (convolution, activation) = &self.trunk.0[layer];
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
        Input {
            maps: &self.maps[layer],
            activation: layer.checked_sub(1).map(|before| &self.trunk.0[before].1),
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
        panels: Panels::new(&kernel, outputs),
        kernel,
    }
}

fn activation_of(block: &Block, statistics: [Vec<f32>; 2], side: usize) -> Activation {
    let weights = [&block.norm.gamma, &block.norm.beta].map(|weight| numbers(weight.val()));
    Activation::new(statistics, weights, block.norm.epsilon as f32, side)
}

fn numbers<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    (tensor.try_into_vec_as()).expect("a tensor on the CPU can be read")
}
