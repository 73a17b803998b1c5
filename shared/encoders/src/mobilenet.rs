//! MobileNetV3, which reads what a photo shows. It takes less time than finding the face does, so it
//! runs on the CPU even if there is a GPU.

use serde::{Deserialize, Serialize};
use sketchless_core::embedding::Embedding;
use sketchless_kernel::{Convolution, DepthwiseConvolution, Maps};

use crate::layer::LayerWeights;

/// The first bottlenecks keep their ImageNet weights. They have the largest maps, so training them
/// would take most of the time.
pub const FIXED_BOTTLENECKS: usize = 4;
pub const FIRST_WITH_HARD_SWISH: usize = 6;
const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

#[derive(Serialize, Deserialize)]
pub struct MobileNetWeights {
    pub stem: LayerWeights,
    pub bottlenecks: Vec<BottleneckWeights>,
    pub last: LayerWeights,
    pub head: LayerWeights,
    pub output: LayerWeights,
}

#[derive(Serialize, Deserialize)]
pub struct BottleneckWeights {
    pub widen: Option<LayerWeights>,
    pub depthwise: LayerWeights,
    pub gate: Vec<LayerWeights>,
    pub narrow: LayerWeights,
}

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
    pub fn new(weights: &MobileNetWeights) -> Self {
        Self {
            stem: weights.stem.convolution(),
            bottlenecks: weights
                .bottlenecks
                .iter()
                .enumerate()
                .map(CpuBottleneck::new)
                .collect(),
            last: weights.last.convolution(),
            head: weights.head.convolution(),
            output: weights.output.convolution(),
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
    fn new((place, weights): (usize, &BottleneckWeights)) -> Self {
        Self {
            widen: weights.widen.as_ref().map(LayerWeights::convolution),
            depthwise: weights.depthwise.depthwise(),
            stride: weights.depthwise.stride,
            gate: weights.gate.iter().map(LayerWeights::convolution).collect(),
            narrow: weights.narrow.convolution(),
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
