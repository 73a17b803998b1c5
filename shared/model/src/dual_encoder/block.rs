//! One convolution with BatchNorm and ReLU, and how a GPU runs it on `[pictures, side, side, channels]`.
//!
//! Burn's own convolution and BatchNorm are quick only with autotune, which compiles kernels for
//! minutes at every start. Matrix products and short sums are quick without it.

use burn::nn::BatchNorm;
use burn::nn::conv::Conv2d;
use burn::prelude::*;
use burn::tensor::activation::relu;

#[derive(Module, Debug)]
pub(super) struct Block {
    pub conv: Conv2d,
    pub norm: BatchNorm,
}

impl Block {
    /// Moves the running mean and variance towards those of a batch.
    pub fn follow_statistics(&self, of_batch: [Tensor<1>; 2]) {
        let norm = &self.norm;
        for (running, seen) in [&norm.running_mean, &norm.running_var].iter().zip(of_batch) {
            let old = running.value_sync();
            running.update((old.clone() + (seen.detach() - old) * norm.momentum).detach());
        }
    }

    pub(super) fn forward(&self, maps: Tensor<4>) -> Tensor<4> {
        let windows = windows(maps, self.conv.stride[0]);
        let [count, side, _, width] = windows.dims();
        let kernel = self.conv.weight.val().permute([2, 3, 1, 0]);
        let outputs = kernel.dims()[3];
        // One product for each picture, so that the kernel's gradient is not one very long sum.
        let convolved = (windows.reshape([count, side * side, width]))
            .matmul(kernel.reshape([1, width, outputs]));
        relu(self.normalised(convolved)).reshape([count, side, side, outputs])
    }

    /// Takes `[pictures, places, channels]`. Each sum gets one thread, so sums go over the pictures
    /// and then over the places, never both at once. `spread` does that for the gradients' sums.
    pub(super) fn normalised(&self, maps: Tensor<3>) -> Tensor<3> {
        let ([_, places, channels], norm) = (maps.dims(), &self.norm);
        let spread = |each: Tensor<1>| each.unsqueeze::<3>().expand([1, places, channels]);
        let average = |maps: Tensor<3>| maps.mean_dim(0).mean_dim(1).reshape([channels]);
        let (centred, variance) = if maps.device().is_autodiff() {
            let mean = average(maps.clone());
            let centred = maps - spread(mean.clone());
            let variance = average(centred.clone().square());
            self.follow_statistics([mean, variance.clone()]);
            (centred, variance)
        } else {
            let centred = maps - spread(norm.running_mean.value());
            (centred, norm.running_var.value())
        };
        let scale = norm.gamma.val() / (variance + norm.epsilon).sqrt();
        centred * spread(scale) + spread(norm.beta.val())
    }
}

/// The padded 3x3 window of each output, by row, column and then channel.
fn windows(maps: Tensor<4>, stride: usize) -> Tensor<4> {
    let [count, side, _, channels] = maps.dims();
    let padded = Tensor::zeros([count, side + 2, side + 2, channels], &maps.device())
        .slice_assign(s![.., 1..=side, 1..=side, ..], maps);
    let threes = |maps: Tensor<4>, dimension: usize| {
        let shifted =
            |by: usize| (maps.clone()).slice_dim(dimension, s![by..by + side; stride as isize]);
        Tensor::cat((0..3).map(shifted).collect(), 3)
    };
    threes(threes(padded, 2), 1)
}
