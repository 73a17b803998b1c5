//! The operations of those networks, with the only settings that they use. Maps are
//! `[1, channels, height, width]`, and a network without dense layers takes any size.

use burn::prelude::*;
use burn::tensor::activation::{hard_swish, relu, sigmoid};
use burn::tensor::module::{conv_transpose2d, conv2d, interpolate, max_pool2d};
use burn::tensor::ops::{
    ConvOptions, ConvTransposeOptions, InterpolateMode, InterpolateOptions, MaxPoolOptions,
};

use super::flatbuffer::Table;

pub const DEQUANTIZE: u8 = 6;

pub enum Operation {
    Convolve {
        kernel: Tensor<4>,
        bias: Tensor<1>,
        stride: usize,
        is_padded: bool,
    },
    /// A transposed convolution that doubles the size.
    Spread(Tensor<4>, Tensor<1>),
    Add,
    Multiply,
    Average,
    Halve,
    Double,
    PadChannelsTo(usize),
    Relu,
    LeakyRelu(Tensor<4>),
    HardSwish,
    Sigmoid,
    Keep,
}

impl Operation {
    /// `code` is a `BuiltinOperator` of the schema, and `channels` those of the result.
    pub fn new(
        code: u8,
        options: Option<Table>,
        weights: Vec<&TensorData>,
        channels: usize,
    ) -> Self {
        let device = Device::flex();
        let kernel = |axes: [usize; 4]| {
            let permuted = Tensor::<4>::from_data(weights[0].clone(), &device).permute(axes);
            // Laid out in the new order once, and not at every use.
            Tensor::from_data(permuted.into_data(), &device)
        };
        let bias = || Tensor::from_data(weights[1].clone(), &device);
        let convolve = |axes| {
            let options = options.expect("a convolution has options");
            Self::Convolve {
                kernel: kernel(axes),
                bias: bias(),
                stride: options.number(1),
                is_padded: options.byte(0) == 0,
            }
        };
        match code {
            0 => Self::Add,
            1 => Self::Average,
            3 => convolve([0, 3, 1, 2]),
            4 => convolve([3, 0, 1, 2]),
            14 => Self::Sigmoid,
            17 => Self::Halve,
            18 => Self::Multiply,
            19 => Self::Relu,
            22 => Self::Keep,
            23 => Self::Double,
            32 => Self::Spread(kernel([3, 0, 1, 2]), bias()),
            34 => Self::PadChannelsTo(channels),
            54 => {
                let slopes = Tensor::<3>::from_data(weights[0].clone(), &device);
                Self::LeakyRelu(slopes.reshape([1, channels, 1, 1]))
            }
            117 => Self::HardSwish,
            _ => unreachable!("no built-in network has operation {code}"),
        }
    }

    pub fn apply(&self, mut inputs: Vec<Tensor<4>>) -> Tensor<4> {
        let maps = inputs.remove(0);
        let [_, channels, height, width] = maps.dims();
        match self {
            Self::Convolve {
                kernel,
                bias,
                stride,
                is_padded,
            } => {
                let [_, read, size, _] = kernel.dims();
                // Of an odd amount, the larger half goes after the map.
                let padding = [height, width].map(|extent| {
                    let needed = (extent.div_ceil(*stride) - 1) * stride + size;
                    let amount = needed.saturating_sub(extent) * usize::from(*is_padded);
                    (amount / 2, amount.div_ceil(2))
                });
                let options =
                    ConvOptions::new_with_padding([*stride; 2], padding, [1; 2], channels / read);
                conv2d(maps, kernel.clone(), Some(bias.clone()), options)
            }
            Self::Spread(kernel, bias) => {
                let options = ConvTransposeOptions::new([2; 2], [0; 2], [0; 2], [1; 2], 1);
                conv_transpose2d(maps, kernel.clone(), Some(bias.clone()), options)
            }
            Self::Add => maps + inputs.remove(0),
            Self::Multiply => maps * inputs.remove(0),
            Self::Average => (maps.flatten::<3>(2, 3).mean_dim(2)).unsqueeze_dim(3),
            Self::Halve => max_pool2d(maps, MaxPoolOptions::new([2; 2])),
            Self::Double => {
                let options = InterpolateOptions::new(InterpolateMode::Bilinear)
                    .with_align_corners(false)
                    .with_output_size([2 * height, 2 * width]);
                interpolate(maps, options)
            }
            Self::PadChannelsTo(all) => {
                let zeros = Tensor::zeros([1, all - channels, height, width], &maps.device());
                Tensor::cat(vec![maps, zeros], 1)
            }
            Self::Relu => relu(maps),
            Self::LeakyRelu(slopes) => {
                let positive = relu(maps.clone());
                (maps - positive.clone()) * slopes.clone() + positive
            }
            Self::HardSwish => hard_swish(maps),
            Self::Sigmoid => sigmoid(maps),
            Self::Keep => maps,
        }
    }
}
