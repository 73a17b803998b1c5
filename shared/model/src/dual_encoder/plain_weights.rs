//! Takes the weights out of Burn's modules, for the encoders that run without Burn.

use burn::nn::BatchNorm;
use burn::nn::conv::Conv2d;
use burn::prelude::*;
use sketchless_encoders::{
    BottleneckWeights, Combination, LayerWeights, MeaningShares, MobileNetWeights, PhotoWeights,
    QueryWeights, ShapeWeights, WordTable,
};

use super::block::Block;
use super::config::DualEncoderConfig;
use super::encoder::Encoder;
use super::meaning::Meaning;
use super::mobilenet::{Bottleneck, MobileNet};
use super::network::DualEncoder;
use crate::network::ModelConfig;
use crate::rows::numbers;

impl DualEncoder {
    pub fn query_weights(&self, config: &DualEncoderConfig) -> QueryWeights {
        let table = self.meaning.as_ref().map(Meaning::word_table);
        QueryWeights {
            input: config.input(),
            combination: self.combination(config),
            aligner: self.aligner.as_ref().map(Encoder::plain_weights),
            sketch: self.sketch.plain_weights(),
            words: config.vocabulary().cloned().zip(table),
        }
    }

    pub fn photo_weights(&self, config: &DualEncoderConfig) -> PhotoWeights {
        PhotoWeights {
            input: config.input(),
            combination: self.combination(config),
            shape: self.photo.plain_weights(),
            meaning: self.meaning.as_ref().map(|it| it.photo.plain_weights()),
        }
    }

    pub(super) fn combination(&self, config: &DualEncoderConfig) -> Combination {
        Combination {
            shape_size: config.encoder.embedding_size,
            trait_weights: config.trait_weights,
            meaning: config.meaning.as_ref().map(|it| MeaningShares {
                size: it.size,
                ink_weight: it.ink_weight,
                words_weight: it.words_weight,
            }),
            damping: (self.damping.as_ref()).map_or(Vec::new(), |rows| numbers(rows.val())),
        }
    }
}

impl Meaning {
    pub(super) fn word_table(&self) -> WordTable {
        WordTable {
            row_size: self.words.dims()[1],
            rows: numbers(self.words.val()),
        }
    }
}

impl Encoder {
    pub(super) fn plain_weights(&self) -> ShapeWeights {
        let layers = Vec::from_iter(self.blocks.iter().map(of_block));
        let channels = layers.last().expect("an encoder has layers").bias.len();
        let [inputs, outputs] = self.head.weight.dims();
        // Burn flattens a map by channel first, and the kernel by place.
        let by_channel = self
            .head
            .weight
            .val()
            .reshape([channels, inputs / channels, outputs]);
        let head = normalised(
            linear(numbers(by_channel.swap_dims(0, 1)), None, outputs),
            &self.centring,
        );
        ShapeWeights { layers, head }
    }
}

impl MobileNet {
    pub(super) fn plain_weights(&self) -> MobileNetWeights {
        let Self { backbone, output } = self;
        let bottleneck = |it: &Bottleneck| BottleneckWeights {
            widen: it.widen.as_ref().map(of_block),
            depthwise: of_block(&it.depthwise),
            gate: it.gate.iter().map(of_convolution).collect(),
            narrow: of_block(&it.narrow),
        };
        MobileNetWeights {
            stem: of_block(&backbone.stem),
            bottlenecks: backbone.blocks.iter().flatten().map(bottleneck).collect(),
            last: of_block(&backbone.last),
            head: of_convolution(&backbone.head),
            output: linear(
                numbers(output.weight.val()),
                output.bias.as_ref().map(|it| it.val()),
                output.weight.dims()[1],
            ),
        }
    }
}

fn linear(kernel: Vec<f32>, bias: Option<Tensor<1>>, outputs: usize) -> LayerWeights {
    LayerWeights {
        size: 1,
        stride: 1,
        scale: vec![1.0; outputs],
        bias: bias.map_or(vec![0.0; outputs], numbers),
        kernel,
    }
}

fn of_convolution(conv: &Conv2d) -> LayerWeights {
    let kernel = numbers(conv.weight.val().permute([2, 3, 1, 0]));
    LayerWeights {
        size: conv.kernel_size[0],
        stride: conv.stride[0],
        ..linear(
            kernel,
            conv.bias.as_ref().map(|it| it.val()),
            conv.weight.dims()[0],
        )
    }
}

fn of_block(Block { conv, norm }: &Block) -> LayerWeights {
    normalised(of_convolution(conv), norm)
}

/// `layer` has no bias of its own.
fn normalised(layer: LayerWeights, norm: &BatchNorm) -> LayerWeights {
    let [mean, variance] = [&norm.running_mean, &norm.running_var].map(|it| it.value_sync());
    let scale = norm.gamma.val() / (variance + norm.epsilon).sqrt();
    LayerWeights {
        bias: numbers(norm.beta.val() - mean * scale.clone()),
        scale: numbers(scale),
        ..layer
    }
}
