//! BatchNorm followed by ReLU, on maps with their channels last, and its gradients.

use rayon::prelude::*;

/// Sums over this many rows keep their precision, and do not depend on the number of threads.
const ROWS_A_SUM: usize = 512;

#[derive(Debug)]
pub struct Activation {
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    inverse_deviation: Vec<f32>,
    channels: usize,
    /// `scale` and `shift` repeat along a row of a map, so that loops are long enough to vectorise.
    scale: Vec<f32>,
    shift: Vec<f32>,
}

impl Activation {
    pub fn new(
        [mean, variance]: [Vec<f32>; 2],
        [gamma, beta]: [Vec<f32>; 2],
        epsilon: f32,
        side: usize,
    ) -> Self {
        let channels = mean.len();
        let inverse_deviation: Vec<_> = variance.iter().map(|v| (v + epsilon).powf(-0.5)).collect();
        let scale = Vec::from_iter((0..channels).map(|c| gamma[c] * inverse_deviation[c]));
        let shift = Vec::from_iter((0..channels).map(|c| beta[c] - mean[c] * scale[c]));
        Self {
            channels,
            scale: scale.repeat(side),
            shift: shift.repeat(side),
            mean,
            variance,
            inverse_deviation,
        }
    }

    /// The mean and the variance of each channel.
    pub fn statistics(maps: &[f32], channels: usize, side: usize) -> [Vec<f32>; 2] {
        let row = channels * side;
        let partial = maps.par_chunks(row * ROWS_A_SUM).map(|maps| {
            let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0; row]);
            for values in maps.chunks(row) {
                for ((sum, square), value) in sums.iter_mut().zip(&mut squares).zip(values) {
                    *sum += value;
                    *square += value * value;
                }
            }
            [sums, squares]
        });
        let [mean, square] = by_channel(partial.collect(), channels);
        let count = (maps.len() / channels) as f64;
        let variance = |c: usize| (square[c] / count - (mean[c] / count).powi(2)).max(0.0) as f32;
        let means = mean.iter().map(|sum| (sum / count) as f32).collect();
        [means, (0..channels).map(variance).collect()]
    }

    /// Normalises and rectifies one row of a map.
    pub fn apply(&self, from: &[f32], to: &mut [f32]) {
        let lines = self.scale.iter().zip(&self.shift);
        for ((to, from), (scale, shift)) in to.iter_mut().zip(from).zip(lines) {
            *to = positive_part(from * scale + shift);
        }
    }

    pub fn applied(&self, maps: &[f32]) -> Vec<f32> {
        let (row, mut result) = (self.scale.len(), vec![0.0; maps.len()]);
        for (from, to) in maps.chunks(row).zip(result.chunks_mut(row)) {
            self.apply(from, to);
        }
        result
    }

    /// Turns the gradient of the result into that of `maps`, whose own statistics were used.
    /// Returns the gradients of gamma and beta.
    pub fn backward(&self, maps: &[f32], gradient: &mut [f32]) -> [Vec<f32>; 2] {
        let row = self.scale.len();
        let parts = gradient.par_chunks_mut(row * ROWS_A_SUM);
        let partial = (parts.zip(maps.par_chunks(row * ROWS_A_SUM))).map(|(gradient, maps)| {
            let [mut sums, mut products] = [(); 2].map(|()| vec![0.0; row]);
            for (gradient, values) in gradient.chunks_exact_mut(row).zip(maps.chunks_exact(row)) {
                let (sums, products) = (&mut sums[..row], &mut products[..row]);
                let (scale, shift) = (&self.scale[..row], &self.shift[..row]);
                for at in 0..row {
                    let is_open = values[at] * scale[at] + shift[at] > 0.0;
                    gradient[at] *= f32::from(is_open);
                    sums[at] += gradient[at];
                    products[at] += gradient[at] * values[at];
                }
            }
            [sums, products]
        });
        let [sums, products] = by_channel(partial.collect(), self.channels);
        let each = |value: &dyn Fn(usize) -> f32| (0..self.channels).map(value).collect::<Vec<_>>();
        let of_beta = each(&|c| sums[c] as f32);
        let of_gamma = each(&|c| {
            (products[c] - f64::from(self.mean[c]) * sums[c]) as f32 * self.inverse_deviation[c]
        });

        // What flows back through the mean and the variance is a straight line in the value.
        let count = (maps.len() / self.channels) as f32;
        let slope = each(&|c| of_gamma[c] * self.inverse_deviation[c] / count);
        let offset = each(&|c| of_beta[c] / count - self.mean[c] * slope[c]);
        let [slope, offset] = [slope, offset].map(|line| line.repeat(row / self.channels));
        let rows = gradient.par_chunks_mut(row).zip(maps.par_chunks(row));
        rows.for_each(|(gradient, values)| {
            let lines = self.scale.iter().zip(slope.iter().zip(&offset));
            for ((gradient, value), (scale, (slope, offset))) in
                gradient.iter_mut().zip(values).zip(lines)
            {
                *gradient = scale * (*gradient - value * slope - offset);
            }
        });
        [of_gamma, of_beta]
    }
}

/// Unlike `max`, this keeps a NaN, so that a diverged model is still noticed.
fn positive_part(value: f32) -> f32 {
    if value < 0.0 { 0.0 } else { value }
}

fn by_channel(partial: Vec<[Vec<f32>; 2]>, channels: usize) -> [Vec<f64>; 2] {
    [0, 1].map(|kind| {
        let mut totals = vec![0.0; channels];
        for sums in partial.iter().flat_map(|sums| sums[kind].chunks(channels)) {
            (totals.iter_mut().zip(sums)).for_each(|(total, &sum)| *total += f64::from(sum));
        }
        totals
    })
}
