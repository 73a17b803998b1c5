//! A network's weights, which are numbered in the order in which the network uses them.

use half::f16;
use safetensors::SafeTensors;
use sketchless_kernel::{Convolution, DepthwiseConvolution, Maps};

pub enum Layer {
    Dense(Convolution),
    Depthwise(DepthwiseConvolution),
    /// The slopes of a leaky ReLU.
    Slopes(Vec<f32>),
}

/// Panics on a malformed file, so use it only for the weights that are built in.
pub fn read_layers(file: &[u8]) -> Vec<Layer> {
    let tensors = SafeTensors::deserialize(file).expect("the built-in weights are whole");
    let layer = |number: usize| {
        let read = |part: &str| {
            let tensor = tensors.tensor(&format!("{number}.{part}")).ok()?;
            let halves = tensor.data().as_chunks().0.iter();
            let values: Vec<_> = halves.map(|&it| f16::from_le_bytes(it).to_f32()).collect();
            Some((values, tensor.shape().to_vec()))
        };
        let Some(((kernel, shape), (bias, _))) = read("kernel").zip(read("bias")) else {
            return Some(Layer::Slopes(read("slopes")?.0));
        };
        Some(match shape[..] {
            [size, _, _] => Layer::Depthwise(DepthwiseConvolution::new(size, kernel, bias)),
            _ => Layer::Dense(Convolution::new(shape[0], &kernel, &bias)),
        })
    };
    (0..).map_while(layer).collect()
}

/// The layers that a pass through a network has yet to use. Each call takes the next one or more.
pub struct Layers(pub std::slice::Iter<'static, Layer>);

impl Layers {
    pub fn convolve(&mut self, maps: &Maps, stride: usize) -> Maps {
        match self.0.next() {
            Some(Layer::Dense(layer)) => layer.apply(maps, stride),
            Some(Layer::Depthwise(layer)) => layer.apply(maps, stride),
            _ => unreachable!("the built-in weights have a convolution here"),
        }
    }

    /// A depthwise convolution, and then one of 1x1.
    pub fn separable(&mut self, maps: &Maps, stride: usize) -> Maps {
        let depthwise = self.convolve(maps, stride);
        self.convolve(&depthwise, 1)
    }

    pub fn leaky_relu(&mut self, maps: Maps) -> Maps {
        let Some(Layer::Slopes(slopes)) = self.0.next() else {
            unreachable!("the built-in weights have slopes here");
        };
        maps.leaky_relu(slopes)
    }

    /// Squeeze and excitation: a weight for each channel, from the channels' means.
    pub fn channel_weights(&mut self, maps: &Maps) -> Vec<f32> {
        let squeezed = self.convolve(&maps.averaged(), 1).relu();
        self.convolve(&squeezed, 1).sigmoid().values
    }
}
