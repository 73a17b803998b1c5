//! MobileNetV3-Large, which reads what a photo shows. This is the form that is stored and trained.
//! [`CpuMobileNet`] runs it for a search.

use anyhow::{Result, anyhow};
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::nn::{BatchNormConfig, Initializer, Linear, LinearConfig};
use burn::prelude::*;
use burn::store::{ModuleSnapshot, PyTorchToBurnAdapter, SafetensorsStore};
use burn::tensor::activation::{hard_sigmoid, hard_swish, relu};
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use sketchless_encoders::{CpuMobileNet, FIRST_WITH_HARD_SWISH, FIXED_BOTTLENECKS};
use sketchless_kernel::Maps;

use super::block::Block;
use crate::rows::uploaded;

const FEATURES: usize = 1280;

/// Each bottleneck's kernel size, its wide channels, its squeezed channels, its outputs and its stride.
const STAGES: [&[[usize; 5]]; 6] = [
    &[[3, 16, 0, 16, 1]],
    &[[3, 64, 0, 24, 2], [3, 72, 0, 24, 1]],
    &[[5, 72, 24, 40, 2], [5, 120, 32, 40, 1], [5, 120, 32, 40, 1]],
    &[
        [3, 240, 0, 80, 2],
        [3, 200, 0, 80, 1],
        [3, 184, 0, 80, 1],
        [3, 184, 0, 80, 1],
    ],
    &[[3, 480, 120, 112, 1], [3, 672, 168, 112, 1]],
    &[
        [5, 672, 168, 160, 2],
        [5, 960, 240, 160, 1],
        [5, 960, 240, 160, 1],
    ],
];

/// From timm's names to ours, in the order in which they apply.
const RENAMES: [(&str, &str); 16] = [
    (r"^conv_stem", "stem.conv"),
    (r"^bn1", "stem.norm"),
    (r"^conv_head", "head"),
    (r"^blocks\.6\.0\.conv", "last.conv"),
    (r"^blocks\.6\.0\.bn1", "last.norm"),
    (r"^blocks\.0\.0\.conv_pw", "blocks.0.0.conv_pwl"),
    (r"^blocks\.0\.0\.bn2", "blocks.0.0.bn3"),
    (r"^blocks\.0\.0\.bn1", "blocks.0.0.bn2"),
    ("conv_pwl", "narrow.conv"),
    ("bn3", "narrow.norm"),
    ("conv_dw", "depthwise.conv"),
    ("bn2", "depthwise.norm"),
    ("conv_pw", "widen.conv"),
    ("bn1", "widen.norm"),
    (r"se\.conv_reduce", "gate.0"),
    (r"se\.conv_expand", "gate.1"),
];

#[derive(Module, Debug)]
pub struct MobileNet {
    pub(super) backbone: Backbone,
    pub output: Linear,
}

#[derive(Module, Debug)]
pub(super) struct Backbone {
    pub stem: Block,
    pub blocks: Vec<Vec<Bottleneck>>,
    pub last: Block,
    pub head: Conv2d,
}

#[derive(Module, Debug)]
pub(super) struct Bottleneck {
    pub widen: Option<Block>,
    pub depthwise: Block,
    /// The two layers of squeeze and excitation, or none.
    pub gate: Vec<Conv2d>,
    pub narrow: Block,
}

impl MobileNet {
    pub fn new(outputs: usize, device: &Device) -> Self {
        let block = |conv: Conv2dConfig| Block {
            norm: BatchNormConfig::new(conv.channels[1]).init(device),
            conv: conv.with_bias(false).init(device),
        };
        let pointwise = |inputs, outputs| Conv2dConfig::new([inputs, outputs], [1; 2]);
        let mut inputs = 16;
        let mut bottleneck = |&[size, wide, squeezed, outputs, stride]: &[usize; 5]| {
            let depthwise = Conv2dConfig::new([wide; 2], [size; 2]).with_groups(wide);
            let gate = [pointwise(wide, squeezed), pointwise(squeezed, wide)];
            let inputs = std::mem::replace(&mut inputs, outputs);
            Bottleneck {
                widen: (wide != inputs).then(|| block(pointwise(inputs, wide))),
                depthwise: block(depthwise.with_stride([stride; 2])),
                gate: gate
                    .iter()
                    .filter(|_| squeezed > 0)
                    .map(|it| it.init(device))
                    .collect(),
                narrow: block(pointwise(wide, outputs)),
            }
        };
        let backbone = Backbone {
            stem: block(Conv2dConfig::new([3, 16], [3; 2]).with_stride([2; 2])),
            blocks: STAGES
                .map(|stage| stage.iter().map(&mut bottleneck).collect())
                .into(),
            last: block(pointwise(160, 960)),
            head: pointwise(960, FEATURES).init(device),
        };
        // Starting from zero spares the pretrained weights the gradients of a random layer.
        let output = LinearConfig::new(FEATURES, outputs)
            .with_initializer(Initializer::Zeros)
            .init(device);
        Self { backbone, output }
    }

    /// Takes the `model.safetensors` of timm/mobilenetv3_large_100.ra_in1k for all but the last layer.
    pub fn with_timm_weights(mut self, file: Vec<u8>) -> Result<Self> {
        let store =
            SafetensorsStore::from_bytes(Some(file)).with_from_adapter(PyTorchToBurnAdapter);
        let mut store = (RENAMES.iter()).fold(store, |store, &(from, to)| {
            store.with_key_remapping(from, to)
        });
        let loaded = self.backbone.load_from(&mut store);
        loaded.map_err(|_| {
            anyhow!("the weights are damaged, or are not those of MobileNetV3-Large")
        })?;
        Ok(self)
    }

    pub fn on_cpu(&self) -> CpuMobileNet {
        CpuMobileNet::new(&self.plain_weights())
    }

    /// Takes what [`CpuMobileNet::early_maps`] gives for each photo.
    pub fn forward(&self, early: &[Maps]) -> Tensor<2> {
        let shape = [
            early.len(),
            early[0].height * early[0].width,
            early[0].channels,
        ];
        let values: Vec<_> = early.iter().map(|maps| &maps.values[..]).collect();
        let mut maps = uploaded(values.concat(), shape, &self.output.weight.val().device());
        let bottlenecks = self.backbone.blocks.iter().flatten().enumerate();
        for (place, bottleneck) in bottlenecks.skip(FIXED_BOTTLENECKS) {
            let activation = if place < FIRST_WITH_HARD_SWISH {
                relu
            } else {
                hard_swish
            };
            maps = bottleneck.forward(maps, activation);
        }
        let pooled = hard_swish(normalised_pointwise(&self.backbone.last, maps)).mean_dim(1);
        self.output
            .forward(hard_swish(dense(&self.backbone.head, pooled.flatten(0, 1))))
    }
}

impl Bottleneck {
    /// Takes `[photos, places, channels]`.
    fn forward(&self, input: Tensor<3>, activation: fn(Tensor<3>) -> Tensor<3>) -> Tensor<3> {
        let widen = |maps, block| activation(normalised_pointwise(block, maps));
        let wide = self.widen.iter().fold(input.clone(), widen);
        let mut wide = activation(
            self.depthwise
                .normalised(depthwise(&self.depthwise.conv, wide)),
        );
        if let [squeeze, excite] = &self.gate[..] {
            let squeezed = relu(dense(squeeze, wide.clone().mean_dim(1).flatten(0, 1)));
            wide = wide * hard_sigmoid(dense(excite, squeezed), 1.0 / 6.0, 0.5).unsqueeze_dim(1);
        }
        let output = normalised_pointwise(&self.narrow, wide);
        if output.dims() == input.dims() {
            output + input
        } else {
            output
        }
    }
}

fn matrix(conv: &Conv2d) -> Tensor<2> {
    conv.weight.val().flatten::<2>(1, 3).transpose()
}

fn normalised_pointwise(block: &Block, maps: Tensor<3>) -> Tensor<3> {
    block.normalised(maps.matmul(matrix(&block.conv).unsqueeze()))
}

fn dense(conv: &Conv2d, rows: Tensor<2>) -> Tensor<2> {
    burn::tensor::module::linear(
        rows,
        matrix(conv),
        conv.bias.as_ref().map(|bias| bias.val()),
    )
}

/// These kernels are not trained. They are a fiftieth of the weights, and Burn is slow at their gradients.
fn depthwise(conv: &Conv2d, maps: Tensor<3>) -> Tensor<3> {
    let [photos, places, channels] = maps.dims();
    let planes = maps
        .reshape([photos, places.isqrt(), places.isqrt(), channels])
        .permute([0, 3, 1, 2]);
    let options = ConvOptions::new(
        conv.stride,
        conv.kernel_size.map(|size| size / 2),
        [1; 2],
        channels,
    );
    let kernel = conv.weight.val().detach().set_require_grad(false);
    conv2d(planes, kernel, None, options)
        .permute([0, 2, 3, 1])
        .flatten(1, 2)
}
