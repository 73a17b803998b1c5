//! [`MobileNet`] on the CPU kernel, with each BatchNorm folded into its convolution. It takes less
//! time than finding the face does, so it runs here even if there is a GPU.

use burn::nn::conv::Conv2d;
use burn::prelude::*;
use sketchless_core::embedding::Embedding;
use sketchless_kernel::{Convolution, DepthwiseConvolution, Maps};

use crate::dual_encoder::block::Block;
use crate::dual_encoder::mobilenet::{
    Bottleneck, FIRST_WITH_HARD_SWISH, FIXED_BOTTLENECKS, MobileNet,
};
use crate::rows::numbers;

const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

pub struct CpuMobileNet {
    stem: Convolution,
    bottlenecks: Vec<CpuBottleneck>,
    last: Convolution,
    head: Convolution,
    output: Convolution,
}

struct CpuBottleneck {
    widen: Option<Convolution>,
    depthwise: DepthwiseConvolution,
    stride: usize,
    gate: Vec<Convolution>,
    narrow: Convolution,
    activation: fn(Maps) -> Maps,
}

impl CpuMobileNet {
    pub fn new(MobileNet { backbone, output }: &MobileNet) -> Self {
        let bottlenecks = backbone.blocks.iter().flatten().enumerate();
        let bias = output.bias.as_ref().expect("it is made with one").val();
        Self {
            stem: normalised(&backbone.stem),
            bottlenecks: bottlenecks.map(CpuBottleneck::new).collect(),
            last: normalised(&backbone.last),
            head: with_bias(&backbone.head),
            output: Convolution::new(1, &numbers(output.weight.val()), &numbers(bias)),
        }
    }

    /// The part that training leaves alone. `photo` is the colours of a square whose side is one
    /// more than a multiple of 32, at which the kernel pads as PyTorch does.
    pub fn early_maps(&self, photo: &[u8]) -> Maps {
        let standard = |pixel: &[u8; 3]| {
            [0, 1, 2].map(|at| {
                (f32::from(pixel[at]) / 255.0 - IMAGENET_MEAN[at]) / IMAGENET_DEVIATION[at]
            })
        };
        let pixels: Vec<_> = photo.as_chunks().0.iter().map(standard).collect();
        let side = pixels.len().isqrt();
        let input = Maps {
            values: pixels.into_flattened(),
            height: side,
            width: side,
            channels: 3,
        };
        through(
            &self.bottlenecks[..FIXED_BOTTLENECKS],
            self.stem.apply(&input, 2).hard_swish(),
        )
    }

    /// The numbers before the last layer.
    pub fn features(&self, photo: &[u8]) -> Maps {
        let maps = through(
            &self.bottlenecks[FIXED_BOTTLENECKS..],
            self.early_maps(photo),
        );
        self.head
            .apply(&self.last.apply(&maps, 1).hard_swish().averaged(), 1)
            .hard_swish()
    }

    /// The mean for the photo and its mirror image, whose errors differ.
    pub fn embed_both_ways(&self, photo: &[u8]) -> Embedding {
        let (pixels, _) = photo.as_chunks::<3>();
        let mirrored = pixels
            .chunks(pixels.len().isqrt())
            .flat_map(|row| row.iter().rev());
        let mirrored: Vec<_> = mirrored.flatten().copied().collect();
        let (plain, mirrored) = rayon::join(|| self.embed(photo), || self.embed(&mirrored));
        plain
            .iter()
            .zip(mirrored)
            .map(|(a, b)| (a + b) / 2.0)
            .collect()
    }

    pub fn embed(&self, photo: &[u8]) -> Embedding {
        self.output.apply(&self.features(photo), 1).values
    }
}

impl CpuBottleneck {
    fn new((place, bottleneck): (usize, &Bottleneck)) -> Self {
        let (depthwise, (kernel, bias)) =
            (&bottleneck.depthwise.conv, folded(&bottleneck.depthwise));
        Self {
            widen: bottleneck.widen.as_ref().map(normalised),
            depthwise: DepthwiseConvolution::new(depthwise.kernel_size[0], kernel, bias),
            stride: depthwise.stride[0],
            gate: bottleneck.gate.iter().map(with_bias).collect(),
            narrow: normalised(&bottleneck.narrow),
            activation: if place < FIRST_WITH_HARD_SWISH {
                Maps::relu
            } else {
                Maps::hard_swish
            },
        }
    }
}

fn through(bottlenecks: &[CpuBottleneck], maps: Maps) -> Maps {
    bottlenecks.iter().fold(maps, |input, it| {
        let wide = it
            .widen
            .as_ref()
            .map(|widen| (it.activation)(widen.apply(&input, 1)));
        let mut wide = (it.activation)(
            it.depthwise
                .apply(wide.as_ref().unwrap_or(&input), it.stride),
        );
        if let [squeeze, excite] = &it.gate[..] {
            let gate = excite.apply(&squeeze.apply(&wide.averaged(), 1).relu(), 1);
            wide = wide.scaled(&gate.hard_sigmoid().values);
        }
        let output = it.narrow.apply(&wide, 1);
        if it.stride == 1 && output.channels == input.channels {
            output.plus(&input)
        } else {
            output
        }
    })
}

/// The kernel by row, column, input and then output.
fn kernel_of(conv: &Conv2d) -> Vec<f32> {
    numbers(conv.weight.val().permute([2, 3, 1, 0]))
}

/// The kernel and the bias that do the work of a convolution and its BatchNorm.
fn folded(Block { conv, norm }: &Block) -> (Vec<f32>, Vec<f32>) {
    let parts: [Tensor<1>; 4] = [
        norm.gamma.val(),
        norm.beta.val(),
        norm.running_mean.value(),
        norm.running_var.value(),
    ];
    let [gamma, beta, mean, variance] = parts.map(numbers);
    let channels = 0..gamma.len();
    let scale = |at: usize| gamma[at] / (variance[at] + norm.epsilon as f32).sqrt();
    let scales: Vec<_> = channels.clone().map(scale).collect();
    let kernel = kernel_of(conv).into_iter().zip(scales.iter().cycle());
    let kernel = kernel.map(|(weight, scale)| weight * scale).collect();
    (
        kernel,
        channels
            .map(|at| beta[at] - mean[at] * scales[at])
            .collect(),
    )
}

fn normalised(block: &Block) -> Convolution {
    let (kernel, bias) = folded(block);
    Convolution::new(block.conv.kernel_size[0], &kernel, &bias)
}

fn with_bias(conv: &Conv2d) -> Convolution {
    let bias = conv.bias.as_ref().expect("it is made with one").val();
    Convolution::new(1, &kernel_of(conv), &numbers(bias))
}
