//! The operations of those networks, with the only settings that they use. A network without
//! dense layers takes any size.

use super::flatbuffer::Table;
use super::maps::{Maps, Window};

pub const DEQUANTIZE: u8 = 6;

pub struct Weights {
    pub values: Vec<f32>,
    pub shape: Vec<usize>,
}

/// With their kernels, and then their biases.
pub enum Operation {
    Convolve(Window, Vec<f32>, Vec<f32>),
    ConvolveApart(Window, Vec<f32>, Vec<f32>),
    /// A transposed convolution that doubles the size.
    Spread(Vec<f32>, Vec<f32>),
    Add,
    Multiply,
    Average,
    Halve,
    Double,
    PadChannelsTo(usize),
    Relu,
    LeakyRelu(Vec<f32>),
    HardSwish,
    Sigmoid,
    Keep,
}

impl Operation {
    /// `code` is a `BuiltinOperator` of the schema, and `channels` those of the result.
    pub fn new(code: u8, options: Option<Table>, weights: Vec<&Weights>, channels: usize) -> Self {
        let values = |at: usize| weights[at].values.clone();
        let window = || {
            let options = options.expect("a convolution has options");
            Window {
                size: weights[0].shape[1],
                stride: options.number(1),
                is_padded: options.byte(0) == 0,
            }
        };
        match code {
            0 => Self::Add,
            1 => Self::Average,
            3 => Self::Convolve(window(), transposed(&values(0), channels), values(1)),
            4 => Self::ConvolveApart(window(), values(0), values(1)),
            14 => Self::Sigmoid,
            17 => Self::Halve,
            18 => Self::Multiply,
            19 => Self::Relu,
            22 => Self::Keep,
            23 => Self::Double,
            32 => Self::Spread(transposed(&values(0), 4 * channels), values(1)),
            34 => Self::PadChannelsTo(channels),
            54 => Self::LeakyRelu(values(0)),
            117 => Self::HardSwish,
            _ => unreachable!("no built-in network has operation {code}"),
        }
    }

    pub fn apply(&self, mut maps: Maps, second: Option<Maps>) -> Maps {
        let second = second.map(|maps| maps.values).unwrap_or_default();
        match self {
            Self::Convolve(window, kernel, bias) => return maps.convolved(*window, kernel, bias),
            Self::ConvolveApart(window, kernel, bias) => {
                return maps.convolved_apart(*window, kernel, bias);
            }
            Self::Spread(kernel, bias) => return spread(&maps, kernel, bias),
            Self::Average => return average(&maps),
            Self::Halve => return halved(&maps),
            Self::Double => return doubled(&maps),
            Self::PadChannelsTo(all) => return widened(&maps, *all),
            Self::Add => combine(&mut maps.values, &second, |a, b| a + b),
            Self::Multiply => combine(&mut maps.values, &second, |a, b| a * b),
            Self::LeakyRelu(slopes) => combine(&mut maps.values, slopes, |x, slope| {
                x.max(0.0) + slope * x.min(0.0)
            }),
            Self::Relu => change(&mut maps, |x| x.max(0.0)),
            Self::HardSwish => change(&mut maps, |x| x * (x + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0)),
            Self::Sigmoid => change(&mut maps, |x| 1.0 / (1.0 + (-x).exp())),
            Self::Keep => {}
        }
        maps
    }
}

fn transposed(matrix: &[f32], rows: usize) -> Vec<f32> {
    let columns = matrix.len() / rows;
    (0..matrix.len())
        .map(|at| matrix[at % rows * columns + at / rows])
        .collect()
}

fn change(maps: &mut Maps, rule: impl Fn(f32) -> f32) {
    maps.values
        .iter_mut()
        .for_each(|value| *value = rule(*value));
}

/// `others` is repeated as often as it takes.
fn combine(values: &mut [f32], others: &[f32], rule: impl Fn(f32, f32) -> f32) {
    for run in values.chunks_mut(others.len()) {
        (run.iter_mut().zip(others)).for_each(|(value, &other)| *value = rule(*value, other));
    }
}

fn average(maps: &Maps) -> Maps {
    let mut mean = Maps::filled(1, 1, &vec![0.0; maps.channels]);
    let share = 1.0 / (maps.height * maps.width) as f32;
    for pixel in maps.values.chunks(maps.channels) {
        combine(&mut mean.values, pixel, |sum, value| sum + value * share);
    }
    mean
}

fn widened(maps: &Maps, channels: usize) -> Maps {
    let mut wide = Maps::filled(maps.height, maps.width, &vec![0.0; channels]);
    for (wide, pixel) in wide
        .values
        .chunks_mut(channels)
        .zip(maps.values.chunks(maps.channels))
    {
        wide[..maps.channels].copy_from_slice(pixel);
    }
    wide
}

fn places(height: usize, width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..height).flat_map(move |row| (0..width).map(move |column| (row, column)))
}

fn halved(maps: &Maps) -> Maps {
    let mut half = Maps::filled(
        maps.height / 2,
        maps.width / 2,
        &vec![f32::MIN; maps.channels],
    );
    for (row, column) in places(2 * half.height, 2 * half.width) {
        combine(
            half.pixel_mut(row / 2, column / 2),
            maps.pixel(row, column),
            f32::max,
        );
    }
    half
}

/// Bilinear, between the centres of pixels.
fn doubled(maps: &Maps) -> Maps {
    let blend = |runs: &[f32], length: usize| {
        let (last, mut blended) = (runs.len() / length - 1, Vec::with_capacity(2 * runs.len()));
        for (at, run) in runs.chunks(length).enumerate() {
            for other in [at.saturating_sub(1), (at + 1).min(last)] {
                let pairs = run.iter().zip(&runs[other * length..]);
                blended.extend(pairs.map(|(near, far)| 0.75 * near + 0.25 * far));
            }
        }
        blended
    };
    let row = maps.width * maps.channels;
    let wide: Vec<_> = maps
        .values
        .chunks(row)
        .map(|row| blend(row, maps.channels))
        .collect();
    Maps {
        values: blend(&wide.concat(), 2 * row),
        height: 2 * maps.height,
        width: 2 * maps.width,
        channels: maps.channels,
    }
}

fn spread(maps: &Maps, kernel: &[f32], bias: &[f32]) -> Maps {
    let each_pixel = Window {
        size: 1,
        stride: 1,
        is_padded: false,
    };
    let quarters = maps.convolved(each_pixel, kernel, &vec![0.0; 4 * bias.len()]);
    let mut spread = Maps::filled(2 * maps.height, 2 * maps.width, bias);
    for (row, column) in places(spread.height, spread.width) {
        let shares = quarters.pixel(row / 2, column / 2)[row % 2 * 2 + column % 2..]
            .iter()
            .step_by(4);
        (spread.pixel_mut(row, column).iter_mut().zip(shares))
            .for_each(|(sum, share)| *sum += share);
    }
    spread
}
