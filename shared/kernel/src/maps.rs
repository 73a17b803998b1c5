//! One picture's feature maps, and what a network does to them between its convolutions.

/// By row, then column, then channel.
#[derive(Clone)]
pub struct Maps {
    pub values: Vec<f32>,
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Maps {
    pub fn zeros(height: usize, width: usize, channels: usize) -> Self {
        Self {
            values: vec![0.0; height * width * channels],
            height,
            width,
            channels,
        }
    }

    pub fn pixel(&self, row: usize, column: usize) -> &[f32] {
        &self.values[(row * self.width + column) * self.channels..][..self.channels]
    }

    pub fn relu(self) -> Self {
        // `max` would hide a NaN, by which a damaged model is found.
        self.map(|x| if x < 0.0 { 0.0 } else { x })
    }

    pub fn hard_swish(self) -> Self {
        self.map(|x| x * (x + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0))
    }

    pub fn hard_sigmoid(self) -> Self {
        self.map(|x| (x + 3.0).clamp(0.0, 6.0) * (1.0 / 6.0))
    }

    pub fn sigmoid(self) -> Self {
        self.map(|x| 1.0 / (1.0 + (-x).exp()))
    }

    /// `slopes` is, for each channel, what a negative value is multiplied by.
    pub fn leaky_relu(self, slopes: &[f32]) -> Self {
        self.with_each_channel(slopes, |x, slope| x.max(0.0) + slope * x.min(0.0))
    }

    pub fn scaled(self, by_channel: &[f32]) -> Self {
        self.with_each_channel(by_channel, |x, factor| x * factor)
    }

    /// `other` may have fewer channels, and is added to the first ones.
    pub fn plus(mut self, other: &Self) -> Self {
        let is_alike = other.channels == self.channels;
        let pixels = if is_alike { self.width } else { 1 };
        let runs = self.values.chunks_mut(pixels * self.channels);
        for (sums, terms) in runs.zip(other.values.chunks(pixels * other.channels)) {
            combine(sums, terms, |sum, term| sum + term);
        }
        self
    }

    /// The mean of each channel, as one pixel.
    pub fn averaged(&self) -> Self {
        let mut mean = Self::zeros(1, 1, self.channels);
        let share = 1.0 / (self.height * self.width) as f32;
        for pixel in self.values.chunks(self.channels) {
            combine(&mut mean.values, pixel, |sum, value| sum + value * share);
        }
        mean
    }

    /// The largest value in each square of four pixels.
    pub fn max_pooled(&self) -> Self {
        let mut half = Self::zeros(self.height / 2, self.width / 2, self.channels);
        for (at, largest) in half.values.chunks_mut(self.channels).enumerate() {
            let (row, column) = (at / half.width * 2, at % half.width * 2);
            largest.copy_from_slice(self.pixel(row, column));
            for (down, across) in [(0, 1), (1, 0), (1, 1)] {
                combine(largest, self.pixel(row + down, column + across), f32::max);
            }
        }
        half
    }

    /// Twice as high and wide, interpolated between the centres of pixels.
    pub fn doubled(&self) -> Self {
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
        let row = self.width * self.channels;
        let wide = Vec::from_iter(self.values.chunks(row).map(|row| blend(row, self.channels)));
        Self {
            values: blend(&wide.concat(), 2 * row),
            height: 2 * self.height,
            width: 2 * self.width,
            channels: self.channels,
        }
    }

    fn map(mut self, rule: impl Fn(f32) -> f32) -> Self {
        (self.values.iter_mut()).for_each(|value| *value = rule(*value));
        self
    }

    fn with_each_channel(mut self, others: &[f32], rule: impl Fn(f32, f32) -> f32) -> Self {
        let others = others.repeat(self.width);
        (self.values.chunks_mut(others.len())).for_each(|row| combine(row, &others, &rule));
        self
    }
}

fn combine(values: &mut [f32], others: &[f32], rule: impl Fn(f32, f32) -> f32) {
    (values.iter_mut().zip(others)).for_each(|(value, &other)| *value = rule(*value, other));
}
