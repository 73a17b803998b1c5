//! A network's maps, and the convolutions over them.

use sketchless_shared::model::Matrix;

/// By row, then column, then channel, as TensorFlow Lite keeps them.
#[derive(Clone)]
pub struct Maps {
    pub values: Vec<f32>,
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

#[derive(Clone, Copy)]
pub struct Window {
    pub size: usize,
    pub stride: usize,
    pub is_padded: bool,
}

impl Window {
    /// The extent of the result, and the padding before the map. Of an odd amount, more goes after.
    fn fit(self, extent: usize) -> (usize, usize) {
        if !self.is_padded {
            return ((extent - self.size) / self.stride + 1, 0);
        }
        let result = extent.div_ceil(self.stride);
        (
            result,
            ((result - 1) * self.stride + self.size).saturating_sub(extent) / 2,
        )
    }

    /// The places in the result that read within the map at this tap of the kernel, and where the
    /// first of them reads.
    fn reach(self, extent: usize, tap: usize) -> (std::ops::Range<usize>, usize) {
        let (result, before) = self.fit(extent);
        let first = before.saturating_sub(tap).div_ceil(self.stride);
        let end = (extent + before)
            .saturating_sub(tap)
            .div_ceil(self.stride)
            .min(result);
        (first..end.max(first), first * self.stride + tap - before)
    }
}

impl Maps {
    /// Every pixel is `pixel`.
    pub fn filled(height: usize, width: usize, pixel: &[f32]) -> Self {
        Self {
            values: pixel.repeat(height * width),
            channels: pixel.len(),
            height,
            width,
        }
    }

    pub fn pixel(&self, row: usize, column: usize) -> &[f32] {
        &self.values[(row * self.width + column) * self.channels..][..self.channels]
    }

    pub fn pixel_mut(&mut self, row: usize, column: usize) -> &mut [f32] {
        &mut self.values[(row * self.width + column) * self.channels..][..self.channels]
    }

    /// `kernel` is by row, column, input channel and output channel.
    pub fn convolved(&self, window: Window, kernel: &[f32], bias: &[f32]) -> Self {
        let mut result = Self::filled(window.fit(self.height).0, window.fit(self.width).0, bias);
        let patches = (window.size > 1 || window.stride > 1).then(|| self.patches(window));
        let patches = patches.as_ref().unwrap_or(self);
        Matrix::new(&patches.values, patches.channels)
            .times_onto(Matrix::new(kernel, bias.len()), &mut result.values);
        result
    }

    fn patches(&self, window: Window) -> Self {
        let blank = vec![0.0; window.size * window.size * self.channels];
        let mut patches = Self::filled(window.fit(self.height).0, window.fit(self.width).0, &blank);
        let before = window.fit(self.width).1;
        for down in 0..window.size {
            let (rows, top) = window.reach(self.height, down);
            for (row, source) in rows.zip((top..).step_by(window.stride)) {
                for column in 0..patches.width {
                    let left = column * window.stride;
                    let skipped = before.saturating_sub(left);
                    let count = (self.width + before - left).min(window.size) - skipped;
                    let run = &self.values
                        [(source * self.width + left + skipped - before) * self.channels..];
                    let patch = &mut patches.pixel_mut(row, column)
                        [(down * window.size + skipped) * self.channels..];
                    patch[..count * self.channels].copy_from_slice(&run[..count * self.channels]);
                }
            }
        }
        patches
    }

    /// Each channel by itself. `kernel` is by row, column and channel.
    pub fn convolved_apart(&self, window: Window, kernel: &[f32], bias: &[f32]) -> Self {
        // With the widest vector instructions that the CPU has.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || self.convolve_apart(window, kernel, bias),
        )
    }

    #[inline(always)]
    fn convolve_apart(&self, window: Window, kernel: &[f32], bias: &[f32]) -> Self {
        let mut result = Self::filled(window.fit(self.height).0, window.fit(self.width).0, bias);
        let channels = self.channels;
        for (tap, weights) in kernel.chunks(channels).enumerate() {
            let (rows, top) = window.reach(self.height, tap / window.size);
            let (columns, left) = window.reach(self.width, tap % window.size);
            // With a stride of 1 a whole row is one run, which vectorises far better than a pixel.
            let weights = weights.repeat(if window.stride == 1 { columns.len() } else { 1 });
            for (row, source) in rows
                .zip((top..).step_by(window.stride))
                .filter(|_| !columns.is_empty())
            {
                let sums = &mut result.values[(row * result.width + columns.start) * channels..]
                    [..columns.len() * channels];
                let inputs = self.values[(source * self.width + left) * channels..]
                    .chunks(weights.len() * window.stride);
                for (sums, inputs) in sums.chunks_mut(weights.len()).zip(inputs) {
                    for ((sum, input), weight) in sums.iter_mut().zip(inputs).zip(&weights) {
                        *sum += input * weight;
                    }
                }
            }
        }
        result
    }
}
