//! Convolutions of one picture's maps.

use std::borrow::Cow;

use crate::maps::Maps;
use crate::panels::{Panels, Windows};

#[derive(Clone, Copy)]
pub enum Padding {
    /// TensorFlow's `SAME`: no more than is needed, and more at the far edge where that is uneven.
    Least,
    /// PyTorch's usual: half a kernel at every edge.
    Even,
}

pub struct Convolution {
    size: usize,
    outputs: usize,
    panels: Panels,
}

/// A convolution of each channel by itself.
pub struct DepthwiseConvolution {
    size: usize,
    kernel: Vec<f32>,
    bias: Vec<f32>,
}

impl Convolution {
    /// `kernel` is by row, column, input and then output.
    pub fn new(size: usize, kernel: &[f32], bias: &[f32]) -> Self {
        Self {
            size,
            outputs: bias.len(),
            panels: Panels::new(kernel, bias, size),
        }
    }

    pub fn apply(&self, maps: &Maps, stride: usize) -> Maps {
        self.apply_with(maps, stride, Padding::Least)
    }

    pub fn apply_with(&self, maps: &Maps, stride: usize, padding: Padding) -> Maps {
        let (padded, mut result) = prepare(maps, self.size, stride, self.outputs, padding);
        let pitch = padded.width * padded.channels;
        let row_starts = |row| {
            (0..result.width).map(move |column| stride * (row * pitch + column * maps.channels))
        };
        let starts: Vec<_> = (0..result.height).flat_map(row_starts).collect();
        let windows = Windows {
            maps: &padded.values,
            starts: &starts,
            pitch,
        };
        self.panels.multiply(windows, &mut result.values);
        result
    }
}

impl DepthwiseConvolution {
    /// `kernel` is by row, column and then channel.
    pub fn new(size: usize, kernel: Vec<f32>, bias: Vec<f32>) -> Self {
        Self { size, kernel, bias }
    }

    pub fn apply(&self, maps: &Maps, stride: usize) -> Maps {
        let channels = maps.channels;
        let (padded, mut result) = prepare(maps, self.size, stride, channels, Padding::Least);
        // With a stride of 1 a whole row is one run of numbers, which vectorises better than a pixel.
        let pixels = if stride == 1 { result.width } else { 1 };
        let taps = Vec::from_iter(self.kernel.chunks(channels).map(|tap| tap.repeat(pixels)));
        let (bias, run) = (self.bias.repeat(result.width), pixels * channels);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (row, sums) in result.values.chunks_mut(bias.len()).enumerate() {
                    sums.copy_from_slice(&bias);
                    for (tap, weights) in taps.iter().enumerate() {
                        let first =
                            (row * stride + tap / self.size) * padded.width + tap % self.size;
                        let inputs = padded.values[first * channels..].chunks(run * stride);
                        for (sums, inputs) in sums.chunks_mut(run).zip(inputs) {
                            for ((sum, input), weight) in sums.iter_mut().zip(inputs).zip(weights) {
                                *sum += input * weight;
                            }
                        }
                    }
                }
            },
        );
        result
    }
}

/// Returns the zero-padded maps and an empty result.
fn prepare(
    maps: &Maps,
    size: usize,
    stride: usize,
    outputs: usize,
    padding: Padding,
) -> (Cow<'_, Maps>, Maps) {
    let extents = [maps.height, maps.width];
    let [height, width] = extents.map(|extent| extent.div_ceil(stride));
    let result = Maps::zeros(height, width, outputs);
    let [rows, columns] = extents.map(|extent| match padding {
        Padding::Least => ((extent - 1) / stride * stride + size).saturating_sub(extent),
        Padding::Even => size - 1,
    });
    if rows + columns == 0 {
        return (Cow::Borrowed(maps), result);
    }
    let mut padded = Maps::zeros(maps.height + rows, maps.width + columns, maps.channels);
    for (row, values) in maps.values.chunks(maps.width * maps.channels).enumerate() {
        let first = ((row + rows / 2) * padded.width + columns / 2) * maps.channels;
        padded.values[first..][..values.len()].copy_from_slice(values);
    }
    (Cow::Owned(padded), result)
}
