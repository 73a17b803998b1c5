//! A convolution's kernel, laid out for the vector registers, and its product with the windows of a map.
//!
//! A general matrix product needs the windows copied out and the kernel rearranged at every call,
//! which for one drawing costs about as much as the arithmetic.

use pulp::{Arch, Simd, WithSimd, bytemuck};

const CACHE_LINE: usize = 64;

/// A panel is two vectors' worth of outputs: their biases, then their weights by row, column and input.
#[derive(Debug)]
pub struct Panels {
    values: Vec<f32>,
    /// Where the panels start in `values`. The padding before it aligns them to a cache line.
    first: usize,
    outputs: usize,
    /// The rows of a window, and the numbers in each.
    rows: usize,
    run: usize,
}

/// Each window begins at one of `starts` in `maps`, and its rows lie `pitch` apart.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub maps: &'a [f32],
    pub starts: &'a [usize],
    pub pitch: usize,
}

impl Panels {
    /// `kernel` is by row, column, input and then output, and has this many `rows`.
    pub fn new(kernel: &[f32], bias: &[f32], rows: usize) -> Self {
        let (outputs, width) = (bias.len(), Arch::new().dispatch(PanelWidth));
        let depth = 1 + kernel.len() / outputs;
        let count = depth * outputs.next_multiple_of(width);
        let mut values = vec![0.0; count + CACHE_LINE];
        let first = values.as_ptr().align_offset(CACHE_LINE);
        values.truncate(first + count);
        for (row, weights) in [bias].into_iter().chain(kernel.chunks(outputs)).enumerate() {
            for (panel, weights) in weights.chunks(width).enumerate() {
                let at = first + (panel * depth + row) * width;
                values[at..at + weights.len()].copy_from_slice(weights);
            }
        }
        Self {
            values,
            first,
            outputs,
            rows,
            run: (depth - 1) / rows,
        }
    }

    /// `result` is by window and then output.
    pub fn multiply(&self, windows: Windows, result: &mut [f32]) {
        Arch::new().dispatch(Product(self, windows, result));
    }
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        2 * S::F32_LANES
    }
}

struct Product<'a>(&'a Panels, Windows<'a>, &'a mut [f32]);

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match S::REGISTER_COUNT {
            // A browser keeps wasm's vectors in as few as 16 registers, and needs some for itself.
            _ if cfg!(target_arch = "wasm32") => self.in_tiles_of::<S, 4>(simd),
            32.. => self.in_tiles_of::<S, 8>(simd),
            _ => self.in_tiles_of::<S, 6>(simd),
        }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn in_tiles_of<S: Simd, const TILE: usize>(self, simd: S) {
        let Self(kernel, windows, result) = self;
        let pairs: &[[S::f32s; 2]] = bytemuck::cast_slice(&kernel.values[kernel.first..]);
        let firsts = (0..).step_by(2 * S::F32_LANES);
        for (panel, first) in pairs.chunks(1 + kernel.rows * kernel.run).zip(firsts) {
            let tiles = result.chunks_mut(TILE * kernel.outputs);
            for (starts, result) in windows.starts.chunks(TILE).zip(tiles) {
                let sums = tile::<S, TILE>(simd, panel, kernel.run, Windows { starts, ..windows });
                for (sums, result) in sums.iter().zip(result.chunks_mut(kernel.outputs)) {
                    let sums: &[f32] = bytemuck::cast_slice(sums);
                    match result.get_mut(first..first + sums.len()) {
                        Some(whole) => whole.copy_from_slice(sums),
                        None => result[first..].copy_from_slice(&sums[..kernel.outputs - first]),
                    }
                }
            }
        }
    }
}

/// The sums stay in registers throughout. A short tile is filled up with its last window.
#[inline(always)]
fn tile<S: Simd, const TILE: usize>(
    simd: S,
    panel: &[[S::f32s; 2]],
    run: usize,
    windows: Windows,
) -> [[S::f32s; 2]; TILE] {
    let mut sums = [panel[0]; TILE];
    for (row, weights) in panel[1..].chunks(run).enumerate() {
        let mut inputs = [&[][..]; TILE];
        for (window, inputs) in inputs.iter_mut().enumerate() {
            let start = windows.starts[window.min(windows.starts.len() - 1)];
            *inputs = &windows.maps[start + row * windows.pitch..][..weights.len()];
        }
        for (at, &[left, right]) in weights.iter().enumerate() {
            for (sums, inputs) in sums.iter_mut().zip(&inputs) {
                let input = simd.splat_f32s(inputs[at]);
                sums[0] = simd.mul_add_e_f32s(input, left, sums[0]);
                sums[1] = simd.mul_add_e_f32s(input, right, sums[1]);
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_window_gets_its_plain_sums_however_the_tiles_and_panels_divide() {
        let numbers = |count| Vec::from_iter((0..count).map(|at| (at * at % 13) as f32 - 6.0));
        let (run, pitch) = (6, 50);
        let maps = numbers(3 * pitch);
        for (count, outputs) in [(1, 1), (8, 32), (19, 70)] {
            let kernel = numbers(3 * run * outputs);
            let starts = Vec::from_iter((0..count).map(|window| 2 * window));
            let windows = Windows {
                maps: &maps,
                starts: &starts,
                pitch,
            };
            let mut result = vec![f32::NAN; count * outputs];
            let bias = numbers(outputs);
            Panels::new(&kernel, &bias, 3).multiply(windows, &mut result);
            for (at, found) in result.into_iter().enumerate() {
                let term = |tap: usize| {
                    maps[starts[at / outputs] + tap / run * pitch + tap % run]
                        * kernel[tap * outputs + at % outputs]
                };
                let expected = bias[at % outputs] + (0..3 * run).map(term).sum::<f32>();
                assert_eq!(found, expected);
            }
        }
    }
}
